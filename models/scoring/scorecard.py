"""The scorecard: one caller's result on one scope, over one window. It is part of the run format.

Every sentence about a result is made from one scorecard, which holds its own dates, counts and
baseline. So no sentence can pair one caller's name with another's figures.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from updown.models.results import Interval, Rule, Standing, Verdict

# Stricter than 0.05, because the same test is read again every month.
WIN_LEVEL = 0.01
# The second question has no constant calls to beat, so its level does all of that work.
INFORMATION_LEVEL = 0.001
MIN_INDEPENDENT_DECISIONS = 30
# A test that could show only a larger edge than this has too little data to tell.
LARGEST_USEFUL_EDGE = 0.15
# So has one whose interval leaves room for a larger edge than this.
LARGEST_OPEN_EDGE = 0.10
# The verdict that speaks for several callers is the first of these that any of them has.
PRECEDENCE: tuple[Verdict, ...] = ("beats-baseline", "suspect", "faded", "no-evidence")

Window = Literal["validation", "test", "live"]
InformationVerdict = Literal["informative", "suspect", "faded", "no-evidence"]
ChallengeCode = Literal[
    "marked-events",
    "calendar",
    "without-last-bar",
    "last-bar-alone",
    "pull-back",
    "next-open",
    "flat-closes",
    "recent",
]


@dataclass(frozen=True)
class Errors:
    """How often somebody was wrong."""

    errors: int
    error_rate: float
    error_interval: Interval


@dataclass(frozen=True)
class Score(Errors):
    """A caller's errors on some decisions, and its edge over the baseline on the same ones."""

    decisions: int
    edge: float
    edge_interval: Interval


@dataclass(frozen=True)
class BlockScores:
    """A test block with at least one known outcome. `scores` includes the baseline.

    `chance_interval` holds 95% of the error rates of a coin. `detectable_edge` is the smallest
    edge that this block alone could have shown. Neither is shown for a pool.
    """

    block: str
    decisions: int
    chance_interval: Interval
    detectable_edge: float | None
    scores: dict[str, Score]


@dataclass(frozen=True)
class Challenge:
    """One challenge to a win, whether the win `holds` against it, and an edge on `decisions`.

    | code                                | `edge` is that of                                     |
    | marked-events                       | the winner, without marked payouts, splits and rolls  |
    | calendar, last-bar-alone, pull-back | the plain rule `rival`                                |
    | without-last-bar                    | the model, refitted without the asset's last bar      |
    | next-open                           | the winner, with moves taken from the next open       |
    | flat-closes                         | the winner over its strongest `rival`, on moves alone |
    | recent                              | the winner, from the date `since`                     |

    `explained` is the share of the winner's skill that runs through a plain rule. If a challenge
    fails only where the price moved, its figures are from those decisions, and `model_edge` is the
    winner's own edge there. A refit's lead `over_shuffled` calls stands beside the winner's, in
    `model_over_shuffled`. Release 0.2.0 asked for neither.
    """

    code: ChallengeCode
    holds: bool
    edge: float
    decisions: int
    rival: str | None = None
    since: date | None = None
    model_edge: float | None = None
    explained: float | None = None
    over_shuffled: float | None = None
    model_over_shuffled: float | None = None


@dataclass(frozen=True)
class AccuracyClaim:
    """A claimed share of right calls, against the caller's and the baseline's on its dates."""

    claimed: float
    finding: Literal["supported", "ruled-out", "cannot-tell"]
    accuracy: float
    interval: Interval
    baseline_accuracy: float


@dataclass(frozen=True)
class NewestCall:
    """A caller's last call, and the baseline's on that date. Never show one without its verdict."""

    date: date
    up: bool
    baseline_up: bool


@dataclass(frozen=True)
class Information:
    """Whether a caller tells rises from falls. The first seven fields are as in a `Scorecard`.

    It leaned up on `leaned_up` decisions, of which `rose_after_up` went up. Unless it
    `uses_scores`, those are just its up calls.
    """

    verdict: InformationVerdict
    rule: Rule
    p_value: float
    p_worst: float
    p_adjusted: float
    flags: list[str]
    challenges: list[Challenge]
    uses_scores: bool
    leaned_up: int
    rose_after_up: int


@dataclass(frozen=True)
class LastYear:
    """The decisions of a record's last 12 months, which began on the date `first`."""

    first: date
    decisions: int
    errors: int
    baseline_errors: int

    @property
    def edge(self) -> float:
        """The edge over the baseline on them."""
        return (self.baseline_errors - self.errors) / self.decisions


@dataclass(frozen=True)
class Outlook:
    """The decisions that it takes in all, for the edge that was `seen`, the `claimed` accuracy or
    the `information` that was seen to show four times in five. None means that it never would.
    """

    decisions_a_year: float
    seen: int | None = None
    claimed: int | None = None
    information: int | None = None


@dataclass(frozen=True)
class MoveSizes:
    """The mean size of the move that followed a right call, and a wrong one."""

    when_right: float
    when_wrong: float


@dataclass(frozen=True, kw_only=True)
class Scorecard(Score):
    """The result of `caller` on `asset` or, if that is None, on the pool of all that it called.

    Its `decisions` fall on so many `dates`. A call stays open for `span` of those dates, and the
    calls are worth `independent` dates that do not overlap. `detectable_edge` would be a win four
    times in five; it is None if no edge could be.

    `p_worst`, the largest p against any rival, enters Holm's correction. `flags` holds the codes of
    the doubts that bear on the verdict, and only a win has `challenges`. `live` is the same for the
    decisions that nobody could have tuned to.

    A pool has `assets`, which are worth `independent_assets` unrelated ones. Its win is
    `carried_by` an asset without which it would lose most of its edge or its significance. Its
    `blocks` are calendar periods. An asset's blocks are too many for `run.json`, and are kept in
    its `detail.json`.
    """

    caller: str
    asset: str | None
    window: Window = "test"
    is_outside: bool = False
    first: date
    last: date
    dates: int
    span: int
    independent: float
    ups: int | None = None
    flats: int | None = None
    baseline: Errors
    detectable_edge: float | None = None
    recent_edge: float = 0.0
    p_value: float = 1.0
    p_worst: float = 1.0
    p_adjusted: float = 1.0
    verdict: Verdict = "no-evidence"
    rule: Rule = "not-judged"
    flags: list[str] = field(default_factory=list)
    challenges: list[Challenge] = field(default_factory=list)
    claim: AccuracyClaim | None = None
    newest: NewestCall | None = None
    information: Information | None = None
    last_year: LastYear | None = None
    outlook: Outlook | None = None
    moves: MoveSizes | None = None
    live: "Scorecard | None" = None
    assets: int = 1
    assets_ahead: int = 0
    independent_assets: float = 1.0
    carried_by: str | None = None
    # What counts once in the rates, the blocks and the challenges. An old pool's are dates.
    unit: Literal["decision", "date"] = "decision"
    blocks: list[BlockScores] = field(default_factory=list)

    @property
    def is_long_enough(self) -> bool:
        """Whether enough decisions are free of overlap for a win to be possible."""
        return self.independent >= MIN_INDEPENDENT_DECISIONS

    @property
    def has_too_little_data(self) -> bool:
        """Whether there is no win, and yet the interval leaves room for a large edge.

        In a long test, a large edge that a constant call shares is a plain "no".
        """
        if self.verdict != "no-evidence" or not self.is_long_enough:
            return self.verdict == "no-evidence"
        is_open = self.rule == "not-significant" or is_too_little(self.detectable_edge)
        return is_open and self.edge_interval[1] > LARGEST_OPEN_EDGE

    @property
    def is_worse(self) -> bool:
        """Whether the whole interval lies below the baseline, on enough calls to say so."""
        return self.verdict == "no-evidence" and self.is_long_enough and self.edge_interval[1] < 0

    @property
    def standing(self) -> Standing:
        """The verdict as it is shown. A win that stands only on a statement is set apart."""
        is_cleared = self.rule == "win" and not all(each.holds for each in self.challenges)
        return "conditional" if is_cleared else self.verdict

    @property
    def rules(self) -> list[Rule]:
        """The rule that decided each question that was asked."""
        return [each.rule for each in (self, self.information) if each]

    @property
    def is_informative(self) -> bool:
        """Whether the caller was found to tell rises from falls."""
        return self.information is not None and self.information.verdict == "informative"

    @property
    def calls_gained(self) -> int:
        """The caller's right calls, minus the baseline's."""
        return self.baseline.errors - self.errors


def is_too_little(detectable_edge: float | None) -> bool:
    """Whether a test that can show no smaller edge than this has too little data to tell."""
    return detectable_edge is None or detectable_edge > LARGEST_USEFUL_EDGE


def ranked(cards: Iterable[Scorecard]) -> list[Scorecard]:
    """By verdict, then by edge. A record too short to win comes last, so that luck cannot lead."""

    def place(card: Scorecard) -> tuple[object, ...]:
        shortness = 0 if card.is_long_enough else 1 / card.decisions
        return PRECEDENCE.index(card.verdict), card.standing == "conditional", shortness, -card.edge

    return sorted(cards, key=place)


def judge_claim(card: Scorecard, claimed: float) -> AccuracyClaim:
    """A claim above the card's interval is ruled out.

    It is supported if all of the interval lies nearer to it than to what takes no skill: the
    baseline's accuracy, or one half. A claim below that must be passed by the whole interval.
    """
    low, high = 1 - card.error_interval[1], 1 - card.error_interval[0]
    baseline = 1 - card.baseline.error_rate
    halfway = (claimed + max(baseline, 0.5)) / 2
    finding: Literal["supported", "ruled-out", "cannot-tell"] = "cannot-tell"
    if high < claimed:
        finding = "ruled-out"
    elif low >= min(claimed, halfway) and card.is_long_enough:
        finding = "supported"
    return AccuracyClaim(claimed, finding, 1 - card.error_rate, (low, high), baseline)
