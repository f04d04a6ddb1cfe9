"""The challenges that a win must meet before it counts, whoever's it is and on whatever scope.

Thresholds are shares of the winner's edge. benchmarks/calibration.py measures what they let
through and what they keep.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from updown.data.arrays import Bools
from updown.data.assets import PAYOUT, SWITCH
from updown.models.market import Market
from updown.models.results import Rule
from updown.models.scoring import plain_rules
from updown.models.scoring.contest import CallerGroup, ChallengeCalls
from updown.models.scoring.scorecard import Challenge, ChallengeCode
from updown.models.scoring.win import Win, against_rules

LEAST_LEFT_WITHOUT_LAST_BAR = 0.4
# Where moves tend to reverse, a recording fault leaves nothing without the last bar, and this is
# only a second line. Where they tend to continue, smoothing spreads over many bars, and it is the
# only one.
MOST_EARNED_IF_REVERSING, MOST_EARNED_IF_CONTINUING = 0.9, 0.8
# The last move explains up to a quarter of a true slow trend, and over a third of smoothing.
MOST_EXPLAINED_BY_LAST_BAR = 0.3
# A true edge keeps about 85% from the open, where a quarter of the variance comes before it.
LEAST_LEFT_FROM_OPEN = 2 / 3
# A payout is large from this share of the usual move.
LARGE_PAYOUT = 0.2


@dataclass(frozen=True)
class ChallengeEntry:
    """One way to win with no skill. A win that fails it is suspect by `rule`, and gets `flag`.

    `columns` gives what `test` needs on every example row, such as the calls of plain rules, and
    a run saves them. The test's findings have the `codes`. The statement `cleared_by` lets a
    failed win stand, on that condition.
    """

    rule: Rule
    flag: str
    cleared_by: str
    codes: tuple[ChallengeCode, ...]
    columns: Callable[[Market], dict[str, Bools]]
    test: Callable[[Win], list[Challenge]]


def _unmarked(market: Market) -> dict[str, Bools]:
    """The decisions that span no split, change of contract or large payout that the file marks.

    A payout that most decisions span favours no call, so it is the difference that counts.
    """
    examples = market.examples
    bars = examples.recipe.decision_bars(market.asset).rows
    if examples.move is None or not {PAYOUT, SWITCH} & set(bars):
        return {}
    totals = bars.reindex(columns=[PAYOUT, SWITCH]).fillna(0).cumsum()
    until, since = (totals.reindex(days).to_numpy() for days in (examples.known_on, examples.dates))
    paid, switches = np.nan_to_num(until - since).T
    usual_move = np.median(np.abs(np.nan_to_num(examples.move)))
    is_large = np.abs(paid - np.median(paid)) > LARGE_PAYOUT * usual_move
    return {"unmarked": ~is_large & (switches < 0.5)}


def _without_marked_events(win: Win) -> list[Challenge]:
    def unmarked(group: CallerGroup) -> Bools:
        every = np.ones(len(group.decisions.dates), bool)
        return group.challenge_calls.of("marked-events").get("unmarked", every)

    if win.joined(unmarked).all():
        return []
    rest = win.part(unmarked)
    if not rest.groups:
        return [Challenge("marked-events", False, 0.0, 0)]
    holds = win.would_win(rest.groups)
    return [Challenge("marked-events", holds, rest.edge_of(rest.calls), len(rest.calls))]


def _refit(win: Win) -> Challenge:
    """An unlucky baseline gives even a coin an edge, so the lead over shuffled calls counts too."""
    calls = win.joined(lambda group: group.calls_without_last_bar(win.caller))
    edge, lead, own_lead = (
        win.edge_of(calls),
        win.over_shuffled(calls),
        win.over_shuffled(win.calls),
    )
    least = LEAST_LEFT_WITHOUT_LAST_BAR
    holds = edge >= least * win.edge_of(win.calls) and lead >= least * own_lead
    return Challenge(
        "without-last-bar",
        holds,
        edge,
        len(calls),
        over_shuffled=lead,
        model_over_shuffled=own_lead,
    )


def _last_bar(win: Win) -> list[Challenge]:
    """Enough must be left after a refit without the last bar, and no rule on it may match it."""
    is_refitted = any(win.caller in group.challenge_calls.withheld for group in win.groups)
    found = [_refit(win)] if is_refitted else []
    rules = win.rules("last-bar")
    continues = win.edge_of(rules["same"]) > win.edge_of(rules["opposite"])
    most = MOST_EARNED_IF_CONTINUING if continues else MOST_EARNED_IF_REVERSING
    return [*found, against_rules(win, "last-bar-alone", rules, most, MOST_EXPLAINED_BY_LAST_BAR)]


def _lead(win: Win) -> int:
    """How many more calls were right than the best of the baseline's and the constant calls."""
    actual, baseline = win.actual, win.joined(lambda group: group.decisions.calls["baseline"])
    rivals = ((actual == calls).sum() for calls in (baseline, True, False))
    return int((actual == win.calls).sum() - max(rivals))


def _from_next_open(win: Win) -> list[Challenge]:
    """Outside calls that may have come after their close must hold on the moves that followed.

    Each record brings its own columns: the outcome `up` from the next open, and whether a call is
    `testable` at all.
    """
    if not any(group.challenge_calls.of("next-open") for group in win.groups):
        return []
    groups = []
    for group in win.groups:
        if own := group.challenge_calls.of("next-open"):
            group = replace(group, decisions=replace(group.decisions, actual=own["up"]))
            group = group.part(own["testable"])
        if len(group.decisions.dates):
            groups.append(group)
    if not groups:
        return [Challenge("next-open", False, 0.0, 0)]
    later = replace(win, groups=groups)
    holds = _lead(later) >= LEAST_LEFT_FROM_OPEN * _lead(win) or win.would_win(groups)
    return [Challenge("next-open", holds, later.edge_of(later.calls), len(later.calls))]


def _no_rule(
    code: ChallengeCode, earns: float, explains: float
) -> Callable[[Win], list[Challenge]]:
    return lambda win: [against_rules(win, code, win.rules(code), earns, explains)]


# The first that a win fails names its cause, so the most specific come first.
CHALLENGES = (
    ChallengeEntry(
        "marked-events",
        flag="rests-on-marked-events",
        cleared_by="payouts_checked",
        codes=("marked-events",),
        columns=_unmarked,
        test=_without_marked_events,
    ),
    ChallengeEntry(
        "calendar",
        flag="follows-the-calendar",
        cleared_by="payouts_checked",
        codes=("calendar",),
        columns=plain_rules.by_the_calendar,
        test=_no_rule("calendar", earns=0.5, explains=0.2),
    ),
    ChallengeEntry(
        "last-bar",
        flag="rests-on-last-bar",
        cleared_by="closes_checked",
        codes=("without-last-bar", "last-bar-alone"),
        columns=plain_rules.on_the_last_bar,
        test=_last_bar,
    ),
    ChallengeEntry(
        "pull-back",
        flag="rests-on-pull-back",
        cleared_by="closes_checked",
        codes=("pull-back",),
        columns=plain_rules.back_to_the_mean,
        # Whoever knows the error itself earns up to three times as much as any rule on the prices.
        test=_no_rule("pull-back", earns=0.2, explains=0.08),
    ),
    ChallengeEntry(
        "next-open",
        flag="gone-by-the-open",
        cleared_by='dated = "before-close"',
        codes=("next-open",),
        # A fitted model knows nothing after the close.
        columns=lambda market: {},
        test=_from_next_open,
    ),
)


def challenge_calls(market: Market) -> ChallengeCalls:
    """What every challenge needs, on each of the market's example rows."""
    found = {entry.rule: entry.columns(market) for entry in CHALLENGES}
    return ChallengeCalls(
        {f"{rule}/{name}": calls for rule, own in found.items() for name, calls in own.items()}
    )


def put_to(win: Win) -> list[Challenge]:
    """Every challenge's findings.

    Rounding can hide a fault among flat closes, so each must hold where the price moved too.
    """
    found, moves = [], replace(win, groups=[group.where_it_moved() for group in win.groups])
    has_flats = any(group.has_flats for group in win.groups)
    for entry in CHALLENGES:
        own = entry.test(win)
        on_moves = entry.test(moves) if has_flats and all(each.holds for each in own) else []
        if not all(each.holds for each in on_moves):
            own = [replace(each, model_edge=moves.edge_of(moves.calls)) for each in on_moves]
        found += own
    return found


def failed(met: Sequence[Challenge], apart_from: Collection[str] = ()) -> list[ChallengeEntry]:
    """The challenges that a win failed, but for those that the statements `apart_from` clear."""
    codes = {each.code for each in met if not each.holds}
    return [e for e in CHALLENGES if codes.intersection(e.codes) and e.cleared_by not in apart_from]
