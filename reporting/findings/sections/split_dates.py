"""The exact dates of every block, for a reviewer to check and sign."""

from collections.abc import Sequence
from dataclasses import replace

from updown.data.notes import counted
from updown.models.results import BlockDates
from updown.reporting.findings.block_names import ROLE_LABELS, block_labels, with_partial_note
from updown.reporting.findings.formats import listed
from updown.reporting.findings.parts import Paragraph, Part, SignOff
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    date_cell,
    words,
)
from updown.study.hashing import value_hash

# About eight pages. Assets on one exchange share a calendar, so most universes print in full.
MOST_PRINTED_BLOCKS = 500
_SIGN_OFF = "I have checked that no block was trained or tuned on an outcome known after it began."
_COLUMNS = [
    ColumnHead("Block", term="Block"),
    *words("Role", "First", "Last"),
    ColumnHead("Rows", True),
    ColumnHead("Trained from", term="Training"),
    ColumnHead("Trained to", term="Training"),
    ColumnHead("Training rows", True),
    ColumnHead("Last label known", term="Label"),
    ColumnHead("Rows purged", True, "Purged"),
    ColumnHead("Settings chosen from", term="Validation"),
    ColumnHead("Settings chosen to", term="Validation"),
]


def _note(blocks: Sequence[BlockDates]) -> str:
    note = (
        "To see what a model knew on a date, find the block whose first and last dates enclose it. "
        "The model had been trained on that row's training dates, and on no outcome after its "
        "last label known."
    )
    if any(block.gap_rows for block in blocks):
        note += (
            " Rows in the gap trained nothing, but they helped to choose the settings, so a model "
            "may have drawn on outcomes known as late as the day of its fit."
        )
    return with_partial_note(note, block_labels(blocks).values())


def dates_table(blocks: Sequence[BlockDates]) -> ReportTable:
    """One row for each block."""
    labels = block_labels(blocks)
    rows = [
        [
            Cell(labels[block.name], link={"date": str(block.first), "section": "knowledge"}),
            Cell(ROLE_LABELS[block.role]),
            date_cell(block.first),
            date_cell(block.last),
            count_cell(block.rows),
            date_cell(block.train_first),
            date_cell(block.train_last),
            count_cell(block.train_rows),
            date_cell(block.last_label_known_on),
            count_cell(block.purged_rows),
            date_cell(block.selection_first),
            date_cell(block.selection_last),
        ]
        for block in blocks
    ]
    columns = list(_COLUMNS)
    if any(block.gap_rows for block in blocks):
        columns += [ColumnHead("Rows in the gap", True), ColumnHead("Last outcome that chose")]
        for row, block in zip(rows, blocks, strict=True):
            row += [count_cell(block.gap_rows), date_cell(block.selection_last_known_on)]
    return ReportTable("Exact dates of every block", columns, rows, _note(blocks), key="calendar")


def _of_asset(subject: OneAsset) -> list[Part]:
    return [dates_table(subject.detail.blocks), SignOff("Reviewer's sign-off", _SIGN_OFF)]


def _sharing_dates(subject: Universe) -> list[list[int]]:
    """The numbers of the assets whose tables would be the same, the largest group first."""
    groups: dict[str, list[int]] = {}
    printed: dict[int, str] = {}
    for number, blocks in enumerate(each.blocks for each in subject.outlines):
        if blocks and id(blocks) not in printed:
            cells = [cell.text for row in dates_table(blocks).rows for cell in row]
            printed[id(blocks)] = value_hash(cells)
        if blocks:
            groups.setdefault(printed[id(blocks)], []).append(number)
    return sorted(groups.values(), key=len, reverse=True)


def _of_universe(subject: Universe) -> list[Part]:
    """A table's key holds an asset's number, by which `verify` knows whose dates these are."""
    if subject.picked:
        return []
    assets, room = subject.run.assets, MOST_PRINTED_BLOCKS
    parts: list[Part] = []
    unprinted: list[str] = []
    for numbers in _sharing_dates(subject):
        names = [assets[number].name for number in numbers]
        if room <= 0:
            unprinted += names
            continue
        table = dates_table(subject.outlines[numbers[0]].blocks)
        room -= len(table.rows)
        note = "" if parts else table.note
        if len(names) > 1:
            note = f"These are the dates of {listed(names)}. {note}".strip()
        title = f"Every block of {listed(names, 3)}"
        parts.append(replace(table, title=title, note=note, key=f"dates-{numbers[0]}"))
    if not parts:
        return []
    statement = _SIGN_OFF
    if unprinted:
        rest = f"the other {counted(len(unprinted), 'asset')}"
        parts.append(
            Paragraph(f"The attached calendar has the dates of {rest}: {listed(unprinted)}.")
        )
        statement += f" This covers the dates printed here, and not those of {rest}."
    return [*parts, SignOff("Reviewer's sign-off", statement)]


SECTION = ReportSection(
    "split-dates",
    "Every block's dates",
    "calendar",
    _of_asset,
    _of_universe,
    "appendix",
    about_fits=True,
)
