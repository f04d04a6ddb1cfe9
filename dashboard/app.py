"""The Dash app: its routes, its guards, and the callbacks that pick what to show."""

import mimetypes
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx, html, no_update, remount
from flask import Flask, Response, abort, request
from flask.typing import ResponseReturnValue

from updown.dashboard import downloads, shell
from updown.dashboard.access import Access, refusal
from updown.dashboard.address import parse_address
from updown.dashboard.detours import dead_end, to_meant_page
from updown.dashboard.grids import CSV_ROUTE
from updown.dashboard.ledger import SIGNED_ROUTE
from updown.dashboard.pages import PAGES, studies
from updown.dashboard.parts import attributes
from updown.dashboard.screen import screen
from updown.data.errors import InputError
from updown.reporting.findings import dashboard_words as words
from updown.study.history.index import RunIndex
from updown.study.store.saved_run import REPORT_FILE

LARGEST_REQUEST = 65_536
HEALTH_ROUTE = "health"
# A Windows registry may call any of these plain text, which a browser then refuses to use.
ASSET_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def read_prefix(environment: Mapping[str, str]) -> str:
    """The path that every address starts with, from UPDOWN_URL_PREFIX.

    >>> read_prefix({}), read_prefix({"UPDOWN_URL_PREFIX": "/risk/updown"})
    ('/', '/risk/updown/')
    """
    prefix = environment.get("UPDOWN_URL_PREFIX", "").strip("/")
    if prefix and not re.fullmatch(r"[\w-]+(/[\w-]+)*", prefix, re.ASCII):
        raise InputError(f"UPDOWN_URL_PREFIX is {prefix!r}. Write a plain path, such as /updown.")
    return f"/{prefix}/" if prefix else "/"


def create_app(folder: Path, access: Access, prefix: str = "/") -> Flask:
    """The WSGI application that shows the runs in `folder`, at addresses under `prefix`."""
    index = RunIndex(folder)
    index.listing()  # Now, so that the first viewer does not wait for every run to be read.
    for ending, kind in ASSET_TYPES.items():
        mimetypes.add_type(kind, ending)
    server = Flask(__name__, static_folder=None)
    server.config.update(DEBUG=False, MAX_CONTENT_LENGTH=LARGEST_REQUEST)
    # Flask's own redirects name the scheme that it sees, which behind a proxy is plain HTTP.
    server.url_map.merge_slashes = False
    server.before_request(partial(_guard, access, prefix))
    app = _create_dash(server, prefix)
    _add_callbacks(app, index, prefix)
    server.add_url_rule(prefix + REPORT_FILE, "report", partial(downloads.report, index))
    server.add_url_rule(prefix + studies.PACK_ROUTE, "pack", partial(downloads.pack, index))
    server.add_url_rule(prefix + SIGNED_ROUTE, "signed", partial(downloads.signed, index))
    server.add_url_rule(prefix + shell.LOGO_ROUTE, "logo", partial(downloads.logo, index))
    server.add_url_rule(prefix + CSV_ROUTE, "table", partial(downloads.table, index))
    server.register_error_handler(
        404, lambda _: dead_end(prefix, 404, words.UNREADABLE, words.NOT_FOUND)
    )
    server.register_error_handler(
        InputError, lambda error: dead_end(prefix, 409, words.UNREADABLE, str(error))
    )
    server.after_request(partial(_add_headers, " ".join(app.csp_hashes())))
    return server


def _create_dash(server: Flask, prefix: str) -> Dash:
    with _without_dash_variables():
        app = Dash(
            __name__,
            server=server,  # type: ignore[arg-type]
            assets_folder=str(Path(__file__).with_name("assets")),
            url_base_pathname=prefix,
            title="updown",
            update_title=None,
            use_pages=False,
            include_pages_meta=False,
            index_string=shell.index_page(),
            suppress_callback_exceptions=True,
            add_log_handler=False,
            health_endpoint=HEALTH_ROUTE,
            shared_storage=None,
            enable_mcp=False,
        )
    app.layout = shell.layout()
    return app


@contextmanager
def _without_dash_variables() -> Iterator[None]:
    """Hide the DASH_* variables, which were set for other apps. No argument overrules them all."""
    names = [name for name in os.environ if name.upper().startswith("DASH_")]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _guard(access: Access, prefix: str) -> ResponseReturnValue | None:
    # A load balancer's probe has no password and may name no host. It learns nothing of the runs.
    if request.path == prefix + HEALTH_ROUTE:
        return None
    if refused := refusal(access, request):
        return refused
    # Dash would unpack a compressed body whatever its size, and no page sends one.
    if request.content_encoding:
        abort(415)
    if detour := to_meant_page(prefix):
        return detour
    # Dash answers any path with the app.
    if (
        request.endpoint == f"{prefix}<path:path>"
        and request.path.removeprefix(prefix) not in PAGES
    ):
        abort(404)
    return None


def _add_headers(script_hashes: str, response: Response) -> Response:
    response.headers.update(
        {
            "Content-Security-Policy": f"default-src 'self'; script-src 'self' {script_hashes}; "
            "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
            "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
            "Cross-Origin-Resource-Policy": "same-origin",
        }
    )
    # A cache shared by several viewers must not hand results to one who has no password.
    if response.mimetype not in ASSET_TYPES.values():
        response.headers["Cache-Control"] = "no-store"
    return response


def _add_callbacks(app: Dash, index: RunIndex, prefix: str) -> None:
    @app.callback(
        Output("content", "children"),
        Output("masthead", "children"),
        Output("shown", "data"),
        Output("runs-shown", "data"),
        Input("url", "pathname"),
        Input("url", "search"),
        Input("runs-changed", "data"),
    )
    def show(path: object, query: object, changed: object) -> tuple[Any, ...]:
        address = parse_address(str(path).removeprefix(prefix), str(query))
        if address.page not in PAGES:
            abort(404)
        is_thorough = address.study or address.run or ctx.triggered_id == "runs-changed"
        listing = index.listing() if is_thorough else index.listing_of_newest()
        # The only study stays in view when a second one arrives.
        if ctx.triggered_id == "runs-changed" and isinstance(changed, list) and changed:
            address = replace(address, study=address.study or str(changed[-1]))
        shown = screen(listing, address)
        page = html.Div(shown.content, id="page", **attributes(data_address=f"{path}{query}"))
        state = {"title": shown.title, "accent": shown.accent, "choices": shown.choices}
        return remount(page), shown.masthead, state, [listing.version, shown.study]

    @app.callback(
        Output("runs-changed", "data"),
        Input("poll", "n_intervals"),
        State("runs-shown", "data"),
        prevent_initial_call=True,
    )
    def watch(_ticks: object, shown: object) -> object:
        version = index.listing().version
        was, *study = shown if isinstance(shown, list) and shown else [None]
        return no_update if version == was else [version, *study]

    in_browser: Callable[..., None] = app.clientside_callback
    in_browser(ClientsideFunction("updown", "fillBar"), Input("shown", "data"))
    in_browser(
        ClientsideFunction("updown", "followClick"),
        Input({"chart": ALL}, "clickData"),
        prevent_initial_call=True,
    )
