"""Names for the array types and steps of time that the layers share."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Rows = NDArray[np.intp]
Days = NDArray[np.datetime64]

# NumPy is ceasing to add bare integers to dates.
DAY, MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")


def floats(column: "pd.Series[float]") -> Floats:
    """A column as an array of floats."""
    return np.asarray(column, dtype=np.float64)


def days(stamps: "pd.Index | pd.Series") -> Days:
    """Timestamps as an array of calendar days."""
    return stamps.to_numpy().astype("datetime64[D]")


@lru_cache(maxsize=8)
def row_numbers(count: int) -> Rows:
    """The numbers below `count`, in one array that assets of that length share."""
    numbers = np.arange(count)
    numbers.flags.writeable = False
    return numbers


def held_once(dates: Days) -> Days:
    """The same dates, in one array that the assets on one calendar share. It cannot be changed."""
    return _dates_in(dates.tobytes(), dates.dtype.str)


@lru_cache(maxsize=32)
def _dates_in(content: bytes, unit: str) -> Days:
    return np.frombuffer(content, unit)


def any_of(dates: Sequence[Days]) -> Days:
    """The days that are in any of these arrays, in order."""
    if len(dates) == 1:
        return dates[0]
    filled = [each.view(np.int64) for each in dates if len(each)]
    first = min((each.min() for each in filled), default=0)
    is_present = np.zeros(max((each.max() - first + 1 for each in filled), default=0), bool)
    for each in filled:
        is_present[each - first] = True
    return (np.flatnonzero(is_present) + first).astype("datetime64[D]")
