"""The exact errors of every test block."""

from collections.abc import Mapping, Sequence

from updown.models.results import BlockScores
from updown.reporting.findings import formats
from updown.reporting.findings.block_names import block_labels, with_partial_note
from updown.reporting.findings.parts import Part
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.reporting.findings.sections.blocks import CHANCE_NOTE, POOLED_NOTE
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    edge_cell,
    figures,
    percent_cell,
)
from updown.reporting.findings.vocabulary import model_name


def _name_cells(blocks: Sequence[BlockScores], labels: Mapping[str, str]) -> list[Cell]:
    """An outside caller's blocks have no `labels`, and no page of their own to lead to."""
    return [
        Cell(labels[block.block], link={"block": block.block, "section": "block"})
        if labels
        else Cell(block.block)
        for block in blocks
    ]


def _every_model(
    blocks: Sequence[BlockScores], labels: Mapping[str, str], models: Sequence[str]
) -> ReportTable:
    names = ["baseline", *models]
    rows = [
        [
            cell,
            count_cell(block.decisions),
            Cell(formats.percent_range(block.chance_interval)),
            *(
                percent_cell(block.scores[n].error_rate if n in block.scores else None)
                for n in names
            ),
        ]
        for cell, block in zip(_name_cells(blocks, labels), blocks, strict=True)
    ]
    columns = [
        ColumnHead("Block", term="Block"),
        ColumnHead("Decisions", True, "Decision"),
        *figures("Chance range", *map(model_name, names)),
    ]
    note = with_partial_note(CHANCE_NOTE, (row[0].text for row in rows))
    return ReportTable("Error in each test block", columns, rows, note, key="blocks")


def _one_model(blocks: Sequence[BlockScores], labels: Mapping[str, str], model: str) -> ReportTable:
    called = [block for block in blocks if model in block.scores]
    rows = []
    for cell, block in zip(_name_cells(called, labels), called, strict=True):
        score, least = block.scores[model], block.detectable_edge
        rows.append(
            [
                cell,
                count_cell(score.decisions),
                count_cell(score.errors),
                percent_cell(score.error_rate),
                Cell(formats.percent_range(score.error_interval)),
                percent_cell(score.error_rate + score.edge),
                edge_cell(score.edge),
                Cell(formats.signed_range(score.edge_interval)),
                Cell(formats.MISSING) if least is None else edge_cell(least),
            ]
        )
    columns = [
        ColumnHead("Block", term="Block"),
        ColumnHead("Decisions", True, "Decision"),
        ColumnHead("Wrong calls", True),
        ColumnHead("Error", True, "Error"),
        ColumnHead("Error interval", True, "Interval"),
        ColumnHead("Baseline error", True, "Baseline"),
        ColumnHead("Edge", True, "Edge"),
        ColumnHead("Edge interval", True, "Interval"),
        ColumnHead("Smallest edge it could show", True),
    ]
    note = with_partial_note("", (row[0].text for row in rows)).strip()
    title = f"{model_name(model)} in each test block"
    return ReportTable(title, columns, rows, note, key="model-blocks")


def _of_asset(subject: OneAsset) -> list[Part]:
    blocks, labels = subject.detail.block_scores, block_labels(subject.detail.blocks)
    table = _every_model(blocks, labels, list(subject.asset.models))
    return [_one_model(blocks, labels, subject.model), table] if subject.picked else [table]


def _pooled_row(block: BlockScores, names: Sequence[str]) -> list[Cell]:
    rates = [block.scores[name].error_rate if name in block.scores else None for name in names]
    return [Cell(block.block), *map(percent_cell, rates), count_cell(block.decisions)]


def _of_universe(subject: Universe) -> list[Part]:
    """The model that was picked comes first, where a phone shows it."""
    pooled = subject.run.pooled
    if pooled is None:
        return []
    picked = subject.picked.model if subject.picked else ""
    names = sorted(["baseline", *pooled.models], key=lambda name: name != picked)
    rows = [_pooled_row(block, names) for block in pooled.blocks]
    columns = [ColumnHead("Block", term="Block"), *figures(*map(model_name, names), "Dates")]
    return [ReportTable("Error in each test block", columns, rows, POOLED_NOTE, key="blocks")]


SECTION = ReportSection(
    "block-errors",
    "Every block's errors",
    "blocks",
    _of_asset,
    _of_universe,
    "appendix",
    about="group",
)
