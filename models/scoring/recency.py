"""Whether an edge is still there in the recent part of the test."""

import math

import numpy as np

from updown.data.arrays import Bools
from updown.models.scoring.contest import Contest
from updown.models.scoring.scorecard import Challenge

LEAST_LEFT_RECENTLY = 0.5
RECENT_DAYS = np.timedelta64(1826, "D")
# Standard errors by which the last quarter must fall short. Chance does that once in 200 tests.
CLEAR_FALL = 2.6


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
