"""From calls and outcomes to one word per model."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from updown.data.errors import CheckFailed
from updown.models.checks.input_checks import DOUBTS, LEAKS
from updown.models.results import Challenge, Flag, ModelSummary, Rule, Verdict
from updown.models.scoring import challenges
from updown.models.scoring.contest import Contest, Entrants, contest_of
from updown.models.scoring.decisions import WIN_LEVEL
from updown.models.scoring.statistics import error_interval, holm

LAST_BAR_FLAG = "rests-on-last-bar"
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
        long_enough.append(contest.is_long_enough)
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


def _challenges(contest: Contest, shortfall: Rule | None) -> list[Challenge]:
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


def _rule(
    shortfall: Rule | None, met: Sequence[Challenge], flags: Collection[str], closes_checked: bool
) -> Rule:
    if LEAKS.intersection(flags):
        return "likely-leak"
    if shortfall:
        return shortfall
    if rests_on_last_bar(met) and not closes_checked:
        return "last-bar"
    if DOUBTS.intersection(flags):
        return "unvouched"
    has_faded = any(each.code == "recent" and not each.holds for each in met)
    return "faded" if has_faded else "win"


def summarise(
    contest: Contest, significance: Significance, flags: Collection[str], closes_checked: bool
) -> ModelSummary:
    """The verdict on one contest, with the figures behind it."""
    edge, met = contest.edge(), _challenges(contest, significance.shortfall)
    rule = _rule(significance.shortfall, met, flags, closes_checked)
    return ModelSummary(
        errors=round(float(contest.wrong.sum())),
        error_rate=float(contest.wrong.mean()),
        error_interval=error_interval(contest.wrong, contest.span),
        edge=edge.value,
        edge_interval=edge.interval,
        recent_edge=challenges.recent(contest).edge,
        p_value=significance.p_value,
        p_worst=significance.p_worst,
        p_adjusted=significance.p_adjusted,
        verdict=VERDICTS[rule],
        rule=rule,
        decisions=len(contest.dates),
        challenges=met,
    )


def _tested(groups: Sequence[Entrants], tests: int) -> list[dict[str, Significance]]:
    contests = (contest_of(g, model) for g in groups for model in g.decisions.models)
    found = iter(significances(contests, tests))
    return [{model: next(found) for model in group.decisions.models} for group in groups]


def winners(groups: Sequence[Entrants], tests: int) -> list[list[str]]:
    """The models of each group that have won, and whose `last_bar` calls `judge` will need."""
    return [
        [model for model, significance in models.items() if not significance.shortfall]
        for models in _tested(groups, tests)
    ]


def judge(groups: Sequence[Entrants], tests: int) -> list[dict[str, ModelSummary]]:
    """The verdict on each group's models, in one family of `tests` tests."""
    return [
        {
            model: summarise(
                contest_of(group, model),
                significance,
                group.flags,
                group.closes_checked,
            )
            for model, significance in models.items()
        }
        for group, models in zip(groups, _tested(groups, tests), strict=True)
    ]


def last_bar_flags(models: Mapping[str, ModelSummary]) -> list[Flag]:
    """The flag that names the models whose win rests on the last bar, if there are any."""
    names = [name for name, model in models.items() if model.rule == "last-bar"]
    return [Flag(LAST_BAR_FLAG, figures={"models": names})] if names else []


def against_benchmark(flag: Flag) -> Flag:
    """The flag as it stands in a study whose benchmark may close at another time."""
    if flag.code != LAST_BAR_FLAG:
        return flag
    return replace(flag, figures={**flag.figures, "times_may_differ": True})
