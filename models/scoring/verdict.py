"""The rules that turn a contest into one word."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from updown.models.checks.input_checks import DOUBTS, LEAKS
from updown.models.results import Flag, Rule, Verdict
from updown.models.scoring.challenges import CHALLENGES, failed, put_to
from updown.models.scoring.contest import Contest
from updown.models.scoring.recency import recent
from updown.models.scoring.scorecard import (
    Challenge,
    Scorecard,
)
from updown.models.scoring.statistics import holm
from updown.models.scoring.win import Win

# The flag that names the callers whom each challenge made suspect.
CHALLENGE_FLAGS = {entry.rule: entry.flag for entry in CHALLENGES}
# The ledger can doubt a pool as a whole, beside the doubts about any of its assets.
POOLED_DOUBTS = DOUBTS | {"assets-chosen"}
VERDICTS: dict[Rule, Verdict] = {
    "likely-leak": "suspect",
    **dict.fromkeys(CHALLENGE_FLAGS, "suspect"),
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
WINNING_RULES: tuple[Rule, ...] = (*CHALLENGE_FLAGS, "unvouched", "faded", "win")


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
    plain, rivals, worst, limits = [], [], [], []
    for contest in contests:
        plain.append(contest.edge().p_value)
        rivals.append(contest.p_value())
        worst.append(max(rivals[-1], contest.on_moves.p_value() if contest.on_moves else 0))
        limits.append((contest.level, contest.is_long_enough))
    hurdles: dict[Rule, list[float]] = {
        "not-significant": holm(plain, tests),
        "constant-call": holm(rivals, tests),
        "flat-closes": holm(worst, tests),
    }
    found = []
    for number, (level, is_long_enough) in enumerate(limits):
        missed = [rule for rule, adjusted in hurdles.items() if adjusted[number] >= level]
        if not is_long_enough:
            missed.append("too-few")
        p_adjusted, shortfall = hurdles["flat-closes"][number], next(iter(missed), None)
        found.append(Significance(plain[number], worst[number], p_adjusted, shortfall))
    return found


def flat_closes(contest: Contest, holds: bool) -> list[Challenge]:
    """The edge over the strongest rival where the price moved. The test of it is the verdict's."""
    moves = contest.on_moves
    if moves is None or not len(moves.dates):
        return []
    edges = {name: moves.lead_over(wrong).value for name, wrong in moves.rivals.items()}
    strongest = min(edges, key=edges.__getitem__)
    return [Challenge("flat-closes", holds, edges[strongest], moves.count(), rival=strongest)]


def challenges_to(win: Win, contest: Contest) -> list[Challenge]:
    """The challenges that a win met or failed."""
    return [*put_to(win), *flat_closes(contest, holds=True), recent(contest)]


def deciding_rule(
    shortfall: Rule | None,
    met: Sequence[Challenge],
    flags: Collection[str],
    vouched: Collection[str],
) -> Rule:
    """The first rule that fits a caller with this shortfall, these challenges and these flags."""
    if LEAKS.intersection(flags):
        return "likely-leak"
    if shortfall:
        return shortfall
    if uncleared := failed(met, apart_from=vouched):
        return uncleared[0].rule
    if POOLED_DOUBTS.intersection(flags):
        return "unvouched"
    has_faded = any(each.code == "recent" and not each.holds for each in met)
    return "faded" if has_faded else "win"


def challenge_flags(cards: Collection[Scorecard], times_may_differ: bool = False) -> list[Flag]:
    """A flag for each challenge that made a win suspect, which names the callers.

    If `times_may_differ`, the study has a benchmark that may close at another hour.
    """
    more = {"times_may_differ": True} if times_may_differ else {}
    return [
        Flag(flag, figures={"models": names} | more)
        for rule, flag in CHALLENGE_FLAGS.items()
        if (names := [card.caller for card in cards if card.rule == rule])
    ]
