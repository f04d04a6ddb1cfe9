"""What a file says about payouts, splits and changes of contract."""

from dataclasses import replace

import numpy as np
import pandas as pd

from updown.data.arrays import Days, Floats, floats
from updown.data.assets import PAYOUT, SWITCH
from updown.data.notes import Note
from updown.data.reading.periods import usual_step
from updown.data.reading.remarks import remark
from updown.data.reading.rows import AssetRows
from updown.data.reading.vendors import FACTOR_ROLES, MARK_ROLES

# A price that misses its own return by this much was split. Ordinary dividends are smaller.
LEAST_SPLIT = 0.04
# A column with an amount on more of its rows holds a running rate, and dates no payout.
MOST_PAYOUT_ROWS = 0.9
STANDARD_ERRORS, FEWEST_PAYOUTS = 3, 4


def with_factors_applied(rows: AssetRows) -> AssetRows:
    """Give sorted rows the adjusted close that their factors imply, unless they have one.

    date        close  split factor  adjusted
    2024-06-06  120    1             120
    2024-06-07  61     2             122
    """
    values = {role: column for role, column in rows.values.items() if role not in FACTOR_ROLES}
    if "close" not in values or "adjusted" in values:
        return replace(rows, values=values)
    if divisors := [each for each in (_for_splits(rows), _for_payouts(rows)) if each is not None]:
        values["adjusted"] = values["close"] / np.prod(divisors, axis=0)
    return replace(rows, values=values)


def _for_splits(rows: AssetRows) -> Floats | None:
    values = rows.values
    if "factor" in values:
        return np.where(values["factor"] > 0, values["factor"], np.nan)
    if "split_factor" in values:
        steps = values["split_factor"]
    elif "new_shares" in values:
        steps = 1 + values["new_shares"]
    elif "holder_return" in values:
        steps = _splits_in_returns(rows.days, values["close"], values["holder_return"])
    else:
        return None
    # CRSP repeats a row for each of a day's distributions, and one of them is the split.
    splits = pd.Series(steps, rows.days)[(steps > 0) & (steps != 1)].groupby(level=0).first()
    factor = splits.cumprod().reindex(rows.days, method="ffill").fillna(1).to_numpy()
    return 1 / factor if len(splits) else None


def _splits_in_returns(days: Days, close: Floats, returns: Floats) -> Floats:
    """Where a holder's return belies the change in price, by how much. Elsewhere 1."""
    close = np.where(close > 0, close, np.nan)
    steps = (1 + returns) * np.append(np.nan, close[:-1]) / close
    misses = np.abs(steps - 1)
    follows = np.diff(days, prepend=days[:1]).astype(int) <= usual_step(days) + 6
    # If rows were thinned out, or the returns are in percent, the two seldom agree.
    is_same_record = (misses < 1e-4).sum() > (misses >= 1e-4).sum()
    return np.where(is_same_record & follows & (misses > LEAST_SPLIT), steps, 1.0)


def _for_payouts(rows: AssetRows) -> Floats | None:
    """Compustat leaves its factor empty for a company that has paid nothing."""
    factor = pd.Series(rows.values.get("payout_factor", np.nan), dtype=float)
    return floats(1 / factor.where(factor > 0).ffill().bfill()) if (factor > 0).any() else None


def with_running_marks(rows: AssetRows) -> AssetRows:
    """Sorted rows with their marks as running totals, which survive the loss of a row.

    A payout is a share of the close before it. It is never added to the closes, which some
    vendors have adjusted for it already.
    """
    values = {role: column for role, column in rows.values.items() if role not in MARK_ROLES}
    given = pd.DataFrame({r: rows.values[r] for r in MARK_ROLES if r in rows.values}, rows.days)
    if given.empty:
        return rows
    marks = pd.DataFrame(index=given.index)
    if amounts := [role for role in ("payout", "extra_payout") if role in given]:
        close = pd.Series(values["close"], rows.days)
        before = close.where(close > 0).ffill().shift()
        paid = given[amounts].abs()
        paid = paid.loc[:, (paid > 0).mean() <= MOST_PAYOUT_ROWS]
        marks[PAYOUT] = (paid.sum(axis=1) / before).fillna(0)
    switches = []
    if "split" in given:
        switches.append((given["split"] > 0) & (given["split"] != 1))
    if "contract" in given:
        switches.append(given["contract"].ffill().diff().abs() > 0)
    if switches:
        marks[SWITCH] = np.any(switches, axis=0).astype(float)
    totals = marks.groupby(level=0).max().cumsum().reindex(marks.index)
    return replace(rows, values=values | {str(name): floats(totals[name]) for name in totals})


def payouts_weighed(days: Days, bars: dict[str, Floats]) -> tuple[dict[str, Floats], list[Note]]:
    """Say whether the closes plainly drop by the marked payouts. If they plainly do not, unmark."""
    close, paid = bars["close"], bars.get(PAYOUT, np.zeros(len(days)))[1:]
    if (paid > 0).sum() < FEWEST_PAYOUTS or np.ptp(paid) == 0 or (close <= 0).any():
        return bars, []
    (slope, _), variances = np.polyfit(paid, close[1:] / close[:-1] - 1, 1, cov=True)
    margin, marked = STANDARD_ERRORS * np.sqrt(variances[0, 0]), days[1:][paid > 0]
    if slope < min(-0.5, -margin):
        message = "The closes drop on the payouts that {rows} mark, so are not adjusted for them."
        return bars, remark("payouts-in-closes", message, marked)
    if slope > max(-0.5, margin - 1):
        message = "The closes do not drop on the payouts that {rows} mark, so are adjusted already."
        return bars | {PAYOUT: np.zeros(len(days))}, remark("payouts-adjusted", message, marked)
    return bars, []
