"""An outside caller on many assets: every call counts once, and one bet stays one bet."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.callers import outside_on, record_of
from benchmarks.markets import VOLATILITY, closes
from benchmarks.simulation import Case, Events, answers
from updown.data.arrays import Bools, Floats, Rows
from updown.models.scoring.judge import Judge

Generator = np.random.Generator
# Each call's asset and row, and whether it is up.
Calls = tuple[Rows, Rows, Bools]
BEFORE_CALLS, YEAR = 100, 252


def market_of(assets: int, rows: int, generator: Generator, sector: float = 0.0) -> Floats:
    """Random walks with a common market. A `sector`'s moves lift the even and sink the odd."""
    market, rotation = generator.standard_normal((2, rows))
    sides = np.where(np.arange(assets) % 2, -1, 1)[:, None]
    moves = 0.5 * market + sector * sides * rotation + generator.standard_normal((assets, rows))
    return np.asarray(100 * np.exp(VOLATILITY * moves.cumsum(axis=1)))


def judged(levels: Floats, calls: Calls, horizon: int) -> Events:
    """The pooled answers for one caller's calls on these prices."""
    assets, rows, up = calls
    groups = []
    for number in np.unique(assets):
        prices, own = replace(closes(levels[number]), name=f"A{number}"), assets == number
        record = record_of(prices.bars.index[rows[own]], up[own]).sort_index()
        record = record.groupby(level=0).first()
        groups += outside_on(prices, {"caller": record}, horizon)[0]
    card = Judge(len(groups)).scorecards(groups, has_pool=True)[None]["caller"]
    return answers([card])


def scatter(levels: Floats, count: int, horizon: int, generator: Generator) -> tuple[Rows, Rows]:
    """The assets and rows of so many calls, at random."""
    rows = generator.integers(BEFORE_CALLS, levels.shape[1] - horizon, count)
    return generator.integers(len(levels), size=count), rows


def analyst(accuracy: float, horizon: int, generator: Generator) -> Events:
    """600 calls on random dates of four years and random ones of 150 stocks."""
    levels = market_of(150, BEFORE_CALLS + 4 * YEAR, generator)
    assets, rows = scatter(levels, 600, horizon, generator)
    rose = levels[assets, rows + horizon] > levels[assets, rows]
    return judged(levels, (assets, rows, rose == (generator.random(600) < accuracy)), horizon)


def moody(horizon: int, generator: Generator) -> Events:
    """Scattered calls that are all up or all down for a month at a time, by the toss of a coin."""
    levels = market_of(40, BEFORE_CALLS + 8 * YEAR, generator)
    assets, rows = scatter(levels, 1_500, horizon, generator)
    moods = generator.choice([False, True], size=len(levels[0]))
    return judged(levels, (assets, rows, moods[rows // 21]), horizon)


def sector_bet(years: int, generator: Generator) -> Events:
    """One sector is always rated up and the other down, in 400 ratings that each run for a year."""
    levels = market_of(40, BEFORE_CALLS + (years + 1) * YEAR, generator, sector=1.0)
    assets, rows = scatter(levels, 400, YEAR, generator)
    return judged(levels, (assets, rows, assets % 2 == 0), YEAR)


def one_long_list(generator: Generator) -> Events:
    """One day's sector bet on 100 stocks, among 60 single tosses of a coin."""
    levels = market_of(100, BEFORE_CALLS + 2 * YEAR, generator, sector=2.0)
    assets, rows = scatter(levels, 60, 1, generator)
    listed = np.arange(100)
    up = np.r_[generator.random(60) < 0.5, listed % 2 == 0]
    return judged(levels, (np.r_[assets, listed], np.r_[rows, np.full(100, YEAR)], up), 1)


RECORDS: dict[str, tuple[Callable[[Generator], Events], int]] = {
    "70% right on 600 scattered calls on 150 stocks; horizon 5": (partial(analyst, 0.7, 5), 30),
    "A coin, scattered alike; horizon 5": (partial(analyst, 0.5, 5), 100),
    "Scattered calls that follow a monthly mood; horizon 5": (partial(moody, 5), 200),
    "The same at horizon 21": (partial(moody, 21), 200),
    "One sector bet, as 400 yearly ratings over 10 years": (partial(sector_bet, 10), 200),
    "The same over 40 years": (partial(sector_bet, 40), 200),
    "One day's sector bet on 100 stocks, among 60 single coins": (one_long_list, 100),
}
CASES = [Case(name, simulate, runs) for name, (simulate, runs) in RECORDS.items()]
