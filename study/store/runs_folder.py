"""Writing to the runs folder so that nothing is ever seen half-written."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from updown.data.errors import InputError
from updown.study.store.hashing import file_hash
from updown.study.store.saved import REPORT_FILE, RUN_FILE, SUMS_FILE

STAGING_FOLDER = ".staging"
CACHE_FOLDER = ".cache"


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def replace_file(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content)
    _flush(draft)
    draft.replace(path)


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
    return "".join(f"{file_hash(folder / name)}  {name}\n" for name in (RUN_FILE, REPORT_FILE))


def publish(staged: Path, target: Path) -> None:
    (staged / SUMS_FILE).write_bytes(sums_text(staged).encode())
    for path in staged.rglob("*"):
        if path.is_file():
            _flush(path)
    staged.rename(target)
