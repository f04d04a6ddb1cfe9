"""What the folder's ledger says of its runs today. It is read again whenever it changes."""

from datetime import UTC, date, datetime
from functools import lru_cache
from pathlib import Path

from updown.data.errors import CheckFailed, InputError
from updown.study.format.looks import Review
from updown.study.history.index import Entry
from updown.study.ledger.afterwards import Afterwards, afterwards
from updown.study.ledger.chain import LEDGER_FILE, read_ledger
from updown.study.ledger.reviews import standing_reviews
from updown.study.store.checked_files import (
    Stamp,
    current_hash,
    open_checked,
    report_fault,
    stamp_of,
)
from updown.study.store.saved_run import REPORT_FILE


def since_saved(entry: Entry) -> Afterwards:
    """The later attempts on one run's test dates, and its review."""
    files = (entry.folder.parent / LEDGER_FILE, entry.folder / REPORT_FILE)
    return _afterwards(entry.folder, (entry.stamp, *map(stamp_of, files)), _today())


@lru_cache(maxsize=64)
def _afterwards(folder: Path, _stamps: tuple[Stamp, ...], _day: date) -> Afterwards:
    return afterwards(open_checked(folder))


def review_of(entry: Entry) -> Afterwards:
    """A run's review alone, which needs no run to be opened. History asks for every run's."""
    out = entry.folder.parent
    reviews = _reviews(out, stamp_of(out / LEDGER_FILE))
    review = reviews.get(entry.ledger_hash)
    return Afterwards(
        read_on=_today(),
        has_ledger=entry.ledger_hash in reviews,
        review=review,
        is_reviewed_report=review is None or _has_report(entry, review.report_sha256),
    )


@lru_cache(maxsize=1)
def _reviews(out: Path, _stamp: Stamp) -> dict[str, Review | None]:
    """By the hash of each of the ledger's lines. A damaged ledger vouches for none."""
    try:
        lines = read_ledger(out)
    except (CheckFailed, InputError, OSError):
        return {}
    reviews = standing_reviews(lines)
    return {line.hash: reviews.get(line.hash) for line in lines}


def _has_report(entry: Entry, sha256: str) -> bool:
    return not report_fault(entry.folder) and current_hash(entry.folder / REPORT_FILE) == sha256


def _today() -> date:
    return datetime.now(UTC).date()
