"""Closes that are off by a slipped unit, or by a vendor's rounding."""

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Floats

# A leap changes the price by this factor, and is this many times the usual move.
LEAP_FACTOR, LEAP_MOVES = 1.5, 15
# No market moves by this factor and back, so such a leap may last for some rows.
UNIT_FACTOR, UNIT_ROWS = 8, 10
USUAL_ROWS = 60
# Adjusted closes are computed in single precision, and printed to six places.
NOISE_SHARE, NOISE_DIGIT = 2e-6, 1.5e-6
# A long file of true closes may have this many moves that are as small as that.
BY_CHANCE = 3


def stray_closes(close: Floats) -> Bools:
    """Closes that leap and come straight back.

    | Monday | Tuesday | Wednesday |
    | 512.0  | 5.14    | 515.5     |   Tuesday is in pounds, and the others in pence
    """
    found, priced = np.zeros(len(close), bool), np.flatnonzero(close > 0)
    steps = np.diff(np.log(close[priced]))
    sizes = np.abs(steps)
    if (sizes > np.log(LEAP_FACTOR)).sum() < 2 or (close < 0).mean() > 0.02:
        return found
    moves = pd.Series(sizes).where(sizes > 0)
    usual = moves.rolling(USUAL_ROWS, min_periods=10).median().ffill().bfill().fillna(moves.min())
    is_leap = (sizes > np.log(LEAP_FACTOR)) & (sizes > LEAP_MOVES * usual.to_numpy())
    leaps = np.flatnonzero(is_leap | (sizes > np.log(UNIT_FACTOR**2))).tolist()
    while len(leaps) > 1:
        out, back = leaps.pop(0), leaps[0]
        longest = UNIT_ROWS if sizes[out] > np.log(UNIT_FACTOR) else 1
        if back - out <= longest and abs(steps[out] + steps[back]) < sizes[out] / 4:
            found[priced[out + 1 : back + 1]] = True
            del leaps[0]
    return found


def without_rounding_noise(close: Floats, plain: Floats) -> Floats:
    """The adjusted `close`, equal wherever only rounding parts it from an earlier one.

    A `plain` close beside it shows where. Without one, steps of the size of rounding must be
    clearly commoner than those up to ten times as large, which true moves never are.
    """
    noise = NOISE_SHARE * np.abs(close) + NOISE_DIGIT
    steps = np.abs(np.diff(close, prepend=np.inf)) / noise
    if (steps > 100).sum() < (steps > 0).sum() / 2:
        return close
    if not np.array_equal(close, plain):
        with np.errstate(all="ignore"):
            factor = close / plain
            is_same_factor = np.abs(np.diff(factor, prepend=np.nan) * plain) < 2 * noise
        groups = [np.cumsum(~is_same_factor), plain]
    elif ((steps > 0) & (steps < 1)).sum() > ((steps >= 1) & (steps < 10)).sum() + BY_CHANCE:
        groups = [np.cumsum(steps >= 1)]
    else:
        return close
    first = pd.Series(close).groupby(groups).transform("first").to_numpy()
    return np.where(np.abs(close - first) < noise, first, close)
