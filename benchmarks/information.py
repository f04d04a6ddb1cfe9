"""The second question: how soon it finds a true signal, and that it finds nothing else."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchmarks import pooled_callers
from benchmarks.markets import weekdays
from benchmarks.pooled_callers import BEFORE_CALLS, YEAR
from benchmarks.simulation import BEFORE_TEST, Case, Events, answers, simulate
from updown.data.arrays import Bools, Floats
from updown.data.assets import Table
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.judge import Judge
from updown.models.scoring.leans import leans_by_caller

Generator = np.random.Generator
MONTH = 21


def bare_group(up: Bools, scores: Floats, asset: str = "walk", first: int = 0) -> CallerGroup:
    """A caller who calls up for a score above zero, beside a baseline that always calls up."""
    dates = weekdays(first + len(up) + 1).to_numpy("datetime64[D]")[first:]
    calls = {"baseline": np.ones(len(up), bool), "caller": scores > 0}
    leans = leans_by_caller({"caller": scores}, calls) if len(set(scores)) > 2 else {}
    return CallerGroup(asset, Decisions(dates[:-1], up, calls, 1, None, dates[1:], leans))


def _unchallenged(groups: list[CallerGroup]) -> Events:
    """Challenges can only take a result away, so a count of false ones may leave them out."""
    found = Judge(len(groups)).significant(groups, has_pool=len(groups) > 1)
    asked = {each.question for each in found if len(each.groups) == len(groups)}
    return {"A win": "baseline" in asked, "`informative`": "information" in asked}


def _signal(
    rises: float, correlation: float, rows: int, generator: Generator
) -> tuple[Floats, Bools]:
    signal, noise = generator.standard_normal((2, rows))
    return signal, correlation * signal + (1 - correlation**2) ** 0.5 * noise > -ndtri(rises)


def best_scores(rises: float, correlation: float, rows: int, generator: Generator) -> Events:
    """The best calls and scores that a signal with this correlation allows."""
    signal, up = _signal(rises, correlation, rows, generator)
    return _unchallenged([bare_group(up, correlation * signal + ndtri(rises))])


def fitted_on_five_columns(generator: Generator) -> Events:
    """Real models, which have to find the one column that matters."""
    rows = BEFORE_TEST + 2_500
    signal, up = _signal(0.54, 0.15, rows, generator)
    dates = weekdays(rows + 1)
    x = pd.DataFrame(generator.standard_normal((rows, 4)), dates[:-1], [*"abcd"]).assign(s=signal)
    label, known_on = pd.Series(up.astype(float), dates[:-1]), pd.Series(dates[1:], dates[:-1])
    (cards,) = (
        simulate([Table("t", "daily", x, label, known_on)], ("knn", "ridge")).judged().values()
    )
    return answers(cards.values())


def yearly_calls(accuracy: float, generator: Generator) -> Events:
    """335 twelve-month calls on 20 stocks over 14 years."""
    levels = pooled_callers.market_of(20, BEFORE_CALLS + 15 * YEAR, generator)
    assets, rows = pooled_callers.scatter(levels, 335, YEAR, generator)
    rose = levels[assets, rows + YEAR] > levels[assets, rows]
    calls = (assets, rows, rose == (generator.random(335) < accuracy))
    return pooled_callers.judged(levels, calls, YEAR)


def yearly_calls_on_drifts(generator: Generator) -> Events:
    """The same calls by one who knows only which stocks gain 18% a year, and which lose it."""
    levels = pooled_callers.market_of(20, BEFORE_CALLS + 15 * YEAR, generator)
    levels *= np.exp(np.outer(np.resize([0.0007, -0.0007], 20), np.arange(levels.shape[1])))
    assets, rows = pooled_callers.scatter(levels, 335, YEAR, generator)
    calls = (assets, rows, (assets % 2 == 0) == (generator.random(335) < 0.85))
    return pooled_callers.judged(levels, calls, YEAR)


def _coin(moves: Floats, generator: Generator) -> Floats:
    return generator.choice([-1.0, 1.0], len(moves))


def _slow_signal(moves: Floats, generator: Generator) -> Floats:
    return pd.Series(generator.standard_normal(len(moves))).ewm(halflife=60).mean().to_numpy()


def _contrarian(rows: int, moves: Floats, generator: Generator) -> Floats:
    level = pd.Series(np.r_[0, moves[:-1].cumsum()])
    return (level.rolling(rows, min_periods=1).mean() - level).to_numpy()


def _rare_calls(moves: Floats, generator: Generator) -> Floats:
    return np.where(generator.random(len(moves)) < 0.02, 1.0, -1.0)


Signal = Callable[[Floats, Generator], Floats]


def useless(signal: Signal, rises: float, assets: int, rows: int, generator: Generator) -> Events:
    """A signal that knows nothing, at one look."""
    moves = generator.standard_normal((assets, rows)) + ndtri(rises)
    groups = [bare_group(m > 0, signal(m, generator), f"A{n}") for n, m in enumerate(moves)]
    return _unchallenged(groups)


def reread(signal: Signal, generator: Generator) -> Events:
    """The same on one asset, read each month for ten years."""
    moves = generator.standard_normal(120 * MONTH) + ndtri(0.54)
    whole, position = bare_group(moves > 0, signal(moves, generator)), np.arange(len(moves))
    looks = [_unchallenged([whole.part(position < MONTH * (n + 1))]) for n in range(120)]
    return {name: any(look[name] for look in looks) for name in looks[0]}


def usual_directions(generator: Generator) -> Events:
    """Half of 40 stocks usually rise and half usually fall, and the caller knows which."""
    drifts = np.resize([0.3, -0.3], 40)
    groups = []
    for number, drift in enumerate(drifts):
        noise, mood = generator.standard_normal((2, 250))
        groups.append(bare_group(noise + drift > 0, np.sign(mood + 4 * drift), f"A{number}"))
    return _unchallenged(groups)


def dropping_losers(generator: Generator) -> Events:
    """A coin on 300 stocks, which gives up each one after its first wrong call."""
    groups = []
    for number in range(300):
        up, calls = generator.random((2, 30)) < 0.5
        group = bare_group(up, 2.0 * calls - 1, f"A{number}", int(generator.integers(1_000)))
        wrong_before = np.cumsum(up != calls) - (up != calls)
        groups.append(group.part(wrong_before == 0))
    return _unchallenged(groups)


def _power(rises: float, correlation: float, rows: int) -> Case:
    name = f"The best scores; {rises:.0%} up; correlation {correlation}; {rows:,} decisions"
    return Case(name, partial(best_scores, rises, correlation, rows), 500)


_SIGNALS: dict[str, Signal] = {
    "A coin": _coin,
    "A slow signal": _slow_signal,
    "A contrarian on the 20-day mean": partial(_contrarian, 20),
    "A contrarian on the 500-day mean": partial(_contrarian, 500),
}
CASES = [
    *(_power(0.5, 0.09, rows) for rows in (3_750, 7_500)),
    *(_power(0.54, 0.15, rows) for rows in (1_500, 6_000)),
    Case("`knn` and `ridge`; one signal in five columns", fitted_on_five_columns, 100),
    Case("335 yearly calls on 20 stocks, 69% right", partial(yearly_calls, 0.69), 200),
    Case("The same by a coin", partial(yearly_calls, 0.5), 200),
    Case("The same by one who knows only each stock's drift", yearly_calls_on_drifts, 400),
    *(
        Case(f"{n}; 1,000 decisions", partial(useless, s, 0.54, 1, 1_000), 1_000)
        for n, s in _SIGNALS.items()
    ),
    *(
        Case(f"{n}, read monthly for ten years", partial(reread, s), 300)
        for n, s in _SIGNALS.items()
    ),
    Case(
        "That contrarian on 100 stocks; 250 dates",
        partial(useless, partial(_contrarian, 500), 0.5, 100, 250),
        100,
    ),
    Case(
        "Rare up calls where 90% of dates rise", partial(useless, _rare_calls, 0.9, 1, 1_000), 1_000
    ),
    Case("Knowing which of 40 stocks usually rise", usual_directions, 100),
    Case("A coin that drops a stock after a wrong call", dropping_losers, 100),
]
