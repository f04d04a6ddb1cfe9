"""From a study file or command-line options to validated settings."""

import difflib
import glob
import importlib.util
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from updown.data.errors import InputError
from updown.data.own_code import code_file
from updown.study.settings.named_files import with_code, with_paths
from updown.study.settings.schema import Section, Study
from updown.study.settings.study_file import read_settings, refuse_escapes_in_paths

# What a key with a pattern must look like, in place of the pattern itself.
_FORMS = {
    "accent": 'a colour such as "#1d4f7c"',
    "estimator": "written as file.py:Class or package.module:Class",
    "function": "written as file.py:function or package.module:function",
    "name": "up to 24 small letters, digits, - or _, and start with a letter",
}


def _keys(section: type[Section], path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for key, field in section.model_fields.items():
        yield (*path, key)
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                yield from _keys(kind, (*path, key))


def _unknown_key(path: tuple[str, ...]) -> str:
    known = list(_keys(Study))
    siblings = {key[-1].lower(): key[-1] for key in known if key[:-1] == path[:-1]}
    nearest = siblings[difflib.get_close_matches(path[-1].lower(), siblings, 1, cutoff=0)[0]]
    homes = [f"[{'.'.join(key[:-1])}]" for key in known if key[-1] == path[-1] and key[:-1]]
    advice = f"It belongs under {' or '.join(homes)}." if homes else f"Did you mean {nearest}?"
    return f"unknown key {'.'.join(path)}. {advice}"


def _explain(error: ValidationError) -> str:
    # A misspelt key also shows up as a missing one, and the misspelling is the cause.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path = tuple(part for part in first["loc"] if isinstance(part, str))
    if first["type"] == "extra_forbidden":
        return _unknown_key(path)
    known = set(_keys(Study))
    while path and path not in known:
        path = path[:-1]
    key = ".".join(path) or "the study"
    if first["type"] == "missing":
        advice = ' Add [[data]] with path = "prices.csv".' if key == "data" else ""
        return f"{key} is missing.{advice}"
    if first["type"] in ("too_long", "string_too_long"):
        unit = "characters" if first["type"] == "string_too_long" else "entries"
        limit, size = first["ctx"]["max_length"], len(first["input"])
        return f"{key} has {size:,} {unit}, and the limit is {limit:,}. Shorten it."
    if first["type"] == "string_unicode":
        return (
            f"{key} has letters that this locale's encoding, {sys.getfilesystemencoding()}, lacks. "
            "Set PYTHONUTF8=1, or use another name."
        )
    if first["type"] in ("too_short", "string_too_short"):
        return f"{key} is empty. Give it a value, or leave the key out."
    if first["type"].startswith("date"):
        problem = "should be a date written as 2021-01-31"
    elif key == "calendar.block":
        problem = 'should be "month", "quarter", "year" or a number of rows'
    elif first["type"] == "string_pattern_mismatch":
        problem = f"should be {_FORMS[path[-1]]}"
    elif first["type"] == "model_type":
        problem = f"should be a table, written as [{key}]"
    else:
        problem = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
    found = "" if isinstance(first["input"], dict) else f" (found {repr(first['input'])[:60]})"
    return f"{key}: {problem}{found}."


def validate(settings: Mapping[str, Any], where: str) -> Study:
    """Check settings against the schema. `where` starts the message of an error."""
    try:
        return Study.model_validate(settings)
    except ValidationError as error:
        raise InputError(f"{where}: {_explain(error)}") from error


def _expanded(path: str) -> str:
    """Unlike Path.expanduser, this leaves a file called ~prices.csv alone."""
    return os.path.expanduser(path)  # noqa: PTH111


def matching_files(pattern: str, base: Path) -> list[Path]:
    """A path, or else a glob. A file whose own name has brackets is taken as named."""
    path = base / _expanded(pattern)
    if path.exists() or not glob.has_magic(pattern):
        return [path]
    found = glob.glob(_expanded(pattern), root_dir=base, recursive=True)  # noqa: PTH207
    files = sorted(base / each for each in found if (base / each).is_file())
    if not files:
        raise InputError(f"No file matches {pattern}. Check the pattern and its folder.")
    return files


def _as_file_beside(reference: str, base: Path) -> str:
    """`models.mine:Mine` means `models/mine.py:Mine` in `base` if Python cannot import it."""
    module, _, name = reference.rpartition(":")
    parts = module.split(".")
    if code_file(reference) or not all(part.isidentifier() for part in parts):
        return reference
    file = Path(*parts).with_suffix(".py")
    is_importable = parts[0] in sys.modules or importlib.util.find_spec(parts[0])
    return f"{file}:{name}" if not is_importable and (base / file).is_file() else reference


def anchored(study: Study, base: Path) -> Study:
    """The study with every path joined to `base`, and one `[[data]]` entry for each file."""
    study = with_code(study, lambda reference: _as_file_beside(reference, base))
    joined = with_paths(study, lambda path: str(base / _expanded(path)))
    data = [
        entry.model_dump(exclude_unset=True) | {"path": str(path)}
        for entry in study.data
        for path in matching_files(entry.path, base)
    ]
    return validate(joined.model_dump(exclude_unset=True) | {"data": data}, "the study")


def load_study(path: Path) -> Study:
    """Read and check a study file. Its paths become relative to the current folder."""
    study = validate(read_settings(path), str(path))
    refuse_escapes_in_paths(path, study)
    return anchored(study, path.parent)
