"""Market data files, read as people export them."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from data.assets import Asset, OutsideSeries, Prices, ReadOptions, Table
from data.notes import Frequency


@dataclass(frozen=True)
class Reading:
    assets: tuple[Asset, ...]
    unreadable: dict[str, str]


def _frame(path: Path, as_of: date | None) -> tuple[pd.DataFrame, Frequency]:
    frame = pd.read_csv(path, index_col=0, parse_dates=True, float_precision="round_trip")
    frame = frame.rename_axis("date").sort_index()
    step = np.median(np.diff(frame.index.to_numpy("datetime64[D]")).astype(int))
    frequency: Frequency = "daily" if step < 5 else "weekly" if step < 20 else "monthly"
    return frame if as_of is None else frame[frame.index <= pd.Timestamp(as_of)], frequency


def read_assets(path: Path, options: ReadOptions, as_of: date | None = None) -> Reading:
    frame, frequency = _frame(path, as_of)
    name = options.name or path.stem
    if options.label is None:
        frame = frame.rename(columns=str.lower).dropna(subset="close")
        bars = frame[[role for role in ("open", "high", "low", "close") if role in frame]]
        return Reading((Prices(name, frequency, bars.astype(float)),), {})
    label = frame.pop(options.label).astype(float)
    column = options.known_on or "label_known_on"
    if column in frame:
        known = pd.to_datetime(frame.pop(column))
    else:
        known = frame.index.to_series().shift(-(options.horizon or 1))
    known = known.where(label.notna() & (known <= pd.Timestamp(as_of or date.max)))
    table = Table(name, frequency, frame.astype(float), label.where(known.notna()), known)
    return Reading((table,), {})


def read_series(
    path: Path,
    options: ReadOptions,
    *,
    lag_days: int | None,
    before_close: bool,
    as_of: date | None,
) -> OutsideSeries:
    frame, frequency = _frame(path, as_of)
    period = pd.DatetimeIndex(frame.index)
    if frequency == "monthly":
        period += pd.offsets.MonthEnd(0)
    usable = period + pd.Timedelta(days=(lag_days or 0) + (not before_close))
    values = frame.iloc[:, -1].to_numpy(float)
    releases = pd.DataFrame({"period": period, "usable_from": usable, "value": values})
    return OutsideSeries(options.name or path.stem, releases, has_vintages=False)
