"""Finding out what each column of a quant's function reads, by changing what it is given."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Rows
from updown.data.assets import PRICE_COLUMNS, in_order
from updown.data.causality import Claim, Function, dates_of, differs, part_of, tolerance
from updown.data.errors import InputError

SEED = 2
LAST_BAR_TRIALS = 12
# After this many years, each date falls on the same weekday again.
CALENDAR_CYCLE_YEARS = 28
# Losing the first bar may change a column's later steps by this share of their size.
SLIP_SHARE = 0.3


def _tried(claim: Claim, bars: pd.DataFrame) -> pd.DataFrame | None:
    """The function's columns for made-up bars, or None if it fails on them."""
    try:
        return Function(claim.code)(bars).reindex(columns=claim.values.columns)
    except InputError:
        return None


def _changed(claim: Claim, bars: pd.DataFrame, values: pd.DataFrame) -> Bools:
    """Which columns leave `values`, on its last rows, when the function is given `bars`.

    If the function fails on those bars, any column may depend on the change.
    """
    again = _tried(claim, bars)
    if again is None:
        return np.ones(values.shape[1], dtype=bool)
    allowed = tolerance(claim.values.to_numpy())
    found = differs(values.to_numpy(), again.to_numpy()[-len(values) :], allowed)
    return np.asarray(found.any(axis=0))


def reads(claim: Claim, inputs: Sequence[str]) -> Bools:
    """Which columns change when the `inputs` columns of the bars get other values."""
    if not inputs:
        return np.zeros(claim.values.shape[1], dtype=bool)
    bars, generator = claim.bars.copy(), np.random.default_rng(SEED)
    for name in inputs:
        shuffled = generator.permutation(bars[name].to_numpy())
        bars[name] = shuffled * generator.uniform(0.5, 2, len(bars))
    return _changed(claim, in_order(bars), claim.values)


def reads_last_bar(claim: Claim, inputs: Sequence[str], candidates: Bools) -> Bools:
    """Which `candidates` change on a date when only that date's `inputs` do.

    A column is tried on dates where its value changes, since a rare pattern shows only there.
    """
    found = np.zeros(len(candidates), dtype=bool)
    tried: set[int] = set()
    for column, (_, values) in enumerate(claim.values.items()):
        if not candidates[column]:
            continue
        for number in claim.stops.searchsorted(_turning_rows(values), side="right").tolist():
            if found[column] or number in tried:
                continue
            tried.add(number)
            start, stop = claim.stops[number - 1] if number else 0, claim.stops[number]
            for factor in (1.25, 0.8):
                bars = _with_last_bar_moved(part_of(claim.bars, slice(stop)), inputs, factor)
                found |= _changed(claim, bars, claim.values.iloc[start:stop])
    return found & candidates


def _steps(values: pd.DataFrame) -> pd.DataFrame:
    """The change since the same asset's row before."""
    return values.groupby(level=1).diff() if values.index.nlevels > 1 else values.diff()


def _turning_rows(column: "pd.Series[float]") -> Rows:
    """Some rows on which the column changes. Half are neighbours, to cover each weekday."""
    rows = np.flatnonzero(column.notna() & (_steps(column.to_frame()).iloc[:, 0] != 0))
    middle, half = len(rows) // 2, LAST_BAR_TRIALS // 2
    return np.concatenate([rows[middle : middle + half], rows[:: max(1, len(rows) // half)]])


def _with_last_bar_moved(bars: pd.DataFrame, inputs: Sequence[str], factor: float) -> pd.DataFrame:
    """Each input moves by its own amount, so that their ratios change too. So does each asset."""
    powers = {"open": 0.5, "high": 1.2, "low": 1.1, "close": 1.0}
    bars, last = bars.copy(), dates_of(bars) == dates_of(bars)[-1]
    factors = factor ** (np.linspace(1, 0.5, last.sum()) * np.resize([1, 1, -1], last.sum()))
    for name in inputs:
        bars.loc[last, name] = bars.loc[last, name] * factors ** powers.get(name, 8)
    prices = [name for name in PRICE_COLUMNS if name in bars]
    bars.loc[last, prices] = in_order(bars.loc[last, prices])
    return bars


def reads_elsewhere(claim: Claim) -> Bools:
    """Which columns hold knowledge that is neither in the bars nor in the plain calendar.

    A function that looks values up in a file of its own gives the same ones however the bars are
    cut, so cutting them proves nothing. If it looks them up by date, the column changes when every
    date is moved by a whole cycle of the calendar, while a weekday or a month does not.
    """
    cycle = pd.DateOffset(years=CALENDAR_CYCLE_YEARS)
    index: pd.Index = dates_of(claim.bars) + cycle
    if claim.bars.index.nlevels > 1:
        index = pd.MultiIndex.from_arrays([index, claim.bars.index.get_level_values(1)])
    moved = claim.bars.set_axis(index)
    return _changed(claim, moved, claim.values) | _goes_by_row_number(claim)


def _goes_by_row_number(claim: Claim) -> Bools:
    """Without the first bar, such a column's steps land on other dates.

    Those of a running total or an expanding mean hardly change.
    """
    again = _tried(claim, part_of(claim.bars, slice(claim.stops[0], None)))
    if again is None:
        return np.ones(claim.values.shape[1], dtype=bool)
    later_half = claim.values.iloc[len(claim.values) // 2 :]
    slip = _steps(again.reindex(later_half.index) - later_half).abs().mean()
    allowed = SLIP_SHARE * _steps(later_half).abs().mean() + tolerance(claim.values.to_numpy())
    return np.asarray(slip > allowed)
