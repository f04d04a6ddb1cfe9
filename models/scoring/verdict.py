"""The rules that turn a contest into one word."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from updown.data.errors import CheckFailed
from updown.models.checks.input_checks import DOUBTS, LEAKS
from updown.models.results import Flag, Rule, Verdict
from updown.models.scoring import challenges
from updown.models.scoring.contest import Contest
from updown.models.scoring.scorecard import (
    MIN_INDEPENDENT_DECISIONS,
    WIN_LEVEL,
    Challenge,
    Scorecard,
)
from updown.models.scoring.statistics import holm

LAST_BAR_FLAG = "rests-on-last-bar"
# The ledger can doubt a pool as a whole, beside the doubts about any of its assets.
POOLED_DOUBTS = DOUBTS | {"assets-chosen"}
VERDICTS: dict[Rule, Verdict] = {
    "likely-leak": "suspect",
    "last-bar": "suspect",
    "unvouched": "suspect",
    "faded": "faded",
    "win": "beats-baseline",
    "too-few": "no-evidence",
    "flat-closes": "no-evidence",
    "constant-call": "no-evidence",
    "not-significant": "no-evidence",
    "not-judged": "no-evidence",
}
# The rules of a model that did better than chance can explain, whatever became of that.
WINNING_RULES: tuple[Rule, ...] = ("last-bar", "unvouched", "faded", "win")


@dataclass(frozen=True)
class Significance:
    """What the test alone says of a model. `shortfall` is the rule that denies it a win, if any."""

    p_value: float
    p_worst: float
    p_adjusted: float
    shortfall: Rule | None


def significances(contests: Iterable[Contest], tests: int) -> list[Significance]:
    """Test each contest, corrected as one family of `tests` tests.

    The p that counts is the largest: against each rival, on all dates and where the price moved.
    """
    plain, rivals, worst, long_enough = [], [], [], []
    for contest in contests:
        plain.append(contest.edge().p_value)
        rivals.append(contest.p_value())
        worst.append(max(rivals[-1], contest.on_moves.p_value() if contest.on_moves else 0))
        long_enough.append(contest.independent >= MIN_INDEPENDENT_DECISIONS)
    hurdles: dict[Rule, list[float]] = {
        "not-significant": holm(plain, tests),
        "constant-call": holm(rivals, tests),
        "flat-closes": holm(worst, tests),
    }
    found = []
    for number, is_long_enough in enumerate(long_enough):
        missed = [rule for rule, adjusted in hurdles.items() if adjusted[number] >= WIN_LEVEL]
        if not is_long_enough:
            missed.append("too-few")
        p_adjusted, shortfall = hurdles["flat-closes"][number], next(iter(missed), None)
        found.append(Significance(plain[number], worst[number], p_adjusted, shortfall))
    return found


def challenges_to(contest: Contest, shortfall: Rule | None) -> list[Challenge]:
    """The challenges that a win met or failed. Without a win, there is at most the one it lost."""
    if shortfall == "flat-closes":
        return challenges.flat_closes(contest, holds=False)
    if shortfall:
        return []
    if not contest.last_bar_rules:
        raise CheckFailed("A model won, but the calls that challenge its win are missing.")
    return [
        *challenges.last_bar(contest),
        *challenges.flat_closes(contest, holds=True),
        challenges.recent(contest),
    ]


def rests_on_last_bar(met: Sequence[Challenge]) -> bool:
    """Whether a win failed a challenge about the last bar, even if the closes are vouched for."""
    return any(
        each.code in ("without-last-bar", "last-bar-alone") and not each.holds for each in met
    )


def deciding_rule(
    shortfall: Rule | None, met: Sequence[Challenge], flags: Collection[str], closes_checked: bool
) -> Rule:
    """The first rule that fits a caller with this shortfall, these challenges and these flags."""
    if LEAKS.intersection(flags):
        return "likely-leak"
    if shortfall:
        return shortfall
    if rests_on_last_bar(met) and not closes_checked:
        return "last-bar"
    if POOLED_DOUBTS.intersection(flags):
        return "unvouched"
    has_faded = any(each.code == "recent" and not each.holds for each in met)
    return "faded" if has_faded else "win"


def last_bar_flags(cards: Iterable[Scorecard], times_may_differ: bool = False) -> list[Flag]:
    """The flag that names the callers whose win rests on the last bar, if there are any.

    If `times_may_differ`, the study has a benchmark that may close at another hour.
    """
    names = [card.caller for card in cards if card.rule == "last-bar"]
    figures = {"models": names} | ({"times_may_differ": True} if times_may_differ else {})
    return [Flag(LAST_BAR_FLAG, figures=figures)] if names else []
