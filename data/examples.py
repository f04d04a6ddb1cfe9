"""Dated examples: what was known on each date, the outcome, and when that became known."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Days, Floats, days
from updown.data.assets import Asset, OutsideSeries
from updown.data.feature_sources import (
    BuiltInSet,
    FeatureColumn,
    FeatureSource,
    OutsideColumns,
    SuppliedColumns,
)
from updown.data.identity import Identity
from updown.data.notes import Frequency, Note
from updown.data.resampling import resample
from updown.data.targets import Target, default_target


@dataclass(frozen=True)
class Recipe:
    """How an asset's rows become examples. Without a `target`, the asset's own is taken."""

    horizon: int = 1
    frequency: Frequency | None = None
    feature_set: str = "relative"
    more_sources: tuple[FeatureSource, ...] = ()
    target: Target | None = None

    @property
    def sources(self) -> tuple[FeatureSource, ...]:
        """Every source of features, in the order of their columns."""
        own = (BuiltInSet(self.feature_set), SuppliedColumns(), OutsideColumns())
        return (*own, *self.more_sources)


@dataclass(frozen=True)
class Examples:
    """One row for each decision date: its features `x`, and the fields of its `Outcomes`.

    `start` and `source_rows` describe the data that the examples rest on, the features' warm-up
    included. `identity` is what the target and the feature sources tell the ledger.
    """

    frequency: Frequency
    dates: Days
    x: Floats
    columns: tuple[FeatureColumn, ...]
    label: Floats
    known_on: Days
    move: Floats | None
    last_move: Floats
    span: int
    up_means: str
    identity: Identity
    start: date | None
    source_rows: int
    notes: tuple[Note, ...]

    def known_by(self, day: np.datetime64) -> Bools:
        """Which rows had a known outcome at the close of `day`."""
        return np.asarray((self.known_on <= day) & ~np.isnan(self.label))


def build_examples(source: Asset, series: Sequence[OutsideSeries], recipe: Recipe) -> Examples:
    """The examples of one asset, from the first date on which every feature has a value."""
    asset = resample(source, recipe.frequency)
    index = pd.DatetimeIndex(asset.prices.index)
    target = recipe.target or default_target(asset.kind, recipe.horizon)
    outcomes = target.outcomes(asset, series)
    parts = [each.features(asset, series) for each in recipe.sources]
    columns = [column for part in parts for column in part.columns]
    notes = [*asset.notes, *(note for part in parts for note in part.notes)]
    identity = outcomes.identity | {k: v for part in parts for k, v in part.identity.items()}

    x = np.column_stack([values for part in parts for values in part.values])
    complete = np.flatnonzero(~np.isnan(x).any(axis=1))
    first = int(complete[0]) if len(complete) else len(x)
    unused = max(0, first - max(part.warm_up for part in parts))
    if unused:
        late = columns[int(np.isnan(x).sum(axis=0).argmax())].name
        message = f"The first {unused:,} rows were left out, since {late} was not yet known."
        notes.append(Note("late-start", message, unused))
    return Examples(
        frequency=asset.frequency,
        dates=days(index)[first:],
        x=np.ascontiguousarray(x[first:]),
        columns=tuple(columns),
        label=outcomes.label[first:],
        known_on=outcomes.known_on[first:],
        move=None if outcomes.move is None else outcomes.move[first:],
        last_move=outcomes.last_move[first:],
        span=outcomes.span,
        up_means=outcomes.meaning,
        identity=identity,
        start=index[unused].date() if unused < len(index) else None,
        source_rows=len(index) - unused,
        notes=tuple(notes),
    )
