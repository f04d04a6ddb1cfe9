"""Daily bars to weekly or monthly ones."""

from dataclasses import replace

import pandas as pd

from updown.data.assets import Asset, Prices
from updown.data.errors import InputError
from updown.data.notes import Frequency, Note

# A week ends on Friday, so a rare Saturday session cannot reopen a week that was reported.
_PERIODS = {"weekly": "W-FRI", "monthly": "M"}
_MERGE = {"open": "first", "high": "max", "low": "min", "close": "last"}


def _is_finished(dates: pd.DatetimeIndex, period: pd.Period) -> bool:
    """Only a row on the period's last possible trading day shows that no more will come."""
    end = period.end_time.normalize()
    trades_weekends = (dates[-28:].day_of_week >= 5).sum() >= 3
    return bool(dates[-1] >= (end if trades_weekends else pd.offsets.BDay().rollback(end)))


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
    dates = pd.DatetimeIndex(asset.bars.index)
    periods = dates.to_period(_PERIODS[frequency])
    merge = {column: _MERGE[column] for column in asset.bars.columns} | {"date": "last"}
    bars = asset.bars.reset_index().groupby(periods).agg(merge).set_index("date")
    notes = [Note("resampled", f"Daily prices were combined into {frequency} bars.", len(bars))]
    if not _is_finished(dates, periods[-1]):
        bars = bars.iloc[:-1]
        message = f"The period that holds {dates[-1]:%Y-%m-%d} is not finished and was left out."
        notes.append(Note("unfinished-period", message, 1))
    return replace(asset, frequency=frequency, bars=bars, notes=(*asset.notes, *notes))
