"""Whether an edge is still there in the recent part of the test."""

import math

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Days
from updown.models.scoring.contest import Contest
from updown.models.scoring.scorecard import Challenge, LastYear
from updown.models.scoring.statistics import even_dates, mean_of

LEAST_LEFT_RECENTLY = 0.5
RECENT_DAYS = np.timedelta64(1826, "D")
# Standard errors by which the last quarter must fall short. Chance does that once in 200 tests.
CLEAR_FALL = 2.6
# An edge has stopped if the hit rate of one of these last stretches is this many standard errors
# below all before it. They are tried again every month, so the limit is high.
MONTHS_TRIED, SHARP_FALL, FEWEST_SPANS = (3, 6, 12, 24, 36, 60), 3.5, 10


def _recent(contest: Contest, is_recent: Bools) -> Challenge:
    edge = contest.edge(is_recent).value
    holds = edge >= LEAST_LEFT_RECENTLY * contest.edge_of(contest.wrong)
    since = contest.dates[is_recent][0].item()
    return Challenge("recent", holds, edge, contest.count(is_recent), since=since)


def _fell_clearly(contest: Contest, is_recent: Bools) -> bool:
    before, after = contest.edge(~is_recent), contest.edge(is_recent)
    error = math.hypot(before.larger_error, after.larger_error)
    return before.value - after.value > CLEAR_FALL * error


def later_half(contest: Contest) -> Challenge:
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


def in_last_months(dates: Days, months: int) -> Bools:
    """Which of the dates lie within so many months of the last."""
    return np.asarray(
        dates > (pd.Timestamp(dates[-1]) - pd.DateOffset(months=months)).to_datetime64()
    )


def _fall_in_hit_rate(contest: Contest, is_recent: Bools) -> float:
    """In standard errors. A short stretch is taken to vary at least as much as all before it."""
    parts = (~is_recent, is_recent)
    before, after = (mean_of(contest.wrong[p], contest.span, contest.calls[p]) for p in parts)
    earlier, later = (even_dates(contest.calls[part], contest.span) for part in parts)
    if later < FEWEST_SPANS * contest.span or not before.larger_error:
        return 0.0
    expected = before.larger_error * math.sqrt(earlier / later)
    error = math.hypot(before.larger_error, max(expected, after.independent_error))
    return (after.value - before.value) / error


def recent(contest: Contest) -> Challenge:
    """The stretch since which the edge has most plainly stopped, or else the `later_half`."""
    stretches = [in_last_months(contest.dates, months) for months in MONTHS_TRIED]
    falls = [(_fall_in_hit_rate(contest, s), s) for s in stretches if 2 * s.sum() <= len(s)]
    for fall, stretch in sorted(falls, key=lambda pair: -pair[0]):
        if fall > SHARP_FALL and not (found := _recent(contest, stretch)).holds:
            return found
    return later_half(contest)


def last_year(contest: Contest) -> LastYear:
    """The record's last 12 months."""
    which = in_last_months(contest.dates, 12)
    errors = (int(each[which].sum()) for each in (contest.wrong, contest.rivals["baseline"]))
    return LastYear(contest.dates[which][0].item(), contest.count(which), *errors)
