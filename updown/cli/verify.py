"""`updown verify`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from updown.cli.locating import locate_run
from updown.cli.terminal import progress_bar, show
from updown.data.errors import CheckFailed, InputError
from updown.reporting.pdf_check import compare_visible, read_attachments
from updown.study.ledger.chain import LEDGER_FILE
from updown.study.store.saved import (
    ATTACHED_FILES,
    REPORT_FILE,
    RUN_FILE,
    DamagedRun,
    SavedRun,
    parse_run,
)
from updown.study.verify import integrity
from updown.study.verify.recount import recount, recount_details

ALWAYS_UNPROVED = [
    "That the prices are the market's true ones, or that supplied columns carry the right dates.",
    "That no other settings were tried in another folder.",
    "Who made it: a hash chain is no signature, and someone with all the files can remake them.",
]


@contextmanager
def _damage_fails() -> Iterator[None]:
    """Here a file that cannot be parsed is a finding about the run, not a mistake by the user."""
    try:
        yield
    except DamagedRun as error:
        raise CheckFailed(str(error)) from error
    except (ValueError, KeyError) as error:
        raise CheckFailed(f"The run's tables are damaged: {error}") from error


def _verify_pdf(pdf: Path) -> tuple[list[str], list[str]]:
    files = read_attachments(pdf)
    record = parse_run(files[RUN_FILE], f"The attached {RUN_FILE}")
    proved = [
        integrity.check_attachments(record, files),
        integrity.check_extract(record, files[LEDGER_FILE]),
        *recount(record, files)[0],
        compare_visible(pdf, files),
    ]
    unproved = "That the calls came from the named files. The PDF holds no prices: verify the run."
    return proved, [unproved]


def _verify_run(run: SavedRun) -> tuple[list[str], list[str]]:
    proved, unproved = [integrity.check_hashes(run)], []
    files = {name: run.path(name).read_bytes() for name in ATTACHED_FILES}
    proved.append(integrity.check_extract(run.record, files[LEDGER_FILE]))
    if sentence := integrity.check_ledger(run):
        proved.append(sentence)
    else:
        unproved.append("That the ledger is complete: the run's own ledger is not beside it.")
    sentences, decisions = recount(run.record, files)
    proved += [*sentences, recount_details(run, decisions)]
    for name, content in read_attachments(run.path(REPORT_FILE)).items():
        if files.get(name) != content:
            raise CheckFailed(f"{REPORT_FILE} has another {name} attached than the run holds.")
    proved.append(compare_visible(run.path(REPORT_FILE), files))
    return proved, unproved


def verify(target: Path, should_refit: bool, trust_code: bool, jobs: int | None) -> None:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its faults come back as errors too
    is_pdf = target.is_file() and target.name != RUN_FILE
    if is_pdf and should_refit:
        raise InputError("A PDF holds no prices to refit from. Give the run's folder instead.")
    with _damage_fails():
        run = None if is_pdf else locate_run(target)
        proved, unproved = _verify_run(run) if run else _verify_pdf(target)
    if run and should_refit:
        from updown.study.verify.refit import refit

        with progress_bar() as progress:
            proved.append(refit(run, trust_code, jobs, progress))
        if any(run.detail(asset).carried_rows for asset in run.record.assets):
            unproved.append("The rows carried over from an earlier run: verify that run too.")
    elif run:
        unproved.append("That the calls follow from the inputs: add --refit.")
    for title, sentences in (("Proved", proved), ("Not proved", unproved + ALWAYS_UNPROVED)):
        show("\n  - ".join([f"{title}:", *sentences]))
