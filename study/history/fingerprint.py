"""Recognising a market by its ups and downs, whatever the file's name, range or price scale."""

import base64
import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from updown.data.arrays import days
from updown.data.assets import Asset

MIN_SHARED_DATES = 20
# Leaves room for restated rows.
SAME_DATA = 0.98
MAX_DAYS = 200_000


def directions_of(asset: Asset) -> str:
    """The first date, then a packed byte for each day: 0 no outcome, 1 not up next, 2 up next."""
    up = asset.next_direction
    if up.empty:
        return ""
    numbers = days(up.index).astype(int)
    marks = np.zeros(numbers[-1] - numbers[0] + 1, dtype=np.uint8)
    marks[numbers - numbers[0]] = 1 + up.to_numpy()
    return f"{numbers[0]} {base64.b64encode(zlib.compress(marks.tobytes(), 9)).decode()}"


@lru_cache(maxsize=4_096)
def _unpack(directions: str) -> tuple[int, NDArray[np.uint8]]:
    first, packed = directions.split()
    marks = zlib.decompressobj().decompress(base64.b64decode(packed), MAX_DAYS)
    return int(first), np.frombuffer(marks, dtype=np.uint8)


def agreement(one: str, other: str) -> float | None:
    """The share of shared dates on which both went the same way; None if they share too few."""
    if not one or not other:
        return None
    (start_a, a), (start_b, b) = _unpack(one), _unpack(other)
    a, b = a[max(0, start_b - start_a) :], b[max(0, start_a - start_b) :]
    products = a[: len(b)] * b[: len(a)]
    shared = np.count_nonzero(products)
    return (
        float(1 - np.count_nonzero(products == 2) / shared) if shared >= MIN_SHARED_DATES else None
    )


def is_same_data(one: str, other: str) -> bool:
    return (agreement(one, other) or 0) >= SAME_DATA
