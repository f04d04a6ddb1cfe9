"""The saved run's JSON: `run.json` for the whole run, `detail.json` for each asset.

`run.json` stays small enough to list many runs. It holds no local path and no price.
"""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from updown.data.notes import Frequency, Note
from updown.models.results import (
    BlockDates,
    BlockScores,
    Check,
    FeatureProfile,
    Flag,
    Interval,
    ModelDetail,
    ModelSummary,
    Overlap,
    Pooled,
    Rung,
    Verdict,
)
from updown.study.history.summaries import RestatedValue, SinceApproval, StudyChanges, Upgrade
from updown.study.ledger.summaries import AttemptSummary, Difference
from updown.study.settings.files import FileRole
from updown.study.settings.schema import Study

FORMAT = 2


class Saved(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class TestPeriod(Saved):
    """The test rows whose label is known, and how many of them are up or flat."""

    first: date
    last: date
    decisions: int
    ups: int
    flats: int | None


class Baseline(Saved):
    errors: int
    error_rate: float
    error_interval: Interval


class Pin(Saved):
    """The calendar as resolved for one asset. Later runs of the study keep it."""

    data_start: date
    validation_start: date
    test_start: date
    block: Literal["month", "quarter", "year"] | int


class Tally(Saved):
    """Errors by model, the baseline included, on the known decisions dated after a day."""

    after: date
    decisions: int
    errors: dict[str, int]


class Restatement(Saved):
    """Old rows that differ from the previous run's. `dates` holds the first few."""

    kind: Literal["changed", "readjusted"]
    rows: int
    dates: list[date]
    calls_changed: int


class Since(Saved):
    """The comparison with the previous run. `verdicts` maps a model to (before, now).

    `differences` says how that run's attempt differed. `upgrade` is set if it had an older format.
    """

    run: str
    as_of: date
    same_settings: bool
    new: Tally
    verdicts: dict[str, tuple[Verdict, Verdict]]
    restated: Restatement | None
    differences: list[Difference] = []
    upgrade: Upgrade | None = None


class Newest(Saved):
    """Each model's call on the newest date; 1 is up. Never show one without its verdict."""

    date: date
    calls: dict[str, int]


class AssetSummary(Saved):
    """`horizon` is the number of rows that a label spans. `models` leaves out the baseline.

    `detectable_edge` is the smallest edge that this test would have shown four times in five;
    None if no edge could have been a win. `live` scores the decisions dated after these settings
    entered the ledger. `attempts` counts the settings tried on these test dates, this one too.
    `up_means` completes "Up means ...". The last two fields are the study's statements.
    """

    name: str
    kind: Literal["prices", "table"]
    frequency: Frequency
    horizon: int
    calendar: Pin
    test: TestPeriod
    baseline: Baseline
    models: dict[str, ModelSummary]
    detectable_edge: float | None
    flags: list[Flag]
    attempts: int
    newest: Newest
    live: Tally
    since: Since | None
    folder: str
    prediction_bytes: tuple[int, int]
    up_means: str | None = None
    timing_checked: str | None = None
    closes_checked: str | None = None


class AssetDetail(Saved):
    """`models` includes the baseline. `context` holds the error rates of simple rules, keyed
    "always up", "always down" and "same as last period". `features` uses pre-test rows only.
    `attempts` scored the test dates, and `tries` were validations on the same market.
    """

    blocks: list[BlockDates]
    block_scores: list[BlockScores]
    models: dict[str, ModelDetail]
    context: dict[str, float]
    overlap: Overlap | None
    features: list[FeatureProfile]
    notes: list[Note]
    checks: list[Check]
    attempts: list[AttemptSummary]
    ladder: list[Rung]
    carried_rows: int
    directions: str
    tries: list[AttemptSummary] = []
    restated_values: list[RestatedValue] = []


class Source(Saved):
    """An input file. `file` is its base name and `saved_as` its copy within the run."""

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


class Skipped(Saved):
    name: str
    reason: str


class LedgerMark(Saved):
    """This run's line in the ledger, and the number of tests in its Holm correction."""

    line: int
    hash: str
    tests: int


class Run(Saved):
    """`settings` is the resolved study, with base names for paths. `files` maps every file of
    the run to its SHA-256, but for `run.json`, `report.pdf` and `SHA256SUMS`, which lists those.
    A run of several assets has `pooled` verdicts, from format 2 on.
    """

    format: int
    id: str
    study: str
    title: str
    as_of: date
    created: datetime
    fits: int
    fits_reused: int
    assets: list[AssetSummary]
    skipped: list[Skipped]
    sources: list[Source]
    settings: Study
    ledger: LedgerMark
    command: str
    versions: dict[str, str]
    files: dict[str, str]
    pooled: Pooled | None = None
    pooled_attempts: list[AttemptSummary] = []
    since: StudyChanges | None = None
    since_approval: SinceApproval | None = None
