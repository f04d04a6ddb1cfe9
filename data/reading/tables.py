"""Ready-made tables of features, a label and the date on which the label became known."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Floats
from updown.data.assets import ReadOptions, Table
from updown.data.errors import InputError
from updown.data.notes import Note, counted
from updown.data.reading.dates import read_dates
from updown.data.reading.layout import AssetColumns, is_counter, one_column
from updown.data.reading.numbers import holds_numbers, is_blank
from updown.data.reading.periods import refuse_intraday
from updown.data.reading.prices import FileExtent
from updown.data.reading.remarks import Unusable, listed, quoted, remark, setting
from updown.data.reading.rows import (
    AssetRows,
    Body,
    check_all_counted,
    date_index,
    gap_flag,
    known_by,
    need_frequency,
    oldest_first,
    read_body,
    unused_columns,
    without_repeats,
)
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import best_named

# Keys that no header has, since headers are trimmed.
LABEL, KNOWN_ON = " label", " known on"
WORDS = {"true": 1, "up": 1, "yes": 1, "false": 0, "down": 0, "no": 0}


def refuse_without_label(sheet: Sheet, options: ReadOptions) -> None:
    """A table read as prices would make assets of its features and its label."""
    if options.known_on is None and not best_named(sheet.headers, "known_on"):
        return
    labels = [header for at, header in enumerate(sheet.headers) if _is_two_valued(sheet, at)]
    raise InputError(
        "it is a ready-made table, since it has a known-on column. Name its label with "
        f"{setting('label', labels[-1] if labels else 'COLUMN')}."
    )


def read_table(
    sheet: Sheet, options: ReadOptions, label_name: str, dates: int, ticker: int | None
) -> tuple[Body, AssetColumns]:
    """Parse a table's features, label and known-on dates."""
    label = one_column(sheet, label_name, "label")
    known = _known_on_column(sheet, options)
    if len({dates, label, known}) < 3:
        raise InputError(
            "the date, the label and the known-on date must be three different columns."
        )
    others = [at for at in range(len(sheet.columns)) if at not in (dates, ticker, label, known)]
    others = [
        at for at in others if not is_counter(sheet, at) and not is_blank(sheet.columns[at]).all()
    ]
    numeric = [at for at in others if holds_numbers(sheet, at)]
    yes_or_no = [at for at in others if at not in numeric and _is_two_valued(sheet, at)]
    features = sorted(numeric + yes_or_no)
    names = [sheet.headers[at] for at in features]
    if not names:
        raise InputError(
            f"it has no column of numbers besides the label {quoted(label_name)}. Add features."
        )
    if len(set(names)) < len(names):
        one_column(sheet, next(name for name in names if names.count(name) > 1), "features")

    layout = AssetColumns("", dates, {sheet.headers[at]: at for at in numeric})
    body = read_body(sheet, options, [layout], ticker)
    is_dated = ~np.isnat(body.dates[dates].days)
    values = body.values | {at: _zeros_and_ones(sheet, at, is_dated) for at in [*yes_or_no, label]}
    roles = dict(zip(names, features, strict=True)) | {LABEL: label}
    understood = {"label column": listed([sheet.headers[label]]), "features": listed(names)}
    if known is not None:
        values[known] = _known_on(sheet, options, body, dates, known)
        roles[KNOWN_ON] = known
        understood["known-on column"] = listed([sheet.headers[known]])
    notes = body.notes + unused_columns(sheet, [AssetColumns("", dates, roles)], [ticker])
    body = replace(body, values=values, notes=notes, understood=body.understood | understood)
    return body, AssetColumns("", dates, roles)


def clean_table(
    name: str, rows: AssetRows, horizon: int | None, as_of: date | None
) -> tuple[Table, FileExtent]:
    """Turn one asset's rows into examples as they stood on `as_of`."""
    refuse_intraday(rows.days, rows.clock)
    frequency = need_frequency(rows.days)
    rows, notes = oldest_first(rows[known_by(rows.days, as_of)])
    if not len(rows):
        raise Unusable(f"no row is dated on or before {as_of}.")
    count = len(rows)
    rows, repeats = without_repeats(
        rows, list(rows.values), lambda key: f"values of {quoted(key.strip())}", None
    )
    notes += repeats
    check_all_counted(count, len(rows), notes)
    features = dict(rows.values)
    label = features.pop(LABEL)
    known = features.pop(KNOWN_ON, None)
    if known is None:
        ahead = min(horizon or 1, len(rows))
        known = np.append(rows.days[ahead:].astype(np.int64), np.full(ahead, np.nan))
        message = (
            "The table has no known-on column. Assumed that each label became known on the date "
            f"{counted(horizon or 1, 'row')} later."
        )
        notes.append(Note("assumed-known-on", message))
    known_on = np.where(
        np.isnan(known), np.datetime64("NaT", "D"), np.nan_to_num(known).astype("datetime64[D]")
    )
    is_known = ~np.isnan(label) & known_by(known_on, as_of)
    notes += remark(
        "unknown-label",
        "On {rows}, the label is empty or has no date by which it was known. It stays unknown.",
        rows.days[~is_known],
    )
    notes += remark(
        "missing-features",
        "A feature is missing on {rows}. Such gaps are filled from the past only.",
        rows.days[np.isnan(list(features.values())).any(axis=0)],
    )
    notes += gap_flag(rows.days, frequency, "The table's labels were taken as they are.")
    index = date_index(rows.days)
    table = Table(
        name,
        frequency,
        pd.DataFrame(features, index=index),
        pd.Series(label, index=index, name="label").where(is_known),
        pd.Series(date_index(known_on), index=index, name="known_on").where(is_known),
        tuple(notes),
    )
    return table, FileExtent(len(rows), str(rows.days[0]), None, str(rows.days[-1]), None)


def _known_on_column(sheet: Sheet, options: ReadOptions) -> int | None:
    if options.known_on is not None:
        return one_column(sheet, options.known_on, "known_on")
    if found := best_named(sheet.headers, "known_on"):
        return one_column(sheet, sheet.headers[found[0]], "known_on")
    if options.horizon is None:
        raise InputError(
            "it has no column 'label_known_on', so nothing says when each label became known. "
            f"Name that column with {setting('known_on', 'COLUMN')}, or say how many rows ahead "
            "the label looks with --horizon N (in a study: horizon = N under [target])."
        )
    return None


def _known_on(sheet: Sheet, options: ReadOptions, body: Body, dates: int, column: int) -> Floats:
    """Days since 1970, so that they travel with the other columns."""
    decided = body.dates[dates]
    days = read_dates(sheet, column, options, max(body.tickers.values(), key=len), decided).days
    is_unread = np.isnat(days) & ~is_blank(sheet.columns[column]) & ~np.isnat(decided.days)
    if is_unread.any():
        raise InputError(
            f"{sheet.place(column, is_unread.argmax())}, which is no date. "
            "Correct it or empty the cell."
        )
    if np.isnat(days).all():
        raise InputError(f"the column {quoted(sheet.headers[column])} holds no dates. Fill it in.")
    is_early = days <= decided.days
    if is_early.any():
        raise InputError(
            f"{sheet.place(column, is_early.argmax())}, which is not after the row's own date, "
            f"{decided.days[is_early.argmax()]}. A label that is known when the call is made is no "
            "forecast: correct the date, or shift the label."
        )
    return np.where(np.isnat(days), np.nan, days.astype(np.int64))


def _meanings(sheet: Sheet, column: int) -> Iterator[float | None]:
    """For each distinct text: -1, 0 or 1, NaN for a blank, or None for anything else."""
    distinct = sheet.coded(column)[1]
    for text, blank in zip(distinct.to_pylist(), is_blank(distinct), strict=True):
        found = re.fullmatch(r"([-+−]?[01])(?:[.,]0*)?(?:[eE][-+]?0+)?", text)
        number = int(found[1].replace("−", "-")) if found else WORDS.get(text.casefold())
        yield np.nan if blank else number


def _is_two_valued(sheet: Sheet, column: int) -> bool:
    if len(sheet.coded(column)[1]) > 12:
        return False
    found = np.array(list(_meanings(sheet, column)), float)[sheet.coded(column)[0]]
    return bool(2 * np.isfinite(found).sum() > (~is_blank(sheet.columns[column])).sum())


def _zeros_and_ones(sheet: Sheet, column: int, is_dated: Bools) -> Floats:
    codes = sheet.coded(column)[0]
    meanings = list(_meanings(sheet, column))
    advice = "Use 0/1, -1/1, true/false or up/down, and leave an unknown one empty."
    is_other = np.array([meaning is None for meaning in meanings])[codes] & is_dated
    if is_other.any():
        raise InputError(
            f"{sheet.place(column, is_other.argmax())}, which is neither up nor down. {advice}"
        )
    values = np.where(is_dated, np.array(meanings, float)[codes], np.nan)
    if (values == -1).any() and (values == 0).any():
        rarer = min((values == -1, values == 0), key=np.count_nonzero)
        raise InputError(
            f"{sheet.place(column, rarer.argmax())}, so the column has both -1 and 0. {advice}"
        )
    return np.maximum(values, 0)
