"""Checking a run's files against their hashes, and its place in the ledger."""

from collections.abc import Mapping

from updown.data.errors import CheckFailed
from updown.study.ledger.attempts import family_size
from updown.study.ledger.chain import LEDGER_FILE, parse_ledger, read_ledger
from updown.study.store.hashing import bytes_hash, file_hash
from updown.study.store.record import Run
from updown.study.store.saved import REPORT_FILE, RUN_FILE, SUMS_FILE, DamagedRun, SavedRun


def _require_hash(name: str, found: str, recorded: str | None, keeper: str) -> None:
    if found != recorded:
        raise CheckFailed(f"{name} was changed: its SHA-256 is not the one in {keeper}.")


def check_hashes(run: SavedRun) -> str:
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
    try:
        check_hashes(run)
    except CheckFailed:
        return False
    return True


def check_attachments(record: Run, attachments: Mapping[str, bytes]) -> str:
    for name, content in attachments.items():
        if name != RUN_FILE:
            _require_hash(name, bytes_hash(content), record.files.get(name), RUN_FILE)
    return f"The attachments have the SHA-256 that {RUN_FILE} records."


def check_extract(record: Run, content: bytes) -> str:
    lines, mark = parse_ledger(content, "The ledger extract", is_extract=True), record.ledger
    opening = lines[-1].opening if lines else None
    if opening is None or (lines[-1].line, lines[-1].hash) != (mark.line, mark.hash):
        raise CheckFailed(f"The ledger extract does not end with this run's line {mark.line}.")
    tests = [(each.asset, each.ranges.get("test")) for each in opening.assets]
    if tests != [(asset.name, (asset.test.first, asset.test.last)) for asset in record.assets]:
        raise CheckFailed(f"Ledger line {mark.line} records other test dates than {RUN_FILE}.")
    if opening.tests != mark.tests:
        raise CheckFailed(
            f"Ledger line {mark.line} counts {opening.tests} tests, and {RUN_FILE} {mark.tests}."
        )
    return f"The ledger extract is an unbroken chain up to this run's line {mark.line}."


def check_ledger(run: SavedRun) -> str | None:
    """None if the run does not lie beside the ledger that it was made with."""
    out, mark = run.folder.resolve().parent, run.record.ledger
    if not (out / LEDGER_FILE).exists():
        return None
    lines = read_ledger(out)
    own = parse_ledger(run.path(LEDGER_FILE).read_bytes(), LEDGER_FILE, is_extract=True)
    if lines and lines[0].hash != own[0].hash:
        return None
    opening = lines[mark.line - 1].opening if len(lines) >= mark.line else None
    if opening is None or lines[mark.line - 1].hash != mark.hash:
        raise CheckFailed(f"{out / LEDGER_FILE}: this run's line {mark.line} was removed.")
    tests = family_size([line.opening for line in lines[: mark.line - 1]], opening)
    if tests != mark.tests:
        raise CheckFailed(
            f"The ledger holds {tests} tests, and the run corrected for {mark.tests}."
        )
    return f"The folder's ledger is unbroken, and gives the {tests} tests that were corrected for."
