"""Answers for an address that is not exactly a page's. Each leads back to a page."""

from flask import Response, make_response, redirect, render_template_string, request
from werkzeug.urls import iri_to_uri
from werkzeug.wrappers import Response as Redirect

from updown.dashboard import shell
from updown.dashboard.address import OVERVIEW
from updown.dashboard.pages import PAGES
from updown.reporting.findings.vocabulary import BOUNDARY

_DEAD_END = """<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }} · updown</title>
<link rel="icon" href="{{ prefix }}assets/icon.svg">
<link rel="stylesheet" href="{{ prefix }}assets/base.css">
<style>{{ colours | safe }}</style></head>
<body><aside id="boundary">{{ boundary }}</aside>
<main><div id="page"><h1>{{ title }}</h1><p>{{ reason }}</p>
<p><a class="button" href="{{ back }}">Go to the overview</a></p></div></main></body></html>"""


def to_meant_page(prefix: str) -> Redirect | None:
    """A redirect, if the request misspells a page's address by its case or its slashes.

    It names no scheme or host. Behind a proxy, only the browser knows which ones it used.
    """
    path = f"{request.path.rstrip('/')}/".lower()
    if not path.startswith(prefix.lower()):
        return None
    page = path[len(prefix) :].strip("/") or OVERVIEW
    meant = prefix if page == OVERVIEW else prefix + page
    if page not in PAGES or request.path == meant:
        return None
    return redirect(_with_query(meant))


def dead_end(prefix: str, status: int, title: str, reason: str) -> Response:
    """A small page that says why there is nothing to show, with a link to the overview."""
    page = render_template_string(
        _DEAD_END,
        prefix=prefix,
        title=title,
        reason=reason,
        back=_with_query(prefix),
        boundary=BOUNDARY,
        colours=shell.colour_variables(),
    )
    return make_response(page, status)


def _with_query(path: str) -> str:
    query = request.query_string.decode(errors="replace")
    return iri_to_uri(f"{path}?{query}") if query else path
