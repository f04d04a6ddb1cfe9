"""Synthetic markets whose truth is known."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from updown.data.arrays import Floats
from updown.data.assets import Prices, Table

VOLATILITY = 0.01
# With this slope, the best possible caller is right 60% of the time.
TEN_POINT_SLOPE = 0.522


def _returns(kind: str, rows: int, generator: np.random.Generator) -> Floats:
    shocks = generator.standard_normal(rows)
    if kind == "clusters":  # GARCH(1, 1)
        variance = 1.0
        for row in range(rows):
            shocks[row] *= variance**0.5
            variance = 0.02 + 0.1 * shocks[row] ** 2 + 0.88 * variance
    elif kind == "drift":
        shocks += 0.08
    elif kind == "turning drift":
        shocks += np.where(np.arange(rows) < 780, 0.12, -0.12)
    return VOLATILITY * shocks


def walk(kind: str, rows: int, generator: np.random.Generator) -> Prices:
    """Daily bars. A turning drift changes sign after three years, as the test begins."""
    close = 100 * np.exp(np.cumsum(_returns(kind, rows, generator)))
    gap, above, below = np.exp(0.3 * VOLATILITY * generator.standard_normal((3, rows)))
    open_ = np.r_[100, close[:-1]] * gap
    high = np.maximum(open_, close) * np.maximum(above, 1 / above)
    low = np.minimum(open_, close) * np.minimum(below, 1 / below)
    bars = {"open": open_, "high": high, "low": low, "close": close}
    return Prices("walk", "daily", pd.DataFrame(bars, weekdays(rows)))


def closes(values: ArrayLike) -> Prices:
    """A market that has only these daily closes."""
    close = np.asarray(values, dtype=float)
    return Prices("closes", "daily", pd.DataFrame({"close": close}, weekdays(len(close))))


def weekdays(rows: int) -> pd.DatetimeIndex:
    """That many weekdays, from 2001-01-01."""
    return pd.DatetimeIndex(
        np.busday_offset(np.array(["2001-01-01"], "M8[D]"), np.arange(rows)), name="date"
    )


def monthly_averages(months: int, generator: np.random.Generator) -> Prices:
    """Each month's mean of a daily random walk, given as its close."""
    daily = 100 * np.exp(np.cumsum(_returns("plain", 21 * months, generator)))
    dates = pd.date_range("1870-01-31", periods=months, freq="ME", name="date")
    bars = pd.DataFrame({"close": daily.reshape(months, 21).mean(axis=1)}, dates)
    return Prices("averages", "monthly", bars)


def planted(rows: int, generator: np.random.Generator) -> Table:
    """One signal worth 10 points of accuracy, among four columns of noise."""
    x, dates = generator.standard_normal((rows, 5)), weekdays(rows + 1)
    label = (generator.random(rows) < expit(TEN_POINT_SLOPE * x[:, 0])).astype(float)
    features = pd.DataFrame(x, dates[:-1], ["signal", "a", "b", "c", "d"])
    known_on = pd.Series(dates[1:], dates[:-1])
    return Table("planted", "daily", features, pd.Series(label, dates[:-1]), known_on)
