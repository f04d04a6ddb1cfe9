"""A file's cells below its header, and where that header is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.reading.names import folded, price_role, roles_of
from updown.data.reading.remarks import column_setting, listed, quoted
from updown.data.reading.stamps import as_number, written_date

HEAD_ROWS = 200
# yfinance writes three header rows. A row of units or of group names makes a few more.
HEADER_ROWS = 6

Row = Sequence[str]
_FIGURE = re.compile(r"[^\w]{0,3}\d[\d.,' \u00a0\u202f]*(?:[eE][-+]?\d+)?[^\w]{0,3}")


@dataclass(frozen=True)
class Header:
    """`names` is empty in a file with no header. `start` is the index of the first data row."""

    names: tuple[str, ...]
    beside: tuple[Row, ...]
    date_column: int
    start: int


@dataclass(frozen=True)
class Sheet:
    """Columns hold trimmed text, or Parquet's own types.

    `spilled` lists the rows that have more cells than the header. `is_bare_csv` says that commas
    separate cells which have no quotes, so that the writer cannot have used decimal commas.
    """

    header: Header
    columns: tuple[pa.ChunkedArray, ...]
    form: str
    separator: str = ""
    is_bare_csv: bool = False
    spilled: tuple[int, ...] = ()
    is_guessed_code_page: bool = False

    def __len__(self) -> int:
        return len(self.columns[0])

    @cached_property
    def headers(self) -> tuple[str, ...]:
        """One name for each column: its number, in a file with no header."""
        names, width = self.header.names, len(self.columns)
        if not names:
            return tuple(str(number) for number in range(1, width + 1))
        return names[:width] + ("",) * (width - len(names))

    def row_number(self, position: int | np.integer) -> int:
        return self.header.start + int(position) + 1

    def cell(self, column: int, position: int | np.integer) -> str:
        value = self.columns[column][int(position)].as_py()
        return "" if value is None else str(value)

    def place(self, column: int, position: int | np.integer) -> str:
        """The start of an error about one cell."""
        return (
            f"row {self.row_number(position)}, column {quoted(self.headers[column])} "
            f"holds {quoted(self.cell(column, position))}"
        )

    def coded(self, column: int) -> tuple[NDArray[np.int32], pa.Array]:
        """A column's distinct texts in order of appearance, and which of them each row holds."""
        distinct = pc.unique(self.columns[column])
        codes = pc.index_in(self.columns[column], distinct).to_numpy()
        return codes, distinct.cast(pa.string()).fill_null("")

    def named(self, name: str, option: str) -> list[int]:
        """The columns that a user means by `name`: exactly, or else whatever the letter case."""
        headers = self.headers
        found = [i for i, header in enumerate(headers) if header == name.strip()]
        found = found or [i for i, text in enumerate(headers) if folded(text) == folded(name) != ""]
        if not found:
            raise InputError(
                f"{option} names the column {quoted(name)}, but the columns are {listed(headers)}."
            )
        return found


def with_whole_dates(sheet: Sheet) -> Sheet:
    """Join columns of years, months and perhaps days into the column of years."""
    names, year = [folded(header) for header in sheet.headers], sheet.header.date_column
    if names[year] != "year" or "month" not in names:
        return sheet
    parts = (sheet.columns[names.index(name)] for name in ("year", "month", "day") if name in names)
    texts = [part.cast(pa.string()).fill_null("") for part in parts]
    columns = list(sheet.columns)
    columns[year] = pc.utf8_trim(pc.binary_join_element_wise(*texts, "-"), "-")
    return replace(sheet, columns=tuple(columns))


def is_figure(cell: str) -> bool:
    return (
        len(cell) < 40 and bool(_FIGURE.fullmatch(cell)) and not re.search(r"\d\.\d+\.\d{4}", cell)
    )


def find_header(head: Sequence[Row], options: ReadOptions) -> Header | None:
    """Find the table among a file's first rows, by where its dates begin."""
    filled = [index for index, row in enumerate(head) if any(row)]
    found = _under_a_date_header(head, filled, options) or _first_run_of_dates(head, filled)
    if found is None:
        return None
    start, column = found
    above = [index for index in filled if index < start][-HEADER_ROWS:]
    if not above:
        return Header((), (), column, start)

    def merit(index: int) -> tuple[int, bool, int, int]:
        row = head[index]
        values = [cell for at, cell in enumerate(row) if cell and at != column]
        wanted = options.columns.values()
        roles = sum(price_role(cell) is not None or cell in wanted for cell in values)
        is_dated = _date_rank(_at(row, column), options) is not None and bool(values)
        # A title such as "Currency, Price" has a role too, but is narrower than the table.
        is_wide = 2 * len(values) >= sum(map(bool, head[start])) - 1
        return roles * (is_wide or is_dated), is_dated, len(values), index

    best = max(above, key=merit)
    beside = sorted((index for index in above if index != best), key=lambda i: abs(i - best))
    return Header(tuple(head[best]), tuple(head[index] for index in beside), column, start)


def no_table(head: Sequence[Row]) -> InputError:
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


def _has_figures(row: Row, column: int) -> bool:
    return any(is_figure(cell) for at, cell in enumerate(row) if at != column)


def _under_a_date_header(
    head: Sequence[Row], filled: list[int], options: ReadOptions
) -> tuple[int, int] | None:
    """Under a header that says so, a plain number is a date too."""
    for position, index in enumerate(filled):
        ranks = [(_date_rank(cell, options), at) for at, cell in enumerate(head[index])]
        for rank, column in sorted((rank, at) for rank, at in ranks if rank is not None):
            below = filled[position + 1 : position + 1 + HEADER_ROWS]
            # "Index" or "Year" beside real dates is a counter or a part of them.
            is_vague = rank >= 2 and any(_written_dates(head[row], column) for row in below[:1])
            for row in below:
                cell = _at(head[row], column)
                is_number = abs(as_number(cell) or 0) >= 1700 and not is_vague
                if (is_number or written_date(cell)) and len(head[row]) > 1:
                    # A first row with a broken date is data too, and must be reported.
                    broken = (i for i in below if i < row and _is_data(head[i], column))
                    return next(broken, row), column
                if _date_rank(cell, options) is not None and sum(map(bool, head[row])) > 1:
                    break
    return None


def _is_data(row: Row, column: int) -> bool:
    return _has_figures(row, column) and not re.fullmatch(r"\D+", _at(row, column))


def _written_dates(row: Row, other_than: int = -1) -> list[int]:
    return [
        column
        for column, cell in enumerate(row[:50])
        if column != other_than and not is_figure(cell) and written_date(cell)
    ]


def _first_run_of_dates(head: Sequence[Row], filled: list[int]) -> tuple[int, int] | None:
    for position, index in enumerate(filled):
        row, following = head[index], filled[position + 1 : position + 3]
        columns = _written_dates(row) or ([0] if len(row[0]) >= 8 and written_date(row[0]) else [])
        names = head[filled[position - 1]] if position else ()
        for column in columns:
            is_other_date = {"known_on", "vintage", "other"} & set(roles_of(_at(names, column)))
            goes_on = [bool(written_date(_at(head[below], column))) for below in following]
            is_run = (
                all(goes_on[:1]) if _has_figures(row, column) else any(goes_on) and all(goes_on)
            )
            if is_run and not is_other_date and len(row) > 1:
                return index, column
    return None
