"""Random walks whose recorded prices pull back or follow the calendar, with nothing to earn.

Each is called by the models, and by an outside caller who knows the fault and nothing else. Every
statement that is true of the prices is made, and for the smoothed value one that is false.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.callers import outside_on, record_of
from benchmarks.markets import closes, weekdays
from benchmarks.simulation import BEFORE_TEST, Case, Events, answers, simulate
from updown.data.arrays import Floats
from updown.data.assets import PAYOUT, SWITCH, Prices
from updown.data.benchmark import AgainstBenchmark, BenchmarkColumns
from updown.data.examples import Recipe
from updown.models.checks.evidence import Evidence, Statements
from updown.models.checks.input_checks import check_prices, flags_of
from updown.models.scoring.judge import Judge, Scorecards

ROWS = BEFORE_TEST + 1_500
DAYS = weekdays(ROWS)
USE = ("knn", "ridge")
Generator = np.random.Generator


@dataclass(frozen=True)
class Fault:
    """A log price is a `walk` plus an `error`, which is set in advance unless it has a `memory`."""

    walk: Floats
    error: Floats
    memory: float | None = None
    closes_checked: bool = False
    is_tracker: bool = False
    marks: dict[str, Floats] | None = None

    def prices(self, walk: Floats | float) -> Prices:
        """The recorded closes around a walk, with any marks."""
        asset = closes(100 * np.exp(walk + self.error))
        return asset.with_rows(asset.bars.assign(**(self.marks or {})))

    def foreseen(self, horizon: int) -> Floats:
        """What somebody who knows the error expects it to do."""
        if self.memory is not None:
            return (self.memory**horizon - 1) * self.error
        return np.roll(self.error, -horizon) - self.error


def _walk(swing: float, generator: Generator) -> Floats:
    return generator.normal(0, swing, ROWS).cumsum()


def _lingering(size: float, memory: float, generator: Generator) -> Fault:
    error = lfilter([1], [1, -memory], generator.normal(0, size * (1 - memory**2) ** 0.5, ROWS))
    return Fault(_walk(0.01, generator), error, memory)


def _lingering_with_drift(generator: Generator) -> Fault:
    fault = _lingering(0.04, 0.7, generator)
    return replace(fault, walk=fault.walk + 0.004 * np.arange(ROWS))


def _tracker(generator: Generator) -> Fault:
    return replace(_lingering(0.001, 0.7, generator), is_tracker=True)


def _paying(months: int, generator: Generator) -> Fault:
    """6% a year accrues, and leaves the price at the start of each month or quarter."""
    paid_on = DAYS.to_period("M" if months == 1 else "Q").start_time
    accrued = 0.06 / 365 * (DAYS - paid_on).days.to_numpy()
    return Fault(_walk(0.0005, generator), accrued, closes_checked=True)


def _weekend_on_friday(generator: Generator) -> Fault:
    """Three days' interest is booked on Friday, and the fees on every day alike."""
    booked = 0.05 / 365 * (np.where(DAYS.day_of_week == 4, 3, 1) - 7 / 5)
    return Fault(_walk(0.0001, generator), booked.cumsum(), closes_checked=True)


def _marked(column: str, generator: Generator) -> Fault:
    """On one day in eight, at random, the price drops by what the file marks."""
    is_marked = generator.random(ROWS) < 1 / 8
    marks = {column: np.where(is_marked, 0.006 if column == PAYOUT else 1.0, 0.0)}
    error = (0.006 * (1 / 8 - is_marked)).cumsum()
    return Fault(_walk(0.002, generator), error, closes_checked=True, marks=marks)


def _smoothed(generator: Generator) -> Fault:
    walk = _walk(0.01, generator)
    error = pd.Series(walk).ewm(alpha=0.5).mean().to_numpy() - walk
    return Fault(walk, error, 0.5, closes_checked=True)


FAULTS: dict[str, Callable[[Generator], Fault]] = {
    "Noise that lingers for days": partial(_lingering, 0.03, 0.8),
    "Noise that lingers briefly": partial(_lingering, 0.015, 0.5),
    "Lingering noise in a rising market": _lingering_with_drift,
    "A tracker against its index": _tracker,
    "A fund that pays out monthly": partial(_paying, 1),
    "A fund that pays out quarterly": partial(_paying, 3),
    "A fund that books the weekend on Friday": _weekend_on_friday,
    "Payouts on odd dates, marked in the file": partial(_marked, PAYOUT),
    "Changes of contract, marked in the file": partial(_marked, SWITCH),
    "A smoothed value, said to be true closes": _smoothed,
}


def _by_models(fault: Fault, horizon: int) -> Scorecards:
    recipe = Recipe(horizon)
    if fault.is_tracker:
        target = AgainstBenchmark(horizon, closes(100 * np.exp(fault.walk)))
        recipe = Recipe(horizon, more_sources=(BenchmarkColumns(),), target=target)
    prices = fault.prices(fault.walk)
    return simulate([prices], USE, recipe, closes_checked=fault.closes_checked).judged()


def _by_a_caller(fault: Fault, horizon: int, generator: Generator) -> Scorecards:
    """One call in ten is a coin's. A tracker is called on its price over the index's."""
    prices = fault.prices(0.0 if fault.is_tracker else fault.walk)
    is_guess = generator.random(ROWS) < 0.1
    up = np.where(is_guess, generator.random(ROWS) < 0.5, fault.foreseen(horizon) > 0)
    (group,), _, plan = outside_on(prices, {"a": record_of(DAYS, up)[BEFORE_TEST:]}, horizon)
    stated = Statements(closes="Simulated" if fault.closes_checked else None)
    flags = flags_of(check_prices(Evidence(prices, plan.examples, 0, statements=stated)))
    vouched = ["closes_checked"] if fault.closes_checked else []
    return Judge(1).scorecards([replace(group, flags=[f.code for f in flags], vouched=vouched)])


def _events(make: Callable[[Generator], Fault], horizon: int, generator: Generator) -> Events:
    fault, events = make(generator), Events()
    judged = {
        "Models": _by_models(fault, horizon),
        "Caller": _by_a_caller(fault, horizon, generator),
    }
    for who, scorecards in judged.items():
        (cards,) = scorecards.values()
        events |= {f"{who}: {name.lower()}": each for name, each in answers(cards.values()).items()}
    return events


CASES = [
    Case(f"{name}; horizon {horizon}", partial(_events, make, horizon), 200)
    for name, make in FAULTS.items()
    for horizon in (1, 5)
]
