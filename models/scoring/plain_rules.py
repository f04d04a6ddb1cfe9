"""Calls that take no skill, and yet win where prices are badly recorded.

Each function gives some rules' calls on every example row. A rule that is fitted calls odd years
from the even years' outcomes and even from odd, so hindsight gives it nothing on a random walk.
In a market that mostly rises such a rule may always call up, so it also says where it leaned up.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Floats, Rows
from updown.data.examples import Examples
from updown.data.price_features import filled, ratio
from updown.models.market import Market
from updown.models.scoring.contest import LEANING

MEAN_ROWS = (3, 5, 10, 20, 60)
# A shorter history takes turns by the month.
YEARS_FOR_TURNS = np.timedelta64(3 * 365, "D")


def latest_direction(examples: Examples) -> Floats:
    """1 or -1 on each date, for the latest move that was not flat; 0 before the first."""
    signs = pd.Series(np.sign(examples.last_move)).replace(0, np.nan)
    return np.asarray(signs.ffill().fillna(0), dtype=np.float64)


def last_move_rules(examples: Examples) -> dict[str, Bools]:
    """The calls of "same as" and "opposite of" the last move."""
    direction = latest_direction(examples)
    return {"same": direction > 0, "opposite": direction < 0}


def last_bar_columns(market: Market) -> Floats:
    """The last move, and the shape of the last bar."""
    examples = market.examples
    prices = examples.recipe.decision_bars(market.asset).prices
    columns = [np.nan_to_num(examples.last_move), latest_direction(examples)]
    if "close" in prices:
        bars = filled(prices.reindex(pd.DatetimeIndex(examples.dates)))
        for price in (bars.open, bars.high, bars.low):
            columns.append(np.nan_to_num(ratio(price - bars.close, bars.close)))
    return np.column_stack(columns)


def on_the_last_bar(market: Market) -> dict[str, Bools]:
    """For averaged or smoothed closes, a bounce between bid and ask, and a late high or low.

    A drift or a bar's shape can hide these from "same" and "opposite", so a fit joins them.
    """
    columns = last_bar_columns(market)
    fitted = _straight_line(market.examples, np.hstack([columns, -columns]))
    return last_move_rules(market.examples) | fitted


def back_to_the_mean(market: Market) -> dict[str, Bools]:
    """For errors that linger and die away: up when below the mean of the last rows.

    The level is that against any benchmark or hurdle. The fit allows for a drift.
    """
    moves = np.nan_to_num(market.examples.last_move).clip(-1, 1)
    level = pd.Series(moves.cumsum())
    below = {rows: level.rolling(rows, min_periods=1).mean() - level for rows in MEAN_ROWS}
    fitted = _straight_line(market.examples, np.column_stack(list(below.values())))
    return {str(rows): (gap > 0).to_numpy() for rows, gap in below.items()} | fitted


def by_the_calendar(market: Market) -> dict[str, Bools]:
    """For payouts, accruals and rolls on set days: the usual outcome of each kind of day."""
    dates = pd.DatetimeIndex(market.examples.dates)
    weekday, week = dates.day_of_week, (dates.day - 1) // 7
    kinds = {
        "weekday": weekday,
        "day of the month": dates.day,
        "days to the month's end": dates.days_in_month - dates.day,
        "weekday and week of the month": 7 * week + weekday,
        "week of the quarter": 5 * (dates.month % 3) + week,
        "week of the year": 5 * dates.month + week,
    }
    tables = (_table(name, market.examples, kind.to_numpy()) for name, kind in kinds.items())
    return {name: calls for table in tables for name, calls in table.items()}


def _turns(examples: Examples) -> Iterator[tuple[Bools, Bools]]:
    """The rows to call, and the rows of the other turn whose outcomes are known."""
    dates = examples.dates
    unit = "Y" if dates[-1] - dates[0] >= YEARS_FOR_TURNS else "M"
    is_odd = dates.astype(f"datetime64[{unit}]").astype(int) % 2 == 1
    for called in (is_odd, ~is_odd):
        if (known := ~called & ~np.isnan(examples.label)).any():
            yield called, known


def _straight_line(examples: Examples, columns: Floats) -> dict[str, Bools]:
    """A least-squares fit in which no column may count against "up"."""
    from scipy.optimize import nnls  # only a win needs it, and it takes a tenth of a second

    calls, leaning = np.ones((2, len(columns)), bool)
    for called, known in _turns(examples):
        centred, label = columns - columns[known].mean(axis=0), examples.label[known]
        above_usual = centred[called] @ nnls(centred[known], label - label.mean())[0]
        calls[called], leaning[called] = above_usual + label.mean() >= 0.5, above_usual >= 0
    return {"fitted": calls, "fitted" + LEANING: leaning}


def _table(name: str, examples: Examples, kinds: Rows) -> dict[str, Bools]:
    """A tie, and a kind of day that the other turn lacks, take the usual direction."""
    calls, leaning = np.ones((2, len(kinds)), bool)
    for called, known in _turns(examples):
        votes = 2 * examples.label[known] - 1
        totals, days = (np.bincount(kinds[known], each, kinds.max() + 1) for each in (votes, None))
        calls[called] = (totals + votes.mean())[kinds[called]] >= 0
        leaning[called] = (totals - days * votes.mean())[kinds[called]] >= 0
    return {name: calls, name + LEANING: leaning}
