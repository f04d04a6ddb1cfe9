"""`updown.approve`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import overload

from updown.api.arguments import PathLike, one_line
from updown.api.host import as_guest
from updown.api.locating import locate_run, studies_at
from updown.api.verifying import verify
from updown.data.errors import CheckFailed, InputError
from updown.reporting.findings.review import TYPED_NAME, decision_words, later_remarks
from updown.study.format.ledger_entry import Review
from updown.study.hashing import bytes_hash
from updown.study.ledger import chain
from updown.study.ledger.afterwards import afterwards
from updown.study.ledger.lines import next_time
from updown.study.progress import Progress
from updown.study.store.runs_folder import holding, replace_file
from updown.study.store.saved_run import REPORT_FILE, SavedRun

MAX_NAME, MAX_COMMENT = 120, 1_000


@dataclass(frozen=True, repr=False)
class Approval:
    """The `review` as the ledger recorded it on its `line`, and the signed PDF if one was made."""

    review: Review
    line: int
    signed_copy: Path | None

    def __repr__(self) -> str:
        said = f"{decision_words(self.review)}: run {self.review.run}, ledger line {self.line}."
        return (
            f"{said}\nSigned copy: {self.signed_copy}"
            if self.signed_copy
            else f"{said} {TYPED_NAME}"
        )


def _write_beside(run: SavedRun, signed: bytes) -> Path:
    """Beside the run, which is never changed. An earlier signed copy is kept."""
    folder = run.folder.resolve()
    names = (f"{folder.name}-signed{f'-{n}' if n > 1 else ''}.pdf" for n in count(1))
    path = next(folder.parent / name for name in names if not (folder.parent / name).exists())
    try:
        replace_file(path, signed, is_shared=True)
    except OSError as error:
        raise InputError(
            f"The decision is recorded, but {path} cannot be written: {error.strerror}. Repeat "
            "the command to get a signed copy."
        ) from error
    return path


def _run_at(path: Path, progress: Progress) -> SavedRun:
    run = locate_run(path, progress)
    others = [each.entry for each in studies_at(path) if each.study != run.record.study]
    if names := " ".join(str(path / entry.name) for entry in others if entry):
        progress.note(f"To decide on the other studies' newest runs, name them: {names}")
    return run


def _verified_report(run: SavedRun, progress: Progress) -> bytes:
    """The PDF of a run that passes `verify`, and whose ledger can take a decision."""
    report = run.path(REPORT_FILE).read_bytes()
    try:
        verify(run.folder, progress=progress)
    except CheckFailed as error:
        raise CheckFailed(f"{error} Run {run.record.id} fails, so nothing is recorded.") from error
    if run.path(REPORT_FILE).read_bytes() != report:
        raise CheckFailed(f"{REPORT_FILE} changed while it was being verified.")
    if chain.ledger_beside(run) is None:
        raise InputError(
            f"The ledger that run {run.record.id} was made with is not in "
            f"{run.folder.resolve().parent}, so the decision has nowhere to go. Approve the run in "
            "its own runs folder, or take it into this one's ledger with `updown mend`."
        )
    for remark in later_remarks(run.record, None, afterwards(run)):
        progress.note(remark.text)
    return report


def _record(run: SavedRun, review: Review, signed: bytes | None, progress: Progress) -> Approval:
    out = run.folder.resolve().parent
    with holding(out, lambda: progress.note(f"Waiting for a run in {out} to finish.")):
        lines = chain.read_ledger(out)
        chain.require_no_loss(out, lines)
        review = review.not_before(next_time(lines))
        line = chain.append(out, lines, review)
        # Only now, so that no signed copy states a decision that the ledger lacks.
        copy = _write_beside(run, signed) if signed else None
    return Approval(review, line.line, copy)


@overload
def approve(
    path: PathLike,
    by: str,
    comment: str | None = None,
    reject: bool = False,
    certificate: PathLike | None = None,
    password: str | None = None,
    *,
    progress: Progress | None = None,
) -> Approval: ...


@overload
def approve(
    path: list[str] | Sequence[os.PathLike[str]],
    by: str,
    comment: str | None = None,
    reject: bool = False,
    certificate: PathLike | None = None,
    password: str | None = None,
    *,
    progress: Progress | None = None,
) -> list[Approval]: ...


@as_guest()
def approve(
    path: PathLike | Sequence[PathLike],
    by: str,
    comment: str | None = None,
    reject: bool = False,
    certificate: PathLike | None = None,
    password: str | None = None,
    *,
    progress: Progress | None = None,
) -> Approval | list[Approval]:
    """Verify a run, then record a reviewer's decision on it in its folder's ledger.

    A list of runs gives a list, and nothing is recorded unless all of them pass. With a
    `certificate` (PKCS#12, opened with `password`), a signed copy of the PDF is written beside
    each run. The newest decision on a run is the one that stands.
    """
    progress = progress or Progress()
    by, comment = (
        one_line(by, "The name", MAX_NAME),
        one_line(comment or "", "The comment", MAX_COMMENT),
    )
    if not by:
        raise InputError("The reviewer's name is empty. Give it with --by.")
    signer = None
    if certificate is not None:
        from updown.reporting import signature

        signer = signature.load_signer(Path(certificate).expanduser(), password)
    paths = [path] if isinstance(path, str | os.PathLike) else path
    runs = (_run_at(Path(each).expanduser(), progress) for each in paths)
    decisions = []
    for run in {run.folder.resolve(): run for run in runs}.values():
        report, signed = _verified_report(run, progress), None
        review = Review(
            decided=datetime.now(UTC),
            run=run.record.id,
            run_line=run.record.ledger.hash,
            decision="rejected" if reject else "approved",
            by=by,
            comment=comment or None,
            report_sha256=bytes_hash(report),
        )
        if signer:
            reason = ": ".join(filter(None, [decision_words(review), comment]))
            signed = signature.signed_copy(report, signer, reason)
            review = review.model_copy(update={"signed_sha256": bytes_hash(signed)})
        decisions.append((run, review, signed))
    approvals = [_record(*decision, progress) for decision in decisions]
    return approvals if paths is path else approvals[0]
