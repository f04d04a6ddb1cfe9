"""Writing to the runs folder so that nothing is ever seen half-written."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from updown.data.errors import InputError
from updown.study.hashing import file_hash
from updown.study.store.saved_run import REPORT_FILE, RUN_FILE, SUMS_FILE

STAGING_FOLDER = ".staging"
CACHE_FOLDER = ".cache"


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _flush_folder(folder: Path) -> None:
    """A file's new name is on disk only once its folder is. Windows cannot open a folder."""
    if os.name == "nt":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def replace_file(path: Path, content: bytes) -> None:
    """Give a file new content in one step, so that a crash leaves the old or the new."""
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content)
    _flush(draft)
    draft.replace(path)
    _flush_folder(path.parent)


@contextmanager
def holding(out: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """One run at a time works in a folder: each needs the ledger and history that the last left."""
    lock = FileLock(out / ".lock")
    try:
        out.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
    except OSError as error:
        raise InputError(
            f"Cannot write to the folder {out}: {error.strerror}. Choose another with --out."
        ) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """A hidden folder to build a run in. The caller holds the lock, so any other is a leftover."""
    shutil.rmtree(out / STAGING_FOLDER, ignore_errors=True)
    folder = out / STAGING_FOLDER / uuid.uuid4().hex
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(out / STAGING_FOLDER, ignore_errors=True)


def sums_text(folder: Path) -> str:
    """What SHA256SUMS holds for the run in this folder."""
    return "".join(f"{file_hash(folder / name)}  {name}\n" for name in (RUN_FILE, REPORT_FILE))


def publish(staged: Path, target: Path) -> None:
    """Move a staged run to its place, and return once it is all on disk."""
    (staged / SUMS_FILE).write_bytes(sums_text(staged).encode())
    for path in [*staged.rglob("*"), staged]:
        if path.is_dir():
            _flush_folder(path)
        else:
            _flush(path)
    staged.rename(target)
    _flush_folder(target.parent)
