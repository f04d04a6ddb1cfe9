"""The study across its runs."""

from collections.abc import Sequence
from dataclasses import replace

from dash import html

from updown.dashboard import words
from updown.dashboard.catalogue import Entry, open_entry, read_predictions
from updown.dashboard.charts import edges
from updown.dashboard.grids import grid, table_card
from updown.dashboard.pages.shared import opening, report_href
from updown.dashboard.parts import Child, box, card, chart, chooser, explained, notice
from updown.dashboard.view import View, run_labels
from updown.data.errors import InputError
from updown.reporting.findings import history, updates
from updown.reporting.findings.history import Milestone, Side
from updown.reporting.findings.table import Cell, ColumnHead
from updown.study.store.saved import REPORT_FILE


def page(view: View) -> list[Child]:
    milestones = [_milestone(view, entry) for entry in view.history]
    live = updates.tally_table("The live record", view.asset.live)
    return [
        *opening(view, "History", words.HISTORY_LEAD),
        chart(
            "runs",
            history.history_caption(milestones, view.model),
            edges.by_run(milestones),
            terms=["Edge", "Interval"],
        ),
        _runs(view, milestones),
        card(words.CHANGES, *_changes(view), anchor="changes"),
        card(
            live.title,
            html.P(updates.live_sentence(view.asset)),
            grid(view.address, "live", live)
            if live.rows
            else box("card-foot", explained(["Live record", "Ledger"])),
        ),
    ]


def _milestone(view: View, entry: Entry) -> Milestone:
    results = entry.standings.get(view.asset_in(entry) or "", {})
    return Milestone(entry.as_of, entry.created, results.get(view.model))


def _runs(view: View, milestones: Sequence[Milestone]) -> Child:
    entries = view.history[::-1]
    table = history.history_table(milestones[::-1], view.model)
    reports = [report_href(e.name) if (e.folder / REPORT_FILE).is_file() else "" for e in entries]
    rows = [[*row, Cell("PDF" if to else "")] for row, to in zip(table.rows, reports, strict=True)]
    return table_card(
        view.address,
        "runs",
        replace(table, columns=[*table.columns, ColumnHead("Report")], rows=rows),
        links={0: [*map(view.href_in, entries)], len(table.columns): reports},
    )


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
    own = Side(view.run, view.asset, view.predictions)
    try:
        changes = history.changes(own, _side(view, others[asked]))
    except InputError as error:
        return [picker, notice(str(error), serious=True)]
    body = [picker, _listed(changes.sentences)]
    for key, table in (("changed-models", changes.models), ("changed-inputs", changes.inputs)):
        if table.rows:
            body += [html.H3(table.title), grid(view.address, key, table)]
    return body


def _listed(sentences: Sequence[str]) -> Child:
    return html.Ul([html.Li(sentence) for sentence in sentences])


def _side(view: View, entry: Entry) -> Side:
    saved, name = open_entry(entry), view.asset_in(entry)
    asset = next(asset for asset in saved.record.assets if asset.name == name)
    return Side(saved.record, asset, read_predictions(saved, asset))
