"""The runs in a folder, looked at afresh for every page.

Each run is read once into a small `Entry`. Only the few runs in use are held whole.
"""

import os
import sys
import threading
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd

from updown.data.errors import InputError
from updown.reporting.findings.history import Standing, standings
from updown.study.store.hashing import file_hash, value_hash
from updown.study.store.record import AssetDetail, AssetSummary
from updown.study.store.saved import (
    REPORT_FILE,
    RUN_FILE,
    SUMS_FILE,
    DamagedRun,
    SavedRun,
    open_run,
    run_folders,
)

RUNS_HELD = 8
Stamp = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Entry:
    """A readable run. `name` is its folder's, and `standings` goes by asset, then by model.

    For a run of one asset, `continues` is the id of the run in which it found that asset's data.
    """

    name: str
    folder: Path
    stamp: Stamp
    study: str
    title: str
    as_of: date
    created: datetime
    standings: dict[str, dict[str, Standing]]
    id: str
    continues: str | None


@dataclass(frozen=True)
class Listing:
    """`entries` has the latest as-of date last. `damaged` gives the reason for each folder."""

    entries: list[Entry]
    damaged: dict[str, str]

    @cached_property
    def version(self) -> str:
        """Changes whenever a run comes, goes or is damaged."""
        names = [[entry.name for entry in self.entries], list(self.damaged)]
        return value_hash(names)


class Catalogue:
    """Shared by all viewers, so it holds what is on disk and nothing of any viewer's choice."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Give a folder of runs, or one run's folder.")
        self._folder = folder.resolve()
        self._lock = threading.Lock()
        self._stamps: dict[str, Stamp] = {}
        self._listing = Listing([], {})

    def listing(self) -> Listing:
        """A damaged run is tried again each time, since it may be a copy that is still arriving."""
        with self._lock:
            try:
                stamps = self._glance()
                if stamps != self._stamps or self._listing.damaged:
                    self._stamps, self._listing = stamps, self._read_all()
            except OSError as error:
                name = Path(error.filename).name
                return Listing([], {name: f"{name} cannot be read: {error.strerror}."})
            return self._listing

    def _glance(self) -> dict[str, Stamp]:
        """Enough to tell whether any run has changed. Path objects would take most of the time."""
        names = [".", *os.listdir(self._folder)] if self._folder.is_dir() else []  # noqa: PTH208
        return {name: _stamp(f"{self._folder}/{name}/{RUN_FILE}") for name in names}

    def _read_all(self) -> Listing:
        known = {(entry.folder, entry.stamp): entry for entry in self._listing.entries}
        is_run = any((self._folder / name).exists() for name in (RUN_FILE, SUMS_FILE))
        entries, damaged = [], {}
        for folder in [self._folder] if is_run else run_folders(self._folder):
            key = folder, _stamp(folder / RUN_FILE)
            try:
                entries.append(known.get(key) or _read(*key))
            except InputError as error:
                damaged[folder.name] = str(error)
        return Listing(sorted(entries, key=lambda entry: (entry.as_of, entry.created)), damaged)


def _read(folder: Path, stamp: Stamp) -> Entry:
    run = _open(folder, stamp).record
    since = run.assets[0].since if len(run.assets) == 1 else None
    return Entry(
        name=folder.name,
        folder=folder,
        stamp=stamp,
        study=run.study,
        title=run.title,
        as_of=run.as_of,
        created=run.created,
        standings={sys.intern(asset.name): standings(asset) for asset in run.assets},
        id=run.id,
        continues=since.run if since else None,
    )


def open_entry(entry: Entry) -> SavedRun:
    return _open(entry.folder, entry.stamp)


def report_path(entry: Entry) -> Path:
    """The run's PDF, if it is whole. It does not open the run, since History asks for them all."""
    path = entry.folder / REPORT_FILE
    if path.is_symlink() or not path.is_file():
        raise DamagedRun(f"{entry.name} has no {REPORT_FILE}. Restore it from a copy.")
    _require_summed(entry.folder, REPORT_FILE)
    return path


@dataclass(frozen=True)
class CheckedFiles:
    """A run's files, each compared with its recorded hash before it is read."""

    saved: SavedRun

    def detail(self, asset: AssetSummary) -> AssetDetail:
        """The asset's blocks, checks and features."""
        _require_intact(self.saved, f"{asset.folder}/detail.json")
        return self.saved.detail(asset)

    def predictions(self, asset: AssetSummary) -> pd.DataFrame:
        """The asset's test calls."""
        _require_intact(self.saved, "predictions.csv")
        return self.saved.predictions(asset)

    def calls(self, asset: AssetSummary) -> pd.DataFrame:
        """The records of the asset's outside callers."""
        _require_intact(self.saved, "calls.csv")
        return self.saved.calls(asset)

    def rows(self, asset: AssetSummary) -> pd.DataFrame:
        """The asset's cleaned input."""
        _require_intact(self.saved, f"{asset.folder}/rows.csv")
        return self.saved.rows(asset)


def _stamp(path: Path | str) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


@lru_cache(maxsize=RUNS_HELD)
def _open(folder: Path, stamp: Stamp) -> SavedRun:
    """The stamp is there to make a changed file miss the cache."""
    saved = open_run(folder)
    _require_summed(saved.folder, RUN_FILE)
    return saved


def _require_summed(folder: Path, name: str) -> None:
    """For the two files whose hashes are in SHA256SUMS. The others' are in run.json."""
    try:
        sums = (folder / SUMS_FILE).read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise DamagedRun(f"{folder.name}/{SUMS_FILE} cannot be read: {error.strerror}.") from error
    path = folder / name
    if f"{_digest(path, _stamp(path))}  {name}" not in sums.splitlines():
        raise _altered(folder, name)


def _require_intact(saved: SavedRun, name: str) -> None:
    """A cut or edited file may still parse, and would then show wrong figures as the run's."""
    path = saved.path(name)
    if _digest(path, _stamp(path)) != saved.record.files.get(name):
        raise _altered(saved.folder, name)


@lru_cache(maxsize=1_024)
def _digest(path: Path, stamp: Stamp) -> str:
    try:
        return file_hash(path)
    except OSError as error:
        raise DamagedRun(f"{path.name} of this run cannot be read: {error.strerror}.") from error


def _altered(folder: Path, name: str) -> DamagedRun:
    return DamagedRun(
        f"{folder.name}/{name} has changed since the run was saved. Restore it from a copy."
    )
