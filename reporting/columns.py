"""Column widths for the long tables.

WeasyPrint would measure every cell several times over, which is a third of the cost of a long
paper. These tables hold mostly digits, so counting characters does as well.
"""

from dataclasses import dataclass

from updown.reporting.findings.table import ReportTable

_PAGE_POINTS = 498
_LARGEST_POINTS = 6.9
# The mean width of a date's or a percentage's characters in DejaVu Sans, the widest font used.
_EMS_PER_CHARACTER = 0.61
# Longer headings and longer cells wrap.
_HEADING_CHARACTERS, _CELL_CHARACTERS = 9, 36


@dataclass(frozen=True)
class Columns:
    """`width` is a percentage of the page's and `shares` of the table's. `points` is for type."""

    width: int
    shares: list[float]
    points: float


def measure(table: ReportTable) -> Columns:
    widths = [
        1.4
        + max(
            min(max(map(len, column.label.split())), _HEADING_CHARACTERS) * 0.8 + 1.4,
            *(min(len(row[index].text), _CELL_CHARACTERS) for row in table.rows),
        )
        for index, column in enumerate(table.columns)
    ]
    points = min(_LARGEST_POINTS, _PAGE_POINTS / (_EMS_PER_CHARACTER * sum(widths)))
    shares = [round(100 * width / sum(widths), 2) for width in widths]
    # Across a whole page, the eye would lose its way between two or three short columns.
    return Columns(50 if sum(widths) < 45 else 100, shares, points)
