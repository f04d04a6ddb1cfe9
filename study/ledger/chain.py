"""The ledger: an append-only, hash-chained record of every date range that was scored.

A line's hash covers the previous line's hash and the digest of its own opening. An extract can
therefore leave out other studies' openings and still be checked link by link.
"""

import json
from collections.abc import Collection, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from updown.data.errors import CheckFailed
from updown.study.store.hashing import value_hash
from updown.study.store.record import Saved
from updown.study.store.runs_folder import replace_file

LEDGER_FILE = "ledger.jsonl"
NO_PREVIOUS = "0" * 64
Kind = Literal["test", "validation", "ladder"]


class Scored(Saved):
    """One asset in one opening. `test` is shared by all openings of the same settings and data.

    `series` holds the shape of each outside series before the test, by which it is recognised.
    """

    asset: str
    test: str
    settings: dict[str, str]
    directions: str
    series: dict[str, list[float]]
    ranges: dict[Kind, tuple[date, date]]


class Opening(Saved):
    """`settings` are those that all assets share. `tests` is the size of the Holm family."""

    opened: datetime
    study: str
    as_of: date
    models: list[str]
    settings: dict[str, str]
    assets: list[Scored]
    tests: int


class Line(Saved):
    line: int
    previous: str
    digest: str
    hash: str
    opening: Opening | None = None


def parse_ledger(content: bytes, where: str, *, is_extract: bool = False) -> list[Line]:
    """Raise CheckFailed at the first line that is damaged, altered, out of place or missing."""
    lines: list[Line] = []
    for number, text in enumerate(content.splitlines(), 1):
        try:
            line = Line.model_validate_json(text)
        except ValidationError as error:
            raise CheckFailed(f"{where}: line {number} is damaged.") from error
        if (line.line, line.previous) != (number, lines[-1].hash if lines else NO_PREVIOUS):
            raise CheckFailed(f"{where}: the chain breaks at line {number}; a line was removed.")
        # Hashed as written, so that fields added by a later format cannot change a digest.
        is_whole = value_hash(json.loads(text).get("opening")) == line.digest
        is_left_out = is_extract and line.opening is None
        if not (is_whole or is_left_out) or line.hash != value_hash([line.previous, line.digest]):
            raise CheckFailed(f"{where}: line {number} was altered.")
        lines.append(line)
    return lines


def _content(out: Path) -> bytes:
    return (out / LEDGER_FILE).read_bytes() if (out / LEDGER_FILE).exists() else b""


def read_ledger(out: Path) -> list[Line]:
    return parse_ledger(_content(out), str(out / LEDGER_FILE))


def append(out: Path, lines: Sequence[Line], opening: Opening) -> Line:
    """Add a line, whole or not at all. The caller holds the folder's lock."""
    previous = lines[-1].hash if lines else NO_PREVIOUS
    digest = value_hash(opening.model_dump(mode="json"))
    link = value_hash([previous, digest])
    line = Line(line=len(lines) + 1, previous=previous, digest=digest, hash=link, opening=opening)
    texts = [*_content(out).splitlines(), line.model_dump_json().encode(), b""]
    replace_file(out / LEDGER_FILE, b"\n".join(texts))
    return line


def extract(out: Path, shown: Collection[int]) -> bytes:
    """The whole chain, with the openings of the `shown` lines only."""
    kept = []
    for number, text in enumerate(_content(out).splitlines(), 1):
        link = {key: value for key, value in json.loads(text).items() if key != "opening"}
        kept.append(text if number in shown else json.dumps(link).encode())
    return b"\n".join([*kept, b""])
