"""What a reviewer has not yet seen: a run against its study's last approved one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from updown.data.errors import CheckFailed, InputError
from updown.study.format.changes import SinceApproval
from updown.study.format.ledger_entry import Review
from updown.study.format.run_json import Run
from updown.study.history.comparison import compare
from updown.study.ledger.binding import open_bound
from updown.study.ledger.reviews import Reviews
from updown.study.old_formats.rules import as_of_beside
from updown.study.plan.rereading import Rereader
from updown.study.store.hashes import is_whole
from updown.study.store.saved_run import SavedRun, run_folders


@dataclass(frozen=True)
class Approved:
    """A run, and the approval that stands on it."""

    run: SavedRun
    review: Review


def last_approved(
    runs: Iterable[SavedRun], reviews: Reviews, until: date, *, is_older: bool = False
) -> Approved | None:
    """The first whole, approved one of the `runs` up to a date, or before it if `is_older`."""
    for run in runs:
        review = reviews.on(run.record.ledger.hash, run.record.id)
        as_of = as_of_beside(run.record, until)
        is_in_time = as_of < until or (as_of == until and not is_older)
        if review and review.decision == "approved" and is_in_time and is_whole(run):
            return Approved(run, review)
    return None


def since_approval(approved: Approved, run: SavedRun, reader: Rereader | None) -> SinceApproval:
    """The comparison with the approved run, and who approved that."""
    found = compare(approved.run, run, reader=reader)
    return SinceApproval(**dict(found), by=approved.review.by, decided=approved.review.decided)


def _approved_before(record: Run, reviews: Reviews, out: Path) -> Iterator[SavedRun]:
    """The study's earlier runs that have an approval, newest first. Others are not opened."""
    own = reviews.looks[record.ledger.hash]
    found = [
        (look.as_of, look.opened, review)
        for line, review in reviews.standing.items()
        if review.decision == "approved" and (look := reviews.looks.get(line))
        if look.study == own.study and (look.as_of, look.opened) < (own.as_of, own.opened)
    ]
    for *_, review in sorted(found, key=lambda each: each[:2], reverse=True):
        # A run's folder has its id as its name, unless somebody renamed it.
        folders = run_folders(out)
        for folder in [each for each in folders if each.name == review.run] or folders:
            with suppress(InputError):
                if (run := open_bound(folder)).record.ledger.hash == review.run_line:
                    yield run


def with_todays_approval(run: SavedRun) -> SavedRun:
    """The run with `since_approval` as today's ledger gives it. Away from that, it is as saved."""
    record, out, since = run.record, run.folder.resolve().parent, None
    with suppress(CheckFailed, InputError, OSError):
        reviews = Reviews.of_folder(out)
        if record.ledger.hash not in reviews.looks:
            return run
        approved = last_approved(_approved_before(record, reviews, out), reviews, record.as_of)
        saved = record.since_approval
        if approved and saved and saved.run == approved.run.record.id:
            review = approved.review
            since = saved.model_copy(update={"by": review.by, "decided": review.decided})
        elif approved:
            since = since_approval(approved, run, reader=None)
    return replace(run, record=record.model_copy(update={"since_approval": since}))
