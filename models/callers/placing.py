"""From a call's date in a file to the close from which it is scored.

With a horizon of one row, and 6 January a Saturday:

    date in the file  as a decision      as an outcome
    2024-01-05        Friday to Monday   Thursday to Friday
    2024-01-06        Monday to Tuesday  Friday to Monday
    2024-01-08        Monday to Tuesday  Friday to Monday

No reading lets a call know any part of the move that it is scored on.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Days, Rows, days
from updown.data.assets import Asset, OutsideSeries
from updown.data.call_records import EMPTY, NEUTRAL, CallDating
from updown.data.examples import Examples, Recipe, build_examples
from updown.data.feature_sources import BuiltInSet, FeatureSource
from updown.data.spacing import LONGEST_STEP_DAYS, month_ends
from updown.models.calendar import never_known

# What became of a call. A `replaced` one was followed by another before the same close. One with
# `no-price` is dated before the prices or in a hole, and an `awaited` one has no outcome yet.
SCORED, AWAITED, ABSTAINED = "scored", "awaited", "abstained"
REPLACED, NO_PRICE = "replaced", "no-price"
NO_ROW = -1
LONG_WEEKEND = np.timedelta64(3, "D")
_NO_DAY = np.datetime64("NaT", "D")


@dataclass(frozen=True)
class _WithoutFeatures(Recipe):
    @property
    def sources(self) -> tuple[FeatureSource, ...]:
        return (BuiltInSet("none"),)


def outcomes_only(asset: Asset, series: Sequence[OutsideSeries], recipe: Recipe) -> Examples:
    """The recipe's examples with no features, so that no date is lost to their warm-up."""
    return build_examples(asset, series, _WithoutFeatures(**vars(recipe)))


def place(
    calls: pd.DataFrame, examples: Examples, dated: CallDating, days_in_doubt: int = 0
) -> pd.DataFrame:
    """The `calls` with each one's example `row` and `status`, its `start` and when it `settled`.

    The calls say when they were `delivered`, and the `prices_until` then. A daily close whose
    date is in doubt counts as taken `days_in_doubt` earlier.
    """
    dates = days(calls.index)
    find = _rows_of_decisions if dated == "decision" else _rows_of_outcomes
    rows, is_beyond = find(dates, examples, days_in_doubt)
    call = calls["call"].to_numpy()
    has_row = rows != NO_ROW
    calls = calls.assign(row=rows, start=np.where(has_row, examples.dates[rows], _NO_DAY))
    is_stated = has_row & (call != EMPTY)
    is_replaced = np.zeros(len(rows), bool)
    is_replaced[is_stated] = ~_stands(calls[is_stated], examples)
    is_known = has_row & ~np.isnan(examples.label[rows])
    is_open = is_beyond | (has_row & ~never_known(examples)[rows])
    status = np.select(
        [np.isin(call, (NEUTRAL, EMPTY)), is_replaced, is_known, is_open],
        [ABSTAINED, REPLACED, SCORED, AWAITED],
        NO_PRICE,
    )
    settled = np.where(status == SCORED, examples.known_on[rows], _NO_DAY)
    return calls.assign(status=status, settled=settled)


def is_live(placed: pd.DataFrame, examples: Examples) -> Bools:
    """Which placed calls were delivered before any of their move could be known.

    A call delivered a few days into its month already knows enough to be right 60% of the time.
    So it must arrive before the next day of trading, with prices that end no later than its start.

    start            delivered
    Friday 5 Jan     Sunday 7 Jan     live, unless the asset trades at weekends
    Friday 5 Jan     Monday 8 Jan     not live
    """
    start, rows = days(placed["start"]), placed["row"].to_numpy()
    next_close = np.r_[examples.dates[1:], np.datetime64("9999-12-31")][rows]
    next_trading = np.minimum(next_close, np.busday_offset(start, 1, roll="backward"))
    return np.asarray(
        (days(placed["delivered"]) < next_trading) & (days(placed["prices_until"]) <= start)
    )


def _stands(placed: pd.DataFrame, examples: Examples) -> Bools:
    """Of the calls that start from one close, the latest stands.

    One from a later delivery must be live to do so, or it could undo a call that went wrong.
    """
    delivery = placed[["delivered", "prices_until"]]
    came_first = (delivery == delivery.groupby(placed["row"]).transform("first")).all(axis=1)
    stands = came_first.to_numpy() | is_live(placed, examples)
    stands[stands] = ~placed["row"][stands].duplicated(keep="last")
    return np.asarray(stands)


def _next_of(closes: Days, dates: Days, examples: Examples) -> tuple[Rows, Bools]:
    """The first of `closes` on or after each date, and which dates lie beyond the last of them.

    A date in a hole, or before the first close, has none.
    """
    found = np.searchsorted(closes, dates)
    is_beyond = found == len(closes)
    found = np.minimum(found, len(closes) - 1)
    step = closes[found] - closes[np.maximum(found - 1, 0)]
    is_between = (found > 0) & (step <= np.timedelta64(LONGEST_STEP_DAYS[examples.frequency], "D"))
    is_found = ~is_beyond & ((closes[found] == dates) | is_between)
    return np.where(is_found, found, NO_ROW), is_beyond


def _reach(closes: Days, examples: Examples, doubt: int) -> Days:
    """The last date for which each close stands. A month's last close stands for its end.

    Otherwise a monthly call dated Sunday the 31st would wait a whole month for its first close.
    """
    if examples.frequency == "monthly":
        ends = month_ends(closes)
        return np.where(ends - closes <= LONG_WEEKEND, ends, closes)
    # The doubt about a weekly close is only that of a holiday, on which nothing was traded.
    return closes - doubt if examples.frequency == "daily" else closes


def _rows_of_decisions(dates: Days, examples: Examples, doubt: int) -> tuple[Rows, Bools]:
    return _next_of(_reach(examples.dates, examples, doubt), dates, examples)


def _rows_of_outcomes(dates: Days, examples: Examples, doubt: int) -> tuple[Rows, Bools]:
    """The rows whose outcome is settled by the close of each date, or of its week or month."""
    closes = np.union1d(examples.dates, examples.known_on[~np.isnat(examples.known_on)])
    ends, is_beyond = _next_of(_reach(closes, examples, doubt), dates, examples)
    settling = np.flatnonzero(~np.isnat(examples.known_on))
    row_settled_by = np.full(len(closes), NO_ROW)
    # Where one close settles several rows, the latest of them is the one whose call knew least.
    row_settled_by[np.searchsorted(closes, examples.known_on[settling])] = settling
    return np.where(ends == NO_ROW, NO_ROW, row_settled_by[ends]), is_beyond
