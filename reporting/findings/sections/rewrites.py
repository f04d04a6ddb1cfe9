"""The old calls that a caller's file now gives otherwise, beside those first delivered."""

from collections.abc import Mapping

from updown.data.call_records import DOWN, EMPTY, UP
from updown.models.results import Figures
from updown.reporting.findings.flags.calls import rewriting_sentence, worst_first
from updown.reporting.findings.formats import percent
from updown.reporting.findings.parts import Part
from updown.reporting.findings.section import ReportSection, Subject
from updown.reporting.findings.table import Cell, ReportTable, count_cell, date_cell, figures, words
from updown.study.format.outside_record import REWRITES_SAVED, RewrittenCall
from updown.study.format.run_json import SavedAsset

_MOST_PRINTED_ROWS, _MOST_PRINTED_TABLES = 25, 4
_OUTCOMES = {True: "Up", False: "Down", None: "Not known"}


def _call_cell(call: str, probability: float | None) -> Cell:
    word = "No call" if call == EMPTY else call.capitalize()
    return Cell(word if probability is None else f"{word} ({percent(probability, 0)} up)")


def _effect(each: RewrittenCall) -> str:
    if each.went_up is None:
        return ""
    worth = {UP: 1, DOWN: -1} if each.went_up else {UP: -1, DOWN: 1}
    gain = worth.get(each.new, 0) - worth.get(each.old, 0)
    if not gain:
        return "None"
    return "Flatters" if gain > 0 else "Harms"


def _calls_table(subject: Subject, asset: SavedAsset, name: str, totals: Figures) -> ReportTable:
    own = subject.files.detail(asset).callers.get(name)
    rows = [
        [
            date_cell(each.day),
            Cell(each.kind.capitalize()),
            _call_cell(each.old, each.old_probability),
            _call_cell(each.new, each.new_probability),
            Cell(_OUTCOMES[each.went_up]),
            Cell(_effect(each)),
        ]
        for each in reversed(own.rewritten if own else [])
    ]
    note = rewriting_sentence(name, totals)
    if len(rows) == REWRITES_SAVED:
        note += f" The run keeps the latest {REWRITES_SAVED}."
    columns = words("Date", "Now", "First delivered", "In this file", "Outcome", "Effect")
    key = f"rewrites-{asset.folder[-3:]}-{[*asset.models, name].index(name)}"
    title = f"{name} on {asset.name}, newest first"
    return ReportTable(title, columns, rows, note, key, _MOST_PRINTED_ROWS)


def _totals_table(cases: Mapping[tuple[str, str], Figures]) -> ReportTable:
    keys = ("changed", "dropped", "back_filled")
    rows = [
        [
            Cell(name),
            Cell(asset, link={"asset": asset, "section": "rewrites"}),
            *(count_cell(cases[name, asset][key]) for key in keys),
            Cell("Yes" if cases[name, asset]["flatters"] else "No"),
        ]
        for name, asset in worst_first(cases)
    ]
    totals = [count_cell(sum(found[key] for found in cases.values())) for key in keys]
    columns = [*words("Caller", "Asset"), *figures("Changed", "Dropped", "Back-filled")]
    return ReportTable(
        "Every record that was rewritten, the worst first",
        [*columns, *words("Flatters")],
        [[Cell("In all"), Cell(""), *totals, Cell("")], *rows],
        "An asset's own History page, or “updown report --asset NAME”, lists its calls.",
        "rewritten-records",
        4 * _MOST_PRINTED_ROWS,
    )


def _parts(subject: Subject) -> list[Part]:
    assets = {
        asset.name: asset for asset in ([subject.asset] if subject.asset else subject.run.assets)
    }
    cases = {
        (name, asset.name): found
        for asset in assets.values()
        for flag in asset.flags
        if flag.code == "calls-rewritten"
        for name, found in flag.figures["callers"].items()
    }
    shown = worst_first(cases)[: None if subject.picked and subject.asset else _MOST_PRINTED_TABLES]
    tables = [_calls_table(subject, assets[on], name, cases[name, on]) for name, on in shown]
    return [_totals_table(cases), *tables] if len(cases) > 1 else [*tables]


SECTION = ReportSection("rewrites", "Old calls that were rewritten", "history", _parts, _parts)
