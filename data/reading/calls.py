"""Files of somebody else's calls: a date and a call, perhaps for several callers and tickers."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Days
from updown.data.assets import ReadOptions
from updown.data.call_records import DOWN, EMPTY, NEUTRAL, UP, CallRecord, NumberMeaning
from updown.data.errors import InputError
from updown.data.notes import Note
from updown.data.reading import call_values, limits
from updown.data.reading.call_values import CallValues
from updown.data.reading.dates import Dates, Positions, read_dates, time_column, undated_rows
from updown.data.reading.files import opened
from updown.data.reading.layout import (
    AssetColumns,
    date_column,
    is_counter,
    one_column,
    rows_by_ticker,
    ticker_column,
)
from updown.data.reading.numbers import holds_numbers, is_blank, read_numbers
from updown.data.reading.remarks import listed, quoted
from updown.data.reading.rows import (
    AssetRows,
    date_index,
    known_by,
    oldest_first,
    unused_columns,
    without_repeats,
)
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import folded, roles_of
from updown.data.spacing import month_ends

MOST_RECORDS = 20_000
# Headers of a column that says whose call a row is.
CALLER_HEADERS = frozenset({"caller", "analyst", "manager", "forecaster", "strategist", "vendor"})
# Words in the headers of columns that come beside calls, and are none themselves.
BESIDE_CALLS = (
    "actual", "outcome", "result", "realised", "realized", "correct", "hitrate", "accuracy",
    "confidence", "conviction", "target", "stoploss", "weight", "pnl", "profit", "horizon",
    "comment",
)  # fmt: skip
BESIDE_CALLS_EXACTLY = frozenset({"hit", "right", "win", "size", "stop", "entry", "exit", "label"})
MARKET_ROLES = frozenset({"open", "high", "low", "close", "adjusted", "volume", "return", "other"})


def read_calls(
    path: Path,
    options: ReadOptions,
    numbers: NumberMeaning | None = None,
    as_of: date | None = None,
) -> list[CallRecord]:
    """Each caller's record for each ticker, as it stood on `as_of`.

    Besides the usual roles, `options.columns` may name the `call` column, and a `caller` column
    of names. `numbers` says what a column of numbers holds, where the column cannot show it.
    """
    roles = dict(options.columns)
    call_header, caller_header = roles.pop("call", None), roles.pop("caller", None)
    options = replace(options, columns=roles)
    with opened(path, options) as sheet:
        dated_by = date_column(sheet, options)
        whose = _caller_column(sheet, caller_header)
        ticker = ticker_column(sheet, options, dated_by)
        ticker = None if ticker == whose else ticker
        if call_header is None:
            columns = _call_columns(sheet, {dated_by, ticker, whose, time_column(sheet, dated_by)})
        else:
            columns = [one_column(sheet, call_header, "columns.call")]
        parts = list(_parts(sheet, whose, ticker))
        limits.within(len(parts) * len(columns), MOST_RECORDS, "records of a caller on an asset")
        dates = read_dates(sheet, dated_by, options, max((rows for *_, rows in parts), key=len))
        used = AssetColumns("", dated_by, {str(at): at for at in columns})
        notes = [
            *sheet.notes,
            *undated_rows(sheet, dated_by, dates, columns),
            *unused_columns(sheet, [used], [ticker, whose]),
        ]
        days = _days(dates)
        values = _values(sheet, columns, ~np.isnat(days), dated_by, options, numbers)
        records = []
        for at in columns:
            header = sheet.headers[at] if len(columns) > 1 else ""
            taken = Note(
                "calls-read", f"Read {quoted(sheet.headers[at])} as {values[at].taken_as}."
            )
            for caller, name, rows in parts:
                rows = rows[known_by(days[rows], as_of)]
                calls, more = _in_order(sheet, dates, days, values[at], rows)
                if (calls["call"] != EMPTY).any():
                    both = " ".join(filter(None, (caller, header)))
                    records.append(CallRecord(both, name, calls, (taken, *notes, *more)))
        if not records:
            raise InputError(f"it holds no call{f' dated on or before {as_of}' if as_of else ''}.")
        return records


def _caller_column(sheet: Sheet, header: str | None) -> int | None:
    if header is not None:
        return one_column(sheet, header, "columns.caller")
    named = (at for at, text in enumerate(sheet.headers) if folded(text) in CALLER_HEADERS)
    return next((at for at in named if not _holds_calls(sheet, at)), None)


def _holds_calls(sheet: Sheet, column: int) -> bool:
    """Whether most of a column's filled cells are words for a call, or numbers."""
    filled = int((~is_blank(sheet.columns[column])).sum())
    sides = call_values.sides_of_words(sheet, column)
    if 2 * np.count_nonzero(~np.isnan(sides)) > filled:
        return True
    return filled > 0 and holds_numbers(call_values.without_words(sheet, column, sides), column)


def _is_beside_calls(header: str) -> bool:
    name = folded(header)
    is_named = name in BESIDE_CALLS_EXACTLY or any(word in name for word in BESIDE_CALLS)
    return is_named or bool(MARKET_ROLES & roles_of(header).keys())


def _call_columns(sheet: Sheet, taken: set[int | None]) -> list[int]:
    """Every column that holds calls. What came of them, or how sure they were, is left out."""
    others = [at for at in range(len(sheet.columns)) if at not in taken]
    others = [at for at in others if not is_counter(sheet, at)]
    possible = [at for at in others if _holds_calls(sheet, at)]
    columns = [at for at in possible if not _is_beside_calls(sheet.headers[at])]
    if not columns and len(others) == 1:
        return others
    names = [sheet.headers[at] for at in columns]
    if not columns:
        raise InputError(
            f"none of its columns, {listed(sheet.headers)}, holds calls such as up and down, 1 and "
            "0, or probabilities. Name one under [[calls]] in a study: "
            'columns = { call = "HEADER" }.'
        )
    if len(set(names)) < len(names):
        one_column(sheet, next(name for name in names if names.count(name) > 1), "calls")
    return columns


def _parts(
    sheet: Sheet, whose: int | None, ticker: int | None
) -> Iterator[tuple[str, str, Positions]]:
    """The rows of each caller and ticker, in the file's order."""
    tickers = rows_by_ticker(sheet, ticker)
    names, numbers = list(tickers), np.zeros(len(sheet), dtype=np.intp)
    for number, rows in enumerate(tickers.values()):
        numbers[rows] = number
    for caller, rows in rows_by_ticker(sheet, whose).items():
        by_ticker = rows[np.argsort(numbers[rows], kind="stable")]
        for own in np.split(by_ticker, np.flatnonzero(np.diff(numbers[by_ticker])) + 1):
            yield caller, names[numbers[own[0]]], own


def _days(dates: Dates) -> Days:
    """A date that names only a month, quarter or year is its last day, which cannot leak."""
    months = dates.meaning.months
    return month_ends(dates.days, months - 1) if months else dates.days


def _values(
    sheet: Sheet,
    columns: list[int],
    is_dated: Bools,
    dated_by: int,
    options: ReadOptions,
    given: NumberMeaning | None,
) -> dict[int, CallValues]:
    """Each column's calls. A column of numbers may use a word for no call."""
    values, neutral = {}, {}
    for at in columns:
        sides = call_values.sides_of_words(sheet, at)
        is_lost = ~is_dated & ~np.isnan(sides)
        if is_lost.any():
            place = sheet.place(dated_by, is_lost.argmax())
            raise InputError(f"{place}, which is no date, beside a call. Correct the date.")
        bare = call_values.without_words(sheet, at, sides)
        if (np.abs(sides) == 1).any() or not holds_numbers(bare, at):
            call_values.refuse_other_words(sheet, at, sides, is_dated)
            values[at] = call_values.from_words(sides)
        else:
            sheet, neutral[at] = bare, sides == 0
    numbers, _ = read_numbers(sheet, dict.fromkeys(neutral, is_dated), [dated_by], options.decimal)
    some_sign = any((each == -1).any() for each in numbers.values())
    for at, each in numbers.items():
        read = call_values.from_numbers(
            sheet, at, np.where(is_dated, each, np.nan), given, some_sign
        )
        values[at] = replace(read, side=np.where(neutral[at], 0.0, read.side))
    return values


def _in_order(
    sheet: Sheet, dates: Dates, days: Days, values: CallValues, at: Positions
) -> tuple[pd.DataFrame, list[Note]]:
    """The calls in the rows `at`, oldest first and one for each date."""
    columns = {"calls": values.side[at], "probabilities": values.probability[at]}
    numbers = at + sheet.row_number(0)
    rows = AssetRows(
        days[at], dates.clock[at], numbers, dates.swapped[at], columns, dates.meaning, ""
    )
    rows, notes = oldest_first(rows)
    rows, repeats = without_repeats(rows, list(columns), str, None)
    side = rows.values["calls"]
    words = np.select([side > 0, side < 0, side == 0], [UP, DOWN, NEUTRAL], EMPTY)
    calls = {"call": words, "probability": rows.values["probabilities"]}
    return pd.DataFrame(calls, date_index(rows.days)), notes + repeats
