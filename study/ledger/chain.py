"""The ledger's file: an append-only, hash-chained list of looks and reviews."""

import logging
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

from updown.data.errors import CheckFailed
from updown.data.notes import counted
from updown.study.format.ledger_entry import LedgerEntry
from updown.study.format.looks import Look
from updown.study.ledger.copies import copies_in, keep_copies
from updown.study.ledger.lines import (
    NO_PREVIOUS,
    NO_TIME,
    BadLine,
    Line,
    line_text,
    link_text,
    parse_line,
    texts_of,
)
from updown.study.store.runs_folder import replace_file
from updown.study.store.saved_run import DamagedRun, SavedRun

LEDGER_FILE = "ledger.jsonl"
MAX_EXTRACT_BYTES = 5_000_000
MEND = "Run `updown mend` on the folder of runs."

log = logging.getLogger(__name__)


def parse_ledger(content: bytes, where: str, *, is_extract: bool = False) -> list[Line]:
    """Raise CheckFailed at the first line that is damaged, altered, out of place or missing."""
    lines: list[Line] = []
    latest, advice = NO_TIME, "" if is_extract else f" {MEND}"
    for number, text in enumerate(texts_of(content), 1):
        try:
            line = parse_line(text)
        except BadLine as fault:
            raise CheckFailed(f"{where}: line {number} {fault}.{advice}") from fault
        if (line.line, line.previous) != (number, lines[-1].hash if lines else NO_PREVIOUS):
            raise CheckFailed(f"{where}: the chain breaks at line {number}.{advice}")
        if not (line.entry or is_extract):
            raise CheckFailed(f"{where}: line {number} has lost its content.{advice}")
        lines.append(line.not_before(latest))
        latest = max(latest, line.entry.time) if line.entry else latest
    return lines


def _content(out: Path) -> bytes:
    return (out / LEDGER_FILE).read_bytes() if (out / LEDGER_FILE).exists() else b""


def read_ledger(out: Path) -> list[Line]:
    """The checked lines of a runs folder's ledger; none if it has no ledger yet."""
    return list(_parsed(_content(out), str(out / LEDGER_FILE)))


@lru_cache(maxsize=1)
def _parsed(content: bytes, where: str) -> list[Line]:
    """A list of studies asks for the same ledger once for each of them."""
    return parse_ledger(content, where)


def _kept_line(line_hash: str, path: Path) -> Line:
    try:
        return parse_line(path.read_bytes())
    except BadLine:
        return Line(line=0, previous="", digest="", hash=line_hash)


def lost_lines(out: Path, lines: Sequence[Line]) -> list[Line]:
    """The lines of which the folder has a copy, and which its ledger's `lines` lack."""
    hashes = {line.hash for line in lines}
    kept = [_kept_line(key, path) for key, path in copies_in(out).items() if key not in hashes]
    if not kept:
        return []
    # Read again, since a run may have added its line in the meantime.
    now = read_ledger(out)
    accounted = {key for line in now for key in (line.key, *(line.gap.missing if line.gap else ()))}
    return sorted((line for line in kept if line.key not in accounted), key=lambda line: line.line)


def require_no_loss(out: Path, lines: Sequence[Line]) -> None:
    """Fail if the ledger has lost a line."""
    if lost := lost_lines(out, lines):
        reviews = sum(line.review is not None for line in lost)
        raise CheckFailed(
            f"{out / LEDGER_FILE} lacks {counted(len(lost), 'line')} that the folder once had, "
            f"with {counted(reviews, 'review')}. It was cut short or replaced. {MEND}"
        )


def read_extract(run: SavedRun) -> list[Line]:
    """The checked lines of a run's own extract, which ends with the run's look."""
    where = f"{run.folder.name}/{LEDGER_FILE}"
    return parse_ledger(run.path(LEDGER_FILE).read_bytes(), where, is_extract=True)


def own_look(run: SavedRun) -> Look:
    """The look that the run made. It is quick, since the chain before it is not checked."""
    try:
        line = parse_line(texts_of(run.path(LEDGER_FILE).read_bytes())[-1])
        look = line.look if line.hash == run.record.ledger.hash else None
    except (BadLine, IndexError):
        look = None
    if look is None or [each.asset for each in look.assets] != [a.name for a in run.record.assets]:
        raise DamagedRun(f"{run.folder.name}/{LEDGER_FILE} does not end with the run's own line.")
    return look


def share_a_ledger(one: SavedRun, other: SavedRun) -> bool:
    """Whether the earlier of two runs is, unmoved, in the chain that leads to the later."""
    earlier, later = sorted((one, other), key=lambda run: run.record.ledger.line)
    link = rf'"hash":\s*"{re.escape(earlier.record.ledger.hash)}"'
    return re.search(link.encode(), later.path(LEDGER_FILE).read_bytes()) is not None


def line_of(lines: Sequence[Line], key: str) -> Line | None:
    """The line that was first written with this hash."""
    return next((line for line in lines if line.key == key), None)


def ledger_beside(run: SavedRun) -> list[Line] | None:
    """The ledger of the run's folder, or None if that is not the one that it was made with."""
    out, mark = run.folder.resolve().parent, run.record.ledger
    lines = read_ledger(out)
    require_no_loss(out, lines)
    if line_of(lines, mark.hash):
        return lines
    if any(line.look and line.look.run == run.record.id for line in lines):
        raise CheckFailed(
            f"{out / LEDGER_FILE} has another line for this run than the run holds. Either it was "
            "edited, or it came from another folder, which `updown mend --from` can merge."
        )
    if not (out / LEDGER_FILE).exists() or (lines and lines[0].hash != read_extract(run)[0].hash):
        return None
    raise CheckFailed(f"{out / LEDGER_FILE}: this run's line {mark.line} was removed. {MEND}")


def write_ledger(out: Path, lines: Sequence[Line], texts: Sequence[bytes]) -> None:
    """Write the whole file in one step, and then the copies that are not there yet."""
    replace_file(out / LEDGER_FILE, b"\n".join([*texts, b""]), is_shared=True)
    try:
        keep_copies(out, {line.hash: text for line, text in zip(lines, texts, strict=True)})
    except OSError as error:
        log.warning("The ledger is written, but its copies will wait for its next line: %s", error)


class Draft:
    """A ledger with new lines that are not written yet. The caller holds the folder's lock."""

    def __init__(self, out: Path, lines: Sequence[Line]) -> None:
        self._out, self._written = out, len(lines)
        self.lines, self._texts = list(lines), texts_of(_content(out))

    def add(self, entry: LedgerEntry) -> Line:
        """Put one more line at the end."""
        self._texts.append(line_text(self.lines, entry))
        self.lines.append(parse_line(self._texts[-1]))
        return self.lines[-1]

    def extract(self, shown: Collection[int], own: bytes) -> bytes:
        """The whole chain and a run's `own` line, with the contents of the `shown` lines only.

        Older ones are left out once they would overfill a PDF.
        """
        kept, room = [own], MAX_EXTRACT_BYTES - len(own)
        for number, text in reversed(list(enumerate(self._texts, 1))):
            if number in shown and len(text) <= room:
                kept.append(text)
                room -= len(text)
            else:
                kept.append(link_text(text))
        return b"\n".join([*reversed(kept), b""])

    def write(self) -> None:
        """Write all the new lines, or none."""
        if len(self.lines) > self._written:
            write_ledger(self._out, self.lines, self._texts)


def append(out: Path, lines: Sequence[Line], entry: LedgerEntry) -> Line:
    """Add a line, whole or not at all. The caller holds the folder's lock."""
    draft = Draft(out, lines)
    line = draft.add(entry)
    draft.write()
    return line


def with_old_results(lines: Sequence[Line], runs: Sequence[SavedRun]) -> list[Look | None]:
    """The ledger's looks. Format 1 left out their runs' results, which the runs still hold."""
    records = {run.record.ledger.hash: run.record for run in runs}
    looks = []
    for line in lines:
        look, record = line.look, records.get(line.key)
        if look and record and look.run is None:
            look = look.with_results(record.id, record.scorecards)
        looks.append(look)
    return looks
