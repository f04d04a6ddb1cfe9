"""Calling a quant's function, and proving that its values use no later row."""

import traceback
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Floats, Rows
from updown.data.errors import CheckFailed, InputError
from updown.data.own_code import Copy, OwnCode

MAX_COLUMNS = 500
# Two ways of summing may round differently, by this share of a column's spread or of the value.
SPREAD_TOLERANCE, VALUE_TOLERANCE = 1e-9, 1e-13


def dates_of(bars: pd.DataFrame) -> pd.DatetimeIndex:
    """Each row's date, in one asset's bars or in a panel that is indexed by date and asset."""
    return pd.DatetimeIndex(bars.index.get_level_values(0))


def part_of(bars: pd.DataFrame, rows: slice) -> pd.DataFrame:
    """Some rows. A panel's index forgets the others, whose dates and assets it would give away."""
    part = bars.iloc[rows]
    is_panel = isinstance(part.index, pd.MultiIndex)
    return part.set_axis(part.index.remove_unused_levels()) if is_panel else part  # type: ignore[attr-defined]


class Function:
    """A fresh copy of a quant's function, which checks what comes back from each call.

    The function is called thousands of times, so only a copy that `warns` shows its warnings.
    """

    def __init__(self, code: OwnCode, warns: bool = False) -> None:
        self._code, self._warns = code, warns
        try:
            self.copy = Copy(code, afresh=True)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"the function {code.label} cannot be loaded: {self._describe(error)}. "
                "Write it as file.py:function or package.module:function."
            ) from error

    def __call__(self, bars: pd.DataFrame) -> pd.DataFrame:
        """The function's columns as floats. An infinite value, as from 1 / 0, is a gap."""
        own_copy = bars.copy().set_axis(bars.index.copy(deep=True))
        try:
            with self.copy.running(), warnings.catch_warnings(), np.errstate(all="ignore"):
                if not self._warns:
                    warnings.simplefilter("ignore")
                result = self.copy.value(own_copy)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"the function {self._code.label} failed on the {len(bars):,} bars up to "
                f"{dates_of(bars)[-1]:%Y-%m-%d}: {self._describe(error)}. It is given the columns "
                f"{', '.join(bars.columns)}."
            ) from error
        if isinstance(result, pd.Series):
            result = result.to_frame(self._code.name)
        if isinstance(result, pd.DataFrame) and isinstance(bars.index, pd.MultiIndex):
            result = _in_order_of(result, bars.index)
        if fault := _shape_fault(result, bars.index):
            raise InputError(f"the function {self._code.label} {fault}.")
        values = result.to_numpy(dtype=float, na_value=np.nan)
        values = np.where(np.isinf(values), np.nan, values)
        return pd.DataFrame(values, bars.index, [str(name) for name in result.columns])

    def _describe(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self._code.path)]
        place = f" (line {lines[-1]})" if lines else ""
        return f"{type(error).__name__}: {error}{place}"


def _in_order_of(result: pd.DataFrame, panel: pd.MultiIndex) -> pd.DataFrame:
    """A panel's rows may come back by asset, or with the gaps that `unstack` and `stack` add."""
    index = result.index
    if index.equals(panel) or set(index.names) != set(panel.names) or not index.is_unique:
        return result
    return result.reorder_levels(["date", "asset"]).reindex(panel)


def _shape_fault(result: object, dates: pd.Index) -> str | None:
    if not isinstance(result, pd.DataFrame):
        found = "nothing" if result is None else f"a value of type {type(result).__name__}"
        return f"returned {found}. Return pd.DataFrame({{name: values}}, index=bars.index)"
    if len(result) != len(dates):
        return (
            f"returned {len(result):,} rows for {len(dates):,} bars. Return a row for each date, "
            "with NaN where there is no value yet, and do not call dropna()"
        )
    if not result.index.equals(dates):
        return "returned rows that do not have the bars' dates, in order. Use index=bars.index"
    if not 0 < result.shape[1] <= MAX_COLUMNS:
        return f"returned {result.shape[1]:,} columns. Return from 1 to {MAX_COLUMNS}"
    names = [str(name) for name in result.columns]
    if len(set(names)) < len(names):
        return f"returned two columns called {max(names, key=names.count)}. Rename one"
    for name, kind in result.dtypes.items():
        if kind.kind not in "biuf" and not _holds_numbers(result[name]):
            return f"returned the column {name} as {kind}, not as numbers. Convert it or drop it"
    return None


def _holds_numbers(column: "pd.Series[Any]") -> bool:
    """Shifting a column of True and False gives one of plain objects, and that is common."""
    kinds = ("boolean", "integer", "floating", "mixed-integer-float", "empty")
    return column.dtype == object and pd.api.types.infer_dtype(column, skipna=True) in kinds


def tolerance(values: Floats) -> Floats:
    """For each column, the largest difference that is only rounding.

    It rests on the distance between the quartiles, which one huge value cannot widen.
    """
    quartiles = pd.DataFrame(values).quantile([0.25, 0.75]).fillna(0).to_numpy()
    return np.asarray(SPREAD_TOLERANCE * (quartiles[1] - quartiles[0]))


def differs(values: Floats, others: Floats, allowed: Floats) -> Bools:
    """Where two tables differ by more than rounding. A gap differs from any value."""
    is_near = np.abs(values - others) <= allowed + VALUE_TOLERANCE * np.abs(values)
    return np.asarray(~(is_near | (np.isnan(values) & np.isnan(others))))


@dataclass(frozen=True)
class Claim:
    """That each row of `values`, which `code` gave for all of `bars`, needs no later bar."""

    code: OwnCode
    bars: pd.DataFrame
    values: pd.DataFrame

    @cached_property
    def stops(self) -> Rows:
        """For each date in turn, the number of rows up to it. A panel has many rows to a date."""
        dates = dates_of(self.bars)
        return dates.searchsorted(dates.unique(), side="right")

    def prove(self, numbers: Rows) -> None:
        """End the data on each of these dates, and raise CheckFailed if an earlier value changes.

        date        close   next close   with the data ending on 2024-01-03
        2024-01-02  100     101          101
        2024-01-03  101     99           no value: the proof fails
        2024-01-04  99      -

        The function is a fresh copy and gets the shortest data first, so whatever it keeps
        between calls comes from the past.
        """
        function, allowed = Function(self.code), tolerance(self.values.to_numpy())
        with function.copy.running():
            for stop in np.sort(self.stops[numbers]):
                self._require_same(function(part_of(self.bars, slice(stop))), allowed)

    def _require_same(self, cut: pd.DataFrame, allowed: Floats) -> None:
        if difference := self._difference(cut, allowed):
            name, day, used, again = difference
            raise CheckFailed(
                f"The column “{name}” of {self.code.label} looks ahead. Its value on {day} is "
                f"{used} with later data, but {again} when the data ends on "
                f"{dates_of(cut)[-1]:%Y-%m-%d}. Compute each value from its own date and earlier "
                "ones, and keep nothing between calls."
            )

    def repeated(self) -> "Claim":
        """The claim after a second call with the same bars, which must give the same values.

        That call may open a file that the first one left behind.
        """
        function = Function(self.code)
        again = function(self.bars)
        if difference := self._difference(again, tolerance(self.values.to_numpy())):
            name, day, first, second = difference
            raise CheckFailed(
                f"The column “{name}” of {self.code.label} is not repeatable. Its value on {day} "
                f"was {first}, and then {second} for the same bars. Seed any random numbers "
                "inside the function."
            )
        return replace(self, code=function.copy.seen())

    def _difference(self, other: pd.DataFrame, allowed: Floats) -> tuple[str, str, str, str] | None:
        """The column, the date and both values of the newest difference, if there is one."""
        ours = self.values.to_numpy()[: len(other)]
        if not other.columns.equals(self.values.columns):
            other = other.reindex(columns=self.values.columns)
        theirs = other.to_numpy()
        is_different = differs(ours, theirs, allowed)
        if not is_different.any():
            return None
        row = np.flatnonzero(is_different.any(axis=1))[-1]
        column = is_different[row].argmax()
        day = f"{dates_of(other)[row]:%Y-%m-%d}"
        if isinstance(other.index, pd.MultiIndex):
            day += f" for {other.index[row][1]}"
        return other.columns[column], day, _shown(ours[row, column]), _shown(theirs[row, column])


def _shown(value: float) -> str:
    return "NaN" if np.isnan(value) else f"{value:.15g}"
