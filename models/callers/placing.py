"""From a call's date in a file to the close from which it is scored.

With a horizon of one row, and 6 January a Saturday:

    date in the file  as a decision       as an outcome
    2024-01-05        Friday to Monday    Thursday to Friday
    2024-01-05 19:45  Monday to Tuesday   Thursday to Friday
    2024-01-06        Monday to Tuesday   Friday to Monday
    2024-01-08        Monday to Tuesday   Friday to Monday
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from updown.data.arrays import DAY, Bools, Days, Rows, days
from updown.data.call_records import EMPTY, NEUTRAL, TARGET, CallDating
from updown.data.closing_times import ClosingTime, first_closing_days, has_time, instants
from updown.data.examples import Examples
from updown.data.spacing import LONGEST_STEP_DAYS, month_ends
from updown.models.calendar import never_known

# What became of a call. A `replaced` one was followed by another before the same close. One with
# `no-price` is dated outside the prices or in a hole, and an `awaited` one has no outcome yet.
SCORED, AWAITED, ABSTAINED = "scored", "awaited", "abstained"
REPLACED, NO_PRICE = "replaced", "no-price"
NO_ROW = -1
LONG_WEEKEND = np.timedelta64(3, "D")
_NO_DAY = np.datetime64("NaT", "D")


@dataclass(frozen=True)
class Timing:
    """All that says when a record's calls start. The first three are keys of the study.

    A daily close whose date is in doubt counts as taken `days_in_doubt` earlier. `has_ended` says
    that the asset has stopped trading, so that no later close will come.
    """

    dated: CallDating = "decision"
    stands: int | None = None
    closes_at: ClosingTime | None = None
    days_in_doubt: int = 0
    has_ended: bool = False


def starting_rows(calls: pd.DataFrame, examples: Examples, timing: Timing) -> tuple[Rows, Bools]:
    """The example row that each call starts from, and which calls wait for a close to come."""
    find = _rows_of_outcomes if timing.dated == "outcome" else _rows_of_decisions
    rows, is_beyond = find(calls, examples, timing)
    return rows, is_beyond & (not timing.has_ended)


def place(calls: pd.DataFrame, examples: Examples, timing: Timing) -> pd.DataFrame:
    """The `calls` with each one's example `row` and `status`, its `start` and when it `settled`.

    The calls say when they were `delivered`, and the `prices_until` then. `live` marks those that
    arrived before their move began. A view that stands is repeated for each further row.
    """
    rows, is_beyond = starting_rows(calls, examples, timing)
    calls = calls.assign(row=rows, status=np.where(is_beyond, AWAITED, NO_PRICE))
    calls["live"] = _is_live(calls, examples)
    is_stated = (rows != NO_ROW) & (calls["call"] != EMPTY).to_numpy()
    is_standing = np.zeros(len(rows), bool)
    is_standing[is_stated] = _stands(calls[is_stated], timing)
    calls.loc[is_stated & ~is_standing, "status"] = REPLACED
    if timing.stands:
        calls = _with_repeats(calls, is_standing, examples, timing.stands)
    rows, call = calls["row"].to_numpy(), calls["call"].to_numpy()
    counts = (rows != NO_ROW) & (calls["status"] != REPLACED).to_numpy() & (call != TARGET)
    is_known = counts & ~np.isnan(examples.label[rows])
    is_open = counts & ~never_known(examples)[rows]
    if timing.has_ended:
        is_open &= rows < len(examples.dates) - 1
    status = np.select(
        [np.isin(call, (NEUTRAL, EMPTY)), is_known, is_open],
        [ABSTAINED, SCORED, AWAITED],
        calls["status"].to_numpy(),
    )
    return calls.assign(
        status=status,
        start=np.where(rows != NO_ROW, examples.dates[rows], _NO_DAY),
        settled=np.where(status == SCORED, examples.known_on[rows], _NO_DAY),
        live=calls["live"].to_numpy() & np.isin(status, (SCORED, AWAITED)),
    )


def _is_live(calls: pd.DataFrame, examples: Examples) -> Bools:
    """Which calls were delivered before the next day of trading, with no later price beside them.

    A call delivered a few days into its month already knows enough to be right 60% of the time.

    start            delivered
    Friday 5 Jan     Sunday 7 Jan     live, unless the asset trades at weekends
    Friday 5 Jan     Monday 8 Jan     not live
    """
    rows = calls["row"].to_numpy()
    start = examples.dates[rows]
    next_close = np.r_[examples.dates[1:], np.datetime64("9999-12-31")][rows]
    next_trading = np.minimum(next_close, np.busday_offset(start, 1, roll="backward"))
    is_in_time = (days(calls["delivered"]) < next_trading) & (days(calls["prices_until"]) <= start)
    return np.asarray(is_in_time & (rows != NO_ROW))


def _stands(calls: pd.DataFrame, timing: Timing) -> Bools:
    """Of the calls that start from one close, the latest stands.

    One from a later delivery must be live to do so, or it could undo a call that went wrong.
    """
    delivery = calls[["delivered", "prices_until"]].reset_index(drop=True)
    rows = calls["row"].to_numpy()
    came_first = (delivery == delivery.groupby(rows).transform("first")).all(axis=1)
    order = np.argsort(instants(calls, timing.closes_at), kind="stable")
    order = order[(came_first.to_numpy() | calls["live"].to_numpy())[order]]
    stands = np.zeros(len(calls), bool)
    stands[order] = ~pd.Index(rows[order]).duplicated(keep="last")
    return stands


def _with_repeats(
    calls: pd.DataFrame, is_standing: Bools, examples: Examples, most: int
) -> pd.DataFrame:
    """Repeat each view on every row until the next one starts, on at most `most` rows in all.

    It is never scored from view to view: to change one's mind only when ahead would then win.

    row   view    most = 3
    10    up      up on 10 and 11
    12    down    down on 12, 13 and 14
    """
    views = np.flatnonzero(is_standing)
    views = views[np.argsort(calls["row"].to_numpy()[views])]
    rows = calls["row"].to_numpy()[views]
    lengths = np.ones(len(calls), np.intp)
    lengths[views] = np.minimum(np.diff(rows, append=len(examples.dates)), most)
    steps = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    repeated = calls.iloc[np.repeat(np.arange(len(calls)), lengths)]
    repeated = repeated.assign(row=repeated["row"].to_numpy() + steps)
    # A view that arrives late ends the one before it with hindsight, so no repeat stays live.
    delivery = calls[["delivered", "prices_until"]].iloc[views]
    is_later = (delivery != delivery.min()).any(axis=1).to_numpy()
    came_late = (is_later & ~calls["live"].to_numpy()[views]).any()
    return repeated.assign(live=_is_live(repeated, examples) & ((steps == 0) | (not came_late)))


def was_made_ahead(placed: pd.DataFrame, timing: Timing) -> Bools:
    """Which calls are known, or stated, to have been made before the close that they start from."""
    if timing.dated == "before-close":
        return np.ones(len(placed), bool)
    is_earlier = days(placed.index) < days(placed["start"])
    return np.asarray(is_earlier | (has_time(placed) & (timing.dated != "outcome")))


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
    return closes - doubt * DAY if examples.frequency == "daily" else closes


def _rows_of_decisions(
    calls: pd.DataFrame, examples: Examples, timing: Timing
) -> tuple[Rows, Bools]:
    dates, doubt = days(calls.index), timing.days_in_doubt
    rows, is_beyond = _next_of(_reach(examples.dates, examples, doubt), dates, examples)
    is_exact = has_time(calls) | (timing.dated == "after-close")
    if not is_exact.any():
        return rows, is_beyond
    # A week or month that is dated on a weekend closed on the Friday before.
    closes = examples.dates - doubt * DAY
    if examples.frequency != "daily":
        closes = np.busday_offset(examples.dates, 0, roll="backward")
    later, is_later_beyond = _next_of(closes, first_closing_days(calls, timing.closes_at), examples)
    return np.where(is_exact, later, rows), np.where(is_exact, is_later_beyond, is_beyond)


def _rows_of_outcomes(
    calls: pd.DataFrame, examples: Examples, timing: Timing
) -> tuple[Rows, Bools]:
    """The rows whose outcome is settled by the close of each date, or of its week or month."""
    closes = np.union1d(examples.dates, examples.known_on[~np.isnat(examples.known_on)])
    reach = _reach(closes, examples, timing.days_in_doubt)
    ends, is_beyond = _next_of(reach, days(calls.index), examples)
    settling = np.flatnonzero(~np.isnat(examples.known_on))
    row_settled_by = np.full(len(closes), NO_ROW)
    # Where one close settles several rows, the latest of them is the one whose call knew least.
    row_settled_by[np.searchsorted(closes, examples.known_on[settling])] = settling
    return np.where(ends == NO_ROW, NO_ROW, row_settled_by[ends]), is_beyond
