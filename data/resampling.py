"""Daily bars to weekly or monthly ones."""

from dataclasses import replace

import numpy as np

from updown.data.arrays import DAY, Bools, Days, days
from updown.data.assets import MARK_COLUMNS, Asset, Prices
from updown.data.errors import InputError
from updown.data.notes import Frequency, Note
from updown.data.spacing import FRIDAY, SATURDAY, SUNDAY, month_ends, weekdays

# Any other column takes its period's last value.
_MERGE = {"open": "first", "high": "max", "low": "min"}


def resample(asset: Asset, frequency: Frequency | None) -> Asset:
    """Each bar is dated by its period's last close. An unfinished period is left out.

    Mon 2024-05-20 ... Fri 2024-05-24  ->  one bar, dated 2024-05-24
    Mon 2024-05-27 ... Thu 2024-05-30  ->  no bar yet
    """
    if frequency in (None, asset.frequency):
        return asset
    if not isinstance(asset, Prices) or asset.frequency != "daily":
        raise InputError(
            f"only daily prices can be made {frequency}, and this is "
            f"{asset.frequency} {'price data' if isinstance(asset, Prices) else 'ready-made data'}."
            " Leave the frequency unset, or supply daily prices."
        )
    if asset.bars.empty:
        return replace(asset, frequency=frequency)
    dates = days(asset.bars.index)
    ends = _week_ends(dates) if frequency == "weekly" else month_ends(dates)
    periods = asset.bars.reset_index().groupby(ends)
    bars = periods.agg({name: _MERGE.get(name, "last") for name in ["date", *asset.bars.columns]})
    for name in bars.columns.intersection(["volume", *MARK_COLUMNS]):
        bars[name] = periods[name].sum(min_count=1)
    bars = bars.set_index("date")
    notes = [Note("resampled", f"Daily prices were combined into {frequency} bars.", len(bars))]
    if not _is_finished(dates, ends[-1], frequency):
        bars = bars.iloc[:-1]
        message = f"The period that holds {dates[-1]} is not finished and was left out."
        notes.append(Note("unfinished-period", message, 1))
    return replace(asset, frequency=frequency, bars=bars, notes=(*asset.notes, *notes))


def _week_ends(dates: Days) -> Days:
    """Each date's Friday, or its Sunday if the market trades on all seven days.

    The four weeks before that Friday decide, so a rare Saturday session cannot reopen a week that
    was reported. A file's first weeks go by its first four.
    """
    weekday = weekdays(dates)
    friday = dates + (FRIDAY - weekday) * DAY
    friday += 7 * DAY * ((weekday > FRIDAY) & ~_trades_every_day(dates, friday))
    return np.where(_trades_every_day(dates, friday), friday + 2 * DAY, friday)


def _trades_every_day(dates: Days, fridays: Days) -> Bools:
    until = np.maximum(fridays, dates[0] + 28 * DAY)
    found = np.ones(len(fridays), bool)
    for day in (FRIDAY, SATURDAY, SUNDAY):
        traded = dates[weekdays(dates) == day]
        found &= traded.searchsorted(until) - traded.searchsorted(until - 28 * DAY) >= 3
    return found


def _is_finished(dates: Days, end: np.datetime64, frequency: Frequency | None) -> bool:
    """Only a row on the period's last possible trading day shows that no more will come."""
    if frequency == "monthly" and (weekdays(dates[-28:]) >= SATURDAY).sum() < 3:
        end = np.busday_offset(end, 0, roll="backward")
    return bool(dates[-1] >= end)
