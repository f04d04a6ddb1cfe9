"""A quant's own code, named as `file.py:Name` or `package.module:Name`."""

import ast
import hashlib
import importlib
import importlib.util
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, Self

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

    `source` is the text of the file called `module`, and travels to workers with each task.
    Without it, `module` is an installed module.
    """

    module: str
    name: str
    source: bytes | None = None

    @classmethod
    def read(cls, reference: str) -> Self:
        """Read the file that `reference` names, if it names one. No code is run."""
        module, _, name = reference.rpartition(":")
        if file := code_file(reference):
            return cls(Path(file).name, name, Path(file).read_bytes())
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
        return hashlib.sha256(f"{self.name}\n{_in_effect(source, self.name)}".encode()).hexdigest()

    def load(self) -> Any:
        """The class or function. Its module is run once in each process."""
        if self.source is None:
            return getattr(importlib.import_module(self.module), self.name)
        # The file may well be called models.py, so it never gets its own name.
        alias = f"_updown_custom_{hashlib.sha256(self.source).hexdigest()[:16]}"
        with _LOADING:
            if alias not in sys.modules:
                sys.modules[alias] = self._run_source(alias, self.source)
            return getattr(sys.modules[alias], self.name)

    def load_afresh(self) -> Any:
        """The class or function from a new copy of its module, which remembers no earlier call."""
        if self.source is not None:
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
            try:
                exec(compile(source, self.module, "exec"), vars(module))
            finally:
                del sys.modules[alias]
        return module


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
