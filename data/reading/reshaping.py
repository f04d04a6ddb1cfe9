"""Tables of other shapes, made into one table with a date on each row."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from updown.data.notes import Note, counted
from updown.data.reading import limits
from updown.data.reading.headers import Header
from updown.data.reading.remarks import listed
from updown.data.reading.sheet import Sheet
from updown.data.reading.stamps import written_date
from updown.data.reading.vendors import folded


def reshaped(sheet: Sheet) -> Sheet:
    """The sheet's first table, with one whole date on each row."""
    return _with_months_stacked(_with_whole_dates(_first_table(sheet)))


def _with_whole_dates(sheet: Sheet) -> Sheet:
    """Join columns of years, months and perhaps days into the column of years."""
    names, year = [folded(header) for header in sheet.headers], sheet.header.date_column
    if names[year] != "year" or "month" not in names:
        return sheet
    parts = (sheet.columns[names.index(name)] for name in ("year", "month", "day") if name in names)
    texts = [part.cast(pa.string()).fill_null("") for part in parts]
    return sheet.with_column(year, pc.utf8_trim(pc.binary_join_element_wise(*texts, "-"), "-"))


def _first_table(sheet: Sheet) -> Sheet:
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


def _with_months_stacked(sheet: Sheet) -> Sheet:
    """A manager's record has a row for each year, and a column for each month."""
    year, headers = sheet.header.date_column, sheet.headers
    if len(headers) <= 12 or not re.fullmatch(r"\d{4}", sheet.cell(year, 0)):
        return sheet
    stamps = {at: written_date(f"{text} 2000") for at, text in enumerate(headers[:20])}
    months = {at: stamp.fields[1] for at, stamp in stamps.items() if stamp and stamp.months == 1}
    if len(set(months.values())) != 12:
        return sheet
    limits.within(12 * len(sheet), limits.DISTINCT_DATES, "different dates")
    rows = []
    for source in range(len(sheet)):
        text = sheet.cell(year, source)
        if re.fullmatch(r"\d{4}", text):
            rows += [(source, f"{text}-{months[at]}", sheet.cell(at, source)) for at in months]
        else:
            rows.append((source, text, max(sheet.cell(at, source) for at in months)))
    sources, dates, values = zip(*rows, strict=True)
    notes = sheet.notes
    if others := [text for at, text in enumerate(headers) if at != year and at not in months]:
        message = f"Left out {counted(len(others), 'column')} beside the months: {listed(others)}."
        notes += (Note("unused-columns", message, len(others)),)
    return replace(
        sheet,
        header=Header(("Month", "Value"), sheet.header.beside, 0, sheet.header.start),
        columns=(pa.chunked_array([dates]), pa.chunked_array([values])),
        spilled=tuple(at for at, source in enumerate(sources) if source in sheet.spilled),
        notes=notes,
        sources=sources,
    )
