"""The check for a price that is held in place, as a pegged currency is."""

import math

import numpy as np

from updown.data.arrays import Floats, days
from updown.models.checks.evidence import Evidence
from updown.models.results import Check

LONG_STEP_ROWS = 60
# A random walk gives 1. Prices that fall back to a level within a few rows give less than this.
LEAST_TRAVEL = 1 / 3
# Nine closes in ten within this share of the price is a band, over a year of rows or more.
NARROW_BAND = 0.03
_YEAR = np.timedelta64(365, "D")


def _travel(close: Floats) -> float | None:
    """The usual move over many rows, as a share of what single moves would add up to by chance.

    Quantiles are compared, so that one devaluation does not hide the peg before and after it.
    """
    if len(close) < 3 * LONG_STEP_ROWS:
        return None
    short = np.quantile(np.abs(np.diff(close)), 0.75)
    long = np.quantile(np.abs(close[LONG_STEP_ROWS:] - close[:-LONG_STEP_ROWS]), 0.75)
    return float(long / short) / math.sqrt(LONG_STEP_ROWS) if short else None


def check_pegging(evidence: Evidence) -> Check:
    """Flag closes that only jitter about a level, whose way back is easy to call."""
    code, prices = "pegged-prices", evidence.asset.prices
    if "close" not in prices:
        return Check(code, "not-applicable")
    dates, close = days(prices.index), prices["close"].to_numpy()
    low, middle, high = np.quantile(close, [0.05, 0.5, 0.95])
    is_banded = dates[-1] - dates[0] >= _YEAR and high - low < NARROW_BAND * abs(middle)
    travel = _travel(close)
    if not (is_banded or (travel is not None and travel < LEAST_TRAVEL)):
        return Check(code, "passed")
    statement = evidence.statements.closes
    return (
        Check(code, "passed", {"statement": statement})
        if statement
        else Check(code, "flagged", {"travel": travel})
    )
