"""Tables and chart captions, free of any layout."""

from dataclasses import dataclass
from datetime import date

from updown.models.results import Verdict
from updown.reporting.findings import formats
from updown.reporting.findings.vocabulary import VERDICT_LABELS


@dataclass(frozen=True)
class Cell:
    """`text` is what a reader sees. `value` is the number or date behind it, to sort or export.

    A cell that names a verdict carries it, so that it can be given the verdict's mark and colour.
    """

    text: str
    value: int | float | date | None = None
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Column:
    """`term` is the key in the glossary that explains this column.

    Neighbours with the same `group` share it as a heading above their labels.
    """

    label: str
    numeric: bool = False
    term: str | None = None
    group: str = ""


@dataclass(frozen=True)
class Table:
    """The first cell of a row names it. `note` goes under the table."""

    title: str
    columns: list[Column]
    rows: list[list[Cell]]
    note: str = ""


@dataclass(frozen=True)
class Caption:
    """A chart's words: its finding, how to read it (also its text alternative), and its source."""

    title: str
    description: str
    source: str


def figures(*labels: str) -> list[Column]:
    return [Column(label, numeric=True) for label in labels]


def count_cell(number: int) -> Cell:
    return Cell(formats.count(number), number)


def percent_cell(rate: float | None, digits: int = 1) -> Cell:
    return Cell(formats.percent(rate, digits), rate)


def edge_cell(edge: float) -> Cell:
    """Both the text and the value are in percentage points."""
    return Cell(formats.signed(edge), 100 * edge)


def ratio_cell(value: float | None) -> Cell:
    return Cell(formats.ratio(value), value)


def p_cell(p: float) -> Cell:
    return Cell(formats.p_value(p), p)


def date_cell(when: date | None) -> Cell:
    return Cell(when.isoformat(), when) if when else Cell("")


def verdict_cell(verdict: Verdict) -> Cell:
    return Cell(VERDICT_LABELS[verdict], verdict=verdict)
