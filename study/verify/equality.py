"""Comparing what a run records with what is found again."""

import math
from collections.abc import Iterator
from typing import Any

from updown.data.errors import CheckFailed


def _differences(recorded: Any, found: Any, path: str) -> Iterator[str]:
    if isinstance(found, dict) and isinstance(recorded, dict) and found.keys() <= recorded.keys():
        for key, value in found.items():
            yield from _differences(recorded[key], value, f"{path} {key}")
    elif (
        isinstance(found, list | tuple)
        and isinstance(recorded, list | tuple)
        and len(found) == len(recorded)
    ):
        for was, value in zip(recorded, found, strict=True):
            yield from _differences(was, value, path)
    elif isinstance(found, float) and isinstance(recorded, float):
        if not math.isclose(recorded, found, rel_tol=1e-6, abs_tol=1e-12):
            yield f"{path} is recorded as {recorded:.6g}, but the predictions give {found:.6g}."
    elif recorded != found:
        yield f"{path} is recorded as {recorded}, but the predictions give {found}."


def require_equal(recorded: Any, found: Any, path: str) -> None:
    """Raise CheckFailed at the first of the `found` values that is recorded otherwise."""
    for difference in _differences(recorded, found, path):
        raise CheckFailed(difference)


def require_same_lines(name: str, saved: bytes, found: bytes, finder: str) -> None:
    """Raise CheckFailed at the first line of the file `name` that `finder` gives otherwise."""
    pairs = zip([*saved.splitlines(), b"nothing"], [*found.splitlines(), b"nothing"], strict=False)
    for was, now in pairs:
        if was != now:
            raise CheckFailed(
                f"{name} has {was.decode(errors='replace')}, but {finder} gives {now.decode()}."
            )
