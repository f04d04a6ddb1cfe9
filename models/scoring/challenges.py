"""The challenges that a win must meet before it counts."""

import math
from dataclasses import replace

import numpy as np

from updown.data.arrays import Bools
from updown.models.scoring.contest import Contest
from updown.models.scoring.scorecard import Challenge

# Shares of the winner's edge. benchmarks/calibration.py measures what they let through and keep.
LEAST_LEFT_WITHOUT_LAST_BAR = 0.4
# Where moves tend to reverse, a recording fault leaves nothing without the last bar, and this is
# only a second line. Where they tend to continue, smoothing spreads over many bars, and it is the
# only one.
MOST_EARNED_IF_REVERSING = 0.9
MOST_EARNED_IF_CONTINUING = 0.8
LEAST_LEFT_RECENTLY = 0.5
RECENT_DAYS = np.timedelta64(1826, "D")
# Standard errors by which the last quarter must fall short. Chance does that once in 200 tests.
CLEAR_FALL = 2.6


def _without_last_bar(contest: Contest) -> list[Challenge]:
    """Enough of the edge must be left when the model is refitted without the last bar."""
    if contest.withheld is None:
        return []
    left = contest.edge_of(contest.withheld)
    holds = left >= LEAST_LEFT_WITHOUT_LAST_BAR * contest.edge_of(contest.wrong)
    return [Challenge("without-last-bar", holds, left, contest.count())]


def _last_bar_alone(contest: Contest) -> Challenge:
    """No rule that knows only the last bar may earn about as much as the model."""
    edges = {name: contest.edge_of(wrong) for name, wrong in contest.last_bar_rules.items()}
    best = max(edges, key=edges.__getitem__)
    continues = edges["same"] > edges["opposite"]
    most = MOST_EARNED_IF_CONTINUING if continues else MOST_EARNED_IF_REVERSING
    holds = edges[best] < most * contest.edge_of(contest.wrong)
    return Challenge("last-bar-alone", holds, edges[best], contest.count(), rival=best)


def last_bar(contest: Contest) -> list[Challenge]:
    """Both challenges about the last bar.

    Rounding can hide a smoothed price among flat closes, so they must hold where it moved too.
    """
    on_all = [*_without_last_bar(contest), _last_bar_alone(contest)]
    moves = contest.on_moves
    if moves is None or not all(each.holds for each in on_all):
        return on_all
    on_moves = [*_without_last_bar(moves), _last_bar_alone(moves)]
    if all(each.holds for each in on_moves):
        return on_all
    return [replace(each, model_edge=moves.edge_of(moves.wrong)) for each in on_moves]


def flat_closes(contest: Contest, holds: bool) -> list[Challenge]:
    """The edge over the strongest rival where the price moved. The test of it is the verdict's."""
    moves = contest.on_moves
    if moves is None or not len(moves.dates):
        return []
    edges = {name: moves.lead_over(wrong).value for name, wrong in moves.rivals.items()}
    strongest = min(edges, key=edges.__getitem__)
    return [Challenge("flat-closes", holds, edges[strongest], moves.count(), rival=strongest)]


def _recent(contest: Contest, is_recent: Bools) -> Challenge:
    edge = contest.edge(is_recent).value
    holds = edge >= LEAST_LEFT_RECENTLY * contest.edge_of(contest.wrong)
    since = contest.dates[is_recent][0].item()
    return Challenge("recent", holds, edge, contest.count(is_recent), since=since)


def _fell_clearly(contest: Contest, is_recent: Bools) -> bool:
    before, after = contest.edge(~is_recent), contest.edge(is_recent)
    errors = (max(each.standard_error, each.independent_error) for each in (before, after))
    return before.value - after.value > CLEAR_FALL * math.hypot(*errors)


def recent(contest: Contest) -> Challenge:
    """Half of the edge must be left in the later half of the test, or its last five years if
    those are fewer. The later half of that must pass too, if its edge is clearly lower.
    """
    position = np.arange(len(contest.dates))
    is_recent = (position >= len(position) // 2) & (contest.dates > contest.dates[-1] - RECENT_DAYS)
    plain = _recent(contest, is_recent)
    is_latest = position >= len(position) - is_recent.sum() // 2
    if plain.holds and is_latest.any() and _fell_clearly(contest, is_latest):
        return _recent(contest, is_latest)
    return plain
