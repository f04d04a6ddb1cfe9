"""Many assets' contests as one, in which every call counts once.

The errors are summed on each date, and the usual test runs along the dates. So the hit rate is
the plain count, and assets that move together count for less.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from updown.data.arrays import Days, Floats, any_of
from updown.models.calendar import periods_of
from updown.models.callers.outside_caller import SLIGHT_OVERLAP
from updown.models.scoring.contest import CallerGroup, Contest, contest_of
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.scorecard import BlockScores
from updown.models.scoring.statistics import chance_interval

OWN_DIRECTION = "own direction"
_SHORTEST_STRETCH = 20
# From some assets' decisions and all their dates, how many of those dates a call stays open for.
SpanRule = Callable[[Sequence[Decisions], Days], int]


def pooled_span(parts: Sequence[Decisions], dates: Days) -> int:
    """How many of the pooled `dates` a call stays open for: the mean, less a slight overlap.

    call  starts      settled     pooled dates while it is open
    AAA   2024-01-02  2024-01-09  2: its own, and that of BBB
    BBB   2024-01-05  2024-01-12  2
    CCC   2024-01-09  2024-01-16  1
    """
    covered, calls = 0, 0
    for part in parts:
        assert part.settled is not None
        covered += (np.searchsorted(dates, part.settled) - np.searchsorted(dates, part.dates)).sum()
        calls += len(part.dates)
    return max(1, math.ceil(covered / max(1, calls) - SLIGHT_OVERLAP))


def _own_direction_errors(decisions: Decisions) -> Floats:
    """The errors of calling the asset's own usual direction during the test.

    Where some assets rise and others fall, neither constant call does well over all of them,
    though one does on each. The test is cut into stretches. Odd stretches are called from the even
    ones' outcomes, and even from odd, so that hindsight gives this rival nothing on an even market.
    """
    actual, stretch = decisions.actual, max(_SHORTEST_STRETCH, 4 * decisions.span)
    is_odd = np.arange(len(actual)) // stretch % 2 == 1
    up_in_even, up_in_odd = (2 * actual[half].sum() >= half.sum() for half in (~is_odd, is_odd))
    return np.asarray(actual != np.where(is_odd, up_in_even, up_in_odd), dtype=float)


def _summed(groups: Sequence[CallerGroup], caller: str, span_rule: SpanRule) -> Contest:
    """One asset's errors are held at a time, to keep memory flat."""
    parts = [group.decisions for group in groups]
    dates = any_of([part.dates for part in parts])
    own: dict[str, Floats] = {}
    rivals: dict[str, Floats] = {}
    for group in groups:
        one, rows = contest_of(group, caller), np.searchsorted(dates, group.decisions.dates)
        for sums, columns in (
            (own, {"calls": one.calls, "wrong": one.wrong}),
            (rivals, one.rivals | {OWN_DIRECTION: _own_direction_errors(group.decisions)}),
        ):
            for name, values in columns.items():
                sums.setdefault(name, np.zeros(len(dates)))[rows] += values
    return Contest(dates, span_rule(parts, dates), own["calls"], own["wrong"], rivals)


def pooled_contest(
    groups: Sequence[CallerGroup], caller: str, span_rule: SpanRule = pooled_span
) -> Contest:
    """The contest of one caller over the `groups`, which must all hold it."""
    contest = _summed(groups, caller, span_rule)
    if not any(group.has_flats for group in groups):
        return contest
    moved = [group.where_it_moved() for group in groups]
    return replace(contest, on_moves=_summed(moved, caller, span_rule))


def independent_assets(groups: Sequence[CallerGroup], contest: Contest) -> float:
    """How many unrelated assets are worth as much as those on which calls are open together.

    That is m / (1 + (m - 1) r), for m assets whose outcomes on one date have the correlation r.
    """
    calls, ups = contest.calls, contest.rivals["always down"]
    share, pairs = ups.sum() / calls.sum(), (calls * (calls - 1)).sum()
    if not pairs or share in (0, 1):
        return 1.0
    squares = ups * (1 - share) ** 2 + (calls - ups) * share**2
    products = ((ups - calls * share) ** 2 - squares).sum()
    correlation = np.clip(products / pairs / (share * (1 - share)), 0, 1)
    stretches = (np.searchsorted(contest.dates, g.decisions.dates) // contest.span for g in groups)
    called = sum(1 + np.count_nonzero(np.diff(each)) for each in stretches)
    together = called / math.ceil(len(contest.dates) / contest.span)
    return float(together / (1 + (together - 1) * correlation))


def pooled_blocks(contest: Contest, caller: str, size: str) -> list[BlockScores]:
    """The caller's score and its baseline's in each month, quarter or year."""
    blocks = []
    for name, inside in periods_of(contest.dates, size).items():
        scores = {
            "baseline": contest.score(contest.rivals["baseline"], inside),
            caller: contest.score(contest.wrong, inside),
        }
        chance = chance_interval(int(inside.sum()), contest.span)
        blocks.append(BlockScores(name, contest.count(inside), chance, None, scores))
    return blocks
