"""A saved run as it is shown again: with what its ledger says today."""

from collections.abc import Sequence

from updown.data.errors import CheckFailed, InputError
from updown.reporting.findings.section import subject_of
from updown.reporting.findings.status import NewestRun
from updown.reporting.pdf_check import PdfFile
from updown.study.history.index import Newest
from updown.study.ledger.afterwards import Afterwards, afterwards
from updown.study.ledger.chain import own_look
from updown.study.store.checked_files import open_checked
from updown.study.store.hashes import check_hashes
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


def _leading_edges(run: SavedRun) -> list[float]:
    subject = subject_of(run)
    if subject.scope is None:
        return []
    lead = subject.scope.leader
    return [block.scores[lead.caller].edge for block in subject.blocks_of([lead])]


def _newest_run(newest: Newest) -> NewestRun:
    study, entry, damage = newest
    if entry is None:
        return NewestRun(study=study, title=study, damage=damage)
    try:
        run = open_checked(entry.folder)
        check_hashes(run)
        later, edges = checked_afterwards(run), _leading_edges(run)
    except (CheckFailed, InputError) as error:
        return NewestRun(study=study, title=entry.title, damage=str(error))
    return NewestRun(
        study=study, title=entry.title, damage=damage, record=run.record, later=later, edges=edges
    )


def newest_runs(newest: Sequence[Newest]) -> list[NewestRun]:
    """Each study's newest run with what has happened since or, if it is not whole, the reason."""
    return [_newest_run(each) for each in newest]
