"""The split calendar: which dates trained, chose and tested each model."""

from updown.data.notes import counted
from updown.reporting.findings.blocks import PARTIAL_NOTE, block_labels
from updown.reporting.findings.formats import count, day
from updown.reporting.findings.sources import source_line
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    date_cell,
)
from updown.study.store.record import AssetDetail, AssetSummary, Run

ROLE_LABELS = {
    "training": "Training",
    "purged": "Purged",
    "validation": "Validation",
    "test": "Test",
}
SIGN_OFF = "I have checked that no block was trained or tuned on an outcome known after it began."


def calendar_sentence(run: Run, asset: AssetSummary) -> str:
    pin, settings = asset.calendar, run.settings.calendar
    size = counted(pin.block, "row") if isinstance(pin.block, int) else f"one {pin.block}"
    fitting = (
        "Each model is fitted afresh before every block, on outcomes known by the block's first "
        "date, with the settings that did best in the blocks just before"
        if settings.refit == "each-block"
        else "Each model's settings are chosen on the validation rows; it is then fitted once, "
        "on outcomes known when the test began, and never again"
    )
    gap = f", and leaves a gap of {counted(settings.gap, 'row')}" if settings.gap else ""
    return (
        f"The data starts on {day(pin.data_start)}, validation on {day(pin.validation_start)} and "
        f"the test on {day(pin.test_start)}, in blocks of {size}. {fitting}. A fit uses at most "
        f"the latest {count(settings.max_train_rows)} rows{gap}."
    )


def calendar_table(detail: AssetDetail) -> ReportTable:
    """One row for each of `detail.blocks`."""
    labels = block_labels(detail)
    rows = [
        [
            Cell(labels[block.name]),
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
        for block in detail.blocks
    ]
    columns = [
        ColumnHead("Block", term="Block"),
        ColumnHead("Role"),
        ColumnHead("First"),
        ColumnHead("Last"),
        ColumnHead("Rows", True),
        ColumnHead("Trained from", term="Training"),
        ColumnHead("Trained to", term="Training"),
        ColumnHead("Training rows", True),
        ColumnHead("Last label known", term="Label"),
        ColumnHead("Rows purged", True, "Purged"),
        ColumnHead("Settings chosen from", term="Validation"),
        ColumnHead("Settings chosen to", term="Validation"),
    ]
    note = (
        "To see what a model knew on a date, find the block whose first and last dates enclose "
        "it: the model had learnt from that row's training dates, and from no outcome after its "
        "last label known."
    )
    if any(block.partial for block in detail.blocks):
        note += f" {PARTIAL_NOTE}"
    return ReportTable("Exact dates of every block", columns, rows, note)


def calendar_caption(run: Run, asset: AssetSummary, detail: AssetDetail) -> Caption:
    late = sum(block.last_label_known_on > block.first for block in detail.blocks)
    tests = sum(block.role == "test" for block in detail.blocks)
    title = (
        f"{counted(late, 'block')} used outcomes that were not yet known"
        if late
        else "Every block was called by models that had learnt only from its past"
    )
    description = (
        f"One bar for each of {counted(len(detail.blocks) - tests, 'validation block')} and "
        f"{counted(tests, 'test block')}: its training dates, then the block itself."
    )
    return Caption(title, description, source_line(run, asset))
