"""What differs between two runs, as a run saves it."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from pydantic import Field, computed_field

from updown.models.results import Verdict
from updown.models.scoring.scorecard import InformationVerdict
from updown.study.format.attempt_summary import Difference
from updown.study.format.saved import Saved

# How much of a restatement is kept.
DATES_SHOWN, VALUES_SHOWN = 10, 100
InformationChanges = dict[str, tuple[InformationVerdict, InformationVerdict]]


@dataclass(frozen=True)
class RestatedValue:
    """One cell that the vendor changed. None is a gap, or a row that one side lacks.

    It holds prices, so it is saved in `detail.json`, which no PDF carries.
    """

    day: date
    column: str
    old: float | None
    new: float | None


@dataclass(frozen=True)
class Upgrade:
    """How today's updown treats the files of a run of `format`, from release `version`.

    `series_redated` are the series whose values now become usable on other days, and
    `series_repaced` those whose change is now taken since the previous decision. Of the old outside
    calls, so many are now `reread` as another call or none, `moved` to another close, and newly
    `settled` at a last price.
    """

    version: str
    rows_left_out: int
    rows_redated: int
    rows_read_otherwise: int
    series_redated: list[str]
    series_repaced: list[str]
    calls_changed: int
    format: int = 1
    reread: int = 0
    moved: int = 0
    settled: int = 0
    outcomes_changed: int = 0


@dataclass(frozen=True)
class AssetChange:
    """An asset that came or went since the study's previous report.

    `verdicts` are those of the last report that had it, which was as of `last_reported`. A
    renamed asset had the name `was`. One that is `unreadable` is among the run's skipped assets.
    """

    name: str
    change: Literal["joined", "left", "returned", "renamed", "unreadable"]
    last_reported: date | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    was: str | None = None


class Tally(Saved):
    """Errors by caller, the baseline included, on the known decisions dated after a day."""

    after: date
    decisions: int
    errors: dict[str, int]


class Restatement(Saved):
    """Old rows that differ from the earlier run's. `dates` holds the first few."""

    kind: Literal["changed", "readjusted"]
    rows: int
    dates: list[date]
    calls_changed: int
    is_rescaled_too: bool = False


class CallChanges(Saved):
    """Of the calls that both runs made, how many `changed`: from `first` on, in these `blocks`.

    `outcomes` counts the dates whose outcome changed.
    """

    shared: int
    changed: int
    first: date | None
    blocks: list[str]
    outcomes: int


class ChangedChoice(Saved):
    """A block for which a family now chooses another candidate."""

    block: str
    family: str
    before: str
    now: str


class AssetComparison(Saved):
    """One asset against the earlier `run`. Callers go by their later names.

    `differences` says how that run's attempt differed, as the ledger counts it. `verdicts` maps a
    caller to (before, now), as does `information`, and `renamed` to its earlier name. `tallies`
    score the decisions since then, one for each group of callers who share dates. `extended_blocks`
    have only gained rows at their end, and `altered_blocks` differ in another way or are gone.
    `upgrade` is set if that run had an older format. `new_rows` and `calls` are None if not
    compared.
    """

    run: str
    as_of: date
    same_settings: bool
    differences: list[Difference] = []
    verdicts: dict[str, tuple[Verdict, Verdict]] = {}
    information: InformationChanges = {}
    renamed: dict[str, str] = {}
    tallies: list[Tally] = []
    new_rows: int | None = None
    restated: Restatement | None = None
    # They hold prices, so a run keeps them in detail.json.
    restated_values: list[RestatedValue] = Field([], exclude=True)
    new_blocks: list[str] = []
    extended_blocks: list[str] = []
    altered_blocks: list[str] = []
    chosen: list[ChangedChoice] = []
    calls: CallChanges | None = None
    upgrade: Upgrade | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def new(self) -> Tally | None:
        """For programs that read `run.json`: the fitted models' tally, or the first caller's."""
        return next(iter(self.tallies), None)


class Comparison(Saved):
    """A run against the earlier `run`. `compared` holds the assets that both have.

    `assets` are those that came or went, and without any the runs have the `same_assets`.
    `pooled_verdicts` maps each caller whose pooled verdict changed to (before, now), and
    `last_pooled_verdicts` holds all of the earlier run's. `files`, `statements` and `versions` map
    each one that differs to its old and its new value, which is empty on the side that lacks it.
    A file's value is its SHA-256. An older release's comparison is not `complete`.
    """

    run: str
    as_of: date
    assets: list[AssetChange] = []
    same_assets: bool = True
    compared: dict[str, AssetComparison] = {}
    callers_joined: list[str] = []
    callers_left: list[str] = []
    pooled_verdicts: dict[str, tuple[Verdict, Verdict]] = {}
    pooled_information: InformationChanges = {}
    last_pooled_verdicts: dict[str, Verdict] = {}
    files: dict[str, tuple[str, str]] = {}
    statements: dict[str, tuple[str, str]] = {}
    versions: dict[str, tuple[str, str]] = {}
    complete: bool = True

    @property
    def is_like_for_like(self) -> bool:
        """Whether the ledger counts both runs as one attempt."""
        return self.same_assets and all(each.same_settings for each in self.compared.values())


class SinceApproval(Comparison):
    """What a reviewer of the approved `run` has not yet seen."""

    by: str
    decided: datetime
