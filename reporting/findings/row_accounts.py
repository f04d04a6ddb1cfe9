"""Every row before a block, by what became of it."""

from updown.data.notes import counted
from updown.models.results import BlockDates, RowGroup, RowUse
from updown.reporting.findings.formats import count, day, listed, period
from updown.reporting.findings.table import (
    Cell,
    ReportTable,
    count_cell,
    figures,
    words,
)

_USES: dict[RowUse, tuple[str, str]] = {
    "before-series": ("Before a series began", "An input had no value yet."),
    "warm-up": ("Warm-up", "The features need earlier rows to look back on."),
    "beyond-cap": ("Beyond the cap", "They are older than the latest rows that a fit may use."),
    "trained": ("Trained on", "Their outcomes were known when the model was fitted."),
    "no-label": ("Without a label", "Their outcomes fall in a hole in the data, or were blank."),
    "gap": ("In the gap", "They trained nothing, but could help to choose the settings."),
    "purged": ("Purged", "Their outcomes were not yet known when the model was fitted."),
    "after-fit": ("After the fit", "The model is frozen, so it never learnt from them."),
    "unmatched": (
        "Nothing to compare with",
        "The benchmark, or too many other assets, had no close.",
    ),
}


def _dates(group: RowGroup) -> str:
    """Rows of another use may lie between a group's first and last."""
    spells = [day(first) if first == last else period(first, last) for first, last in group.spells]
    if group.all_spells <= len(spells):
        return listed(spells)
    return (
        f"{counted(group.all_spells, 'spell')} from {day(group.first)}. The latest are "
        f"{listed(spells)}"
    )


def accounts_table(block: BlockDates) -> ReportTable | None:
    """The rows before the block, which add up to all of them. Format 1 did not save this."""
    if not block.rows_before:
        return None
    rows = [
        [
            Cell(_USES[group.use][0]),
            count_cell(group.rows),
            Cell(_dates(group)),
            Cell(_USES[group.use][1]),
        ]
        for group in block.rows_before
    ]
    total = sum(group.rows for group in block.rows_before)
    first = min(group.first for group in block.rows_before)
    last = max(group.last for group in block.rows_before)
    rows.append([Cell("All rows"), count_cell(total), Cell(period(first, last)), Cell("")])
    title = f"What became of the {count(total)} rows before block {block.name}"
    columns = [*words("Use"), *figures("Rows"), *words("Dates", "Why")]
    return ReportTable(title, columns, rows, key=f"rows-before-{block.name}")
