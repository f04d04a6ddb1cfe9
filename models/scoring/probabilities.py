"""What is worked out about an outside caller beside its verdict. These records are saved."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.models.results import Interval
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.statistics import edge_over, error_interval, mean_of

RELIABILITY_BINS = 10


@dataclass(frozen=True)
class AccuracyClaim:
    """A claimed share of right calls, against the record's and the baseline's on its dates."""

    claimed: float
    finding: Literal["supported", "ruled-out", "cannot-tell"]
    accuracy: float
    interval: Interval
    baseline_accuracy: float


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


@dataclass(frozen=True)
class HeadToHead:
    """A caller and a fitted model on the dates that both called. `gain` is the caller's."""

    decisions: int
    caller_errors: int
    model_errors: int
    gain: float
    gain_interval: Interval


def claim_of(decisions: Decisions, caller: str, claimed: float) -> AccuracyClaim:
    """A claim above the record's interval is ruled out.

    It is supported if all of the interval lies nearer to it than to what takes no skill: the
    baseline's accuracy, or one half. A claim below that must be passed by the whole interval.
    """
    own = decisions.score(caller)
    low, high = 1 - own.error_interval[1], 1 - own.error_interval[0]
    baseline = 1 - float(decisions.wrong("baseline").mean())
    halfway = (claimed + max(baseline, 0.5)) / 2
    finding: Literal["supported", "ruled-out", "cannot-tell"] = "cannot-tell"
    if high < claimed:
        finding = "ruled-out"
    elif low >= min(claimed, halfway) and decisions.are_enough:
        finding = "supported"
    return AccuracyClaim(claimed, finding, 1 - own.error_rate, (low, high), baseline)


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


def head_to_head(own: Decisions, caller: str, fitted: Decisions | None) -> dict[str, HeadToHead]:
    """The caller against each fitted model. It is empty if they share no date."""
    if fitted is None or not np.isin(own.dates, fitted.dates).any():
        return {}
    wrong = own.part(np.isin(own.dates, fitted.dates)).wrong(caller)
    theirs = fitted.part(np.isin(fitted.dates, own.dates))
    found = {}
    for model in theirs.models:
        rival = theirs.wrong(model)
        gain = edge_over(rival, wrong, own.span)
        found[model] = HeadToHead(
            len(wrong), int(wrong.sum()), int(rival.sum()), gain.value, gain.interval
        )
    return found
