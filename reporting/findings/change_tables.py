"""The tables behind a comparison of two runs. Each may be empty."""

from collections.abc import Mapping

from updown.models.scoring.scorecard import Scorecard
from updown.reporting.findings.changes import ASSET_CHANGES, NAMES_LISTED, new_tallies
from updown.reporting.findings.flags.history import verdict_words
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    date_cell,
    edge_cell,
    figures,
    words,
)
from updown.reporting.findings.verdicts import in_order, kind_of_entrant, result_cell
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.study.format.asset_detail import AssetDetail
from updown.study.format.changes import DATES_SHOWN, VALUES_SHOWN, Comparison
from updown.study.format.run_json import Run

ABSENT = "not tested"


def assets_table(run: Run, since: Comparison) -> ReportTable:
    """Every asset that came or went, with its last verdict."""
    reasons = {each.name: each.reason for each in run.skipped}
    rows = [
        [
            Cell(each.name, aside=f"was {each.was}" if each.was else ""),
            Cell(ASSET_CHANGES[each.change], aside=reasons.get(each.name, "")),
            Cell(verdict_words(each.verdicts).strip("“”") if each.verdicts else ""),
            date_cell(each.last_reported),
        ]
        for each in since.assets
    ]
    heads = words("Asset", "Change", "Last verdict", "Last reported")
    return ReportTable("Assets that came or went", heads, rows, key="universe-changes")


def new_decisions_table(run: Run, since: Comparison) -> ReportTable:
    """Each caller's errors on its new decisions, beside its own baseline's."""
    rows = [
        [
            Cell(model_name(name)),
            *map(count_cell, (tally.decisions, wrong, tally.errors["baseline"])),
        ]
        for tally in new_tallies(run, since).values()
        for name, wrong in tally.errors.items()
        if tally.decisions and name != "baseline"
    ]
    heads = [
        ColumnHead(kind_of_entrant(run.cards).capitalize()),
        *figures("New decisions", "Wrong", "Baseline wrong"),
    ]
    note = "So few decisions are mostly luck, and reach no verdict."
    return ReportTable("The new decisions", heads, rows, note, key="new-decisions")


def blocks_table(since: Comparison) -> ReportTable:
    """Every block that differs. It is empty if a few have only been added or have grown."""
    rows, is_needed = [], False
    for asset, each in sorted(since.compared.items()):
        calendar = (
            dict.fromkeys(each.new_blocks, "New")
            | dict.fromkeys(each.extended_blocks, "Longer")
            | dict.fromkeys(each.altered_blocks, "Altered or gone")
        )
        with_calls, chosen = each.calls.blocks if each.calls else [], dict[str, list[str]]()
        for choice in each.chosen:
            setting = f"{model_name(choice.family)}: {choice.now}, was {choice.before}"
            chosen.setdefault(choice.block, []).append(setting)
        is_needed |= any([each.altered_blocks, with_calls, chosen, len(calendar) > NAMES_LISTED])
        for block in sorted({*calendar, *with_calls, *chosen}):
            calls = "Changed" if block in with_calls else ""
            texts = (block, calendar.get(block, ""), calls, "; ".join(chosen.get(block, [])), asset)
            rows.append([*map(Cell, texts)])
    heads = words("Block", "Calendar", "Old calls", "Chosen settings", "Asset")
    return ReportTable(
        "Every block that differs", heads, rows if is_needed else [], key="changed-blocks"
    )


def restated_table(detail: AssetDetail) -> ReportTable:
    """The old and the new value of each cell that a vendor changed."""

    def value_cell(value: float | None) -> Cell:
        return Cell("none") if value is None else Cell(f"{value:,.10g}", value)

    rows = [
        [date_cell(each.day), Cell(each.column), value_cell(each.old), value_cell(each.new)]
        for each in detail.restated_values
    ]
    note = f"Only the first {VALUES_SHOWN} are kept." if len(rows) == VALUES_SHOWN else ""
    heads = [*words("Date", "Column"), *figures("Old value", "New value")]
    return ReportTable("Values that the vendor changed", heads, rows, note, "restated", DATES_SHOWN)


def results_table(
    before: Mapping[str, Scorecard], after: Mapping[str, Scorecard], since: Comparison
) -> ReportTable:
    """Each caller's verdict and edge in both runs, under its later name."""
    names = {was: now for each in since.compared.values() for now, was in each.renamed.items()}
    old = {names.get(name, name): card for name, card in before.items()}
    rows = []
    for name in dict.fromkeys([*(card.caller for card in in_order([*after.values()])), *old]):
        pair = (old.get(name), after.get(name))
        rows.append(
            [
                Cell(model_name(name)),
                *(result_cell(card) if card else Cell(ABSENT) for card in pair),
                *(edge_cell(card.edge) if card else Cell("") for card in pair),
            ]
        )
    kind = kind_of_entrant([*before.values(), *after.values()])
    columns = [
        *words(kind.capitalize(), "Earlier verdict", "Later verdict"),
        *(ColumnHead(label, True, "Edge") for label in ("Earlier edge", "Later edge")),
    ]
    return ReportTable(f"Each {kind} in the two runs", columns, rows, key="changed-models")


def verdicts_table(since: Comparison) -> ReportTable:
    """Every verdict on one asset that is no longer what it was."""
    rows = [
        [Cell(name), Cell(model_name(caller)), *(Cell(VERDICT_LABELS[v], verdict=v) for v in pair)]
        for name, each in sorted(since.compared.items())
        for caller, pair in each.verdicts.items()
    ]
    heads = words("Asset", "Whose verdict", "Earlier verdict", "Later verdict")
    return ReportTable("Verdicts that changed, asset by asset", heads, rows, key="changed-assets")
