"""Judging whether a ready-made column reads the bar of its own date, from how the two move."""

import math

import numpy as np
import pandas as pd

from updown.data.arrays import Floats, floats
from updown.data.assets import Asset
from updown.data.price_features import filled, lagged, ratio
from updown.data.targets import SuppliedLabel

MIN_ROWS = 20
# A correlation counts if it is this strong, and this many standard errors from zero.
CORRELATION, STANDARD_ERRORS = 0.2, 3.5


def moves_with_last_bar(column: "pd.Series[float]", asset: Asset) -> bool:
    """Whether what is new in the column goes with what is new in that date's return or shape.

    New means not foretold by the column's last two values or by the bar before. So an old return
    is not blamed when returns follow each other, nor a signal that foretold today's.
    """
    values = floats(column.ffill())
    return any(_go_together(values, trait[: len(values)]) for trait in _traits(asset))


def _traits(asset: Asset) -> list[Floats]:
    """What each date's bar was like. Of a table, only the newest known label tells."""
    if "close" not in asset.prices:
        return [SuppliedLabel().outcomes(asset, []).last_move]
    bars = filled(asset.prices)
    before = lagged(bars.close, 1)
    return [
        ratio(bars.close - before, before),
        ratio(bars.close - bars.open, bars.open),
        ratio((bars.high + bars.low) / 2 - bars.close, bars.close),
    ]


def _go_together(values: Floats, trait: Floats) -> bool:
    past = [np.ones(len(values)), lagged(values, 1), lagged(values, 2), lagged(trait, 1)]
    table = np.column_stack([values, trait, *past])
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) < MIN_ROWS:
        return False
    # Scaled, so that rounding can be told from news whatever the column's unit.
    table = table / np.maximum(np.abs(table).max(axis=0), np.finfo(float).tiny)
    now, known = table[:, :2], table[:, 2:]
    news = (now - known @ np.linalg.lstsq(known, now)[0]).round(10)
    if not np.ptp(news, axis=0).all():
        return False
    correlation = np.corrcoef(pd.DataFrame(news).rank().to_numpy().T)[0, 1]
    return bool(abs(correlation) >= max(CORRELATION, STANDARD_ERRORS / math.sqrt(len(table))))
