"""When each call of a file was made: its date, and any time of day with its zone."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from updown.data.arrays import Days
from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.reading.dates import Dates, Positions, read_dates, time_column
from updown.data.reading.sheet import Sheet
from updown.data.reading.stamps import split_clock
from updown.data.spacing import month_ends

_CLOCK = (
    r"(?:^|[T\s,]+)(?P<clock>\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)?\s*(?P<half>[AaPp]\.?[Mm]\b\.?)?\s*"
    r"(?P<zone>(?:[A-Z][a-z]+/[\w/]+|[A-Z]{1,5})?\s*(?:[+-]\d\d?(?::?\d\d)?)?)(?:\s*\(.*\))?"
)
_OFFSET = re.compile(r"([+-])(\d\d?):?(\d\d)?$")
# People write EST in summer too. A name such as IST or CST stands for several zones, and stays.
_ZONES = {
    "UTC": "Z UTC GMT",
    "America/New_York": "ET EST EDT",
    "America/Los_Angeles": "PT PST PDT",
    "Europe/London": "BST",
    "Europe/Paris": "CET CEST",
    "Asia/Tokyo": "JST",
    "Asia/Hong_Kong": "HKT SGT",
}
_ZONE_NAMED = {short: zone for zone, shorts in _ZONES.items() for short in shorts.split()}


@dataclass(frozen=True)
class CallTimes:
    """Each row's `moment` as written, to the second, or NaT. `column` holds times alone, if any."""

    dates: Dates
    moments: Days
    zones: NDArray[np.object_]
    column: int | None


def read_times(sheet: Sheet, dated_by: int, options: ReadOptions, rows: Positions) -> CallTimes:
    """Read the dates, judging by `rows`. One that names only a month is its last day."""
    texts = sheet.columns[dated_by].cast(pa.string()).fill_null("")
    column = _column_of_times(sheet, dated_by)
    clock, zones = _clocks(texts if column is None else sheet.columns[column].cast(pa.string()))
    # Without their times, a million stamps are a few thousand dates.
    bare = pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, _CLOCK, " "))
    dates = read_dates(sheet.with_column(dated_by, bare), dated_by, options, rows)
    months = dates.meaning.months
    days = month_ends(dates.days, months - 1) if months else dates.days
    headers = f"{sheet.headers[dated_by]} {'' if column is None else sheet.headers[column]}"
    named = (_ZONE_NAMED.get(word) for word in re.findall(r"[A-Z]{2,4}", headers.upper()))
    usual = "UTC" if dates.description == "unix times" else next(filter(None, named), "")
    seconds = np.where(clock > 0, clock, dates.clock)
    zones = np.where(zones == "", usual, zones)
    return CallTimes(dates, days + seconds.astype("timedelta64[s]"), zones, column)


def refuse_later_than(latest: date, sheet: Sheet, dated_by: int, times: CallTimes) -> None:
    """One mistyped year would make every honest call after it look back-filled."""
    is_later = times.dates.days > np.datetime64(latest)
    if is_later.any():
        raise InputError(
            f"{sheet.place(dated_by, is_later.argmax())}, which is "
            f"{times.dates.days[is_later.argmax()]} and lies in the future. Correct the date. If "
            'it is the day being called, set dated = "outcome" under [[calls]] in a study.'
        )


def _column_of_times(sheet: Sheet, dated_by: int) -> int | None:
    for at, cells in enumerate(sheet.columns):
        texts = cells[:1_000].cast(pa.string()).fill_null("")
        is_time = np.array(pc.match_substring_regex(texts, f"^{_CLOCK}$"), bool)
        if at != dated_by and 2 * is_time.sum() > np.sum(pc.not_equal(texts, "").to_numpy()):
            return at
    return time_column(sheet, dated_by)


def _clocks(texts: pa.ChunkedArray) -> tuple[NDArray[np.int64], NDArray[np.object_]]:
    """Each text's seconds after midnight and its zone: 0 and "" where it has none."""
    found = pc.extract_regex(texts, _CLOCK).combine_chunks()
    clock, half, zone = (part.fill_null("") for part in found.flatten())
    clocks = pc.dictionary_encode(pc.binary_join_element_wise(clock, half, " "))
    seconds = np.array([split_clock(text)[1] for text in clocks.dictionary.to_pylist()], np.int64)
    zones = pc.dictionary_encode(zone)
    names = np.array([_zone(text.strip()) for text in zones.dictionary.to_pylist()], object)
    return seconds[clocks.indices.to_numpy()], names[zones.indices.to_numpy()]


def _zone(text: str) -> str:
    """
    >>> _zone("-0500"), _zone("GMT+1"), _zone("Z"), _zone("EDT"), _zone("IST")
    ('UTC-05:00', 'UTC+01:00', 'UTC', 'America/New_York', 'IST')
    """
    if offset := _OFFSET.search(text):
        return f"UTC{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
    return _ZONE_NAMED.get(text, text)
