"""Recognising a market by its ups and downs, whatever the file's name, range or price scale.

A fingerprint is the first date, then one packed mark for each calendar day. It holds no price.
"""

import base64
import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from updown.data.arrays import Days, Floats, days
from updown.data.assets import Asset

MIN_SHARED_DATES = 20
# Leaves room for restated rows.
SAME_DATA = 0.98
MAX_DAYS = 200_000
NO_OUTCOME, NOT_UP, UP = 0, 1, 2
Marks = NDArray[np.uint8]


def fingerprint(dates: Days, label: Floats) -> str:
    """The fingerprint of these outcomes. A date whose label is NaN has no outcome."""
    is_known = ~np.isnan(label)
    if not is_known.any():
        return ""
    numbers = dates[is_known].astype(int)
    marks = np.full(numbers[-1] - numbers[0] + 1, NO_OUTCOME, dtype=np.uint8)
    marks[numbers - numbers[0]] = np.where(label[is_known], UP, NOT_UP)
    return f"{numbers[0]} {base64.b64encode(zlib.compress(marks.tobytes(), 4)).decode()}"


def directions_of(asset: Asset) -> str:
    """The fingerprint of the way that the asset went after each of its dates."""
    up = asset.next_direction
    return fingerprint(days(up.index), np.asarray(up, dtype=np.float64))


@lru_cache(maxsize=4_096)
def _unpack(packed: str) -> tuple[int, Marks]:
    """The first date, and four rows with a column for each day.

    The rows are the day's mark, the days until the next outcome, the next outcome's mark, and
    the previous outcome's mark.
    """
    first, text = packed.split()
    content = zlib.decompressobj().decompress(base64.b64decode(text), MAX_DAYS)
    marks = np.frombuffer(content, dtype=np.uint8)
    every_day, known = np.arange(len(marks)), np.flatnonzero(marks)
    following = np.searchsorted(known, every_day, side="right")
    steps = (np.r_[known, len(marks)][following] - every_day).clip(max=255)
    next_marks = np.r_[marks[known], NO_OUTCOME][following]
    previous_marks = np.r_[NO_OUTCOME, marks[known]][np.searchsorted(known, every_day)]
    return int(first), np.array([marks, steps, next_marks, previous_marks], dtype=np.uint8)


def _on_shared_days(one: str, other: str) -> tuple[Marks, Marks]:
    (start_a, a), (start_b, b) = _unpack(one), _unpack(other)
    a, b = a[:, max(0, start_b - start_a) :], b[:, max(0, start_a - start_b) :]
    return a[:, : b.shape[1]], b[:, : a.shape[1]]


def _share_alike(one: Marks, other: Marks) -> float | None:
    products = one * other
    shared = np.count_nonzero(products)
    if shared < MIN_SHARED_DATES:
        return None
    return float(1 - np.count_nonzero(products == NOT_UP * UP) / shared)


def agreement(one: str, other: str) -> float | None:
    """The share of shared dates on which both went the same way; None if they share too few."""
    if not one or not other:
        return None
    a, b = _on_shared_days(one, other)
    return _share_alike(a[0], b[0])


@lru_cache(maxsize=4_096)
def is_same_data(one: str, other: str) -> bool:
    """Whether two fingerprints are of one market.

    It is also the same market if one has extra rows, such as filled weekends, or if each bar
    has another date of its period, such as Monday in place of Friday.
    """
    if not one or not other:
        return False
    (marks, steps, _, _), (other_marks, other_steps, following, previous) = _on_shared_days(
        one, other
    )
    readings = (other_marks, other_marks * (steps == other_steps), following, previous)
    return any((_share_alike(marks, reading) or 0) >= SAME_DATA for reading in readings)


@lru_cache(maxsize=4_096)
def changed_outcomes(one: str, other: str) -> tuple[int, int]:
    """How many dates differ in their outcome or in having one, and how many were compared.

    Only the range that both cover is compared, so a month of new rows is no change.
    """
    if not one or not other:
        return 0, 0
    a, b = _on_shared_days(one, other)
    return int(np.count_nonzero(a[0] != b[0])), int(np.count_nonzero(a[0] | b[0]))
