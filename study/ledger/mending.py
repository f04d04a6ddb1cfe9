"""Rebuilding a ledger from every line that can be found.

Lines that form one chain stay byte for byte. A line from another chain is *moved* to the end: it
gets a new hash, keeps its old one as its `origin`, and its attempts get this ledger's ids.

    ours      1 a   2 b   3 c
    theirs    1 a   2 x
    mended    1 a   2 b   3 c   4 x', with the origin x
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from updown.study.format.attempt_identity import AttemptIdentity, has_same_columns
from updown.study.format.fingerprint import is_same_data
from updown.study.format.ledger_entry import LedgerEntry
from updown.study.format.looks import AssetLook, Gap, Look
from updown.study.ledger.attempts import Attempt, attempts_in
from updown.study.ledger.chain import LEDGER_FILE, write_ledger
from updown.study.ledger.lines import (
    NO_PREVIOUS,
    Line,
    gaps_in,
    latest_time,
    line_text,
    next_time,
    parse_line,
    texts_of,
)
from updown.study.ledger.other_attempts import differences_between
from updown.study.ledger.salvage import Salvage
from updown.study.store.runs_folder import replace_file


@dataclass(frozen=True)
class Rebuilt:
    """The new `lines`, those of them that the old ledger lacked, and where the old file is kept."""

    lines: list[Line]
    added: list[Line]
    old_file: Path | None


def _is_same_market(attempt: Attempt, asset: AssetLook) -> bool:
    one, other = attempt.furthest[1].identity, asset.identity
    return is_same_data(attempt.directions, asset.directions) or (
        isinstance(one, AttemptIdentity)
        and isinstance(other, AttemptIdentity)
        and has_same_columns(one, other)
    )


def _with_our_ids(look: Look, known: Mapping[str, str], lines: Sequence[Line]) -> Look:
    """`known` maps the ids in the look's own ledger to ours. Only its new attempts are compared."""
    attempts, ids, assets = attempts_in([line.look for line in lines]), dict(known), []
    for number, asset in enumerate(look.assets, 1):
        relatives = [ids[each] for each in asset.same_data if each in ids]
        if asset.attempt not in ids:
            taken = set(ids.values())
            met = [e for e in attempts.values() if e.id not in taken and _is_same_market(e, asset)]
            same = [e.id for e in met if not differences_between(e.furthest, (look, asset))]
            relatives += [each.id for each in met if each.id not in same]
            ids[asset.attempt] = same[0] if same else f"{len(lines) + 1}.{number}"
        update = {"attempt": ids[asset.attempt], "same_data": relatives}
        assets.append(asset.model_copy(update=update))
    tries = [ids[each] for each in look.also_counted if each in ids]
    return look.model_copy(update={"assets": assets, "also_counted": tries})


class _NewLedger:
    """The chain as it grows. `held` has its lines by their keys."""

    def __init__(self, found: Salvage) -> None:
        self.found = found
        self.lines: list[Line] = []
        self.texts: list[bytes] = []
        self.held: dict[str, Line] = {}

    def add(self, text: bytes) -> None:
        line = parse_line(text)
        self.lines.append(line)
        self.texts.append(text)
        self.held[line.key] = line

    def follow_the_chain(self) -> None:
        """At a fork it takes the line that was found first, which is the folder's own."""
        following: dict[tuple[str, int], str] = {}
        for line_hash in self.found.texts:
            line = self.found.lines[line_hash]
            following.setdefault((line.previous, line.line), line_hash)
        last = NO_PREVIOUS
        while last := following.get((last, len(self.lines) + 1), ""):
            self.add(self.found.texts[last])

    def move_the_rest(self) -> None:
        for line in sorted(self.found.lines.values(), key=lambda line: line.line):
            if line.entry and line.key not in self.held:
                self.add(line_text(self.lines, self._moved(line, line.entry), line.key))

    def _moved(self, line: Line, entry: LedgerEntry) -> LedgerEntry:
        before = list(self.found.before(line))
        entry = entry.not_before(latest_time(before))
        if not isinstance(entry, Look):
            return entry
        known = {
            theirs.attempt: ours.attempt
            for earlier in before
            if earlier.look and (moved := self.held[earlier.key].look)
            for theirs, ours in zip(earlier.look.assets, moved.assets, strict=True)
        }
        return _with_our_ids(entry, known, self.lines)

    def record_the_gap(self) -> None:
        """A line of which only a trace is left stays on record, so that mending hides nothing."""
        accounted = self.held.keys() | gaps_in(self.lines).keys()
        missing = {
            line.key: self.found.approvals_in_doubt(line)
            for line in self.found.lines.values()
            if line.key not in accounted
        }
        if missing:
            gap = Gap(found=next_time(self.lines), missing=missing)
            self.add(line_text(self.lines, gap))


def rebuild(out: Path, others: Sequence[Path]) -> Rebuilt:
    """Mend the ledger of `out` from all that it and the `others` hold. The caller has its lock."""
    found, path = Salvage(), out / LEDGER_FILE
    for folder in (out, *others):
        found.search(folder)
    ledger = _NewLedger(found)
    ledger.follow_the_chain()
    ledger.move_the_rest()
    ledger.record_the_gap()
    old, old_file = path.read_bytes() if path.exists() else b"", None
    old_texts = texts_of(old)
    if old_texts and old_texts != ledger.texts:
        names = (out / f"ledger-before-mend-{number}.jsonl" for number in count(1))
        old_file = next(name for name in names if not name.exists())
        replace_file(old_file, old, is_shared=True)
    if old_texts or ledger.texts:
        write_ledger(out, ledger.lines, ledger.texts)
    pairs, had = zip(ledger.lines, ledger.texts, strict=True), set(old_texts)
    return Rebuilt(ledger.lines, [line for line, text in pairs if text not in had], old_file)
