"""What an evaluation finds, as plain records. These are saved, so they are part of the run format.

Rates and edges are fractions. An edge is the baseline's error minus the model's: above zero is
better than the baseline. Intervals are two-sided, at 95%.
"""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

Role = Literal["validation", "test"]
Verdict = Literal["suspect", "faded", "beats-baseline", "no-evidence"]
# A verdict as it is shown. A `conditional` win failed a challenge that a statement cleared.
Standing = Verdict | Literal["conditional"]
# The rule that decided a verdict. The name of a challenge is a win that failed it, and
# `unvouched` one on inputs in doubt. `constant-call` beats the baseline but not "always up" or
# "always down", `flat-closes` beats all three but not where the price moved, and `too-few` has a
# small enough p on too few independent decisions. A card that is `not-judged` was only counted.
Rule = Literal[
    "likely-leak",
    "marked-events",
    "calendar",
    "last-bar",
    "pull-back",
    "next-open",
    "unvouched",
    "faded",
    "win",
    "too-few",
    "flat-closes",
    "constant-call",
    "not-significant",
    "not-judged",
]
CheckStatus = Literal["passed", "flagged", "not-applicable"]
# Plain JSON values by name: what a check or flag found. reporting/findings/flags words them.
Figures = dict[str, Any]
ClassName = Literal["down", "up", "macro average", "weighted average"]
# Why a row before a block did or did not train it, in the order of time.
RowUse = Literal[
    "before-series", "warm-up", "beyond-cap", "trained", "no-label", "gap", "purged", "after-fit",
    "unmatched",
]  # fmt: skip
Interval = tuple[float, float]
Setting = dict[str, bool | int | float | str | list[int]]


@dataclass(frozen=True)
class Flag:
    """Something that a reader of the verdict should know, as a code and its figures.

    `message` is the sentence as it read when the run was saved, for programs that read `run.json`.
    Reports word the figures anew, and use it only where there are none.
    """

    code: str
    message: str = ""
    figures: Figures = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    """One check's outcome. An old run has a `message` in place of the figures."""

    code: str
    status: CheckStatus
    figures: Figures = field(default_factory=dict)
    message: str = ""


@dataclass(frozen=True)
class RowGroup:
    """The rows before a block that had one `use`, from `first` to `last`.

    Rows of another use may lie between them. `spells` holds the first and last dates of the
    latest few unbroken runs of such rows, of `all_spells`.
    """

    use: RowUse
    rows: int
    first: date
    last: date
    spells: list[tuple[date, date]]
    all_spells: int


@dataclass(frozen=True)
class BlockDates:
    """One row of the split calendar, and the rows that chose a test block's settings.

    Of the rows dated before the block, `purged_rows` had a label that was not yet known on `first`,
    `gap_rows` fell in the gap and `capped_rows` were older than the cap allows. A frozen model's
    blocks all show the rows of its one fit. A `partial` block is cut short or has outcomes still
    to come.

    `rows_before` accounts for every earlier row of the asset, `never_known` holds
    the spells of the block's own rows that can never have an outcome, and the rows that chose the
    settings were all known by `selection_last_known_on`.
    """

    name: str
    role: Role
    first: date
    last: date
    rows: int
    partial: bool
    train_first: date
    train_last: date
    train_rows: int
    last_label_known_on: date
    purged_rows: int
    gap_rows: int
    capped_rows: int
    selection_first: date | None
    selection_last: date | None
    selection_rows: int
    features_kept: list[str]
    selection_last_known_on: date | None = None
    rows_before: list[RowGroup] = field(default_factory=list)
    never_known: list[tuple[date, date]] = field(default_factory=list)


@dataclass(frozen=True)
class ClassRow:
    """A row of the classification report. A ratio with nothing to divide by is None."""

    name: ClassName
    precision: float | None
    recall: float | None
    f1: float | None
    support: int


@dataclass(frozen=True)
class Confusion:
    """How many decisions had each pair of call and outcome."""

    called_up_went_up: int
    called_up_went_down: int
    called_down_went_up: int
    called_down_went_down: int


@dataclass(frozen=True)
class CandidateErrors:
    """Errors over the validation blocks: on each fit's own training rows, and on the block."""

    name: str
    setting: Setting
    training_error: float
    validation_error: float | None


@dataclass(frozen=True)
class ModelDetail:
    """`roc` is (false, true) positive rates: like `auc`, taken within each fit, then averaged.

    `chosen` maps each test block to a candidate's name; it and `candidates` are empty for the
    baseline and the ensembles. Moves are mean absolute returns, None for a ready-made table.
    `selection_errors` maps each test block to every candidate's errors, in the order of
    `candidates`, on the rows that chose the block's one. The first of the fewest was chosen.
    """

    confusion: Confusion
    classes: list[ClassRow]
    balanced_accuracy: float | None
    auc: float | None
    roc: list[tuple[float, float]]
    blocks_won: int
    blocks_tied: int
    blocks_lost: int
    share_called_up: float
    share_same_as_baseline: float
    share_changed: float
    move_when_right: float | None
    move_when_wrong: float | None
    candidates: list[CandidateErrors] = field(default_factory=list)
    chosen: dict[str, str] = field(default_factory=dict)
    selection_errors: dict[str, list[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Combining:
    """An ensemble against the mean of its members. `gain` above zero means fewer errors.

    The best member is known only in hindsight, so it is shown but not tested against.
    """

    mean_member_error: float
    best_member: str
    best_member_error: float
    gain: float
    gain_interval: Interval


@dataclass(frozen=True)
class Overlap:
    """`both_wrong[i][j]` is the share of decisions that members i and j both got wrong."""

    members: list[str]
    both_wrong: list[list[float]]
    both_wrong_if_independent: list[list[float]]
    ensembles: dict[str, Combining]


@dataclass(frozen=True)
class FeatureProfile:
    """One feature over the pre-test rows: a histogram, and correlations in feature order."""

    name: str
    definition: str
    mean: float
    deviation: float
    edges: list[float]
    counts: list[int]
    correlations: list[float | None]


@dataclass(frozen=True)
class Rung:
    """One way of scoring the same data. No rung ever reaches a verdict."""

    code: str
    valid: bool
    decisions: int
    baseline_accuracy: float
    accuracy: dict[str, float]
