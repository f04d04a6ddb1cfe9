"""The ledger's file: an append-only, hash-chained list of looks and reviews.

A line's hash covers the previous line's hash and the digest of its own content. An extract can
therefore leave out the content of other studies' lines and still be checked link by link.
"""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

from pydantic import ValidationError

from updown.data.errors import CheckFailed
from updown.study.format.looks import Look, Review
from updown.study.format.saved import Saved
from updown.study.hashing import value_hash
from updown.study.old_formats.migration import migrated_line
from updown.study.store.runs_folder import replace_file
from updown.study.store.saved_run import DamagedRun, SavedRun

LEDGER_FILE = "ledger.jsonl"
NO_PREVIOUS = "0" * 64
MAX_EXTRACT_BYTES = 5_000_000
# Format 1 wrote a look under the key "opening".
CONTENT_KEYS = ("look", "review", "opening")


class Line(Saved):
    """One link of the chain. It holds a look or a review, or in an extract perhaps neither."""

    line: int
    previous: str
    digest: str
    hash: str
    look: Look | None = None
    review: Review | None = None


def _parse_line(text: bytes) -> tuple[Line, list[object]]:
    """The line, and its contents as they were written."""
    written = json.loads(text)
    contents = [written[key] for key in CONTENT_KEYS if written.get(key) is not None]
    return Line.model_validate(migrated_line(written)), contents


def parse_ledger(content: bytes, where: str, *, is_extract: bool = False) -> list[Line]:
    """Raise CheckFailed at the first line that is damaged, altered, out of place or missing."""
    lines: list[Line] = []
    for number, text in enumerate(content.splitlines(), 1):
        try:
            line, contents = _parse_line(text)
        except (ValidationError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise CheckFailed(f"{where}: line {number} is damaged.") from error
        if (line.line, line.previous) != (number, lines[-1].hash if lines else NO_PREVIOUS):
            raise CheckFailed(f"{where}: the chain breaks at line {number}; a line was removed.")
        # Hashed as written, so that fields added by a later format cannot change a digest.
        is_whole = list(map(value_hash, contents)) == [line.digest]
        is_left_out = is_extract and not contents
        if not (is_whole or is_left_out) or line.hash != value_hash([line.previous, line.digest]):
            raise CheckFailed(f"{where}: line {number} was altered.")
        lines.append(line)
    return lines


def _content(out: Path) -> bytes:
    return (out / LEDGER_FILE).read_bytes() if (out / LEDGER_FILE).exists() else b""


def read_ledger(out: Path) -> list[Line]:
    """The checked lines of a runs folder's ledger; none if it has no ledger yet."""
    return parse_ledger(_content(out), str(out / LEDGER_FILE))


def read_extract(run: SavedRun) -> list[Line]:
    """The checked lines of a run's own extract, which ends with the run's look."""
    where = f"{run.folder.name}/{LEDGER_FILE}"
    return parse_ledger(run.path(LEDGER_FILE).read_bytes(), where, is_extract=True)


def own_look(run: SavedRun) -> Look:
    """The look that the run made. It is quick, since the chain before it is not checked."""
    try:
        look = _parse_line(run.path(LEDGER_FILE).read_bytes().splitlines()[-1])[0].look
    except (ValueError, LookupError, TypeError, AttributeError):
        look = None
    if look is None or [each.asset for each in look.assets] != [a.name for a in run.record.assets]:
        raise DamagedRun(f"{run.folder.name}/{LEDGER_FILE} does not end with the run's own line.")
    return look


def share_a_ledger(one: SavedRun, other: SavedRun) -> bool:
    """Whether the earlier of two runs is in the chain that leads to the later."""
    earlier, later = sorted((one, other), key=lambda run: run.record.ledger.line)
    return earlier.record.ledger.hash.encode() in later.path(LEDGER_FILE).read_bytes()


def ledger_beside(run: SavedRun) -> list[Line] | None:
    """The ledger of the run's folder, or None if that is not the one that it was made with."""
    out, mark = run.folder.resolve().parent, run.record.ledger
    lines = read_ledger(out)
    if len(lines) >= mark.line and lines[mark.line - 1].hash == mark.hash:
        return lines
    if not (out / LEDGER_FILE).exists() or (lines and lines[0].hash != read_extract(run)[0].hash):
        return None
    raise CheckFailed(f"{out / LEDGER_FILE}: this run's line {mark.line} was removed.")


def append(out: Path, lines: Sequence[Line], entry: Look | Review) -> Line:
    """Add a line, whole or not at all. The caller holds the folder's lock."""
    previous = lines[-1].hash if lines else NO_PREVIOUS
    content = entry.model_dump(mode="json", exclude_none=True)
    digest = value_hash(content)
    written = {
        "line": len(lines) + 1,
        "previous": previous,
        "digest": digest,
        "hash": value_hash([previous, digest]),
        "look" if isinstance(entry, Look) else "review": content,
    }
    text = json.dumps(written, separators=(",", ":")).encode()
    replace_file(out / LEDGER_FILE, b"\n".join([*_content(out).splitlines(), text, b""]))
    return Line.model_validate(written)


def extract(out: Path, shown: Collection[int]) -> bytes:
    """The whole chain, with the contents of the `shown` lines only.

    The newest of those is always there. Older ones are left out once they would overfill a PDF.
    """
    kept, room = [], MAX_EXTRACT_BYTES
    for number, text in reversed(list(enumerate(_content(out).splitlines(), 1))):
        if number in shown and (len(text) <= room or number == max(shown)):
            kept.append(text)
            room -= len(text)
        else:
            written = json.loads(text)
            link = {key: value for key, value in written.items() if key not in CONTENT_KEYS}
            kept.append(json.dumps(link).encode())
    return b"\n".join([*reversed(kept), b""])


def with_old_results(lines: Sequence[Line], runs: Sequence[SavedRun]) -> list[Look | None]:
    """The ledger's looks. Format 1 left out their runs' results, which the runs still hold."""
    records = {run.record.ledger.hash: run.record for run in runs}
    looks = []
    for line in lines:
        look, record = line.look, records.get(line.hash)
        if look and record and look.run is None:
            look = look.with_results(record.id, record.scorecards)
        looks.append(look)
    return looks
