"""The built-in feature sets. A feature on a row uses that row and earlier ones only."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from updown.data.arrays import Floats

WINDOW = 10
# The mean of a 10-row measure first exists on the twentieth row.
WARM_UP = 2 * WINDOW - 1


@dataclass(frozen=True)
class Bars:
    """The four prices of each row, with gaps filled from the past."""

    open: Floats
    high: Floats
    low: Floats
    close: Floats

    @cached_property
    def volatility(self) -> Floats:
        """The standard deviation of the last returns, which two features need."""
        returns = _return(self)
        mean = _mean(returns)
        return np.sqrt(_total([(each - mean) ** 2 for each in _windows(returns)]) / (WINDOW - 1))


@dataclass(frozen=True)
class Feature:
    """A built-in feature. `needs` names the prices that it takes besides the close."""

    name: str
    definition: str
    compute: Callable[[Bars], Floats]
    needs: tuple[str, ...] = ()


def lagged(values: Floats, rows: int) -> Floats:
    """On each row, the value `rows` rows before, or NaN where there is none."""
    return np.concatenate([np.full(rows, np.nan), values])[: len(values)]


def ratio(change: Floats, base: Floats) -> Floats:
    """Divide by the base's size, so that a rise from a negative price is still a rise."""
    return np.divide(change, np.abs(base), out=change * 0.0, where=base != 0)


def _windows(values: Floats) -> list[Floats]:
    """The values of 9, 8, ... 0 rows before. A running sum would carry old rows' rounding."""
    padded = np.concatenate([np.full(WINDOW - 1, np.nan), values])
    return [padded[start : start + len(values)] for start in range(WINDOW)]


def _total(terms: list[Floats]) -> Floats:
    """Added in NumPy's order for ten numbers, which gives its very result five times as fast."""
    a, b, c, d, e, f, g, h, i, j = terms
    return ((a + b) + (c + d)) + ((e + f) + (g + h)) + i + j


def _mean(values: Floats) -> Floats:
    return _total(_windows(values)) / WINDOW


def _return(bars: Bars, rows: int = 1) -> Floats:
    before = lagged(bars.close, rows)
    return ratio(bars.close - before, before)


def _momentum(bars: Bars) -> Floats:
    return bars.close - lagged(bars.close, WINDOW)


def _from_close(values: Floats, bars: Bars) -> Floats:
    return ratio(values - bars.close, bars.close)


_OPEN, _RANGE = ("open",), ("high", "low")
_VOLATILITY = Feature(
    "volatility", "Standard deviation of the last 10 returns", lambda b: b.volatility
)
_MEAN_VOLATILITY = Feature(
    "mean_volatility", "10-row mean of volatility", lambda b: _mean(b.volatility)
)
_BODY_PERCENT = Feature(
    "body_percent",
    "Close minus open, in percent of the open",
    lambda b: 100 * ratio(b.close - b.open, b.open),
    _OPEN,
)

FEATURE_SETS: dict[str, tuple[Feature, ...]] = {
    "none": (),
    "levels": (
        _VOLATILITY,
        Feature("momentum", "Close minus the close 10 rows before", _momentum),
        Feature("mid_body", "Mean of open and close", lambda b: (b.open + b.close) / 2, _OPEN),
        Feature("mid_range", "Mean of high and low", lambda b: (b.high + b.low) / 2, _RANGE),
        Feature("range", "High minus low", lambda b: b.high - b.low, _RANGE),
        Feature("body", "Close minus open", lambda b: b.close - b.open, _OPEN),
        _BODY_PERCENT,
        Feature("mean_close", "10-row mean of the close", lambda b: _mean(b.close)),
        _MEAN_VOLATILITY,
        Feature("mean_momentum", "10-row mean of momentum", lambda b: _mean(_momentum(b))),
    ),
    "relative": (
        Feature("last_return", "Return since the previous close", _return),
        _VOLATILITY,
        Feature("momentum", "Return over the last 10 rows", lambda b: _return(b, WINDOW)),
        Feature(
            "mid_body",
            "Mean of open and close, relative to the close",
            lambda b: _from_close((b.open + b.close) / 2, b),
            _OPEN,
        ),
        Feature(
            "mid_range",
            "Mean of high and low, relative to the close",
            lambda b: _from_close((b.high + b.low) / 2, b),
            _RANGE,
        ),
        Feature(
            "range",
            "High minus low, as a share of the close",
            lambda b: ratio(b.high - b.low, b.close),
            _RANGE,
        ),
        _BODY_PERCENT,
        Feature(
            "mean_close",
            "10-row mean of the close, relative to the close",
            lambda b: _from_close(_mean(b.close), b),
        ),
        _MEAN_VOLATILITY,
        Feature("mean_momentum", "10-row mean of momentum", lambda b: _mean(_return(b, WINDOW))),
    ),
}


def filled(frame: pd.DataFrame) -> Bars:
    """Fill gaps from the past: an open is the previous close, a high or low the bar's own ends.

    date        open  close        open  high  low
    2024-01-02  100   101          100   101   100
    2024-01-03  -     99     ->    101   101    99
    2024-01-04  98    100           98   100    98
    """
    given = dict(zip(frame.columns.tolist(), frame.to_numpy(dtype=float).T, strict=True))
    gaps = np.full(len(frame), np.nan)
    open_, high, low, close = (given.get(name, gaps) for name in ("open", "high", "low", "close"))
    open_ = np.where(np.isnan(open_), lagged(close, 1), open_)
    high = np.where(np.isnan(high), np.fmax(open_, close), high)
    low = np.where(np.isnan(low), np.fmin(open_, close), low)
    return Bars(open_, high, low, close)


def price_features(frame: pd.DataFrame, feature_set: str) -> list[tuple[Feature, Floats]]:
    """The features of the set that the file has the columns for, each with its values."""
    bars, names = filled(frame), set(frame.columns.tolist())
    return [
        (feature, feature.compute(bars))
        for feature in FEATURE_SETS[feature_set]
        if {"close", *feature.needs} <= names
    ]
