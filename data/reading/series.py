"""Outside series: plain values with a lag, or ALFRED-style vintages, wide or long."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from updown.data.arrays import Days, Floats
from updown.data.assets import OutsideSeries, ReadOptions
from updown.data.errors import InputError
from updown.data.notes import Note, counted
from updown.data.reading.dates import read_dates
from updown.data.reading.files import opened
from updown.data.reading.layout import (
    AssetColumns,
    date_column,
    given_column,
    price_layout,
    ticker_column,
    value_columns,
)
from updown.data.reading.names import best_named
from updown.data.reading.periods import frequency_of, observation_ends
from updown.data.reading.remarks import column_setting, listed, quoted, remark
from updown.data.reading.rows import (
    AssetRows,
    Body,
    date_index,
    evening_note,
    known_by,
    oldest_first,
    on_trading_dates,
    read_body,
    without_filled,
    without_repeats,
)
from updown.data.reading.sheet import Sheet

_VINTAGE_HEADER = re.compile(r"(?:(.*)[_ .-])?((?:19|20)\d\d)([-_/.]?)(\d\d)\3(\d\d)(?:T00:00:00)?")


class VintageFile(InputError):
    """A file of vintages was given where prices were expected."""


def refuse_vintages(sheet: Sheet) -> None:
    if _wide_vintages(sheet) or (
        best_named(sheet.headers, "vintage") and not best_named(sheet.headers, "open")
    ):
        raise VintageFile(
            "it holds the vintages of an outside series, not prices. "
            "List it under [[series]] in a study."
        )


def read_series(
    path: Path,
    options: ReadOptions,
    *,
    lag_days: int | None,
    before_close: bool,
    as_of: date | None,
) -> OutsideSeries:
    """Read a series as releases. A value is usable after its publication date.

    | period  | published  | usable from | with before_close |
    | January | 5 February | 6 February  | 5 February        |
    """
    with opened(path, options) as sheet:
        dates = date_column(sheet, options)
        vintage = _vintage_column(sheet, options)
        wide = _chosen_vintages(sheet, options)
        roles = {sheet.headers[at]: at for at in wide} or {
            "value": _value_column(sheet, options, dates)
        }
        layout = AssetColumns("", dates, roles)
        body = read_body(sheet, options, [layout], ticker_column(sheet, options, dates))
        if len(body.tickers) > 1:
            raise InputError(
                f"it holds several series: {listed(list(body.tickers))}. Export one to a file."
            )
        ((_, rows),) = body.assets([layout])
        if not any(np.isfinite(column).any() for column in rows.values.values()):
            raise InputError("no row has a value. Export it again.")
        published = None
        if wide:
            rows, published = _stacked(rows, list(wide.values()))
        elif vintage is not None:
            published = _publication_dates(sheet, options, body, dates, vintage, rows)
        wait = 0 if before_close else 1
        # One vintage is just the series on the day that it was downloaded.
        if published is not None and (lag_days is None or len(np.unique(published)) > 1):
            releases, notes = _from_vintages(rows, published, lag_days, wait, as_of)
        else:
            releases, notes = _from_lag(rows, lag_days, wait, as_of)
            published = None
    return OutsideSeries(
        options.name or path.stem, releases, published is not None, (*body.notes, *notes)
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


def _chosen_vintages(sheet: Sheet, options: ReadOptions) -> dict[int, np.datetime64]:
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


def _vintage_column(sheet: Sheet, options: ReadOptions) -> int | None:
    given = given_column(sheet, options, "vintage")
    return next(iter(best_named(sheet.headers, "vintage")), None) if given is None else given


def _value_column(sheet: Sheet, options: ReadOptions, dates: int) -> int:
    """A price file gives its plain close: an adjusted one is restated at every dividend."""
    headers = sheet.headers
    if not {"value", "close"} & set(options.columns) and not best_named(headers, "close"):
        skipped = (dates, _vintage_column(sheet, options))
        fields = ["" if at in skipped else header for at, header in enumerate(headers)]
        columns = (
            value_columns(sheet, fields)
            or best_named(tuple(fields), "return")
            or best_named(tuple(fields), "volume")
            or best_named(tuple(fields), "other")
        )
        if len(columns) == 1 and not best_named(headers, "adjusted"):
            return columns[0]
    layouts = price_layout(sheet, options, dates, None)
    if len(layouts) > 1:
        raise InputError(
            f"it holds several series: {listed([layout.name for layout in layouts])}. "
            f"Choose one with {column_setting('value')}."
        )
    if layouts[0].date_column != dates:
        raise InputError("it has several columns of dates. Export one series to a file.")
    return layouts[0].roles.get("close", layouts[0].roles.get("adjusted", dates))


def _stacked(rows: AssetRows, vintages: list[np.datetime64]) -> tuple[AssetRows, Days]:
    """One row for each filled cell of a wide file."""
    grid = np.array(list(rows.values.values()))
    vintage, row = np.nonzero(~np.isnan(grid))
    stacked = replace(replace(rows, values={})[row], values={"value": grid[vintage, row]})
    return stacked, np.array(vintages)[vintage]


def _publication_dates(
    sheet: Sheet, options: ReadOptions, body: Body, dates: int, column: int, rows: AssetRows
) -> Days:
    positions = rows.numbers - sheet.row_number(0)
    days = read_dates(sheet, column, options, like=body.dates[dates]).days[positions]
    is_unread = np.isnat(days) & ~np.isnan(rows.values["value"])
    if is_unread.any():
        raise InputError(
            f"{sheet.place(column, positions[is_unread.argmax()])}, which is no date. "
            "Give every value the date on which it was published."
        )
    return days


def _from_vintages(
    rows: AssetRows, published: Days, lag_days: int | None, wait: int, as_of: date | None
) -> tuple[pd.DataFrame, list[Note]]:
    ends, _ = observation_ends(rows.days, rows.meaning)
    order = np.lexsort((published, ends))
    order = order[~np.isnan(rows.values["value"][order])]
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
    usable = (published if lag_days is None else np.maximum(published, ends + lag_days)) + wait
    is_kept = np.append(True, ~is_same_period | is_changed) & known_by(usable, as_of)
    notes = []
    if is_kept.any():
        message = (
            f"Each date sees the series as published by then. Its first vintage is from "
            f"{published[is_kept].min()}, so it has no value before that."
        )
        notes.append(Note("vintages", message, len(np.unique(published[is_kept]))))
    return _releases(ends[is_kept], usable[is_kept], values[is_kept]), notes


def _from_lag(
    rows: AssetRows, lag_days: int | None, wait: int, as_of: date | None
) -> tuple[pd.DataFrame, list[Note]]:
    if lag_days is None:
        raise InputError(
            "nothing says when its values were published, and no lag is safe for every series. "
            "Under [[series]], set lag_days to the days from a period's end to its publication, "
            "or export the series with its vintages."
        )
    if len(np.unique(rows.days)) < 2:
        raise InputError(
            "it has one date only, which cannot show how long a period is. Export more."
        )
    rows, is_moved, _ = on_trading_dates(rows, rows.values["value"])
    ends, is_doubted = observation_ends(rows.days, rows.meaning)
    is_daily = frequency_of(rows.days) == "daily"
    is_known = known_by(ends + lag_days + wait, as_of)
    is_empty = np.isnan(rows.values["value"])
    notes = evening_note(rows.days[is_known & is_moved])
    notes += remark(
        "no-value", "Left out {rows} with no value.", np.sort(rows.days[is_known & is_empty])
    )
    rows, sorting = oldest_first(replace(rows, days=ends)[is_known & ~is_empty])
    rows, repeats = without_repeats(rows, ["value"], lambda _: "values", ends[~is_empty].max())
    message = (
        f"Each value is taken as published {counted(lag_days, 'day')} after its period's end, and "
        f"is used from {'the day after' if wait else 'that day'}."
    )
    notes += [*sorting, *repeats, Note("publication-lag", message)]
    if is_daily:
        rows, filling = without_filled(rows, "value")
        notes += filling
    if is_doubted:
        message = (
            "The series does not show whether a date starts a period or is the day of its value. "
            "So that none is seen early, each is taken as a start. If the dates are the values' "
            'own days, set dated = "end".'
        )
        notes.append(Note("dates-in-doubt", message, len(rows)))
    return _releases(rows.days, rows.days + lag_days + wait, rows.values["value"]), notes


def _releases(periods: Days, usable: Days, values: Floats) -> pd.DataFrame:
    columns = {"period": date_index(periods), "usable_from": date_index(usable), "value": values}
    return pd.DataFrame(columns).sort_values(["usable_from", "period"], ignore_index=True)
