"""From printed stamps to trading dates, and from those to the ends of their periods."""

import numpy as np
from numpy.typing import NDArray

from updown.data.errors import InputError
from updown.data.notes import Frequency
from updown.data.reading.remarks import Unusable

Days = NDArray[np.datetime64]

FRIDAY, SATURDAY, SUNDAY = 4, 5, 6
STEP_DAYS: dict[Frequency, range] = {
    "daily": range(1, 5),
    "weekly": range(5, 11),
    "monthly": range(25, 36),
}
# Midnight in Auckland is 11:00 UTC on the day before.
EVENING = 11 * 3600
LATEST_CLOSE = 17 * 3600
END_OF_DAY = 23 * 3600 + 1800


def weekdays(days: Days) -> NDArray[np.int64]:
    """Monday is 0."""
    return (days.astype(np.int64) + 3) % 7


def usual_step(days: Days) -> int:
    steps = np.sort(np.diff(np.unique(days)).astype(np.int64))
    return int(steps[(len(steps) - 1) // 2]) if len(steps) else 1


def frequency_of(days: Days) -> Frequency:
    step = usual_step(days)
    for frequency, steps in STEP_DAYS.items():
        if step in steps:
            return frequency
    raise Unusable(
        f"its rows are usually {step} days apart, which is not daily, weekly or monthly. "
        "Such a file can only be an outside series: list it under [[series]] in a study."
    )


def refuse_intraday(days: Days, clock: NDArray[np.int32]) -> None:
    """A few days with two times are repeats, such as a last row taken while trading went on."""
    if not clock.any():
        return
    moments = np.unique(days.astype(np.int64) * 100_000 + clock)
    dates, times = np.unique(moments // 100_000, return_counts=True)
    if times.max() > 3 or (times > 1).sum() > max(1, len(dates) / 5):
        raise InputError(
            f"it holds intraday data: {np.datetime64(int(dates[times.argmax()]), 'D')} has rows "
            f"for {times.max():,} times of day. Export daily, weekly or monthly bars."
        )


def stamped_the_evening_before(days: Days, clock: NDArray[np.int32]) -> NDArray[np.bool_]:
    """The rows whose stamp is the start of the next day's bar.

    | stamps, all at 22:00 | are                | so             |
    | Sunday to Thursday   | the starts of bars | Monday..Friday |
    | Monday to Friday     | the closes         | they stay      |
    """
    is_late = clock >= EVENING
    if is_late.mean() < 0.25:
        return np.zeros(len(days), bool)
    count = np.bincount(weekdays(days[is_late]), minlength=7)
    if usual_step(days) in STEP_DAYS["daily"]:
        return is_late & bool(4 * (count[FRIDAY] + count[SATURDAY]) < count[SUNDAY])
    # No week or month closes on a weekend evening, but many begin then.
    return is_late & (clock < END_OF_DAY) & bool(count[SATURDAY] + count[SUNDAY])


def days_in_doubt(days: Days, moved_clocks: NDArray[np.int32], frequency: Frequency) -> int:
    """How long before its date a bar's close may have been taken.

    A period's last day may be a weekend or a holiday. A Sunday starts Investing.com's week, but
    ends the week of pandas' `resample("W")`. An afternoon stamp from Sunday to Thursday starts a
    bar in Sydney, but closes one in Riyadh.
    """
    if frequency == "weekly":
        return {SATURDAY: 2, SUNDAY: 8}.get(int(np.bincount(weekdays(days)).argmax()), 1)
    return 4 if frequency == "monthly" else int((moved_clocks < LATEST_CLOSE).any())


def month_ends(days: Days, months_later: int | NDArray[np.int64] = 0) -> Days:
    following = days.astype("datetime64[M]") + months_later + 1
    ends: Days = following.astype("datetime64[D]") - 1
    return ends


def is_dated_at_start(days: Days, frequency: Frequency) -> bool:
    if frequency == "weekly":
        return bool(np.isin(weekdays(days), (SUNDAY, 0)).mean() > 0.5)
    return frequency == "monthly" and bool((_day_of_month(days) <= 7).mean() > 0.5)


def period_ends(days: Days, frequency: Frequency) -> Days:
    """Each week's Friday, or each month's last day."""
    if frequency == "weekly":
        return days + (FRIDAY - weekdays(days)) % 7
    return month_ends(days) if frequency == "monthly" else days


def ends_early(days: Days, frequency: Frequency) -> bool:
    """Whether bars are dated at their period's last weekday, except for the newest."""
    is_complete = days >= np.busday_offset(period_ends(days, frequency), 0, roll="backward")
    return bool(is_complete.mean() > 0.5 and not is_complete[days.argmax()])


def observation_ends(days: Days) -> Days:
    """The last day of the period that each of an outside series' values describes.

    | dated                  | ends                   |
    | 1 January, 1 February  | 31 January, 28 February |
    | 1 January, 1 April     | 31 March, 30 June      |
    | 1 March, 1 June        | 31 March, 30 June      |
    """
    step = usual_step(days)
    if step < STEP_DAYS["monthly"].start:
        is_weekly = step in STEP_DAYS["weekly"] and is_dated_at_start(days, "weekly")
        return period_ends(days, "weekly") if is_weekly else days
    months = round(step / 30.44)
    to_calendar_end = -(days.astype("datetime64[M]").astype(np.int64) + 1) % months
    if is_dated_at_start(days, "monthly"):
        return month_ends(days, np.where(to_calendar_end == 0, 0, months - 1))
    if (_day_of_month(days) >= 25).mean() > 0.5:
        return month_ends(days)
    # Dates such as the 15th stand for their period. Scattered dates are events.
    is_regular = np.ptp(_day_of_month(days)) <= 4
    return month_ends(days, to_calendar_end) if is_regular else days


def _day_of_month(days: Days) -> NDArray[np.int64]:
    return days.astype(np.int64) - month_ends(days, -1).astype(np.int64)
