"""Against the median asset: a stock picker must be found, and nothing else."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.markets import weekdays
from benchmarks.simulation import BEFORE_TEST, Case, Events, answers, simulate
from updown.data.arrays import Floats
from updown.data.assets import Prices
from updown.data.cross_features import RankedBuiltIns
from updown.data.examples import Recipe
from updown.data.median import MedianOfAssets
from updown.data.notes import Frequency

# The default calendar trains and validates on so many months.
MONTHS_BEFORE_TEST = 36
SECTORS = 5
Generator = np.random.Generator
Stocks = Callable[[Generator], Sequence[Prices]]


def _moves(stocks: int, rows: int, generator: Generator) -> Floats:
    """One row for each stock, with a market and a sector part, and a variance of 1."""
    market, sectors = generator.standard_normal(rows), generator.standard_normal((SECTORS, rows))
    own = generator.standard_normal((stocks, rows))
    return np.asarray(0.5 * market + 0.5 * sectors[np.arange(stocks) % SECTORS] + 0.5**0.5 * own)


def _stocks(moves: Floats, frequency: Frequency) -> list[Prices]:
    rows, size = moves.shape[1], 0.08 if frequency == "monthly" else 0.015
    months = pd.date_range("1990-01-31", periods=rows, freq="ME", name="date")
    dates = months if frequency == "monthly" else weekdays(rows)
    return [
        Prices(
            f"S{n}", frequency, pd.DataFrame({"close": 100 * np.exp(size * own.cumsum())}, dates)
        )
        for n, own in enumerate(moves)
    ]


def with_a_signal(months: int, generator: Generator) -> list[Prices]:
    """A column of each stock has a correlation of 0.1 with its next return against the others."""
    signals, noise = generator.standard_normal((100, months)), _moves(100, months, generator)
    spread = (noise - noise.mean(axis=0)).std()
    moves = 0.1 * spread * np.roll(signals, 1, axis=1) + 0.99**0.5 * noise + 0.1
    return [
        stock.with_rows(stock.bars.assign(**{"x:signal": signal}))
        for stock, signal in zip(_stocks(moves, "monthly"), signals, strict=True)
    ]


def _unequal(stocks: int, rows: int, drift: float, generator: Generator) -> Floats:
    sizes, drifts = generator.uniform(0.5, 2, (stocks, 1)), generator.normal(1, 1, (stocks, 1))
    return np.asarray(sizes * _moves(stocks, rows, generator) + drift * drifts)


def coming_and_going(generator: Generator) -> list[Prices]:
    """A third list late. A stock is delisted once it has lost 90%, and a third are taken over."""
    found = []
    for n, stock in enumerate(_stocks(_unequal(60, 300, 0.07, generator), "monthly")):
        bars = stock.bars[generator.integers(120) if n % 3 == 0 else 0 :]
        bars = bars[: generator.integers(100, 300) if n % 3 == 1 else None]
        has_failed = (bars["close"] < bars["close"].iloc[0] / 10).cummax().shift(fill_value=False)
        found.append(stock.with_rows(bars[~has_failed]))
    return found


def _survivors(generator: Generator) -> list[Prices]:
    moves = _unequal(200, 300, 0.07, generator)
    return _stocks(moves[np.argsort(-moves.sum(axis=1))[:20]], "monthly")


def _daily(generator: Generator) -> list[Prices]:
    return _stocks(_unequal(30, BEFORE_TEST + 750, 0.02, generator), "daily")


def _bouncing(generator: Generator) -> list[Prices]:
    moves = _moves(30, BEFORE_TEST + 750, generator)
    bounce = generator.uniform(0, 0.5, (30, 1)) * generator.choice([-1, 1], moves.shape)
    return _stocks(moves + np.diff(bounce, prepend=0), "daily")


def _hours_apart(generator: Generator) -> list[Prices]:
    """The stocks follow one world price, and close at three times of the day."""
    rows = BEFORE_TEST + 750
    world = generator.normal(0, 3**-0.5, 3 * rows).cumsum().reshape(rows, 3).T
    seen = np.diff(world[np.arange(30) % 3], prepend=0)
    return _stocks(0.8 * seen + 0.6 * generator.standard_normal((30, rows)), "daily")


def _pooled(make: Stocks, recipe: Recipe, checks_inputs: bool, generator: Generator) -> Events:
    """The pooled answers for `shared`, with each stock on its default calendar."""
    found = simulate(
        make(generator),
        ["shared"],
        recipe,
        calendar=None,
        checks_inputs=checks_inputs,
        cross_sections=[MedianOfAssets(recipe.horizon), RankedBuiltIns()],
    )
    return answers(found.judged()[None].values())


def _case(name: str, make: Stocks, horizon: int = 1) -> Case:
    return Case(name, partial(_pooled, make, Recipe(horizon), False), 100)


def _signal_case(name: str, months: int, feature_set: str, runs: int) -> Case:
    make, recipe = partial(with_a_signal, months), Recipe(feature_set=feature_set)
    return Case(name, partial(_pooled, make, recipe, True), runs)


CASES = [
    _signal_case(
        "100 stocks, 120 test months, a signal with a correlation of 0.10",
        MONTHS_BEFORE_TEST + 121,
        "none",
        60,
    ),
    _signal_case("The same beside the built-in features", MONTHS_BEFORE_TEST + 121, "relative", 30),
    _signal_case("The signal alone, with 120 months in all and 83 in the test", 120, "none", 30),
    _case("Sectors, unequal drift and volatility, listings and delistings", coming_and_going),
    _case("The same; horizon 6", coming_and_going, 6),
    _case("The 20 best survivors of 200", _survivors),
    _case("Daily random walks with sectors, unequal drift and volatility", _daily),
    _case("Bid-ask bounce", _bouncing),
    _case("Three closing hours", _hours_apart),
]
