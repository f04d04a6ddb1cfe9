"""Inference on the mean of a series whose neighbours may be correlated.

The variance is the equal-weighted cosine estimator, with Student's t on its number of terms
(Lazarus, Lewis, Stock and Watson, 2018, "HAR Inference: Recommendations for Practice").
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy.fft import dct
from scipy.special import bdtr, ndtri, stdtr, stdtrit

from updown.data.arrays import Bools, Floats
from updown.models.results import Interval
from updown.models.scoring.scorecard import Score

# A win has to beat three rivals, and all three together must fall four times in five.
POWER_AGAINST_EACH_RIVAL = 0.8 ** (1 / 3)
SPANS_PER_TERM = 4
# A run scores thousands of blocks this short, where setting up a transform is most of its cost.
_SHORT = 128


def cosine_terms(decisions: int, span: int, spans_per_term: int = SPANS_PER_TERM) -> int:
    """The number of terms in the variance: fewer where labels overlap more.

    >>> cosine_terms(1000, 1), cosine_terms(1000, 21), cosine_terms(40, 21)
    (40, 11, 2)
    """
    # 1000 ** (2 / 3) falls just short of 100 in floating point.
    most = min(0.4 * decisions ** (2 / 3), decisions / (spans_per_term * span))
    return max(2, math.floor(most + 1e-9))


@lru_cache(maxsize=1_024)
def _quantiles(terms: int, quantile: float) -> tuple[float, float]:
    return float(stdtrit(terms, quantile)), float(ndtri(quantile))


@dataclass(frozen=True)
class Mean:
    """A mean, with a standard error on `terms` degrees of freedom.

    `independent_error` is the standard error that independent values would have had.
    """

    value: float
    standard_error: float
    terms: int
    independent_error: float = 0.0

    @property
    def p_value(self) -> float:
        """One-sided, against a mean of zero or less. Zero variance shows nothing."""
        if self.standard_error == 0:
            return 1.0
        return float(stdtr(self.terms, -self.value / self.standard_error))

    @property
    def larger_error(self) -> float:
        """The larger of the two standard errors."""
        return max(self.standard_error, self.independent_error)

    def reach_at(self, quantile: float) -> float:
        """Half of an interval, which is never narrower than independent values would give.

        A few cosine terms can put the variance far too low by chance.
        """
        of_t, of_normal = _quantiles(self.terms, quantile)
        return max(of_t * self.standard_error, of_normal * self.independent_error)

    @property
    def reach(self) -> float:
        """Half of the 95% interval."""
        return self.reach_at(0.975)

    @property
    def interval(self) -> Interval:
        """The 95% interval of a difference between two error rates."""
        reach = self.reach
        return max(-1.0, self.value - reach), min(1.0, self.value + reach)


def even_dates(calls: Floats, span: int) -> float:
    """How many equally busy dates are worth as much as dates with these numbers of `calls`.

    One date with most of the calls is one bet, however many quiet dates surround it. This is
    Kish's effective sample size, on the calls that are open together.

    >>> even_dates(np.full(40, 3.0), 1), round(even_dates(np.r_[500.0, np.ones(40)], 1), 1)
    (40.0, 1.2)
    """
    if not len(calls):
        return 0.0
    width = min(span, len(calls))
    running = np.r_[0, calls, calls[:width]].cumsum()
    open_calls = (running[width:] - running[:-width])[: len(calls)]
    return float(open_calls.sum() ** 2 / (open_calls @ open_calls))


@cache
def _cosines(count: int) -> Floats:
    """The matrix of the cosine transform."""
    return np.asarray(dct(np.eye(count), norm="ortho", axis=0))


def mean_of(
    values: Floats, span: int, calls: Floats | None = None, spans_per_term: int = SPANS_PER_TERM
) -> Mean:
    """The mean of `values`, of which each may overlap the next `span - 1`.

    With `calls`, each value is the sum over that many calls on one date, and every call counts
    once. The test then runs along the dates, on each date's sum less what the mean would give it.
    """
    count = effective = len(values)
    if calls is not None and (calls != 1).any():
        mean = values.sum() / calls.sum()
        values = mean + (values - mean * calls) / calls.mean()
        effective = round(even_dates(calls, span))
    else:
        mean = values.sum() / count
    terms = cosine_terms(effective, span, spans_per_term)
    centred = values - mean
    if count <= _SHORT:
        cosines = _cosines(count)[1 : terms + 1] @ centred
    else:
        cosines = dct(values, norm="ortho")[1 : terms + 1]
    variance = float(cosines @ cosines) / terms / count
    standard_error = math.sqrt(variance) if variance > 1e-24 else 0.0
    independent_error = math.sqrt(float(centred @ centred) / count / max(1, count - 1))
    return Mean(float(mean), standard_error, terms, independent_error)


def edge_over(rival_wrong: Bools | Floats, wrong: Bools | Floats, span: int) -> Mean:
    """How much more often the rival was wrong, date by date."""
    return mean_of(rival_wrong.astype(float) - wrong, span)


def wilson_interval(rate: float, weight: float) -> Interval:
    """Wilson's interval, where `weight` is the squared quantile over the number of decisions."""
    centre = (rate + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return max(0.0, min(rate, centre - reach)), min(1.0, max(rate, centre + reach))


def error_interval(wrong: Bools | Floats, span: int, calls: Floats | None = None) -> Interval:
    """Wilson's interval, on as many independent decisions as would give the mean's reach."""
    mean = mean_of(wrong.astype(float), span, calls)
    rate = mean.value
    if mean.independent_error > 1e-12:
        return wilson_interval(rate, mean.reach**2 / (rate * (1 - rate)))
    count = max(1.0, len(wrong) / span)
    return wilson_interval(rate, float(stdtrit(mean.terms, 0.975)) ** 2 / count)


def score_of(
    wrong: Bools | Floats, baseline: Bools | Floats, span: int, calls: Floats | None = None
) -> Score:
    """The score of a caller who was `wrong` so often on each date, beside the `baseline`."""
    decisions = len(wrong) if calls is None else round(calls.sum())
    edge = mean_of(baseline.astype(float) - wrong, span, calls)
    return Score(
        decisions=decisions,
        errors=round(float(wrong.sum())),
        error_rate=float(wrong.sum() / decisions),
        error_interval=error_interval(wrong, span, calls),
        edge=edge.value,
        edge_interval=edge.interval,
    )


@lru_cache(maxsize=1_024)
def chance_interval(decisions: int, span: int) -> Interval:
    """The error rates that a coin gives at least 95% of the time, tossed once per label span."""
    tosses = max(1, round(decisions / span))
    fewest = int(np.searchsorted(bdtr(np.arange(tosses + 1), tosses, 0.5), 0.025))
    return fewest / tosses, (tosses - fewest) / tosses


@lru_cache(maxsize=1_024)
def detectable_edge(decisions: int, span: int, level: float, assets: float = 1) -> float | None:
    """The edge that makes a win at `level` four times in five; None if it exceeds one half.

    It supposes an even market, and a model that differs from each rival on half of its calls.
    Each decision may be the mean over some number of independent `assets`.
    """
    terms = cosine_terms(decisions, span)
    quantiles = float(stdtrit(terms, 1 - level) + stdtrit(terms, POWER_AGAINST_EACH_RIVAL))
    edge = quantiles * math.sqrt(0.5 * span / (decisions * assets))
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
