"""A column's calls as records in order of time, and what each of its values was taken to mean."""

import numpy as np
import pandas as pd

from updown.data.arrays import DAY, Days, Floats, days
from updown.data.assets import Asset, Prices
from updown.data.call_records import DOWN, EMPTY, NEUTRAL, TARGET, UP, Meaning
from updown.data.notes import Note, counted
from updown.data.reading.call_times import CallTimes
from updown.data.reading.call_values import CallValues
from updown.data.reading.dates import Positions
from updown.data.reading.remarks import all_cases, listed, quoted, remark
from updown.data.reading.sheet import Sheet

MOST_NUMBERS_LISTED, MOST_WORDS_IN_A_NOTE = 24, 5
_CALLS = np.array([UP, DOWN, NEUTRAL, TARGET, EMPTY], object)


def _calls(side: Floats, target: Floats) -> Positions:
    """Each row's place in `_CALLS`."""
    return np.select([side > 0, side < 0, side == 0, ~np.isnan(target)], [0, 1, 2, 3], 4)


def in_order(
    times: CallTimes, values: CallValues, rows: Positions, asset: Asset | None
) -> tuple[pd.DataFrame, list[Note]]:
    """The calls in these rows, oldest first, with one for each date or minute.

    in the file                 in the record
    2024-01-05        up, down  2024-01-05        neutral
    2024-01-08 09:30:05  up     2024-01-08 09:30  down
    2024-01-08 09:30:40  down
    """
    moments = _on_bars(times.moments[rows], asset)
    order = np.argsort(moments, kind="stable")
    rows, moments = rows[order], moments[order]
    starts = np.flatnonzero(np.r_[True, moments[1:] != moments[:-1]])
    low, high = (
        np.fmin.reduceat(values.side[rows], starts),
        np.fmax.reduceat(values.side[rows], starts),
    )
    is_split = low < high

    def mean(column: Floats) -> Floats:
        count = np.add.reduceat(~np.isnan(column[rows]), starts, dtype=float)
        total = np.add.reduceat(np.nan_to_num(column[rows]), starts)
        return np.asarray(total / np.where((count > 0) & ~is_split, count, np.nan)).round(12)

    target = mean(values.target)
    minutes = moments[starts].astype("datetime64[m]").astype("datetime64[us]")
    columns = {
        "call": _CALLS[_calls(np.where(is_split, 0.0, low), target)],
        "probability": mean(values.probability),
        "target": target,
        "zone": np.where(minutes == minutes.astype("datetime64[D]"), "", times.zones[rows[starts]]),
    }
    calls = pd.DataFrame(columns, pd.DatetimeIndex(minutes, name="date"))
    swapped = times.dates.days[rows[times.dates.swapped[rows]]]
    message = (
        "Turned day and month back on {rows} whose dates a spreadsheet had read the wrong way."
    )
    notes = remark("swapped-dates", message, swapped, is_flag=True)
    if split := int(is_split.sum()):
        message = f"On {counted(split, 'date')} the calls contradict each other, so it abstains."
        examples = all_cases(minutes[is_split].astype("datetime64[D]"))
        notes.append(Note("contradictory-calls", message, split, examples))
    return calls[~calls.index.duplicated(keep="last")], notes


def _on_bars(moments: Days, asset: Asset | None) -> Days:
    """Give each call that carries the price file's own stamp the date of that bar.

    stamp of the bar    its date    call's stamp        call's date
    Sunday 22:00        Monday      Sunday 22:00        Monday
    Monday 22:00        Tuesday     Monday 19:45        Monday 19:45
    """
    if not isinstance(asset, Prices) or asset.filed.stamps is None:
        return moments
    stamps = asset.filed.stamps.to_numpy().astype("datetime64[m]")
    stamp_days, own_days = stamps.astype("datetime64[D]"), moments.astype("datetime64[D]")
    bars = days(asset.filed.stamps.index)
    # Before and after the prices, the nearest bar stands in.
    nearest = np.minimum(np.searchsorted(stamp_days, own_days), len(stamps) - 1)
    clocks = moments.astype("datetime64[m]") - own_days
    is_own = clocks == (stamps - stamp_days)[nearest]
    if asset.frequency != "daily":
        return np.where(is_own & (stamp_days[nearest] == own_days), bars[nearest], moments)
    # Stamps that lost their times still show by their dates, which are Sundays and never Fridays.
    covered = own_days[(own_days >= bars[0]) & (own_days <= stamp_days[-1])]
    if not clocks.any() and np.isin(covered, stamp_days).all() and not np.isin(covered, bars).all():
        is_own[:] = True
    shift = (bars - stamp_days)[nearest] - asset.days_in_doubt * DAY
    return np.where(is_own, own_days + shift, moments)


def meanings_of(sheet: Sheet, column: int, values: CallValues, rows: Positions) -> list[Meaning]:
    """Each distinct value of a column with its call. Many numbers are told as one for each call."""
    codes, texts = sheet.coded(column)
    calls, header = _calls(values.side[rows], values.target[rows]), sheet.headers[column]
    if values.taken_as and (len(texts) > MOST_NUMBERS_LISTED or (calls == 3).any()):
        counts = np.bincount(calls, minlength=len(_CALLS)).tolist()
        shown = ["numbers"] * 4 + [""]
        return [
            Meaning(header, *each) for each in zip(shown, _CALLS, counts, strict=True) if each[2]
        ]
    pairs, counts = np.unique(calls * len(texts) + codes[rows], return_counts=True)
    found = [
        (pair // len(texts), texts[pair % len(texts)].as_py(), count)
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True)
    ]
    return [Meaning(header, text, _CALLS[call], count) for call, text, count in sorted(found)]


def reading_note(header: str, taken_as: str, meanings: list[Meaning]) -> Note:
    """One sentence on how a column was read."""
    words = {call: [m.value for m in meanings if m.call == call] for call in (UP, DOWN, NEUTRAL)}
    each = (f"{call} for {listed(own, MOST_WORDS_IN_A_NOTE)}" for call, own in words.items() if own)
    return Note("calls-read", f"Read {quoted(header)} as {taken_as or '; '.join(each)}.")
