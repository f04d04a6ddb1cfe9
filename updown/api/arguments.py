"""From the arguments of `run` and `validate` to a study."""

import os
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from updown.api.frames import FRAME_TYPES, Frame, FrameFiles
from updown.data.errors import InputError
from updown.data.reading.files import name_of
from updown.study.hashing import bytes_hash
from updown.study.plan.caller_names import NOBODY_IN_PARTICULAR
from updown.study.settings.loading import anchored, load_study, validate
from updown.study.settings.schema import DataEntry, Study

PathLike: TypeAlias = str | os.PathLike[str]
Entry: TypeAlias = "PathLike | Frame | Mapping[str, Any]"
Data: TypeAlias = "Entry | Sequence[Entry]"

# Given as keywords, these apply to every data file, as the command's options do.
_DATA_KEYS = frozenset(DataEntry.model_fields) - frozenset(Study.model_fields) - {"path"}
_LISTS_OF_FILES = ("data", "series", "calls")
_WHERE = "The settings"
# Enough of a frame's first rows to tell it from another market's.
_NAMING_BYTES = 2_000


def day_of(as_of: date | str | None) -> date | None:
    """The date of `as_of`, however it was given.

    >>> day_of("2021-01-31"), day_of(pd.Timestamp("2021-01-31 16:00"))
    (datetime.date(2021, 1, 31), datetime.date(2021, 1, 31))
    """
    if as_of is None:
        return None
    try:
        return date.fromisoformat(str(as_of.date() if isinstance(as_of, datetime) else as_of))
    except ValueError:
        raise InputError(f"as_of should be a date written as 2021-01-31 (found {as_of}).") from None


def one_line(text: str, what: str, longest: int) -> str:
    """Typed text as one line, if it can be printed. `what` names it in an error."""
    text = " ".join(text.split())
    if len(text) > longest:
        raise InputError(f"{what} has {len(text):,} characters, and the limit is {longest:,}.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise InputError(f"{what} has a character that cannot be printed. Type it again.")
    return text


def _plain(value: Any, key: str, files: FrameFiles) -> Any:
    """A Python value as a study file would hold it. A frame becomes the path of a file."""
    if isinstance(value, FRAME_TYPES):
        return str(files.write(value, key))
    if isinstance(value, Mapping):
        return {str(name): _plain(each, str(name), files) for name, each in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray | pd.Index):
        return [_plain(each, key, files) for each in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if callable(value) or hasattr(value, "fit"):
        raise InputError(
            f"{key} is a Python object, which a run could not keep. Save it in a file, and name "
            f'it as in "ideas.py:{getattr(value, "__name__", type(value).__name__)}".'
        )
    return value.item() if isinstance(value, np.generic) else value


def _entries(given: Any, key: str, files: FrameFiles, name: str | None = None) -> list[Any]:
    """The tables under `[[key]]`, from paths, frames, tables, or a dict of frames by name."""
    is_by_name = isinstance(given, Mapping) and "path" not in given
    if is_by_name and given and all(isinstance(each, FRAME_TYPES) for each in given.values()):
        given = [{"name": str(name), "path": frame} for name, frame in given.items()]
    entries = []
    for each in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(each, (str, os.PathLike, Mapping, *FRAME_TYPES)):
            kind = type(each).__name__
            raise InputError(f"{key} should be a file or a DataFrame, and is of type {kind}.")
        entry = dict(each) if isinstance(each, Mapping) else {"path": each}
        if isinstance(frame := entry.get("path"), FRAME_TYPES):
            own_name = frame.name if key != "data" and isinstance(frame, pd.Series) else None
            entry["path"] = files.write(frame, str(entry.get("name") or name or own_name or key))
        entries.append(_plain(entry, key, files))
    return entries


def _merged(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Tables are merged key by key. Any other value, a list included, is replaced.

    >>> _merged({"a": {"b": 1, "c": [2]}}, {"a": {"c": [3]}})
    {'a': {'b': 1, 'c': [3]}}
    """
    merged = dict(settings)
    for key, value in changes.items():
        are_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merged(merged[key], value) if are_tables else value
    return merged


def is_study_file(path: str) -> bool:
    """Whether a path names a study, and not data."""
    return path.lower().endswith(".toml")


def _study_file(entries: list[Any]) -> Path | None:
    paths = [str(entry.get("path")) for entry in entries]
    if not any(map(is_study_file, paths)):
        return None
    if entries != [{"path": paths[0]}]:
        raise InputError(
            "Give either one study file or data files. List data under [[data]]. Several "
            "study files go alone to `updown run`, or to `updown.run_all`."
        )
    return Path(paths[0]).expanduser()


def _name_of_file(path: Path, key: str, files: FrameFiles) -> str:
    name = name_of(path)
    if files.holds(path) and name == key:
        # Two frames without names must not be taken for one market, or for one manager.
        with path.open("rb") as file:
            name += f"-{bytes_hash(file.read(_NAMING_BYTES))[:6]}"
    return name


def _name_from_files(study: Study, files: FrameFiles) -> str:
    """The prices' name, after that of any calls: as in "acme on SET", or "acme-calls on SET"."""
    prices, others = Path(study.data[0].path), len(study.data) - 1
    name = _name_of_file(prices, "data", files) + (f" and {others} more" if others else "")
    if not study.calls:
        return name
    calls = Path(study.calls[0].path)
    whose, folder = (
        study.calls[0].name or _name_of_file(calls, "calls", files),
        calls.parent.resolve(),
    )
    if whose.casefold() in NOBODY_IN_PARTICULAR and folder != prices.parent.resolve():
        whose = f"{folder.name}-{whose}"
    return f"{whose} on {name}"


def study_from(data: Data, keywords: Mapping[str, Any], files: FrameFiles) -> tuple[Study, str]:
    """The study, with the keywords over its own keys, and the name that its files give it."""
    given = {key: value for key, value in keywords.items() if value is not None}
    entries = _entries(data, "data", files, given.get("name"))
    changes = {
        key: _entries(value, key, files) if key in _LISTS_OF_FILES else _plain(value, key, files)
        for key, value in given.items()
    }
    for_each_file = {key: changes.pop(key) for key in _DATA_KEYS & set(changes)}
    study_file = _study_file(entries)
    own = load_study(study_file).model_dump(exclude_unset=True) if study_file else {"data": entries}
    settings = _merged(own, changes)
    settings["data"] = [entry | for_each_file for entry in settings["data"]]
    study = anchored(validate(settings, _WHERE), Path())
    return study, (name_of(study_file) if study_file else _name_from_files(study, files))[:120]
