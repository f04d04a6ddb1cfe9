"""Excel workbooks."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.reading import limits
from updown.data.reading.remarks import listed, quoted, setting
from updown.data.reading.sheet import HEAD_ROWS, Header, Row, Sheet, find_header, no_table

# What openpyxl lets through from a damaged archive. XML errors are SyntaxErrors.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, OSError, RuntimeError, SyntaxError,
    TypeError, ValueError,
)  # fmt: skip


def read_workbook(path: Path, options: ReadOptions) -> Sheet:
    import openpyxl  # Slow to import, and most files are text.

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        limits.within(unpacked, limits.WORKBOOK_BYTES, "bytes in an unpacked workbook")
        with path.open("rb") as file, warnings.catch_warnings():
            # openpyxl warns of styles and extensions that it would lose on saving.
            warnings.simplefilter("ignore", UserWarning)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                worksheet, header = _choose(book.worksheets, options)
                rows = list(_rows(worksheet))[header.start :]
    except _DAMAGE:
        raise InputError(
            "it is a zip archive, but no readable .xlsx workbook. Unpack it, or save it again "
            "as .xlsx or CSV."
        ) from None
    # The header counts towards the width, since a named column may be empty.
    cells = zip_longest(*rows, header.names, fillvalue="")
    columns = tuple(pa.chunked_array([column[:-1]], pa.string()) for column in cells)
    return Sheet(header, columns, f"workbook, sheet {quoted(worksheet.title)}")


def _choose(worksheets: list[Any], options: ReadOptions) -> tuple[Any, Header]:
    if options.sheet is None:
        wanted = [sheet for sheet in worksheets if sheet.sheet_state == "visible"]
    else:
        name = options.sheet.strip().casefold()
        wanted = [sheet for sheet in worksheets if sheet.title.strip().casefold() == name]
        if not wanted:
            titles = listed([sheet.title for sheet in worksheets])
            raise InputError(f"it has no sheet {quoted(options.sheet)}. Its sheets are {titles}.")
    heads = [(sheet, list(islice(_rows(sheet), HEAD_ROWS))) for sheet in wanted]
    tables = [(sheet, header) for sheet, head in heads if (header := find_header(head, options))]
    if not tables:
        raise no_table([row for _, head in heads for row in head])
    if len(tables) > 1:
        raise InputError(
            f"the sheets {listed([sheet.title for sheet, _ in tables])} each hold a table. "
            f"Choose one with {setting('sheet', 'NAME')}."
        )
    return tables[0]


def _rows(worksheet: Any) -> Iterator[Row]:
    # The size that a sheet declares is often wrong, in either direction.
    worksheet.reset_dimensions()
    width = scanned = 0
    for number, values in enumerate(worksheet.iter_rows(values_only=True), start=1):
        scanned += len(values)
        limits.within(number, limits.WORKBOOK_ROWS, "rows in a sheet")
        limits.within(scanned, limits.WORKBOOK_CELLS, "cells")
        row = ["" if value is None else _as_text(value) for value in values]
        while row and not row[-1]:
            row.pop()
        if row:
            width = max(width, len(row))
            limits.grid_within(number, width, limits.WORKBOOK_CELLS)
        yield row


def _as_text(value: object) -> str:
    """A numeric cell gets an exponent, so that its point is never taken for a thousands mark.

    >>> _as_text(119.38), _as_text(12.0), _as_text(" Close ")
    ('119.38e0', '12', 'Close')
    """
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return f"{text}e0" if "." in text and "e" not in text else text
    return value.isoformat() if isinstance(value, date) else str(value).strip()
