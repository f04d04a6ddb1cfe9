"""The modules that a quant keeps, imported apart from those of the process."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from updown.data.file_watch import Watch, absolute, is_installed

_NEVER_OWN = frozenset({"updown", "__main__", "__mp_main__"})
# A process has thousands of modules, and they are searched twice for each call of own code.
_NOT_OWN: dict[str, ModuleType] = {}


@dataclass(frozen=True, order=True)
class OwnModule:
    """A module's text as it was read from `path`. It travels to workers, which need no disk."""

    name: str
    path: Path
    source: bytes


def own_file(name: str, spec: ModuleSpec | None) -> Path | None:
    """The file of a module that the quant keeps, or None for one that was installed."""
    origin = str(getattr(spec, "origin", None))
    if not origin.endswith(".py") or name.partition(".")[0] in _NEVER_OWN:
        return None
    return None if is_installed(Path(origin)) else Path(origin)


def _own_among(modules: dict[str, ModuleType]) -> Iterator[str]:
    """The names of those that the quant keeps."""
    unseen = [name for name, module in modules.items() if _NOT_OWN.get(name) is not module]
    for name in unseen:
        module = modules[name]
        if type(module) is ModuleType and own_file(name, vars(module).get("__spec__")):
            yield name
        else:
            _NOT_OWN[name] = module


@lru_cache(maxsize=4)
def _by_package(names: tuple[str, ...]) -> dict[str, list[str]]:
    members: dict[str, list[str]] = {}
    for name in names:
        members.setdefault(name.partition(".")[0], []).append(name)
    return members


def _take_out_own(known: Iterable[str]) -> dict[str, ModuleType]:
    """Remove from the process each package with a `known` module, or any other of the quant's."""
    modules = sys.modules.copy()
    packages = {name.partition(".")[0] for name in (*known, *_own_among(modules))}
    members = _by_package(tuple(modules))
    return {name: sys.modules.pop(name) for each in packages for name in members.get(each, [])}


class _TextLoader(SourceFileLoader):
    """Runs the text that was hashed, so no stale bytecode is used and none is written."""

    def __init__(self, module: OwnModule) -> None:
        super().__init__(module.name, str(module.path))
        self._source = module.source

    def get_code(self, fullname: str) -> CodeType:
        # A model's own joblib workers cannot import this copy, so they are sent its code.
        cloudpickle.register_pickle_by_value(sys.modules[fullname])
        return compile(self._source, self.path, "exec", dont_inherit=True)


class OwnImports:
    """Finds new copies of the quant's modules, and keeps those that it has `found`.

    One that is `known` runs from that text. Others are sought as usual, and then in `folder`.
    """

    def __init__(self, known: Sequence[OwnModule], folder: Path) -> None:
        self.found = {module.name: module for module in known}
        self._loaded: dict[str, ModuleType] = {}
        self._path = [*sys.path, str(folder)]
        sys.path_importer_cache.pop(str(folder), None)  # its list of files may be out of date

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Put these copies where a notebook's older ones may be, and then put those back."""
        hidden, path = _take_out_own(self.found), sys.path
        by_value = cloudpickle.list_registry_pickle_by_value()
        sys.modules.update(self._loaded)
        sys.path = self._path
        sys.meta_path.insert(0, self)
        try:
            for name in self.found.keys() & self._loaded:
                cloudpickle.register_pickle_by_value(ModuleType(name))
            yield
        finally:
            sys.meta_path.remove(self)
            self._path, sys.path = sys.path, path
            for name in cloudpickle.list_registry_pickle_by_value() - by_value:
                cloudpickle.unregister_pickle_by_value(ModuleType(name))
            self._loaded = _take_out_own(self.found)
            sys.modules.update(hidden)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """How to import `name`, for Python's import system."""
        if Watch.here() is None:
            return None
        if name not in self.found:
            specs = (each.find_spec(name, path) for each in sys.meta_path if each is not self)
            spec = next(filter(None, specs), None)
            if spec is None and any(known.startswith(f"{name}.") for known in self.found):
                return ModuleSpec(name, None, is_package=True)  # a folder that a worker lacks
            if not (file := own_file(name, spec)):
                return spec
            self.found[name] = OwnModule(name, absolute(file), file.read_bytes())
        module = self.found[name]
        return spec_from_file_location(name, module.path, loader=_TextLoader(module))
