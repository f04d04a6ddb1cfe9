"""One asset's rows as clean bars. No value depends on a later row, and none is filled in."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from updown.data.arrays import Floats
from updown.data.assets import Prices
from updown.data.errors import InputError
from updown.data.notes import Note, counted
from updown.data.reading.bar_dates import bar_dating
from updown.data.reading.filling import halted
from updown.data.reading.names import PRICE_ROLES
from updown.data.reading.periods import days_in_doubt, frequency_of
from updown.data.reading.price_checks import (
    far_from_its_bar,
    outside_range,
    price_notes,
    refuse_returns,
)
from updown.data.reading.remarks import Unusable, column_setting, first_examples, remark
from updown.data.reading.rows import (
    AssetRows,
    date_index,
    evening_note,
    gap_flag,
    known_by,
    need_frequency,
    oldest_first,
    on_trading_dates,
    spacing_flag,
    without_filled,
    without_repeats,
)

RANGE = ("open", "high", "low")


@dataclass(frozen=True)
class FileExtent:
    """An asset as its file shows it: before re-dating and adjusting. A table has no closes."""

    rows: int
    first_date: str
    first_close: float | None
    last_date: str
    last_close: float | None


def clean_prices(name: str, rows: AssetRows, as_of: date | None) -> tuple[Prices, FileExtent]:
    """Turn one asset's rows into bars as they stood on `as_of`, with a note for each repair."""
    found = [rows.values[role] for role in ("close", "adjusted") if role in rows.values]
    is_priced = np.asarray(np.nan_to_num(found).any(axis=0))
    if not is_priced.any():
        raise Unusable("no row has a close. Export it again, with prices.")
    rows, is_moved, is_doubted = on_trading_dates(rows, found[0])
    frequency = need_frequency(rows.days[is_priced])
    dating = bar_dating(rows[is_priced], frequency, is_moved=bool(is_moved.any()))
    is_known = known_by(dating.over_by(rows.days), as_of)
    notes = evening_note(rows.days[is_known & is_moved])
    rows, sorting = oldest_first(rows[is_known])
    _need_rows(rows, as_of)
    rows, choosing = _choose_close(rows)
    used = "adjusted" if "adjusted" in rows.values else "close"
    refuse_returns(rows.values[used][~np.isnan(rows.values[used])])
    rows, dropping = _with_a_close(rows, used)
    rows, repeats = without_repeats(rows, ["close", used], lambda _: "closes", dating.newest)
    notes += sorting + choosing + dropping + repeats
    _need_rows(rows, as_of)
    plain = np.where(np.isnan(rows.values["close"]), rows.values[used], rows.values["close"])
    printed = FileExtent(
        len(rows), str(rows.days[0]), float(plain[0]), str(rows.days[-1]), float(plain[-1])
    )

    rows, unfinished = dating.finished(rows)
    _need_rows(rows, as_of)
    rows, redating = dating.redated(rows)
    is_halted = halted(rows.values[used])
    message = "Left out {rows} in a long run of one price, as when trading is halted."
    notes += unfinished + redating + remark("halted", message, rows.days[is_halted])
    rows = rows[~is_halted]
    if frequency == "daily":
        rows, filling = without_filled(rows, used)
        notes += filling
        # Weekly or monthly values may have been spread over every day.
        frequency = (filling and frequency_of(rows.days)) or frequency
    bars, scaling = _bars(rows)
    notes += scaling + price_notes(rows.days, bars)
    notes += gap_flag(rows.days, frequency, "No label spans one.")
    notes += spacing_flag(rows.days, frequency)
    doubt = int(is_doubted) if frequency == "daily" else days_in_doubt(rows.days, frequency)
    frame = pd.DataFrame(bars, index=date_index(rows.days))
    return Prices(name, frequency, frame, tuple(notes), doubt), printed


def _need_rows(rows: AssetRows, as_of: date | None) -> None:
    if not len(rows):
        raise Unusable(f"no finished row has a close{f' on or before {as_of}' if as_of else ''}.")


def _choose_close(rows: AssetRows) -> tuple[AssetRows, list[Note]]:
    """Settle which column is the close. An open, high or low must be on the same scale."""
    values = dict(rows.values)
    if "adjusted" not in values:
        return rows, []
    adjusted = values["adjusted"]
    if "close" not in values or np.isnan(values["close"]).all():
        values["close"] = values.pop("adjusted")
        message = "The file has only an adjusted close, which was used."
        if outside_range(values).mean() > 0.05:
            values = {role: column for role, column in values.items() if role not in RANGE}
            message += " Its open, high and low are not adjusted, and were left out."
        return replace(rows, values=values), [Note("adjusted-close", message)]
    is_sound = np.sign(adjusted) == np.sign(values["close"])
    is_negative = (adjusted < 0) & (values["close"] > 0)
    if 2 * is_sound.sum() >= np.isfinite(values["close"]).sum() and not is_negative.any():
        return rows, []
    del values["adjusted"]
    message = "The adjusted close is mostly empty or falls below zero, so the plain close was used."
    return replace(rows, values=values), [Note("adjusted-unusable", message, is_flag=True)]


def _with_a_close(rows: AssetRows, used: str) -> tuple[AssetRows, list[Note]]:
    close = rows.values[used]
    is_missing = np.isnan(close) | (close == 0)
    # In a file of many assets, the rows before one was listed are no repair.
    roles = [role for role in PRICE_ROLES if role in rows.values]
    has_begun = np.cumsum(~is_missing) > 0 if len(roles) == 1 else True
    notes = remark(
        "no-close",
        "Left out {rows} whose close is missing or 0. A filled close would invent a direction.",
        rows.days[is_missing & has_begun],
    )
    rows = rows[~is_missing]
    is_zero = np.any([rows.values[role] == 0 for role in roles], axis=0)
    notes += remark(
        "zero-price", "Took an open, high or low of 0 as missing on {rows}.", rows.days[is_zero]
    )
    values = dict(rows.values)
    for role in roles:
        values[role] = np.where(values[role] == 0, np.nan, values[role])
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


def _bars(rows: AssetRows) -> tuple[dict[str, Floats], list[Note]]:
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
    extras = {role: column for role, column in values.items() if role not in PRICE_ROLES}
    return bars | {"close": close} | extras, notes
