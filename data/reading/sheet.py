"""A file's cells below its header."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from updown.data.errors import InputError
from updown.data.notes import Note, counted
from updown.data.reading.headers import Header
from updown.data.reading.remarks import listed, quoted
from updown.data.reading.stamps import SPREADSHEET_EPOCH
from updown.data.reading.vendors import folded


@dataclass(frozen=True)
class Sheet:
    """Columns hold trimmed text, or Parquet's own types.

    `spilled` lists the rows that have more cells than the header. `is_bare_csv` says that commas
    separate cells which have no quotes, so that the writer cannot have used decimal commas.
    `epoch` is the day from which serial numbers count.
    """

    header: Header
    columns: tuple[pa.ChunkedArray, ...]
    form: str
    separator: str = ""
    is_bare_csv: bool = False
    spilled: tuple[int, ...] = ()
    notes: tuple[Note, ...] = ()
    epoch: datetime = SPREADSHEET_EPOCH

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
        """The number that a spreadsheet shows beside a row."""
        return self.header.start + int(position) + 1

    def cell(self, column: int, position: int | np.integer) -> str:
        """One cell as text."""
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

    def with_column(self, column: int, cells: pa.Array | pa.ChunkedArray) -> "Sheet":
        """The same sheet with other cells in one column."""
        columns = list(self.columns)
        columns[column] = pa.chunked_array(cells)
        return replace(self, columns=tuple(columns))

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
    return sheet.with_column(year, pc.utf8_trim(pc.binary_join_element_wise(*texts, "-"), "-"))


def first_table(sheet: Sheet) -> Sheet:
    """Ken French's files go on with other tables, each under a title and the same header."""
    names, dates = sheet.header.names, sheet.columns[sheet.header.date_column]
    if len(names) < 2 or names[0] or sheet.columns[1].type != pa.string():
        return sheet
    again = pc.index(sheet.columns[1], names[1]).as_py()
    if not 0 < again < len(sheet) - 1 or dates.type != pa.string():
        return sheet
    first, following = dates[0].as_py(), dates[again + 1].as_py()
    if not following.isdecimal() or (following != first and len(following) == len(first)):
        return sheet  # The same table goes on.
    message = (
        f"Read the first table only, and left out {counted(len(sheet) - again, 'row')} from row "
        f"{sheet.row_number(again)} on."
    )
    notes = (*sheet.notes, Note("second-table", message, len(sheet) - again))
    columns = tuple(column[:again] for column in sheet.columns)
    spilled = tuple(position for position in sheet.spilled if position < again)
    return replace(sheet, columns=columns, spilled=spilled, notes=notes)
