"""The calls that earlier runs took delivery of: as they saved them, or as they are read today.

A release may read a file differently, and a study may come to say what its words or numbers mean.
Neither is the caller's doing. So the runs' own copies of each delivery are then read again.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from updown.data.arrays import days
from updown.data.asset_names import AssetFinder
from updown.data.call_records import TARGET, CallFile, CallRecord
from updown.data.errors import InputError
from updown.study.format.run_json import FORMAT, SavedAsset
from updown.study.hashing import value_hash
from updown.study.plan import deliveries
from updown.study.plan.caller_names import SentRecord, named_records
from updown.study.plan.input_files import INPUTS_FOLDER, last_possible_date, read_call_file
from updown.study.settings.schema import CallsEntry, Study
from updown.study.store.saved_run import DamagedRun, SavedRun

# One caller's calls, by asset.
Record = dict[str, pd.DataFrame]
_READING_KEYS = {"words", "numbers", "midpoint", "reversed", "columns", "date_format", "decimal"}


def records_in(run: SavedRun, asset: SavedAsset | None) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each caller, asset and record of one asset or, given None, of those with no scored call.

    Beside the columns of calls.csv, a record has the `opening` by which the ledger knows it.
    """
    table = run.calls(asset).assign(asset=asset.name) if asset else run.unscored_calls()
    saved = asset.records.values() if asset else run.record.unscored
    openings = {(each.caller, each.asset): each.opening for each in saved}
    times = pd.to_timedelta(table["time"].replace("", "00:00") + ":00")
    table = table.set_index(pd.DatetimeIndex(table["date"] + times, name="date").as_unit("us"))
    for (name, on), rows in table.drop(columns="date").groupby(["caller", "asset"]):
        # A view that stands has a row for each of its dates.
        calls = rows[~rows.index.duplicated()]
        opening = openings.get((str(name), str(on))) or deliveries.opening_of(calls)
        yield str(name), str(on), calls.assign(opening=opening)


def as_call_files(run: SavedRun, study: Study) -> list[tuple[CallsEntry, CallFile]]:
    """A run's saved calls, as if its files had held just those."""
    files = {(each.caller, each.asset): each.file for each in run.record.outside_records}
    entries = {Path(each.path).name: each.model_copy(update={"name": None}) for each in study.calls}
    found: dict[str, list[CallRecord]] = {}
    for asset in run.record.assets:
        for name, on, calls in records_in(run, asset):
            file = files[name, on] if files[name, on] in entries else next(iter(entries))
            found.setdefault(file, []).append(CallRecord(name, on, calls[deliveries.SENT_COLUMNS]))
    return [(entries[file], CallFile(records)) for file, records in found.items()]


def has_a_caller_of(run: SavedRun, sent: Sequence[SentRecord]) -> bool:
    """Whether a run holds one of these records, under any name, or begins one under its name."""

    def by_caller(found: Iterable[tuple[str, str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
        records: dict[str, Record] = {}
        for name, asset, calls in found:
            # A study's only asset is named after its file, which may be another each month.
            records.setdefault(name, {})[asset if len(run.record.assets) > 1 else ""] = calls
        return {name: pd.concat(record) for name, record in records.items()}

    try:
        old = by_caller(each for a in (*run.record.assets, None) for each in records_in(run, a))
    except DamagedRun:
        return False
    for name, calls in by_caller(
        (each.name, each.asset, each.record.calls) for each in sent
    ).items():
        if name in old:
            shared = old[name].index.intersection(calls.index)
            if len(shared) < deliveries.FEWEST_SHARED or run.record.format < FORMAT:
                return True
        if any(deliveries.is_same_record(was, calls) for was in old.values()):
            return True
    return False


def _reading(entry: CallsEntry, study: Study) -> object:
    """All that decides which call a cell is. For a price, that includes where the call starts."""
    start = [entry.dated, [each.closes_at for each in study.data]]
    return entry.model_dump(include=_READING_KEYS), start if entry.numbers == "price" else None


@dataclass(frozen=True)
class CallRereader:
    """Reads earlier runs' files of calls as this `study` would, on its `assets`."""

    study: Study
    assets: AssetFinder

    def reads_otherwise(self, run: SavedRun) -> bool:
        """Whether an older release saved the run, or the study now says more of its calls."""
        then = run.record.settings
        return run.record.format < FORMAT or any(
            _reading(old, then) != _reading(self._as_stated_today(old, then), self.study)
            for old in then.calls
        )

    def _as_stated_today(self, old: CallsEntry, then: Study) -> CallsEntry:
        today = self.study.calls
        same = [
            each
            for each in today
            if Path(each.path).name == old.path or (each.name and each.name == old.name)
        ]
        if not same and len(today) == len(then.calls):
            same = [today[then.calls.index(old)]]
        keys = (*_READING_KEYS, "dated")
        return old.model_copy(update={key: getattr(same[0], key) for key in keys}) if same else old

    def _sent_in(self, run: SavedRun) -> list[SentRecord] | None:
        record, files = run.record, []
        try:
            for old in record.settings.calls:
                copy = {"path": str(run.path(f"{INPUTS_FOLDER}/{old.path}"))}
                entry = self._as_stated_today(old, record.settings).model_copy(update=copy)
                as_of = record.as_of if record.as_of_was_given else None
                latest = last_possible_date(entry, self.study, self.assets)
                files.append(
                    (entry, replace(read_call_file(entry, self.assets, as_of), latest=latest))
                )
            return named_records(files, self.study)
        except InputError:
            return None

    def replayed(
        self, runs: Sequence[tuple[SavedRun, dict[str, Record]]], later_names: Mapping[str, str]
    ) -> dict[str, Record]:
        """Take delivery again of the files of these `runs`, oldest first, each with what it saved.

        Where a file cannot be read in today's way, what its run saved stands.
        """
        found: dict[str, Record] = {}
        strays: dict[tuple[str, str], pd.DataFrame] = {}
        for run, saved in runs:
            if (sent := self._sent_in(run)) is None:
                found |= {name: found.get(name, {}) | record for name, record in saved.items()}
                continue
            late = deliveries.Delivery(run.record.created.date(), run.record.as_of)
            for each in sent:
                name, calls = later_names.get(each.name, each.name), each.record.calls
                was = _saved_as(name, calls, saved, each.asset)
                is_stray = days(calls.index) > np.datetime64(each.latest)
                stamped = _stamped(deliveries.extended(None, calls, late), was)
                if is_stray.any():
                    strays[name, each.asset] = stamped[is_stray]
                kept = found.setdefault(name, {}).get(each.asset)
                if kept is None and was is not None:
                    # These came with a run that has since been deleted.
                    kept = was[was.index < each.starts.normalize() - pd.Timedelta(days=1)]
                record = deliveries.extended(kept, stamped[~is_stray])
                found[name][each.asset] = _known_as(record, name, was, run.record.format)
        for (name, asset), calls in strays.items():
            found[name][asset] = pd.concat([found[name][asset], calls])
        return found


def _saved_as(
    name: str, calls: pd.DataFrame, saved: dict[str, Record], asset: str
) -> pd.DataFrame | None:
    """The same record as its run saved it, perhaps under its column's name or another spelling."""
    own = {was: record[asset] for was, record in saved.items() if asset in record}
    by_day = calls.groupby(pd.DatetimeIndex(calls.index).normalize()).first()
    alike = (old for old in own.values() if deliveries.is_same_record(old, by_day))
    return own[name] if name in own else next(alike, None)


def _stamped(calls: pd.DataFrame, saved: pd.DataFrame | None) -> pd.DataFrame:
    """Each call with the delivery that was saved for its date, where there is one."""
    if saved is None:
        return calls
    stamps = saved[deliveries.STAMP_COLUMNS]
    exact, by_day = (
        stamps.reindex(calls.index),
        stamps.reindex(pd.DatetimeIndex(calls.index).normalize()),
    )
    found = exact.fillna(by_day.set_axis(calls.index)).fillna(calls[deliveries.STAMP_COLUMNS])
    return calls.assign(**{name: found[name] for name in deliveries.STAMP_COLUMNS})


def _known_as(
    record: pd.DataFrame, name: str, saved: pd.DataFrame | None, run_format: int
) -> pd.DataFrame:
    """An upgrade is no new attempt, but the study's keys make one if they change an old call."""
    if saved is None:
        return record.assign(caller=name, opening="")
    opening = saved["opening"].iloc[0]
    old, new = saved["call"].align(record["call"], join="left")
    if run_format == FORMAT and not ((old == new) | (new == TARGET)).all():
        is_changed_later = deliveries.opening_of(record) == deliveries.opening_of(saved)
        opening = value_hash(record["call"].tolist())[:16] if is_changed_later else ""
    return record.assign(caller=saved["caller"].iloc[0], opening=opening)
