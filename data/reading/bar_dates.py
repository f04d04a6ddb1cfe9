"""What the dates of a price file mark, and whether its newest bar is finished.

A date such as Monday or the 1st may start a bar, or be the day of the price. Unless the user or
the file settles it, the bar keeps that date, which is the earliest that its decision can have.
"""

from dataclasses import dataclass, replace

import numpy as np

from updown.data.arrays import DAY, Days
from updown.data.errors import InputError
from updown.data.notes import Frequency, Note
from updown.data.reading.periods import ends_early, ends_if_starts, looks_like_starts
from updown.data.reading.remarks import remark
from updown.data.reading.rows import AssetRows
from updown.data.spacing import month_ends

# A live quote's time of day differs by more than this from that of every finished bar.
LIVE_SECONDS = 300


@dataclass(frozen=True)
class BarDating:
    """`newest` is the file's last date. Bars from `unfinished_from` on may still change."""

    frequency: Frequency
    newest: np.datetime64
    unfinished_from: np.datetime64
    are_starts: bool = False
    may_be_starts: bool = False

    def over_by(self, days: Days) -> Days:
        """The day by which each bar had surely closed."""
        if not self.may_be_starts:
            return days
        if self.frequency == "weekly":
            return days + 6 * DAY
        return ends_if_starts(days) if len(np.unique(days)) > 1 else month_ends(days)

    def finished(self, rows: AssetRows) -> tuple[AssetRows, list[Note]]:
        """Leave out the bars that may still change."""
        is_open = rows.days >= self.unfinished_from
        code = "unfinished-period"
        message = f"Left out the newest {self.frequency} bar, since its period may not be over."
        if self.frequency == "daily":
            code = "unfinished-session"
            message = "Left out the last bar, since its time of day shows that trading went on."
        return rows[~is_open], remark(code, message, rows.days[is_open])

    def redated(self, rows: AssetRows) -> tuple[AssetRows, list[Note]]:
        """Move bars that are dated at their start to their month's end or week's last weekday."""
        if not self.may_be_starts:
            return rows, []
        if not self.are_starts:
            message = (
                "The file does not show whether a date starts a period or is the day of the price. "
                "So that nothing later is seen, each decision keeps that date. To settle it, set "
                'dated = "start" or "end".'
            )
            return rows, [Note("dates-in-doubt", message, len(rows))]
        ends, end = self.over_by(rows.days), "that month's last day"
        if self.frequency == "weekly":
            ends, end = _last_weekdays(rows.days), "that week's last weekday"
        for at in np.flatnonzero(ends[1:] <= ends[:-1])[:1]:
            raise InputError(
                f"most rows are {self.frequency} bars, but rows {rows.numbers[at]} and "
                f"{rows.numbers[at + 1]} ({rows.days[at]} and {rows.days[at + 1]}) lie in one "
                "period. Export it at one frequency."
            )
        message = f"Moved {{rows}} from the start of a period to {end}, when the close was known."
        return replace(rows, days=ends), remark("redated", message, rows.days)


def bar_dating(rows: AssetRows, frequency: Frequency, *, is_moved: bool) -> BarDating:
    """Judge from all of an asset's rows. `is_moved` says that they were stamped in the evening."""
    days, side = rows.days, "start" if rows.meaning.months else rows.meaning.side
    newest = days.max()
    if frequency == "daily":
        others = rows.clock[days < newest]
        distance = np.abs(others - rows.clock[days == newest].max())
        is_live = (
            len(others) > 1 and rows.clock[days == newest].any() and distance.min() > LIVE_SECONDS
        )
        return BarDating(frequency, newest, newest if is_live else newest + DAY)
    if side == "end" or (side is None and not looks_like_starts(days, frequency)):
        return BarDating(frequency, newest, newest if ends_early(days, frequency) else newest + DAY)
    if frequency == "weekly":
        return BarDating(frequency, newest, newest - 5 * DAY, side == "start", may_be_starts=True)
    # No vendor ends its monthly bars on the 1st, though pandas can end a week on any day.
    are_starts = side == "start" or (not is_moved and _span_their_periods(rows))
    first = newest.astype("datetime64[M]").astype("datetime64[D]")
    return BarDating(frequency, newest, first, are_starts, may_be_starts=True)


def _last_weekdays(starts: Days) -> Days:
    """A start that a holiday put off, as from Monday to Tuesday, leaves the week's end as it is."""
    usual = np.bincount(starts.astype(np.int64) % 7).argmax()
    on_usual_day = starts - ((starts.astype(np.int64) - usual + 2) % 7 - 2) * DAY
    ends: Days = np.busday_offset(on_usual_day + 6 * DAY, 0, roll="backward")
    return ends


def _span_their_periods(rows: AssetRows) -> bool:
    """A whole month's bar opens near the last close. One day's bar opens near its own."""
    values = rows[np.argsort(rows.days)].values
    if not {"open", "close"} <= set(values):
        return False
    opening, close = values["open"][1:], values["close"]
    from_last, from_own = np.abs(opening - close[:-1]), np.abs(opening - close[1:])
    return bool((from_last < from_own).sum() > 2 * (from_last >= from_own).sum())
