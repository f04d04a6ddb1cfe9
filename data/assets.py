"""What the readers hand to the rest of the product."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd

from updown.data.arrays import Floats, floats
from updown.data.direction import label_of
from updown.data.notes import Frequency, Note

AssetKind = Literal["prices", "table"]
PRICE_COLUMNS = ("open", "high", "low", "close")
SUPPLIED_PREFIX = "x:"
PAYOUT, SWITCH = MARK_COLUMNS = ("payout", "split_or_roll")
# Gives other values of the same shape. The future audit uses one to rewrite later data.
Shake = Callable[[Floats], Floats]


def supplied_names(rows: pd.DataFrame) -> list[str]:
    """The columns of an asset's `rows` that came ready-made."""
    return [name for name in rows.columns.tolist() if name.startswith(SUPPLIED_PREFIX)]


def supplied_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """Those columns, under their own names."""
    return rows[supplied_names(rows)].rename(
        columns=lambda name: name.removeprefix(SUPPLIED_PREFIX)
    )


def in_order(bars: pd.DataFrame) -> pd.DataFrame:
    """Made-up bars with each high and low moved outward, so that they could be real."""
    prices, bars = [floats(bars[name]) for name in PRICE_COLUMNS if name in bars], bars.copy()
    for name, end in (("high", np.fmax), ("low", np.fmin)):
        if name in bars:
            bars[name] = np.where(bars[name].isna(), np.nan, end.reduce(prices))
    return bars


def _shaken_after(frame: pd.DataFrame, cutoff: pd.Timestamp, shake: Shake) -> pd.DataFrame:
    row, values = frame.index.searchsorted(cutoff, side="right"), frame.to_numpy(float, copy=True)
    values[row:] = shake(values[row:])
    return pd.DataFrame(values, frame.index, frame.columns, copy=False)


@dataclass(frozen=True)
class ReadOptions:
    """What a user may say about a file. Every field is also a study key and a flag."""

    name: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    label: str | None = None
    known_on: str | None = None
    horizon: int | None = None
    dated: Literal["start", "end"] | None = None
    returns: Literal["percent", "fraction"] | None = None
    features: tuple[str, ...] = ()


@dataclass(frozen=True)
class AsFiled:
    """What a price file says beyond its bars. Only outside calls and a paper's wording use it.

    `ticker` is the name that the file itself gives. `stamps` holds each bar's date and time as
    written, if they have times. Each column of `scales` turns the adjusted close into a close
    that a price forecast may have been made against.
    """

    ticker: str = ""
    stamps: "pd.Series[pd.Timestamp] | None" = None
    scales: pd.DataFrame | None = None
    is_yield: bool = False
    delisting_return: float | None = None


@dataclass(frozen=True)
class Prices:
    """One asset's cleaned bars, oldest first, indexed by the date on which each close was known.

    `bars` has a float `close` with no gap, adjusted where the file allows, and those of `open`,
    `high`, `low` and `volume` that the file has a column for. Their gaps stay NaN: the features
    fill them, so that the future audit covers the filling. Columns that the study supplies as
    features have `SUPPLIED_PREFIX` before their names.

    Where the file marks them, `MARK_COLUMNS` say what happened since the row before: the payouts
    as a share of the close before each, and the number of splits and changes of contract.

    `days_in_doubt` is how much earlier the closes may really have been taken, where the file's
    dates do not settle it. Outside series are joined as of that earlier day.
    """

    kind: ClassVar[AssetKind] = "prices"

    name: str
    frequency: Frequency
    bars: pd.DataFrame
    notes: tuple[Note, ...] = ()
    days_in_doubt: int = 0
    filed: AsFiled = AsFiled()

    @property
    def rows(self) -> pd.DataFrame:
        """All that is known about the asset, one row for each date, as a run saves it."""
        return self.bars

    def with_rows(self, rows: pd.DataFrame) -> Self:
        """The same asset over other `rows`."""
        return replace(self, bars=rows)

    @property
    def prices(self) -> pd.DataFrame:
        """Those of the open, high, low and close that the asset has."""
        names = [name for name in self.bars.columns.tolist() if name in PRICE_COLUMNS]
        return self.bars if len(names) == self.bars.shape[1] else self.bars[names]

    @property
    def next_direction(self) -> "pd.Series[float]":
        """1 on each date after which the asset went up, else 0. Unknown ones are left out."""
        return pd.Series(label_of(np.diff(floats(self.bars["close"]))), self.bars.index[:-1])

    @property
    def last_known(self) -> pd.Timestamp:
        """The last date on which anything about the asset became known."""
        return pd.DatetimeIndex(self.bars.index)[-1]

    def rewritten_after(self, cutoff: pd.Timestamp, shake: Shake) -> Self:
        """The asset with other values for all that was unknown on `cutoff`."""
        bars, later = _shaken_after(self.bars, cutoff, shake), self.bars.index > cutoff
        if "high" in bars or "low" in bars:
            bars.loc[later] = in_order(bars.loc[later])
        return replace(self, bars=bars)

    def before(self, day: pd.Timestamp) -> Self:
        """The asset with nothing that became known on `day` or later."""
        return replace(self, bars=self.bars[self.bars.index < day])


@dataclass(frozen=True)
class Table:
    """Ready-made examples, oldest first. All three parts share one index of decision dates.

    `features` are floats with NaN for gaps, `label` is 1.0, 0.0 or NaN while unknown, and
    `known_on` is the date on which the label became known, or NaT. It answers the same questions
    as `Prices`, so that the rest of the product need not ask which of the two it has.
    """

    kind: ClassVar[AssetKind] = "table"
    days_in_doubt: ClassVar[int] = 0

    name: str
    frequency: Frequency
    features: pd.DataFrame
    label: "pd.Series[float]"
    known_on: "pd.Series[pd.Timestamp]"
    notes: tuple[Note, ...] = ()

    @property
    def rows(self) -> pd.DataFrame:
        """All that is known about the asset, one row for each date, as a run saves it."""
        features = self.features.add_prefix(SUPPLIED_PREFIX)
        return features.assign(label=self.label, label_known_on=self.known_on)

    def with_rows(self, rows: pd.DataFrame) -> Self:
        """The same asset over other `rows`."""
        features = supplied_columns(rows)
        return replace(
            self, features=features, label=rows["label"], known_on=rows["label_known_on"]
        )

    @property
    def prices(self) -> pd.DataFrame:
        """A table has dates, but no column of prices."""
        return self.features[[]]

    @property
    def next_direction(self) -> "pd.Series[float]":
        """1 on each date whose outcome was up, else 0. Unknown ones are left out."""
        return self.label.dropna()

    @property
    def last_known(self) -> pd.Timestamp:
        """The last date on which anything about the asset became known."""
        settled = self.known_on[self.label.notna()].dropna()
        return pd.DatetimeIndex([self.features.index[-1], *settled.nlargest(1)]).max()

    def rewritten_after(self, cutoff: pd.Timestamp, shake: Shake) -> Self:
        """The asset with other values for all that was unknown on `cutoff`."""
        label = self.label.where(self.known_on <= cutoff, 1 - self.label)
        return replace(self, features=_shaken_after(self.features, cutoff, shake), label=label)

    def before(self, day: pd.Timestamp) -> Self:
        """The asset with nothing that became known on `day` or later."""
        rows = self.rows.assign(label=self.label.where(self.known_on < day))
        return self.with_rows(rows[rows.index < day])


@dataclass(frozen=True)
class OutsideSeries:
    """An extra predictor as a list of releases.

    `releases` has the columns `period`, `usable_from` (the first decision date that may see the
    release) and `value`. A revision is a later release for the same period. `header` is what
    the file calls the values.
    """

    name: str
    releases: pd.DataFrame
    has_vintages: bool
    notes: tuple[Note, ...] = ()
    header: str = ""

    def rewritten_after(self, cutoff: pd.Timestamp, shake: Shake) -> Self:
        """The series with other values for all that was unknown on `cutoff`."""
        releases = self.releases.copy()
        later = releases["usable_from"] > cutoff
        releases.loc[later, "value"] = shake(releases["value"][later].to_numpy())
        return replace(self, releases=releases)

    def before(self, day: pd.Timestamp) -> Self:
        """The series with nothing that became known on `day` or later."""
        return replace(self, releases=self.releases[self.releases["usable_from"] < day])


Asset = Prices | Table
