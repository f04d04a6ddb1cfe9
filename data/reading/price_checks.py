"""Prices that are probably not what they seem."""

import numpy as np

from updown.data.arrays import Bools, Days, Floats
from updown.data.errors import InputError
from updown.data.notes import Note
from updown.data.reading.remarks import Unusable, column_setting, listed, remark, setting

STALE_WINDOW = 20
STALE_SHARE = 0.75
FAR = 1.5


def refuse_returns(close: Floats) -> None:
    """Prices stay near their last value, even below zero. Returns start afresh on each row."""
    if len(close) < 5 or not (close > 0).any():
        return
    scaled = close / np.abs(close).max()
    # About 2 for independent values, and near 0 for a walk.
    jumpiness = np.mean(np.diff(scaled) ** 2) / max(scaled.var(), 1e-300)
    is_net = (close < 0).mean() >= 0.15 and jumpiness > 0.8
    is_gross = len(close) >= 30 and abs(np.median(close) - 1) < 0.02 and scaled.std() > 0.003
    if is_net or (is_gross and jumpiness > 1.4):
        raise Unusable(
            f"its values jump to and fro around {0 if is_net else 1}, so they are returns or "
            "changes and not prices. Export closing prices."
        )


def refuse_other_tables(columns: dict[str, Floats]) -> None:
    """Columns with unknown headers are one asset each, unless they look like something else."""
    for name, values in columns.items():
        found = values[~np.isnan(values)]
        if np.isin(found, (-1, 0, 1)).all() and len(np.unique(found)) > 1:
            raise InputError(
                f"the column {listed([name])} holds labels, not prices. For a ready-made table, "
                f"pass {setting('label', name)}."
            )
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
                f"but their names are unknown. Name the close with {column_setting('close')}. "
                "If the names look garbled, pass --encoding."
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


def outside_range(values: dict[str, Floats]) -> Bools:
    close = values["close"]
    slack = 1e-6 * np.abs(close)
    return (close > values.get("high", close) + slack) | (close < values.get("low", close) - slack)


def price_notes(days: Days, bars: dict[str, Floats]) -> list[Note]:
    close = bars["close"]
    notes = remark(
        "outside-range",
        "On {rows}, the close lies outside the high and low. They were kept as they are.",
        days[outside_range(bars)],
    )
    notes += remark(
        "negative-price", "The close is below zero on {rows}.", days[close < 0], is_flag=True
    )
    notes += remark(
        "possible-split",
        "On {rows}, the price jumps as it would at a split that was not adjusted for. "
        "If so, that direction is wrong: export adjusted prices.",
        days[1:][_like_splits(close, bars.get("open", close))],
        is_flag=True,
    )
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
