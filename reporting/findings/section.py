"""A section of a report, and what it may be about: one asset, or a whole universe of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol

import pandas as pd

from updown.reporting.findings.parts import Part, Remark
from updown.reporting.findings.verdicts import leading_model
from updown.study.store.record import AssetDetail, AssetSummary, Run

Page = Literal["overview", "blocks", "calendar", "models", "data", "checks", "history"]


class RunFiles(Protocol):
    """The files of a saved run that lie beside its `run.json`."""

    def detail(self, asset: AssetSummary) -> AssetDetail:
        """The asset's blocks, checks and features."""

    def predictions(self, asset: AssetSummary) -> pd.DataFrame:
        """The asset's test calls, one row for each date and model."""

    def rows(self, asset: AssetSummary) -> pd.DataFrame:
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
    """One asset of a run. `picked` is None on paper, where there is nothing to pick."""

    run: Run
    asset: AssetSummary
    files: RunFiles
    picked: Picked | None = None

    @cached_property
    def detail(self) -> AssetDetail:
        """The asset's blocks, checks and features."""
        return self.files.detail(self.asset)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The asset's test calls, one row for each date and model."""
        return self.files.predictions(self.asset)

    @property
    def model(self) -> str:
        """The model to speak of: the one picked, or else the one that leads."""
        return (self.picked and self.picked.model) or leading_model(self.asset)

    @property
    def models(self) -> list[str]:
        """The models to draw: the one picked on the dashboard, and all of them on paper."""
        return [self.model] if self.picked else list(self.asset.models)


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
    """

    key: str
    title: str
    page: Page | None
    of_asset: Callable[[OneAsset], Sequence[Part]] = _nothing
    of_universe: Callable[[Universe], Sequence[Part]] = _nothing
    place: Literal["body", "appendix"] | None = "body"
    for_page_one: Callable[[Run, AssetSummary | None], Sequence[Remark]] = _nothing

    def parts(self, subject: Subject) -> Sequence[Part]:
        """What the section says of this subject."""
        if isinstance(subject, OneAsset):
            return self.of_asset(subject)
        return self.of_universe(subject)
