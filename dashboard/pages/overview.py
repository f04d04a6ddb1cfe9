"""Page 1 of the report, on screen: for one asset, or for all of a run's."""

from dash import html
from dash.development.base_component import Component

from updown.dashboard.address import Address
from updown.dashboard.grids import grid
from updown.dashboard.ledger import SIGNED_ROUTE, signed_copy
from updown.dashboard.parts import Child, badge, box, card, facts, note, notice
from updown.dashboard.sections import remark, section_cards, warnings, what_to_ask
from updown.dashboard.view import View
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings import vocabulary
from updown.study.store.checked_files import report_fault
from updown.study.store.saved_run import REPORT_FILE


def page(view: View) -> list[Child]:
    """The answer, the table behind it, the remarks and the limits."""
    summary = view.summary
    tables = [
        card(table.title, grid(view, table, is_titled=False))
        for table in (summary.scores, summary.ranking)
        if table
    ]
    limits = card(vocabulary.BOUNDARY_TITLE, html.P(summary.boundary), facts(vocabulary.CAVEATS))
    remarks = card(
        words.REMARKS, *map(remark, summary.remarks), None if summary.warnings else what_to_ask()
    )
    return [
        _answer(view),
        *tables[:1],
        box("columns", remarks, limits),
        *tables[1:],
        *section_cards(view),
    ]


def _answer(view: View) -> Component:
    summary, answer = view.summary, view.summary.answer
    head = box(
        "answer-text", html.P(summary.question, className="question"), html.H1(answer.sentence)
    )
    further = html.P(answer.further) if answer.further else None
    text = box("answer-text", *warnings(view), html.P(answer.detail), further)
    side = box(
        "answer-side",
        badge(answer.verdict, answer.label),
        note(answer.meaning),
        _report(view),
        _signed_copy(view),
    )
    return html.Section([head, side, text], className=f"card answer {answer.verdict}")


def _report(view: View) -> Component:
    if fault := report_fault(view.entry.folder):
        return notice(html.Strong(words.NO_PDF), html.P(fault), serious=True)
    href = Address(REPORT_FILE, run=view.entry.name).href()
    return html.A(words.DOWNLOAD_REPORT, href=href, download="", className="button")


def _signed_copy(view: View) -> Child:
    if signed_copy(view.entry) is None:
        return None
    href = Address(SIGNED_ROUTE, run=view.entry.name).href()
    return html.A(words.DOWNLOAD_SIGNED, href=href, download="", className="button quiet")
