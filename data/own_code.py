"""A quant's own code, named as `file.py:Name` or `package.module:Name`."""

import ast
import hashlib
import importlib
import importlib.util
import inspect
import site
import sys
import sysconfig
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import cloudpickle

_ALIAS_PREFIX = "_updown_custom_"
_LOADING = threading.RLock()
# Code that uses one of these can reach a function without naming it.
_LOOK_UPS = frozenset({"globals", "locals", "vars", "eval", "exec", "sys"})
_DOCUMENTED = (ast.Module, ast.FunctionDef, ast.ClassDef)


def code_file(reference: str) -> str | None:
    """The file that a reference names, or None if it names an installed module.

    >>> code_file("models.py:Mine"), code_file("sklearn.svm:SVC")
    ('models.py', None)
    """
    module = reference.rpartition(":")[0]
    return module if module.endswith(".py") else None


@dataclass(frozen=True)
class OwnCode:
    """The class or function `name` in `module`.

    `source` is the text of a file or module that the quant keeps, and travels to workers with each
    task. Without it, `module` is an installed module. Relative imports refer to `package`.
    """

    module: str
    name: str
    source: bytes | None = None
    package: str = ""

    @classmethod
    def read(cls, reference: str) -> Self:
        """Read the text that `reference` names, unless it is installed. The text is not run."""
        module, _, name = reference.rpartition(":")
        if file := code_file(reference):
            return cls(Path(file).name, name, Path(file).read_bytes())
        spec = importlib.util.find_spec(module)
        if spec and (own := _own_file(spec)):
            return cls(module, name, own.read_bytes(), spec.parent or "")
        return cls(module, name)

    @property
    def label(self) -> str:
        """The reference without its folder, as messages and reports give it."""
        return f"{self.module}:{self.name}"

    @property
    def digest(self) -> str:
        """A hash of what the code does. Comments, layout and unused functions leave it alone."""
        source = self.source
        if source is None:
            file = sys.modules[self.load().__module__].__file__ or ""
            source = Path(file).read_bytes() if file.endswith(".py") else b""
        text = "\n".join([self.name, _in_effect(source, self.name), *self.own_imports])
        return hashlib.sha256(text.encode()).hexdigest()

    @property
    def own_imports(self) -> list[str]:
        """A hash of each module of the quant's own that this one has imported, at any remove."""
        files = self._own_modules().values()
        return sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in set(files))

    def _own_modules(self) -> dict[str, Path]:
        files: dict[str, Path] = {}
        waiting = [] if self.source is None else [self._module()]
        while waiting:
            for value in list(vars(waiting.pop()).values()):
                home = inspect.getmodule(value)
                file = _own_file(getattr(home, "__spec__", None))
                if home and file and home.__name__ not in files:
                    files[home.__name__] = file
                    waiting.append(home)
        return files

    def load(self) -> Any:
        """The class or function. Its module is run once in each process."""
        return getattr(self._module(), self.name)

    def _module(self) -> ModuleType:
        if self.source is None:
            return importlib.import_module(self.module)
        # The file may well be called models.py, so it never gets its own name.
        alias = _ALIAS_PREFIX + hashlib.sha256(self.package.encode() + self.source).hexdigest()[:16]
        with _LOADING:
            if alias not in sys.modules:
                sys.modules[alias] = self._run_source(alias, self.source)
                # A notebook may hold an older copy of a module than the file that gets hashed.
                if own_modules := self._own_modules():
                    with _imported_anew(own_modules):
                        sys.modules[alias] = self._run_source(alias, self.source)
                # A model's own joblib workers cannot import that name, so they are sent the code.
                cloudpickle.register_pickle_by_value(sys.modules[alias])
            return sys.modules[alias]

    def load_afresh(self) -> Any:
        """The class or function from new copies of the quant's modules, which remember no call."""
        if self.source is not None:
            with _LOADING, _imported_anew(self._own_modules()):
                return getattr(self._run_source("_updown_afresh", self.source), self.name)
        spec = sys.modules[self.load().__module__].__spec__
        if spec is None or spec.loader is None:
            raise ImportError("it is not defined in a file")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return getattr(module, self.name)

    def _run_source(self, alias: str, source: bytes) -> ModuleType:
        with _LOADING:
            # A dataclass looks its module up while it is being defined.
            module = sys.modules[alias] = ModuleType(alias)
            module.__package__ = self.package
            try:
                exec(compile(source, self.module, "exec"), vars(module))
            finally:
                del sys.modules[alias]
        return module


def unload_all() -> None:
    """Forget every text that was run. One that is needed again is run again."""
    with _LOADING:
        for alias in [name for name in list(sys.modules) if name.startswith(_ALIAS_PREFIX)]:
            cloudpickle.unregister_pickle_by_value(sys.modules.pop(alias))


@contextmanager
def _imported_anew(modules: Iterable[str]) -> Iterator[None]:
    """Hide the packages of `modules`, so that an import runs them again, then put them back."""
    packages = {name.partition(".")[0] for name in modules}

    def take_out() -> dict[str, ModuleType]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in packages]
        return {name: sys.modules.pop(name) for name in names}

    hidden = take_out() if packages else {}
    try:
        yield
    finally:
        if packages:
            take_out()
            sys.modules.update(hidden)


def _own_file(spec: ModuleSpec | None) -> Path | None:
    """The file of a module that the quant keeps, or None for one that was installed."""
    if spec is None or not spec.origin or not spec.origin.endswith(".py"):
        return None
    file = Path(spec.origin)
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages()]
    is_installed = "site-packages" in file.parts or any(map(file.is_relative_to, installed))
    if is_installed or spec.name.partition(".")[0] == "updown" or not file.is_file():
        return None
    return None if _is_put_there_by_pip(file) else file


@cache
def _is_put_there_by_pip(file: Path) -> bool:
    """Whether an installer's record lists the file, as in a folder of `pip install --target`."""
    return any(
        f"\n{file.relative_to(folder).as_posix()},".encode() in b"\n" + record.read_bytes()
        for folder in file.parents
        for record in folder.glob("*.dist-info/RECORD")
    )


def _in_effect(source: bytes, name: str) -> str:
    """The source in one layout, without docstrings or the functions that `name` cannot reach."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node):
            del node.body[0]
    kept: list[ast.stmt] = []
    used = {name}
    while reached := [each for each in tree.body if each not in kept and _can_run(each, used)]:
        kept += reached
        nodes = (node for statement in reached for node in ast.walk(statement))
        used |= {node.id for node in nodes if isinstance(node, ast.Name)}
    return "\n".join(ast.unparse(statement) for statement in tree.body if statement in kept)


def _can_run(statement: ast.stmt, used: set[str]) -> bool:
    """Every statement runs, but the body of a plain function does so only if something names it."""
    if not isinstance(statement, ast.FunctionDef) or statement.decorator_list:
        return True
    return statement.name in used or bool(used & _LOOK_UPS)
