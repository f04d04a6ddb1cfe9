"""Where the models' inputs come from. Each source gives columns as known on each date."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np
import pandas as pd

from updown.data.arrays import Days, Floats
from updown.data.assets import Asset, OutsideSeries, Shake, supplied_columns, supplied_names
from updown.data.causality import Claim
from updown.data.identity import Identity
from updown.data.last_bar_columns import moves_with_last_bar
from updown.data.notes import Note, counted
from updown.data.outside import as_known, staleness
from updown.data.price_features import WARM_UP, price_features
from updown.data.series_pace import change_since_last_decision


@dataclass(frozen=True)
class FeatureColumn:
    """One input of the models.

    A `supplied` column rests on dates that were stated, so it cannot be audited. One that
    `reads_last_bar` changes with the asset's own bar of the decision date. `series` names the
    outside series that it comes from, and `function` the own function, if any. One that
    `compares_assets` has one scale for all of them.
    """

    name: str
    definition: str
    supplied: bool
    reads_last_bar: bool = False
    series: str | None = None
    function: str | None = None
    compares_assets: bool = False


@dataclass(frozen=True)
class Features:
    """What one source gives. `values` holds an array for each column, over the asset's dates.

    In the first `warm_up` rows, no source need have a value. In the first `look_back` rows, this
    one need not. `identity` is for the ledger, and `claims` must be proved causal before any fit.
    """

    columns: list[FeatureColumn]
    values: list[Floats]
    identity: Identity = field(default_factory=dict)
    warm_up: int = 0
    notes: list[Note] = field(default_factory=list)
    claims: tuple[Claim, ...] = ()
    look_back: int = 0


class FeatureSource(Protocol):
    """Anything that gives the models columns."""

    def features(self, asset: Asset, series: Sequence[OutsideSeries]) -> Features:
        """The columns as known on each of the asset's dates."""


@dataclass(frozen=True)
class BuiltInSet:
    """One of updown's own sets of features, as far as the asset has the prices for it."""

    name: str

    def features(self, asset: Asset, series: Sequence[OutsideSeries]) -> Features:
        """The columns as known on each of the asset's dates."""
        if "close" not in asset.prices:
            return Features([], [])
        found = price_features(asset.prices, self.name)
        columns = [
            FeatureColumn(feature.name, feature.definition, supplied=False, reads_last_bar=True)
            for feature, _ in found
        ]
        values = [values for _, values in found]
        return Features(columns, values, {"set": self.name}, WARM_UP if found else 0)


@dataclass(frozen=True)
class WorkedOut:
    """One asset's part, on its `dates`, of features that were worked out over all the assets."""

    dates: Days
    part: Features

    def features(self, asset: Asset, series: Sequence[OutsideSeries]) -> Features:
        """The columns as known on each of the asset's dates."""
        return self.part

    def rewritten_after(self, cutoff: pd.Timestamp, shake: Shake) -> Self:
        """The part with other values after `cutoff`. The audit across assets works it out anew."""
        row = self.dates.searchsorted(np.datetime64(cutoff.date()), side="right")
        values = [np.concatenate([each[:row], shake(each[row:])]) for each in self.part.values]
        return replace(self, part=replace(self.part, values=values))


class SuppliedColumns:
    """The columns that came ready-made in the asset's file. A gap repeats the value before."""

    def features(self, asset: Asset, series: Sequence[OutsideSeries]) -> Features:
        """The columns as known on each of the asset's dates."""
        if not supplied_names(asset.rows):
            return Features([], [])
        frame = supplied_columns(asset.rows)
        definition = f"Supplied in the {'table' if asset.kind == 'table' else 'price file'}"
        columns = [
            FeatureColumn(name, definition, True, moves_with_last_bar(frame[name], asset))
            for name in frame.columns
        ]
        return Features(columns, list(frame.ffill().to_numpy(dtype=float).T))


@dataclass(frozen=True)
class OutsideColumns:
    """The newest value and change of each outside series.

    Unless `at_study_pace`, a change spans one of the series' own periods, as in runs of format 1.
    """

    at_study_pace: bool = True

    def features(self, asset: Asset, series: Sequence[OutsideSeries]) -> Features:
        """The columns as known on each of the asset's dates."""
        if not series:
            return Features([], [])
        dates, columns, values, notes = series_dates(asset), [], [], []
        if asset.days_in_doubt:
            message = (
                f"Outside series were joined as of {counted(asset.days_in_doubt, 'day')} before "
                "each bar's date, since the file does not show on which day each close was taken."
            )
            notes.append(Note("series-held-back", message))
        for outside in series:
            known = as_known(outside, dates)
            if self.at_study_pace:
                known["change"] = change_since_last_decision(outside, dates)
            for part, definition in _definitions(outside).items():
                name = f"{outside.name}_{part}"
                columns.append(FeatureColumn(name, definition, True, series=outside.name))
                values.append(known[part].ffill().to_numpy(dtype=float))
            stale = staleness(outside, pd.DatetimeIndex(asset.prices.index))
            notes += [
                replace(note, message=f"The series {outside.name}: {note.message}")
                for note in outside.notes
            ]
            notes += filter(None, [stale])
        return Features(columns, values, notes=notes)


def _definitions(series: OutsideSeries) -> dict[str, str]:
    """Only vintages show what was published. A plain file holds today's values."""
    source = "as published by that date"
    if not series.has_vintages:
        source = "as in the file today, after the stated lag"
    return {
        "level": f"Newest value of {series.name}, {source}",
        "change": f"Change in {series.name} since the previous decision, or else its last change",
    }


def series_dates(asset: Asset) -> pd.DatetimeIndex:
    """The days as of which outside series are joined: the earliest that each close can be from."""
    return pd.DatetimeIndex(asset.prices.index) - pd.Timedelta(days=asset.days_in_doubt)
