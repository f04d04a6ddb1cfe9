"""`run.json`: a run's scorecards and their provenance.

It stays small enough to list many runs. It holds no local path and no price.
"""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Literal

from pydantic import Field, computed_field

from updown.data.notes import Frequency
from updown.models.calendar import Calendar
from updown.models.results import Flag, Verdict
from updown.models.scoring.fifths import Fifths
from updown.models.scoring.judge import Scorecards
from updown.models.scoring.pairs import Pair
from updown.models.scoring.scorecard import Errors, Scorecard, ranked
from updown.study.format import layout
from updown.study.format.attempt_summary import AttemptSummary
from updown.study.format.changes import AssetComparison, Comparison, SinceApproval, Tally
from updown.study.format.ledger_entry import Review
from updown.study.format.outside_record import OutsideRecord
from updown.study.format.saved import Saved
from updown.study.settings.named_files import FileRole
from updown.study.settings.schema import CalendarSettings, DataEntry, Study

FORMAT = 3
# The outside callers' baseline in predictions.csv, where fitted models have their own.
BASELINE_TO_DATE = "baseline-to-date"


class Pin(Saved):
    """The calendar as resolved for one asset. Later runs of the study keep it."""

    data_start: date
    validation_start: date
    test_start: date
    block: Literal["month", "quarter", "year"] | int

    def with_rules(self, given: CalendarSettings) -> Calendar:
        """These dates, with a study's rules for training."""
        dates, is_frozen = (self.validation_start, self.test_start), given.refit == "never"
        return Calendar(*dates, self.block, is_frozen, given.gap, given.max_train_rows)


class Scope(Saved):
    """One asset, or the pool: every caller's scorecard on it, and its open flags."""

    models: dict[str, Scorecard]
    flags: list[Flag]

    @property
    def cards(self) -> list[Scorecard]:
        """The scorecards: those of the fitted models, and then the outside callers'."""
        return list(self.models.values())

    @property
    def fitted(self) -> list[Scorecard]:
        """The scorecards of the fitted models, which share their dates."""
        return [card for card in self.cards if not card.is_outside]

    @property
    def groups(self) -> list[list[Scorecard]]:
        """The scorecards by who shares dates: the fitted models, and each outside caller."""
        outside = [[card] for card in self.cards if card.is_outside]
        return [self.fitted, *outside] if self.fitted else outside

    @property
    def leader(self) -> Scorecard:
        """The scorecard that ranks first."""
        return ranked(self.cards)[0]

    @property
    def verdict(self) -> Verdict:
        """The answer to "does any of these callers beat the baseline?"."""
        return self.leader.verdict


class Pool(Scope):
    """The scorecards over all the assets of a run, corrected as a family of `tests` tests.

    Against the median asset, each caller whose scores tell the assets apart has `fifths`.
    """

    tests: int
    fifths: dict[str, Fifths] = {}


class SavedAsset(Scope):
    """`horizon` is the number of rows that a label spans.

    `attempts` counts the settings tried on these test dates, and these ones `entered` the ledger
    on that day. `up_means` completes "Up means ...", and the three fields after it are the study's
    statements. If `times_may_differ`, a benchmark may close at another hour, so true closes prove
    too little. Where no model is fitted, `calendar` has no training period.

    The computed fields are the `layout`. They speak of the fitted models or, where there are none,
    of the outside caller with the most decisions.
    """

    name: str
    kind: Literal["prices", "table"]
    frequency: Frequency
    horizon: int
    calendar: Pin
    attempts: int
    entered: date
    since: AssetComparison | None = None
    folder: str
    prediction_bytes: tuple[int, int]
    up_means: str | None = None
    timing_checked: str | None = None
    closes_checked: str | None = None
    payouts_checked: str | None = None
    times_may_differ: bool = False
    is_yield: bool = False
    records: dict[str, OutsideRecord] = Field({}, validation_alias="callers", exclude=True)
    call_bytes: tuple[int, int] = (0, 0)

    def baseline_name(self, card: Scorecard) -> str:
        """What a caller's baseline is called in predictions.csv."""
        return BASELINE_TO_DATE if card.is_outside and self.fitted else "baseline"

    @property
    def _laid_out(self) -> list[Scorecard]:
        return self.fitted or [max(self.cards, key=lambda card: card.decisions)]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def test(self) -> layout.TestPeriod:
        """The test's dates."""
        return layout.period_of(self._laid_out[0])

    @computed_field  # type: ignore[prop-decorator]
    @property
    def baseline(self) -> Errors:
        """The baseline's errors."""
        return self._laid_out[0].baseline

    @computed_field  # type: ignore[prop-decorator]
    @property
    def detectable_edge(self) -> float | None:
        """The smallest edge that the test would have shown."""
        return self._laid_out[0].detectable_edge

    @computed_field  # type: ignore[prop-decorator]
    @property
    def newest(self) -> layout.Newest | None:
        """The newest calls."""
        return layout.newest_of(self._laid_out)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def live(self) -> Tally:
        """The live errors."""
        return layout.live_tally(self._laid_out, self.entered)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def callers(self) -> dict[str, layout.CallerEntry]:
        """Each outside caller's entry."""
        return {n: layout.caller_entry(each, self.models[n]) for n, each in self.records.items()}


def scorecards_in(assets: Sequence[SavedAsset], pooled: Pool | None) -> Scorecards:
    """Every scorecard, by its asset and its caller."""
    together: Scorecards = {None: pooled.models} if pooled else {}
    return together | {asset.name: asset.models for asset in assets}


class Source(Saved):
    """An input file. `file` is its base name and `saved_as` its copy within the run.

    `unpriced` counts the calls on each ticker that the study has no prices for.
    """

    role: FileRole
    file: str
    saved_as: str
    sha256: str
    origin: str | None = None
    timing_checked: str | None = None
    assets: list[str] = []
    first: date | None = None
    last: date | None = None
    rows: int | None = None
    unpriced: dict[str, int] = {}


class Skipped(Saved):
    """An asset or a file that could not be evaluated, and why."""

    name: str
    reason: str


class LedgerMark(Saved):
    """This run's line in the ledger, and the number of tests in its Holm correction."""

    line: int
    hash: str
    tests: int


def vouched_by(stated: DataEntry | SavedAsset, times_may_differ: bool) -> list[str]:
    """Those of an asset's statements that can clear a challenge.

    Two markets that close hours apart have true closes, and yet the earlier always catches up.
    """
    found = {
        "closes_checked": stated.closes_checked and not times_may_differ,
        "payouts_checked": stated.payouts_checked,
    }
    return [key for key, is_stated in found.items() if is_stated]


class Run(Saved):
    """`settings` is the resolved study, with base names for paths. `files` maps every file of
    the run to its SHA-256, but for `run.json`, `report.pdf` and `SHA256SUMS`, which lists those.

    A run of several assets is `pooled`, and its `pairs` are over all of them. The `unscored`
    records have no call with an outcome yet, and their rows end calls.csv. Unless
    `as_of_was_given`, the files were read whole, and `as_of` is the date of the last row that was
    kept. An old run gets `caveats` when it is opened. `rejection` stood on an earlier report of the
    study when this one was made.
    """

    format: int
    id: str
    study: str
    title: str
    as_of: date
    created: datetime
    fits: int
    fits_reused: int
    assets: list[SavedAsset]
    skipped: list[Skipped]
    sources: list[Source]
    settings: Study
    ledger: LedgerMark
    command: str
    versions: dict[str, str]
    files: dict[str, str]
    pooled: Pool | None = None
    pooled_attempts: list[AttemptSummary] = []
    pairs: list[Pair] = []
    unscored: list[OutsideRecord] = []
    unscored_bytes: tuple[int, int] = (0, 0)
    since: Comparison | None = None
    since_approval: SinceApproval | None = None
    rejection: Review | None = None
    as_of_was_given: bool = True
    caveats: list[Flag] = Field([], exclude=True)

    @property
    def scorecards(self) -> Scorecards:
        """Every scorecard of the run."""
        return scorecards_in(self.assets, self.pooled)

    @property
    def cards(self) -> list[Scorecard]:
        """Every caller's scorecard on every asset."""
        return [card for asset in self.assets for card in asset.cards]

    @property
    def outside_records(self) -> list[OutsideRecord]:
        """Every outside caller's record on every asset."""
        return [*(each for asset in self.assets for each in asset.records.values()), *self.unscored]

    @property
    def since_last_report(self) -> Comparison | None:
        """`since`, together with each asset's part of it, which is saved with the asset."""
        compared = {asset.name: asset.since for asset in self.assets if asset.since}
        return self.since and self.since.model_copy(update={"compared": compared})

    def asset_named(self, name: str | None) -> SavedAsset | None:
        """The asset with this name, if the run has one."""
        return next((asset for asset in self.assets if asset.name == name), None)

    def scope(self, asset: SavedAsset | None) -> Scope | None:
        """One asset or, given None, the widest scope: the only asset or the pool, if any."""
        return asset or (self.assets[0] if len(self.assets) == 1 else self.pooled)
