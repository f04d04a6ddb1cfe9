"""The axes of a printed chart: where each begins and ends, and where its ticks go."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from updown.reporting.findings.chart import Axis, Place

_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600)
Tick = tuple[float, str]


def as_number(place: Place) -> float:
    """A date counts as its number of days."""
    return place.toordinal() if isinstance(place, date) else place


@dataclass(frozen=True)
class Scale:
    """Maps places from `low` to `high` onto points from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def at(self, place: Place) -> float:
        """Where a place is drawn."""
        share = (as_number(place) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)


def extent(axis: Axis, places: Sequence[Place]) -> tuple[float, float]:
    """The two ends of an axis that must hold these places."""
    if axis.span:
        return as_number(axis.span[0]), as_number(axis.span[1])
    if axis.names:
        return -0.5, len(axis.names) - 0.5
    numbers = [as_number(place) for place in (*places, axis.rule) if place is not None]
    low, high = min(numbers, default=0), max(numbers, default=1)
    margin = 0 if axis.kind == "date" else 0.05 * (high - low)
    return (low - margin, high + margin) if low < high else (low - 1, high + 1)


def _round_numbers(low: float, high: float, most: int) -> list[float]:
    """
    >>> _round_numbers(-3, 47, 4)
    [0, 20, 40]
    """
    least = (high - low) / most
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    return [
        step * n for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]


def _month_starts(low: float, high: float, most: int) -> Iterator[Tick]:
    first, last = (date.fromordinal(int(end)) for end in (low, high))
    months = range(12 * first.year + first.month - (first.day == 1), 12 * last.year + last.month)
    step = next((step for step in _MONTH_STEPS if len(months) <= step * most), _MONTH_STEPS[-1])
    starts = [date(month // 12, month % 12 + 1, 1) for month in months if month % step == 0]
    for start in starts or [first]:
        yield start.toordinal(), str(start.year) if step >= 12 else f"{start:%b} {start.year}"


def ticks(axis: Axis, low: float, high: float, most: int) -> list[Tick]:
    """About `most` places to label, evenly spaced.

    >>> ticks(Axis(names="abcdefg"), -0.5, 6.5, 3)
    [(0.0, 'a'), (3.0, 'd'), (6.0, 'g')]
    >>> ticks(Axis(kind="percent"), 0.38, 0.56, 3)
    [(0.4, '40%'), (0.5, '50%')]
    """
    if axis.names:
        step = math.ceil(len(axis.names) / most)
        return [(float(place), name) for place, name in enumerate(axis.names) if name][::step]
    if axis.kind == "date":
        return list(_month_starts(low, high, most))
    numbers = _round_numbers(low, high, most)
    if len(numbers) < 2:
        numbers = _round_numbers(low, high, 2 * most)
    if axis.kind == "percent":
        return [(number, f"{100 * number:.3g}%") for number in numbers]
    return [(number, f"{number:z,.7g}".replace("-", "−")) for number in numbers]
