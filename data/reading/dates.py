"""A column of dates, and the rows that have none."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from updown.data.arrays import Days
from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.notes import Note, counted
from updown.data.reading import limits, stamps
from updown.data.reading.headers import is_figure
from updown.data.reading.numbers import is_blank, numbers_or_gaps
from updown.data.reading.orders import (
    ORDER_NAMES,
    Interpretation,
    day_and_month_swapped,
    interpretations,
    order_of,
    out_of_order,
    plausible,
)
from updown.data.reading.periods import DateMeaning
from updown.data.reading.remarks import all_cases, column_setting, setting
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import UNIT, best_named, roles_of

Positions = NDArray[np.intp]
# The serial number of 1970-01-01. A column of smaller numbers counts from some other day.
LEAST_LAST_SERIAL = 25_569


@dataclass(frozen=True)
class Dates:
    """A day (or NaT) and a time of day for each row. `swapped` marks the repaired rows."""

    days: Days
    clock: NDArray[np.int32]
    swapped: NDArray[np.bool_]
    order: str
    description: str
    meaning: DateMeaning


def read_dates(
    sheet: Sheet,
    column: int,
    options: ReadOptions,
    one_asset: Positions | None = None,
    like: Dates | None = None,
) -> Dates:
    """Read a column, judging by the rows of `one_asset`, or else following the column `like`."""
    codes, distinct = sheet.coded(column)
    limits.within(len(distinct), limits.DISTINCT_DATES, "different dates (is it intraday data?)")
    texts: list[str] = distinct.to_pylist()
    order = order_of(options.date_format) if options.date_format else None
    has_day = "d" in (options.date_format or "").lower()
    found, form = _stamps(texts, order if has_day else None, sheet.epoch)
    script = "".join(sheet.headers[:50]) + "".join(texts[:5])
    readings = interpretations(found, order, script)
    is_stamp = np.array([stamp is not None for stamp in found], bool)
    impossible = (is_stamp & np.isnat(readings[0].days))[codes]
    if impossible.any():
        raise InputError(
            f"{sheet.place(column, impossible.argmax())}, which is no date when read as "
            f"{ORDER_NAMES[readings[0].order]}. Correct it, or give the order with "
            f"{setting('date_format', '%d/%m/%Y')}."
        )
    sequence = codes if one_asset is None else codes[one_asset]
    sequence = sequence[is_stamp[sequence]]
    if len(readings) > 1:
        readings = [found for found in readings if like and found.order == like.order] or plausible(
            readings, sequence
        )
    if len(readings) > 1 and not any(stamp and stamp.has_month_name for stamp in found):
        raise _ambiguous(sheet, column, codes, readings)
    chosen = readings[0]
    days = chosen.days
    if order is None and like is None and out_of_order(days[sequence]) > 1:
        turned = day_and_month_swapped(days)
        days = days if out_of_order(turned[sequence]) else turned
    clock = np.array([stamp.clock if stamp else 0 for stamp in found], np.int32)[codes]
    description = form or ", with ".join(filter(None, (ORDER_NAMES[chosen.order], chosen.era)))
    swapped = (is_stamp & (days != chosen.days))[codes]
    sides: tuple[Literal["start", "end"], ...] = ("start", "end")
    said = next((side for side in sides if side in roles_of(sheet.headers[column])), None)
    months = min((stamp.months for stamp in found if stamp), default=0)
    are_ranges = any(stamp.is_end for stamp in found if stamp)
    meaning = DateMeaning("end" if are_ranges else options.dated or said, months)
    clock = clock + _times(sheet, time_column(sheet, column))
    return Dates(days[codes], clock, swapped, chosen.order, description, meaning)


def holds_dates(sheet: Sheet, column: int) -> bool:
    """Whether a column's first filled cells are dates, whatever its header."""
    cells = sheet.columns[column]
    if pa.types.is_temporal(cells.type):
        return True
    if is_blank(cells[:9]).any():
        cells = cells.filter(~is_blank(cells))
    first = cells[:9].cast(pa.string()).to_pylist()
    if first and all(stamps.written_date(text) for text in first):
        return True
    if roles_of(sheet.headers[column]).get("date", 2) < 2:
        return bool(first) and all(map(stamps.is_date_number, first))
    # Some prices and volumes look like numbered dates, but do not keep their pace to the end.
    if len(first) < 9 or min(map(len, first)) < 5 or not stamps.run_of_date_numbers(first):
        return False
    numbers = numbers_or_gaps(sheet, column, ".")
    steps = np.diff(numbers[~np.isnan(numbers)]).round(2)
    return bool(len(steps) and np.median(steps) and (steps == np.median(steps)).mean() > 0.3)


def undated_rows(sheet: Sheet, column: int, dates: Dates, values: list[int]) -> list[Note]:
    """Skip titles, blank rows and footers. A row of data with no readable date is an error."""
    is_dated = ~np.isnat(dates.days)
    if not is_dated.any():
        raise InputError(
            f"{sheet.place(column, 0)}, which is no date. Name the column of dates with "
            f"{column_setting('date')}, or its order with {setting('date_format', '%d%m%Y')}."
        )
    if spilled := [position for position in sheet.spilled if is_dated[position]]:
        raise InputError(
            f"row {sheet.row_number(spilled[0])} has more cells than the header. If its numbers "
            "hold the separator, export it again with quotes or without thousands marks."
        )
    last = np.flatnonzero(is_dated)[-1]
    undated = np.flatnonzero(~is_dated)
    is_empty = np.all([is_blank(sheet.columns[at].take(undated)) for at in (column, *values)], 0)
    for position in undated[~is_empty]:
        _refuse_lost_data(sheet, column, values, position, is_footer=position > last)
    # Rows such as "Ticker,AAPL,MSFT" belong to the header. All others above the data are counted.
    header_rows = sum(
        bool(roles_of(row[0])) and not any(map(UNIT.fullmatch, row[1:9]))
        for row in sheet.header.beside
    )
    titles = max(0, sheet.header.start - header_rows - bool(sheet.header.names))
    if not len(undated) and not titles:
        return []
    count = titles + len(undated)
    return [
        Note(
            "skipped-rows",
            f"Skipped {counted(count, 'row')} with no date, such as titles, blank rows or footers.",
            count,
            all_cases(f"row {sheet.row_number(position)}" for position in undated),
        )
    ]


def _refuse_lost_data(
    sheet: Sheet, column: int, values: list[int], position: np.intp, *, is_footer: bool
) -> None:
    text = sheet.cell(column, position)
    cells = [sheet.cell(at, position) for at in values]
    if any(map(is_figure, cells)):
        if not is_footer or re.match(r"\W*\d+\D{1,5}\d|\w{3,9}\W+\d+\W+\d+$", text):
            raise InputError(
                f"{sheet.place(column, position)}, which is no date, though the row has values. "
                "Correct the date or delete the row."
            )
    elif not is_footer and sheet.header.names and "date" in roles_of(text) and any(cells):
        headers = sheet.headers
        if [cell.casefold() for cell in cells] != [headers[at].casefold() for at in values]:
            raise InputError(
                f"row {sheet.row_number(position)} starts a second table with other columns. "
                "Put each table in a file of its own."
            )


def _stamps(
    texts: list[str], order: str | None, epoch: datetime
) -> tuple[list[stamps.Stamp | None], str]:
    """Plain numbers are dates of a kind that only the whole column shows."""
    written = [stamps.written_date(text) for text in texts]
    numbers = [stamps.as_number(text) for text in texts]
    sizes = [abs(number) for number in numbers if number is not None]
    if not sizes or (order is None and all(written[i] for i, n in enumerate(numbers) if n)):
        return written, ""
    size = float(np.median(sizes))

    def filled(others: list[stamps.Stamp | None]) -> list[stamps.Stamp | None]:
        return [
            stamp if number is None else other
            for stamp, number, other in zip(written, numbers, others, strict=True)
        ]

    if size >= 1e8:
        seconds = _unix_seconds(numbers)
        moments = [None if n is None else stamps.since(stamps.UNIX_EPOCH, n) for n in seconds]
        return filled(moments), "unix times"
    if max(sizes) >= LEAST_LAST_SERIAL and max(sizes) < 80_000:
        serials = [None if n is None else stamps.since(epoch, n * 86_400) for n in numbers]
        return filled(serials), "spreadsheet serial numbers"
    if order:
        return filled([stamps.run_together(text, order) for text in texts]), ""
    return [
        stamp or stamps.year_or_month(text) for stamp, text in zip(written, texts, strict=True)
    ], ""


def _unix_seconds(numbers: list[float | None]) -> list[float | None]:
    """Each number's size shows its unit, which may change midway. Near 1970 the largest's does."""

    def unit_of(number: float) -> float:
        return next((unit for unit in (1, 1e-3, 1e-6) if abs(number) * unit < 1e10), 1e-9)

    unit = min(unit_of(number or 0) for number in numbers)
    passes_1970 = any(1e7 < abs(number or 0) * unit < 1e8 for number in numbers)
    return [number and number * (unit if passes_1970 else unit_of(number)) for number in numbers]


def time_column(sheet: Sheet, date_column: int) -> int | None:
    """MetaTrader and Stooq keep the time of day in a column of its own."""
    named = best_named(sheet.headers, "time")
    form = r"\d\d?:\d\d.{0,9}|\d{6}" if named else r"\d\d?:\d\d.{0,9}"
    columns = named if sheet.header.names else range(date_column + 1, len(sheet.columns))[:1]
    found = (at for at in columns if at != date_column and re.fullmatch(form, sheet.cell(at, 0)))
    return next(found, None)


def _times(sheet: Sheet, column: int | None) -> NDArray[np.int32]:
    if column is None:
        return np.zeros(1, np.int32)
    codes, distinct = sheet.coded(column)
    texts = (re.sub(r"^(\d\d?)(\d\d)(\d\d)$", r"\1:\2:\3", t) for t in distinct.to_pylist())
    return np.array([stamps.split_clock(text)[1] for text in texts], np.int32)[codes]


def _ambiguous(
    sheet: Sheet, column: int, codes: NDArray[np.int32], readings: list[Interpretation]
) -> InputError:
    first, second = readings[:2]
    position = ((first.days != second.days) & ~np.isnat(first.days))[codes].argmax()
    choices = (
        f"for {reading.days[codes[position]]}, pass "
        + setting("date_format", "/".join(f"%{part}" for part in reading.order.replace("y", "Y")))
        for reading in readings
    )
    return InputError(
        f"{sheet.place(column, position)}, and the other dates do not show which part is the "
        f"day: {'; '.join(choices)}."
    )
