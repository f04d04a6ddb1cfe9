"""The code and libraries that a result depends on."""

import ast
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from updown import data, models, study
from updown.study.hashing import value_hash

FITTING_LIBRARIES = ("numpy", "scipy", "scikit-learn", "clarabel")
_FITTING_CODE = ("fitting.py", "conditions.py", "families/*.py")
_HAS_DOCSTRING = (ast.Module, ast.ClassDef, ast.FunctionDef)


def _source_hash(*package_files: str) -> str:
    folders = [Path(file).parent for file in package_files]
    files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
    return value_hash([file.read_text(encoding="utf-8") for file in files])[:12]


def without_wording(source: str) -> str:
    """Python text without its comments, docstrings and the messages of the errors it raises.

    >>> without_wording('def f(x):\\n "Doc."\\n raise ValueError(f"Bad {x}")  # why')
    'def f(x):\\n    raise ValueError()'
    """
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            node.exc.args = []
        elif isinstance(node, _HAS_DOCSTRING) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.unparse(tree)


def fitting_files() -> list[Path]:
    """The files of updown that a fit executes."""
    folder = Path(models.__file__).parent
    return [file for pattern in _FITTING_CODE for file in sorted(folder.glob(pattern))]


@cache
def fitting_versions() -> dict[str, str]:
    """All that decides a fit's scores. Cache keys hold it, and remote workers must match it."""
    code = [without_wording(file.read_text(encoding="utf-8")) for file in fitting_files()]
    libraries = {name: version(name) for name in FITTING_LIBRARIES}
    return libraries | {"model code": value_hash(code)[:12]}


@cache
def run_versions() -> dict[str, str]:
    """The software that a run records as its maker."""
    return {
        "updown": version("updown"),
        "Python": platform.python_version(),
        **{name: version(name) for name in ("pandas", *FITTING_LIBRARIES)},
        "engine code": _source_hash(data.__file__, models.__file__, study.__file__),
    }
