"""One line of the ledger, and what a list of lines says about time and gaps.

A line's hash covers the previous line's hash and the digest of its own content. An extract can
therefore leave out the content of other studies' lines and still be checked link by link.
"""

import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from updown.study.format.ledger_entry import LedgerEntry, Review
from updown.study.format.looks import Gap, Look
from updown.study.format.saved import Saved
from updown.study.hashing import value_hash
from updown.study.old_formats.migration import migrated_line

NO_PREVIOUS = "0" * 64
NO_TIME = datetime.min.replace(tzinfo=UTC)
_KINDS: dict[type[LedgerEntry], str] = {Look: "look", Review: "review", Gap: "gap"}
# Format 1 wrote a look under the key "opening".
_CONTENT_KEYS = (*_KINDS.values(), "opening")


class BadLine(Exception):
    """A line that "is damaged" or "was altered"."""


class Line(Saved):
    """One link of the chain. It holds one entry, or in an extract perhaps none.

    A line that mending moved here from another chain has the hash that it had there as `origin`.
    """

    line: int
    previous: str
    digest: str
    hash: str
    origin: str | None = None
    look: Look | None = None
    review: Review | None = None
    gap: Gap | None = None

    @property
    def key(self) -> str:
        """The hash that it was first written with, by which runs and reviews know it."""
        return self.origin or self.hash

    @property
    def entry(self) -> LedgerEntry | None:
        """Its content, of whichever kind."""
        return self.look or self.review or self.gap

    def not_before(self, earliest: datetime) -> "Line":
        """The line as it counts. One that was moved keeps the time that it had in its own chain."""
        if self.origin or self.entry is None or self.entry.time >= earliest:
            return self
        return self.model_copy(update={_KINDS[type(self.entry)]: self.entry.not_before(earliest)})


def _hash_of(previous: str, digest: str, origin: str | None) -> str:
    return value_hash([previous, digest, origin] if origin else [previous, digest])


def texts_of(content: bytes) -> list[bytes]:
    """The lines of a ledger's file. A blank line, as an editor may leave, is none."""
    return [text for text in content.splitlines() if text.strip()]


# A notebook reads the same lines again for each try.
@lru_cache(maxsize=4_096)
def parse_line(text: bytes) -> Line:
    """The line, if it has the hash that it states. Otherwise raises BadLine."""
    try:
        written = json.loads(text)
        contents = [written[key] for key in _CONTENT_KEYS if written.get(key) is not None]
        line = Line.model_validate(migrated_line(written))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BadLine("is damaged") from error
    # Hashed as written, so that fields added by a later format cannot change a digest.
    is_whole = list(map(value_hash, contents)) in ([line.digest], [])
    if not is_whole or line.hash != _hash_of(line.previous, line.digest, line.origin):
        raise BadLine("was altered")
    return line


def line_text(lines: Sequence[Line], entry: LedgerEntry, origin: str | None = None) -> bytes:
    """The line that would follow these."""
    previous = lines[-1].hash if lines else NO_PREVIOUS
    content = entry.model_dump(mode="json", exclude_none=True)
    digest = value_hash(content)
    written = {
        "line": len(lines) + 1,
        "previous": previous,
        "digest": digest,
        "hash": _hash_of(previous, digest, origin),
        **({"origin": origin} if origin else {}),
        _KINDS[type(entry)]: content,
    }
    return json.dumps(written, separators=(",", ":")).encode()


def link_text(text: bytes) -> bytes:
    """A line without its content."""
    link = {key: value for key, value in json.loads(text).items() if key not in _CONTENT_KEYS}
    return json.dumps(link).encode()


def latest_time(lines: Sequence[Line]) -> datetime:
    """The time of the newest of these lines."""
    return max((line.entry.time for line in lines if line.entry), default=NO_TIME)


def next_time(lines: Sequence[Line]) -> datetime:
    """The time for a new line: now, or just after the newest line if the clock was set back."""
    return max(datetime.now(UTC), latest_time(lines) + timedelta(microseconds=1))


def gaps_in(lines: Sequence[Line]) -> dict[str, list[str]]:
    """The `missing` of every gap, but for the lines that a later mending recovered."""
    held = {line.key for line in lines}
    gaps = (line.gap for line in lines if line.gap)
    return {key: doubted for gap in gaps for key, doubted in gap.missing.items() if key not in held}
