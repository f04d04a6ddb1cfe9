"""The committee paper as an archival, tagged PDF that carries its own evidence."""

import io
import logging
import re
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from datetime import UTC
from typing import Any

from updown.data.errors import InputError
from updown.reporting.paper import Fitting, choose_asset, write_paper
from updown.study.store.record import AssetSummary
from updown.study.store.saved import ATTACHED_FILES, SavedRun

_TIGHTEST = 4
_INSTALL = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in an MSYS2 shell)",
}
_APT = "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-noto-core"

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


def _lay_out(html: str) -> Any:
    from weasyprint import HTML, URLFetcher

    fetcher = URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    return HTML(string=html, url_fetcher=fetcher).render(
        pdf_variant="pdf/a-3b", output_intent="srgb"
    )


def _squeezed(run: SavedRun, asset: AssetSummary | None, fitting: Fitting) -> Fitting:
    """The loosest setting at which the whole summary is on page 1."""
    while fitting.squeeze < _TIGHTEST:
        summary = _lay_out(write_paper(run, asset, fitting, summary_only=True))
        if len(summary.pages) == 1:
            break
        fitting = replace(fitting, squeeze=fitting.squeeze + 1)
    return fitting


def _print(run: SavedRun, asset: AssetSummary | None, fitting: Fitting) -> tuple[bytes, set[str]]:
    """The PDF, and the characters in it that no font has."""
    from weasyprint import Attachment

    created = run.record.created.astimezone(UTC)
    attachments = [
        Attachment(
            file_obj=io.BytesIO(run.path(name).read_bytes()),
            name=name,
            description=f"{name} of run {run.record.id}",
            created=created,
            modified=created,
            relationship="Data",
        )
        # A PDF's list of attachments must be in order of name.
        for name in sorted(ATTACHED_FILES)
    ]
    document = _lay_out(write_paper(run, asset, _squeezed(run, asset, fitting)))
    missing, renderer_log = _MissingGlyphs(), logging.getLogger("weasyprint")
    renderer_log.addHandler(missing)
    try:
        pdf = document.write_pdf(pdf_variant="pdf/a-3b", pdf_tags=True, attachments=attachments)
    finally:
        renderer_log.removeHandler(missing)
    return pdf, missing.characters


def render_pdf(run: SavedRun, asset: str | None = None) -> bytes:
    """The run's paper, or one asset's. The same run and fonts always give the same bytes."""
    require_renderer()
    chosen = choose_asset(run, asset)
    pdf, unprintable = _print(run, chosen, Fitting())
    if unprintable:
        log.warning(
            "No installed font has %d of the characters in this report; page 1 says so. Install "
            "one that does (fonts-noto-core, fonts-noto-cjk) and run `updown report`.",
            len(unprintable),
        )
        pdf, _ = _print(run, chosen, Fitting(unprintable=frozenset(unprintable)))
    return pdf
