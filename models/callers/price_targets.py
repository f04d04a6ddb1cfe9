"""A forecast of the price is a call of up if it lies above the close that the call starts from."""

import numpy as np
import pandas as pd

from updown.data.arrays import Floats, floats
from updown.data.assets import Asset, Prices
from updown.data.call_records import DOWN, NEUTRAL, TARGET, UP
from updown.data.errors import InputError
from updown.data.examples import Examples
from updown.models.callers.placing import NO_ROW, Timing, starting_rows

# Analysts' targets usually lie a fifth above the price. A split of two for one doubles that ratio.
USUAL_RATIOS = (0.55, 1.8)
SPLIT_STEP, TARGETS_COMPARED = np.log(1.35), 5


def with_sides(
    calls: pd.DataFrame, asset: Asset, examples: Examples, timing: Timing
) -> pd.DataFrame:
    """The calls, with up or down in place of each target whose starting close is known."""
    is_open = (calls["call"] == TARGET).to_numpy()
    if not is_open.any():
        return calls
    if not isinstance(asset, Prices):
        raise InputError('it is a ready-made table, with no close for numbers = "price".')
    rows = starting_rows(calls, examples, timing)[0]
    is_open = is_open & (rows != NO_ROW)
    targets, starts = (
        floats(calls["target"])[is_open],
        pd.DatetimeIndex(examples.dates[rows[is_open]]),
    )
    closes = _closes_like(targets, asset, starts)
    if not asset.filed.is_yield and len(targets):
        _require_one_scale(targets, closes, starts)
    call = calls["call"].to_numpy().copy()
    is_same = np.isclose(targets, closes, rtol=1e-9, atol=0)
    call[is_open] = np.select([is_same, targets > closes], [NEUTRAL, UP], DOWN)
    return calls.assign(call=call)


def _distance(targets: Floats, closes: Floats) -> Floats:
    """The logarithm of each target over its close."""
    return np.asarray(np.log(np.abs(targets).clip(1e-12) / np.abs(closes).clip(1e-12)))


def _closes_like(targets: Floats, asset: Prices, starts: pd.DatetimeIndex) -> Floats:
    """The closes on the targets' own scale: as the file quotes them, unless another is much nearer.

    Closes that are adjusted for later dividends lie a little lower, and would make targets look up.

                 as traded   adjusted   target as issued   target restated
    2020-08-28   500         125        480: down          120: down
    2020-08-31   129         129        140: up            140: up
    """
    adjusted = asset.bars["close"]
    scales = (
        []
        if asset.filed.scales is None
        else asset.filed.scales.reindex(adjusted.index).bfill().items()
    )
    chosen, *others = (
        floats(each[starts]) for each in [*(adjusted * s for _, s in scales), adjusted]
    )
    for other in others:
        differs = np.abs(_distance(other, chosen)) > 1e-3
        far, near = (np.abs(_distance(targets, each))[differs].sum() for each in (chosen, other))
        chosen = other if near < far / 2 else chosen
    return chosen


def _require_one_scale(targets: Floats, closes: Floats, starts: pd.DatetimeIndex) -> None:
    """Refuse targets that lie far from the closes, always or until they jump as at a split."""
    distance = _distance(targets, closes)

    def around_each(values: Floats) -> tuple[Floats, Floats]:
        """The median of the few values up to each one, and that of the few after it."""
        before = pd.Series(values).rolling(TARGETS_COMPARED, 2).median()
        after = pd.Series(values[::-1]).rolling(TARGETS_COMPARED, 1).median()
        return floats(before)[:-1], floats(after)[::-1][1:]

    before, after = around_each(distance)
    own_step = np.sign(before) * -np.diff(np.log(np.abs(targets).clip(1e-12)))
    is_split = (np.abs(before) - np.abs(after) > SPLIT_STEP) & (own_step > SPLIT_STEP)
    low, high = USUAL_RATIOS
    if is_split.any():
        at = int(is_split.argmax())
        ratio, when = np.exp(before[at]), f"until {starts[at]:%Y-%m-%d} "
    elif not low < (ratio := np.exp(np.median(distance))) < high:
        when = ""
    else:
        return
    raise InputError(
        f"{when}the price forecasts are about {ratio:.2g} times the close, as when only one of the "
        "two is adjusted for a split, or they are no prices. Supply prices with the unadjusted "
        "close or a column of splits, or write the calls as up and down."
    )
