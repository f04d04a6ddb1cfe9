"""Dated examples: what was known on each date, the outcome, and when that became known."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Days, Floats, days
from updown.data.assets import Asset, OutsideSeries, Prices, Table
from updown.data.features import WARM_UP, price_features, ratio
from updown.data.notes import Frequency, Note, counted
from updown.data.outside import as_known, staleness
from updown.data.resampling import resample
from updown.data.spacing import holes


@dataclass(frozen=True)
class Recipe:
    """How an asset's rows become examples."""

    horizon: int = 1
    frequency: Frequency | None = None
    feature_set: str = "relative"


@dataclass(frozen=True)
class Column:
    """A `supplied` column was not computed here, so its dates cannot be audited."""

    name: str
    definition: str
    supplied: bool


@dataclass(frozen=True)
class Examples:
    """`label` is 1, 0 or NaN while unknown; `move` is the return behind it, where there is one.

    `span` is the number of rows that a label covers. `start` and `source_rows` describe the data
    that the examples rest on, the features' warm-up included.
    """

    frequency: Frequency
    dates: Days
    x: Floats
    columns: tuple[Column, ...]
    label: Floats
    known_on: Days
    move: Floats | None
    span: int
    start: date | None
    source_rows: int
    notes: tuple[Note, ...]

    def known_by(self, day: np.datetime64) -> Bools:
        return np.asarray((self.known_on <= day) & ~np.isnan(self.label))


def _outcomes(prices: Prices, horizon: int) -> tuple[Floats, Floats, Days]:
    """Label, move and known-on date. A flat close is not up, and no label spans a hole.

    date        close   label  known on
    2024-01-02  100     1      2024-01-03
    2024-01-03  101     0      2024-01-04
    2024-01-04  101     -      -
    """
    dates, close = days(prices.bars.index), prices.bars["close"].to_numpy()
    holes_before = np.concatenate([[0], np.cumsum(holes(dates, prices.frequency))])
    rows = np.arange(len(dates) - horizon)
    rows = rows[holes_before[rows + horizon] == holes_before[rows]]
    change = np.full(len(dates), np.nan)
    change[rows] = close[rows + horizon] - close[rows]
    known_on = np.full(len(dates), np.datetime64("NaT", "D"))
    known_on[rows] = dates[rows + horizon]
    return np.where(np.isnan(change), np.nan, change > 0), ratio(change, close), known_on


def _table_span(dates: Days, known_on: Days) -> int:
    """The span that nine labels in ten stay within, so that one late label does not set it."""
    dated = np.flatnonzero(~np.isnat(known_on))
    spans = np.searchsorted(dates, known_on[dated]) - dated
    return max(1, int(np.quantile(spans, 0.9, method="higher"))) if len(dated) else 1


def build_examples(source: Asset, series: Sequence[OutsideSeries], recipe: Recipe) -> Examples:
    asset = resample(source, recipe.frequency)
    move: Floats | None = None
    if isinstance(asset, Table):
        index, warm_up = pd.DatetimeIndex(asset.features.index), 0
        columns = [Column(str(name), "Supplied in the table", True) for name in asset.features]
        values = list(asset.features.ffill().to_numpy(dtype=float).T)
        label, known_on = np.asarray(asset.label, dtype=np.float64), days(asset.known_on)
        span = _table_span(days(index), known_on)
    else:
        index, warm_up, span = pd.DatetimeIndex(asset.bars.index), WARM_UP, recipe.horizon
        features = price_features(asset.bars, recipe.feature_set)
        columns = [Column(feature.name, feature.definition, False) for feature, _ in features]
        values = [column for _, column in features]
        label, move, known_on = _outcomes(asset, recipe.horizon)

    notes = list(asset.notes)
    doubt = asset.days_in_doubt if isinstance(asset, Prices) else 0
    if series and doubt:
        message = (
            f"Outside series were joined as of {counted(doubt, 'day')} before each bar's "
            "date, since the file does not show on which day each close was taken."
        )
        notes.append(Note("series-held-back", message))
    for outside in series:
        known = as_known(outside, index - pd.Timedelta(days=doubt))
        for part, meaning in (("level", "Newest value"), ("change", "Newest change")):
            definition = f"{meaning} of {outside.name}, as published by that date"
            columns.append(Column(f"{outside.name}_{part}", definition, True))
            values.append(known[part].ffill().to_numpy(dtype=float))
        notes += [*outside.notes, *filter(None, [staleness(outside, index)])]

    x = np.column_stack(values)
    complete = np.flatnonzero(~np.isnan(x).any(axis=1))
    first = int(complete[0]) if len(complete) else len(x)
    unused = max(0, first - warm_up)
    if unused:
        late = columns[int(np.isnan(x).sum(axis=0).argmax())].name
        message = f"The first {unused:,} rows were left out, since {late} was not yet known."
        notes.append(Note("late-start", message, unused))
    return Examples(
        frequency=asset.frequency,
        dates=days(index)[first:],
        x=np.ascontiguousarray(x[first:]),
        columns=tuple(columns),
        label=label[first:],
        known_on=known_on[first:],
        move=None if move is None else move[first:],
        span=span,
        start=index[unused].date() if unused < len(index) else None,
        source_rows=len(index) - unused,
        notes=tuple(notes),
    )
