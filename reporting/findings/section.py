"""A section of a report, and what it may be about: one asset, or a whole universe of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import pandas as pd

from updown.models.results import BlockDates
from updown.models.scoring.scorecard import BlockScores, Scorecard, ranked
from updown.reporting.findings.chart import Chart
from updown.reporting.findings.parts import Part, Remark
from updown.reporting.findings.table import ReportTable
from updown.reporting.findings.verdicts import FITTED_MODELS
from updown.reporting.findings.vocabulary import model_name
from updown.reporting.findings.yield_words import in_own_words
from updown.study.format.asset_detail import AssetDetail
from updown.study.format.run_json import Run, SavedAsset, Scope
from updown.study.store.saved_run import SavedRun, calls_by

Page = Literal["overview", "blocks", "calendar", "models", "data", "checks", "history"]
# A paper follows this many outside callers block by block. The dashboard follows any.
CALLERS_FOLLOWED = 6


@dataclass(frozen=True)
class Picked:
    """What a viewer of the dashboard asked for, as typed. An empty value means the default."""

    model: str = ""
    block: str = ""
    date: str = ""
    feature: str = ""


@dataclass(frozen=True)
class Group:
    """Callers who share their dates and baseline, with their blocks. `lead` is one of them."""

    lead: Scorecard
    cards: list[Scorecard]
    blocks: list[BlockScores]

    @property
    def name(self) -> str:
        """What a title calls them."""
        return model_name(self.lead.caller) if len(self.cards) == 1 else FITTED_MODELS


def followed(scope: Scope, picked: str = "") -> list[list[Scorecard]]:
    """The groups to follow block by block: the `picked` caller's or, on paper, the leading ones."""
    if picked:
        return [group for group in scope.groups if any(card.caller == picked for card in group)]
    outside = [[card] for card in ranked(scope.cards) if card.is_outside][:CALLERS_FOLLOWED]
    return [*outside, scope.fitted] if scope.fitted else outside


def pooled_blocks(cards: Sequence[Scorecard]) -> list[BlockScores]:
    """The blocks of pooled scorecards that share their dates, with all their scores."""
    return [
        replace(same[0], scores={name: s for block in same for name, s in block.scores.items()})
        for same in zip(*(card.blocks for card in cards), strict=True)
    ]


@dataclass(frozen=True)
class Universe:
    """All the assets of a run that has several. `picked` is None on paper."""

    run: Run
    files: SavedRun
    picked: Picked | None = None
    asset: None = None

    @property
    def scope(self) -> Scope | None:
        """The pool, which an old run may lack."""
        return self.run.pooled

    @cached_property
    def outlines(self) -> list[AssetDetail]:
        """Each asset's detail without its scores. Assets with the same blocks share one list."""
        outlines, seen = [], dict[tuple[object, ...], list[BlockDates]]()
        for detail in map(self.files.detail, self.run.assets):
            key = tuple((b.name, b.first, b.last, b.train_first) for b in detail.blocks)
            blocks = (
                seen[key] if seen.setdefault(key, detail.blocks) == detail.blocks else detail.blocks
            )
            light: dict[str, object] = {
                "block_scores": [],
                "models": {},
                "features": [],
                "callers": {},
            }
            outlines.append(detail.model_copy(update=light | {"blocks": blocks}))
        return outlines

    def blocks_of(self, cards: Sequence[Scorecard]) -> list[BlockScores]:
        """The scores of a group in each period."""
        return pooled_blocks(cards)

    def assets_of(self, card: Scorecard) -> "list[OneAsset]":
        """Each asset that a caller called."""
        called = (asset for asset in self.run.assets if card.caller in asset.models)
        return [OneAsset(self.run, asset, self.files, self.picked) for asset in called]


@dataclass(frozen=True)
class OneAsset:
    """One asset of a run. `picked` is None on paper, where there is nothing to pick."""

    run: Run
    asset: SavedAsset
    files: SavedRun
    picked: Picked | None = None

    @property
    def scope(self) -> Scope:
        """The asset's scorecards and flags."""
        return self.asset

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
        """The caller to speak of: the one picked, or else the one that leads."""
        return (self.picked and self.picked.model) or self.asset.leader.caller

    def calls_by(self, caller: str) -> pd.DataFrame:
        """One caller's predictions, with its own baseline's call on each date."""
        if caller not in self._calls:
            self._calls[caller] = calls_by(self.predictions, self.asset, self.asset.models[caller])
        return self._calls[caller]

    @cached_property
    def _calls(self) -> dict[str, pd.DataFrame]:
        return {}

    def blocks_of(self, cards: Sequence[Scorecard]) -> list[BlockScores]:
        """The scores of a group in each block."""
        return self.detail.about(cards[0].caller).block_scores

    def assets_of(self, card: Scorecard) -> "list[OneAsset]":
        """Just this one."""
        return [self]


Subject = OneAsset | Universe


def subject_of(run: SavedRun) -> Subject:
    """A whole run: its only asset, or else its universe."""
    first, *others = run.record.assets
    return Universe(run.record, run) if others else OneAsset(run.record, first, run)


def groups_of(subject: Subject) -> list[Group]:
    """The groups that a page or the paper follows."""
    scope, picked = subject.scope, subject.picked
    if scope is None:
        return []
    name = (picked.model or scope.leader.caller) if picked else ""
    return [
        Group(scope.models[name] if name else ranked(cards)[0], cards, subject.blocks_of(cards))
        for cards in followed(scope, name)
    ]


def _nothing(*_: object) -> list[Remark]:
    return []


def _keyed_apart(part: Part, number: int) -> Part:
    if number and isinstance(part, ReportTable | Chart):
        return replace(part, key=f"{part.key}-{number + 1}")
    return part


@dataclass(frozen=True)
class ReportSection:
    """One topic of a report. It is left out wherever it gives no parts.

    `page` is its page on the dashboard, or None for the paper alone. `place` is its place in the
    paper, or None for the dashboard alone. `of_group` is given each followed group in turn, on one
    asset or on the pool, and its parts come first. A section `about_fits` is left out where no
    fitted model is in view.

    `for_page_one` gives what it adds to page 1 and the Overview, for one asset or, given None,
    for the universe. It sees only `run.json`, so that `verify` can word page 1 again from a PDF.
    """

    key: str
    title: str
    page: Page | None
    of_asset: Callable[[OneAsset], Sequence[Part]] = _nothing
    of_universe: Callable[[Universe], Sequence[Part]] = _nothing
    place: Literal["body", "appendix"] | None = "body"
    for_page_one: Callable[[Run, SavedAsset | None], Sequence[Remark]] = _nothing
    of_group: Callable[[Subject, Group], Sequence[Part]] | None = None
    about_fits: bool = False

    def parts(self, subject: Subject) -> Sequence[Part]:
        """What the section says of this subject."""
        if self.about_fits and not _has_fits_in_view(subject):
            return []
        parts = [
            _keyed_apart(part, number)
            for number, group in enumerate(groups_of(subject) if self.of_group else [])
            for part in (self.of_group or _nothing)(subject, group)
        ]
        own = self.of_asset(subject) if isinstance(subject, OneAsset) else self.of_universe(subject)
        return in_own_words([*parts, *own], subject.run, subject.asset)


def _has_fits_in_view(subject: Subject) -> bool:
    if isinstance(subject, OneAsset) and subject.picked:
        return not subject.asset.models[subject.model].is_outside
    return any(asset.fitted for asset in subject.run.assets)
