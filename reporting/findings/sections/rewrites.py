"""The old calls that a caller's file now gives otherwise, beside those first delivered."""

from updown.data.call_records import DOWN, EMPTY, UP
from updown.reporting.findings.flags.calls import rewriting_sentence
from updown.reporting.findings.formats import percent
from updown.reporting.findings.parts import Part
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.reporting.findings.table import Cell, ReportTable, date_cell, words
from updown.study.format.run_json import AssetDetail, SavedAsset
from updown.study.plan.rewrites import REWRITES_SAVED, RewrittenCall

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


def _tables(asset: SavedAsset, detail: AssetDetail) -> list[ReportTable]:
    found = next(flag.figures["callers"] for flag in asset.flags if flag.code == "calls-rewritten")
    tables: list[ReportTable] = []
    for name, totals in found.items():
        rewritten = detail.callers[name].rewritten
        rows = [
            [
                date_cell(each.day),
                Cell(each.kind.capitalize()),
                _call_cell(each.old, each.old_probability),
                _call_cell(each.new, each.new_probability),
                Cell(_OUTCOMES[each.went_up]),
                Cell(_effect(each)),
            ]
            for each in reversed(rewritten)
        ]
        note = rewriting_sentence(name, totals)
        if len(rows) == REWRITES_SAVED:
            note += f" The run keeps the latest {REWRITES_SAVED}."
        columns = words("Date", "Now", "First delivered", "In this file", "Outcome", "Effect")
        title, key = (
            f"{name} on {asset.name}, newest first",
            f"rewrites-{asset.folder[-3:]}-{len(tables)}",
        )
        tables.append(ReportTable(title, columns, rows, note, key, _MOST_PRINTED_ROWS))
    return tables


def _is_rewritten(asset: SavedAsset) -> bool:
    return any(flag.code == "calls-rewritten" for flag in asset.flags)


def _of_asset(subject: OneAsset) -> list[Part]:
    tables = _tables(subject.asset, subject.detail) if _is_rewritten(subject.asset) else []
    return list(tables if subject.picked else tables[:_MOST_PRINTED_TABLES])


def _of_universe(subject: Universe) -> list[Part]:
    assets = list(filter(_is_rewritten, subject.run.assets))[:_MOST_PRINTED_TABLES]
    return [_tables(asset, subject.files.detail(asset))[0] for asset in assets]


SECTION = ReportSection(
    "rewrites", "Old calls that were rewritten", "history", _of_asset, _of_universe
)
