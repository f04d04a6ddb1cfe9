"""Gathering every trace of a ledger's lines that runs folders hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from updown.study.ledger.chain import LEDGER_FILE
from updown.study.ledger.copies import copies_in
from updown.study.ledger.lines import NO_PREVIOUS, BadLine, Line, parse_line, texts_of
from updown.study.store.saved_run import run_folders


def _readable(key: str, text: bytes) -> str:
    """The first value of this key in a damaged line, if it is all there."""
    found = re.search(rf'"{key}":\s*"([^"]+)"', text.decode(errors="replace"))
    return found[1] if found else ""


@dataclass
class Salvage:
    """`lines` are by their hashes, in the order found. Of some, only the hash is left.

    `texts` holds the whole ones as they were written, and `scraps` what is left of damaged ones.
    """

    lines: dict[str, Line] = field(default_factory=dict)
    texts: dict[str, bytes] = field(default_factory=dict)
    scraps: dict[str, bytes] = field(default_factory=dict)

    def search(self, out: Path) -> None:
        """Take in a folder's ledger, any backup beside it, its runs' extracts and its copies."""
        extracts = [folder / LEDGER_FILE for folder in run_folders(out)]
        for path in dict.fromkeys([out / LEDGER_FILE, *sorted(out.glob("ledger*")), *extracts]):
            if path.is_file():
                self._read(path)
        for line_hash, path in copies_in(out).items():
            if line_hash not in self.texts:
                self._read(path)
                self._note(line_hash, after=None)

    def _read(self, path: Path) -> None:
        last = None
        for text in texts_of(path.read_bytes()):
            try:
                line = parse_line(text)
            except BadLine:
                if len(line_hash := _readable("hash", text)) == len(NO_PREVIOUS):
                    self.scraps[line_hash] = text
                    last = self._note(line_hash, self.lines.get(_readable("previous", text), last))
                continue
            if line.previous != NO_PREVIOUS:
                self._note(line.previous, last)
            if line.hash not in self.texts:
                self.lines[line.hash] = line
            if line.entry:
                self.texts.setdefault(line.hash, text)
            last = line

    def _note(self, line_hash: str, after: Line | None) -> Line:
        """Record that there was such a line, unless more is known of it."""
        number, previous = (after.line + 1, after.hash) if after else (1, NO_PREVIOUS)
        trace = Line(line=number, previous=previous, digest="", hash=line_hash)
        return self.lines.setdefault(line_hash, trace)

    def before(self, line: Line) -> Iterator[Line]:
        """The lines that led to one in its own ledger, newest first."""
        while (earlier := self.lines.get(line.previous)) and earlier.line < line.line:
            yield (line := earlier)

    def approvals_in_doubt(self, lost: Line) -> list[str]:
        """The keys of the approvals that a lost line could have withdrawn."""
        scrap = self.scraps.get(lost.hash, b"")
        if _readable("opened", scrap):
            return []
        run = _readable("run", scrap)
        return [
            line.key
            for line in self.before(lost)
            if line.review and line.review.decision == "approved" and run in ("", line.review.run)
        ]
