"""Checking a paper against the evidence that it carries."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

from pypdf import PdfReader
from pypdf.errors import PyPdfError

from updown.data.errors import CheckFailed, InputError
from updown.data.notes import counted
from updown.reporting import pdf_figures
from updown.reporting.findings.verdicts import SERIOUS_FLAGS
from updown.reporting.findings.vocabulary import BOUNDARY
from updown.reporting.pdf_figures import Expected
from updown.reporting.pdf_text import UNTAGGED, Printed, Row, read_printed, squashed
from updown.study.store.record import AssetSummary, Run
from updown.study.store.saved import ATTACHED_FILES, RUN_FILE, parse_run


@contextmanager
def _reading(pdf: Path) -> Iterator[PdfReader]:
    try:
        yield PdfReader(pdf)
    except OSError as error:
        raise InputError(f"{pdf} cannot be read: {error.strerror}.") from error
    # pypdf lets ordinary errors out of a file whose structure is broken.
    except (PyPdfError, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(
            f"{pdf.name} is not a readable updown PDF ({error}). Ask for the original report."
        ) from error


def read_attachments(pdf: Path) -> dict[str, bytes]:
    with _reading(pdf) as reader:
        attached = {name: reader.attachments.get(name, []) for name in ATTACHED_FILES}
    for name, copies in attached.items():
        if not copies:
            raise InputError(
                f"{pdf.name} is not an updown report: it has no {name} attached. Printing or "
                "merging a PDF drops its attachments, so ask for the original."
            )
        if len(set(copies)) > 1:
            raise CheckFailed(f"{pdf.name} has different files attached under the name {name}.")
    return {name: copies[0] for name, copies in attached.items()}


def _check_pages(printed: Printed, run: Run) -> None:
    total = len(printed.pages)
    marks = {"the boundary": BOUNDARY, "the run id": run.id, "the as-of date": str(run.as_of)}
    for number, texts in enumerate(printed.pages, 1):
        page = "".join(texts.values())
        for name, mark in marks.items():
            if squashed(mark) not in page:
                raise CheckFailed(f"Page {number} does not show {name}, “{mark}”.")
            # The id holds the as-of date too, and must not stand in for it.
            page = page.replace(squashed(mark), "")
        if not any(re.fullmatch(rf"\D*{number}\D+{total}", text) for text in texts.values()):
            raise CheckFailed(f"Page {number} is not marked as page {number} of {total}.")
        if UNTAGGED in texts:
            raise CheckFailed(f"Page {number} has added text: “{texts[UNTAGGED][:80]}”.")


def _anchored(printed: Printed, run: Run, prefix: str) -> list[AssetSummary]:
    """The assets that the paper says it shows, in its order. Anchors hold an asset's place."""
    assets = {f"{prefix}-{number}": asset for number, asset in enumerate(run.assets)}
    return [assets[name] for name in printed.anchors if name in assets]


def _check_table(table: str, shown: list[Row], expected: list[Expected]) -> int:
    compared = 0
    for row, wanted in zip_longest(shown, expected):
        if wanted is None:
            raise CheckFailed(f"Page {row.page} has a {table} row too many: {' '.join(row.cells)}.")
        if row is None or len(row.cells) < len(wanted.figures):
            raise CheckFailed(f"The PDF lacks the {table} figures of {wanted.subject}.")
        for text, figure in zip(row.cells, wanted.figures, strict=False):
            if figure and not pdf_figures.shows(text, figure):
                raise CheckFailed(
                    f"Page {row.page}, {table}: {figure.label} of {wanted.subject} is printed as "
                    f"{text}, but the attachments give {figure}."
                )
            compared += figure is not None
    return compared


def _check_first_page(printed: Printed, assets: list[AssetSummary]) -> None:
    page = "".join(printed.pages[0].values())
    for asset in assets:
        for flag in asset.flags:
            if flag.code in SERIOUS_FLAGS and flag.code not in page:
                raise CheckFailed(f"Page 1 does not show the flag {flag.code} of {asset.name}.")
    rates = [model.error_rate for asset in assets for model in asset.models.values()]
    rates += [asset.baseline.error_rate for asset in assets]
    names = "".join(squashed(asset.name) for asset in assets)
    for text in re.findall(r"\d+\.\d+%", "".join(printed.quotations)):
        if text not in names and not any(pdf_figures.shows_rates(text, (rate,)) for rate in rates):
            raise CheckFailed(f"Page 1 gives {text} in its answer, which is no model's error.")


def compare_visible(pdf: Path, attachments: dict[str, bytes]) -> str:
    """Raise `CheckFailed` at the first printed figure that the attachments do not give."""
    run = parse_run(attachments[RUN_FILE], f"The attached {RUN_FILE}")
    with _reading(pdf) as reader:
        if "/StructTreeRoot" not in reader.root_object:
            raise CheckFailed(f"{pdf.name} has lost its tags, so it is not as updown wrote it.")
        printed = read_printed(reader)
    _check_pages(printed, run)
    sections, ranked = _anchored(printed, run, "asset"), _anchored(printed, run, "rank")
    is_whole = len(ranked) == len(run.assets) if ranked else len(sections) == 1
    if not is_whole:
        raise CheckFailed("The PDF neither ranks all of the run's assets nor is the paper of one.")
    expected = {
        "test period": [pdf_figures.period_row(asset) for asset in sections],
        "summary": [row for asset in sections for row in pdf_figures.summary_rows(asset)],
        "ranking": [pdf_figures.ranking_row(asset) for asset in ranked],
    }
    if not ranked:
        expected |= {
            "block errors": pdf_figures.block_rows(sections[0], attachments["predictions.csv"]),
            "split calendar": pdf_figures.calendar_rows(sections[0], attachments["calendar.csv"]),
        }
    shown: dict[str | None, list[Row]] = {}
    for row in printed.rows:
        shown.setdefault(pdf_figures.table_of(row.cells), []).append(row)
    compared = sum(
        _check_table(table, shown.get(table, []), expected.get(table, []))
        for table in pdf_figures.TABLES
    )
    _check_first_page(printed, ranked or sections)
    unread = f", nor the {counted(printed.markings, 'annotation')} added" * bool(printed.markings)
    return (
        f"The PDF prints what its attachments give: {counted(compared, 'figure')} (errors, "
        "verdicts, decisions and split dates), with the boundary and the run id on each of its "
        f"{counted(len(printed.pages), 'page')}. Its prose and charts were not compared{unread}."
    )
