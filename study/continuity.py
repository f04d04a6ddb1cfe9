"""Keeping a study's rows the same from run to run, whatever range this month's download has."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from data.assets import Asset, OutsideSeries, Prices
from data.errors import InputError
from data.notes import Note
from study.directions import agreement, directions_of
from study.history import Earlier
from study.rows import compare_rows, rows_of, with_rows
from study.saved import SavedRun
from study.settings import SeriesEntry

RELATED_DATA = 0.8
_WAY_OUT = "or start a new history with --name."


def _noted(asset: Asset, rows: pd.DataFrame, note: Note) -> Asset:
    return replace(with_rows(asset, rows), notes=(*asset.notes, note))


def _span(rows: pd.DataFrame) -> str:
    return f"{rows.index[0]:%Y-%m-%d} to {rows.index[-1]:%Y-%m-%d}"


def continue_rows(asset: Asset, earlier: Earlier, is_pinned: bool) -> Asset:
    """Make the asset start where it did before. Earlier rows are kept if nothing is pinned."""
    new, old = rows_of(asset), earlier.run.rows(earlier.asset)
    before = f"run {earlier.run.record.id}"
    if new.empty:
        return asset
    alike = 0.0
    if isinstance(asset, Prices) == (earlier.asset.kind == "prices"):
        alike = agreement(directions_of(asset), directions_of(with_rows(asset, old))) or 1
    if alike < RELATED_DATA:
        raise InputError(
            f"this is not the data that {before} had under that name: their ups and downs "
            f"differ. Check the file, {_WAY_OUT}"
        )
    if new.index[0] < old.index[0] and is_pinned:
        early = new.index < old.index[0]
        if early.all():
            raise InputError(
                f"the data runs from {_span(new)}, before {before} starts ({_span(old)}). "
                f"Check the file, {_WAY_OUT}"
            )
        message = (
            f"{early.sum():,} rows before {old.index[0]:%Y-%m-%d} were left out, because the "
            "study's first run started there. A study under a new name can use them."
        )
        return _noted(asset, new[~early], Note("earlier-rows", message, int(early.sum())))
    if new.index[0] <= old.index[0]:
        return asset

    difference = compare_rows(old, new)
    # The old last row may have been saved before that day's close.
    changed = difference.changed[difference.changed < old.index[-1]]
    fault = (
        "they do not overlap"
        if difference.shared < 2
        else "their columns differ"
        if not set(new.columns) <= set(old.columns)
        else f"they disagree on {len(changed):,} shared dates, first on {changed[0]:%Y-%m-%d}"
        if len(changed)
        else None
    )
    if fault:
        raise InputError(
            f"the data now runs from {_span(new)}, and the missing early rows cannot come from "
            f"{before} ({_span(old)}): {fault}. Download the history from "
            f"{old.index[0]:%Y-%m-%d}, {_WAY_OUT}"
        )
    carried = old.loc[old.index < new.index[0], new.columns]
    if difference.factor != 1:
        carried = carried * difference.factor
    message = (
        f"The download starts on {new.index[0]:%Y-%m-%d}, so {len(carried):,} earlier rows were "
        f"taken from the previous run. The {difference.shared:,} shared dates agree"
        + ("." if difference.factor == 1 else f", once multiplied by {difference.factor:.6g}.")
    )
    return _noted(asset, pd.concat([carried, new]), Note("carried-rows", message, len(carried)))


def releases_file(number: int) -> str:
    return f"series/{number + 1:02}.csv"


def saved_releases(run: SavedRun, entry: SeriesEntry) -> pd.DataFrame | None:
    """The releases that a run had for a series with this name and timing."""
    keys = {"name", "lag_days", "before_close"}
    for number, old in enumerate(run.record.settings.series):
        if old.model_dump(include=keys) == entry.model_dump(include=keys):
            path: Path = run.path(releases_file(number))
            dates = ["period", "usable_from"]
            return pd.read_csv(path, parse_dates=dates)
    return None


def continue_series(series: OutsideSeries, entry: SeriesEntry, run: SavedRun) -> OutsideSeries:
    """Take periods that the download no longer has from `run`, if the two agree where they meet."""
    new, old = series.releases, saved_releases(run, entry)
    if old is None or new.empty or old.empty or new["period"].min() <= old["period"].min():
        return series
    shared = old.merge(new, on=["period", "usable_from"]).sort_values("period").head(3)
    if shared.empty or not np.allclose(shared["value_x"], shared["value_y"], equal_nan=True):
        raise InputError(
            f"The series {series.name} now starts on {new['period'].min():%Y-%m-%d}, and does not "
            f"join up with its values in run {run.record.id}. Download it from "
            f"{old['period'].min():%Y-%m-%d}, {_WAY_OUT}"
        )
    carried = old[old["period"] < new["period"].min()]
    message = f"{len(carried):,} early values of {series.name} were taken from the previous run."
    releases = pd.concat([carried, new]).sort_values(["usable_from", "period"], ignore_index=True)
    notes = (*series.notes, Note("carried-series", message, len(carried)))
    return replace(series, releases=releases, notes=notes)
