"""A saved run as it is shown again: with what its ledger says today."""

from updown.reporting.pdf_check import PdfFile
from updown.study.ledger.afterwards import Afterwards, afterwards
from updown.study.ledger.chain import own_look
from updown.study.store.saved_run import REPORT_FILE, RUN_FILE, DamagedRun, SavedRun


def checked_afterwards(run: SavedRun) -> Afterwards:
    """What has happened since the run, once it is clear that an approval is of these results.

    An older release's line does not bind all of `run.json`, but the PDF that was approved holds it.
    """
    later = afterwards(run)
    is_approved = later.review and later.review.decision == "approved" and later.is_reviewed_report
    if is_approved and not own_look(run).results:
        approved = PdfFile(run.path(REPORT_FILE)).attached(RUN_FILE)
        if approved != run.path(RUN_FILE).read_bytes():
            raise DamagedRun(f"Run {run.record.id} was edited after it was approved.")
    return later
