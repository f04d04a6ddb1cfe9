"""From printed stamps to trading dates, and from those to the ends of their periods."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from updown.data.arrays import DAY, Bools, Days
from updown.data.errors import InputError
from updown.data.notes import Frequency
from updown.data.spacing import FRIDAY, MONDAY, SATURDAY, SUNDAY, month_ends, weekdays

Clocks = NDArray[np.int32]

STEP_DAYS: dict[Frequency, range] = {
    "daily": range(1, 5),
    "weekly": range(5, 11),
    "monthly": range(25, 36),
}
# Midnight in Auckland is 11:00 UTC on the day before.
EVENING = 11 * 3600
LATEST_CLOSE = 17 * 3600
END_OF_DAY = 23 * 3600 + 1800


@dataclass(frozen=True)
class DateMeaning:
    """What a column's dates are known to mark.

    `side` comes from the user or the header. `months` is the length of the period that a date
    with no day names: 1 for 2024-03, 3 for 2024Q1 and 12 for 2024.
    """

    side: Literal["start", "end"] | None = None
    months: int = 0


def usual_step(days: Days) -> int:
    """The median number of days from one date to the next."""
    steps = np.diff(np.sort(days.astype(np.int64)))
    steps = np.sort(steps[steps > 0])
    return int(steps[(len(steps) - 1) // 2]) if len(steps) else 1


def frequency_of(days: Days) -> Frequency | None:
    """The frequency that the usual step fits, if any."""
    step = usual_step(days)
    return next((frequency for frequency, steps in STEP_DAYS.items() if step in steps), None)


def refuse_intraday(days: Days, clock: Clocks) -> None:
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


def stamped_the_evening_before(days: Days, clock: Clocks, has_moved: Bools) -> tuple[Bools, bool]:
    """The rows whose stamp starts the next day's bar, and whether it could be a close instead.

    | stamps, all at 22:00 | are                | so             |
    | Sunday to Thursday   | the starts of bars | Monday..Friday |
    | Monday to Friday     | the closes         | they stay      |
    | on all seven days    | either             | the next day   |

    Only the rows on which the price moved show the days of trading, since others may be filled.
    """
    is_late = clock >= EVENING
    if is_late.mean() < 0.25:
        return np.zeros(len(days), bool), False
    count = np.bincount(weekdays(days[is_late & has_moved]), minlength=7)
    may_start = is_late & (clock < END_OF_DAY)
    if frequency_of(days) != "daily":
        # No week or month closes on a weekend evening, but many begin then.
        return may_start & bool(count[SATURDAY] + count[SUNDAY]), True
    if 4 * (count[FRIDAY] + count[SATURDAY]) < count[SUNDAY]:
        # An afternoon stamp starts a bar in Sydney, but closes one in Riyadh.
        return is_late, bool((clock[is_late] < LATEST_CLOSE).any())
    trades_every_day = bool(3 * count.min() > count.max())
    return may_start & trades_every_day, trades_every_day and bool(may_start.any())


def days_in_doubt(days: Days, frequency: Frequency) -> int:
    """How long before its date a weekly or monthly close may have been taken.

    The date may be a weekend or a holiday: a close dated Monday may be Friday's.
    """
    if frequency == "monthly":
        return 4
    return {SATURDAY: 2, SUNDAY: 3, MONDAY: 3}.get(_usual_weekday(days), 1)


def looks_like_starts(days: Days, frequency: Frequency) -> bool:
    """Whether these are the days on which vendors start their weekly or monthly bars."""
    if frequency == "weekly":
        return _usual_weekday(days) not in (FRIDAY, SATURDAY)
    return frequency == "monthly" and bool((_day_of_month(days) <= 7).mean() > 0.5)


def ends_if_starts(days: Days) -> Days:
    """The last day of each period, if these dates start periods as long as their usual step.

    | dated                  | ends                    |
    | Tuesday, Tuesday       | Monday, Monday          |
    | 1 January, 1 February  | 31 January, 28 February |
    | 1 March, 1 June        | 31 May, 31 August       |
    """
    step = usual_step(days)
    if step < STEP_DAYS["monthly"].start:
        return days + (max(step, 7) - 1) * DAY
    ends = month_ends(days, round(step / 30.44) - 1)
    return ends if looks_like_starts(days, "monthly") else ends + (_day_of_month(days) - 1) * DAY


def ends_early(days: Days, frequency: Frequency) -> bool:
    """Whether the newest of these period ends falls before its period was over."""
    newest = days.max()
    step = int(np.diff(np.unique(days))[-1].astype(np.int64))
    if frequency == "weekly":
        return step < 7 and bool(weekdays(days)[days.argmax()] != _usual_weekday(days))
    last_weekdays = np.busday_offset(month_ends(days), 0, roll="backward")
    is_at_month_end = (days >= last_weekdays).mean() > 0.5
    return bool(newest < last_weekdays.max()) if is_at_month_end else step < 25


def observation_ends(days: Days, meaning: DateMeaning) -> tuple[Days, bool]:
    """The latest day that each of an outside series' values may describe, and if it is in doubt.

    A weekly date may start its week on any weekday, and so may the 1st or the 15th its month.
    """
    step = usual_step(days)
    if meaning.months and (meaning.side == "end" or step < 45 * meaning.months):
        return month_ends(days, meaning.months - 1), False
    if frequency_of(days) == "daily" or meaning.side == "end":
        return days, False
    if meaning.side == "start":
        return ends_if_starts(days), False
    if step < STEP_DAYS["monthly"].start:
        return (days, False) if _steps_back_from_friday(days) else (ends_if_starts(days), True)
    day = _day_of_month(days)
    if (day >= 25).mean() > 0.5:
        return month_ends(days), False
    is_regular = (np.abs(day - np.median(day)) <= 3).mean() > 0.75
    is_regular |= (np.diff(np.unique(days)).astype(np.int64) == step).mean() > 0.9
    # Scattered dates are those of events.
    return (ends_if_starts(days), True) if is_regular else (days, False)


def _steps_back_from_friday(days: Days) -> bool:
    """Fridays with a Thursday now and then are last trading days. A start would move forward."""
    count = np.bincount(weekdays(np.unique(days)[1:-1]), minlength=7)
    thursdays = count[FRIDAY - 1]
    return bool(0 < 6 * thursdays < count[FRIDAY] and count[MONDAY] < thursdays)


def _usual_weekday(days: Days) -> int:
    return int(np.bincount(weekdays(days)).argmax())


def _day_of_month(days: Days) -> NDArray[np.int64]:
    return days.astype(np.int64) - month_ends(days, -1).astype(np.int64)
