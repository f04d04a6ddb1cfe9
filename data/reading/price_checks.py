"""Prices that are probably not what they seem."""

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Days, Floats
from updown.data.errors import InputError
from updown.data.notes import Note, counted
from updown.data.reading.remarks import (
    EXAMPLES,
    HOLDS_RETURNS,
    column_setting,
    first_examples,
    listed,
    remark,
    setting,
)
from updown.data.reading.ticks import stray_closes
from updown.data.reading.vendors import SAYS_RATE, SAYS_RETURNS

STALE_WINDOW = 20
STALE_SHARE = 0.75
FAR = 1.5
UNIT_LEAP = 20


def are_returns(values: Floats, title: str = "") -> bool:
    """Prices stay near their last value, even below zero. Returns start afresh on each row.

    A bill's returns do stay, and only their `title` tells them from a yield.
    """
    values = values[~np.isnan(values)]
    if len(values) < 5 or not (values > 0).any():
        return False
    if SAYS_RETURNS.search(title) and np.median(np.abs(values)) < 0.9:
        return True
    scaled = values / np.abs(values).max()
    # About 2 for independent values, and near 0 for a walk.
    jumpiness = np.mean(np.diff(scaled) ** 2) / max(scaled.var(), 1e-300)
    is_net = (values < 0).sum() >= min(0.15 * len(values), max(3, 0.02 * len(values)))
    is_gross = len(values) >= 30 and abs(np.median(values) - 1) < 0.02 and scaled.std() > 0.003
    return bool((is_net and jumpiness > 0.8) or (is_gross and jumpiness > 1.4))


def are_rates(values: Floats, title: str) -> bool:
    """Whether a column is a yield or spread: by its title, or by steps as large as its level."""
    values = values[np.isfinite(values) & (values != 0)]
    if not len(values) or (SAYS_RATE.search(title) and np.median(np.abs(values)) < 25):
        return bool(len(values))
    steps = np.abs(np.diff(values))
    levels, steps = np.abs(values[1:][steps > 0]), steps[steps > 0]
    if not (levels <= 2 * steps).any():
        return False
    usual = pd.Series(steps).rolling(20, min_periods=5).median().to_numpy()
    # A price that changes its unit also lands within a step of zero, but by one huge step.
    is_ordinary = ~(steps > 5 * usual)
    return bool((is_ordinary & (levels <= 2 * steps)).any() and (levels <= 2.01 * usual).any())


def true_zeros(rates: Floats) -> Bools:
    """A rate of 0.00 after 0.03 is a value. After 3.70 it stands for a missing one."""
    others = pd.Series(rates).where(rates != 0)
    steps = others.diff().abs()
    reach = np.fmax(0.5, 3 * steps[steps > 0].mean())
    return np.asarray((rates == 0) & (others.ffill().bfill().abs() <= reach))


def refuse_other_tables(columns: dict[str, Floats]) -> None:
    """Columns with unknown headers are one asset each, unless they look like something else."""
    filled = {name: values[~np.isnan(values)] for name, values in columns.items()}
    for name, found in filled.items():
        if np.isin(found, (-1, 0, 1)).all() and len(np.unique(found)) > 1:
            raise InputError(
                f"the column {listed([name])} holds labels, not prices. For a ready-made table, "
                f"pass {setting('label', name)}."
            )
    # Among returns, a steady column of their size is the return of something safe.
    returns = [
        name for name, found in filled.items() if are_returns(found[~stray_closes(found)], name)
    ]
    if 2 * len(returns) >= len(columns):
        size = max(np.abs(filled[name]).max() for name in returns)
        if all(np.median(found) <= size for found in filled.values() if len(found)):
            raise InputError(f"the column {listed(returns[:1])} {HOLDS_RETURNS}")
    if not 3 <= len(columns) <= 12:
        return
    names, grid = list(columns), np.array(list(columns.values()))
    grid = grid[:, ~np.isnan(grid).any(axis=0)][:, :2_000]
    if grid.shape[1] < 5:
        return
    # A high and a low enclose another column, and are nearer to it than it is to its own past.
    covers = (grid[:, None] >= grid[None]).mean(axis=2) > 0.97
    distance = np.abs(grid[:, None] - grid[None]).mean(axis=2)
    is_near = (distance < 3 * np.abs(np.diff(grid)).mean(axis=1)) & (distance > 0)
    for middle in range(len(names)):
        above, below = (side & is_near[:, middle] for side in (covers[:, middle], covers[middle]))
        if above.any() and below.any():
            raise InputError(
                f"the columns {listed(names)} look like one asset's open, high, low and close, "
                f"but their names are unknown. Name the close with {column_setting('close')}."
            )


def far_from_its_bar(values: dict[str, Floats]) -> Bools:
    """Closes far from every other price of their row: a slipped cell or a cut-off line."""
    close = values["close"]
    others = [values[role] for role in ("open", "high", "low") if role in values]
    if len(others) < 2:
        return np.zeros(len(close), bool)
    lowest, highest = np.fmin.reduce(others), np.fmax.reduce(others)
    is_judged = (lowest > 0) & (close > 0) & (np.isfinite(others).sum(axis=0) >= 2)
    is_far: Bools = is_judged & ((close > FAR * highest) | (FAR * close < lowest))
    return is_far


def is_on_another_scale(values: dict[str, Floats]) -> bool:
    """Whether the close lies on one side of its bar time after time, as an adjusted close does.

    A bar that is merely misdated misses on both sides, and is left for the leak checks to name.
    """
    close = values["close"]
    if "open" in values and not {"low", "high"} <= set(values):
        # An open may lie anywhere, but not beyond both closes around it on most rows.
        before = np.append(np.nan, close[:-1])
        close = np.where(close == before, np.nan, close)
        is_under = values["open"] > np.maximum(close, before)
        is_over = values["open"] < np.minimum(close, before)
        share = 0.4
    else:
        is_under, is_over = _under_and_over(values)
        share = 0.05
    fewer, more = sorted((is_under.sum(), is_over.sum()))
    return bool(more > max(1, share * len(close), 4 * fewer))


def _under_and_over(values: dict[str, Floats]) -> tuple[Bools, Bools]:
    """The closes below their low, and those above their high."""
    close = values["close"]
    slack = 1e-6 * np.abs(close)
    return close < values.get("low", close) - slack, close > values.get("high", close) + slack


def price_notes(
    days: Days, bars: dict[str, Floats], *, is_rate: bool, is_adjusted: bool
) -> list[Note]:
    """Observations on clean bars. A rate may halve or turn negative, and has no splits."""
    close = bars["close"]
    notes = remark(
        "outside-range",
        "On {rows}, the close lies outside the high and low. They were kept as they are.",
        days[np.logical_or(*_under_and_over(bars))],
    )
    if not is_rate:
        message = "The close is below zero on {rows}."
        notes += remark("negative-price", message, days[close < 0], is_flag=True)
    if not is_rate and not is_adjusted:
        jumps = days[1:][_like_splits(close, bars.get("open", close))]
        more = (
            f" and {counted(len(jumps) - EXAMPLES, 'later date')}" if len(jumps) > EXAMPLES else ""
        )
        message = (
            f"On {', '.join(first_examples(jumps))}{more}, the price jumps as it would at a split "
            "that was not adjusted for. If so, that direction is wrong: export adjusted prices."
        )
        notes += remark("possible-split", message, jumps, is_flag=True)
    elif not is_rate:
        sizes = np.abs(close)
        is_leap = np.maximum(sizes[1:], sizes[:-1]) > UNIT_LEAP * np.minimum(sizes[1:], sizes[:-1])
        message = (
            f"On {{rows}}, the adjusted price jumps more than {UNIT_LEAP}-fold, as it would if its "
            "unit changed. If so, that direction is wrong: export it in one unit."
        )
        notes += remark("possible-split", message, days[1:][is_leap], is_flag=True)
    if "open" in bars:
        notes += remark(
            "stale-open",
            "On {rows}, the open merely repeats that row's close or the one before, so features "
            "made from the open say little there.",
            days[_stale_opens(bars["open"], close)],
            is_flag=True,
        )
    return notes


def _like_splits(close: Floats, opening: Floats) -> Bools:
    """A leap to near a half, two thirds or double, or by a factor of about three or more."""
    with np.errstate(all="ignore"):
        closed, opened = (np.log(prices[1:] / close[:-1]) for prices in (close, opening))
    is_round = np.zeros(len(closed), bool)
    for ratio, tolerance in ((1 / 2, 0.045), (2, 0.045), (2 / 3, 0.015)):
        for move in (closed, opened):
            is_round |= np.abs(move - np.log(ratio)) < tolerance
    is_large = np.abs(closed) > np.log(2.7)
    is_positive = (close[1:] > 0) & (close[:-1] > 0)
    found: Bools = is_positive & (is_large | (is_round & (np.abs(closed) > np.log(1.4))))
    return found


def _stale_opens(opening: Floats, close: Floats) -> Bools:
    """Repeats that come in runs. A quiet market opens unchanged now and then by itself."""
    repeats = (opening == close) | (opening == np.append(np.nan, close[:-1]))
    return in_runs(repeats, max(5, min(STALE_WINDOW, len(close))), STALE_SHARE)


def in_runs(marks: Bools, window: int, share: float) -> Bools:
    """The marks that lie in some `window` rows of which `share` or more are marked."""
    if len(marks) < window:
        return np.zeros(len(marks), bool)
    is_run = np.convolve(marks, np.ones(window), "valid") >= share * window
    found: Bools = marks & (np.convolve(is_run, np.ones(window)) > 0)
    return found
