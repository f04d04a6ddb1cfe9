"""Random walks that look predictable only because of how their prices were recorded."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.markets import closes, monthly_averages, weekdays
from benchmarks.simulation import (
    BEFORE_TEST,
    DAILY,
    Case,
    Events,
    FirstQuestion,
    Simulated,
    answers,
    simulate,
)
from updown.data.arrays import Floats
from updown.data.assets import Prices
from updown.data.examples import Recipe
from updown.models.calendar import Calendar
from updown.models.scoring.contest import CallerGroup

ROWS = BEFORE_TEST + 1_500
USE = ("knn", "ridge")
HOURS = 24
Generator = np.random.Generator


def _hours(generator: Generator, drift: float = 0.0) -> Floats:
    """One row a day, with the price at each of its hours. A day moves about 1%."""
    steps = generator.normal(drift / HOURS, 0.002, ROWS * HOURS)
    return np.reshape(100 * np.exp(steps.cumsum()), (ROWS, HOURS))


def _beside_true_range(hours: Floats, close: Floats) -> Prices:
    bars = {"open": hours[:, 0], "high": hours.max(1), "low": hours.min(1), "close": close}
    return Prices("fault", "daily", pd.DataFrame(bars, weekdays(ROWS)))


def _averaged(generator: Generator) -> Prices:
    return closes(_hours(generator).mean(axis=1))


def _averaged_beside_range(generator: Generator) -> Prices:
    hours = _hours(generator)
    return _beside_true_range(hours, hours.mean(axis=1))


def _smoothed(weight: float, drift: float, generator: Generator) -> Prices:
    return closes(pd.Series(_hours(generator, drift)[:, -1]).ewm(alpha=weight).mean())


def _moving_mean(generator: Generator) -> Prices:
    return closes(pd.Series(_hours(generator)[:, -1]).rolling(5, min_periods=1).mean())


def _interpolated(share_missing: float, generator: Generator) -> Prices:
    prices = pd.Series(_hours(generator)[:, -1])
    kept = prices.where(generator.random(ROWS) > share_missing)
    return closes(kept.interpolate(limit_direction="both"))


def _bouncing(half_spread: float, generator: Generator) -> Prices:
    return closes(_hours(generator)[:, -1] * (1 + half_spread * generator.choice([-1, 1], ROWS)))


def _pegged(generator: Generator) -> Prices:
    return closes(7.8 + 0.0001 * generator.integers(-1, 2, ROWS))


def _loosely_pegged(generator: Generator) -> Prices:
    """It strays for a few days at a time, and is devalued once."""
    level = np.where(np.arange(ROWS) < ROWS // 2, 7.8, 9.0)
    return closes(level + lfilter([1], [1, -0.6], generator.normal(0, 0.001, ROWS)))


def _smoothed_and_noisy(generator: Generator) -> Prices:
    smooth = _smoothed(0.3, 0.0, generator).bars["close"]
    return closes(smooth * generator.normal(1, 0.002, ROWS))


def _smoothed_and_rounded(generator: Generator) -> Prices:
    return closes((2 * _smoothed(0.1, 0.0, generator).bars["close"]).round() / 2)


def _coarse_ticks(generator: Generator) -> Prices:
    """The tick is worth a day's move at first, and less or more as the price wanders."""
    return closes(_hours(generator)[:, -1].round().clip(1))


def _rounded_accrual(generator: Generator) -> Prices:
    years = (weekdays(ROWS) - weekdays(1)[0]).days.to_numpy() / 365
    return closes((100 * np.exp(generator.uniform(0.005, 0.03) * years)).round(2))


def _stale_in_spells(generator: Generator) -> Prices:
    """A rising market, where in quiet spells most days repeat the close before."""
    is_quiet = np.arange(ROWS) // 60 % 2 == 1
    has_traded = generator.random(ROWS) > np.where(is_quiet, 0.7, 0)
    return closes(pd.Series(_hours(generator, 0.004)[:, -1]).where(has_traded).ffill().bfill())


def _early_close(hour: int, generator: Generator) -> Prices:
    hours = _hours(generator)
    return _beside_true_range(hours, hours[:, hour])


FAULTS: dict[str, Callable[[Generator], Prices]] = {
    "Daily averages": _averaged,
    "Averages beside the true range": _averaged_beside_range,
    "Lightly smoothed value": partial(_smoothed, 0.7, 0.0),
    "Heavily smoothed value": partial(_smoothed, 0.2, 0.0),
    "Smoothed value with a strong drift": partial(_smoothed, 0.4, 0.004),
    "Smoothed value with noise": _smoothed_and_noisy,
    "Smoothed value, coarsely rounded": _smoothed_and_rounded,
    "5-day means": _moving_mean,
    "30% of closes interpolated": partial(_interpolated, 0.3),
    "95% of closes interpolated": partial(_interpolated, 0.95),
    "Bid-ask bounce": partial(_bouncing, 0.007),
    "Wide bid-ask bounce": partial(_bouncing, 0.02),
    "Pegged currency": _pegged,
    "Loosely pegged currency": _loosely_pegged,
    "Coarse ticks": _coarse_ticks,
    "Rounded accrual": _rounded_accrual,
    "Stale closes in quiet spells": _stale_in_spells,
    "High and low outlast the close by 8 hours": partial(_early_close, 15),
    "High and low outlast the close by 5 hours": partial(_early_close, 18),
}


def _false_yes(run: Simulated) -> Events:
    (cards,) = run.judged().values()
    return {name: found for name, found in answers(cards.values()).items() if name != "A win"}


def _events(asset: Prices, recipe: Recipe, calendar: Calendar = DAILY) -> Events:
    """The checks on inputs are slow and can only take a win away, so they come last."""
    run = partial(simulate, [asset], USE, recipe, calendar)
    unchecked = run(checks_inputs=False)
    (group,) = unchecked.groups
    every_date = CallerGroup(group.asset, replace(group.decisions, moved=None))
    found = _false_yes(unchecked)
    wins = {"A win, unchallenged": bool(FirstQuestion(len(USE)).winners([every_date]))}
    return wins | (_false_yes(run()) if any(found.values()) else found)


def _fault(make: Callable[[Generator], Prices], horizon: int, generator: Generator) -> Events:
    return _events(make(generator), Recipe(horizon))


def _resampled(generator: Generator) -> Events:
    return _events(_interpolated(0.95, generator), Recipe(frequency="weekly"))


def _monthly_averages(generator: Generator) -> Events:
    calendar = Calendar(date(1875, 1, 1), date(1878, 1, 1), "year")
    return _events(monthly_averages(1_800, generator), Recipe(), calendar)


CASES = [
    *(
        Case(f"{name}; horizon {horizon}", partial(_fault, make, horizon), 200)
        for name, make in FAULTS.items()
        for horizon in (1, 5)
    ),
    Case("95% of closes interpolated, then made weekly", _resampled, 200),
    Case("Monthly averages; 150 years", _monthly_averages, 200),
]
