"""From a study file or command-line options to validated settings."""

import difflib
import glob
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from updown.data.errors import InputError
from updown.data.own_code import code_file
from updown.study.settings.files import with_paths
from updown.study.settings.schema import Section, Study

MAX_STUDY_BYTES = 1_000_000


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
        return f"{key} is missing." + ' Add [[data]] with path = "prices.csv".' * (key == "data")
    if first["type"].startswith("date"):
        problem = "should be a date written as 2021-01-31"
    elif key == "calendar.block":
        problem = 'should be "month", "quarter", "year" or a number of rows'
    elif first["type"] == "model_type":
        problem = f"should be a table, written as [{key}]"
    else:
        problem = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
    found = "" if isinstance(first["input"], dict) else f" (found {repr(first['input'])[:60]})"
    return f"{key}: {problem}{found}."


def validate(settings: Mapping[str, Any], where: str) -> Study:
    try:
        return Study.model_validate(settings)
    except ValidationError as error:
        raise InputError(f"{where}: {_explain(error)}") from error


def matching_files(pattern: str, base: Path) -> list[Path]:
    """A path, or else a glob. A file whose own name has brackets is taken as named."""
    path = base / Path(pattern).expanduser()
    if path.exists() or not glob.has_magic(pattern):
        return [path]
    found = glob.glob(str(Path(pattern).expanduser()), root_dir=base, recursive=True)  # noqa: PTH207
    files = sorted(base / each for each in found if (base / each).is_file())
    if not files:
        raise InputError(f"No file matches {pattern}. Check the pattern and its folder.")
    return files


model_file = code_file


def anchored(study: Study, base: Path) -> Study:
    """The study with every path joined to `base`, and one `[[data]]` entry for each file."""
    settings = with_paths(study, lambda path: str(base / Path(path).expanduser())).model_dump(
        exclude_unset=True
    )
    settings["data"] = [
        entry.model_dump(exclude_unset=True) | {"path": str(path)}
        for entry in study.data
        for path in matching_files(entry.path, base)
    ]
    return validate(settings, "the study")


def load_study(path: Path) -> Study:
    try:
        if path.stat().st_size > MAX_STUDY_BYTES:
            raise InputError(f"{path} is over {MAX_STUDY_BYTES:,} bytes, too large for a study.")
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in straight quotes, write dates as "
            "2021-01-31, and use / in paths."
        ) from error
    return anchored(validate(settings, str(path)), path.parent)
