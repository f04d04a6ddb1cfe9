"""Writing to the runs folder so that nothing is ever seen half-written."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from updown.data.errors import InputError
from updown.study.hashing import file_hash
from updown.study.store.saved_run import REPORT_FILE, RUN_FILE, SUMS_FILE
from updown.study.store.sharing import clear_foreign_lock, own_folder, share

LOCK_FILE = ".lock"
STAGING_FOLDER = ".staging"
CACHE_FOLDER = ".cache"


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _flush_folder(folder: Path) -> None:
    """A file's new name is on disk only once its folder is. Not every system can sync one."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def replace_file(path: Path, content: bytes, *, is_shared: bool = False) -> None:
    """Give a file new content in one step, so that a crash leaves the old or the new.

    It keeps its permissions. If it `is_shared`, it takes those of a shared folder.
    """
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        draft.write_bytes(content)
        _flush(draft)
        with suppress(OSError):
            shutil.copymode(path, draft)
        if is_shared:
            share(draft, path.parent)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    _flush_folder(path.parent)


@contextmanager
def holding(out: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """One run at a time works in a folder: each needs the ledger and history that the last left."""
    lock = FileLock(out / LOCK_FILE)
    try:
        out.mkdir(parents=True, exist_ok=True)
        clear_foreign_lock(out / LOCK_FILE)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
    except PermissionError as error:
        raise InputError(
            f"Cannot write to the folder {out}: {error.strerror}. Its owner can share it with a "
            f"group of yours: chgrp -R GROUP {out} && chmod -R g+rwX {out}"
        ) from error
    except OSError as error:
        raise InputError(f"Cannot write to the folder {out}: {error.strerror}.") from error
    try:
        share(out / LOCK_FILE, out)
        yield
    finally:
        lock.release()


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """A hidden folder to build a run in. The caller holds the lock, so any other is a leftover."""
    parent = own_folder(out, STAGING_FOLDER)
    shutil.rmtree(parent, ignore_errors=True)
    folder = parent / uuid.uuid4().hex
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(parent, ignore_errors=True)


def sums_text(folder: Path) -> str:
    """What SHA256SUMS holds for the run in this folder."""
    return "".join(f"{file_hash(folder / name)}  {name}\n" for name in (RUN_FILE, REPORT_FILE))


def publish(staged: Path, target: Path) -> None:
    """Move a staged run to its place, and return once it is all on disk."""
    (staged / SUMS_FILE).write_bytes(sums_text(staged).encode())
    for path in [*staged.rglob("*"), staged]:
        share(path, target.parent)
        if path.is_dir():
            _flush_folder(path)
        else:
            _flush(path)
    staged.rename(target)
    _flush_folder(target.parent)
