"""Checking a run's files against their recorded hashes."""

from collections.abc import Mapping

from updown.data.errors import CheckFailed
from updown.study.format.run_json import Run
from updown.study.hashing import bytes_hash, file_hash
from updown.study.store.saved_run import REPORT_FILE, RUN_FILE, SUMS_FILE, DamagedRun, SavedRun


def _require_hash(name: str, found: str, recorded: str | None, keeper: str) -> None:
    if found != recorded:
        raise CheckFailed(f"{name} was changed: its SHA-256 is not the one in {keeper}.")


def check_hashes(run: SavedRun) -> str:
    """Fail unless every file of the run has its recorded SHA-256."""
    try:
        lines = run.path(SUMS_FILE).read_text(encoding="ascii", errors="replace").splitlines()
        sums = {line[66:]: line[:64] for line in lines}
        for name in (RUN_FILE, REPORT_FILE):
            _require_hash(name, file_hash(run.path(name)), sums.get(name), SUMS_FILE)
        sources = [(source.saved_as, source.sha256) for source in run.record.sources]
        for name, recorded in [*run.record.files.items(), *sources]:
            _require_hash(name, file_hash(run.path(name)), recorded, RUN_FILE)
    except DamagedRun as error:
        raise CheckFailed(str(error)) from error
    return f"All {len(run.record.files) + 2} files have their recorded SHA-256."


def is_whole(run: SavedRun) -> bool:
    """Whether every file of the run has its recorded SHA-256."""
    try:
        check_hashes(run)
    except CheckFailed:
        return False
    return True


def check_attachments(record: Run, attachments: Mapping[str, bytes]) -> str:
    """Fail unless a PDF's attachments have the SHA-256 that its run records."""
    for name, content in attachments.items():
        if name != RUN_FILE:
            _require_hash(name, bytes_hash(content), record.files.get(name), RUN_FILE)
    return f"The attachments have the SHA-256 that {RUN_FILE} records."
