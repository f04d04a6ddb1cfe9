"""How two downloads of an asset's rows differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Floats
from updown.data.assets import MARK_COLUMNS, PRICE_COLUMNS, SUPPLIED_PREFIX

# Vendors compute adjusted prices in single precision, afresh for each download.
JITTER = 2e-6
LABEL_COLUMNS = ["label", "label_known_on"]


@dataclass(frozen=True)
class RowDifferences:
    """Two sets of rows, over the range of dates that they share.

    `factors` holds the columns that were rescaled as a whole, as prices are after a dividend.
    `cells` says, for each shared date and column, whether the value differs apart from that.
    `lone` lists the dates that only one side has.
    """

    factors: dict[str, float]
    cells: pd.DataFrame
    lone: pd.DatetimeIndex

    @property
    def shared(self) -> int:
        """The number of dates that both sides have."""
        return len(self.cells)

    @property
    def price_factor(self) -> float:
        """1, unless every price was rescaled."""
        return self.factors.get("close", 1.0)

    def changed(self, apart_from: tuple[str, ...] = ("volume",)) -> pd.DatetimeIndex:
        """The dates that differ, were dropped or were added. Vendors revise volume freely."""
        if not self.cells.to_numpy().any():
            return self.lone
        cells = self.cells.drop(columns=list(apart_from), errors="ignore")
        return pd.DatetimeIndex(cells.index[cells.any(axis=1)].union(self.lone))

    def rescaled(self, old: pd.DataFrame) -> pd.DataFrame:
        """Old rows in the new side's units."""
        return old.assign(**{name: old[name] * factor for name, factor in self.factors.items()})


def _tick(values: Floats) -> float:
    """The last decimal place to which prices were rounded, or 0 if they were not."""
    for decimals in range(7):
        if np.allclose(values, values.round(decimals), rtol=1e-12, atol=0):
            return 10.0**-decimals
    return 0.0


def _factor(old: "pd.Series[float]", new: "pd.Series[float]") -> float:
    ratios = (new / old.replace(0, np.nan)).dropna()
    factor = float(ratios.median()) if len(ratios) else 1.0
    return factor if abs(factor - 1) > JITTER and factor > 0 else 1.0


def _differs(name: str, old: pd.DataFrame, new: pd.DataFrame, factor: float) -> Bools:
    if name in LABEL_COLUMNS:
        # A label that has become known since is no difference.
        return np.asarray((old[name] != new[name]) & old["label"].notna())
    if name.startswith(SUPPLIED_PREFIX):
        return ~np.isclose(old[name], new[name], rtol=1e-9, atol=0, equal_nan=True)
    rounding, ticks = 0.0, "close" if name in PRICE_COLUMNS else name
    if factor != 1:
        new_tick, old_tick = (_tick(rows[ticks].dropna().to_numpy()) for rows in (new, old))
        rounding = new_tick + factor * old_tick
    return ~np.isclose(old[name] * factor, new[name], rtol=JITTER, atol=rounding, equal_nan=True)


def under_new_names(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The old rows, with each supplied column that was only renamed under its new name."""
    if old.columns.equals(new.columns):
        return old
    shared = old.index.intersection(new.index)
    gone, come = (
        [name for name in one if str(name).startswith(SUPPLIED_PREFIX) and name not in other]
        for one, other in ((old, new), (new, old))
    )
    if len(gone) != len(come) or shared.empty:
        return old
    is_same = np.isclose(old.loc[shared, gone], new.loc[shared, come], atol=0, equal_nan=True)
    pairs = zip(gone, come, is_same.mean(axis=0), strict=True)
    return old.rename(columns={was: now for was, now, share in pairs if share > 0.5})


def compare_rows(old: pd.DataFrame, new: pd.DataFrame) -> RowDifferences:
    """Compare the columns that both have. Only prices and volume can have been rescaled."""
    if len(old) and old.equals(new.iloc[: len(old)]):  # as in most months
        names = [name for name in old.columns.tolist() if name not in MARK_COLUMNS]
        cells = pd.DataFrame(np.zeros((len(old), len(names)), bool), old.index, names)
        return RowDifferences({}, cells, pd.DatetimeIndex(old.index[:0]))
    shared, columns = old.index.intersection(new.index), old.columns.intersection(new.columns)
    columns = columns.drop(list(MARK_COLUMNS), errors="ignore")  # A mark restates no price.
    if shared.empty:
        return RowDifferences({}, pd.DataFrame(index=shared), pd.DatetimeIndex([]))
    lone = old.index.symmetric_difference(new.index)
    lone = lone[(lone >= shared[0]) & (lone <= min(old.index[-1], new.index[-1]))]
    old, new = old.loc[shared, columns], new.loc[shared, columns]
    found = {name: _factor(old[name], new[name]) for name in ("close", "volume") if name in columns}
    found |= {name: found["close"] for name in PRICE_COLUMNS if name in columns}
    factors = {name: factor for name, factor in found.items() if factor != 1}
    differs = {name: _differs(name, old, new, factors.get(name, 1.0)) for name in columns}
    return RowDifferences(factors, pd.DataFrame(differs, index=shared), pd.DatetimeIndex(lone))
