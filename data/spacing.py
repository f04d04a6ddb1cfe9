"""The spacing of dates."""

import numpy as np
from numpy.typing import NDArray

from updown.data.arrays import DAY, MONTH, Bools, Days
from updown.data.notes import Frequency

MONDAY, FRIDAY, SATURDAY, SUNDAY = 0, 4, 5, 6
LONGEST_STEP_DAYS: dict[Frequency, int] = {"daily": 14, "weekly": 21, "monthly": 45}


def weekdays(days: Days) -> NDArray[np.int64]:
    """Each date's day of the week. Monday is 0."""
    return (days.astype(np.int64) + 3) % 7


def month_ends(days: Days, months_later: int = 0) -> Days:
    """The last day of each date's month, or of a later month."""
    following = days.astype("datetime64[M]") + (months_later + 1) * MONTH
    ends: Days = following.astype("datetime64[D]") - DAY
    return ends


def holes(dates: Days, frequency: Frequency) -> Bools:
    """Whether a hole lies between each date and the next. One shorter than `dates`.

    The reader leaves out the rows of a halt, so a long halt is a hole too.
    """
    return np.diff(dates) > np.timedelta64(LONGEST_STEP_DAYS[frequency], "D")
