"""How two downloads of an asset's rows differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from updown.data.arrays import Floats
from updown.data.assets import SUPPLIED_PREFIX

# Vendors compute adjusted prices in single precision, afresh for each download.
JITTER = 2e-6


@dataclass(frozen=True)
class Difference:
    """`factor` is 1 unless every price was rescaled. `changed` lists the dates that differ apart
    from that, were dropped or were added, among the `shared` dates' range.
    """

    shared: int
    factor: float
    changed: pd.DatetimeIndex


def _tick(values: Floats) -> float:
    """The last decimal place to which prices were rounded, or 0 if they were not."""
    for decimals in range(7):
        if np.allclose(values, values.round(decimals), rtol=1e-12, atol=0):
            return 10.0**-decimals
    return 0.0


def _price_differences(old: pd.DataFrame, new: pd.DataFrame) -> tuple[float, "pd.Series[bool]"]:
    factor = float((new["close"] / old["close"].replace(0, np.nan)).median())
    rounding = 0.0
    if abs(factor - 1) > JITTER and factor > 0:
        rounding = _tick(new["close"].to_numpy()) + factor * _tick(old["close"].to_numpy())
    else:
        factor = 1.0
    is_same = np.isclose(old * factor, new, rtol=JITTER, atol=rounding, equal_nan=True)
    return factor, pd.Series(~is_same.all(axis=1), index=old.index)


def _table_differences(old: pd.DataFrame, new: pd.DataFrame) -> "pd.Series[bool]":
    """A label that has become known since is no difference."""
    features = [name for name in old if str(name).startswith(SUPPLIED_PREFIX)]
    moved = ~np.isclose(old[features], new[features], rtol=1e-9, atol=0, equal_nan=True).all(axis=1)
    relabelled = (old["label"] != new["label"]) | (old["label_known_on"] != new["label_known_on"])
    return (relabelled & old["label"].notna()) | pd.Series(moved, index=old.index, dtype=bool)


def compare_rows(old: pd.DataFrame, new: pd.DataFrame) -> Difference:
    shared, columns = old.index.intersection(new.index), old.columns.intersection(new.columns)
    if shared.empty:
        return Difference(0, 1.0, pd.DatetimeIndex([]))
    lone = old.index.symmetric_difference(new.index)
    lone = lone[(lone >= shared[0]) & (lone <= min(old.index[-1], new.index[-1]))]
    old, new = old.loc[shared, columns], new.loc[shared, columns]
    if "close" in columns:
        factor, differs = _price_differences(old, new)
    else:
        factor, differs = 1.0, _table_differences(old, new)
    return Difference(len(shared), factor, pd.DatetimeIndex(lone.union(shared[differs])))
