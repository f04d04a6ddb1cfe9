"""The files that a viewer may fetch: a run's PDF, and any table on a page as CSV."""

import io

from dash import html
from flask import Response, abort, request, send_file

from updown.dashboard.address import parse_address
from updown.dashboard.catalogue import Catalogue, report_path
from updown.dashboard.grids import as_csv
from updown.dashboard.pages import PAGES
from updown.dashboard.view import resolve
from updown.data.errors import InputError


def report(catalogue: Catalogue) -> Response:
    """The PDF of the run that the request names, unless it has changed since it was saved."""
    entries = {entry.name: entry for entry in catalogue.listing().entries}
    entry = entries.get(request.args.get("run", ""))
    if entry is None:
        abort(404)
    return send_file(
        report_path(entry), as_attachment=True, download_name=_named(entry.name, "pdf")
    )


def table(catalogue: Catalogue) -> Response:
    """The page is built again and its grid written out, so the file is what the page shows."""
    listing, key = catalogue.listing(), request.args.get("table", "")
    address = parse_address(request.args.get("on", ""), request.query_string.decode("latin-1"))
    if not listing.entries or address.page not in PAGES:
        abort(404)
    try:
        view = resolve(listing, address)
        grid = html.Div(PAGES[address.page](view))[f"table-{key}"]
    except (InputError, KeyError):
        abort(404)
    # A file cannot carry the notice that it is not the one asked for.
    if view.notices:
        abort(404)
    # Without the byte-order mark, Excel misreads every letter outside ASCII.
    content = io.BytesIO(as_csv(grid).encode("utf-8-sig"))
    name = _named(f"{view.entry.name} {view.asset.name} {view.model} {key}", "csv")
    return send_file(content, "text/csv", as_attachment=True, download_name=name)


def _named(stem: str, suffix: str) -> str:
    """
    >>> _named('a/b "c"', "csv")
    'a_b _c_.csv'
    """
    kept = (c if c.isprintable() and c not in '\\/:*?"<>|' else "_" for c in stem)
    return f"{''.join(kept)}.{suffix}"
