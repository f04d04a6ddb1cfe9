"""Keeping a study's rows the same from run to run, whatever range this month's download has."""

from dataclasses import replace

import numpy as np
import pandas as pd

from updown.data.assets import Asset, OutsideSeries
from updown.data.errors import InputError
from updown.data.notes import Note
from updown.study.history.earlier_runs import Earlier
from updown.study.history.fingerprint import SAME_DATA, agreement, directions_of
from updown.study.history.row_differences import Difference, compare_rows
from updown.study.settings.schema import SeriesEntry
from updown.study.store.saved import SavedRun

RELATED_DATA = 0.8
# A download joins up if its first rows agree, and the vendor has corrected few of the rest.
JOINING_ROWS, CORRECTED_SHARE = 20, 0.02
_WAY_OUT = "or start a new history with --name."


def _noted(asset: Asset, rows: pd.DataFrame, note: Note) -> Asset:
    return replace(asset.with_rows(rows), notes=(*asset.notes, note))


def _span(rows: pd.DataFrame) -> str:
    return f"{rows.index[0]:%Y-%m-%d} to {rows.index[-1]:%Y-%m-%d}"


def _why_not_joined(old: pd.DataFrame, new: pd.DataFrame, difference: Difference) -> str | None:
    if difference.shared < 2:
        return "they do not overlap"
    if not set(new.columns) <= set(old.columns):
        return "their columns differ"
    # The old last row may have been saved before that day's close.
    changed = difference.changed[difference.changed < old.index[-1]]
    is_corrected = len(changed) <= CORRECTED_SHARE * difference.shared
    if is_corrected and not changed.isin(new.index[:JOINING_ROWS]).any():
        return None
    return f"they disagree on {len(changed):,} of their dates, first on {changed[0]:%Y-%m-%d}"


def continue_rows(asset: Asset, earlier: Earlier, is_pinned: bool) -> Asset:
    """Make the asset start where it did before. Earlier rows are kept if nothing is pinned."""
    new, old = asset.rows, earlier.run.rows(earlier.asset)
    before = f"run {earlier.run.record.id}"
    if new.empty:
        return asset
    alike = 0.0
    if asset.kind == earlier.asset.kind:
        found = agreement(directions_of(asset), directions_of(asset.with_rows(old)))
        alike = 1.0 if found is None else found
    difference = compare_rows(old, new) if alike else Difference(0, 1.0, pd.DatetimeIndex([]))
    # A sister index moves alike on most days, but none of its prices is the same.
    if alike < (SAME_DATA if 2 * len(difference.changed) > difference.shared else RELATED_DATA):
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

    if fault := _why_not_joined(old, new, difference):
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
        f"taken from the previous run. The two agree where they meet"
        + ("." if difference.factor == 1 else f", once multiplied by {difference.factor:.6g}.")
    )
    return _noted(asset, pd.concat([carried, new]), Note("carried-rows", message, len(carried)))


def releases_file(number: int) -> str:
    return f"series/{number + 1:02}.csv"


def _joins_up(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Whether the first shared values differ by no more than a revision would: half a step."""
    shared = old.merge(new, on=["period", "usable_from"]).sort_values("period").head(3)
    step = old.sort_values("period")["value"].diff().abs().mean()
    return bool((shared["value_x"] - shared["value_y"]).abs().mean() <= np.nan_to_num(step) / 2)


def saved_releases(run: SavedRun, series: OutsideSeries, entry: SeriesEntry) -> pd.DataFrame | None:
    """A run's releases of this series, found by its name or, if it was renamed, by its values."""
    for number, old in enumerate(run.record.settings.series):
        if (old.lag_days, old.before_close) == (entry.lag_days, entry.before_close):
            releases = pd.read_csv(
                run.path(releases_file(number)), parse_dates=["period", "usable_from"]
            )
            if len(releases) and (old.name == entry.name or _is_renamed(run, series, releases)):
                return releases
    return None


def _is_renamed(run: SavedRun, series: OutsideSeries, releases: pd.DataFrame) -> bool:
    is_new_name = all(old.name != series.name for old in run.record.settings.series)
    return is_new_name and _joins_up(releases, series.releases)


def continue_series(series: OutsideSeries, entry: SeriesEntry, run: SavedRun) -> OutsideSeries:
    """Make the series start where it did in `run`."""
    new, old = series.releases, saved_releases(run, series, entry)
    if old is None or new.empty or new["period"].min() == old["period"].min():
        return series
    start = old["period"].min()
    if new["period"].min() < start:
        releases = new[new["period"] >= start]
        message = (
            f"Values of {series.name} before {start:%Y-%m-%d} were left out, because the previous "
            "run started there. A study under a new name can use them."
        )
        note = Note("earlier-rows", message, len(new) - len(releases))
    elif _joins_up(old, new):
        carried = old[old["period"] < new["period"].min()]
        releases = pd.concat([carried, new])
        message = f"Early values of {series.name} were taken from the previous run."
        note = Note("carried-series", message, len(carried))
    else:
        raise InputError(
            f"The series {series.name} now starts on {new['period'].min():%Y-%m-%d}, and does not "
            f"join up with its values in run {run.record.id}. Download it from "
            f"{start:%Y-%m-%d}, {_WAY_OUT}"
        )
    releases = releases.sort_values(["usable_from", "period"], ignore_index=True)
    return replace(series, releases=releases, notes=(*series.notes, note))
