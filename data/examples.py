"""Dated examples: what was known on each date, the outcome, and when that became known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from updown.data.arrays import DAY, Bools, Days, Floats, Rows, days, held_once, row_numbers
from updown.data.assets import Asset, OutsideSeries, Shake, supplied_columns
from updown.data.causality import Claim
from updown.data.feature_sources import (
    BuiltInSet,
    FeatureColumn,
    FeatureSource,
    OutsideColumns,
    SuppliedColumns,
    WorkedOut,
)
from updown.data.identity import Identity
from updown.data.notes import ABOUT_THE_RANGE, Frequency, Note
from updown.data.targets import Target, default_target


@dataclass(frozen=True)
class Recipe:
    """How an asset's rows become examples. Without a `target`, the asset's own is taken.

    `up_means` is what a table's author says that its label means. `built_in` takes the place of
    the `feature_set`.
    """

    horizon: int = 1
    frequency: Frequency | None = None
    feature_set: str = "relative"
    more_sources: tuple[FeatureSource, ...] = ()
    target: Target | None = None
    series_at_study_pace: bool = True
    up_means: str | None = None
    built_in: FeatureSource | None = None

    @property
    def sources(self) -> tuple[FeatureSource, ...]:
        """Every source of features, in the order of their columns."""
        outside = OutsideColumns(self.series_at_study_pace)
        built_in = self.built_in or BuiltInSet(self.feature_set)
        return (built_in, SuppliedColumns(), outside, *self.more_sources)

    def target_for(self, asset: Asset) -> Target:
        """What this asset is asked."""
        return self.target or default_target(asset.kind, self.horizon, self.up_means)

    def decision_bars(self, asset: Asset) -> Asset:
        """The asset with one row for each decision date. The examples are its last rows."""
        return self.target_for(asset).decision_bars(asset, self.frequency)

    def rewritten_after(self, cutoff: pd.Timestamp, shake: Shake) -> Self:
        """The recipe with other values for any data of its own that was unknown on `cutoff`."""

        def rewritten(source: FeatureSource) -> FeatureSource:
            return (
                source.rewritten_after(cutoff, shake) if isinstance(source, WorkedOut) else source
            )

        return replace(
            self,
            target=self.target and self.target.rewritten_after(cutoff, shake),
            built_in=self.built_in and rewritten(self.built_in),
            more_sources=tuple(map(rewritten, self.more_sources)),
        )


@dataclass(frozen=True)
class Examples:
    """One row for each decision date: its features `x`, and the fields of its `Outcomes`.

    `start` and `source_rows` describe the data that the examples rest on, the features' warm-up
    included. `identity` is what the target and the feature sources tell the ledger, and
    `claims` are the values of own functions, which must be proved causal before any fit.
    `recipe` is how they were made, so that they can be made again from other data.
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
    claims: tuple[Claim, ...] = ()
    benchmark_move: Floats | None = None
    recipe: Recipe = Recipe()

    def known_by(self, day: np.datetime64) -> Bools:
        """Which rows had a known outcome at the close of `day`."""
        return np.asarray((self.known_on <= day) & ~np.isnan(self.label))

    def rows_known_by(self, day: np.datetime64) -> Rows:
        """The numbers of those rows. Where outcomes come in order, all days share one array."""
        rows, known_on, is_in_order = self._settled
        return rows[: known_on.searchsorted(day, "right")] if is_in_order else rows[known_on <= day]

    def last_known_on(self, rows: Rows) -> "np.datetime64[date]":
        """When the last of these rows' outcomes became known. They are known, and in order."""
        day: np.datetime64[date] = (
            self.known_on[rows[-1]] if self._settled[2] else self.known_on[rows].max()
        )
        return day

    @cached_property
    def _settled(self) -> tuple[Rows, Days, bool]:
        rows = np.flatnonzero(~np.isnan(self.label) & ~np.isnat(self.known_on))
        if len(rows) and rows[-1] < len(rows):  # With none left out, no copy is needed.
            rows, known_on = row_numbers(len(self.label))[: len(rows)], self.known_on[: len(rows)]
        else:
            known_on = self.known_on[rows]
        return rows, known_on, bool((known_on[1:] >= known_on[:-1]).all())

    def before(self, day: date) -> Self:
        """The examples with nothing that became known on `day` or later."""
        rows = slice(int(np.searchsorted(self.dates, np.datetime64(day))))
        is_known = self.known_by(np.datetime64(day) - DAY)
        return replace(
            self,
            dates=self.dates[rows],
            x=self.x[rows],
            label=np.where(is_known, self.label, np.nan)[rows],
            known_on=self.known_on[rows],
            move=None if self.move is None else np.where(is_known, self.move, np.nan)[rows],
            last_move=self.last_move[rows],
            benchmark_move=_part(self.benchmark_move, rows),
        )


def build_examples(source: Asset, series: Sequence[OutsideSeries], recipe: Recipe) -> Examples:
    """The examples of one asset, from the first date on which every feature has a value."""
    asset = recipe.decision_bars(source)
    index = pd.DatetimeIndex(asset.prices.index)
    outcomes = recipe.target_for(asset).outcomes(asset, series)
    parts = [each.features(asset, series) for each in recipe.sources]
    columns = _named_apart([column for part in parts for column in part.columns])
    if outcomes.compares_assets:
        columns = [replace(column, compares_assets=True) for column in columns]
    notes = [*asset.notes, *(note for part in parts for note in part.notes)]
    if recipe.feature_set == "none" and not recipe.more_sources:
        notes = [note for note in notes if note.code not in ABOUT_THE_RANGE]
    if columns and not any(column.function for column in columns):
        notes += _unused_volume(source)

    x = np.column_stack([np.empty((len(index), 0)), *(v for part in parts for v in part.values)])
    # Gaps repeat the value before, so a column lacks values only at its start.
    waits = np.array([np.isnan(values).sum() for part in parts for values in part.values], int)
    first, warm_up = int(waits.max(initial=0)), max(part.warm_up for part in parts)
    overdue = waits - [max(warm_up, part.look_back) for part in parts for _ in part.columns]
    unused = int(overdue.max(initial=0))
    if unused:
        late = int(overdue.argmax())
        notes.append(_late_start(columns[late], int(waits[late]), index, unused))
    return Examples(
        frequency=asset.frequency,
        dates=held_once(days(index)[first:]),
        x=np.ascontiguousarray(x[first:]),
        columns=tuple(columns),
        label=outcomes.label[first:],
        known_on=held_once(outcomes.known_on[first:]),
        move=_part(outcomes.move, slice(first, None)),
        last_move=outcomes.last_move[first:],
        span=outcomes.span,
        up_means=outcomes.meaning,
        identity=_joined([outcomes.identity, *(part.identity for part in parts)]),
        start=index[unused].date() if unused < len(index) else None,
        source_rows=len(index) - unused,
        notes=tuple(notes),
        claims=tuple(claim for part in parts for claim in part.claims),
        benchmark_move=_part(outcomes.benchmark_move, slice(first, None)),
        recipe=recipe,
    )


def _part(values: Floats | None, rows: slice) -> Floats | None:
    return None if values is None else values[rows]


def _joined(identities: list[Identity]) -> Identity:
    """Where two sources use one key, as two own functions do, it holds both values."""
    joined: Identity = {}
    for identity in identities:
        for key, value in identity.items():
            joined[key] = f"{joined[key]}, {value}" if key in joined else value
    return joined


def _named_apart(columns: list[FeatureColumn]) -> list[FeatureColumn]:
    """A quant's `momentum` beside the built-in one becomes `momentum (2)`."""
    named: dict[str, FeatureColumn] = {}
    for column in columns:
        name, number = column.name, 1
        while name in named:
            number += 1
            name = f"{column.name} ({number})"
        named[name] = replace(column, name=name)
    return list(named.values())


def _unused_volume(asset: Asset) -> list[Note]:
    """The volume is read for own functions. No built-in feature uses it, so say so."""
    if "volume" not in asset.rows:
        return []
    if any(each.equals(asset.rows["volume"]) for _, each in supplied_columns(asset.rows).items()):
        return []
    message = (
        "The models were not given the volume. To use it, name its column in features = [...], "
        "or read it in an own function."
    )
    return [Note("unused-volume", message)]


def _late_start(late: FeatureColumn, wait: int, index: pd.DatetimeIndex, unused: int) -> Note:
    """Names what began last, and so cost every other column its first rows."""
    cause = f"the series {late.series}" if late.series else f"the column {late.name}"
    until = f"until {index[wait]:%Y-%m-%d}" if wait < len(index) else "on any of their dates"
    lost = f"The first {unused:,} of {len(index):,} rows were left out"
    return Note("late-start", f"{lost}, since {cause} is not known {until}.", unused)
