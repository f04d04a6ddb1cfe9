"""Files of somebody else's calls: a date and a call, perhaps for several callers and tickers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Floats
from updown.data.asset_names import AssetFinder
from updown.data.assets import ReadOptions
from updown.data.call_records import EMPTY, CallFile, CallOptions, CallRecord
from updown.data.errors import InputError
from updown.data.notes import Note
from updown.data.reading import call_columns, call_owners, call_rows, call_values
from updown.data.reading.call_owners import Part
from updown.data.reading.call_times import CallTimes, read_times, refuse_later_than
from updown.data.reading.call_values import IN_A_STUDY, CallValues, Cells
from updown.data.reading.call_words import Vocabulary
from updown.data.reading.dates import undated_rows
from updown.data.reading.files import opened
from updown.data.reading.layout import AssetColumns, date_column, is_counter, one_column
from updown.data.reading.remarks import listed, quoted
from updown.data.reading.rows import known_by, unused_columns
from updown.data.reading.sheet import Sheet

# So many repeated dates, if a column tells all of them apart, are several records and no slip.
MIXED_SHARE = 0.3


def read_calls(
    path: Path,
    options: ReadOptions,
    said: CallOptions,
    assets: AssetFinder,
    as_of: date | None = None,
    latest: date = date.max,
) -> CallFile:
    """Each caller's record on each of the `assets`, as it stood on `as_of`.

    Besides the usual roles, `options.columns` may name the `call` column, and a `caller` column
    of names. A call that is dated after `latest` is refused.
    """
    roles = dict(options.columns)
    call_header, caller_header = roles.pop("call", None), roles.pop("caller", None)
    options = replace(options, columns=roles)
    with opened(path, options) as sheet:
        dated_by = date_column(sheet, options)
        named = None if call_header is None else one_column(sheet, call_header, "columns.call")
        cells = _cells(sheet, said, dated_by, named)
        others = [each for each in cells if each.at != named]
        whose = call_columns.caller_column(sheet, others, caller_header)
        others = [each for each in others if each.at != whose]
        ticker = call_columns.asset_column(sheet, options, dated_by, others, assets)
        parts = call_owners.parts_of(sheet, whose, ticker, assets)
        times = read_times(sheet, dated_by, options, max((part.rows for part in parts), key=len))
        refuse_later_than(latest, sheet, dated_by, times)
        others = [each for each in others if each.at not in (ticker, times.column)]
        columns = [each for each in cells if each.at == named]
        columns = columns or call_columns.call_columns(others, said, assets)
        skipped = undated_rows(sheet, dated_by, times.dates, [each.at for each in columns])
        is_dated = ~np.isnat(times.moments)
        values, used = _values(columns, others, is_dated, dated_by, options.decimal, said)
        _refuse_mixed_records([each for each in others if each.at not in used], times, parts)
        layout = AssetColumns("", dated_by, {str(at): at for at in used})
        unused = unused_columns(sheet, [layout], [ticker, whose, times.column])
        is_wanted = known_by(times.moments.astype("datetime64[D]"), as_of)
        parts = call_owners.in_columns(parts, {c.at: c.header for c in columns}, assets)
        parts = [replace(part, rows=part.rows[is_wanted[part.rows]]) for part in parts]
        parts = [part for part in parts if values[part.column].is_stated(part.rows).any()]
        if not parts:
            raise InputError(f"it holds no call{f' dated on or before {as_of}' if as_of else ''}.")
        parts = call_owners.with_assets(parts, assets)
        values = _reversed(sheet, values, parts, said.reversed, assets)
        notes = (*sheet.notes, *skipped, *unused)
        return replace(_call_file(sheet, times, values, parts, assets, notes), latest=latest)


def _cells(sheet: Sheet, said: CallOptions, dated_by: int, named: int | None) -> list[Cells]:
    """Every column but those of dates and of row numbers."""
    columns = [at for at in range(len(sheet.columns)) if at != dated_by]
    columns = [at for at in columns if at == named or not is_counter(sheet, at)]
    texts = [text for at in columns for text in sheet.coded(at)[1][:20].to_pylist()]
    vocabulary = Vocabulary(said.words, texts)
    return [call_values.cells_of(sheet, at, vocabulary) for at in columns]


def _values(
    columns: Sequence[Cells],
    others: Sequence[Cells],
    is_dated: Bools,
    dated_by: int,
    decimal: str | None,
    said: CallOptions,
) -> tuple[dict[int, CallValues], list[int]]:
    """Each column's calls, and every column that was used for them."""
    sheet = columns[0].rest
    for header, count in Counter(each.header for each in columns).items():
        if count > 1:
            one_column(sheet, header, "calls")
    numbers: dict[int, Floats] = {}
    for each in columns:
        is_lost = ~is_dated & ~np.isnan(each.side)
        if is_lost.any():
            place = sheet.place(dated_by, is_lost.argmax())
            raise InputError(f"{place}, which is no date, beside a call. Correct the date.")
        if each.are_numbers:
            numbers[each.at] = call_values.numbers_in(each, is_dated, dated_by, decimal)
    some_sign = any((each == -1).any() for each in numbers.values())
    values = {}
    for each in columns:
        if each.at in numbers:
            read = call_values.from_numbers(each, numbers[each.at], said, some_sign)
        else:
            read = call_values.from_words(each, is_dated)
        values[each.at] = call_values.facing_up(read, each.header, said.reversed)
    beside, first = call_columns.probability_column(others, columns), values[columns[0].at]
    if beside and np.isnan(first.probability).all() and np.isnan(first.target).all():
        stated = call_values.numbers_in(beside, is_dated, dated_by, decimal)
        stated = call_values.probabilities_in(beside, stated)
        if (chance := call_values.chance_of_up(stated, beside.header, first.side)) is not None:
            return {columns[0].at: replace(first, probability=chance)}, [*values, beside.at]
    return values, list(values)


def _refuse_mixed_records(unused: Sequence[Cells], times: CallTimes, parts: Sequence[Part]) -> None:
    """Several callers or assets under a header that is not known would cancel each other out."""
    part = max(parts, key=lambda each: len(each.rows))
    rows = part.rows[~np.isnat(times.moments[part.rows])]
    table = pd.DataFrame({"moment": times.moments[rows]})
    if not table.duplicated().mean() > MIXED_SHARE:
        return
    for each in unused:
        names = each.rest.coded(each.at)[0][rows]
        are_names = not each.are_numbers and 2 * len(np.unique(names)) <= len(rows)
        if are_names and not table.assign(name=names).duplicated().any():
            header = quoted(each.header)
            raise InputError(
                f"many dates repeat, and only the column {header} tells their rows apart. "
                f"{IN_A_STUDY} name it with columns = {{ caller = {header} }} or "
                f"columns = {{ ticker = {header} }}."
            )


def _reversed(
    sheet: Sheet,
    values: dict[int, CallValues],
    parts: Sequence[Part],
    is_reversed: bool | None,
    assets: AssetFinder,
) -> dict[int, CallValues]:
    """Apply the key `reversed`, or ask for it. To be bullish on bonds is to call yields down.

    Where such views are on prices as well as on yields, the key turns only those on yields.
    """
    on_yields = [
        part
        for part in parts
        if assets.is_yield(part.asset or "")
        and ("holding" in values[part.column].kinds or values[part.column].is_turned)
    ]
    if on_yields and is_reversed is None:
        raise InputError(
            f"the prices of {listed(sorted({part.asset or '' for part in on_yields}))} are yields, "
            f"and the column {quoted(sheet.headers[on_yields[0].column])} may speak of the bonds, "
            f"which move the other way. {IN_A_STUDY} set reversed = true if it does, and "
            "reversed = false if it speaks of the yield."
        )
    if not is_reversed:
        return values
    for at, each in values.items():
        if not np.isnan(each.target).all() or (each.is_turned and not on_yields):
            raise InputError(
                f"the column {quoted(sheet.headers[at])} is "
                f"{'turned round already, by its header' if each.is_turned else 'read as prices'}. "
                "Leave reversed out."
            )
    is_turned = {at: np.zeros(len(sheet), bool) for at in values}
    for part in on_yields or parts:
        is_turned[part.column][part.rows] = True
    return {
        at: replace(
            each.opposite(is_turned[at]),
            taken_as=each.taken_as and f"the reverse of {each.taken_as}",
        )
        for at, each in values.items()
    }


def _call_file(
    sheet: Sheet,
    times: CallTimes,
    values: dict[int, CallValues],
    parts: Sequence[Part],
    assets: AssetFinder,
    notes: tuple[Note, ...],
) -> CallFile:
    meanings, readings = [], {}
    for at, each in values.items():
        if rows := [part.rows for part in parts if part.column == at and part.asset]:
            own = call_rows.meanings_of(sheet, at, each, np.concatenate(rows))
            readings[at] = call_rows.reading_note(sheet.headers[at], each.taken_as, own)
            meanings += own
    records, unpriced = [], Counter[str]()
    for part in sorted(parts, key=lambda each: (each.column, each.caller, each.ticker)):
        asset = assets.assets.get(part.asset or "")
        calls, more = call_rows.in_order(times, values[part.column], part.rows, asset)
        if part.asset is None:
            unpriced[part.ticker] += int((calls["call"] != EMPTY).sum())
        else:
            own_notes = (readings[part.column], *notes, *more)
            records.append(CallRecord(part.caller, part.asset, calls, own_notes))
    return CallFile(records, meanings, (*readings.values(), *notes), dict(sorted(unpriced.items())))
