"""What a reviewer has not yet seen: a run against its study's last approved one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from updown.study.format.changes import SinceApproval
from updown.study.format.looks import Review
from updown.study.history.comparison import compare
from updown.study.ledger.chain import Line
from updown.study.ledger.reviews import standing_reviews
from updown.study.old_formats.rules import as_of_beside
from updown.study.plan.earlier_runs import History
from updown.study.store.hashes import is_whole
from updown.study.store.saved_run import SavedRun


@dataclass(frozen=True)
class Approved:
    """A run, and the approval that stands on it."""

    run: SavedRun
    review: Review


def last_approved(
    history: History, lines: Sequence[Line], until: date, *, is_older: bool = False
) -> Approved | None:
    """The study's newest whole, approved run up to a date, or before it if `is_older`."""
    reviews = standing_reviews(lines)
    for run in history.runs:
        review, as_of = reviews.get(run.record.ledger.hash), as_of_beside(run.record, until)
        is_in_time = as_of < until or (as_of == until and not is_older)
        if review and review.decision == "approved" and is_in_time and is_whole(run):
            return Approved(run, review)
    return None


def since_approval(approved: Approved, run: SavedRun, history: History) -> SinceApproval:
    """The comparison with the approved run, and who approved that."""
    found = compare(approved.run, run, reader=history.reader)
    return SinceApproval(**dict(found), by=approved.review.by, decided=approved.review.decided)
