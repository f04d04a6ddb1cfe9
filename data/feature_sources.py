"""Where the models' inputs come from. Each source gives columns as known on each date."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import pandas as pd

from updown.data.arrays import Floats
from updown.data.assets import Asset, OutsideSeries, supplied_columns
from updown.data.identity import Identity
from updown.data.notes import Note, counted
from updown.data.outside import as_known, staleness
from updown.data.price_features import WARM_UP, price_features


@dataclass(frozen=True)
class FeatureColumn:
    """One input of the models.

    A `supplied` column was not computed here, so its dates cannot be audited. One that
    `reads_last_bar` changes with the asset's own bar of the decision date. `series` names the
    outside series that it comes from, and `function` the own function, if any.
    """

    name: str
    definition: str
    supplied: bool
    reads_last_bar: bool = False
    series: str | None = None
    function: str | None = None


@dataclass(frozen=True)
class Features:
    """What one source gives. `values` holds an array for each column, over the asset's dates.

    The first `warm_up` rows are expected to have no value. `identity` is for the ledger.
    """

    columns: list[FeatureColumn]
    values: list[Floats]
    identity: Identity = field(default_factory=dict)
    warm_up: int = 0
    notes: list[Note] = field(default_factory=list)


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
        found = price_features(asset.prices, self.name)
        if not found:
            return Features([], [])
        columns = [
            FeatureColumn(feature.name, feature.definition, supplied=False, reads_last_bar=True)
            for feature, _ in found
        ]
        return Features(columns, [values for _, values in found], {"set": self.name}, WARM_UP)


class SuppliedColumns:
    """The columns that came ready-made in the asset's file. A gap repeats the value before."""

    def features(self, asset: Asset, series: Sequence[OutsideSeries]) -> Features:
        """The columns as known on each of the asset's dates."""
        frame = supplied_columns(asset.rows)
        columns = [FeatureColumn(name, "Supplied in the table", True) for name in frame.columns]
        return Features(columns, list(frame.ffill().to_numpy(dtype=float).T))


class OutsideColumns:
    """The newest value and change of each outside series."""

    def features(self, asset: Asset, series: Sequence[OutsideSeries]) -> Features:
        """The columns as known on each of the asset's dates."""
        dates, doubt = pd.DatetimeIndex(asset.prices.index), asset.days_in_doubt
        columns, values, notes = [], [], []
        if series and doubt:
            message = (
                f"Outside series were joined as of {counted(doubt, 'day')} before each bar's "
                "date, since the file does not show on which day each close was taken."
            )
            notes.append(Note("series-held-back", message))
        for outside in series:
            known = as_known(outside, dates - pd.Timedelta(days=doubt))
            for part, meaning in (("level", "Newest value"), ("change", "Newest change")):
                definition = f"{meaning} of {outside.name}, as published by that date"
                name = f"{outside.name}_{part}"
                columns.append(FeatureColumn(name, definition, True, series=outside.name))
                values.append(known[part].ffill().to_numpy(dtype=float))
            notes += [*outside.notes, *filter(None, [staleness(outside, dates)])]
        return Features(columns, values, notes=notes)
