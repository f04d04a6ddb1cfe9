"""Rows that only repeat the last price, on days when nothing was traded.

A pegged currency or a coarse tick has honest flat closes, so a repeat alone proves nothing. Each
repeat is judged by the rows before it, and the first rows of a file by its first stretch. So rows
that are added to a file of some years change no old judgement, unless they prolong a halt.
"""

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Days, Floats
from updown.data.spacing import FRIDAY, SATURDAY, SUNDAY, month_ends, weekdays

MOVES_WEIGHED = 500
HALF_YEAR, FOUR_YEARS = 182, 1_000
HALT_FACTOR = 5
# The key of a value that changes whenever another maturity of the same yield curve does.
CURVE = "curve"


def halted(close: Floats) -> Bools:
    """The repeats in a run of one price that is five times as long as nine runs in ten."""
    is_repeat = _repeats(close)
    lengths = np.diff(np.flatnonzero(~is_repeat), append=len(close))
    if not (lengths > HALT_FACTOR).any():
        return np.zeros(len(close), bool)
    usual = pd.Series(lengths).rolling(min(MOVES_WEIGHED, len(lengths))).quantile(0.9).bfill()
    return is_repeat & np.repeat(lengths > HALT_FACTOR * usual.to_numpy(), lengths)


def filled(days: Days, close: Floats, others: dict[str, Floats]) -> Bools:
    """The daily rows that were filled in. `others` may hold an open, high, low and volume.

    | Friday | Saturday | Sunday | Monday |
    | 101.25 | 101.25   | 101.25 | 102.10 |   Saturday and Sunday are filled
    """
    is_idle = _repeats(close) & ~_shows_trading(close, others)
    if not is_idle.any():
        return is_idle
    found = is_idle & (_on_closed_weekdays(days, close) | _lacks_usual_volume(close, others))
    kept = ~found
    has_range = others.get("high", close) > others.get("low", close)
    is_holiday = _too_often_for_chance(close[kept], is_idle[kept], has_range[kept])
    found[kept] = is_holiday | _idle_every_year(days[kept], is_idle[kept])
    return found


def filled_from_later(days: Days, close: Floats) -> Bools:
    """The daily rows that were made from the next true close, and so would give it away.

    | Friday | Saturday | Sunday | Monday |
    | 100    | 103      | 103    | 103    |   filled backward
    | 100    | 101      | 102    | 103    |   filled on a straight line

    Weekends show that a file was filled so. Such rows in midweek are holidays if they are rare,
    yet over twice as common as near misses would suggest.
    """
    found, weekday = np.zeros(len(days), bool), weekdays(days)
    if (weekday == SATURDAY).sum() < 4:
        return found
    step, next_step = np.diff(close, prepend=np.nan), np.diff(close, append=np.nan)
    last_digit = 10.0 ** -next((n for n in range(9) if (close.round(n) == close).all()), 9)
    # Each miss is under 1 where rounding explains it.
    off_next = np.abs(next_step) / (0.5 * last_digit)
    off_line = np.abs(next_step - step) / (1.5 * last_digit)
    # Friday and Saturday filled backward are the same rows as a weekend filled forward.
    for miss, first_day in ((off_next, SATURDAY), (off_line, SATURDAY), (off_line, FRIDAY)):
        is_made, is_weekend = miss < 1, np.isin(weekday, (first_day, first_day + 1))
        starts = np.flatnonzero((weekday[:-2] == first_day) & (np.abs(step[:-2]) > 0))
        others = miss[~is_weekend]
        made, near = (others < 1).sum(), ((others >= 1) & (others < 5)).sum()
        is_usual = len(starts) > 3 and (is_made[starts] & is_made[starts + 1]).mean() > 0.9
        if is_usual and made < len(others) / 2:
            found |= is_made & (is_weekend | (near / 2 + 3 < made < len(others) / 10))
    return found


def _repeats(values: Floats) -> Bools:
    return np.asarray(values == np.append(np.nan, values[:-1]))


def _recent(marks: Bools | Floats, window: int) -> Floats:
    """The sum over the `window` rows up to each row. The first rows share the first window."""
    totals = np.append(0.0, np.cumsum(marks))
    ends = np.maximum(np.arange(1, len(totals)), min(window, len(marks)))
    return np.asarray(totals[ends] - totals[np.maximum(ends - window, 0)])


def _shows_trading(close: Floats, others: dict[str, Floats]) -> Bools:
    """An open, high, low or volume that is no copy of the row before, or a curve that moved."""
    found = ~_repeats(others[CURVE]) if CURVE in others else np.zeros(len(close), bool)
    for key in ("open", "high", "low", "volume"):
        if key in others:
            idle = np.zeros(len(close)) if key == "volume" else close
            found |= (np.abs(others[key] - idle) > 0) & ~_repeats(others[key])
    return found


def _on_closed_weekdays(days: Days, close: Floats) -> Bools:
    """Days of the weekend on which the price moves a fifth as often as in midweek, or less."""
    is_day = [(weekdays(days) == day) & (days > days[0]) for day in range(7)]
    rows = [_recent(marks, HALF_YEAR) for marks in is_day]
    moves = [_recent(marks & ~_repeats(close), HALF_YEAR) for marks in is_day]
    rate = np.min([moves[day] / rows[day].clip(1) for day in range(1, FRIDAY)], axis=0)
    found = np.zeros(len(days), bool)
    for weekend in ((FRIDAY, SATURDAY), (SATURDAY, SUNDAY)):
        expected = rate * sum(rows[day] for day in weekend)
        is_still = np.all([5 * moves[day] <= rate * rows[day] for day in weekend], axis=0)
        # One flat weekend day is enough to judge by, if the price otherwise always moves.
        is_closed = is_still & ((expected >= 6) | (rate >= 0.8))
        found |= is_closed & np.isin(weekdays(days), weekend)
    return found


def _lacks_usual_volume(close: Floats, others: dict[str, Floats]) -> Bools:
    """A volume of 0, in a file where the days that move have one."""
    volume, has_moved = others.get("volume", np.full(len(close), np.nan)), ~_repeats(close)
    with_volume = _recent(has_moved & (volume > 0), HALF_YEAR)
    return np.asarray((volume == 0) & (with_volume > 0.9 * _recent(has_moved, HALF_YEAR)))


def _too_often_for_chance(close: Floats, is_idle: Bools, has_range: Bools) -> Bools:
    """Holidays. A price that repeats by chance also comes back to where it was some days ago.

    In a random walk, a return to one of the prices 2 to 10 moves back is about four times as
    common as a flat close. A file with more flat closes than such returns was filled.
    """
    starts = np.flatnonzero(~_repeats(close))
    prices, lengths = close[starts], np.diff(starts, append=len(close))
    window = min(MOVES_WEIGHED, len(prices))
    comebacks = np.zeros(len(prices))
    for lag in range(2, 11):
        comebacks[lag:] += prices[lag:] == prices[:-lag]
    by_chance = _recent(comebacks, window)
    flat_runs = _recent(np.logical_or.reduceat(is_idle, starts), window)
    is_plain = flat_runs >= by_chance + 4
    if is_plain.any():
        # A rounded accrual never comes back, but its steps are all of about one size.
        steps = pd.Series(prices).diff().abs().bfill().rolling(window)
        is_plain &= (steps.min() / steps.median()).bfill().to_numpy() < 0.1
    # Among bars with a range, a copied or empty bar is plain unless the tick is very coarse.
    is_plain |= (_recent(has_range[starts], window) > 0.9 * window) & (by_chance < window / 2)
    return is_idle & np.repeat(is_plain, lengths)


def _idle_every_year(days: Days, is_idle: Bools) -> Bools:
    """Holidays that a coarse tick hides: one day of the calendar is idle a third time running.

    That day is a date, a month's first to fourth or last Monday and so on, or one near Easter.
    Honest flat closes fall so now and then, so there must be clearly more such days than that.
    """
    found = np.zeros(len(days), bool)
    if is_idle.sum() < 3:
        return found
    dates = pd.DatetimeIndex(days)
    month, day, weekday = dates.month.to_numpy(), dates.day.to_numpy(), weekdays(days)
    years, which = np.unique(dates.year, return_inverse=True)
    sundays = [pd.Timestamp(year, 1, 1) + pd.offsets.Easter() for year in years.tolist()]
    easters = np.array(sundays, "datetime64[D]")[which]
    places = (
        32 * month + day,
        100 * month + 10 * weekday + (day - 1) // 7,
        100 * month + 10 * weekday + (month_ends(days) - days).astype(int) // 7,
        (days - easters).astype(int),
    )
    for place in places:
        order = np.argsort(place, kind="stable")
        idle, is_same = is_idle[order], np.diff(place[order]) == 0
        found[order[2:]] |= idle[:-2] & idle[1:-1] & idle[2:] & is_same[:-1] & is_same[1:]
    idle_share = _recent(is_idle, FOUR_YEARS) / min(FOUR_YEARS, len(days))
    by_chance = len(places) * idle_share**3 * MOVES_WEIGHED
    return np.asarray(found & (_recent(found, MOVES_WEIGHED) >= 3 + 3 * by_chance))
