"""Checking a run's place in the ledger."""

from datetime import date

from updown.data.errors import CheckFailed
from updown.study.format.run_json import Run, SavedAsset
from updown.study.ledger.attempts import attempts_in, family_size, pooled_family_size
from updown.study.ledger.chain import ledger_beside, parse_ledger
from updown.study.store.saved_run import RUN_FILE, SavedRun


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
