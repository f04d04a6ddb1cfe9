"""Outside series: plain values with a lag, or ALFRED-style vintages, wide or long."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from updown.data.arrays import DAY
from updown.data.assets import OutsideSeries, ReadOptions
from updown.data.errors import InputError
from updown.data.notes import Note, counted
from updown.data.reading.files import name_of, opened
from updown.data.reading.layout import AssetColumns, date_column, ticker_column
from updown.data.reading.periods import frequency_of, observation_ends
from updown.data.reading.price_layout import price_layout, value_columns
from updown.data.reading.remarks import column_setting, listed, remark
from updown.data.reading.rows import (
    AssetRows,
    check_all_counted,
    evening_note,
    known_by,
    oldest_first,
    on_trading_dates,
    read_body,
    unused_columns,
    without_filled,
    without_repeats,
)
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import FRENCH_RF, MARK_ROLES, best_named
from updown.data.reading.vintages import (
    as_releases,
    chosen_vintages,
    from_vintages,
    publication_dates,
    stacked,
    vintage_column,
    with_withdrawals,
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
        vintage = vintage_column(sheet, options)
        wide = chosen_vintages(sheet, options)
        if wide:
            layout = AssetColumns("", dates, {sheet.headers[at]: at for at in wide})
        else:
            layout = _value_column(sheet, options, dates)
        ticker = ticker_column(sheet, options, dates)
        body = read_body(sheet, options, [layout], ticker)
        if len(body.tickers) > 1:
            raise InputError(
                f"it holds several series: {listed(list(body.tickers))}. Export one to a file."
            )
        ((_, rows),) = body.assets([layout])
        if not any(np.isfinite(column).any() for column in rows.values.values()):
            raise InputError("no row has a value. Export it again.")
        published = None
        if wide:
            rows, published = stacked(rows, list(wide.values()))
        elif vintage is not None:
            published = publication_dates(sheet, options, body.dates[dates], vintage, rows)
            rows, published = with_withdrawals(sheet, options, body.dates[dates], rows, published)
        ended = best_named(sheet.headers, "withdrawn")
        unused = unused_columns(sheet, [layout], [ticker, vintage, *ended])
        wait = 0 if before_close else 1
        # One vintage is just the series on the day that it was downloaded.
        if published is not None and (lag_days is None or len(np.unique(published)) > 1):
            releases, notes = from_vintages(rows, published, lag_days, wait, as_of)
        else:
            releases, notes = _from_lag(rows, lag_days, wait, as_of)
            published = None
    return OutsideSeries(
        options.name or name_of(path),
        releases,
        published is not None,
        (*body.notes, *unused, *notes),
        _value_header(sheet, layout),
    )


def _value_header(sheet: Sheet, layout: AssetColumns) -> str:
    """Ken French's RF is told from other columns of that name by the factor beside it."""
    header = sheet.headers[layout.roles["value"]] if "value" in layout.roles else ""
    return FRENCH_RF if header == "RF" and "Mkt-RF" in sheet.headers else header


def _value_column(sheet: Sheet, options: ReadOptions, dates: int) -> AssetColumns:
    """A price file gives its plain close: an adjusted one is restated at every dividend."""
    headers = sheet.headers
    if not {"value", "close"} & set(options.columns) and not best_named(headers, "close"):
        skipped = (dates, vintage_column(sheet, options))
        fields = ["" if at in skipped else header for at, header in enumerate(headers)]
        columns = (
            value_columns(sheet, fields)
            or best_named(tuple(fields), "return")
            or best_named(tuple(fields), "volume")
            or [at for role in ("other", *MARK_ROLES) for at in best_named(tuple(fields), role)]
        )
        if len(columns) == 1 and not best_named(headers, "adjusted"):
            return AssetColumns("", dates, {"value": columns[0]})
    layouts = price_layout(sheet, replace(options, returns=None), dates, None)
    if len(layouts) > 1:
        raise InputError(
            f"it holds several series: {listed([layout.name for layout in layouts])}. "
            f"Choose one with {column_setting('value')}."
        )
    roles = layouts[0].roles
    column = roles["close" if "close" in roles else "adjusted"]
    return AssetColumns("", layouts[0].date_column, {"value": column})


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
    delay = (lag_days + wait) * DAY
    is_known = known_by(ends + delay, as_of)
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
    if is_daily and len(rows):
        rows, filling = without_filled(rows, "value")
        notes += filling
    check_all_counted(int(is_known.sum()), len(rows), notes)
    if is_doubted:
        message = (
            "The series does not show whether a date starts a period or is the day of its value. "
            "So that none is seen early, each is taken as a start. If the dates are the values' "
            'own days, set dated = "end".'
        )
        notes.append(Note("dates-in-doubt", message, len(rows)))
    return as_releases(rows.days, rows.days + delay, rows.values["value"]), notes
