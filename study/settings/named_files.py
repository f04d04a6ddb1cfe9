"""The settings that name a file or code, found from their marks in the schema.

A key marked `NamesFile` or `NamesCode` is taken relative to the study file, copied into the run
under its base name, hashed, and checked before a refit. Nothing else has to list it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from updown.data.own_code import code_file

FileRole = Literal[
    "data", "series", "benchmark", "calls", "features", "model", "module", "opened", "logo"
]
Settings = TypeVar("Settings", bound=BaseModel)


@dataclass(frozen=True)
class NamesFile:
    """Marks a key whose value is a path. `role` says what the file is to the run."""

    role: FileRole

    def path_in(self, value: str) -> str | None:
        """The path that the value starts with, if it names a file."""
        return value


@dataclass(frozen=True)
class NamesCode(NamesFile):
    """Marks a key whose value is `file.py:name` or `package.module:name`, and gets executed."""

    def path_in(self, value: str) -> str | None:
        """The file before the colon, unless that part names a module."""
        return code_file(value)


@dataclass(frozen=True)
class NamedFile:
    """A file that a study names."""

    role: FileRole
    path: str


def _mark_of(field: FieldInfo) -> NamesFile | None:
    return next((mark for mark in field.metadata if isinstance(mark, NamesFile)), None)


def _marked_values(value: object) -> Iterator[tuple[NamesFile, str]]:
    if isinstance(value, list):
        for entry in value:
            yield from _marked_values(entry)
    elif isinstance(value, BaseModel):
        for key, field in type(value).model_fields.items():
            inner, mark = getattr(value, key), _mark_of(field)
            if mark and inner:
                yield mark, inner
            else:
                yield from _marked_values(inner)


def named_files(settings: BaseModel) -> list[NamedFile]:
    """Every file that the settings name, once for each of its roles, in the schema's order."""
    found = ((mark.role, mark.path_in(value)) for mark, value in _marked_values(settings))
    return list(dict.fromkeys(NamedFile(role, path) for role, path in found if path))


def named_code(settings: BaseModel) -> list[str]:
    """Every reference to code that a run of these settings would execute."""
    return [value for mark, value in _marked_values(settings) if isinstance(mark, NamesCode)]


def _with_values(settings: Settings, change: Callable[[NamesFile, str], str]) -> Settings:
    def changed(value: Any, mark: NamesFile | None) -> Any:
        if isinstance(value, list):
            return [changed(entry, mark) for entry in value]
        if isinstance(value, BaseModel):
            return _with_values(value, change)
        return change(mark, value) if mark and value else value

    fields, given = type(settings).model_fields, settings.model_fields_set
    return settings.model_copy(
        update={key: changed(getattr(settings, key), _mark_of(fields[key])) for key in given}
    )


def with_paths(settings: Settings, new_path: Callable[[str], str]) -> Settings:
    """The same settings, with each path replaced by what `new_path` gives for it."""

    def change(mark: NamesFile, value: str) -> str:
        path = mark.path_in(value)
        return new_path(path) + value.removeprefix(path) if path else value

    return _with_values(settings, change)


def with_code(settings: Settings, new_reference: Callable[[str], str]) -> Settings:
    """The same settings, with each reference to code replaced by what `new_reference` gives."""

    def change(mark: NamesFile, value: str) -> str:
        return new_reference(value) if isinstance(mark, NamesCode) else value

    return _with_values(settings, change)
