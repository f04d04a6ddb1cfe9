"""Whether stated probabilities mean what they say. These records are saved."""

from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.models.results import Interval
from updown.models.scoring.statistics import error_interval, mean_of

RELIABILITY_BINS = 10


@dataclass(frozen=True)
class Brier:
    """The mean squared error of stated probabilities. A `gain` above zero beats the baseline."""

    score: float
    baseline: float
    gain: float
    gain_interval: Interval


@dataclass(frozen=True)
class ReliabilityBin:
    """Calls with about the same `stated` probability, and the share of them that `went_up`."""

    decisions: int
    stated: float
    went_up: float
    interval: Interval


def brier_of(stated: Floats, baseline: Floats, actual: Bools, span: int) -> Brier:
    """Both sets of probabilities are of up, on the same decisions."""
    own, rival = (stated - actual) ** 2, (baseline - actual) ** 2
    gain = mean_of(rival - own, span)
    return Brier(float(own.mean()), float(rival.mean()), gain.value, gain.interval)


def reliability_of(stated: Floats, actual: Bools, span: int) -> list[ReliabilityBin]:
    """One entry for each tenth of the scale that was used."""
    tenths = np.minimum((stated * RELIABILITY_BINS).round(9).astype(int), RELIABILITY_BINS - 1)
    return [
        ReliabilityBin(
            decisions=int(inside.sum()),
            stated=float(stated[inside].mean()),
            went_up=float(actual[inside].mean()),
            interval=error_interval(actual[inside], span),
        )
        for inside in (tenths == tenth for tenth in np.unique(tenths))
    ]
