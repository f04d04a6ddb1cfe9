"""The text of a study file as TOML, with the slips that people make when they type or paste one."""

import re
import tomllib
from pathlib import Path
from typing import Any

from updown.data.errors import InputError
from updown.study.settings.named_files import named_files
from updown.study.settings.schema import Study

MAX_STUDY_BYTES = 1_000_000
# Strings and comments are matched whole, so that only a space outside them is captured.
_SPACE_OUTSIDE_TEXT = re.compile(
    r'"""(?:\\.|[^\\])*?(?:"""|\Z)'
    r"|'''.*?(?:'''|\Z)"
    r'|"(?:\\.|[^"\\\n])*"?'
    r"|'[^'\n]*'?"
    r"|#[^\n]*"
    r"|([^\S\r\n])",
    re.DOTALL,
)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")
_USE_SLASHES = "Write a Windows path with /, as in \"C:/data/prices.csv\", or in 'single quotes'."


def _with_plain_spaces(text: str) -> str:
    """Mail and web pages put in non-breaking spaces, which TOML refuses and nobody can see."""
    return _SPACE_OUTSIDE_TEXT.sub(lambda found: " " if found[1] else found[0], text)


def _not_toml(path: Path, text: str, error: Exception) -> InputError:
    lines = text.rstrip().split("\n")
    found = re.search(r"at line (\d+)", str(error))
    number = min(int(found[1]), len(lines)) if found else len(lines)
    if "\\" in lines[number - 1]:
        return InputError(
            f"{path}, line {number}, has a backslash, which TOML takes for an escape. "
            + _USE_SLASHES
        )
    if re.search(r"=[\s\[]*[“”„‘’]", lines[number - 1]):
        return InputError(
            f'{path}, line {number}, has a curly quote. Put text in straight quotes, as in "text".'
        )
    return InputError(
        f"{path} is not valid TOML: {error}. Put text in straight quotes, and write dates as "
        "2021-01-31."
    )


def refuse_escapes_in_paths(path: Path, study: Study) -> None:
    r"""To TOML, "data\nifty.csv" is valid, and holds a line break."""
    for file in named_files(study):
        if _CONTROL_CHARACTER.search(file.path):
            raise InputError(
                f"{path}: the path {file.path[:80]!r} has a backslash, which TOML takes for an "
                f"escape. {_USE_SLASHES}"
            )


def read_settings(path: Path) -> dict[str, Any]:
    """The keys and tables of a study file, not yet checked against the schema."""
    try:
        if path.stat().st_size > MAX_STUDY_BYTES:
            raise InputError(f"{path} is over {MAX_STUDY_BYTES:,} bytes, too large for a study.")
        text = _with_plain_spaces(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from error
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _not_toml(path, text, error) from error
