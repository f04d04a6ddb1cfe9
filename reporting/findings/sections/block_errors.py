"""The exact errors of every test block."""

from collections.abc import Mapping, Sequence

from updown.models.scoring.scorecard import BlockScores
from updown.reporting.findings import formats
from updown.reporting.findings.block_names import with_partial_note
from updown.reporting.findings.parts import Part
from updown.reporting.findings.section import Group, ReportSection, Subject
from updown.reporting.findings.sections.blocks import CHANCE_NOTE, POOLED_NOTE, labels_of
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
    """Blocks without `labels` have no page of their own to lead to."""
    return [
        Cell(labels[block.block], link={"block": block.block, "section": "block"})
        if labels
        else Cell(block.block)
        for block in blocks
    ]


def _one_model(blocks: Sequence[BlockScores], labels: Mapping[str, str], model: str) -> ReportTable:
    rows = []
    for cell, block in zip(_name_cells(blocks, labels), blocks, strict=True):
        score, least = block.scores[model], block.detectable_edge
        room = score.error_rate + score.edge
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
                edge_cell(least) if least and least <= room else Cell(formats.MISSING),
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


def _whole_group(group: Group, labels: Mapping[str, str], names: Sequence[str]) -> ReportTable:
    """A pool's blocks have no chance range."""
    lead, rows = group.lead, []
    for cell, block in zip(_name_cells(group.blocks, labels), group.blocks, strict=True):
        chance = [Cell(formats.percent_range(block.chance_interval))] if lead.asset else []
        rates = [percent_cell(block.scores[name].error_rate) for name in names]
        rows.append([cell, count_cell(block.decisions), *chance, *rates])
    columns = [
        ColumnHead("Block", term="Block"),
        ColumnHead(f"{lead.unit.capitalize()}s", True, "Decision"),
        *figures(*(["Chance range"] if lead.asset else []), *map(model_name, names)),
    ]
    note = with_partial_note(CHANCE_NOTE if lead.asset else POOLED_NOTE, labels.values())
    title = f"Error of {group.name} in each test block"
    return ReportTable(title, columns, rows, note, key="blocks")


def _of_group(subject: Subject, group: Group) -> list[Part]:
    """On the dashboard, the pool's picked caller comes first, where a phone shows it."""
    labels, lead = labels_of(subject, group), group.lead.caller
    names = ["baseline", *(card.caller for card in group.cards)]
    if subject.picked and subject.asset:
        return [_one_model(group.blocks, labels, lead), _whole_group(group, labels, names)]
    if subject.picked:
        names.sort(key=lambda name: name != lead)
    return [_whole_group(group, labels, names)]


SECTION = ReportSection(
    "block-errors", "Every block's errors", "blocks", place="appendix", of_group=_of_group
)
