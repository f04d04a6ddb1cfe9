"""Many assets at once: the pooled verdict must see a small shared edge, and nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.markets import VOLATILITY, closes, weekdays
from benchmarks.simulation import BEFORE_TEST, Case, Events, is_informative, simulate
from updown.data.arrays import Floats
from updown.data.assets import Asset, Table
from updown.data.examples import Recipe
from updown.models.scoring.verdict import WINNING_RULES

ASSETS = 30
USE = ("ridge", "shared")
Generator = np.random.Generator
Universe = Callable[[Generator], Sequence[Asset]]


def _shocks(correlation: float, rows: int, generator: Generator, assets: int = ASSETS) -> Floats:
    """One row for each asset, with a variance of 1."""
    common, own = generator.standard_normal(rows), generator.standard_normal((assets, rows))
    return np.asarray(correlation**0.5 * common + (1 - correlation) ** 0.5 * own)


def _named(assets: Sequence[Asset]) -> list[Asset]:
    return [replace(asset, name=f"A{number}") for number, asset in enumerate(assets)]


def _priced(moves: Floats) -> list[Asset]:
    return _named([closes(100 * np.exp(VOLATILITY * each.cumsum())) for each in moves])


def shared_edge(edge: float, generator: Generator, assets: int = ASSETS) -> list[Asset]:
    """Tables in which the best possible caller is right on half of the dates plus `edge`."""
    rows, strength = BEFORE_TEST + 2_500, np.sin(np.pi * edge)
    dates, tables = weekdays(rows + 1), []
    for shock in _shocks(0.3, rows, generator, assets):
        x = pd.DataFrame(generator.standard_normal((rows, 5)), dates[:-1], [*"sabcd"])
        label = (strength * x["s"] + (1 - strength**2) ** 0.5 * shock > 0).astype(float)
        tables.append(Table("", "daily", x, label, pd.Series(dates[1:], dates[:-1])))
    return _named(tables)


def _walks(correlation: float, drift: float, generator: Generator) -> list[Asset]:
    return _priced(_shocks(correlation, BEFORE_TEST + 1_000, generator) + drift)


def _turning_both_ways(generator: Generator) -> list[Asset]:
    """Half of the drifts turn up as the test begins, and the others turn down."""
    moves = _shocks(0.3, BEFORE_TEST + 1_000, generator)
    turn = np.where(np.arange(moves.shape[1]) < BEFORE_TEST, 0.12, -0.12)
    return _priced(moves + np.outer([1, -1] * (ASSETS // 2), turn))


def _ragged(generator: Generator) -> list[Asset]:
    """Each asset has its own holidays, and its own first and last dates."""
    assets = []
    for asset in _walks(0.3, 0.04, generator):
        rows = asset.rows.iloc[generator.integers(300) : -generator.integers(1, 700)]
        assets.append(asset.with_rows(rows[generator.random(len(rows)) > 0.05]))
    return assets


def _repeated(generator: Generator) -> list[Asset]:
    return _named(_walks(0, 0, generator)[:1] * ASSETS)


def _hours_apart(generator: Generator) -> list[Asset]:
    """The assets follow one world price, and close at three times of the day."""
    rows = BEFORE_TEST + 1_000
    world = generator.normal(0, 3**-0.5, 3 * rows).cumsum().reshape(rows, 3).T
    seen = np.diff(world[np.arange(ASSETS) % 3], prepend=0)
    return _priced(0.8 * seen + 0.6 * _shocks(0, rows, generator))


def _bouncing(generator: Generator) -> list[Asset]:
    """The bounce is too small to show in one asset."""
    moves = _shocks(0.3, BEFORE_TEST + 1_000, generator)
    return _priced(moves + np.diff(0.35 * generator.choice([-1, 1], moves.shape), prepend=0))


def _pooled(make: Universe, horizon: int, checks_inputs: bool, generator: Generator) -> Events:
    cards = simulate(make(generator), USE, Recipe(horizon), checks_inputs=checks_inputs).judged()
    pool = cards.pop(None).values()
    pooled = [card.rule for card in pool]
    alone = [card.rule for own in cards.values() for card in own.values()]
    return {
        "A win on some asset": any(rule in WINNING_RULES for rule in alone),
        "A pooled win": any(rule in WINNING_RULES for rule in pooled),
        "Pooled `beats-baseline`": "win" in pooled,
        "Pooled `informative`": is_informative(pool),
    }


def _case(name: str, make: Universe, horizon: int = 1, checks_inputs: bool = False) -> Case:
    return Case(name, partial(_pooled, make, horizon, checks_inputs), 100)


CASES = [
    _case(
        "A shared 3-point edge; correlation 0.3; 2,500 dates",
        partial(shared_edge, 0.03),
        checks_inputs=True,
    ),
    *(
        _case(f"Random walks with drift; correlation {each}", partial(_walks, each, 0.04))
        for each in (0, 0.3, 0.9)
    ),
    _case("Random walks with drift; horizon 21", partial(_walks, 0.3, 0.04), 21),
    _case("Random walks on ragged dates; horizon 1", _ragged),
    _case("Random walks on ragged dates; horizon 21", _ragged, 21),
    _case("Drifts that turn, half up and half down", _turning_both_ways),
    _case("One random walk, repeated", _repeated),
    _case("Markets that close hours apart", _hours_apart),
    _case("Bid-ask bounce", _bouncing),
]
