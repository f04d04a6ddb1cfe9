"""The widths of a printed table's columns.

WeasyPrint would measure every cell several times over, which is a third of the cost of a long
paper. Counting characters does as well.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from updown.reporting.findings.table import Cell, ColumnHead, ReportTable

_PAGE_POINTS = 498
_POINTS, _DENSE_POINTS = 7.5, 6.9
# The mean width of a date's or a percentage's characters in DejaVu Sans, the widest font used.
_EMS_PER_CHARACTER = 0.61
_PADDING = 1.5
_MOST_ROWS_KEPT_TOGETHER, _MOST_WRAPPED_ROWS_KEPT_TOGETHER = 17, 7
# In characters. Longer headings and longer cells wrap.
_HEADING, _UNWRAPPED, _WIDEST_WORD, _SKETCH = 10, 22, 56, 16
_ASIDE_SCALE = 0.86


@dataclass(frozen=True)
class Widths:
    """`width` is a percentage of the page's and `shares` of the table's. `points` is for type.

    A `dense` table has many rows of one line each, and a `short` one stays on one page. One that
    `has_room` can set its headings further apart.
    """

    width: int
    shares: list[float]
    points: float
    is_dense: bool
    is_short: bool
    has_room: bool


def _length(cell: Cell) -> float:
    if cell.sketch:
        return _SKETCH
    return max(len(cell.text) + (4 if cell.verdict else 0), _ASIDE_SCALE * len(cell.aside))


def _least(head: ColumnHead, cells: Sequence[Cell]) -> float:
    """The width below which a column would break a short cell, or a hash, in two."""
    heading = min(max(map(len, head.label.split()), default=0), _HEADING) * 0.92
    hashes = (_ASIDE_SCALE * len(word) for cell in cells for word in cell.aside.split())
    text = min(max(map(_length, cells), default=0), _UNWRAPPED)
    return _PADDING + max(heading, text, min(max(hashes, default=0), _WIDEST_WORD))


def measure(table: ReportTable) -> Widths:
    """Each column gets its least width. Columns of sentences share the rest, or else all do."""
    rows = table.rows[: table.printed_rows]
    columns = [[row[index] for row in rows] for index in range(len(table.columns))]
    widths = [_least(head, cells) for head, cells in zip(table.columns, columns, strict=True)]
    room = _PAGE_POINTS / (_EMS_PER_CHARACTER * _POINTS)
    whole = [
        max([width, *(_length(cell) + _PADDING for cell in cells)])
        for cells, width in zip(columns, widths, strict=True)
    ]
    wraps = sum(whole) > room and whole != widths
    widths = widths if wraps else whole
    lacking = [
        sum(max(_length(cell) + _PADDING - width, 0) for cell in cells)
        for cells, width in zip(columns, widths, strict=True)
    ]
    # Across a whole page, the eye would lose its way between a few short columns.
    page_share = 1 if wraps or sum(widths) > 0.55 * room else 0.7
    spare = max(page_share * room - sum(widths), 0)
    weights = [math.sqrt(each) for each in lacking] if wraps else [1] * len(widths)
    widths = [
        width + spare * weight / sum(weights) for width, weight in zip(widths, weights, strict=True)
    ]
    is_long = len(rows) > _MOST_ROWS_KEPT_TOGETHER
    is_dense = is_long and not wraps
    fitted = _PAGE_POINTS / (_EMS_PER_CHARACTER * sum(widths))
    return Widths(
        width=round(100 * page_share),
        shares=[round(100 * width / sum(widths), 2) for width in widths],
        points=min(_DENSE_POINTS if is_dense else _POINTS, fitted),
        is_dense=is_dense,
        has_room=not wraps and spare > 2 * len(widths),
        is_short=len(rows) <= _MOST_WRAPPED_ROWS_KEPT_TOGETHER if wraps else not is_long,
    )
