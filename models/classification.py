"""The confusion matrix, the classification report and the ROC curve."""

from collections.abc import Sequence

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.models.results import ClassRow, Confusion

ROC_STEPS = np.linspace(0, 1, 41)


def confusion(calls: Bools, actual: Bools) -> Confusion:
    pairs = (calls & actual, calls & ~actual, ~calls & actual, ~calls & ~actual)
    return Confusion(*(int(pair.sum()) for pair in pairs))


def _ratios(called: Bools, is_class: Bools) -> list[float | None]:
    hits, calls, support = int((called & is_class).sum()), int(called.sum()), int(is_class.sum())
    parts = ((hits, calls), (hits, support), (2 * hits, calls + support))
    return [top / bottom if bottom else None for top, bottom in parts]


def class_report(calls: Bools, actual: Bools) -> list[ClassRow]:
    """In the averages, a ratio with nothing to divide by counts as 0, as in scikit-learn."""
    down, up, ups = _ratios(~calls, ~actual), _ratios(calls, actual), int(actual.sum())

    def average(weight: float) -> list[float | None]:
        return [(d or 0) * (1 - weight) + (u or 0) * weight for d, u in zip(down, up, strict=True)]

    macro, weighted = average(0.5), average(ups / len(actual))
    return [
        ClassRow("down", down[0], down[1], down[2], len(actual) - ups),
        ClassRow("up", up[0], up[1], up[2], ups),
        ClassRow("macro average", macro[0], macro[1], macro[2], len(actual)),
        ClassRow("weighted average", weighted[0], weighted[1], weighted[2], len(actual)),
    ]


def balanced_accuracy(calls: Bools, actual: Bools) -> float | None:
    if actual.all() or not actual.any():
        return None
    return float(calls[actual].mean() + (~calls[~actual]).mean()) / 2


def roc_points(scores: Floats, actual: Bools) -> tuple[Floats, Floats]:
    """False and true positive rates at each distinct score. Both classes must be present."""
    _, rank = np.unique(-scores, return_inverse=True)
    false, true = (np.r_[0, np.bincount(rank, weights=side).cumsum()] for side in (~actual, actual))
    return false / false[-1], true / true[-1]


def area(scores: Floats, actual: Bools) -> float:
    false, true = roc_points(scores, actual)
    return float(np.trapezoid(true, false))


def mean_roc(
    fits: Sequence[tuple[Floats, Bools]],
) -> tuple[float | None, list[tuple[float, float]]]:
    """AUC and curve, taken within each fit and averaged by its number of up-down pairs.

    Scores of different fits are not on one scale, so they are never ranked together.
    """
    usable = [(scores, actual) for scores, actual in fits if 0 < actual.sum() < len(actual)]
    if not usable:
        return None, []
    pairs = [actual.sum() * (~actual).sum() for _, actual in usable]
    curves = [np.interp(ROC_STEPS, *roc_points(*fit)) for fit in usable]
    curve = np.average(curves, axis=0, weights=pairs)
    points = [
        (round(float(f), 4), round(float(t), 4)) for f, t in zip(ROC_STEPS, curve, strict=True)
    ]
    return float(np.average([area(*fit) for fit in usable], weights=pairs)), [(0.0, 0.0), *points]
