"""Where the table begins among a file's first rows, and which row names its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.reading.remarks import column_setting, listed
from updown.data.reading.stamps import is_date_number, run_of_date_numbers, written_date
from updown.data.reading.vendors import DESCRIBES, UNIT, folded, is_bar_field, roles_of

HEAD_ROWS = 200
# yfinance writes three header rows. A row of units or of group names makes a few more.
HEADER_ROWS = 6

Row = Sequence[str]
_FIGURE = re.compile(r"[^\w]{0,3}\d[\d.,' \u00a0\u202f]*(?:[eE][-+]?\d+)?[^\w]{0,3}")


@dataclass(frozen=True)
class Header:
    """`names` is empty in a file with no header. `start` is the index of the first data row.

    `beside` holds the other rows just above the data, nearest to the names first.
    """

    names: tuple[str, ...]
    beside: tuple[Row, ...]
    date_column: int
    start: int


def is_figure(cell: str) -> bool:
    """Whether a cell looks like a number, under any decimal mark."""
    return (
        len(cell) < 40 and bool(_FIGURE.fullmatch(cell)) and not re.search(r"\d\.\d+\.\d{4}", cell)
    )


def find_header(head: Sequence[Row], options: ReadOptions) -> Header | None:
    """Find the table among a file's first rows, by where its dates begin."""
    filled = [index for index, row in enumerate(head) if any(row)]
    found = (
        _under_a_date_header(head, filled, options)
        or _first_run_of_dates(head, filled)
        or _first_run_of_date_numbers(head, filled)
    )
    if found is None:
        return None
    start, column = found
    figures = _figures(head[start], column)
    # A row like the first is data too. If its date is broken, that must be reported.
    while start and figures and _figures(head[start - 1], column) == figures:
        if not re.search(r"\d\d", _at(head[start - 1], column)):
            break
        start -= 1
    above = [index for index in filled if index < start]
    # Of files that were joined, only the later ones may have a header.
    if len(above) > 3 and figures and all(_is_like(head[i], column, figures) for i in above[:-1]):
        return Header((), (), column, above[0])
    above = above[-HEADER_ROWS:]
    if not above:
        return Header((), (), column, start)
    in_use = {at for row in head[start:][:20] for at, cell in enumerate(row) if cell} - {column}

    def merit(index: int) -> tuple[int, ...]:
        row = head[index]
        cells = [_at(row, at) for at in range(len(row)) if at != column and row[at]]
        names = {cell for cell in cells if not UNIT.fullmatch(cell)}
        roles = sum(is_bar_field(cell) or cell in options.columns.values() for cell in cells)
        is_dated = _date_rank(_at(row, column), options) is not None
        others = [cell for cell in cells if "date" not in roles_of(cell)]
        are_names = len(set(others)) == len(others) and 2 * len(names & set(others)) > len(others)
        is_dated &= bool(roles) or are_names
        covered = sum(bool(_at(row, at)) for at in in_use)
        # A title such as "Index Level :, Price" has a role too, but only one.
        is_fields = is_dated or (roles > 1 and 2 * covered >= len(in_use))
        is_attached = all(map(any, head[index : above[-1]]))
        if DESCRIBES.fullmatch(_at(row, column)):
            names = set()
        if column and not any(row[1:]):  # a title, over a table whose dates are not first
            is_attached = False
        # Of two rows that are alike, the lower holds the units or codes of the upper.
        return roles if is_fields else 0, is_dated, covered, roles, len(names), is_attached, -index

    best = max(above, key=merit)
    if in_use and not any(_at(head[best], at) for at in in_use):
        return Header((), tuple(head[index] for index in above), column, start)  # Only titles.
    # Under the header a dated row is data, even where the dates seemed to begin further down.
    start = next((i for i in above if i > best and _may_be_date(_at(head[i], column))), start)
    beside = sorted((i for i in above if i != best and i < start), key=lambda i: abs(i - best))
    return Header(tuple(head[best]), tuple(head[index] for index in beside), column, start)


def no_table(head: Sequence[Row]) -> InputError:
    """The error for a file in whose first rows no table was found."""
    rows = [row for row in head if any(row)]
    if not rows:
        return InputError("it is empty. Export it again.")
    return InputError(
        f"found no rows with a date and a value in the first {HEAD_ROWS} rows. The first row is "
        f"{listed(rows[0], 8)}. Export a table with one date on each row, or name the column of "
        f"dates with {column_setting('date')}."
    )


def _at(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def _date_rank(cell: str, options: ReadOptions) -> float | None:
    if "date" in options.columns:
        return 0 if cell and folded(cell) == folded(options.columns["date"]) else None
    return None if cell == options.known_on else roles_of(cell).get("date")


def _figures(row: Row, column: int) -> list[int]:
    return [at for at, cell in enumerate(row) if at != column and is_figure(cell)]


def _under_a_date_header(
    head: Sequence[Row], filled: list[int], options: ReadOptions
) -> tuple[int, int] | None:
    """Under a header that says so, a plain number is a date too."""
    for position, index in enumerate(filled):
        ranks = [(_date_rank(cell, options), at) for at, cell in enumerate(head[index])]
        for rank, column in sorted((rank, at) for rank, at in ranks if rank is not None):
            below = filled[position + 1 : position + 1 + HEADER_ROWS]
            if rank >= 2 and _are_dated_elsewhere(head, below, column):
                continue
            for row in below:
                cell = _at(head[row], column)
                if _may_be_date(cell) and len(head[row]) > 1:
                    # A first row with a broken date is data too, and must be reported.
                    broken = (i for i in below if i < row and _is_data(head[i], column))
                    return next(broken, row), column
                if _date_rank(cell, options) is not None and sum(map(bool, head[row])) > 1:
                    break
    return None


def _is_data(row: Row, column: int) -> bool:
    return bool(_figures(row, column)) and not re.fullmatch(r"\D+", _at(row, column))


def _may_be_date(cell: str) -> bool:
    return is_date_number(cell) or bool(written_date(cell))


def _is_like(row: Row, column: int, figures: list[int]) -> bool:
    """Whether a row has a date, and figures in these columns only."""
    return _figures(row, column) == figures and _may_be_date(_at(row, column))


def _are_dated_elsewhere(head: Sequence[Row], rows: list[int], column: int) -> bool:
    """Beside real dates, "Index" or "Year" heads a counter, a price or a part of them."""
    numbered = [row for row in rows if is_figure(_at(head[row], column))]
    return any(_written_dates(head[row]) for row in numbered) or (
        column > 0 and _are_date_numbers(head, numbered, 0)
    )


def _written_dates(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row[:50]) if not is_figure(cell) and written_date(cell)]


def _first_run_of_dates(head: Sequence[Row], filled: list[int]) -> tuple[int, int] | None:
    for position, index in enumerate(filled):
        row, following = head[index], filled[position + 1 : position + 3]
        columns = _written_dates(row) or ([0] if len(row[0]) >= 8 and written_date(row[0]) else [])
        names = head[filled[position - 1]] if position else ()
        for column in columns:
            is_other_date = {"known_on", "vintage", "withdrawn"} & set(roles_of(_at(names, column)))
            goes_on = [bool(written_date(_at(head[below], column))) for below in following]
            is_run = all(goes_on[:1]) if _figures(row, column) else any(goes_on) and all(goes_on)
            if is_run and not is_other_date and len(row) > 1:
                return index, column
    return None


def _first_run_of_date_numbers(head: Sequence[Row], filled: list[int]) -> tuple[int, int] | None:
    """Dates such as 192607 or 1710028800000, under a header that does not say so."""
    for position, index in enumerate(filled):
        for column in range(min(50, len(head[index])) if len(head[index]) > 1 else 0):
            if _are_date_numbers(head, filled[position : position + HEADER_ROWS], column):
                return index, column
    return None


def _are_date_numbers(head: Sequence[Row], rows: list[int], column: int) -> bool:
    return run_of_date_numbers([_at(head[row], column) for row in rows])
