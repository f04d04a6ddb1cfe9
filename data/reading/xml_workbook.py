"""XML Spreadsheet 2003, which fund houses such as iShares serve under the name .xls."""

import re
from xml.etree import ElementTree

from updown.data.reading import limits

NAMESPACE = b"urn:schemas-microsoft-com:office:spreadsheet"
_SS = f"{{{NAMESPACE.decode()}}}"
# iShares leaves the ampersand in "S&P 500" as it is, which XML forbids.
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")


def xml_sheets(content: bytes) -> dict[str, ElementTree.Element]:
    """Each sheet of the workbook, by its title."""
    limits.within(content.count(b"Cell>") + content.count(b"/>"), limits.WORKBOOK_CELLS, "cells")
    book = ElementTree.fromstring(_BARE_AMPERSAND.sub(b"&amp;", content[content.index(b"<") :]))
    return {sheet.get(f"{_SS}Name", ""): sheet for sheet in book.iterfind(f"{_SS}Worksheet")}


def xml_rows(sheet: ElementTree.Element) -> list[list[object]]:
    """A sheet's values. A row or cell that follows empty ones gives its own number."""
    rows: list[list[object]] = []
    width = 0
    for row in sheet.iter(f"{_SS}Row"):
        number = int(row.get(f"{_SS}Index", len(rows) + 1))
        values: dict[int, object] = {}
        column = 0
        for cell in row.iterfind(f"{_SS}Cell"):
            column = int(cell.get(f"{_SS}Index", column + 1))
            values[column] = _value(cell.find(f"{_SS}Data"))
            column += int(cell.get(f"{_SS}MergeAcross", 0))
        width = max(width, column, 1)
        limits.grid_within(number, width, limits.WORKBOOK_CELLS)
        rows += [[]] * (number - 1 - len(rows))
        rows.append([values.get(at, "") for at in range(1, column + 1)])
    return rows


def _value(data: ElementTree.Element | None) -> object:
    if data is None:
        return ""
    text, kind = "".join(data.itertext()), data.get(f"{_SS}Type")
    if kind == "Number" and re.fullmatch(r"\s*-?[\d.]+([eE][-+]?\d+)?\s*", text):
        return float(text)
    return text.removesuffix(".000") if kind == "DateTime" else text
