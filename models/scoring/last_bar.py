"""The calls that show whether an edge rests on the asset's own last bar.

Averaged, smoothed or interpolated prices, a bounce between bid and ask, and a high or low taken
after the close all make the next close predictable from the last bar, with nothing to earn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Floats, Rows
from updown.data.examples import Examples
from updown.data.price_features import filled, ratio
from updown.models.callers.fitted import Caller
from updown.models.evaluation import evaluate
from updown.models.families.family import Family
from updown.models.families.ridge import score_ridge
from updown.models.fitting import Preparation, Runner
from updown.models.market import Market
from updown.models.score_table import Method

_PLAIN_FIT = Method((Family("fitted", score_ridge, ({"alpha": 1.0},)),), (), Preparation())


@dataclass(frozen=True)
class LastBarCalls:
    """Calls on the same decisions as a winner's.

    `rules` holds those of callers that know the last bar and nothing else. `withheld` holds each
    winning model's, refitted without that bar. A model that cannot be refitted, or that does not
    read the last bar, is not in it.
    """

    rules: dict[str, Bools]
    withheld: dict[str, Bools]

    def part(self, which: Bools | Rows) -> "LastBarCalls":
        """Only the calls that `which` marks or numbers."""
        return LastBarCalls(
            {name: calls[which] for name, calls in self.rules.items()},
            {name: calls[which] for name, calls in self.withheld.items()},
        )


def latest_direction(examples: Examples) -> Floats:
    """1 or -1 on each date, for the latest move that was not flat; 0 before the first."""
    signs = pd.Series(np.sign(examples.last_move)).replace(0, np.nan)
    return np.asarray(signs.ffill().fillna(0), dtype=np.float64)


def last_move_rules(examples: Examples) -> dict[str, Bools]:
    """The calls of "same as" and "opposite of" the last move, on every example row."""
    direction = latest_direction(examples)
    return {"same": direction > 0, "opposite": direction < 0}


def last_bar_alone(market: Market) -> Examples:
    """The examples with only the last move, and the shape of the last bar, for features."""
    examples = market.examples
    prices = examples.recipe.decision_bars(market.asset).prices
    columns = [np.nan_to_num(examples.last_move), latest_direction(examples)]
    if "close" in prices:
        bars = filled(prices.reindex(pd.DatetimeIndex(examples.dates)))
        for price in (bars.open, bars.high, bars.low):
            columns.append(np.nan_to_num(ratio(price - bars.close, bars.close)))
    return replace(examples, x=np.column_stack(columns))


def without_last_bar(examples: Examples) -> Examples:
    """The examples with every feature that reads the last bar given one row late.

    date        last_return  rate          last_return  rate
    2024-01-02  0.01         4.0           0.01         4.0
    2024-01-03  -0.02        4.1     ->    0.01         4.1
    2024-01-04  0.03         4.2           -0.02        4.2
    """
    late = np.array([column.reads_last_bar for column in examples.columns])
    x = examples.x.copy()
    x[1:, late] = examples.x[:-1, late]
    return replace(examples, x=x)


def _method_for(models: Sequence[str], method: Method) -> Method:
    """Only what must be fitted to make the calls of `models`."""
    ensembles = tuple(name for name in method.ensembles if name in models)
    families = tuple(each for each in method.families if ensembles or each.name in models)
    return replace(method, families=families, ensembles=ensembles)


def challenge_fitted(
    winners: Sequence[str],
    market: Market,
    method: Method,
    run: Runner,
    more_callers: Sequence[Caller] = (),
) -> LastBarCalls:
    """Make the calls that challenge the `winners`.

    A drift or a bar's shape can hide the last bar from "same" and "opposite", so a straight-line
    fit on that bar alone joins them. `more_callers` must already be without the last bar.
    """
    examples, calendar = market.examples, market.calendar
    alone = evaluate(last_bar_alone(market), calendar, _PLAIN_FIT)
    known = alone.known(alone.rows)
    rules = {name: calls[known] for name, calls in last_move_rules(examples).items()}
    rules["fitted"] = alone.decisions().calls["fitted"]
    if not any(column.reads_last_bar for column in examples.columns):
        return LastBarCalls(rules, {})
    needed = _method_for(winners, method)
    refitted = evaluate(without_last_bar(examples), calendar, needed, run, more_callers)
    calls = refitted.decisions().calls
    return LastBarCalls(rules, {model: calls[model] for model in winners if model in calls})


def challenge_outside(market: Market) -> LastBarCalls:
    """On every example row, the calls of the rules that know only the last bar.

    A record has no training period, so the straight line is fitted on all rows. That hindsight
    can only make it a harder rival.
    """
    examples = market.examples
    terms = np.column_stack([np.ones(len(examples.dates)), last_bar_alone(market).x])
    known = ~np.isnan(examples.label)
    weights = np.linalg.lstsq(terms[known], examples.label[known])[0]
    return LastBarCalls(last_move_rules(examples) | {"fitted": terms @ weights >= 0.5}, {})
