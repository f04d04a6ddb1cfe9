"""Which of a date's parts is the day, the month and the year, judged from a whole column."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from updown.data.arrays import DAY, MONTH, Days
from updown.data.errors import InputError
from updown.data.reading.periods import usual_step
from updown.data.reading.remarks import quoted, setting
from updown.data.reading.stamps import Stamp
from updown.data.spacing import LONGEST_STEP_DAYS

BUDDHIST_OFFSET = 543
ROC_OFFSET = 1911
ORDER_NAMES = {
    "ymd": "year, month, day",
    "dmy": "day, month, year",
    "mdy": "month, day, year",
    "ydm": "year, day, month",
}


@dataclass(frozen=True)
class Interpretation:
    """One date for each stamp, NaT where there is none. `era` names the kind of year, if odd."""

    order: str
    era: str
    days: Days


def order_of(date_format: str) -> str:
    """The order in a format. Separators, month names and times need no format.

    >>> order_of("%d/%m/%Y %H:%M"), order_of("mm-dd-yy"), order_of("%b %Y")
    ('dmy', 'mdy', 'dmy')
    """
    if "%" in date_format:
        letters = re.findall(r"%-?([dembBYy])", date_format.replace("%F", "%Y%m%d"))
    else:
        letters = re.findall(r"[dmy]", re.sub(r"h+:mm.*", "", date_format.lower()))
    order = "".join(dict.fromkeys("".join(letters).lower().translate(str.maketrans("eb", "dm"))))
    order = {"my": "dmy", "ym": "ymd"}.get(order, order)
    if order not in ORDER_NAMES:
        raise InputError(
            f"the date format {quoted(date_format)} does not give the order of day, month and "
            f"year. Write it like {setting('date_format', '%d/%m/%Y')}."
        )
    return order


def interpretations(
    stamps: Sequence[Stamp | None], order: str | None, script: str
) -> list[Interpretation]:
    """The different readings that make the most stamps into real dates."""
    possible = {own for stamp in stamps if stamp for own in stamp.orders}
    orders = [order] if order else [own for own in ("dmy", "mdy", "ymd") if own in possible]
    readings = [_in_order(stamps, own, script) for own in orders or ["ymd"]]
    fewest = min(np.isnat(reading.days).sum() for reading in readings)
    kept: list[Interpretation] = []
    for reading in readings:
        is_new = not any(np.array_equal(reading.days, old.days, equal_nan=True) for old in kept)
        if is_new and np.isnat(reading.days).sum() == fewest:
            kept.append(reading)
    return kept


def plausible(readings: list[Interpretation], sequence: NDArray[np.int32]) -> list[Interpretation]:
    """Those not clearly worse than the best, by order and spacing along one asset's rows.

    01/01/2023, 01/02/2023 ... 01/12/2024 are 24 months, or 12 days in each of two Januaries.
    """
    series = [reading.days[sequence] for reading in readings]
    turns = np.array([out_of_order(days) for days in series])
    if turns.min() > len(sequence) / 10:
        turns[:] = 0  # Shuffled rows say nothing by their order.
    faults = turns + np.array([_uneven_steps(days) for days in series])
    # A single fault is no evidence: a real file may lack a month.
    limit = 2 * faults.min() + 2
    return [reading for reading, count in zip(readings, faults, strict=True) if count < limit]


def out_of_order(days: Days) -> int:
    """How many steps go against the direction that most take."""
    steps = np.diff(days).astype(np.int64)
    return int(min((steps > 0).sum(), (steps < 0).sum()))


def day_and_month_swapped(days: Days) -> Days:
    """Undo what a spreadsheet does to foreign dates: it turns round only those that it can."""
    months = days.astype("datetime64[M]")
    day = (days - months).astype(np.int64)
    years = days.astype("datetime64[Y]")
    turned = (years.astype("datetime64[M]") + day * MONTH).astype("datetime64[D]")
    return np.where(day < 12, turned + (months - years).astype(np.int64) * DAY, days)


def _uneven_steps(days: Days) -> int:
    usual = usual_step(days)
    steps = np.diff(np.unique(days)).astype(np.int64)
    if usual < 5:
        return int((steps > LONGEST_STEP_DAYS["daily"]).sum())
    return int(((steps > 1.5 * usual) | (steps < 0.5 * usual)).sum())


def _in_order(stamps: Sequence[Stamp | None], order: str, script: str) -> Interpretation:
    parts: list[tuple[int, int, int]] = []
    for stamp in stamps:
        if stamp is None:
            parts.append((-1, 0, 0))
            continue
        own = order if order in stamp.orders else stamp.orders[0]
        year, month, day = (int(stamp.fields[own.index(part)]) for part in "ymd")
        parts.append((year, month, day))
    years = {year for year, _, _ in parts if year >= 0}
    short = sorted(year for year in years if year < 100)
    if any(100 <= year < 200 for year in years):
        return Interpretation(order, "Republic of China years", _dates(parts, ROC_OFFSET.__add__))
    if not short:
        era = "Buddhist-era years" if any(2400 <= year < 2700 for year in years) else ""
        return Interpretation(order, era, _dates(parts, int))
    western = Interpretation(order, "two-digit years", _dates(parts, _with_century(short)))
    return _likeliest_era(western, parts, script)


def _likeliest_era(
    western: Interpretation, parts: list[tuple[int, int, int]], script: str
) -> Interpretation:
    """68 is 1968, or 2025 in Thailand. The wrong era puts trading days on weekends."""
    if re.search("[\u4e00-\u9fff]", script):
        if any(year == 0 for year, _, _ in parts):
            return western  # The Republic has no year 0.
        era, offset, is_local = "Republic of China years", ROC_OFFSET, True
    else:
        era, offset = "two-digit Buddhist-era years", 2500 - BUDDHIST_OFFSET
        is_local = bool(re.search("[\u0e00-\u0e7f]", script))
    other = Interpretation(western.order, era, _dates(parts, offset.__add__))
    ours, theirs = (days[~np.isnat(days)] for days in (western.days, other.days))
    if len(theirs) < max(len(ours), 1) or theirs.max() > np.datetime64(date.today()):
        return western
    if not len(ours) or (is_local and len(ours) < len(theirs)):
        return other if is_local else western
    if not is_local and ours.max() >= np.datetime64("1972"):
        return western
    weekends_saved = np.is_busday(theirs).mean() - np.is_busday(ours).mean()
    if usual_step(ours) < 5 and abs(weekends_saved) > 0.1:
        return other if weekends_saved > 0 else western
    return other if is_local and theirs.max() > ours.max() else western


def _with_century(short: list[int]) -> Callable[[int], int]:
    """Two-digit years form one unbroken span, as late as the past allows.

    >>> [_with_century([0, 20, 50, 78, 99])(year) for year in (50, 99, 20)]
    [1950, 1999, 2020]
    """
    gaps = np.diff(short, prepend=short[-1] - 100)
    first, span = short[int(gaps.argmax())], 100 - int(gaps.max())
    start = first + (date.today().year - span // 2 - first) // 100 * 100
    return lambda year: start + (year - first) % 100


def _dates(parts: list[tuple[int, int, int]], widen: Callable[[int], int]) -> Days:
    def full(year: int) -> int:
        if 0 <= year < 200:
            return widen(year)
        return year - BUDDHIST_OFFSET if 2400 <= year < 2700 else year

    year, month, day = np.array([(full(y), m, d) for y, m, d in parts], np.int64).reshape(-1, 3).T
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1) * DAY
    is_real = (year >= 1700) & (year < 2200) & (month >= 1) & (month <= 12)
    is_real &= days.astype("datetime64[M]") == months
    return np.where(is_real, days, np.datetime64("NaT", "D"))
