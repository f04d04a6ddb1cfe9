"""Inference on the mean of a series whose neighbours may be correlated.

The variance is the equal-weighted cosine estimator, with Student's t on its number of terms
(Lazarus, Lewis, Stock and Watson, 2018, "HAR Inference: Recommendations for Practice").
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.fft import dct
from scipy.special import bdtr, stdtr, stdtrit

from updown.data.arrays import Bools, Floats
from updown.models.results import Interval


def cosine_terms(decisions: int, span: int) -> int:
    """
    >>> cosine_terms(1000, 1), cosine_terms(1000, 21), cosine_terms(40, 21)
    (40, 11, 2)
    """
    # 1000 ** (2 / 3) falls just short of 100 in floating point.
    return max(2, math.floor(min(0.4 * decisions ** (2 / 3), decisions / (4 * span)) + 1e-9))


@dataclass(frozen=True)
class Mean:
    value: float
    standard_error: float
    terms: int

    @property
    def p_value(self) -> float:
        """One-sided, against a mean of zero or less. Zero variance shows nothing."""
        if self.standard_error == 0:
            return 1.0
        return float(stdtr(self.terms, -self.value / self.standard_error))

    @property
    def interval(self) -> Interval:
        reach = float(stdtrit(self.terms, 0.975)) * self.standard_error
        return max(-1.0, self.value - reach), min(1.0, self.value + reach)


def mean_of(values: Floats, span: int) -> Mean:
    terms = cosine_terms(len(values), span)
    cosines = dct(values, norm="ortho")[1 : terms + 1]
    variance = float(cosines @ cosines) / terms / len(values)
    return Mean(float(values.mean()), math.sqrt(variance) if variance > 1e-24 else 0.0, terms)


def edge_over(rival_wrong: Bools | Floats, wrong: Bools, span: int) -> Mean:
    return mean_of(rival_wrong.astype(float) - wrong, span)


def error_interval(wrong: Bools, span: int) -> Interval:
    """Wilson's interval, on as many independent decisions as would give the measured variance."""
    mean = mean_of(wrong.astype(float), span)
    rate, count = mean.value, max(1.0, len(wrong) / span)
    if mean.standard_error:
        count = rate * (1 - rate) / mean.standard_error**2
    weight = float(stdtrit(mean.terms, 0.975)) ** 2 / count
    centre = (rate + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return max(0.0, min(rate, centre - reach)), min(1.0, max(rate, centre + reach))


def chance_interval(decisions: int, span: int) -> Interval:
    """The error rates that a coin gives at least 95% of the time, tossed once per label span."""
    tosses = max(1, round(decisions / span))
    fewest = int(np.searchsorted(bdtr(np.arange(tosses + 1), tosses, 0.5), 0.025))
    return fewest / tosses, (tosses - fewest) / tosses


def detectable_edge(decisions: int, span: int, level: float) -> float | None:
    """The edge that a test at `level` shows four times in five; None if it exceeds one half.

    It supposes a model that differs from the baseline on half of its calls.
    """
    terms = cosine_terms(decisions, span)
    quantiles = float(stdtrit(terms, 1 - level) + stdtrit(terms, 0.8))
    edge = quantiles * math.sqrt(0.5 * span / decisions)
    return edge if edge <= 0.5 else None


def holm(p_values: Sequence[float], tests: int) -> list[float]:
    """Holm's (1979) adjusted p-values among `tests` tests; those not given count as p = 1.

    >>> holm([0.01, 0.001], tests=4)
    [0.03, 0.004]
    """
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * (tests - np.arange(len(order)))
    adjusted[order] = np.maximum.accumulate(scaled).clip(max=1)
    return [float(value) for value in adjusted]
