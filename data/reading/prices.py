"""One asset's rows as clean bars. No value depends on a later row, and none is filled in."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Days, Floats
from updown.data.assets import MARK_COLUMNS, Prices
from updown.data.errors import InputError
from updown.data.notes import Frequency, Note, counted
from updown.data.reading.as_filed import as_filed
from updown.data.reading.bar_dates import bar_dating
from updown.data.reading.corporate_actions import (
    payouts_weighed,
    with_factors_applied,
    with_running_marks,
)
from updown.data.reading.filling import CURVE, halted
from updown.data.reading.periods import days_in_doubt, frequency_of, usual_step
from updown.data.reading.price_checks import (
    are_rates,
    are_returns,
    far_from_its_bar,
    is_on_another_scale,
    price_notes,
    true_zeros,
)
from updown.data.reading.remarks import (
    HOLDS_RETURNS,
    Unusable,
    column_setting,
    first_examples,
    quoted,
    remark,
)
from updown.data.reading.rows import (
    AssetRows,
    check_all_counted,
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
from updown.data.reading.ticks import stray_closes, without_rounding_noise
from updown.data.reading.vendors import DELISTING_RETURN, PRICE_ROLES, SAYS_LOG

RANGE = ("open", "high", "low")


@dataclass(frozen=True)
class FileExtent:
    """An asset as its file shows it: before re-dating and adjusting. A table has no closes."""

    rows: int
    first_date: str
    first_close: float | None
    last_date: str
    last_close: float | None


def clean_prices(
    name: str, rows: AssetRows, as_of: date | None, returns: str | None, *, says_adjusted: bool
) -> tuple[Prices, FileExtent]:
    """Turn one asset's rows into bars as they stood on `as_of`, with a note for each repair.

    `returns` is "percent" or "fraction" if the closes are returns.
    """
    found = [rows.values[role] for role in ("close", "adjusted") if role in rows.values]
    is_priced = np.asarray(np.isfinite(found).any(axis=0))
    if not np.nan_to_num(found).any():
        raise Unusable("no row has a close. Export it again, with prices.")
    read = rows[known_by(rows.days, as_of)]
    rows = replace(rows, values={k: v for k, v in rows.values.items() if k != DELISTING_RETURN})
    rows, is_moved, is_doubted = on_trading_dates(rows, found[0])
    frequency = need_frequency(rows.days[is_priced])
    dating = bar_dating(rows[is_priced], frequency, is_moved=bool(is_moved.any()))
    is_known = known_by(dating.over_by(rows.days), as_of)
    notes = evening_note(rows.days[is_known & is_moved])
    rows, sorting = oldest_first(rows[is_known])
    _need_rows(rows, as_of)
    rows, choosing = _choose_close(with_factors_applied(rows))
    rows = with_running_marks(rows)
    used = "adjusted" if "adjusted" in rows.values else "close"
    sound = rows.values[used][~stray_closes(rows.values[used])]
    if not returns and are_returns(sound, rows.title):
        raise Unusable(f"it {HOLDS_RETURNS}")
    is_rate = not returns and are_rates(sound, rows.title)
    rows, dropping = _with_a_close(rows, used, is_rate=is_rate, keeps_zeros=bool(returns))
    rows, repeats = without_repeats(rows, ["close", used], lambda _: "closes", dating.newest)
    notes += sorting + choosing + dropping + repeats
    _need_rows(rows, as_of)
    plain = np.where(np.isnan(rows.values["close"]), rows.values[used], rows.values["close"])
    printed = FileExtent(
        len(rows), str(rows.days[0]), float(plain[0]), str(rows.days[-1]), float(plain[-1])
    )

    if returns:
        rows = replace(rows, values=rows.values | {"close": _compounded(rows, returns)})
        message = f"Compounded {{rows}} of returns, read as {returns}, into prices from 100."
        notes += remark("compounded", message, rows.days)
    elif not is_rate:
        rows, straying = _without_faulty_ticks(rows, used)
        notes += straying
    rows, unfinished = dating.finished(rows)
    _need_rows(rows, as_of)
    rows, redating = dating.redated(rows)
    rows, frequency, filling = _traded(rows, used, frequency, is_rate=is_rate)
    notes += unfinished + redating + filling
    check_all_counted(int(is_known.sum()), len(rows), notes)
    bars, scaling = _bars(rows)
    bars, paying = payouts_weighed(rows.days, bars)
    is_adjusted = says_adjusted or used == "adjusted" or bool(returns)
    notes += scaling + paying
    notes += price_notes(rows.days, bars, is_rate=is_rate, is_adjusted=is_adjusted)
    notes += gap_flag(rows.days, frequency, "No label spans one.")
    notes += spacing_flag(rows.days, frequency)
    doubt = int(is_doubted) if frequency == "daily" else days_in_doubt(rows.days, frequency)
    frame = pd.DataFrame(bars, index=date_index(rows.days))
    filed = as_filed(name, read, rows, is_rate)
    return Prices(name, frequency, frame, tuple(notes), doubt, filed), printed


def _need_rows(rows: AssetRows, as_of: date | None) -> None:
    if not len(rows):
        raise Unusable(f"no finished row has a close{f' on or before {as_of}' if as_of else ''}.")


def _choose_close(rows: AssetRows) -> tuple[AssetRows, list[Note]]:
    """Settle which column is the close. An open, high or low must be on the same scale."""
    values, notes = dict(rows.values), []
    if "close" not in values or ("adjusted" in values and np.isnan(values["close"]).all()):
        values["close"] = values.pop("adjusted")
        notes.append(Note("adjusted-close", "The file has only an adjusted close, which was used."))
    close = np.where(values["close"] == 0, np.nan, values["close"])
    if "adjusted" in values:
        is_sound = np.sign(values["adjusted"]) == np.sign(close)
        is_negative = (values["adjusted"] < 0) & (close > 0)
        if 2 * is_sound.sum() < np.isfinite(close).sum() or is_negative.any():
            del values["adjusted"]
            message = (
                "The adjusted close is mostly empty or below zero, so the plain close was used."
            )
            notes.append(Note("adjusted-unusable", message, is_flag=True))
    bar = {
        role: np.where(values[role] == 0, np.nan, values[role]) for role in RANGE if role in values
    }
    # A thousandfold gap is no adjustment but a misread mark, which is refused later.
    is_misread = any((close > 500 * prices).sum() > len(close) / 2 for prices in bar.values())
    if is_on_another_scale(bar | {"close": close}) and not is_misread:
        values = {role: column for role, column in values.items() if role not in RANGE}
        message = (
            "The open, high and low are on another scale than the close, as when only the close "
            "is adjusted. They were left out."
        )
        notes.append(Note("range-unusable", message, len(bar), is_flag=True))
    return replace(rows, values=values), notes


def _with_a_close(
    rows: AssetRows, used: str, *, is_rate: bool, keeps_zeros: bool
) -> tuple[AssetRows, list[Note]]:
    """Leave out the rows with no sound close. A price of 0 is missing, but a rate of 0 is not."""
    values, is_zero = dict(rows.values), np.zeros(len(rows), bool)
    for role in PRICE_ROLES:
        if role in values and not keeps_zeros:
            is_gap = values[role] == 0
            if is_rate:
                is_gap &= ~true_zeros(values[role])
            values[role] = np.where(is_gap, np.nan, values[role])
            is_zero |= is_gap
    is_missing = np.isnan(values[used])
    message = (
        "Left out {rows} whose close is missing or 0. A filled close would invent a direction."
    )
    notes = remark("no-close", message, rows.days[is_missing])
    message = "Took an open, high or low of 0 as missing on {rows}."
    notes += remark("zero-price", message, rows.days[is_zero & ~is_missing])
    rows = replace(rows, values=values)[~is_missing]
    is_far = np.zeros(len(rows), bool) if is_rate else far_from_its_bar(rows.values)
    if is_far.sum() > max(2, len(rows) / 50):
        raise InputError(
            f"in row {rows.numbers[is_far][0]} and {is_far.sum() - 1:,} more, the close is far "
            "from the open, high and low. Check the decimal mark, or name the right column with "
            f"{column_setting('close')}."
        )
    message = "Left out {rows} whose close is far from its own open, high and low."
    return rows[~is_far], notes + remark("bad-close", message, rows.days[is_far], is_flag=True)


def _without_faulty_ticks(rows: AssetRows, used: str) -> tuple[AssetRows, list[Note]]:
    is_stray = stray_closes(rows.values[used])
    message = "Left out {rows} whose close leaps and comes straight back, as when its unit slips."
    notes = remark("stray-close", message, rows.days[is_stray], is_flag=True)
    rows = rows[~is_stray]
    close = without_rounding_noise(rows.values[used], rows.values["close"])
    return replace(rows, values=rows.values | {used: close}), notes


def _compounded(rows: AssetRows, unit: str) -> Floats:
    """Returns of 10% and -5% give prices of 110 and 104.5."""
    returns = rows.values["close"] / (100 if unit == "percent" else 1)
    if SAYS_LOG.search(rows.title):
        returns = np.expm1(returns.clip(max=10))
    advice = f"Check whether returns = {quoted(unit)} is right for this column."
    for at in np.flatnonzero(returns <= -1)[:1]:
        raise Unusable(f"row {rows.numbers[at]} has a loss of 100% or more. {advice}")
    if np.median(returns) > 0.15 or np.abs(np.log1p(returns).cumsum()).max() > 200:
        raise Unusable(f"its values are too large to be returns. {advice}")
    yearly_swing = returns.std() * np.sqrt(365 / usual_step(rows.days))
    if unit == "percent" and len(rows) > 24 and (returns < 0).mean() > 0.2 and yearly_swing < 0.003:
        raise Unusable(f"its gains and losses are too small to be percentages. {advice}")
    return 100 * np.cumprod(1 + returns)


def _traded(
    rows: AssetRows, used: str, frequency: Frequency, *, is_rate: bool
) -> tuple[AssetRows, Frequency, list[Note]]:
    """Leave out halts and filled rows. Weekly values that were spread over days are weekly."""
    is_halted = halted(rows.values[used]) & (not is_rate)  # A rate can stand still for months.
    notes = _halt_note(rows.days, is_halted)
    if frequency != "daily":
        return rows[~is_halted], frequency, notes
    rows, filling = without_filled(rows[~is_halted], used)
    return rows, frequency_of(rows.days) or frequency, notes + filling


def _halt_note(days: Days, is_halted: Bools) -> list[Note]:
    """A halt that lasts to the end leaves no gap to flag, so it is a flag itself."""
    message = "Left out {rows} in a long run of one price, as in a halt or under a fixed peg."
    if is_halted[-1]:
        message += f" The price has not moved since {days[~is_halted][-1]}, so the data end there."
    return remark("halted", message, days[is_halted], is_flag=bool(is_halted[-1]))


def _bars(rows: AssetRows) -> tuple[dict[str, Floats], list[Note]]:
    values = rows.values
    close = values.get("adjusted", values["close"])
    factor = np.divide(close, values["close"], out=np.ones(len(close)), where=values["close"] != 0)
    bars = {role: values[role] * factor for role in RANGE if role in values}
    notes = []
    moved = rows.days[close != values["close"]]
    if "adjusted" in values and len(moved):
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
    extras = {role: values[role] for role in values if role not in (*PRICE_ROLES, CURVE)}
    # A row that was left out hands its marks to the next.
    extras |= {name: np.diff(values[name], prepend=0) for name in MARK_COLUMNS if name in values}
    return bars | {"close": close} | extras, notes
