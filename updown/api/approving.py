"""`updown.approve`."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from updown.api.arguments import PathLike, one_line
from updown.api.host import as_guest
from updown.api.locating import locate_run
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


@as_guest()
def approve(
    path: PathLike,
    by: str,
    comment: str | None = None,
    reject: bool = False,
    certificate: PathLike | None = None,
    password: str | None = None,
    *,
    progress: Progress | None = None,
) -> Approval:
    """Verify a run, then record a reviewer's decision on it in its folder's ledger.

    With a `certificate` (PKCS#12, opened with `password`), a signed copy of the PDF is written
    beside the run. The newest decision on a run is the one that stands.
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
    run = locate_run(Path(path).expanduser(), progress)
    report, out = run.path(REPORT_FILE).read_bytes(), run.folder.resolve().parent
    verify(run.folder, progress=progress)
    if run.path(REPORT_FILE).read_bytes() != report:
        raise CheckFailed(f"{REPORT_FILE} changed while it was being verified.")
    if chain.ledger_beside(run) is None:
        raise InputError(
            f"The ledger that run {run.record.id} was made with is not in {out}, so the decision "
            "has nowhere to go. Approve the run in its own runs folder, or take it into this one's "
            "ledger with `updown mend`."
        )
    for remark in later_remarks(run.record, None, afterwards(run)):
        progress.note(remark.text)
    review = Review(
        decided=datetime.now(UTC),
        run=run.record.id,
        run_line=run.record.ledger.hash,
        decision="rejected" if reject else "approved",
        by=by,
        comment=comment or None,
        report_sha256=bytes_hash(report),
    )
    signed = None
    if signer:
        reason = ": ".join(filter(None, [decision_words(review), comment]))
        signed = signature.signed_copy(report, signer, reason)
        review = review.model_copy(update={"signed_sha256": bytes_hash(signed)})
    with holding(out, lambda: progress.note(f"Waiting for a run in {out} to finish.")):
        lines = chain.read_ledger(out)
        chain.require_no_loss(out, lines)
        review = review.not_before(next_time(lines))
        line = chain.append(out, lines, review)
        # Only now, so that no signed copy states a decision that the ledger lacks.
        copy = _write_beside(run, signed) if signed else None
    return Approval(review, line.line, copy)
