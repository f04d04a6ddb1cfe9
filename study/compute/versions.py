"""The code and libraries that a result depends on."""

import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from updown import data, models, study
from updown.study.store.hashing import value_hash

FITTING_LIBRARIES = ("numpy", "scipy", "scikit-learn", "clarabel")


def _source_hash(*package_files: str) -> str:
    folders = [Path(file).parent for file in package_files]
    files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
    return value_hash([file.read_text(encoding="utf-8") for file in files])[:12]


@cache
def fitting_versions() -> dict[str, str]:
    """All that decides a fit's scores. Cache keys hold it, and remote workers must match it."""
    return {name: version(name) for name in FITTING_LIBRARIES} | {
        "model code": _source_hash(models.__file__)
    }


@cache
def run_versions() -> dict[str, str]:
    return {
        "updown": version("updown"),
        "Python": platform.python_version(),
        **{name: version(name) for name in ("pandas", *FITTING_LIBRARIES)},
        "engine code": _source_hash(data.__file__, models.__file__, study.__file__),
    }
