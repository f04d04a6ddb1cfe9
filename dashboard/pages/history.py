"""The study across its runs."""

from collections.abc import Sequence
from dataclasses import replace

from dash import html

from updown.dashboard.catalogue import CheckedFiles, Entry, open_entry
from updown.dashboard.pages.topic import opening
from updown.dashboard.parts import Child, card, chooser, notice
from updown.dashboard.sections import components, section_cards
from updown.dashboard.view import View, run_labels
from updown.data.errors import InputError
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings import history, updates
from updown.reporting.findings.history import Milestone, Side
from updown.reporting.findings.history_chart import history_chart
from updown.reporting.findings.table import Cell, ColumnHead, ReportTable
from updown.study.store.saved import REPORT_FILE


def page(view: View) -> list[Child]:
    milestones = [_milestone(view, entry) for entry in view.history]
    runs = components(view, [history_chart(milestones, view.model), _runs(view, milestones)])
    return [
        *opening(view),
        card(words.EACH_RUN, *runs),
        card(words.CHANGES, *_changes(view), anchor="changes"),
        *section_cards(view),
    ]


def _milestone(view: View, entry: Entry) -> Milestone:
    results = entry.standings.get(view.asset_in(entry) or "", {})
    return Milestone(entry.as_of, entry.created, results.get(view.model))


def _runs(view: View, milestones: Sequence[Milestone]) -> ReportTable:
    table, rows = history.history_table(milestones[::-1], view.model), []
    for (first, *rest), entry in zip(table.rows, view.history[::-1], strict=True):
        asset = view.asset_in(entry) or ""
        link = {"run": entry.name, "asset": asset, "against": ""}
        has_report = (entry.folder / REPORT_FILE).is_file()
        report = Cell("PDF", link=link | {"page": REPORT_FILE}) if has_report else Cell("")
        rows.append([replace(first, link=link), *rest, report])
    return replace(table, columns=[*table.columns, ColumnHead("Report")], rows=rows, key="runs")


def _changes(view: View) -> list[Child]:
    """Until another run is picked, the comparison that this run made with the one before it."""
    others = {e.name: e for e in reversed(view.history) if e is not view.entry and view.asset_in(e)}
    if not others:
        return [html.P(words.ONE_RUN)]
    asked, labels = view.address.against, {"": words.PICK_A_RUN} | run_labels(view.history)
    links = {"": view.address.href(against="")} | view.address.hrefs("against", others)
    options = {to: labels[name] for name, to in links.items()}
    picker = chooser("choose-against", "Compare this run with", options, links.get(asked, ""))
    if asked not in others:
        missing = notice(words.not_comparable(asked)) if asked else None
        return [missing, picker, _listed(updates.since_sentences(view.asset))]
    own = Side(view.run, view.asset, CheckedFiles(view.saved).predictions(view.asset))
    try:
        changes = history.changes(own, _side(view, others[asked]))
    except InputError as error:
        return [picker, notice(str(error), serious=True)]
    body = [picker, _listed(changes.sentences)]
    for key, table in (("changed-models", changes.models), ("changed-inputs", changes.inputs)):
        if table.rows:
            body += components(view, [replace(table, key=key)])
    return body


def _listed(sentences: Sequence[str]) -> Child:
    return html.Ul([html.Li(sentence) for sentence in sentences])


def _side(view: View, entry: Entry) -> Side:
    saved, name = open_entry(entry), view.asset_in(entry)
    asset = next(asset for asset in saved.record.assets if asset.name == name)
    return Side(saved.record, asset, CheckedFiles(saved).predictions(asset))
