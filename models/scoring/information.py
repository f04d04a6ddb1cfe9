"""The second question: does the market rise more often when the caller leans up?

This is the test of Henriksson and Merton (1981) and of Pesaran and Timmermann (2009). It is put
as a contest, so that it is corrected, challenged and doubted by the code that judges a win.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy.special import ndtr

from updown.data.arrays import Bools, Floats, any_of
from updown.models.scoring.contest import CallerGroup, Contest
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.leans import STEPS_PER_DEVIATION
from updown.models.scoring.pooling import OWN_DIRECTION, pooled_span
from updown.models.scoring.scorecard import INFORMATION_LEVEL, MIN_INDEPENDENT_DECISIONS
from updown.models.scoring.win import Win

# A caller's usual lean on an asset starts as if from this many neutral calls.
_NEUTRAL_CALLS = 4
# Each asset's own means use up much of a record with few spans, so there the test within assets,
# which only guards the other, is held to this many times the level.
_ALLOWANCE_FOR_FEW_SPANS = 5


@dataclass(frozen=True)
class InformationContest(Contest):
    """Errors are counted from those that the same calls would have made on shuffled dates.

    So the baseline makes none, and a caller who tells rises from falls makes fewer than none.
    `shuffled_p` is the p-value that shuffling gives. The variance along the dates is too low where
    a rare call has never yet met a rare outcome, so both must be small.
    """

    level: ClassVar[float] = INFORMATION_LEVEL
    fewest_spans: ClassVar[int] = 8
    spans_per_term: ClassVar[int] = 2

    shuffled_p: float = 1.0

    def p_value(self) -> float:
        """The largest of the p-values: over all calls, within each asset, and by shuffling."""
        if not len(self.dates):
            return 1.0
        within = self.lead_over(self.rivals[OWN_DIRECTION]).p_value
        if self.independent < MIN_INDEPENDENT_DECISIONS:
            within /= _ALLOWANCE_FOR_FEW_SPANS
        return max(self.edge().p_value, within, self.shuffled_p)


def _within_asset(leans: Floats, up: Bools) -> Floats:
    """Each lean against the earlier ones, times its outcome against that and the later ones.

    date        lean  earlier leans' mean  up  mean of ups from then on  product
    2024-01-02   1    0                    1   2/3                        1/3
    2024-01-03  -1    1/5                  0   1/2                        3/5
    2024-01-04   1    0                    1   1                          0

    Means over the whole test would credit a contrarian with information on a random walk, since
    its leans follow from the very outcomes in that mean. Many assets would add that up to a win.
    """
    earlier = (np.cumsum(leans) - leans) / (np.arange(len(leans)) + _NEUTRAL_CALLS)
    later = np.cumsum(up[::-1])[::-1] / np.arange(len(up), 0, -1)
    return np.asarray((leans - earlier) * (up - later))


def _contest(parts: Sequence[Decisions], caller: str, is_pool: bool) -> InformationContest:
    dates = any_of([part.dates for part in parts])
    count = max(1, sum(len(part.dates) for part in parts))
    usual_lean = sum(int(part.leans_of(caller).sum()) for part in parts) / count
    rises = sum(int(part.actual.sum()) for part in parts) / count
    calls, overall, within, weights = np.zeros((4, len(dates)))
    spread = 0.0
    for part in parts:
        rows, leans = np.searchsorted(dates, part.dates), part.leans_of(caller)
        centred = (leans - usual_lean) / STEPS_PER_DEVIATION
        calls[rows] += 1
        overall[rows] += centred * (part.actual - rises)
        within[rows] += _within_asset(leans / STEPS_PER_DEVIATION, part.actual)
        weights[rows] += 1 - 1 / np.arange(len(rows), 0, -1)
        spread += float(centred @ centred) * rises * (1 - rises)
    if weights.any():
        # An asset's last calls weigh less, and that is no sign of an edge that varies.
        within += within.sum() * (calls / calls.sum() - weights / weights.sum())
    return InformationContest(
        dates,
        pooled_span(parts, dates) if is_pool else parts[0].span,
        calls,
        wrong=-overall,
        rivals={"baseline": np.zeros(len(dates)), OWN_DIRECTION: within - overall},
        shuffled_p=float(ndtr(-overall.sum() / math.sqrt(spread))) if spread else 1.0,
    )


def information_contest(groups: Sequence[CallerGroup], caller: str, is_pool: bool) -> Contest:
    """A caller's leans against the outcomes: over all its calls, and within each asset.

    The first alone would reward knowing which assets usually rise. The second alone would reward
    dropping an asset after a wrong call, since it gives an asset's last call no weight.
    """
    contest = _contest([group.decisions for group in groups], caller, is_pool)
    if not any(group.has_flats for group in groups):
        return contest
    moved = [group.where_it_moved().decisions for group in groups]
    return replace(contest, on_moves=_contest(moved, caller, is_pool))


@dataclass(frozen=True)
class Leaning(Win):
    """An informative caller as the challenges see it. Its `groups` are `as_leaning`."""

    def edge_of(self, calls: Bools) -> float:
        """There is no baseline to beat here, only chance."""
        return self.over_shuffled(calls)
