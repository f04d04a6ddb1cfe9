"""Noticing the files that a quant's code opens.

An audit hook could never be taken out of the process again, and is blind to compiled readers such
as pyarrow. So for as long as the code runs, the functions that a path passes through are wrapped.
"""

import hashlib
import os
import pkgutil
import site
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partialmethod
from glob import escape, glob
from pathlib import Path, PurePath
from types import FrameType, ModuleType
from typing import Any, ClassVar
from weakref import WeakSet

_READERS_OF_FOLDERS = frozenset({"pyarrow", "polars"})
_PATH_CODE = frozenset({"updown", "functools", "os", "pathlib", "posixpath", "ntpath"})
_SYSTEM = ["/proc", "/sys", "/etc", "/System", "C:/Windows", sys.executable] + [
    f"{prefix}/{folder}"
    for prefix in ("/usr", sys.prefix, sys.base_prefix)
    for folder in ("bin", "lib", "share/zoneinfo", "share/fonts", "ssl")
]
_COMPILED = frozenset({".pyc", ".nbi", ".nbc", ".so", ".dylib", ".dll", ".pyd"})
# Only these count inside an installed library, which has many files for its own workings.
_DATA = frozenset({
    ".csv", ".gz", ".xlsx", ".parquet", ".feather", ".arrow", ".npy", ".npz", ".pkl", ".pickle",
    ".joblib", ".sqlite", ".db", ".duckdb", ".h5", ".pt", ".pth", ".ckpt", ".onnx",
    ".safetensors",
})  # fmt: skip


@cache
def is_installed(file: Path) -> bool:
    """Whether a file came with Python or a library, also by `pip install --target`."""
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages()]
    if "site-packages" in file.parts or any(map(file.is_relative_to, folders)):
        return True
    return any(
        f"\n{file.relative_to(folder).as_posix()},".encode() in b"\n" + record.read_bytes()
        for folder in file.parents
        for record in folder.glob("*.dist-info/RECORD")
    )


def absolute(path: str | PurePath) -> Path:
    """The path from the root and without `..`. A link keeps its name, by which code opens it."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def place_of(path: str) -> str:
    """What stands for a path in a saved run, which names no local folder."""
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def stamp_of(file: Path) -> tuple[int, ...]:
    """Changes whenever the file does. It is empty if there is none."""
    with suppress(OSError, ValueError):
        status = file.stat()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size
    return ()


def _may_hold_data(file: Path) -> bool:
    if not os.path.isfile(file):  # noqa: PTH113
        return False
    if is_installed(file):
        return file.suffix in _DATA and not file.name.startswith("_")
    return _COMPILED.isdisjoint(file.suffixes) and not any(map(file.is_relative_to, _SYSTEM))


class Watch:
    """What one copy of some code has done with files. One watch is active at a time.

    `copies` maps the place of a path to the file that is to be read in its stead.
    """

    active: ClassVar["Watch | None"] = None
    _started: ClassVar["WeakSet[threading.Thread]"] = WeakSet()

    def __init__(self, copies: Mapping[str, str]) -> None:
        self._copies = copies
        self._thread: threading.Thread | None = None
        self._outer: set[FrameType] = set()
        self._is_noting = threading.local()
        self._named: dict[Path, tuple[int, ...]] = {}
        self._read: set[Path] = set()
        self._replaced: set[Path] = set()
        self._written: set[Path] = set()
        self.servers: set[str] = set()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Watch this thread and those that it starts."""
        with ExitStack() as undo:
            for owner, name, wrapper in _wrappers():
                undo.callback(setattr, owner, name, vars(owner)[name])
                setattr(owner, name, wrapper)
            undo.callback(setattr, Watch, "active", None)
            self._outer.update(frame for frame, _ in traceback.walk_stack(sys._getframe()))
            undo.callback(self._outer.clear)
            self._thread, Watch.active = threading.current_thread(), self
            yield

    @classmethod
    def here(cls) -> "Watch | None":
        """The watch on the calling thread, if there is one."""
        watch, thread = cls.active, threading.current_thread()
        return watch if watch and (thread is watch._thread or thread in cls._started) else None

    def note(self, path: Any, mode: str | None = None) -> Any:
        """Note a path that is opened in `mode`, or else only named. Returns the path to use."""
        if not isinstance(path, str | PurePath) or getattr(self._is_noting, "now", False):
            return path
        self._is_noting.now = True
        try:
            path = self._copy_for(path)
            file = absolute(path)
            if mode or file not in self._named:
                self._record(file, mode)
        finally:
            self._is_noting.now = False
        return path

    def _copy_for(self, path: str | PurePath) -> str | PurePath:
        return self._copies.get(place_of(str(path)), path) if self._copies else path

    def _record(self, file: Path, mode: str | None) -> None:
        packages = []
        for frame, _ in traceback.walk_stack(sys._getframe()):
            if frame in self._outer:
                break
            origin = getattr(frame.f_globals.get("__spec__"), "origin", None)
            if frame.f_code.co_name == "find_spec":
                return  # Python is only looking for a module
            if frame.f_code.co_name == "<module>" and origin and is_installed(Path(origin)):
                return  # a library is setting itself up, which it does only once in a process
            packages.append(frame.f_globals.get("__name__", "").partition(".")[0])
        if mode is None and os.path.isdir(file):  # noqa: PTH112
            if next((p for p in packages if p not in _PATH_CODE), "") in _READERS_OF_FOLDERS:
                self._read.update(file.rglob("[!._]*"))
        elif mode is None:
            self._named[file] = stamp_of(file)
        elif "w" in mode or "x" in mode:
            self._replaced.add(file)
        elif "a" in mode and "+" not in mode:
            self._written.add(file)
        elif file not in self._replaced:
            self._read.add(file)

    def files(self, also_named: list[Path], but: set[Path]) -> set[Path]:
        """The files that were read, and those that were named and not written, `but` for some.

        A pattern names all that it matches, unless the code was seen to pick from them.
        """
        instead = [absolute(self._copy_for(absolute(file))) for file in also_named]
        named = {file: stamp_of(file) for file in instead} | self._named
        for pattern in [str(file) for file in named if "*" in str(file) and file.suffix in _DATA]:
            found = set(map(Path, glob(escape(pattern).replace("[*]", "*"), recursive=True)))  # noqa: PTH207
            if found.isdisjoint({*self._named, *self._read, *self._replaced, *self._written}):
                named |= {file: stamp_of(file) for file in found}
        unchanged = {file for file, stamp in named.items() if stamp and stamp == stamp_of(file)}
        unwritten = set(filter(_may_hold_data, unchanged - self._replaced - self._written - but))
        if any(file.suffix == ".py" for file in unwritten):
            # A traceback or a log names the program's own modules.
            modules = [each for each in list(sys.modules.values()) if type(each) is ModuleType]
            loaded = {Path(vars(each).get("__file__") or "").resolve() for each in modules}
            unwritten = {file for file in unwritten if file.resolve() not in loaded}
        return unwritten | set(filter(_may_hold_data, self._read - but))


@dataclass(frozen=True)
class _Wrapped:
    """Stands in for the function at `address`. Code that keeps it can still call and pickle it."""

    address: str
    original: Any
    through: Callable[..., Any]

    def __call__(self, /, *args: Any, **keys: Any) -> Any:
        watch = Watch.here()
        if watch is None:
            return self.original(*args, **keys)
        return self.through(watch, self.original, *args, **keys)

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (self.address,)


def _open(watch: Watch, original: Any, /, *args: Any, **keys: Any) -> Any:
    """For a function that opens its first argument, in the mode that follows it."""
    args = args or tuple(keys.pop(key) for key in ("file", "path", "database") if key in keys)
    mode = args[1] if len(args) > 1 else keys.get("mode", keys.get("flags"))
    if isinstance(mode, int):
        mode = "w" if mode & (os.O_TRUNC | os.O_EXCL) else "a" if mode & os.O_WRONLY else "r"
    if keys.get("uri"):
        watch.note(args[0].removeprefix("file:").partition("?")[0], "r")
    paths = [watch.note(path, mode if isinstance(mode, str) else "r") for path in args[:1]]
    return original(*paths, *args[1:], **keys)


def _spell(watch: Watch, original: Any, /, *args: Any, **keys: Any) -> Any:
    """For a function that gives a path as text, which is how a compiled reader takes it."""
    return watch.note(original(*args, **keys))


def _look_up(watch: Watch, original: Any, /, host: Any, *args: Any, **keys: Any) -> Any:
    watch.servers.add(str(host))
    return original(host, *args, **keys)


def _start(watch: Watch, original: Any, thread: threading.Thread) -> None:
    Watch._started.add(thread)
    original(thread)


_WRAPPED: dict[str, Callable[..., Any]] = {
    "builtins:open": _open,
    "io:open": _open,
    "os:open": _open,
    "sqlite3:connect": _open,
    "pyarrow:OSFile": _open,
    "pyarrow:memory_map": _open,
    "os:fspath": _spell,
    "os.path:join": _spell,
    "pathlib:PurePath.__str__": _spell,
    "socket:getaddrinfo": _look_up,
    "threading:Thread.start": _start,
}


def _wrappers() -> list[tuple[Any, str, Any]]:
    """Each module or class, the name in it to wrap, and the wrapper."""
    found = []
    for address, through in _WRAPPED.items():
        home, _, name = address.rpartition("." if "." in address.partition(":")[2] else ":")
        try:
            owner = pkgutil.resolve_name(home)
        except ImportError:  # Python can be built without SQLite
            continue
        wrapper = _Wrapped(address, vars(owner)[name], through)
        found.append((owner, name, partialmethod(wrapper) if isinstance(owner, type) else wrapper))
    return found
