"""Checking a paper against the evidence that it carries."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from pydantic import ValidationError
from pypdf import PdfReader
from pypdf.errors import PyPdfError

from updown.data.errors import CheckFailed, InputError
from updown.data.notes import counted
from updown.reporting import old_papers, pdf_conclusion, pdf_rows
from updown.reporting.findings.section import followed
from updown.reporting.findings.verdicts import in_order
from updown.reporting.findings.vocabulary import BOUNDARY
from updown.reporting.paper import Printing
from updown.reporting.pdf import PAPER_FILE
from updown.reporting.pdf_text import UNTAGGED, PaperText, read_text, squashed
from updown.study.format.run_json import Run, SavedAsset
from updown.study.store.saved_run import RUN_FILE, attached_files, parse_run

# pypdf lets ordinary errors out of a file whose structure is broken.
_BROKEN = (PyPdfError, ValueError, LookupError, TypeError, AttributeError, RuntimeError)
_NOT_COMPARED = (
    "The PDF's charts, its sentences and other tables after page 1, names in scripts other than "
    "Latin, and whether an altered font, or a picture laid over the text, shows something else."
)


class PdfFile:
    """A PDF that is being checked. It is parsed once, since that takes most of a check's time."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name
        with self._reading():
            self._reader = PdfReader(path)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self.path} cannot be read: {error.strerror}.") from error
        except _BROKEN as error:
            raise InputError(
                f"{self.name} is not a readable updown PDF ({error}). Ask for the original report."
            ) from error

    def attached(self, name: str) -> bytes | None:
        """The attachment of this name, if there is one."""
        with self._reading():
            copies = set(self._reader.attachments.get(name, []))
        if len(copies) > 1:
            raise CheckFailed(f"{self.name} has different files attached under the name {name}.")
        return copies.pop() if copies else None

    def _required(self, name: str) -> bytes:
        if (content := self.attached(name)) is None:
            raise InputError(
                f"{self.name} is not an updown report: it has no {name} attached. Printing or "
                "merging a PDF drops its attachments, so ask for the original."
            )
        return content

    @cached_property
    def record(self) -> Run:
        """The attached `run.json`."""
        return parse_run(self._required(RUN_FILE), f"The attached {RUN_FILE}")

    def run_files(self) -> dict[str, bytes]:
        """The files of its run that the PDF carries, by name."""
        return {name: self._required(name) for name in attached_files(self.record)}

    def text(self) -> PaperText:
        """All that the PDF prints."""
        with self._reading():
            if "/StructTreeRoot" not in self._reader.root_object:
                raise CheckFailed(
                    f"{self.name} has lost its tags, so it is not as updown wrote it."
                )
            return read_text(self._reader)


def check_pages(printed: PaperText, marks: Mapping[str, str]) -> None:
    """Every page must have its number, each of the named `marks`, and no untagged text."""
    total = len(printed.pages)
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


def _anchored(printed: PaperText, run: Run, prefix: str) -> list[SavedAsset]:
    """The assets that the paper says it shows, in its order. Anchors hold an asset's number."""
    assets = {f"{prefix}-{number}": asset for number, asset in enumerate(run.assets)}
    return [assets[name] for name in printed.anchors if name in assets]


def _printing(pdf: PdfFile, run: Run, printed: PaperText) -> Printing:
    """Release 0.1.0 attached none, and marked a paper on one asset by giving it no ranking."""
    content = pdf.attached(PAPER_FILE)
    if content is None and run.format == 1:
        assets = [] if _anchored(printed, run, "rank") else _anchored(printed, run, "asset")
        return Printing(asset=assets[0].name if assets else None)
    try:
        printing = Printing.model_validate_json(content or b"")
    except ValidationError as error:
        raise CheckFailed(f"{pdf.name} has lost its {PAPER_FILE}, or it is damaged.") from error
    is_our_run = run.format > 1 and run.versions.get("updown") == version("updown")
    if not printing.release or (is_our_run and printing.release != version("updown")):
        raise CheckFailed(
            f"{pdf.name} claims to come from release {printing.release!r}, and its run from this "
            "one. If a later release printed it, verify it with that release."
        )
    return printing


def _expected_rows(
    printed: PaperText,
    run: Run,
    asset: SavedAsset | None,
    attachments: dict[str, bytes],
    release: str,
) -> list[list[pdf_rows.ExpectedRow]]:
    """Each list of rows must be printed in its order."""
    is_old = release in old_papers.UNRANKED_RELEASES
    scored = [asset] if asset else _anchored(printed, run, "asset")
    dated = [asset] if asset else _anchored(printed, run, "dates")
    tables = [each.cards if is_old else in_order(each.cards) for each in scored]
    lists = [
        [row for cards in tables for row in pdf_rows.score_rows(cards)],
        pdf_rows.calendar_rows(dated, attachments["calendar.csv"]),
    ]
    if asset and "predictions.csv" in attachments:
        groups = old_papers.followed_groups(asset) if is_old else followed(asset)
        lists.append(pdf_rows.block_rows(asset, groups, attachments["predictions.csv"]))
    if asset or not run.pooled:
        return lists
    if is_old:
        return [*lists, [pdf_rows.card_row(card) for card in run.pooled.cards]]
    pooled = pdf_rows.score_rows(in_order(run.pooled.cards))
    return [*lists, pooled, pdf_rows.pooled_block_rows(followed(run.pooled))]


def compare_visible(pdf: PdfFile, attachments: dict[str, bytes]) -> tuple[str, list[str]]:
    """What was compared with the attachments, and what was not. A difference is `CheckFailed`."""
    run = parse_run(attachments[RUN_FILE], f"The attached {RUN_FILE}")
    printed = pdf.text()
    marks = {"the boundary": BOUNDARY, "the run id": run.id, "the as-of date": str(run.as_of)}
    check_pages(printed, marks)
    printing = _printing(pdf, run, printed)
    asset = run.asset_named(printing.asset)
    if asset is None and len(run.assets) == 1:
        raise CheckFailed("The PDF is not the paper of the asset that its attachments are about.")
    lists = _expected_rows(printed, run, asset, attachments, printing.release)
    unproved = [_NOT_COMPARED]
    if printing.release == version("updown"):
        pdf_conclusion.check_word_for_word(printed, run, printing)
        page_one = "page 1 word for word"
    else:
        pdf_conclusion.check_answer(printed, run, asset)
        page_one = "the answer on page 1"
        unproved.append("The other sentences on page 1, which another release of updown worded.")
    if not printing.release:
        old_papers.check_first_release(printed, run, asset)
        lists.append(old_papers.first_release_rows(run, asset))
    figures = sum(pdf_rows.require_rows(printed, rows) for rows in lists)
    unproved += [f"What page 1 says of later events: “{each.text}”" for each in printing.later]
    if printed.markings:
        unproved.append(f"The {counted(printed.markings, 'annotation')} added to the PDF.")
    proved = (
        f"The PDF prints what its attachments give: {page_one}, {counted(figures, 'figure')} in "
        "its tables (errors, verdicts and split dates), and the boundary and the run id on each "
        f"of its {counted(len(printed.pages), 'page')}."
    )
    return proved, unproved
