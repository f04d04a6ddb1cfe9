"""Test errors block by block, and every call of one block."""

import pandas as pd
from dash import html

from updown.dashboard import words
from updown.dashboard.charts import blocks as charts
from updown.dashboard.grids import grid, table_card
from updown.dashboard.pages.shared import opening
from updown.dashboard.parts import Child, card, chart, chooser, facts, note, notice
from updown.dashboard.view import View
from updown.reporting.findings import blocks, knowledge
from updown.reporting.findings.table import Cell, ColumnHead, ReportTable, date_cell, ratio_cell
from updown.reporting.findings.updates import call_word
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name


def page(view: View) -> list[Child]:
    run, asset, detail, model, address = view.run, view.asset, view.detail, view.model, view.address
    links = {0: [_href(view, scores.block) for scores in detail.block_scores]}
    return [
        *opening(view, "Blocks", words.BLOCKS_LEAD),
        chart(
            "errors",
            blocks.blocks_caption(run, asset, detail, model),
            charts.errors(address, detail, model),
            terms=["Block", "Error", "Baseline", "Decision"],
            before=note(words.OPEN_A_BLOCK),
        ),
        _block(view) if address.block else None,
        chart(
            "gained",
            blocks.gained_caption(run, asset, model),
            charts.gained(blocks.calls_gained(view.predictions), model),
            terms=["Call", "Baseline"],
        ),
        table_card(address, "model-blocks", blocks.model_blocks_table(detail, model), links=links),
        table_card(address, "blocks", blocks.blocks_table(asset, detail), links=links),
    ]


def _href(view: View, block: str) -> str:
    return f"{view.address.href(block=block)}#block"


def _block(view: View) -> Child:
    tests = {block.name: block for block in view.detail.blocks if block.role == "test"}
    block = tests.get(view.address.block) or list(tests.values())[-1]
    labels = blocks.block_labels(view.detail)
    options = {view.address.href(block=name): labels[name] for name in tests}
    calls = view.predictions[view.predictions["block"] == block.name]
    table = _calls_table(view, calls)
    links = [
        f"{view.address.href(page='calendar', block='', date=row[0].text)}#knowledge"
        for row in table.rows
    ]
    missing = words.not_found("block", view.address.block, block.name)
    return card(
        f"{model_name(view.model)} in block {block.name}",
        None if view.address.block in tests else notice(html.P(missing)),
        chooser("choose-block", "Block", options, view.address.href(block=block.name)),
        facts(knowledge.block_facts(view.run, view.asset, view.detail, block, view.model)),
        html.H3(table.title),
        grid(view.address, "calls", table, {0: links}),
        anchor="block",
    )


def _calls_table(view: View, calls: pd.DataFrame) -> ReportTable:
    baseline = calls[calls["model"] == "baseline"].set_index("date")["predicted"]
    verdict = VERDICT_LABELS[view.asset.models[view.model].verdict]
    rows = []
    for call in calls[calls["model"] == view.model].to_dict("records"):
        word = call_word(call["predicted"])
        if pd.isna(call["actual"]):
            # A call whose outcome is still to come could be acted on, so it carries its verdict.
            cells = [
                Cell(f"{word} (verdict: {verdict})"),
                Cell("Not yet known"),
                Cell(""),
                Cell(""),
            ]
        else:
            cells = [
                Cell(word),
                Cell(call_word(call["actual"])),
                Cell("Right" if call["actual"] == call["predicted"] else "Wrong"),
                date_cell(call["label_known_on"].date()),
            ]
        score = ratio_cell(call["score"])
        rows.append(
            [date_cell(call["date"].date()), *cells, Cell(call_word(baseline[call["date"]])), score]
        )
    columns = [
        ColumnHead("Date"),
        ColumnHead("Call", term="Call"),
        ColumnHead("Outcome", term="Label"),
        ColumnHead("Result"),
        ColumnHead("Outcome known on"),
        ColumnHead("Baseline's call", term="Baseline"),
        ColumnHead("Score", True),
    ]
    return ReportTable("Every call", columns, rows, words.SCORE_NOTE)
