"""How far a caller leaned up on each date, from its scores. A call alone says only which way."""

import numpy as np
from numpy.typing import NDArray

from updown.data.arrays import Bools, Floats

# A lean is in half standard deviations, so that a run can save it in a few bits.
Leans = NDArray[np.int8]
STEPS_PER_DEVIATION, MOST_DEVIATIONS = 2, 2
# Until a caller has given this many scores, its lean is just its call.
FEWEST_SCORES = 20
# Scores are rounded first, so that those read back from a file give the same leans.
_DECIMALS = 9


def leans_of_calls(calls: Bools) -> Leans:
    """One standard deviation up or down."""
    return np.where(calls, STEPS_PER_DEVIATION, -STEPS_PER_DEVIATION).astype(np.int8)


def leans_of_scores(scores: Floats, calls: Bools) -> Leans:
    """Each score, standardised on the earlier ones alone, so that no later date can shape it."""
    values = (scores - scores[0]).round(_DECIMALS)
    earlier = np.maximum(np.arange(len(values)), 1)
    mean, square = ((np.cumsum(each) - each) / earlier for each in (values, values**2))
    spread = np.sqrt(np.maximum(square - mean**2, 10.0 ** (-2 * _DECIMALS)))
    deviations = ((values - mean) / spread).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    leans: Leans = (deviations * STEPS_PER_DEVIATION).round().astype(np.int8)
    leans[:FEWEST_SCORES] = leans_of_calls(calls[:FEWEST_SCORES])
    return leans


def leans_by_caller(scores: dict[str, Floats], calls: dict[str, Bools]) -> dict[str, Leans]:
    """The leans of those callers whose scores say more than their calls."""
    return {
        name: leans_of_scores(own, calls[name])
        for name, own in scores.items()
        if name != "baseline" and len(own) > FEWEST_SCORES and (own != calls[name]).any()
    }
