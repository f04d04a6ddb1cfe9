"""Workbooks: .xlsx, .xlsb and .ods through calamine, .xls through xlrd, and XML.

calamine refuses the .xls files that MSCI serves, whose directory is not in the standard order.
"""

import io
import re
import struct
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from itertools import zip_longest
from typing import IO, Any
from xml.etree import ElementTree

import pyarrow as pa
import python_calamine
import xlrd  # type: ignore[import-untyped]

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.notes import Note
from updown.data.reading import limits
from updown.data.reading.headers import HEAD_ROWS, Header, find_header, no_table
from updown.data.reading.remarks import listed, quoted, setting
from updown.data.reading.sheet import Sheet
from updown.data.reading.sheet_sizes import check_ods, check_xlsx, sheet_parts
from updown.data.reading.stamps import SPREADSHEET_EPOCH
from updown.data.reading.xml_workbook import xml_rows, xml_sheets

OLD_WORKBOOK, ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"
UNSAVED_FORMULAS = Note(
    "unsaved-formulas",
    "The workbook has formulas with no saved values, which count as empty cells. To give them "
    "values, open it in a spreadsheet and save it again.",
)
_DAMAGE = (
    python_calamine.CalamineError, xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error,
    AssertionError, ElementTree.ParseError, LookupError, RuntimeError, ValueError,
)  # fmt: skip
# How each format says that its serial numbers count from 1904.
_COUNTS_FROM_1904 = {
    "xl/workbook.xml": rb"date1904=.(1|true)",
    "xl/workbook.bin": rb"(?s)\x99\x01[\x0c-\x7f][\x01\x21\x41\x61\x81\xa1\xc1\xe1]",
    "content.xml": rb"null-date[^>]*1904",
}
_UNSAVED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>|</c>)')


@dataclass(frozen=True)
class Tab:
    """One sheet of a workbook. `load` gives its values by row, and any note about them."""

    title: str
    is_visible: bool
    load: Callable[[], tuple[list[list[Any]], tuple[Note, ...]]]


def read_workbook(file: IO[bytes], options: ReadOptions) -> Sheet:
    """The named sheet, or else the only visible one that holds a table."""
    file.seek(0)
    content = file.read(limits.WORKBOOK_BYTES + 1)
    limits.within(len(content), limits.WORKBOOK_BYTES, "bytes in a workbook")
    read_tabs = {OLD_WORKBOOK: _old_tabs, ZIP: _tabs}.get(content[:4], _xml_tabs)
    try:
        tabs, is_1904 = read_tabs(content)
        return _choose(tabs, options, datetime(1904, 1, 1) if is_1904 else SPREADSHEET_EPOCH)
    except _DAMAGE as error:
        if found := re.search(r"(\d+) cells", str(error)):
            limits.within(int(found[1]), limits.WORKBOOK_CELLS, "cells")
        raise InputError(
            "it is a workbook that is damaged, has a password or has far too many cells. "
            "Save its table again as .xlsx or CSV."
        ) from None


def _choose(tabs: list[Tab], options: ReadOptions, epoch: datetime) -> Sheet:
    wanted = [tab for tab in tabs if tab.is_visible]
    if options.sheet is not None:
        name = options.sheet.strip().casefold()
        wanted = [tab for tab in tabs if tab.title.strip().casefold() == name]
        if not wanted:
            titles = listed([tab.title for tab in tabs])
            raise InputError(f"it has no sheet {quoted(options.sheet)}. Its sheets are {titles}.")
    tables: dict[str, tuple[Header, list[list[Any]], tuple[Note, ...]]] = {}
    heads, hint = [], ""
    for tab in wanted:
        rows, notes = tab.load()
        head = [_as_texts(row) for row in rows[:HEAD_ROWS]]
        heads += head
        hint = " ".join(note.message for note in notes) or hint
        if header := find_header(head, options):
            tables[tab.title] = header, rows if not tables else [], notes
    if not tables:
        raise InputError(f"{no_table(heads)} {hint}".strip())
    if len(tables) > 1:
        raise InputError(
            f"the sheets {listed(list(tables))} each hold a table. "
            f"Choose one with {setting('sheet', 'NAME')}."
        )
    ((title, (header, rows, notes)),) = tables.items()
    # The header counts towards the width, since a named column may be empty.
    cells = zip_longest(*map(_as_texts, rows[header.start :]), header.names, fillvalue="")
    columns = tuple(pa.chunked_array([column[:-1]], pa.string()) for column in cells)
    return Sheet(header, columns, f"workbook, sheet {quoted(title)}", notes=notes, epoch=epoch)


def _tabs(content: bytes) -> tuple[list[Tab], bool]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.within(unpacked, limits.WORKBOOK_BYTES, "bytes in an unpacked workbook")
    main = next(part for part in _COUNTS_FROM_1904 if part in archive.namelist())
    parts = sheet_parts(archive) if main == "xl/workbook.xml" else {}
    if main == "content.xml":
        check_ods(archive.read(main))
    book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))

    def load(title: str) -> tuple[list[list[Any]], tuple[Note, ...]]:
        xml = archive.read(parts[title]) if title in parts else b""
        check_xlsx(xml)
        notes = (UNSAVED_FORMULAS,) if b"<f" in xml and _UNSAVED.search(xml) else ()
        del xml
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        limits.grid_within(last_row + 1, last_column + 1, limits.WORKBOOK_CELLS)
        return sheet.to_python(skip_empty_area=False), notes

    visible, grid = (
        python_calamine.SheetVisibleEnum.Visible,
        python_calamine.SheetTypeEnum.WorkSheet,
    )
    sheets = [about for about in book.sheets_metadata if about.typ == grid]
    tabs = [Tab(s.name, s.visible == visible, partial(load, s.name)) for s in sheets]
    return tabs, bool(re.search(_COUNTS_FROM_1904[main], archive.read(main)))


def _old_tabs(content: bytes) -> tuple[list[Tab], bool]:
    book = xlrd.open_workbook(file_contents=content, ragged_rows=True, logfile=io.StringIO())

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 1e6:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else moment
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    def load(sheet: Any) -> tuple[list[list[Any]], tuple[Note, ...]]:
        return [list(map(value, row)) for row in sheet.get_rows()], ()

    tabs = [Tab(sheet.name, not sheet.visibility, partial(load, sheet)) for sheet in book.sheets()]
    return tabs, bool(book.datemode)


def _xml_tabs(content: bytes) -> tuple[list[Tab], bool]:
    def load(sheet: ElementTree.Element) -> tuple[list[list[Any]], tuple[Note, ...]]:
        return xml_rows(sheet), ()

    sheets = xml_sheets(content).items()
    tabs = [
        Tab(title, "Hidden" not in sheet.findtext(".//{*}Visible", ""), partial(load, sheet))
        for title, sheet in sheets
    ]
    return tabs, b"Date1904" in content


def _as_texts(values: Sequence[object]) -> list[str]:
    row = ["" if value == "" else _as_text(value) for value in values]
    while row and not row[-1]:
        row.pop()
    return row


def _as_text(value: object) -> str:
    """A numeric cell gets an exponent, so that its point is never taken for a thousands mark.

    >>> _as_text(119.38), _as_text(12.0), _as_text(" Close ")
    ('119.38e0', '12', 'Close')
    """
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return f"{text}e0" if "." in text and "e" not in text else text
    return value.isoformat() if isinstance(value, date) else str(value).strip()
