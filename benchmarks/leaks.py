"""How often `likely-leak` is raised: on columns that read ahead, and on honest ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import signal, sparse
from scipy.sparse.linalg import spsolve

from benchmarks.markets import weekdays
from benchmarks.simulation import Case, Events
from updown.data.assets import SUPPLIED_PREFIX, Asset, Prices, Table
from updown.data.direction import label_of
from updown.data.examples import Recipe, build_examples
from updown.models.checks.evidence import Evidence
from updown.models.checks.leaks import check_leak
from updown.models.results import Check

Generator = np.random.Generator
Column: TypeAlias = "pd.Series[float]"
Maker = Callable[[Column, Generator], Column]
# How the columns reach updown: beside prices, in a table that has the last return among its
# columns, or in a table that has only labels.
Form = Literal["prices", "table", "labels"]
# With this slope on a standard normal signal, the best possible caller is right 60% of the time.
TEN_POINT_SLOPE = 0.325


def random_closes(rows: int, generator: Generator) -> Column:
    """A random walk on weekdays."""
    return pd.Series(100 * np.exp(generator.normal(0, 0.01, rows).cumsum()), weekdays(rows))


def related(close: Column, generator: Generator) -> Column:
    """Another market, whose returns have a correlation of 0.85 with those of `close`."""
    returns = close.pct_change().fillna(0)
    noise = generator.normal(0, returns.std(), len(close))
    return 100 * (1 + 0.85 * returns + 0.53 * noise).cumprod()


def centred(close: Column, rows: int) -> Column:
    """The mean of as many rows after each date as before it."""
    return close.rolling(rows, center=True, min_periods=1).mean()


def hodrick_prescott(close: Column) -> Column:
    """The trend of that filter, at the usual smoothness of 1,600."""
    bends = sparse.diags([1.0, -2.0, 1.0], [0, 1, 2], (len(close) - 2, len(close)))
    system = sparse.identity(len(close)) + 1_600 * bends.T @ bends
    return pd.Series(spsolve(system.tocsc(), close.to_numpy()), close.index)


def rsi(close: Column) -> Column:
    """The 14-row relative strength index."""
    steps = close.diff()
    return 100 * steps.clip(lower=0).ewm(alpha=1 / 14).mean() / steps.abs().ewm(alpha=1 / 14).mean()


LEAKS: dict[str, dict[str, Maker]] = {
    "Centred": {
        "mean of 3": lambda close, _: centred(close, 3),
        "mean of 11": lambda close, _: centred(close, 11),
        "close over its mean of 5": lambda close, _: close / centred(close, 5),
        "close less its mean of 21": lambda close, _: close - centred(close, 21),
        "close over its mean of 41": lambda close, _: close / centred(close, 41),
    },
    "Filtered": {
        "Hodrick-Prescott trend": lambda close, _: hodrick_prescott(close),
        "Hodrick-Prescott cycle": lambda close, _: close - hodrick_prescott(close),
        "Savitzky-Golay": lambda close, _: close.pipe(signal.savgol_filter, 21, 3) + 0 * close,
    },
    "Newest-first": {
        "mean of 10": lambda close, _: close[::-1].rolling(10).mean()[::-1],
        "RSI": lambda close, _: rsi(close[::-1])[::-1],
    },
    "Day-early": {
        "related market": lambda close, generator: related(close, generator).shift(-1),
        "its return": lambda close, generator: related(close, generator).pct_change().shift(-1),
        "RSI": lambda close, _: rsi(close).shift(-1),
    },
}


def indicators(close: Column) -> dict[str, Column]:
    """Honest indicators of `close`, and a date's place in the calendar."""
    returns, dates = close.pct_change(), pd.DatetimeIndex(close.index)
    return {
        "rsi": rsi(close),
        "mean": close.rolling(10).mean(),
        "over_mean": close / close.rolling(50, min_periods=1).mean(),
        "macd": close.ewm(span=12).mean() - close.ewm(span=26).mean(),
        "volatility": returns.rolling(20, min_periods=2).std(),
        "highest": close.rolling(20, min_periods=1).max(),
        "weekday": pd.Series(dates.day_of_week, dates, dtype=float),
    }


@cache
def real_markets() -> pd.DataFrame:
    """The S&P 500's close from 1999 to 2018, and other series as known on each of its dates."""
    from arch.data import core_cpi, nasdaq, sp500, vix, wti  # arch takes a second to import

    close = sp500.load()["Close"]
    others = {
        "nasdaq": nasdaq.load()["Close"],
        "vix": vix.load()["vix"],
        "wti": wti.load()["DCOILWTICO"],
        "cpi": core_cpi.load()["CPILFESL"].shift(50, "D"),
    }
    known = {
        name: each.dropna().reindex(close.index, method="ffill") for name, each in others.items()
    }
    return pd.DataFrame({"close": close} | known)


def asset_with(close: Column, columns: Mapping[str, Column], form: Form, horizon: int) -> Asset:
    """The columns beside these closes, or in a table of the labels that the closes give."""
    frame = pd.DataFrame(columns)
    if form == "prices":
        return Prices("asset", "daily", frame.add_prefix(SUPPLIED_PREFIX).assign(close=close))
    if form == "table":
        frame["last_return"] = close.pct_change()
    label = pd.Series(label_of((close.shift(-horizon) - close).to_numpy()), close.index)
    return Table("asset", "daily", frame, label, close.index.to_series().shift(-horizon))


def leak_check(
    close: Column, columns: Mapping[str, Column], form: Form = "prices", horizon: int = 1
) -> Check:
    """The search for leaks, with the last two thirds of the rows as the test."""
    asset = asset_with(close, columns, form, horizon)
    examples = build_examples(asset, [], Recipe(horizon))
    return check_leak(Evidence(asset, examples, len(examples.dates) // 3))


def planted_signal(
    rows: int, persistence: float, generator: Generator, horizon: int = 1
) -> tuple[Column, Column]:
    """Closes, and a signal worth 10 points of accuracy on the next one or `horizon` rows ahead."""
    adds_up = (persistence ** np.arange(horizon)).sum() / np.sqrt(horizon)
    slope = TEN_POINT_SLOPE / max(1, adds_up)
    shocks = generator.normal(0, np.sqrt(1 - persistence**2), rows + 300)
    values = signal.lfilter([1], [1, -persistence], shocks)[300:]
    steps = 0.01 * (slope * np.r_[0, values[:-1]] + generator.standard_normal(rows))
    dates = weekdays(rows)
    return pd.Series(100 * np.exp(steps.cumsum()), dates), pd.Series(values, dates)


@dataclass(frozen=True)
class Setting:
    """How long a history is, how it reaches updown, and how far ahead it is called."""

    rows: int
    form: Form
    horizon: int = 1


Drawn = tuple[Column, dict[str, Column]]
Draw = Callable[[Setting, Generator], Drawn]


def _leaking(kind: str, setting: Setting, generator: Generator) -> Drawn:
    close, makers = random_closes(setting.rows, generator), list(LEAKS[kind].values())
    return close, {"leak": makers[generator.integers(len(makers))](close, generator)}


def _honest_on_a_walk(setting: Setting, generator: Generator) -> Drawn:
    close = random_closes(setting.rows, generator)
    return close, indicators(close) | {"related": related(close, generator)}


def _honest_and_real(setting: Setting, generator: Generator) -> Drawn:
    start = generator.integers(len(real_markets()) - setting.rows)
    frame = real_markets()[start : start + setting.rows].dropna(axis="columns")
    close = frame.pop("close")
    changes = {f"{name}_change": frame[name].diff() for name in frame}
    return close, indicators(close) | {str(name): frame[name] for name in frame} | changes


def _planted(setting: Setting, generator: Generator) -> Drawn:
    persistence = generator.choice([0, 0.5, 0.8, 0.95, 0.99])
    close, values = planted_signal(setting.rows, persistence, generator, setting.horizon)
    return close, {"signal": values}


DRAWS: dict[str, Draw] = {
    **{f"{kind} columns": partial(_leaking, kind) for kind in LEAKS},
    "Honest indicators of a random walk": _honest_on_a_walk,
    "Honest indicators of the S&P 500, with NASDAQ, VIX, WTI and CPI": _honest_and_real,
    "A planted 10-point signal, fast or slow": _planted,
}
SETTINGS = {
    "Prices": Setting(1_500, "prices"),
    "Prices, 240 rows": Setting(240, "prices"),
    "Table, horizon 5": Setting(1_500, "table", horizon=5),
    "Labels only": Setting(1_500, "labels"),
}


def _flagged(draw: Draw, generator: Generator) -> Events:
    checks = {
        heading: leak_check(*draw(setting, generator), setting.form, setting.horizon)
        for heading, setting in SETTINGS.items()
    }
    return {heading: check.status == "flagged" for heading, check in checks.items()}


CASES = [Case(name, partial(_flagged, draw), runs=200) for name, draw in DRAWS.items()]
