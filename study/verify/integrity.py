"""Checking a run's place in the ledger."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import cast

from updown.data.errors import CheckFailed
from updown.models.scoring.contest import CallerGroup
from updown.study.format.looks import Look
from updown.study.format.run_json import Run, SavedAsset
from updown.study.ledger.attempts import attempts_in, family_size, pooled_family_size
from updown.study.ledger.binding import check_results
from updown.study.ledger.chain import LEDGER_FILE, ledger_beside, line_of, parse_ledger
from updown.study.store.saved_run import RUN_FILE, SavedRun
from updown.study.verify.flags import check_ledger_flags, check_statement_flags


def _test_dates(asset: SavedAsset) -> tuple[date, date]:
    return min(card.first for card in asset.cards), max(card.last for card in asset.cards)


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


def check_line(record: Run, files: Mapping[str, bytes], groups: Sequence[CallerGroup]) -> str:
    """Fail unless the run has the flags that it must, and is what its line recorded."""
    lines = parse_ledger(files[LEDGER_FILE], "The ledger extract", is_extract=True)
    check_ledger_flags(record, lines)
    look = cast(Look, lines[-1].look)
    check_statement_flags(record, look, groups)
    check_results(record, files[RUN_FILE], look)
    bound = "this very run.json" if look.results else "its verdicts" if look.run else "its dates"
    return f"The run's line records {bound}, and no flag that its settings or line give is missing."


def check_ledger(run: SavedRun) -> str | None:
    """Count the tests and derive the flags anew. None if the run's own ledger is not beside it."""
    lines, mark, pooled = ledger_beside(run), run.record.ledger, run.record.pooled
    line = line_of(lines or [], mark.hash)
    if lines is None or line is None:
        return None
    if line.origin:
        return (
            f"The folder's ledger is unbroken. Mending moved this run's line to its line "
            f"{line.line}, so the {mark.tests} tests that were corrected for are not counted again."
        )
    if line.line != mark.line or line.look is None:
        raise CheckFailed(f"The ledger's line {mark.line} is not that of this run.")
    check_ledger_flags(run.record, lines[: line.line])
    unmoved = (each for each in lines if not each.origin)
    together = [each for each in unmoved if each.look and each.look.entered_with(line.look)]
    if len(together) != line.look.together:
        return (
            "The folder's ledger is unbroken. Mending did not restore every line that entered it "
            f"with this run's, so the {mark.tests} tests are not counted again."
        )
    looks = [each.look for each in lines[: together[-1].line]]
    tests = family_size(attempts_in(looks), line.look)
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
