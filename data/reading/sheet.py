"""A file's cells below its header."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from updown.data.errors import InputError
from updown.data.notes import Note
from updown.data.reading.headers import Header
from updown.data.reading.remarks import listed, quoted
from updown.data.reading.stamps import SPREADSHEET_EPOCH
from updown.data.reading.vendors import folded


@dataclass(frozen=True)
class Sheet:
    """Columns hold trimmed text, or Parquet's own types.

    `spilled` lists the rows that have more cells than the header. `is_bare_csv` says that commas
    separate cells which have no quotes, so that the writer cannot have used decimal commas.
    `epoch` is the day from which serial numbers count. If the rows were rearranged, `sources`
    holds the position that each had in the file.
    """

    header: Header
    columns: tuple[pa.ChunkedArray, ...]
    form: str
    separator: str = ""
    is_bare_csv: bool = False
    spilled: tuple[int, ...] = ()
    notes: tuple[Note, ...] = ()
    epoch: datetime = SPREADSHEET_EPOCH
    sources: tuple[int, ...] = ()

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
        return int(self.row_numbers(np.array([position]))[0])

    def row_numbers(self, positions: NDArray[np.intp]) -> NDArray[np.intp]:
        """The same for many rows."""
        sources = np.array(self.sources)[positions] if self.sources else positions
        return sources + self.header.start + 1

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
