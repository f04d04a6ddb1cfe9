"""The widths of a printed table's columns.

WeasyPrint would measure every cell several times over, which is a third of the cost of a long
paper. Counting characters does as well.
"""

from dataclasses import dataclass

from updown.reporting.findings.table import Cell, ReportTable

_PAGE_POINTS = 498
_POINTS, _DENSE_POINTS = 7.5, 6.9
# The mean width of a date's or a percentage's characters in DejaVu Sans, the widest font used.
_EMS_PER_CHARACTER = 0.61
_PADDING = 1.5
_MOST_ROWS_KEPT_TOGETHER = 14
# In characters. Longer headings and longer cells wrap.
_HEADING, _UNWRAPPED, _WIDEST, _SKETCH = 10, 26, 66, 16


@dataclass(frozen=True)
class Widths:
    """`width` is a percentage of the page's and `shares` of the table's. `points` is for type.

    A `dense` table has many rows of one line each, and a `short` one stays on one page.
    """

    width: int
    shares: list[float]
    points: float
    is_dense: bool
    is_short: bool


def _length(cell: Cell) -> float:
    if cell.sketch:
        return _SKETCH
    return max(len(cell.text) + (4 if cell.verdict else 0), 0.8 * len(cell.aside))


def _wanted(table: ReportTable, index: int) -> float:
    longest_word = max(map(len, table.columns[index].label.split()), default=0)
    cells = (_length(row[index]) for row in table.rows[: table.printed_rows])
    return _PADDING + min(max(min(longest_word, _HEADING) * 0.92, *cells, 0), _WIDEST)


def measure(table: ReportTable) -> Widths:
    """Short columns get their whole width, and columns of sentences share what is left."""
    widths = [_wanted(table, index) for index in range(len(table.columns))]
    prose = sum(width for width in widths if width > _UNWRAPPED + _PADDING)
    room = _PAGE_POINTS / (_EMS_PER_CHARACTER * _POINTS)
    wraps = bool(prose) and sum(widths) > room
    if wraps:
        share = (room - (sum(widths) - prose)) / prose
        widths = [
            max(width * share, _UNWRAPPED) if width > _UNWRAPPED + _PADDING else width
            for width in widths
        ]
    is_long = len(table.rows) > _MOST_ROWS_KEPT_TOGETHER
    is_dense = is_long and not wraps
    fitted = _PAGE_POINTS / (_EMS_PER_CHARACTER * sum(widths))
    return Widths(
        # Across a whole page, the eye would lose its way between a few short columns.
        width=100 if sum(widths) > 0.6 * room else 70,
        shares=[round(100 * width / sum(widths), 2) for width in widths],
        points=min(_DENSE_POINTS if is_dense else _POINTS, fitted),
        is_dense=is_dense,
        is_short=not is_long and not wraps,
    )
