"""A run's files, each compared with its recorded hash before it is used.

A cut or edited file may still parse, and would then show wrong figures as the run's.
"""

import os
from functools import lru_cache
from pathlib import Path

from updown.study.hashing import file_hash
from updown.study.store.saved_run import (
    REPORT_FILE,
    RUN_FILE,
    SUMS_FILE,
    DamagedRun,
    SavedRun,
    open_run,
)

RUNS_HELD = 8
Stamp = tuple[int, ...]


def stamp_of(path: Path | str) -> Stamp:
    """Changes whenever the file does, so it makes a changed file miss a cache."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def open_checked(folder: Path) -> SavedRun:
    """The run in a folder. The last few that were opened are held whole."""
    return _open(folder, (*stamp_of(folder / RUN_FILE), *stamp_of(folder / SUMS_FILE)))


@lru_cache(maxsize=RUNS_HELD)
def _open(folder: Path, _stamp: Stamp) -> SavedRun:
    saved = open_run(folder)
    _require_summed(saved.path(RUN_FILE), folder)
    return CheckedRun(saved.folder, saved.record)


def report_path(folder: Path) -> Path:
    """A run's PDF, if it is whole. The run is not opened, since History asks for every run's."""
    path = folder / REPORT_FILE
    if path.is_symlink() or not path.is_file():
        raise DamagedRun(f"{folder.name} has no {REPORT_FILE}. Restore it from a copy.")
    _require_summed(path, folder)
    return path


def report_fault(folder: Path) -> str | None:
    """Why a run's PDF cannot be offered, or None if it can."""
    try:
        report_path(folder)
    except DamagedRun as error:
        return str(error)
    return None


class CheckedRun(SavedRun):
    """A saved run that hands out a file only if it has the hash that `run.json` records."""

    def path(self, name: str) -> Path:
        """The path of one file, if it is as it was saved."""
        path = super().path(name)
        if name in (RUN_FILE, REPORT_FILE):
            _require_summed(path, self.folder)
        elif name != SUMS_FILE and current_hash(path) != self.record.files.get(name):
            raise _altered(self.folder, name)
        return path


def current_hash(path: Path) -> str:
    """A file's SHA-256, which is worked out again only after the file has changed."""
    return _hash(path, stamp_of(path))


@lru_cache(maxsize=1_024)
def _hash(path: Path, _stamp: Stamp) -> str:
    try:
        return file_hash(path)
    except OSError as error:
        raise DamagedRun(f"{path.name} of this run cannot be read: {error.strerror}.") from error


def _require_summed(path: Path, folder: Path) -> None:
    """For the two files whose hashes are in SHA256SUMS."""
    try:
        sums = (folder / SUMS_FILE).read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise DamagedRun(f"{folder.name}/{SUMS_FILE} cannot be read: {error.strerror}.") from error
    if f"{current_hash(path)}  {path.name}" not in sums.splitlines():
        raise _altered(folder, path.name)


def _altered(folder: Path, name: str) -> DamagedRun:
    return DamagedRun(
        f"{folder.name}/{name} has changed since the run was saved. Restore it from a copy."
    )
