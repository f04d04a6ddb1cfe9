"""A folder that its group may write to is shared, and so is what anyone writes in it."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_READ_AND_WRITE = 0o666


def share(path: Path, folder: Path) -> None:
    """Give `path` the group and permissions of a shared `folder`, whatever the writer's umask.

    A sticky folder such as /tmp is not shared, since nobody can replace another's file there.
    """
    status = folder.stat()
    if os.name == "nt" or status.st_mode & (stat.S_IWGRP | stat.S_ISVTX) != stat.S_IWGRP:
        return
    mode = stat.S_IMODE(status.st_mode)
    # Only a file's owner may do this, and some file systems keep no permissions.
    with suppress(OSError):
        os.chown(path, -1, status.st_gid)
    with suppress(OSError):
        path.chmod(mode if path.is_dir() else mode & _READ_AND_WRITE)


def own_folder(out: Path, name: str) -> Path:
    """The folder of this name in `out`, or this account's own if another account made that one."""
    folder = out / name
    if os.name == "nt" or not folder.exists() or folder.stat().st_uid == os.geteuid():
        return folder
    return out / f"{name}-{os.geteuid()}"


def clear_foreign_lock(path: Path) -> None:
    """Remove a lock file that was made before the folder was shared, once nobody holds it."""
    if os.name == "nt" or not path.exists() or os.access(path, os.W_OK):
        return
    import fcntl

    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if os.path.samestat(os.fstat(file.fileno()), path.stat()):
            path.unlink()
