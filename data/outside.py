"""Outside series as they were known on each decision date."""

from bisect import bisect_left

import numpy as np
import pandas as pd

from updown.data.assets import OutsideSeries
from updown.data.notes import Note, counted
from updown.data.reading.remarks import all_cases
from updown.data.spacing import LONGEST_STEP_DAYS

# One late release is ordinary. A value is stale once the second one is overdue too.
STALE_AFTER_PERIODS = 2.5


def as_known(series: OutsideSeries, dates: pd.DatetimeIndex) -> pd.DataFrame:
    """The newest period's `level` on each date, and its `change` within that date's vintage.

    | period   | usable from | value | from then on                 |
    | January  | 6 February  |    49 | level 49                     |
    | January  | 6 March     |   166 |                              |
    | February | 6 March     |   379 | level 379, change 379 - 166  |
    """
    return _state_on(series, dates)[["level", "change"]]


def staleness(series: OutsideSeries, dates: pd.DatetimeIndex) -> Note | None:
    """A flag if, on some of `dates`, no new period had been published for too long."""
    periods = np.unique(series.releases["period"].to_numpy("datetime64[D]"))
    usual_step = float(np.median(np.diff(periods).astype(int))) if len(periods) > 1 else 0.0
    allowed = max(LONGEST_STEP_DAYS["daily"], round(STALE_AFTER_PERIODS * usual_step))
    age = _day_numbers(dates) - _state_on(series, dates)["arrived"].to_numpy()
    stale = dates[age > allowed]
    if stale.empty:
        return None
    return Note(
        "stale-series",
        f"On {counted(len(stale), 'date')}, the newest value of the series {series.name} had been "
        f"published more than {allowed} days before. The models were given that old value.",
        len(stale),
        all_cases(stale.to_numpy("datetime64[D]")),
        is_flag=True,
    )


def _day_numbers(dates: "pd.DatetimeIndex | pd.Series[pd.Timestamp]") -> np.ndarray:
    return dates.to_numpy("datetime64[D]").astype(np.int64)


def _state_on(series: OutsideSeries, dates: pd.DatetimeIndex) -> pd.DataFrame:
    """Replay the releases. `arrived` is the day on which the newest period first appeared."""
    releases = series.releases.sort_values(["usable_from", "period"])
    usable = _day_numbers(releases["usable_from"])
    periods: list[int] = []
    values: dict[int, float] = {}
    states = [(np.nan, np.nan, np.nan)]
    arrived = np.nan
    for day, period, value in zip(
        usable.tolist(), _day_numbers(releases["period"]).tolist(), releases["value"], strict=True
    ):
        if np.isnan(value):  # The value is withdrawn.
            if values.pop(period, None) is not None:
                periods.pop(bisect_left(periods, period))
        else:
            if period not in values:
                periods.insert(bisect_left(periods, period), period)
                arrived = day if period == periods[-1] else arrived
            values[period] = value
        level = values[periods[-1]] if periods else np.nan
        before = values[periods[-2]] if len(periods) > 1 else np.nan
        states.append((level, level - before, arrived))
    seen = np.searchsorted(usable, _day_numbers(dates), side="right")
    return pd.DataFrame(np.array(states)[seen], index=dates, columns=["level", "change", "arrived"])
