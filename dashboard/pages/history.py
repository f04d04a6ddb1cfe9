"""The study across its runs: for one asset, or for all of them."""

from dataclasses import replace
from functools import lru_cache

from dash import html

from updown.dashboard.ledger import review_of
from updown.dashboard.pages.topic import opening
from updown.dashboard.parts import Child, card, chooser, notice
from updown.dashboard.sections import components, section_cards
from updown.dashboard.view import View
from updown.data.errors import InputError
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings.change_tables import (
    assets_table,
    blocks_table,
    results_table,
    verdicts_table,
)
from updown.reporting.findings.changes import in_full, narrowed
from updown.reporting.findings.parts import Facts, Part
from updown.reporting.findings.review import review_label
from updown.reporting.findings.run_by_run import Milestone, history_chart, history_table
from updown.reporting.findings.table import Cell
from updown.study.history.comparison import compare
from updown.study.history.index import Entry
from updown.study.store.checked_files import open_checked, report_fault
from updown.study.store.saved_run import REPORT_FILE

# Comparing every row and call of more assets than this would keep a viewer waiting.
MOST_ASSETS_IN_DEPTH = 20


def page(view: View) -> list[Child]:
    """Each run's result, what changed between two of them, and the live record."""
    milestones = [_milestone(view, entry) for entry in view.history]
    chart = history_chart(milestones, view.model)
    table = history_table(milestones, view.model, is_universe=view.asset is None)
    return [
        *opening(view),
        card(words.EACH_RUN, *components(view, [chart, table] if chart else [table])),
        card(words.CHANGES, *_changes(view), anchor="changes"),
        *section_cards(view),
    ]


def _milestone(view: View, entry: Entry) -> Milestone:
    report = Cell("PDF", link={"page": REPORT_FILE, "run": entry.name})
    return Milestone(
        label=view.labels[entry.name],
        created=entry.created,
        answer=entry.answers.get((view.asset_in(entry) or "") if view.asset else None),
        result=view.results_in(entry).get(view.name_in(entry, view.model)),
        link=view.link_to(entry),
        report=Cell(words.DAMAGED) if report_fault(entry.folder) else report,
        review=review_label(review_of(entry)),
        assets=len(entry.results),
        winners=entry.winners,
        is_pooled=bool(entry.pooled),
    )


def _changes(view: View) -> list[Child]:
    """Until another is picked, the comparison is with the run before, or else the one after."""
    runs = [entry for entry in view.history if view.asset is None or view.asset_in(entry)]
    if len(runs) == 1:
        return [html.P(words.ONE_RUN if len(view.history) == 1 else words.ONE_RUN_WITH_ASSET)]
    asked, place = view.address.against, runs.index(view.entry)
    others = {entry.name: entry for entry in reversed(runs) if entry is not view.entry}
    other = others.get(asked) or runs[place - 1 if place else 1]
    before, after = sorted((view.entry, other), key=runs.index)
    body: list[Child] = []
    if asked and asked not in others:
        body.append(notice(words.not_comparable(asked)))
    if len(others) > 1:
        links = view.address.hrefs("against", others)
        options = {to: view.labels[name] for name, to in links.items()}
        body.append(chooser("choose-against", words.COMPARE_WITH, options, links[other.name]))
    body.append(html.H3(words.from_run_to_run(view.labels[before.name], view.labels[after.name])))
    try:
        parts = _compared(before, after, view.asset_in(before), view.asset_in(after))
    except InputError as error:
        return [*body, notice(str(error), serious=True)]
    return [*body, *components(view, parts)]


@lru_cache(maxsize=32)
def _compared(before: Entry, after: Entry, was: str | None, name: str | None) -> list[Part]:
    """For the asset that had the name `was` and has `name` or, given None, for all of them."""
    old, new = (open_checked(entry.folder) for entry in (before, after))
    run, since = new.record, new.record.since_last_report
    is_last_report = since is not None and since.run == before.id
    if not (since and is_last_report and since.complete):
        in_depth = name is not None or len(run.assets) <= MOST_ASSETS_IN_DEPTH
        since = compare(old, new, asset=name, in_depth=in_depth)
    asset = run.asset_named(name)
    cards = old.record.scorecards.get(was, {}), run.scorecards.get(name, {})
    tables = [results_table(*cards, since)] if all(cards) else []
    own = narrowed(since, run, asset)
    tables.append(blocks_table(own))
    if not is_last_report:  # Those tables are in a section of their own, further down the page.
        others = [assets_table(run, own), *([] if asset else [verdicts_table(own)])]
        tables += [replace(table, key=f"{table.key}-compared") for table in others]
    return [Facts(in_full(run, since, asset)), *(table for table in tables if table.rows)]
