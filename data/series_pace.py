"""An outside series at the pace of the study's decisions."""

import numpy as np
import pandas as pd

from updown.data.arrays import Floats, days
from updown.data.assets import OutsideSeries
from updown.data.outside import as_known


def change_since_last_decision(series: OutsideSeries, dates: pd.DatetimeIndex) -> Floats:
    """The newest value less that of the period which was newest at the decision before.

    period      value   monthly decision   change
    2024-01-31  10      2024-01-31
    2024-02-28  14
    2024-02-29  13      2024-02-29         13 - 10

    Both values are from the decision's own vintage, so a revision is not a change. Where no new
    period has arrived, as with monthly figures in a daily study, the last period's change stands.
    """
    known = as_known(series, dates)
    change = known["change"].to_numpy(dtype=float, copy=True)
    releases = series.releases.dropna(subset="value").sort_values(["usable_from", "period"])
    usable, periods = days(releases["usable_from"]), days(releases["period"])
    seen = np.searchsorted(usable, days(dates), side="right")
    newest = np.r_[np.datetime64("NaT", "D"), np.maximum.accumulate(periods)][seen]
    rows = 1 + np.flatnonzero(newest[1:] > newest[:-1])
    wanted = pd.DataFrame({"day": days(dates)[rows], "period": newest[rows - 1]})
    published = pd.DataFrame({"day": usable, "period": periods, "value": releases["value"].array})
    before = pd.merge_asof(wanted, published, on="day", by="period")["value"].to_numpy()
    change[rows] = known["level"].to_numpy()[rows] - before
    return change
