"""Recognising a column or a series by a sample of its changes.

The dates are drawn by a fixed scramble of the calendar, so next month's sample is nearly this
month's. The values have no level and no unit, so a sample gives away no price.
"""

import base64
import math
import zlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from updown.data.arrays import Floats, Rows, days
from updown.data.assets import supplied_columns

SAMPLE_DATES = 256
# Two values are equal within this share of their size, plus this share of the usual size.
TOLERANCE = 0.01
# A corrected row alters two changes.
FEW_CHANGES, FEW_SHARE = 6, 0.1
# A corrected row lingers in a smoothed column, but hardly moves it.
LINGERING_SHARE, LINGERING_CORRELATION = 0.5, 0.98
# A revised series must be shown, at 99% confidence, to correlate above this with the original.
REVISED_CORRELATION, CONFIDENCE_Z = 0.8, 2.33
LARGEST_VALUE = 60_000
PRICE_SAMPLE_DATES = 64
# A dividend shows in every return over this many rows that spans it.
PRICE_SAMPLE_SPAN = 21


class _Sample(NamedTuple):
    """Of the days from `first` to `last`, it has those with a value whose draw is in `reach`."""

    first: int
    last: int
    reach: int
    days: Rows
    values: Floats


def _draws(day_numbers: Rows) -> Rows:
    """Each day's place in the queue to be sampled. The multiplier spreads neighbours far apart."""
    return day_numbers.astype(np.int64) * 1_327_217_885 % 2**31


def changes_of(values: "pd.Series[float]") -> "pd.Series[float]":
    """The step from each known value to the next, free of rounding noise."""
    known = values.dropna()
    steps = known.diff().dropna()
    return steps.where(steps.abs() > 1e-12 * known.abs().max(), 0.0)


def sample_of(values: "pd.Series[float]", size: int = SAMPLE_DATES) -> str:
    """Up to `size` of the values that are not zero, packed as text. They are indexed by date."""
    known = values[np.isfinite(values)]
    if not known.any():
        return ""
    numbers, sizes = days(known.index).astype(np.int64), known.to_numpy(dtype=float)
    candidates = np.flatnonzero(sizes)
    draws = _draws(numbers[candidates])
    reach = np.sort(draws)[size - 1] if len(draws) > size else 2**31 - 1
    chosen = candidates[draws <= reach]
    scaled = (sizes[chosen] / np.median(np.abs(sizes[chosen]))).clip(-LARGEST_VALUE, LARGEST_VALUE)
    steps = np.diff(numbers[chosen], prepend=numbers[0])
    content = zlib.compress(steps.astype("<i4").tobytes() + scaled.astype("<f2").tobytes(), 9)
    return f"{numbers[0]} {numbers[-1]} {reach} {base64.b64encode(content).decode()}"


@lru_cache(maxsize=4_096)
def _unpack(sample: str) -> _Sample:
    first, last, reach, text = sample.split()
    content = zlib.decompressobj().decompress(base64.b64decode(text), 6 * SAMPLE_DATES)
    count = len(content) // 6
    numbers = int(first) + np.frombuffer(content, "<i4", count).cumsum()
    values = np.frombuffer(content, "<f2", count, offset=4 * count).astype(float)
    return _Sample(int(first), int(last), int(reach), numbers, values)


def _paired(one: str, other: str) -> tuple[Floats, Floats]:
    """Both samples on the days that both could have drawn. A day that one lacks was zero there."""
    a, b = _unpack(one), _unpack(other)
    either = np.union1d(a.days, b.days)
    in_both = (either >= max(a.first, b.first)) & (either <= min(a.last, b.last))
    in_both &= _draws(either) <= min(a.reach, b.reach)
    values = np.zeros((2, len(either)))
    values[0, np.searchsorted(either, a.days)] = a.values
    values[1, np.searchsorted(either, b.days)] = b.values
    return values[0, in_both], values[1, in_both]


def _differing(one: Floats, other: Floats) -> int:
    """How many values differ, once both are in one unit."""
    in_both = (one != 0) & (other != 0)
    factor = np.median(other[in_both] / one[in_both]) if in_both.any() else 1.0
    return int((~np.isclose(one * factor, other, rtol=TOLERANCE, atol=TOLERANCE)).sum())


def _rank_correlation(one: Floats, other: Floats) -> float:
    if len(one) < 4 or not np.ptp(one) or not np.ptp(other):
        return 0.0
    return float(np.corrcoef(pd.Series(one).rank(), pd.Series(other).rank())[0, 1])


def is_unchanged(one: str, other: str) -> bool:
    """Whether two samples are of the same values, but for a few of them or for their unit."""
    if one == other or not one or not other:
        return one == other
    a, b = _paired(one, other)
    few = max(FEW_SHARE * len(a), min(FEW_CHANGES, len(a) / 4))
    return len(a) > 0 and _differing(a, b) <= few


def is_corrected(one: str, other: str) -> bool:
    """Whether two samples are of one column, even if corrected rows linger in its values."""
    if is_unchanged(one, other):
        return True
    if not one or not other:
        return False
    a, b = _paired(one, other)
    is_mostly_equal = _differing(a, b) <= LINGERING_SHARE * len(a)
    return is_mostly_equal and _rank_correlation(a, b) >= LINGERING_CORRELATION


def is_revised(one: str, other: str) -> bool:
    """Whether two samples are as alike as two vintages of one series, and no mere relatives."""
    if not one or not other:
        return one == other
    a, b = _paired(one, other)
    margin = CONFIDENCE_Z / math.sqrt(max(len(a) - 3, 1))
    return _rank_correlation(a, b) >= math.tanh(math.atanh(REVISED_CORRELATION) + margin)


def column_samples(rows: pd.DataFrame) -> dict[str, str]:
    """A sample of each column that came ready-made in an asset's `rows`."""
    columns = supplied_columns(rows)
    return {name: sample_of(changes_of(columns[name])) for name in columns.columns}


def price_sample(prices: pd.DataFrame) -> str:
    """One sample that every price column has a part in. It is empty if there are none."""
    if prices.empty:
        return ""
    before = prices["close"].shift(PRICE_SAMPLE_SPAN)
    return sample_of(prices.mean(axis=1) / before - 1, PRICE_SAMPLE_DATES)
