"""What a later release makes of the files of a run that an older one saved."""

import numpy as np
import pandas as pd

from updown.data.assets import OutsideSeries
from updown.data.call_records import EMPTY
from updown.data.outside import as_known
from updown.data.series_pace import change_since_last_decision
from updown.models.callers.placing import AWAITED
from updown.study.format.attempt_identity import AttemptIdentity
from updown.study.format.changes import Upgrade
from updown.study.format.fingerprint import changed_outcomes
from updown.study.ledger.chain import own_look
from updown.study.old_formats.rules import RULES
from updown.study.plan.earlier_runs import Earlier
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


def _series_changes(earlier: Earlier, dates: pd.DatetimeIndex) -> tuple[list[str], list[str]]:
    """The series that are now usable on other days, and those whose change is taken otherwise."""
    run, other_days, other_pace = earlier.run, [], []
    for number, entry in enumerate(run.record.settings.series):
        saved, name = run.releases(number), entry.name or entry.path
        today = OutsideSeries(name, earlier.reader.releases(run, number), has_vintages=False)
        usable = saved["usable_from"][saved["usable_from"] <= pd.Timestamp(run.record.as_of)]
        if set(usable) != set(today.releases["usable_from"]):
            other_days.append(name)
        was, now = as_known(today, dates)["change"], change_since_last_decision(today, dates)
        is_same = np.allclose(was[1:], now[1:], equal_nan=True)
        if not (is_same or RULES[run.record.format].series_at_study_pace):
            other_pace.append(name)
    return other_days, other_pace


def outside_changes(
    before: pd.DataFrame, after: pd.DataFrame, last: pd.Timestamp
) -> dict[str, int]:
    """How two runs' rows of calls.csv differ, on an asset whose `last` price is of that date.

    Where calls that carry the price file's stamps now have other dates, all that differs has moved.
    """
    last_stated = before["date"][before["call"] != EMPTY].max()
    before = before[before["caller"].isin(after["caller"]) & (before["date"] <= last_stated)]
    after = after.drop_duplicates(["caller", "date"], keep="last")
    both = before.merge(after, "left", ["caller", "date"], suffixes=("_before", ""))
    # A call on a date that is still to come had its year mistyped.
    both = both[both["call"].notna() | (both["status_before"] != AWAITED)]
    same_stamps = both["call"].notna().all()
    is_reread = both["call"] != both["call_before"]
    is_moved = (both["start"] != both["start_before"]) & both["start_before"].notna()
    is_settled = (both["status_before"] == AWAITED) & (both["settled"] > last)
    if not same_stamps:
        is_moved, is_reread = is_moved | is_reread, is_reread & False
    changes = {"reread": is_reread, "moved": is_moved & ~is_reread, "settled": is_settled}
    return {name: int(found.sum()) for name, found in changes.items()}


def _outcomes_changed(earlier: Earlier) -> int:
    """On how many dates the run's own files now give another outcome."""
    look = own_look(earlier.run)
    (part,) = (each for each in look.assets if each.asset == earlier.asset.name)
    if not isinstance(part.identity, AttemptIdentity):
        return 0
    return changed_outcomes(part.identity.labels, earlier.relabelled(part.identity).labels)[0]


def upgrade_of(earlier: Earlier, decided: pd.DatetimeIndex, calls: int) -> Upgrade:
    """How the run's files are read now. On the dates `decided`, so many old `calls` changed."""
    record, dates = earlier.run.record, dates_today(earlier)
    saved, today = redated(earlier.run.rows(earlier.asset), dates), earlier.rows
    cells = compare_rows(saved, today).cells
    is_column_gone = not set(saved.columns) <= set(today.columns)
    series_redated, series_repaced = _series_changes(earlier, decided)
    return Upgrade(
        version=record.versions.get("updown", ""),
        rows_left_out=len(saved[: today.index[-1]].index.difference(today.index)),
        rows_redated=len(dates),
        rows_read_otherwise=len(cells) if is_column_gone else int(cells.any(axis=1).sum()),
        series_redated=series_redated,
        series_repaced=series_repaced,
        calls_changed=calls,
        format=record.format,
        outcomes_changed=_outcomes_changed(earlier),
    )
