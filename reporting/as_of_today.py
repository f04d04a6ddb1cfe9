"""A saved run as it is shown again: with what its ledger says today."""

from collections.abc import Sequence
from contextlib import suppress

from updown.data.errors import CheckFailed, InputError
from updown.reporting.findings.section import subject_of
from updown.reporting.findings.status import NewestRun
from updown.reporting.pdf_check import PdfFile
from updown.study.format.looks import Look
from updown.study.history.index import Newest
from updown.study.ledger.afterwards import Afterwards, afterwards
from updown.study.ledger.binding import open_bound
from updown.study.ledger.chain import own_look
from updown.study.ledger.reviews import Reviews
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


def _with_removal(newest: Newest, last: Look | None) -> Newest:
    """`last` is the look of the study's newest run, as the ledger has it."""
    entry = newest.entry
    if newest.damage or not (entry and last and last.run) or last.run == entry.id:
        return newest
    if last.as_of < entry.as_of or (entry.folder.parent / last.run).exists():
        return newest
    gone = f"Its newest run, {last.run}, is in the ledger but not in the folder. Restore it."
    return newest._replace(damage=gone)


def with_removals(newest: Sequence[Newest]) -> list[Newest]:
    """The same, with damage to each study whose newest run was taken out of the folder."""
    looks: list[Look] = []
    if entry := next((each.entry for each in newest if each.entry), None):
        with suppress(CheckFailed, InputError, OSError):  # Each run tells of a damaged ledger.
            looks = [*Reviews.of_folder(entry.folder.parent).looks.values()]
    looks.sort(key=lambda look: (look.as_of, look.opened))
    last = {look.study: look for look in looks if look.run}
    return [_with_removal(each, last.get(each.study)) for each in newest]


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
        run = open_bound(entry.folder)
        check_hashes(run)
        later, edges = checked_afterwards(run), _leading_edges(run)
    except (CheckFailed, InputError) as error:
        return NewestRun(study=study, title=entry.title, damage=str(error))
    return NewestRun(
        study=study, title=entry.title, damage=damage, record=run.record, later=later, edges=edges
    )


def newest_runs(newest: Sequence[Newest]) -> list[NewestRun]:
    """Each study's newest run with what has happened since or, if it is not whole, the reason."""
    return [_newest_run(each) for each in with_removals(newest)]
