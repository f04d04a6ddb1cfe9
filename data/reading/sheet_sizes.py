"""A workbook's size, from its XML. Once loaded, a sheet takes memory for its whole rectangle."""

import re
import zipfile
from pathlib import PurePosixPath
from xml.etree import ElementTree

from updown.data.reading import limits

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,9})(\d{1,12})"[^>/]*>')
_ODS_ROW = re.compile(rb"<table:table-row\b")
_ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b")
_ODS_REPEATS = re.compile(rb"number-(rows|columns)-repeated\s*=\s*.\+?0*(\d{1,12})")


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """The file that holds each sheet of an .xlsx workbook."""
    files = {PurePosixPath(name).name: name for name in archive.namelist()}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): PurePosixPath(link.attrib["Target"]).name for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return {
        sheet.attrib["name"]: files[targets[link]]
        for sheet in sheets
        for key, link in sheet.items()
        if key.endswith("}id") and targets.get(link) in files
    }


def check_xlsx(xml: bytes) -> None:
    """Refuse an .xlsx sheet that is too large."""
    cells = sum(xml.count(tag) for tag in (b"<c ", b"<c/", b"<c>"))
    limits.within(cells, limits.WORKBOOK_CELLS, "cells")
    rows, letters = 0, set()
    for cell in _FILLED_CELL.finditer(xml):
        rows = max(rows, int(cell[2]))
        letters.add(cell[1])
    columns = max(map(_column_number, letters), default=0)
    limits.grid_within(rows, columns, limits.WORKBOOK_CELLS)


def _column_number(letters: bytes) -> int:
    return 26 * _column_number(letters[:-1]) + letters[-1] - ord("@") if letters else 0


def check_ods(xml: bytes) -> None:
    """Refuse an .ods workbook that is too large. One tag may stand for many rows or cells.

    All its sheets are loaded at once, so their cells count together.
    """
    cells = 0
    for sheet in re.split(rb"<table:table[\s>]", xml)[1:]:
        rows = height = width = 0
        for row in _ODS_ROW.split(sheet)[1:]:
            rows += 1 + _repeats(row, b"rows")
            last_filled = max(row.rfind(b"value"), row.rfind(b":formula"))
            if last_filled >= 0:
                filled = row[: row.find(b">", last_filled)]
                columns = len(_ODS_CELL.findall(filled)) + _repeats(filled, b"columns")
                height, width = rows, max(width, columns)
                limits.within(cells + height * width, limits.WORKBOOK_CELLS, "cells")
        cells += height * width


def _repeats(xml: bytes, what: bytes) -> int:
    return sum(int(times) - 1 for kind, times in _ODS_REPEATS.findall(xml) if kind == what)
