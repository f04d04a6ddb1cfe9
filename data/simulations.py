"""The demo's simulated markets and managers. They say nothing about any real market."""

import numpy as np
import pandas as pd

from updown.data.arrays import Floats

SEED = 20261231
DATES = pd.bdate_range("2011-01-03", "2018-12-31", name="date")
VOLATILITY = 0.01
# The vendor's edge turns against it for this many of its last calls.
COLLAPSE = 190


def _walk(generator: np.random.Generator, drift: float = 0.0) -> "pd.Series[float]":
    moves = generator.normal(drift, VOLATILITY, len(DATES))
    return pd.Series(100 * np.exp(moves.cumsum()), DATES, name="close").round(4)


def _calls(
    generator: np.random.Generator, close: "pd.Series[float]", accuracy: float | Floats
) -> "pd.Series[str]":
    """Calls that are drawn from the outcomes, each with this chance of being right."""
    went_up = close.diff().shift(-1).dropna() > 0
    is_right = generator.random(len(went_up)) < accuracy
    return (went_up == is_right).map({True: "up", False: "down"}).rename("call")


def simulated_files() -> "dict[str, pd.DataFrame | pd.Series[float] | pd.Series[str]]":
    """Prices and calls, by the name of their file."""
    generator = np.random.default_rng(SEED)
    even, other, rising = _walk(generator), _walk(generator), _walk(generator, drift=0.002)
    collapsing = np.repeat([0.64, 0.4], [len(DATES) - 1 - COLLAPSE, COLLAPSE])
    managers = {"Skilled": _calls(generator, even, 0.6), "Coin": _calls(generator, even, 0.5)}
    return {
        "even_market": even,
        "managers": pd.DataFrame(managers),
        "other_market": other,
        "vendor": _calls(generator, other, collapsing),
        "rising_market": rising,
        "timer": _calls(generator, rising, 0.57),
        "smoothed_fund": _walk(generator).ewm(alpha=0.4).mean().round(4),
    }
