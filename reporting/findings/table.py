"""Tables as plain data, free of any layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from updown.models.results import Interval, Standing
from updown.reporting.findings import formats

# Where a click leads on the dashboard, as the parts of the address that change, such as
# {"page": "blocks", "block": "2023-Q1"}. "section" is a key to scroll to. Paper ignores it.
Link = Mapping[str, str]


@dataclass(frozen=True)
class Whisker:
    """A value and its interval, drawn about a line at zero. The drawing spans ±`reach`."""

    value: float
    interval: Interval
    reach: float


@dataclass(frozen=True)
class SmallBars:
    """A row of small bars, which hang below the line where a height is negative.

    The drawing spans at least `least_span`, so that slight differences are not drawn as large.
    """

    heights: Sequence[float]
    least_span: float = 0.0


@dataclass(frozen=True)
class Cell:
    """`text` is what a reader sees. `value` is the number or date behind it, to sort or export.

    A cell that names a `verdict` gets its mark and colour. `aside` is a second line, in small
    type. `shade`, from -1 to 1, tints the cell, so that a table can serve as a heat map. A
    `sketch` is drawn in place of the text, which becomes its text alternative.
    """

    text: str
    value: int | float | date | None = None
    verdict: Standing | None = None
    aside: str = ""
    shade: float = 0.0
    sketch: Whisker | SmallBars | None = None
    link: Link = field(default_factory=dict)


@dataclass(frozen=True)
class ColumnHead:
    """`term` is the key in the glossary that explains this column.

    Neighbours with the same `group` share it as a heading above their labels.
    """

    label: str
    numeric: bool = False
    term: str | None = None
    group: str = ""


@dataclass(frozen=True)
class ReportTable:
    """The first cell of a row names it. `note` goes under the table.

    `key` names the table's download, and differs between the tables of a dashboard page. The
    paper prints the first `printed_rows`, if that is set, and says so. The dashboard has a
    search field above each of the `searched` columns, and makes room for the first
    `columns_on_a_phone`.
    """

    title: str
    columns: list[ColumnHead]
    rows: list[list[Cell]]
    note: str = ""
    key: str = ""
    printed_rows: int | None = None
    searched: tuple[str, ...] = ()
    columns_on_a_phone: int = 3


def without_empty_columns(table: ReportTable) -> ReportTable:
    """The table with only the columns that have something in them."""
    kept = [n for n in range(len(table.columns)) if any(row[n].text for row in table.rows)]
    rows = [[row[n] for n in kept] for row in table.rows]
    return replace(table, columns=[table.columns[n] for n in kept], rows=rows)


def words(*labels: str) -> list[ColumnHead]:
    """The heads of columns that hold text or dates."""
    return [ColumnHead(label) for label in labels]


def figures(*labels: str) -> list[ColumnHead]:
    """The heads of columns that hold numbers."""
    return [ColumnHead(label, numeric=True) for label in labels]


def count_cell(number: int) -> Cell:
    """A whole number."""
    return Cell(formats.count(number), number)


def percent_cell(rate: float | None, digits: int = 1) -> Cell:
    """A fraction, shown as a percentage."""
    return Cell(formats.percent(rate, digits), rate)


def edge_cell(edge: float) -> Cell:
    """An edge. Both the text and the value are in percentage points."""
    return Cell(formats.signed(edge), 100 * edge)


def ratio_cell(value: float | None) -> Cell:
    """A ratio such as a correlation, to two decimals."""
    return Cell(formats.ratio(value), value)


def p_cell(p: float) -> Cell:
    """A p-value."""
    return Cell(formats.p_value(p), p)


def date_cell(when: date | None) -> Cell:
    """An ISO date, or an empty cell."""
    return Cell(when.isoformat(), when) if when else Cell("")


@dataclass(frozen=True)
class Caption:
    """A chart's words: its finding, how to read it (also its text alternative), and its source."""

    title: str
    description: str
    source: str
