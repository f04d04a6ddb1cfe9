"""A section of a report, and what it may be about: one asset, or a whole universe of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Protocol

import pandas as pd

from updown.reporting.findings.parts import Part, Remark
from updown.reporting.findings.verdicts import best_first, leading_model, printed_groups
from updown.study.format.run_json import AssetDetail, Run, SavedAsset
from updown.study.store.saved_run import predictions_of_group

Page = Literal["overview", "blocks", "calendar", "models", "data", "checks", "history"]


class RunFiles(Protocol):
    """The files of a saved run that lie beside its `run.json`."""

    def detail(self, asset: SavedAsset) -> AssetDetail:
        """The asset's blocks, checks and features."""

    def predictions(self, asset: SavedAsset) -> pd.DataFrame:
        """The asset's test calls, one row for each date and model."""

    def calls(self, asset: SavedAsset) -> pd.DataFrame:
        """The records of the asset's outside callers, one row for each caller and date."""

    def rows(self, asset: SavedAsset) -> pd.DataFrame:
        """The asset's cleaned input, by date."""


@dataclass(frozen=True)
class Picked:
    """What a viewer of the dashboard asked for, as typed. An empty value means the default."""

    model: str = ""
    block: str = ""
    date: str = ""
    feature: str = ""


@dataclass(frozen=True)
class OneAsset:
    """One asset of a run. `picked` is None on paper, where there is nothing to pick.

    If `asset` is only one group of the asset's models, `whole` is the asset with all of them.
    """

    run: Run
    asset: SavedAsset
    files: RunFiles
    picked: Picked | None = None
    whole: SavedAsset | None = None

    @cached_property
    def detail(self) -> AssetDetail:
        """The asset's blocks, checks and features."""
        detail = self.files.detail(self.asset)
        return detail.group_of(self.model) if self.whole else detail

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The asset's test calls, one row for each date and model."""
        predictions = self.files.predictions(self.asset)
        return (
            predictions_of_group(predictions, self.whole, self.model) if self.whole else predictions
        )

    @property
    def model(self) -> str:
        """The model to speak of: the one picked, or else the one that leads."""
        return (self.picked and self.picked.model) or leading_model(self.asset)

    @property
    def models(self) -> list[str]:
        """The models to draw: the one picked on the dashboard, and all of them on paper."""
        return [self.model] if self.picked else list(self.asset.models)

    @property
    def caller(self) -> str | None:
        """The outside caller to speak of: the one picked, or on paper the one that leads."""
        names = [self.model] if self.picked else best_first(self.asset.models)
        return next((name for name in names if name in self.asset.callers), None)

    @property
    def groups(self) -> "list[OneAsset]":
        """The groups of models to show, each with the dates and baseline that its models share."""
        if not self.asset.callers:
            return [self]
        shown = [self.asset.group_of(self.model)] if self.picked else printed_groups(self.asset)
        return [replace(self, asset=group, whole=self.asset) for group in shown]


@dataclass(frozen=True)
class Universe:
    """All the assets of a run that has several. `picked` is None on paper."""

    run: Run
    files: RunFiles
    picked: Picked | None = None


Subject = OneAsset | Universe


def _nothing(*_: object) -> list[Remark]:
    return []


@dataclass(frozen=True)
class ReportSection:
    """One topic of a report. It is left out wherever it gives no parts.

    `page` is its page on the dashboard, or None for the paper alone. `place` is its place in the
    paper, or None for the dashboard alone.

    `for_page_one` gives what it adds to page 1 and the Overview, for one asset or, given None,
    for the universe. It sees only `run.json`, so that `verify` can word page 1 again from a PDF.

    Outside callers have dates of their own. A section `about` the "asset" is given all of it. One
    about a "group" is given each shown group in turn, and one about the "fitted" only theirs.
    """

    key: str
    title: str
    page: Page | None
    of_asset: Callable[[OneAsset], Sequence[Part]] = _nothing
    of_universe: Callable[[Universe], Sequence[Part]] = _nothing
    place: Literal["body", "appendix"] | None = "body"
    for_page_one: Callable[[Run, SavedAsset | None], Sequence[Remark]] = _nothing
    about: Literal["asset", "group", "fitted"] = "asset"

    def parts(self, subject: Subject) -> Sequence[Part]:
        """What the section says of this subject."""
        if isinstance(subject, Universe):
            has_fitted = any(asset.fitted_models for asset in subject.run.assets)
            return self.of_universe(subject) if has_fitted or self.about != "fitted" else []
        if self.about == "asset":
            return self.of_asset(subject)
        groups = [g for g in subject.groups if self.about == "group" or g.asset.fitted_models]
        return [part for group in groups for part in self.of_asset(group)]
