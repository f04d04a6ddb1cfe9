"""What today's updown makes of the files of a run that an older release saved."""

import numpy as np
import pandas as pd

from updown.data.outside import as_known
from updown.data.series_pace import change_since_last_decision
from updown.study.format.changes import Upgrade
from updown.study.format.run_json import FORMAT
from updown.study.plan.earlier_runs import Earlier
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.plan.rereading import saved_releases
from updown.study.plan.row_differences import compare_rows


def dates_today(earlier: Earlier) -> dict[pd.Timestamp, pd.Timestamp]:
    """The run's rows that would have another date today, from the saved date to that one.

    saved       close        today       close
    2024-01-05  101     ->   2024-01-01  101
    2024-01-12  99           2024-01-08  99
    """
    if not earlier.reader.is_read_otherwise(earlier.run):
        return {}
    saved, today = earlier.run.rows(earlier.asset), earlier.rows
    count, column = min(len(saved), len(today)), "close" if "close" in saved else "label"
    if not np.allclose(saved[column][:count], today[column][:count], equal_nan=True):
        return {}
    pairs = zip(saved.index[:count], today.index[:count], strict=True)
    return {old: new for old, new in pairs if old != new}


def redated(frame: pd.DataFrame, dates: dict[pd.Timestamp, pd.Timestamp]) -> pd.DataFrame:
    """A saved table under today's `dates`. A last row that today's reader lacks gives way."""
    renamed = frame.rename(index=dates)
    renamed.index = renamed.index.astype(frame.index.dtype)  # pandas 2 changes the unit
    return renamed[~renamed.index.duplicated()]


def _series_redated(earlier: Earlier) -> list[str]:
    run, names = earlier.run, []
    for number, entry in enumerate(run.record.settings.series):
        saved, today = saved_releases(run, number), earlier.reader.releases(run, number)
        if set(saved["usable_from"]) != set(today["usable_from"]):
            names.append(entry.name or entry.path)
    return names


def _series_repaced(plan: Plan, asset: AssetPlan) -> list[str]:
    dates = pd.DatetimeIndex(asset.examples.dates)
    return [
        series.name
        for series in plan.series
        if not np.allclose(
            as_known(series, dates)["change"],
            change_since_last_decision(series, dates),
            equal_nan=True,
        )
    ]


def upgrade_since(plan: Plan, asset: AssetPlan, previous: Earlier, calls: int) -> Upgrade | None:
    """None unless the previous run has an older format. `calls` is how many old calls changed."""
    record = previous.run.record
    if record.format >= FORMAT:
        return None
    dates = dates_today(previous)
    saved, today = redated(previous.run.rows(previous.asset), dates), previous.rows
    cells = compare_rows(saved, today).cells
    is_column_gone = not set(saved.columns) <= set(today.columns)
    return Upgrade(
        version=record.versions.get("updown", ""),
        rows_left_out=len(saved[: today.index[-1]].index.difference(today.index)),
        rows_redated=len(dates),
        rows_read_otherwise=len(cells) if is_column_gone else int(cells.any(axis=1).sum()),
        series_redated=_series_redated(previous),
        series_repaced=_series_repaced(plan, asset),
        calls_changed=calls,
    )
