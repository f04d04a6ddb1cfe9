"""The spacing of dates."""

import numpy as np
from numpy.typing import NDArray

from updown.data.notes import Frequency

LONGEST_STEP_DAYS: dict[Frequency, int] = {"daily": 14, "weekly": 21, "monthly": 45}


def holes(dates: NDArray[np.datetime64], frequency: Frequency) -> NDArray[np.bool_]:
    """Whether a hole lies between each date and the next. One shorter than `dates`."""
    return np.diff(dates) > np.timedelta64(LONGEST_STEP_DAYS[frequency], "D")
