"""A quant's own code, named as `file.py:Name` or `package.module:Name`, and all that it uses."""

import hashlib
import importlib
import importlib.util
import inspect
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from updown.data.file_watch import Watch, absolute, stamp_of
from updown.data.own_modules import OwnImports, OwnModule, own_file
from updown.data.source_text import in_effect, texts_in_use

# The file may well be called models.py, so it never gets its own name.
_ALIAS = "_updown_custom"
# Own code changes the process while it runs, and may seed a shared generator, so it takes turns.
_RUNNING = threading.RLock()


def code_file(reference: str) -> str | None:
    """The file that a reference names, or None if it names an installed module.

    >>> code_file("models.py:Mine"), code_file("sklearn.svm:SVC")
    ('models.py', None)
    """
    module = reference.rpartition(":")[0]
    return module if module.endswith(".py") else None


@dataclass(frozen=True, order=True)
class OpenedFile:
    """A file that own code opens. One that ends in .py is more code, and any other is data."""

    path: Path
    sha256: str


@dataclass(frozen=True)
class OwnCode:
    """The class or function `name` in `module`.

    `source` is the text of a file or module that the quant keeps at `path`, and travels to workers
    with each task. Without it, `module` is an installed module. Relative imports refer to
    `package`, and relative paths to the `working` folder. `copies` is as for a `Watch`.

    `modules`, `files` and `servers` are what it has been seen to import, open and reach.
    `held` hashes those of the modules that its globals hold a function, a class or the whole of.
    """

    module: str
    name: str
    source: bytes | None = None
    package: str = ""
    path: Path = Path("ideas.py")
    working: Path = Path()
    copies: tuple[tuple[str, str], ...] = ()
    modules: tuple[OwnModule, ...] = ()
    files: tuple[OpenedFile, ...] = ()
    servers: tuple[str, ...] = ()
    held: tuple[str, ...] = ()

    @classmethod
    def read(cls, reference: str) -> Self:
        """Read the text that `reference` names, unless it is installed. The text is not run."""
        module, _, name = reference.rpartition(":")
        if file := code_file(reference):
            path = absolute(file)
            return cls(path.name, name, path.read_bytes(), "", path, Path.cwd())
        with _RUNNING, OwnImports((), Path.cwd()).in_place():
            spec = importlib.util.find_spec(module)
        if spec and (own := own_file(module, spec)):
            package = spec.parent or ""
            return cls(module, name, own.read_bytes(), package, absolute(own), Path.cwd())
        return cls(module, name, working=Path.cwd())

    @property
    def label(self) -> str:
        """The reference without its folder, as messages and reports give it."""
        return f"{self.module}:{self.name}"

    @property
    def home(self) -> OwnModule:
        """The module that defines it. An installed one has no text here unless it is Python."""
        if self.source is not None:
            return OwnModule(_ALIAS, self.path, self.source)
        module = sys.modules[getattr(copy_of(self).value, "__module__", None) or self.module]
        file = Path(getattr(module, "__file__", None) or "")
        return OwnModule(module.__name__, file, file.read_bytes() if file.suffix == ".py" else b"")

    @property
    def digest(self) -> str:
        """A hash of what the code does. Comments, layout and unused functions leave it alone."""
        return _hash([self.name, in_effect(self.home.source, self.name), *self.held])

    @property
    def uses(self) -> str:
        """A hash of the modules that it imports and the files that it opens, by their content."""
        texts = [hashlib.sha256(module.source).hexdigest() for module in self.modules]
        found = sorted({*texts, *(file.sha256 for file in self.files)})
        return _hash(found)[:16] if found else ""

    @property
    def data_files(self) -> list[OpenedFile]:
        """The files that it opens, but for those that are code."""
        return [file for file in self.files if file.path.suffix != ".py"]

    def joined(self, other: Self) -> Self:
        """The code, with what `other` has been seen to use as well."""
        return replace(
            self,
            modules=tuple(sorted({*self.modules, *other.modules})),
            files=tuple(sorted({*self.files, *other.files})),
            servers=tuple(sorted({*self.servers, *other.servers})),
        )


def _hash(lines: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


@lru_cache(maxsize=1_024)
def _file_hash(path: Path, _stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Copy:
    """New copies of the quant's modules, which remember no call. `value` is what `code` names.

    An installed module is the process's own, unless it too is to be run `afresh`.
    """

    def __init__(self, code: OwnCode, afresh: bool = False) -> None:
        self.code, self._is_running = code, False
        own = [] if code.source is None else [code.home]
        self._imports = OwnImports([*code.modules, *own], code.path.parent)
        self._watch = Watch(dict(code.copies))
        with self.running():
            module = self._run_source() if own else self._import(afresh)
            self.value: Any = getattr(module, code.name)
            self._held = self._held_by(module) if own else ()

    @contextmanager
    def running(self) -> Iterator[None]:
        """The conditions for any use of `value`. The process is as it was afterwards."""
        working = self.code.working if self.code.working.is_dir() else "."
        with _RUNNING:
            if self._is_running:
                yield
                return
            self._is_running = True
            try:
                with chdir(working), self._imports.in_place(), self._watch.watching():
                    yield
            finally:
                self._is_running = False

    def _run_source(self) -> ModuleType:
        spec: Any = self._imports.find_spec(_ALIAS)
        module = sys.modules[_ALIAS] = importlib.util.module_from_spec(spec)
        module.__package__, module.__spec__ = self.code.package, None
        spec.loader.exec_module(module)
        return module

    def _import(self, afresh: bool) -> ModuleType:
        module = importlib.import_module(self.code.module)
        if not afresh:
            return module
        spec = sys.modules[getattr(module, self.code.name).__module__].__spec__
        if spec is None or spec.loader is None:
            raise ImportError("it is not defined in a file")
        module = importlib.util.module_from_spec(spec)
        module.__spec__ = None  # so that the watch does not take it for a library's first import
        spec.loader.exec_module(module)
        return module

    def _held_by(self, module: ModuleType) -> tuple[str, ...]:
        held: dict[str, bytes] = {}
        waiting = [module]
        while waiting:
            for home in filter(None, map(inspect.getmodule, list(vars(waiting.pop()).values()))):
                name = home.__name__
                if name in self._imports.found and name not in (_ALIAS, *held):
                    held[name] = self._imports.found[name].source
                    waiting.append(home)
        return tuple(sorted(hashlib.sha256(text).hexdigest() for text in held.values()))

    def seen(self, settings: Sequence[str] = (), was_called: bool = True) -> OwnCode:
        """The code, with all that this copy has used so far.

        A compiled reader may be handed a name unseen, so a file also counts if a string in the
        code or among the `settings` names it. A pattern waits until the code `was_called`, since
        a call may show which of its matches are meant.
        """
        code, home = self.code, self.code.home
        modules = tuple(each for each in self._imports.found.values() if each.name != _ALIAS)
        sources = tuple(each.source for each in (home, *modules))
        folders = {code.working, *(each.path.parent for each in (home, *modules))}
        texts = {*texts_in_use(sources, code.name), *settings}
        texts = {text for text in texts if was_called or "*" not in text}
        names = {*texts, *(text.lstrip("/") for text in texts)}
        files = self._opened([folder / name for folder in folders for name in names])
        servers = tuple(self._watch.servers)
        now = replace(code, modules=modules, files=tuple(files), servers=servers, held=self._held)
        return now.joined(code)

    def unforeseen(self) -> list[str]:
        """The names of what this copy has used and `code` does not list, or lists otherwise."""
        code, known = self.code, {file.sha256 for file in self.code.files}
        files = self._opened([file.path for file in code.files])
        modules = self._imports.found.keys() - {_ALIAS, *(each.name for each in code.modules)}
        names = {file.path.name for file in files if file.sha256 not in known}
        return sorted(names | modules | self._watch.servers.difference(code.servers))

    def _opened(self, also_named: list[Path]) -> set[OpenedFile]:
        with _RUNNING:
            code = {each.path for each in (self.code.home, *self._imports.found.values())}
            paths = self._watch.files(also_named, code)
        return {OpenedFile(path, _file_hash(path, stamp_of(path))) for path in paths}


@lru_cache(maxsize=32)
def copy_of(code: OwnCode) -> Copy:
    """One copy for each process, so that a model's file is not run again for each fit."""
    return Copy(code)
