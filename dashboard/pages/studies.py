"""The list of a folder's studies, with those that need attention first."""

from functools import lru_cache
from typing import Any
from urllib.parse import quote

from dash import html
from dash.development.base_component import Component

from updown.dashboard.address import Address
from updown.dashboard.ledger import version_of_list
from updown.dashboard.parts import Child, as_sent, badge, box, heading, note
from updown.reporting.as_of_today import newest_runs
from updown.reporting.findings import palette, status
from updown.reporting.findings.dashboard_words import DOWNLOAD_PACK
from updown.reporting.findings.table import Cell, ReportTable
from updown.reporting.sketches import VIEW_BOX, sketch_paths
from updown.study.history.index import Listing, Newest
from updown.study.store.checked_files import Stamp

PACK_ROUTE = "pack.pdf"


def page(listing: Listing, leads_to: str) -> list[Child]:
    """A row for each study. Its title is a link to that study's page `leads_to`."""
    children: list[Child] = _drawn(listing.newest, leads_to, version_of_list(listing))
    return children


@lru_cache(maxsize=8)
def _drawn(newest: tuple[Newest, ...], leads_to: str, _version: Stamp) -> Any:
    studies = status.statuses(newest_runs(newest))
    table = status.status_table(studies)
    rows = [_row(table, *pair, leads_to) for pair in zip(studies, table.rows, strict=True)]
    pack = html.A(DOWNLOAD_PACK, href=Address(PACK_ROUTE).href(), download="", className="button")
    children: list[Child] = [
        box("opening", heading(status.TITLE, table.title), pack),
        html.Ul(rows, id="studies"),
        note(status.NOTE),
    ]
    return as_sent(children)


def _row(table: ReportTable, study: status.StudyStatus, cells: list[Cell], page: str) -> Component:
    link = html.A(study.title, href=Address(page, study.study).href())
    marks = [
        html.P([html.Strong(f"{each.label}. "), each.text], className="mark")
        for each in study.attention
    ]
    facts = [
        html.Div([html.Dt(head.label), html.Dd(_content(cell))])
        for head, cell in zip(table.columns[1:], cells[1:], strict=True)
        if cell.text
    ]
    title = html.H2(link if study.run else study.title)
    return html.Li([title, note(study.question), *marks, html.Dl(facts)], className="card")


def _content(cell: Cell) -> Child | list[Child]:
    if cell.verdict:
        return [badge(cell.verdict, cell.text), html.Small(cell.aside) if cell.aside else None]
    if cell.sketch:
        paths = sketch_paths(cell.sketch)
        drawing = (
            f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='{VIEW_BOX}' fill='{palette.ACCENT}' "
            f"preserveAspectRatio='none'><path d='{paths.rule}'/><path d='{paths.marks}'/></svg>"
        )
        source = f"data:image/svg+xml,{quote(drawing, safe=' /=')}"
        return [html.Img(src=source, alt=""), html.Small(cell.text)]
    return [cell.text, html.Small(cell.aside)] if cell.aside else cell.text
