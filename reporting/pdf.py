"""The committee paper as an archival, tagged PDF that carries its own evidence."""

import gc
import io
import logging
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import pairwise
from typing import Any

from updown.data.errors import InputError
from updown.reporting.findings.page_one import summarise
from updown.reporting.findings.parts import Remark
from updown.reporting.paper import (
    Chapter,
    Printing,
    chapters,
    choose_asset,
    logo_url,
    write_paper,
)
from updown.study.format.run_json import Run
from updown.study.store.saved_run import SavedRun, attached_files

PAPER_FILE = "paper.json"
BODY_PAGES = 6
_TIGHTEST = 4
_FEW_ROWS, _FEW_LETTERS = 5, 600
_INSTALL = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in an MSYS2 shell)",
}
_APT = "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 fonts-noto-core"
# Given the characters that no font has, it gives the pages and the files to attach.
Typesetter = Callable[[str], tuple[Any, dict[str, bytes]]]

log = logging.getLogger(__name__)


def require_renderer() -> None:
    """Fail before any fitting if the PDF could not be made afterwards."""
    try:
        # On failure WeasyPrint prints its own advice to stdout, which `--json` must keep clean.
        with redirect_stdout(io.StringIO()):
            import weasyprint  # noqa: F401
    except OSError as error:
        raise InputError(
            "The PDF needs the Pango library, which is not installed. Install it with: "
            + _INSTALL.get(sys.platform, _APT)
        ) from error


class _MissingGlyphs(logging.Handler):
    """WeasyPrint draws a box for a character that no font has, and says so only in its log."""

    def __init__(self) -> None:
        super().__init__()
        self.characters: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if found := re.fullmatch(r"(?s)\.notdef .*\(U\+(\w+)\)", record.getMessage()):
            self.characters.add(chr(int(found[1], 16)))


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A layout makes many objects and frees few, so searching them for garbage is time lost."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def lay_out(html: str) -> Any:
    """The pages of some HTML, which may fetch nothing."""
    from weasyprint import HTML, URLFetcher

    fetcher = URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    return HTML(string=html, url_fetcher=fetcher).render(
        pdf_variant="pdf/a-3b", output_intent="srgb"
    )


def _fits_page_one(document: Any) -> bool:
    """The boundary ends the summary, and is never split."""
    return "boundary" in document.pages[0].anchors


def _is_light(run: Run, printing: Printing) -> bool:
    """Whether page 1 has so little on it that a trial layout would be wasted."""
    asset = run.asset_named(printing.asset)
    page = summarise(run, asset, printing.later)
    characters = sum(len(remark.text) for remark in (*page.warnings, *page.remarks))
    return len(page.scores.rows if page.scores else ()) <= _FEW_ROWS and characters <= _FEW_LETTERS


def _squeezed(run: Run, printing: Printing, logo: str | None) -> Printing:
    """The loosest setting that keeps the whole summary on page 1."""
    while printing.squeeze < _TIGHTEST:
        if _fits_page_one(lay_out(write_paper(run, printing, logo=logo, with_ranking=False))):
            break
        printing = printing.model_copy(update={"squeeze": printing.squeeze + 1})
    return printing


def _shorter_body(document: Any, contents: Sequence[Chapter]) -> list[Chapter] | None:
    """If the body is too long, the contents with its last chapters moved to the appendix."""
    begun = {anchor for page in document.pages[:BODY_PAGES] for anchor in page.anchors}
    first_appendix = next(chapter for chapter in contents if chapter.is_appendix)
    fits = any(first_appendix.key in page.anchors for page in document.pages[: BODY_PAGES + 1])
    if fits or first_appendix is contents[0]:
        return None
    # A chapter has surely ended if the next one has begun.
    ended = {chapter.key for chapter, after in pairwise(contents) if after.key in begun}
    return [replace(chapter, is_appendix=chapter.key not in ended) for chapter in contents]


def _typeset(
    run: SavedRun, printing: Printing, contents: Sequence[Chapter]
) -> tuple[Any, Printing]:
    """The paper laid out, with its summary on one page and one asset's body within its pages."""
    record, logo, document = run.record, logo_url(run), None
    if _is_light(record, printing):
        document = lay_out(write_paper(record, printing, contents, logo))
    if document is None or not _fits_page_one(document):
        printing = _squeezed(record, printing, logo)
        document = lay_out(write_paper(record, printing, contents, logo))
    while printing.asset is not None and (shorter := _shorter_body(document, contents)):
        contents = shorter
        document = lay_out(write_paper(record, printing, contents, logo))
    return document, printing


def _attachments(files: dict[str, bytes], created: datetime, owner: str) -> list[Any]:
    """The files as WeasyPrint takes them: in order of name, as a PDF must have them."""
    from weasyprint import Attachment

    return [
        Attachment(
            file_obj=io.BytesIO(content),
            name=name,
            description=f"{name} of {owner}",
            created=created,
            modified=created,
            relationship="Data",
        )
        for name, content in sorted(files.items())
    ]


def _zip_files(_document: Any, pdf: Any) -> None:
    """Left to itself, WeasyPrint compresses each attachment twice, and at zlib's slowest level."""
    for each in pdf.objects:
        if getattr(each, "compress", False) and each.extra.get("Type") == "/EmbeddedFile":
            each.stream, each.compress = [zlib.compress(b"".join(each.stream))], False
            each.extra["Filter"] = "/FlateDecode"


@_without_garbage_collection()
def _print(
    typeset: Typesetter, unprintable: str, created: datetime, owner: str
) -> tuple[bytes, set[str]]:
    """The PDF, and the characters in it that no font has."""
    document, files = typeset(unprintable)
    attachments = _attachments(files, created.astimezone(UTC), owner)
    missing, renderer_log = _MissingGlyphs(), logging.getLogger("weasyprint")
    renderer_log.addHandler(missing)
    try:
        pdf = document.write_pdf(
            pdf_variant="pdf/a-3b", pdf_tags=True, attachments=attachments, finisher=_zip_files
        )
    finally:
        renderer_log.removeHandler(missing)
    return pdf, missing.characters


def print_pdf(typeset: Typesetter, created: datetime, owner: str) -> bytes:
    """An archival, tagged PDF. Its attachments are described as the files of `owner`."""
    require_renderer()
    pdf, unprintable = _print(typeset, "", created, owner)
    if unprintable:
        log.warning(
            "No installed font has %d of the characters in this report; page 1 says so. Install "
            "one that does (fonts-noto-core, fonts-noto-cjk) and run `updown report`.",
            len(unprintable),
        )
        pdf, _ = _print(typeset, "".join(sorted(unprintable)), created, owner)
    return pdf


def render_pdf(run: SavedRun, asset: str | None = None, later: Sequence[Remark] = ()) -> bytes:
    """The run's paper, or one asset's. The same arguments and fonts always give the same bytes.

    `later` says on page 1 what has happened since the run was saved.
    """
    chosen = choose_asset(run, asset)
    contents, shown = chapters(run, chosen), chosen.name if chosen else None
    files = {name: run.path(name).read_bytes() for name in attached_files(run.record)}

    def typeset(unprintable: str) -> tuple[Any, dict[str, bytes]]:
        printing = Printing(
            release=version("updown"), asset=shown, later=list(later), unprintable=unprintable
        )
        document, printing = _typeset(run, printing, contents)
        return document, files | {PAPER_FILE: printing.model_dump_json().encode()}

    return print_pdf(typeset, run.record.created, f"run {run.record.id}")
