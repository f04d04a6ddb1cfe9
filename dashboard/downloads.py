"""The files that a viewer may fetch: a run's PDF and logo, the pack, and any table as CSV."""

import io
import threading
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from dash import html
from flask import Response, abort, request, send_file

from updown.dashboard.address import parse_address
from updown.dashboard.grids import as_csv
from updown.dashboard.ledger import (
    against_last_approved,
    signed_copy,
    since_saved,
    version_of,
    version_of_list,
)
from updown.dashboard.pages import PAGES
from updown.dashboard.view import View, resolve, study_of
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings import review
from updown.reporting.logo import logo_png
from updown.reporting.pack import plan_pack, render_pack
from updown.reporting.pdf import render_pdf
from updown.study.history.index import Entry, Newest, RunIndex
from updown.study.store.checked_files import (
    Stamp,
    open_checked,
    report_path,
    stamp_of,
)

# A layout takes seconds and much memory, so viewers take turns.
_printing = threading.Lock()


def report(index: RunIndex) -> Response:
    """The run's PDF: as it was saved or, if the screen says more by now, printed again."""
    entry = _requested_run(index)
    path = report_path(entry.folder)
    with _printing:
        again = _printed_again(entry, version_of(entry))
    content = io.BytesIO(again) if again else path
    return send_file(content, as_attachment=True, download_name=_named(entry.name, "pdf"))


@lru_cache(maxsize=8)
def _printed_again(entry: Entry, _version: Stamp) -> bytes | None:
    run, later = against_last_approved(entry), since_saved(entry)
    if run.record == open_checked(entry.folder).record and not review.has_news(run.record, later):
        return None
    return render_pdf(run, None, review.remarks(run.record, None, later))


def pack(index: RunIndex) -> Response:
    """The pack of every study, as they stand now."""
    listing = index.listing()
    if not listing.entries:
        abort(404)
    with _printing:
        name, content = _pack(listing.newest, version_of_list(listing))
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)


@lru_cache(maxsize=1)
def _pack(newest: tuple[Newest, ...], _version: Stamp) -> tuple[str, bytes]:
    planned = plan_pack(newest)
    return f"pack-{planned.made}.pdf", render_pack(planned, newest)


def signed(index: RunIndex) -> Response:
    """The reviewer's signed copy of the run that the request names."""
    entry = _requested_run(index)
    name = _named(f"{entry.name}-signed", "pdf")
    return send_file(signed_copy(entry) or abort(404), as_attachment=True, download_name=name)


def logo(index: RunIndex) -> Response:
    """The logo of the run that the request names, as the PDF has it."""
    saved = open_checked(_requested_run(index).folder)
    names = [source.saved_as for source in saved.record.sources if source.role == "logo"]
    if not names:
        abort(404)
    path = saved.path(names[0])
    return Response(_logo_png(path, stamp_of(path)), mimetype="image/png")


@lru_cache(maxsize=8)
def _logo_png(path: Path, _stamp: Stamp) -> bytes:
    return logo_png(path)


def _requested_run(index: RunIndex) -> Entry:
    entries = {entry.name: entry for entry in index.listing().entries}
    return entries.get(request.args.get("run", "")) or abort(404)


def table(index: RunIndex) -> Response:
    """The page is built again and its grid written out, so the file is what the page shows."""
    listing, key = index.listing(), request.args.get("table", "")
    address = parse_address(request.args.get("on", ""), request.query_string.decode("latin-1"))
    if not (listing.entries and study_of(listing, address)) or address.page not in PAGES:
        abort(404)
    view = resolve(listing, address)
    text = _table_text(view, key)
    # A file cannot carry the notice that it is not the one asked for.
    if text is None or view.notices:
        abort(404)
    about = [view.entry.name, view.asset.name if view.asset else words.ALL_ASSETS.lower()]
    if _is_of_one_model(view, key, text):
        about.append(view.model)
    # Without the byte-order mark, Excel misreads every letter outside ASCII.
    content = io.BytesIO(text.encode("utf-8-sig"))
    name = _named(" ".join([*about, key]), "csv")
    return send_file(content, "text/csv", as_attachment=True, download_name=name)


def _table_text(view: View, key: str) -> str | None:
    page = html.Div(PAGES[view.address.page](view))
    try:
        return as_csv(page[f"table-{key}"])
    except KeyError:
        return None


def _is_of_one_model(view: View, key: str, text: str) -> bool:
    """Whether choosing another model would give another file."""
    others = [name for name in view.models if name != view.model]
    return view.is_about_a_model and any(
        _table_text(replace(view, address=replace(view.address, model=name)), key) != text
        for name in others
    )


def _named(stem: str, suffix: str) -> str:
    """
    >>> _named('a/b "c"', "csv")
    'a_b _c_.csv'
    """
    kept = (c if c.isprintable() and c not in '\\/:*?"<>|' else "_" for c in stem)
    return f"{''.join(kept)}.{suffix}"
