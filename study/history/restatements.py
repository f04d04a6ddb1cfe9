"""What the vendors changed in the rows that an earlier run had."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from updown.data.assets import SUPPLIED_PREFIX, OutsideSeries, Prices
from updown.data.reading.files import name_of
from updown.study.format.attempt_summary import Difference
from updown.study.format.changes import DATES_SHOWN, VALUES_SHOWN, RestatedValue, Restatement
from updown.study.plan.continuity import saved_benchmark, series_number
from updown.study.plan.rereading import Rereader
from updown.study.plan.row_differences import LABEL_COLUMNS, compare_rows, under_new_names
from updown.study.store.saved_run import SavedRun


def _number(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and np.isfinite(value) else None


def _chosen_columns(differences: Sequence[Difference]) -> tuple[str, ...]:
    """The columns that differ because the study is another attempt. That is no vendor's doing."""
    names = [f"{SUPPLIED_PREFIX}{each.here}" for each in differences if each.code == "column"]
    if any(each.code == "labels" or each.name == "horizon" for each in differences):
        names += LABEL_COLUMNS
    return tuple(names)


def revisions(before: SavedRun, after: SavedRun, reader: Rereader) -> Iterator[RestatedValue]:
    """The old values that differ in the series and the benchmark, which all the assets share."""
    study = after.record.settings
    for number, entry in enumerate(study.series):
        series = OutsideSeries(entry.name or entry.path, after.releases(number), has_vintages=False)
        if (old_number := series_number(before, reader, series, entry)) is None:
            continue
        both = reader.releases(before, old_number).merge(
            series.releases, on=["period", "usable_from"]
        )
        revised = both[~np.isclose(both["value_x"], both["value_y"], atol=0, equal_nan=True)]
        for period, was, now in revised[["period", "value_x", "value_y"]].itertuples(index=False):
            yield RestatedValue(period.date(), series.name, _number(was), _number(now))
    stated, new = study.target.benchmark, after.benchmark_closes()
    if stated is None or new is None:
        return
    name = stated.name or name_of(Path(stated.path))
    if (old := saved_benchmark(Prices(name, "daily", new), before, reader)) is not None:
        for day in compare_rows(old, new).changed():
            sides = (_number(rows["close"].get(day)) for rows in (old, new))
            yield RestatedValue(day.date(), name, *sides)


def restatement(
    old: pd.DataFrame,
    new: pd.DataFrame,
    differences: Sequence[Difference],
    revised: Sequence[RestatedValue],
    calls: int,
    uses_volume: bool,
) -> tuple[Restatement | None, list[RestatedValue]]:
    """How an asset's `old` rows and the `revised` series changed, with the first few values.

    What follows from the `differences` between the two attempts is no vendor's doing. Volume is
    revised all the time, and matters only to a study's own functions.
    """
    if any(each.code == "prices" for each in differences):
        return None, []
    old = under_new_names(old, new)
    found = compare_rows(old, new)
    ignored = _chosen_columns(differences) + (() if uses_volume else ("volume",))
    swapped = {each.here for each in differences if each.code == "series"}
    revised = [each for each in revised if each.column not in swapped]
    changed = found.changed(ignored)
    dates = sorted({*changed.date, *(each.day for each in revised)})
    if not dates:
        if found.price_factor == 1:
            return None, []
        return Restatement(kind="readjusted", rows=found.shared, dates=[], calls_changed=calls), []

    def values() -> Iterator[RestatedValue]:
        shown = [name for name in found.cells if name not in (*ignored, "label_known_on")]
        before, after = (rows.reindex(changed[:VALUES_SHOWN]) for rows in (old, new))
        for day in before.index:
            for name in shown:
                if day in found.lone or found.cells.at[day, name]:
                    sides = _number(before.at[day, name]), _number(after.at[day, name])
                    yield RestatedValue(day.date(), str(name).removeprefix(SUPPLIED_PREFIX), *sides)
        yield from revised

    summary = Restatement(
        kind="changed",
        rows=len(dates),
        dates=dates[:DATES_SHOWN],
        calls_changed=calls,
        is_rescaled_too=found.price_factor != 1,
    )
    return summary, list(islice(values(), VALUES_SHOWN))
