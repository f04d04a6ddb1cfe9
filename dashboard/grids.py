"""A findings table as an AG Grid, and that same grid as a CSV file."""

import csv
import io
from dataclasses import replace
from datetime import date
from typing import Any

from dash import html
from dash.development.base_component import Component
from dash_ag_grid import AgGrid

from updown.dashboard.address import Address
from updown.dashboard.parts import attributes, box, explained, note
from updown.dashboard.view import View
from updown.data.notes import counted
from updown.reporting.findings import dashboard_words as words
from updown.reporting.findings.palette import VERDICT_MARKS, shade_colour
from updown.reporting.findings.table import Cell, ReportTable
from updown.reporting.findings.vocabulary import GLOSSARY
from updown.reporting.sketches import VIEW_BOX, sketch_paths
from updown.study.format.formula_escaping import as_text

CSV_ROUTE = "table.csv"
ROWS_WITHOUT_SCROLLING = 20
_LONGEST_UNWRAPPED = 27
_LONGEST_LINE = 48
_SKETCH_LETTERS = 24
_CHARACTER_PIXELS = 7.6
_PADDING_PIXELS = 20
_ROW_PIXELS = 38
_INSET_PIXELS = 12
_COLUMNS_ON_A_PHONE = 3
_NARROW_PIXELS, _NARROWEST_PIXELS = 121, 104
_NARROW_PROSE_PIXELS = 170
_SEARCH = {
    "filter": "agTextColumnFilter",
    "filterParams": {"filterPlaceholder": "Search", "trimInput": True},
    "floatingFilter": True,
    "suppressFloatingFilterButton": True,
    "suppressHeaderFilterButton": True,
}


def grid(view: View, table: ReportTable, is_titled: bool = True) -> Component:
    """A table that sorts, with its note, its terms and its download."""
    address, accent, table = view.address, view.accent, _verdict_first(table)
    rows = [
        {f"c{number}": _cell(address, cell, accent) for number, cell in enumerate(row)}
        for row in table.rows
    ]
    scrolls = len(rows) > ROWS_WITHOUT_SCROLLING
    component = AgGrid(
        id=f"table-{table.key}",
        rowData=rows,
        columnDefs=[_column(table, number) for number in range(len(table.columns))],
        defaultColDef={
            "cellRenderer": "Cell",
            "cellDataType": False,
            "wrapHeaderText": True,
            "autoHeaderHeight": True,
            "suppressMovable": True,
        },
        dashGridOptions={
            "domLayout": "normal" if scrolls else "autoHeight",
            "rowHeight": _ROW_PIXELS,
            "animateRows": False,
            "enableCellTextSelection": True,
            "ensureDomOrder": True,
            # Otherwise a grid that is off the screen is blank in print and to a screen reader.
            "suppressContentVisibilityAuto": True,
            "suppressColumnVirtualisation": True,
            "tooltipShowDelay": 300,
            "tabToNextCell": {"function": "leaveGrid()"},
            "tabToNextHeader": {"function": "leaveGrid()"},
        },
        # The room is kept from the start, so that the page does not jump as grids are drawn.
        style={"height": 555}
        if scrolls
        else {"height": None, "minHeight": _ROW_PIXELS * (len(rows) + 1)},
    )
    download = html.A(
        f"CSV, {counted(len(rows), 'row')}",
        href=f"{view.pinned.href(page=CSV_ROUTE)}&on={address.page}&table={table.key}",
        download="",
        className="download",
        **attributes(aria_label=f"CSV, {counted(len(rows), 'row')}: {table.title}"),
    )
    terms = explained(column.term for column in table.columns if column.term)
    return box(
        "table",
        html.H3(table.title) if is_titled else None,
        component,
        note(words.scroll_hint(len(rows))) if scrolls else None,
        note(table.note) if table.note else None,
        box("card-foot", terms, download),
    )


def _verdict_first(table: ReportTable) -> ReportTable:
    """A verdict that a phone would not show without scrolling moves beside the row's name."""
    places = [place for row in table.rows for place, cell in enumerate(row) if cell.verdict]
    if not places or min(places) < _COLUMNS_ON_A_PHONE:
        return table
    order = list(range(len(table.columns)))
    order.insert(1, order.pop(min(places)))
    rows = [[row[place] for place in order] for row in table.rows]
    return replace(table, columns=[table.columns[place] for place in order], rows=rows)


def as_csv(component: AgGrid) -> str:
    """Numbers go out unrounded, and text in a form that no spreadsheet takes for a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    heads = {column["colId"]: column["headerName"] for column in component.columnDefs}
    asides = [key for key in heads if any("aside" in row[key] for row in component.rowData)]
    writer.writerow(map(as_text, [*heads.values(), *(f"{heads[key]}, more" for key in asides)]))
    for row in component.rowData:
        values = [cell.get("value", as_text(cell["text"])) for cell in row.values()]
        writer.writerow([*values, *(as_text(row[key].get("aside", "")) for key in asides)])
    return text.getvalue()


def _cell(address: Address, cell: Cell, accent: str) -> dict[str, Any]:
    """What `assets/grids.js` draws."""
    drawn: dict[str, Any] = {"text": cell.text}
    if cell.value is not None:
        drawn["value"] = cell.value.isoformat() if isinstance(cell.value, date) else cell.value
    if cell.verdict:
        drawn |= {"verdict": cell.verdict, "mark": VERDICT_MARKS[cell.verdict]}
    if cell.aside:
        drawn["aside"] = cell.aside
    if cell.shade:
        drawn["shade"] = shade_colour(cell.shade, accent)
    if cell.sketch:
        drawn["sketch"] = vars(sketch_paths(cell.sketch)) | {"viewBox": VIEW_BOX}
    if cell.link:
        drawn["href"] = address.follow(cell.link)
    return drawn


def _pixels(letters: int) -> int:
    return _PADDING_PIXELS + round(_CHARACTER_PIXELS * letters)


def _letters(cell: Cell) -> int:
    """Words run wider than figures, as does a minus sign. A verdict has its mark and its badge."""
    if cell.sketch:
        return _SKETCH_LETTERS
    if cell.verdict:
        return len(cell.text) + 4
    is_wide = cell.text[:1].isalpha() or cell.text.startswith("−")
    return max(len(cell.text) + (1 if is_wide else 0), len(cell.aside))


def _column(table: ReportTable, number: int) -> dict[str, Any]:
    """A column takes its share of a wide screen. On a phone, names and verdicts wrap.

    That leaves room for the first three columns, which hold what a table is mainly for.
    """
    column, cells = table.columns[number], [row[number] for row in table.rows]
    longest = max(map(_letters, cells), default=0)
    label = f"{column.group} {column.label}".strip()
    lines = 3 if column.group else 2
    heading = max(len(label) // lines + 1, *map(len, label.split()), 0) + 1
    width = _pixels(min(max(longest, heading), _LONGEST_UNWRAPPED))
    is_prose = any(len(cell.text) > _LONGEST_UNWRAPPED for cell in cells)
    narrowest = _NARROW_PROSE_PIXELS if is_prose else width
    if number == 0 or any(cell.verdict for cell in cells):
        narrowest = min(width, _NARROW_PIXELS)
    if table.columns_on_a_phone > max(number, _COLUMNS_ON_A_PHONE):
        narrowest = min(width, _NARROWEST_PIXELS)
    # Text that follows a column of figures would run into them.
    is_inset = number > 0 and table.columns[number - 1].numeric and not column.numeric
    if is_inset:
        width, narrowest = width + _INSET_PIXELS, narrowest + _INSET_PIXELS
    has_values = any(cell.value is not None for cell in cells)
    has_asides, is_drawn = any(cell.aside for cell in cells), any(cell.sketch for cell in cells)
    wraps = not is_drawn and (has_asides or narrowest < width)
    return {
        "colId": f"c{number}",
        "field": f"c{number}.{'value' if has_values else 'text'}",
        "headerName": f"{column.group}: {column.label}" if column.group else column.label,
        "headerTooltip": GLOSSARY[column.term] if column.term else None,
        "type": ["rightAligned"] if column.numeric else [],
        **({"cellClass": "inset", "headerClass": "inset"} if is_inset else {}),
        **({"cellClass": "drawn", "headerClass": "drawn"} if is_drawn else {}),
        **(_SEARCH if column.label in table.searched else {}),
        # A range, such as "−1.2 to +3.0", has no one number to sort by.
        "sortable": has_values or not (column.numeric or is_drawn),
        "pinned": number == 0 and not wraps and len(table.columns) > _COLUMNS_ON_A_PHONE,
        "wrapText": wraps,
        "autoHeight": wraps,
        "minWidth": narrowest,
        "width": width,
        "flex": max(width, _pixels(min(longest, _LONGEST_LINE))),
    }
