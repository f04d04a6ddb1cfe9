"""What the folder's ledger says of its runs today. It is read again whenever it changes."""

from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import chain
from pathlib import Path

from updown.data.errors import CheckFailed, InputError
from updown.reporting.as_of_today import checked_afterwards
from updown.study.history.index import Entry, Listing
from updown.study.history.last_approved import with_todays_approval
from updown.study.ledger.afterwards import Afterwards
from updown.study.ledger.chain import LEDGER_FILE
from updown.study.ledger.copies import COPIES_FOLDER
from updown.study.ledger.reviews import Reviews
from updown.study.store.checked_files import (
    RUNS_HELD,
    Stamp,
    current_hash,
    open_checked,
    report_fault,
    stamp_of,
)
from updown.study.store.saved_run import REPORT_FILE, SavedRun

SIGNED_ROUTE = "signed.pdf"


def _ledger_stamp(out: Path) -> Stamp:
    return (*stamp_of(out / LEDGER_FILE), *stamp_of(out / COPIES_FOLDER))


def version_of(entry: Entry) -> Stamp:
    """Changes with the run, its PDF, its ledger and the day."""
    files = (*entry.stamp, *stamp_of(entry.folder / REPORT_FILE))
    return (*files, *_ledger_stamp(entry.folder.parent), _today().toordinal())


def version_of_list(listing: Listing) -> Stamp:
    """Changes with the ledger, the day, and the PDF or the calls of any study's newest run."""
    folders = [each.entry.folder for each in listing.newest if each.entry]
    paths = (f"{folder}/{name}" for folder in folders for name in (REPORT_FILE, "predictions.csv"))
    return (
        *chain.from_iterable(map(stamp_of, paths)),
        *_ledger_stamp(folders[0].parent),
        _today().toordinal(),
    )


def since_saved(entry: Entry) -> Afterwards:
    """The later attempts on one run's test dates, and its review."""
    return _afterwards(entry.folder, version_of(entry))


@lru_cache(maxsize=64)
def _afterwards(folder: Path, _version: Stamp) -> Afterwards:
    return checked_afterwards(open_checked(folder))


def against_last_approved(entry: Entry) -> SavedRun:
    """The run, compared with the one that is the study's last approved run today."""
    return _with_approval(entry.folder, version_of(entry))


@lru_cache(maxsize=RUNS_HELD)
def _with_approval(folder: Path, _version: Stamp) -> SavedRun:
    return with_todays_approval(open_checked(folder))


def review_of(entry: Entry) -> Afterwards:
    """A run's review alone, which needs no run to be opened. History asks for every run's."""
    reviews = _reviews(entry.folder.parent, _ledger_stamp(entry.folder.parent))
    review = reviews.on(entry.ledger_hash, entry.id)
    is_approved = review is not None and review.decision == "approved"
    return Afterwards(
        read_on=_today(),
        has_ledger=reviews.is_complete and entry.ledger_hash in reviews.looks,
        review=review,
        is_reviewed_report=not (review and is_approved) or _has_report(entry, review.report_sha256),
    )


@lru_cache(maxsize=1)
def _reviews(out: Path, _stamp: Stamp) -> Reviews:
    """A damaged ledger vouches for none."""
    try:
        return Reviews.of_folder(out)
    except (CheckFailed, InputError, OSError):
        return Reviews([])


def signed_copy(entry: Entry) -> Path | None:
    """The copy that was signed with the decision that stands, if it lies unchanged by the run."""
    review = since_saved(entry).review
    if review is None or review.signed_sha256 is None:
        return None
    copies = (path for path in entry.folder.parent.glob("*-signed*.pdf") if not path.is_symlink())
    own = (path for path in copies if path.name.startswith((entry.name, entry.id)))
    return next((path for path in own if current_hash(path) == review.signed_sha256), None)


def _has_report(entry: Entry, sha256: str) -> bool:
    return not report_fault(entry.folder) and current_hash(entry.folder / REPORT_FILE) == sha256


def _today() -> date:
    return datetime.now(UTC).date()
