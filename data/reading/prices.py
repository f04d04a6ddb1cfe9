"""One asset's rows as clean bars. No value depends on a later row, and none is filled in."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from updown.data.assets import Prices
from updown.data.errors import InputError
from updown.data.notes import Frequency, Note, counted
from updown.data.reading import periods
from updown.data.reading.numbers import Floats
from updown.data.reading.periods import Days
from updown.data.reading.price_checks import (
    far_from_its_bar,
    outside_range,
    price_notes,
    refuse_returns,
)
from updown.data.reading.remarks import Unusable, column_setting, first_examples, remark
from updown.data.reading.rows import (
    Rows,
    date_index,
    evening_note,
    gap_flag,
    known_by,
    oldest_first,
    on_trading_dates,
    spacing_flag,
    without_repeats,
)

RANGE = ("open", "high", "low")


@dataclass(frozen=True)
class Printed:
    """An asset as its file shows it: before re-dating and adjusting. A table has no closes."""

    rows: int
    first_date: str
    first_close: float | None
    last_date: str
    last_close: float | None


def clean_prices(name: str, rows: Rows, as_of: date | None) -> tuple[Prices, Printed]:
    found = [rows.values[role] for role in ("close", "adjusted") if role in rows.values]
    is_priced = np.nan_to_num(found).any(axis=0)
    if not is_priced.any():
        raise Unusable("no row has a close. Export it again, with prices.")
    rows, is_moved = on_trading_dates(rows)
    frequency = periods.frequency_of(rows.days[is_priced])
    at_start = periods.is_dated_at_start(rows.days[is_priced], frequency)
    doubt = periods.days_in_doubt(rows.days[is_priced], rows.clock[is_moved], frequency)
    newest = rows.days[is_priced].max()
    is_open = at_start or (
        frequency != "daily" and periods.ends_early(rows.days[is_priced], frequency)
    )

    def dated(days: Days) -> Days:
        return periods.period_ends(days, frequency) if at_start else days

    is_known = known_by(dated(rows.days), as_of)
    notes = evening_note(rows.days[is_known & is_moved])
    rows, sorting = oldest_first(rows[is_known])
    _need_rows(rows, as_of)
    rows, choosing = _choose_close(rows)
    used = "adjusted" if "adjusted" in rows.values else "close"
    refuse_returns(rows.values[used][~np.isnan(rows.values[used])])
    rows, dropping = _with_a_close(rows, used)
    rows, repeats = without_repeats(rows, ["close", used], lambda _: "closes", newest)
    notes += sorting + choosing + dropping + repeats
    _need_rows(rows, as_of)
    plain = np.where(np.isnan(rows.values["close"]), rows.values[used], rows.values["close"])
    printed = Printed(
        len(rows), str(rows.days[0]), float(plain[0]), str(rows.days[-1]), float(plain[-1])
    )

    if is_open:
        is_newest = dated(rows.days) == dated(np.array([newest]))[0]
        notes += remark(
            "unfinished-period",
            f"Left out the newest {frequency} bar: the file cannot show that its period was over.",
            rows.days[is_newest],
        )
        rows = rows[~is_newest]
        _need_rows(rows, as_of)
    if at_start:
        notes += _redating_note(rows, frequency)
        rows = replace(rows, days=dated(rows.days))
    bars, filling = _bars(rows)
    notes += filling + price_notes(rows.days, bars)
    notes += gap_flag(rows.days, frequency, "No label spans one.")
    notes += spacing_flag(rows.days, frequency)
    frame = pd.DataFrame(bars, index=date_index(rows.days))
    return Prices(name, frequency, frame, tuple(notes), doubt), printed


def _need_rows(rows: Rows, as_of: date | None) -> None:
    if not len(rows):
        raise Unusable(f"no finished row has a close{f' on or before {as_of}' if as_of else ''}.")


def _choose_close(rows: Rows) -> tuple[Rows, list[Note]]:
    """Settle which column is the close. An open, high or low must be on the same scale."""
    values = dict(rows.values)
    if "adjusted" not in values:
        return rows, []
    adjusted = values["adjusted"]
    if "close" not in values or np.isnan(values["close"]).all():
        values["close"] = values.pop("adjusted")
        message = "The file has only an adjusted close, which was used."
        if outside_range(values).mean() > 0.05:
            values = {"close": adjusted}
            message += " Its open, high and low are not adjusted, and were left out."
        return replace(rows, values=values), [Note("adjusted-close", message)]
    is_sound = np.sign(adjusted) == np.sign(values["close"])
    is_negative = (adjusted < 0) & (values["close"] > 0)
    if 2 * is_sound.sum() >= np.isfinite(values["close"]).sum() and not is_negative.any():
        return rows, []
    del values["adjusted"]
    message = "The adjusted close is mostly empty or falls below zero, so the plain close was used."
    return replace(rows, values=values), [Note("adjusted-unusable", message, is_flag=True)]


def _with_a_close(rows: Rows, used: str) -> tuple[Rows, list[Note]]:
    close = rows.values[used]
    is_missing = np.isnan(close) | (close == 0)
    # In a file of many assets, the rows before one was listed are no repair.
    has_begun = np.cumsum(~is_missing) > 0 if len(rows.values) == 1 else True
    notes = remark(
        "no-close",
        "Left out {rows} whose close is missing or 0. A filled close would invent a direction.",
        rows.days[is_missing & has_begun],
    )
    rows = rows[~is_missing]
    is_zero = np.any([rows.values[role] == 0 for role in rows.values], axis=0)
    notes += remark(
        "zero-price", "Took an open, high or low of 0 as missing on {rows}.", rows.days[is_zero]
    )
    values = {role: np.where(column == 0, np.nan, column) for role, column in rows.values.items()}
    rows = replace(rows, values=values)
    is_far = far_from_its_bar(values)
    if is_far.sum() > max(2, len(rows) / 50):
        raise InputError(
            f"in row {rows.numbers[is_far][0]} and {is_far.sum() - 1:,} more, the close is far "
            "from the open, high and low. Check the decimal mark, or name the right column with "
            f"{column_setting('close')}."
        )
    notes += remark(
        "bad-close",
        "Left out {rows} whose close is far from its own open, high and low.",
        rows.days[is_far],
        is_flag=True,
    )
    return rows[~is_far], notes


def _redating_note(rows: Rows, frequency: Frequency) -> list[Note]:
    ends = periods.period_ends(rows.days, frequency)
    for at in np.flatnonzero(ends[1:] == ends[:-1])[:1]:
        raise InputError(
            f"most rows are {frequency} bars, but rows {rows.numbers[at]} and "
            f"{rows.numbers[at + 1]} ({rows.days[at]} and {rows.days[at + 1]}) lie in one period. "
            "Export it at one frequency."
        )
    end = "that week's Friday" if frequency == "weekly" else "that month's last day"
    message = f"Moved {{rows}} dated at the start of a period to {end}, when the close was known."
    return remark("redated", message, rows.days)


def _bars(rows: Rows) -> tuple[dict[str, Floats], list[Note]]:
    values = rows.values
    close = values.get("adjusted", values["close"])
    factor = close / values["close"]
    bars = {role: values[role] * factor for role in RANGE if role in values}
    notes = []
    if "adjusted" in values:
        moved = rows.days[close != values["close"]]
        scaled = ", and scaled the open, high and low to match" if bars else ""
        message = (
            f"Used the adjusted close{scaled}. It differs from the plain close on "
            f"{counted(len(moved), 'row')}."
        )
        notes.append(Note("adjusted-close", message, len(moved), first_examples(moved)))
    if bars:
        notes += remark(
            "missing-prices",
            "An open, high or low is missing on {rows}. Such gaps are filled from the past only.",
            rows.days[np.isnan(list(bars.values())).any(axis=0)],
        )
    return bars | {"close": close}, notes
