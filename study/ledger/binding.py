"""A run's line in the ledger binds its results, so that redoing its hashes hides no edit."""

from pathlib import Path

from updown.study.format.looks import Look
from updown.study.format.run_json import Run
from updown.study.hashing import bytes_hash
from updown.study.ledger.chain import LEDGER_FILE, own_look
from updown.study.store.checked_files import open_checked
from updown.study.store.saved_run import RUN_FILE, DamagedRun, SavedRun


def results_digest(record: Run, content: bytes) -> str:
    """A digest of `run.json`, but for the two hashes in it that depend on the line itself."""
    for own in (record.ledger.hash, record.files.get(LEDGER_FILE, LEDGER_FILE)):
        content = content.replace(own.encode(), b"0" * len(own))
    return bytes_hash(content)


def check_results(record: Run, content: bytes, look: Look) -> None:
    """Fail unless `run.json` is what its line recorded. Older lines hold only the verdicts."""
    where = f"Run {record.id} was edited: its line {record.ledger.line} of the ledger"
    if look.run and look != look.with_results(record.id, record.scorecards):
        raise DamagedRun(f"{where} records other verdicts or edges than {RUN_FILE}.")
    if look.results and look.results != results_digest(record, content):
        raise DamagedRun(f"{where} records another {RUN_FILE}. Restore the run from a copy.")


def open_bound(folder: Path) -> SavedRun:
    """The run in a folder, if it is as its line recorded. Each file is checked as it is used."""
    run = open_checked(folder)
    check_results(run.record, (folder / RUN_FILE).read_bytes(), own_look(run))
    return run
