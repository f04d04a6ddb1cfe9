"""The saved run's JSON: `run.json` for the whole run, `detail.json` for each asset.

`run.json` stays small enough to list many runs. It holds no local path and no price.
"""

from datetime import date, datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from updown.data.call_records import CallDating
from updown.data.notes import Frequency, Note
from updown.models.checks.hindsight import codes_on
from updown.models.checks.input_checks import DOUBTS, LEAKS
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
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.probabilities import AccuracyClaim, Brier, HeadToHead, ReliabilityBin
from updown.study.format.attempt_summary import AttemptSummary, Difference
from updown.study.format.changes import RestatedValue, SinceApproval, StudyChanges, Upgrade
from updown.study.plan.rewrites import RewrittenCall
from updown.study.settings.named_files import FileRole
from updown.study.settings.schema import Study

FORMAT = 2
# The outside callers' baseline in predictions.csv, where fitted models have their own.
BASELINE_TO_DATE = "baseline-to-date"


class Saved(BaseModel):
    """A part of a saved run. It cannot be changed, and every number in it is finite."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class TestPeriod(Saved):
    """The test rows whose label is known, and how many of them are up or flat."""

    first: date
    last: date
    decisions: int
    ups: int
    flats: int | None


class BaselineErrors(Saved):
    """How often the baseline was wrong over the test."""

    errors: int
    error_rate: float
    error_interval: Interval


def period_of(decisions: Decisions) -> TestPeriod:
    """The dates of some decisions, and how their outcomes fell."""
    return TestPeriod(
        first=decisions.dates[0].item(),
        last=decisions.dates[-1].item(),
        decisions=len(decisions.dates),
        ups=int(decisions.actual.sum()),
        flats=None if decisions.moved is None else int((~decisions.moved).sum()),
    )


def baseline_of(decisions: Decisions) -> BaselineErrors:
    """The baseline's errors on some decisions."""
    score = decisions.score("baseline")
    return BaselineErrors(
        errors=score.errors, error_rate=score.error_rate, error_interval=score.error_interval
    )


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


class CallCounts(Saved):
    """Of a record's `dates`, those that were not scored, by the reason.

    `from_next_close` counts the scored calls that were dated on a day without a close.
    """

    dates: int
    neutral: int
    empty: int
    replaced: int
    no_price: int
    awaited: int
    from_next_close: int


class LiveRecord(Saved):
    """The calls that entered the ledger before any of their move was known, judged alone."""

    test: TestPeriod
    baseline: BaselineErrors
    result: ModelSummary


class CallerSummary(Saved):
    """An outside caller's own dates and baseline. Its verdict is among the asset's `models`.

    `overlap` is how many calls share a call's move, itself included. `new` scores the decisions
    since the last report, and `against` compares the caller with each fitted model.
    `former_name` is set if the last report called it something else.
    """

    dated: CallDating
    timing_checked: str | None
    test: TestPeriod
    baseline: BaselineErrors
    overlap: int
    detectable_edge: float | None
    counts: CallCounts
    first_delivered: date
    newest: Newest
    new: Tally | None
    claim: AccuracyClaim | None
    brier: Brier | None
    live: LiveRecord | None
    against: dict[str, HeadToHead]
    former_name: str | None = None


class SavedAsset(Saved):
    """`horizon` is the number of rows that a label spans. `models` leaves out the baseline.

    `detectable_edge` is the smallest edge that this test would have shown four times in five;
    None if no edge could have been a win. `live` scores the decisions dated after these settings
    entered the ledger. `attempts` counts the settings tried on these test dates, this one too.
    `up_means` completes "Up means ...", and the two fields after it are the study's statements.
    If `times_may_differ`, a benchmark may close at another hour, so true closes prove too little.

    Outside `callers` are among the `models`, but each has its own dates: see `group_of`. Where no
    model is fitted, the dates here are the first caller's, and `calendar` has no training period.
    """

    name: str
    kind: Literal["prices", "table"]
    frequency: Frequency
    horizon: int
    calendar: Pin
    test: TestPeriod
    baseline: BaselineErrors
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
    times_may_differ: bool = False
    callers: dict[str, CallerSummary] = {}
    call_bytes: tuple[int, int] = (0, 0)

    @property
    def fitted_models(self) -> list[str]:
        """The names of the models that are no outside caller."""
        return [name for name in self.models if name not in self.callers]

    @property
    def callers_baseline(self) -> str:
        """What the outside callers' baseline is called in predictions.csv."""
        return BASELINE_TO_DATE if self.fitted_models else "baseline"

    @property
    def groups(self) -> list[Self]:
        """The asset as its fitted models have it, if there are any, and then as each caller has."""
        return [self.group_of(name) for name in (*self.fitted_models[:1], *self.callers)]

    def group_of(self, model: str) -> Self:
        """The asset with only the models that share this one's dates, baseline and doubts."""
        if not self.callers:
            return self
        caller = self.callers.get(model)
        bearing = codes_on(self.flags, model if caller else None)
        own: dict[str, object] = {
            "models": {
                name: self.models[name] for name in ([model] if caller else self.fitted_models)
            },
            "callers": {model: caller} if caller else {},
            "flags": [f for f in self.flags if f.code in bearing or f.code not in DOUBTS | LEAKS],
        }
        if caller:
            own |= {
                key: getattr(caller, key)
                for key in ("test", "baseline", "detectable_edge", "newest")
            }
            own["since"] = (
                caller.new and self.since and self.since.model_copy(update={"new": caller.new})
            )
        return self.model_copy(update=own)


class CallerDetail(Saved):
    """An outside caller's part of an `AssetDetail`. `rewritten` holds the latest such dates."""

    block_scores: list[BlockScores]
    models: dict[str, ModelDetail]
    context: dict[str, float]
    reliability: list[ReliabilityBin]
    rewritten: list[RewrittenCall]
    notes: list[Note]


class AssetDetail(Saved):
    """`models` includes the baseline. `context` holds the error rates of simple rules, keyed
    "always up", "always down" and "same as last period". `features` uses pre-test rows only.
    `attempts` scored the test dates, and `tries` were validations on the same market. The fields
    up to `features` are about the fitted models, and are empty where there are none.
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
    callers: dict[str, CallerDetail] = {}

    def group_of(self, model: str) -> Self:
        """The detail with the blocks and scores of the models that share this one's dates."""
        caller = self.callers.get(model)
        if caller is None:
            return self
        own = {key: getattr(caller, key) for key in ("block_scores", "models", "context")}
        return self.model_copy(update=own | {"blocks": [], "overlap": None})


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
    """An asset or a file that could not be evaluated, and why."""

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
    A run of several assets has `pooled` verdicts, from format 2 on. Unless `as_of_was_given`, the
    files were read whole, and `as_of` is the date of the last row that was kept.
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
    pooled: Pooled | None = None
    pooled_attempts: list[AttemptSummary] = []
    since: StudyChanges | None = None
    since_approval: SinceApproval | None = None
    as_of_was_given: bool = True
