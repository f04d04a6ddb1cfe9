"""A quant's own function from bars to columns, as a source of features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from updown.data import dependence
from updown.data.arrays import days
from updown.data.assets import Asset, OutsideSeries, supplied_columns
from updown.data.causality import Claim, Function, dates_of
from updown.data.errors import InputError
from updown.data.feature_sources import FeatureColumn, Features, series_dates
from updown.data.last_bar_columns import moves_with_last_bar
from updown.data.notes import Note, counted
from updown.data.outside import as_known
from updown.data.own_code import OwnCode
from updown.data.reading.remarks import all_cases

BAR_COLUMNS = ("open", "high", "low", "close", "volume", "benchmark")


class EmptyColumn(InputError):
    """An own function gave a column with no value on any date that it was shown."""


@dataclass(frozen=True)
class OwnFunction:
    """The function is shown no bar from `closed_from` on, and later rows repeat its last values."""

    code: OwnCode
    closed_from: date | None = None

    def features(self, asset: Asset, series: Sequence[OutsideSeries]) -> Features:
        """The columns as known on each of the asset's dates. A gap repeats the value before."""
        bars = bars_for(asset, series)
        if self.closed_from:
            bars = bars[bars.index < pd.Timestamp(self.closed_from)]
        if bars.empty:
            return Features([], [])
        claim = claim_of(self.code, bars)
        columns = columns_of(claim, asset, [each.name for each in series])
        return replace(features_of(claim, columns, asset), claims=(claim,))


def claim_of(code: OwnCode, bars: pd.DataFrame) -> Claim:
    """The function's values for these bars, once a second call has given the same."""
    function = Function(code, warns=True)
    values = function(bars)
    for name in values.columns[values.isna().all()]:
        raise EmptyColumn(
            f"the column “{name}” of {code.label} has no value on any of the "
            f"{dates_of(bars).nunique():,} dates. Shorten its look-back, or check what it reads."
        )
    return Claim(function.copy.seen(), bars, values).repeated()


def features_of(claim: Claim, columns: list[FeatureColumn], asset: Asset) -> Features:
    """One asset's values on all its dates, with what identifies their code.

    An installed function is known by its name, so that an upgrade is no new attempt.
    """
    code, filled = claim.code, claim.values.reindex(asset.prices.index).ffill()
    return Features(
        columns,
        list(filled.to_numpy().T),
        {"own features": code.label if code.source is None else f"{code.name} {code.digest[:16]}"},
        notes=_gap_notes(claim),
        look_back=_look_back(claim, columns),
    )


def columns_of(claim: Claim, asset: Asset, series: list[str]) -> list[FeatureColumn]:
    """What a column reads decides which challenges, probes and statements it must meet."""
    own = [name for name in claim.bars.columns if name in BAR_COLUMNS]
    supplied = [name for name in claim.bars.columns if name not in (*own, *series)]
    reads_own = dependence.reads(claim, own)
    reads_supplied = dependence.reads(claim, supplied)
    reads_series = {name: dependence.reads(claim, [name]) for name in series}
    reads_elsewhere = dependence.reads_elsewhere(claim)
    reads_last_bar = dependence.reads_last_bar(claim, own, reads_own)
    columns, values = [], claim.values
    if isinstance(values.index, pd.MultiIndex):
        values = values[values.index.get_level_values(1) == asset.name]
    for n, name in enumerate(claim.values.columns):
        used = [each for each in series if reads_series[each][n]]
        definition = f"Computed by {claim.code.label}"
        if used:
            definition += f", which uses {', '.join(used)} for it"
        if reads_elsewhere[n]:
            definition += ", with dated facts that updown did not give it"
        needs_vouching = bool(reads_elsewhere[n] or reads_supplied[n])
        columns.append(
            FeatureColumn(
                name,
                definition,
                supplied=needs_vouching or bool(used),
                reads_last_bar=bool(reads_last_bar[n])
                or (needs_vouching and moves_with_last_bar(values[name], asset)),
                series=used[0] if used and not needs_vouching else None,
                function=claim.code.label,
            )
        )
    return columns


def _gap_notes(claim: Claim) -> list[Note]:
    values = claim.values
    gaps = values.isna() & values.ffill().notna()
    return [
        Note(
            "own-feature-gaps",
            f"The column {name} of {claim.code.label} had no finite value on "
            f"{counted(count, 'date')}, where the value before was repeated.",
            count,
            all_cases(days(values.index[gaps[name]])),
        )
        for name, count in gaps.sum().items()
        if count
    ]


def bars_for(asset: Asset, series: Sequence[OutsideSeries]) -> pd.DataFrame:
    """What a function is given: the bars, the supplied columns and each series as known by then.

    It never holds a table's labels.
    """
    bars = asset.rows[[name for name in BAR_COLUMNS if name in asset.rows]].astype(float)
    for name, column in supplied_columns(asset.rows).items():
        if name not in bars:
            bars[name] = column.ffill()
    for outside in series:
        if outside.name in (*BAR_COLUMNS, *bars):
            raise InputError(
                f"the series {outside.name} has the name of another column that own functions "
                "are given. Set another name under [[series]]."
            )
        bars[outside.name] = as_known(outside, series_dates(asset))["level"].to_numpy()
    return bars


def _look_back(claim: Claim, columns: list[FeatureColumn]) -> int:
    """The most rows that a column needs, once the series that it reads has begun."""
    waits = claim.values.notna().to_numpy().argmax(axis=0)
    begins = [claim.bars[c.series].notna().argmax() if c.series else 0 for c in columns]
    return max(0, int((waits - np.array(begins)).max()))
