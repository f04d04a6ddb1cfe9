"""Joining this run's records of calls to the earlier deliveries, over all the assets at once.

A call that was once delivered goes on being scored: also if its caller now has another name, is
silent on that asset, or has vanished from the file.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pandas as pd

from updown.data.call_records import CallRecord
from updown.data.reading.vendors import folded
from updown.study.format.run_json import Run
from updown.study.plan.caller_names import SentRecord
from updown.study.plan.deliveries import is_same_record, last_stated
from updown.study.plan.earlier_runs import Earlier
from updown.study.plan.saved_calls import CallRereader, Record, records_in
from updown.study.store.saved_run import SavedRun


def _saved_by(
    run: SavedRun, earlier: Mapping[str, Sequence[Earlier]], is_wanted: Callable[[str, str], bool]
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each caller's calls on each of today's assets in one run, if any there `is_wanted`."""
    yield from (each for each in records_in(run, None) if each[1] in earlier)
    for asset, own in earlier.items():
        for saved in (each.asset for each in own if each.run is run):
            if any(is_wanted(name, asset) for name in saved.records):
                yield from ((name, asset, calls) for name, _, calls in records_in(run, saved))


def _delivered(
    runs: Sequence[SavedRun], earlier: Mapping[str, Sequence[Earlier]], reader: CallRereader | None
) -> dict[str, Record]:
    """Each caller's calls on each asset, from the newest run that has them, by its newest name."""
    runs = [run for run in runs if run.record.outside_records]
    is_replayed = bool(reader and runs and reader.reads_otherwise(runs[0]))
    found: dict[str, Record] = {}
    later_names: dict[str, str] = {}
    by_run = []

    def is_wanted(name: str, asset: str) -> bool:
        return is_replayed or asset not in found.get(later_names.get(name, name), {})

    for run in runs:
        saved: dict[str, Record] = {}
        for name, asset, calls in _saved_by(run, earlier, is_wanted):
            newest = later_names.get(name, name)
            saved.setdefault(newest, {})[asset] = calls
            found.setdefault(newest, {}).setdefault(asset, calls)
        by_run.append((run, saved))
        for each in run.record.outside_records:
            if each.former_name and each.former_name not in found:
                later_names.setdefault(each.former_name, later_names.get(each.caller, each.caller))
    return reader.replayed(by_run[::-1], later_names) if reader and is_replayed else found


def _with_renames(delivered: dict[str, Record], sent: Sequence[SentRecord]) -> dict[str, Record]:
    """A record under a new name takes the place of one that has gone, if it repeats its calls."""
    records: dict[str, Record] = {}
    for each in sent:
        records.setdefault(each.name, {})[each.asset] = each.record.calls
    gone = {name: pd.concat(old) for name, old in delivered.items() if name not in records}
    delivered = dict(delivered)
    for name in sorted(records.keys() - delivered.keys()) if gone else []:
        calls = pd.concat(records[name])
        spelt = (was for was in gone if folded(was) == folded(name))
        alike = (was for was, old in gone.items() if is_same_record(old, calls))
        if same := next(chain(spelt, alike), None):
            delivered[name] = delivered.pop(same)
            del gone[same]
    return delivered


def _stand_in(
    name: str, last: Run, delivered: Mapping[str, Record], callers: Sequence[SentRecord]
) -> SentRecord | None:
    """What the file now says of a caller who has vanished from it. None if the file has gone too.

    A file that holds only new calls says nothing of old ones, and so drops none.
    """

    def repeats_old_calls(other: SentRecord) -> bool:
        return any(other.starts <= last_stated(old) for old in delivered[other.name].values())

    files = {record.caller: record.file for record in last.outside_records}
    if name not in files:
        return None
    beside = [e for e in callers if files.get(e.name) == files[name] and e.name in delivered]
    if beside:
        starts = [each.starts for each in beside if repeats_old_calls(each)]
        return replace(beside[0], name=name, starts=min(starts, default=pd.Timestamp.max))
    same_file = [each for each in callers if Path(each.entry.path).name == files[name]]
    return replace(min(same_file, key=lambda each: each.starts), name=name) if same_file else None


def with_earlier_deliveries(
    sent: Sequence[SentRecord],
    runs: Sequence[SavedRun],
    earlier: Mapping[str, Sequence[Earlier]],
    reader: CallRereader | None,
) -> dict[str, list[SentRecord]]:
    """By asset, each caller's record with the calls `kept` from the `runs`, in order of name.

    `earlier` holds each asset in those runs, newest first. Without a `reader`, what they saved
    stands.
    """
    delivered = _with_renames(_delivered(runs, earlier, reader), sent) if sent else {}
    records = {(each.name, each.asset): each for each in sent}
    callers = {each.name: each for each in sorted(sent, key=lambda each: each.name)}
    for name, record in delivered.items():
        caller = callers.get(name) or _stand_in(
            name, runs[0].record, delivered, [*callers.values()]
        )
        if caller is None:
            continue
        for asset, kept in record.items():
            silent = replace(
                caller, asset=asset, record=CallRecord("", "", caller.record.calls[:0])
            )
            records[name, asset] = replace(records.get((name, asset), silent), kept=kept)
    by_asset: dict[str, list[SentRecord]] = {}
    for name, asset in sorted(records):
        by_asset.setdefault(asset, []).append(records[name, asset])
    return by_asset
