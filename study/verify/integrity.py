"""Checking a run's files against their hashes, and its place in the ledger."""

from collections.abc import Mapping
from datetime import date

from updown.data.errors import CheckFailed
from updown.study.format.run_json import Run, SavedAsset
from updown.study.hashing import bytes_hash, file_hash
from updown.study.ledger.attempts import attempts_in, family_size, pooled_family_size
from updown.study.ledger.chain import ledger_beside, parse_ledger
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


def _test_dates(asset: SavedAsset) -> tuple[date, date]:
    tests = [group.test for group in asset.groups]
    return min(test.first for test in tests), max(test.last for test in tests)


def check_extract(record: Run, content: bytes) -> str:
    """Fail unless the extract is a whole chain that ends with this run's dates and counts."""
    lines, mark = parse_ledger(content, "The ledger extract", is_extract=True), record.ledger
    look = lines[-1].look if lines else None
    if look is None or (lines[-1].line, lines[-1].hash) != (mark.line, mark.hash):
        raise CheckFailed(f"The ledger extract does not end with this run's line {mark.line}.")
    tested = [(each.asset, each.ranges.get("test")) for each in look.assets]
    if tested != [(asset.name, _test_dates(asset)) for asset in record.assets]:
        raise CheckFailed(f"Ledger line {mark.line} records other test dates than {RUN_FILE}.")
    if look.tests != mark.tests:
        raise CheckFailed(
            f"Ledger line {mark.line} counts {look.tests} tests, and {RUN_FILE} {mark.tests}."
        )
    if record.pooled and look.pooled_tests != record.pooled.tests:
        raise CheckFailed(
            f"Ledger line {mark.line} counts {look.pooled_tests} pooled tests, and {RUN_FILE} "
            f"{record.pooled.tests}."
        )
    return f"The ledger extract is an unbroken chain up to this run's line {mark.line}."


def check_ledger(run: SavedRun) -> str | None:
    """Count the tests anew. None if the run does not lie beside the ledger it was made with."""
    lines, mark, pooled = ledger_beside(run), run.record.ledger, run.record.pooled
    if lines is None:
        return None
    looks = [line.look for line in lines[: mark.line]]
    if looks[-1] is None:
        raise CheckFailed(f"The ledger's line {mark.line} is not that of a run.")
    tests = family_size(attempts_in(looks), looks[-1])
    if tests != mark.tests:
        raise CheckFailed(
            f"The ledger holds {tests} tests, and the run corrected for {mark.tests}."
        )
    if pooled and pooled_family_size(looks) != pooled.tests:
        raise CheckFailed(
            f"The ledger holds {pooled_family_size(looks)} pooled tests, and the run corrected "
            f"for {pooled.tests}."
        )
    return f"The folder's ledger is unbroken, and gives the {tests} tests that were corrected for."
