"""Files that say when each value was published, in ALFRED's wide and long layouts."""

import re
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from updown.data.arrays import DAY, Days, Floats
from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.notes import Note
from updown.data.reading.dates import Dates, read_dates
from updown.data.reading.layout import given_column
from updown.data.reading.periods import observation_ends
from updown.data.reading.remarks import column_setting, listed, quoted, remark
from updown.data.reading.rows import AssetRows, date_index, known_by
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import best_named

_VINTAGE_HEADER = re.compile(r"(?:(.*)[_ .-])?((?:19|20)\d\d)([-_/.]?)(\d\d)\3(\d\d)(?:T00:00:00)?")


class VintageFile(InputError):
    """A file of vintages was given where prices were expected."""


def refuse_vintages(sheet: Sheet) -> None:
    """A file of vintages read as prices would make an asset of each vintage."""
    if _wide_vintages(sheet) or (
        best_named(sheet.headers, "vintage") and not best_named(sheet.headers, "open")
    ):
        raise VintageFile(
            "it holds the vintages of an outside series, not prices. "
            "List it under [[series]] in a study."
        )


def _wide_vintages(sheet: Sheet) -> dict[int, tuple[str, np.datetime64]]:
    """The columns headed like PAYEMS_20210205, with their series and date."""
    found: dict[int, tuple[str, np.datetime64]] = {}
    for column, header in enumerate(sheet.headers):
        if parts := _VINTAGE_HEADER.fullmatch(header):
            try:
                day = date(int(parts[2]), int(parts[4]), int(parts[5]))
            except ValueError:
                raise InputError(
                    f"the column {quoted(header)} ends in no real date. Correct it."
                ) from None
            found[column] = (parts[1] or "", np.datetime64(day, "D"))
    return found


def chosen_vintages(sheet: Sheet, options: ReadOptions) -> dict[int, np.datetime64]:
    """The date of each vintage column of the wanted series. Empty if the file is not wide."""
    found = _wide_vintages(sheet)
    names = sorted({name for name, _ in found.values()})
    wanted = options.columns.get("value", options.columns.get("close"))
    if wanted is not None:
        found = {at: item for at, item in found.items() if wanted in (item[0], sheet.headers[at])}
    elif len(names) > 1:
        raise InputError(
            f"it holds vintages of several series: {listed(names)}. "
            f"Choose one with {column_setting('value')}."
        )
    headers = [sheet.headers[at] for at in found]
    if len(set(headers)) < len(headers):
        raise InputError("two columns have the same vintage date. Delete one of them.")
    return {column: day for column, (_, day) in found.items()}


def vintage_column(sheet: Sheet, options: ReadOptions) -> int | None:
    """The column of publication dates in a long file."""
    given = given_column(sheet, options, "vintage")
    return next(iter(best_named(sheet.headers, "vintage")), None) if given is None else given


def stacked(rows: AssetRows, vintages: list[np.datetime64]) -> tuple[AssetRows, Days]:
    """One row for each filled cell of a wide file, and for each that a later vintage emptied."""
    order = np.argsort(vintages)
    grid = np.array(list(rows.values.values()))[order]
    is_row = ~np.isnan(grid)
    is_emptied = is_row[:-1] & ~is_row[1:] & is_row[1:].any(axis=1, keepdims=True)
    # In ALFRED's export of new and revised values only, an empty cell means "unchanged".
    if 2 * is_emptied.sum() <= is_row[:-1].sum():
        is_row[1:] |= is_emptied
    vintage, row = np.nonzero(is_row)
    cells = replace(replace(rows, values={})[row], values={"value": grid[vintage, row]})
    return cells, np.array(vintages)[order][vintage]


def with_withdrawals(
    sheet: Sheet, options: ReadOptions, like: Dates, rows: AssetRows, published: Days
) -> tuple[AssetRows, Days]:
    """Add a row with no value on the day after each `realtime_end` that nothing follows."""
    for column in best_named(sheet.headers, "withdrawn")[:1]:
        texts = sheet.columns[column].cast(pa.string()).fill_null("")
        texts = pc.if_else(pc.match_substring(texts, "9999"), "", texts)
        ends = read_dates(sheet.with_column(column, texts), column, options, like=like).days
        ends = ends[rows.numbers - sheet.row_number(0)]
        # Values that still stand end in 9999, or else on the day of the download.
        has_ended = ~np.isnat(ends) if np.isnat(ends).any() else ends < ends.max()
        starts = set(zip(rows.days.tolist(), published.tolist(), strict=True))
        follows = zip(rows.days.tolist(), (ends + DAY).tolist(), strict=True)
        (gone,) = np.nonzero(has_ended & np.array([pair not in starts for pair in follows]))
        # In an export of first releases, most values end because they were revised.
        if 2 * len(gone) <= len(rows):
            more = rows[np.append(np.arange(len(rows)), gone)]
            more.values["value"][len(rows) :] = np.nan
            return more, np.append(published, ends[gone] + DAY)
    return rows, published


def publication_dates(
    sheet: Sheet, options: ReadOptions, like: Dates, column: int, rows: AssetRows
) -> Days:
    """The date in `column` for each of the rows."""
    positions = rows.numbers - sheet.row_number(0)
    days = read_dates(sheet, column, options, like=like).days[positions]
    is_unread = np.isnat(days) & ~np.isnan(rows.values["value"])
    if is_unread.any():
        raise InputError(
            f"{sheet.place(column, positions[is_unread.argmax()])}, which is no date. "
            "Give every value the date on which it was published."
        )
    return days


def from_vintages(
    rows: AssetRows, published: Days, lag_days: int | None, wait: int, as_of: date | None
) -> tuple[pd.DataFrame, list[Note]]:
    """The releases that change a period's value. A row with no value withdraws it."""
    ends, _ = observation_ends(rows.days, rows.meaning)
    order = np.lexsort((published, ends))
    has_value = ~np.isnan(rows.values["value"][order])
    follows_value = np.append(False, has_value[:-1] & (np.diff(ends[order]).astype(int) == 0))
    order = order[has_value | (follows_value & ~np.isnat(published[order]))]
    rows, published, ends = rows[order], published[order], ends[order]
    for at in np.flatnonzero(published < rows.days)[:1]:
        raise InputError(
            f"row {rows.numbers[at]} has a value for {rows.days[at]} that was published before "
            f"then, on {published[at]}. Delete forecasts, or correct the publication date."
        )
    values = rows.values["value"]
    is_same_period, is_changed = ends[1:] == ends[:-1], values[1:] != values[:-1]
    for at in np.flatnonzero(is_same_period & is_changed & (published[1:] == published[:-1]))[:1]:
        raise InputError(
            f"rows {rows.numbers[at]} and {rows.numbers[at + 1]} give different values for "
            f"{rows.days[at]} in the vintage of {published[at]}. Delete the wrong row."
        )
    usable = published if lag_days is None else np.maximum(published, ends + lag_days * DAY)
    usable = usable + wait * DAY
    is_kept = np.append(True, ~is_same_period | is_changed) & known_by(usable, as_of)
    notes = []
    if is_kept.any():
        message = (
            f"Each date sees the series as published by then. Its first vintage is from "
            f"{published[is_kept].min()}, so it has no value before that."
        )
        notes.append(Note("vintages", message, len(np.unique(published[is_kept]))))
    message = "A later vintage withdrew the value on {rows}. It is not used from then on."
    notes += remark("withdrawn", message, ends[is_kept & np.isnan(values)])
    return as_releases(ends[is_kept], usable[is_kept], values[is_kept]), notes


def as_releases(periods: Days, usable: Days, values: Floats) -> pd.DataFrame:
    """The `releases` of an OutsideSeries, in the order in which they became usable."""
    columns = {"period": date_index(periods), "usable_from": date_index(usable), "value": values}
    return pd.DataFrame(columns).sort_values(["usable_from", "period"], ignore_index=True)
