"""Keeping a study's rows the same from run to run, whatever range this month's download has."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from updown.data.assets import MARK_COLUMNS, SUPPLIED_PREFIX, Asset, OutsideSeries, Prices
from updown.data.errors import InputError
from updown.data.notes import Note
from updown.study.format.fingerprint import SAME_DATA, agreement, directions_of
from updown.study.format.run_json import Run
from updown.study.plan.earlier_runs import Earlier
from updown.study.plan.rereading import Rereader
from updown.study.plan.row_differences import RowDifferences, compare_rows, under_new_names
from updown.study.settings.named_files import FileRole
from updown.study.settings.schema import SeriesEntry
from updown.study.store.saved_run import SavedRun

RELATED_DATA = 0.8
# A download joins up if its first rows agree, and the vendor has corrected few of the rest.
JOINING_ROWS, CORRECTED_SHARE = 20, 0.02
_WAY_OUT = "or start a new history with --name."


def _noted(asset: Asset, rows: pd.DataFrame, note: Note) -> Asset:
    return replace(asset.with_rows(rows), notes=(*asset.notes, note))


def _span(rows: pd.DataFrame) -> str:
    return f"{rows.index[0]:%Y-%m-%d} to {rows.index[-1]:%Y-%m-%d}"


def _is_same_market(asset: Asset, old: pd.DataFrame, found: RowDifferences) -> bool:
    """Prices are known by their ups and downs. A table may keep a column and change its labels."""
    if found.shared and found.changed().empty:
        return True
    supplied = found.cells.filter(regex=f"^{SUPPLIED_PREFIX}")
    if asset.prices.empty and (supplied.mean() < 0.5).any():
        return True
    alike = agreement(directions_of(asset), directions_of(asset.with_rows(old)))
    # A sister index moves alike on most days, but none of its prices is the same.
    needed = SAME_DATA if 2 * len(found.changed()) > found.shared else RELATED_DATA
    return alike is None or alike >= needed


def _why_not_joined(old: pd.DataFrame, new: pd.DataFrame, found: RowDifferences) -> str | None:
    if found.shared < 2:
        return "they do not overlap"
    if not set(new.columns) <= {*old.columns, "volume", *MARK_COLUMNS}:
        return "their columns differ"
    # The old last row may have been saved before that day's close.
    changed = found.changed()[found.changed() < old.index[-1]]
    is_corrected = len(changed) <= CORRECTED_SHARE * found.shared
    if is_corrected and not changed.isin(new.index[:JOINING_ROWS]).any():
        return None
    return f"they disagree on {len(changed):,} of their dates, first on {changed[0]:%Y-%m-%d}"


def _without_early_rows(asset: Asset, old: pd.DataFrame, before: str) -> Asset:
    new = asset.rows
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


def _origin(run: Run, role: FileRole, start: pd.Timestamp, asset: str | None = None) -> str:
    """The run and the file that carried values come from. The first of them is of `start`."""
    own = (e for e in run.sources if e.role == role and (asset is None or asset in e.assets))
    if (source := next(own, None)) is None:
        return f"run {run.id}"
    if source.first and source.first > start.date():
        return f"run {run.id}, which read {source.file} and carried any rows before {source.first}"
    return f"run {run.id}, which read them from {source.file}"


def _with_carried_rows(
    asset: Asset, old: pd.DataFrame, found: RowDifferences, origin: str
) -> Asset:
    new = asset.rows
    if fault := _why_not_joined(old, new, found):
        raise InputError(
            f"the data now runs from {_span(new)}, and the missing early rows cannot come from "
            f"{origin} ({_span(old)}): {fault}. Download the history from "
            f"{old.index[0]:%Y-%m-%d}, {_WAY_OUT}"
        )
    carried = found.rescaled(old[old.index < new.index[0]]).reindex(columns=new.columns)
    message = (
        f"The download starts on {new.index[0]:%Y-%m-%d}, so {len(carried):,} earlier rows were "
        f"taken from {origin}. The two agree where they meet"
    )
    if found.price_factor != 1:
        message += f", once multiplied by {found.price_factor:.6g}"
    note = Note("carried-rows", f"{message}.", len(carried))
    return _noted(asset, pd.concat([carried, new]), note)


def continue_rows(asset: Asset, earlier: Earlier, is_pinned: bool) -> Asset:
    """Make the asset start where it did before. Earlier rows are kept if nothing is pinned."""
    new, before = asset.rows, f"run {earlier.run.record.id}"
    if new.empty:
        return asset
    old = under_new_names(earlier.rows, new)
    found = compare_rows(old, new)
    if asset.kind != earlier.asset.kind or not _is_same_market(asset, old, found):
        raise InputError(
            f"this is not the data that {before} had under that name: their ups and downs "
            f"differ. Check the file, {_WAY_OUT}"
        )
    if new.index[0] > old.index[0]:
        origin = _origin(earlier.run.record, "data", old.index[0], earlier.asset.name)
        return _with_carried_rows(asset, old, found, origin)
    if new.index[0] < old.index[0] and is_pinned:
        return _without_early_rows(asset, old, before)
    return asset


def saved_benchmark(benchmark: Prices, run: SavedRun, reader: Rereader) -> pd.DataFrame | None:
    """The closes that `run` kept of its benchmark, unless it had none or another market."""
    old = reader.benchmark_closes(run)
    if old is None or benchmark.bars.empty:
        return None
    found = compare_rows(old, benchmark.bars)
    return old if found.shared and _is_same_market(benchmark, old, found) else None


def continue_benchmark(benchmark: Prices, run: SavedRun, reader: Rereader) -> Prices:
    """Make the benchmark start where it did in `run`."""
    old, before = saved_benchmark(benchmark, run, reader), f"run {run.record.id}"
    if old is None or benchmark.bars.index[0] == old.index[0]:
        return benchmark
    closes = benchmark.with_rows(benchmark.bars.filter(["close", *MARK_COLUMNS]))
    try:
        if closes.bars.index[0] < old.index[0]:
            joined = _without_early_rows(closes, old, before)
        else:
            origin = _origin(run.record, "benchmark", old.index[0])
            joined = _with_carried_rows(closes, old, compare_rows(old, closes.bars), origin)
    except InputError as error:
        raise InputError(f"The benchmark {benchmark.name}: {error}") from error
    note = replace(joined.notes[-1], code="continued-benchmark")
    return replace(benchmark, bars=joined.rows, notes=(*benchmark.notes, note))


def _joins_up(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Whether the first shared values differ by no more than a revision would: half a step."""
    shared = old.merge(new, on=["period", "usable_from"]).sort_values("period").head(3)
    step = old.sort_values("period")["value"].diff().abs().mean()
    return bool((shared["value_x"] - shared["value_y"]).abs().mean() <= np.nan_to_num(step) / 2)


def series_number(
    run: SavedRun, reader: Rereader, series: OutsideSeries, entry: SeriesEntry
) -> int | None:
    """Which of a run's series this is: by its name or, if it was renamed, by its values."""
    old_entries = run.record.settings.series
    is_new_name = all(old.name != series.name for old in old_entries)
    for number, old in enumerate(old_entries):
        is_timed_alike = (old.lag_days, old.before_close) == (entry.lag_days, entry.before_close)
        if is_timed_alike and (old.name == series.name or is_new_name):
            releases = reader.releases(run, number)
            if len(releases) and (not is_new_name or _joins_up(releases, series.releases)):
                return number
    return None


def continue_series(
    series: OutsideSeries, entry: SeriesEntry, run: SavedRun, reader: Rereader
) -> OutsideSeries:
    """Make the series start where it did in `run`."""
    number, new = series_number(run, reader, series, entry), series.releases
    if number is None or new.empty:
        return series
    old = reader.releases(run, number)
    start = old["period"].min()
    if new["period"].min() == start:
        return series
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
        file = PurePath(run.record.settings.series[number].path).name
        message = (
            f"Early values of {series.name} were taken from run {run.record.id}, whose file was "
            f"{file}."
        )
        note = Note("carried-series", message, len(carried))
    else:
        raise InputError(
            f"The series {series.name} now starts on {new['period'].min():%Y-%m-%d}, and does not "
            f"join up with its values in run {run.record.id}. Download it from "
            f"{start:%Y-%m-%d}, {_WAY_OUT}"
        )
    releases = releases.sort_values(["usable_from", "period"], ignore_index=True)
    return replace(series, releases=releases, notes=(*series.notes, note))
