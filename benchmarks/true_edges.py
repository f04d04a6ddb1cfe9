"""Markets with a real edge that does not rest on the last bar. The challenges must keep it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.signal import lfilter

from benchmarks.markets import VOLATILITY, closes, planted
from benchmarks.simulation import BEFORE_TEST, Case, Events, is_informative, simulate
from updown.data.assets import SUPPLIED_PREFIX, Asset
from updown.data.examples import Recipe
from updown.models.fitting import run_here
from updown.models.scoring.challenger import Challenger
from updown.models.scoring.judge import Judge
from updown.study.old_formats.rules import RULES

ROWS = BEFORE_TEST + 2_500
USE = ("knn", "ridge")
Generator = np.random.Generator


def _from_past_moves(weights: list[float], generator: Generator) -> Asset:
    """Each move is a shock, plus the moves before it times `weights`, the latest first."""
    moves = lfilter([1], [1, *np.negative(weights)], generator.normal(0, VOLATILITY, ROWS))
    return closes(100 * np.exp(moves.cumsum()))


def _slow_trend(generator: Generator) -> Asset:
    trend = lfilter([1], [1, -0.98], generator.normal(0, 0.08 * VOLATILITY, ROWS))
    return closes(100 * np.exp((trend + generator.normal(0, VOLATILITY, ROWS)).cumsum()))


_REVERSAL = partial(_from_past_moves, [0.0, *[-0.1] * 9])
# The distance from the 10-day mean weighs the last nine moves by 0.9, 0.8 and so on.
_PULL = partial(_from_past_moves, [-0.14 * (9 - lag) / 10 for lag in range(9)])


def _two_true_rules(generator: Generator) -> Asset:
    """A supplied signal, and a one-day reversal that earns about as much and is not given."""
    signal, shocks = generator.standard_normal((2, ROWS))
    moves = lfilter([1], [1, 0.25], VOLATILITY * (0.25 * np.roll(signal, 1) + shocks))
    asset = closes(100 * np.exp(moves.cumsum()))
    return asset.with_rows(asset.bars.assign(**{f"{SUPPLIED_PREFIX}signal": signal}))


def _kept(make: Callable[[Generator], Asset], horizon: int, generator: Generator) -> Events:
    """A pull to the mean can give the same file as lingering noise, so it is vouched for."""
    recipe = Recipe(horizon, feature_set="none" if make is _two_true_rules else "relative")
    run = simulate([make(generator)], USE, recipe, closes_checked=make in (_REVERSAL, _PULL))
    (market,), tests = run.markets, len(USE)
    challenged = Challenger(run.markets, run.method, run_here).challenge(run.groups, Judge(tests))
    judged = {
        "Unchallenged": RULES[1].judge(tests).scorecards(run.groups),
        "`beats-baseline`": Judge(tests).scorecards(challenged),
    }
    cards = {name: found[market.asset.name].values() for name, found in judged.items()}
    kept = {name: any(card.rule == "win" for card in own) for name, own in cards.items()}
    return {**kept, "`informative`": is_informative(cards["`beats-baseline`"])}


CASES = [
    Case("Older moves are partly undone; horizon 1", partial(_kept, _REVERSAL, 1), 200),
    Case("Older moves are partly undone; horizon 5", partial(_kept, _REVERSAL, 5), 200),
    Case("A slow trend; horizon 1", partial(_kept, _slow_trend, 1), 200),
    Case("A slow trend; horizon 5", partial(_kept, _slow_trend, 5), 200),
    Case("A pull to the 10-day mean", partial(_kept, _PULL, 1), 200),
    Case("A signal beside a one-day reversal", partial(_kept, _two_true_rules, 1), 200),
    Case(
        "Planted 10-point signal; 1,500 decisions",
        partial(_kept, partial(planted, BEFORE_TEST + 1_500), 1),
        500,
    ),
    Case(
        "Planted 10-point signal; 750 decisions",
        partial(_kept, partial(planted, BEFORE_TEST + 750), 1),
        200,
    ),
]
