"""The confusion matrix, the classification report and the ROC curve.

The tests hold these equal to `sklearn.metrics`. Importing that would add a fifth to the time of a
small study, and to `verify`, which otherwise needs no scikit-learn.
"""

import numpy as np

from updown.data.arrays import Bools, Floats, Rows
from updown.models.results import ClassName, ClassRow, Confusion

ROC_STEPS = np.linspace(0, 1, 41)


def confusion(calls: Bools, actual: Bools) -> Confusion:
    """How often each call met each outcome."""
    pairs = (calls & actual, calls & ~actual, ~calls & actual, ~calls & ~actual)
    return Confusion(*(int(pair.sum()) for pair in pairs))


def _ratios(called: Bools, happened: Bools) -> Floats:
    """One direction's precision, recall and F1. NaN where there is nothing to divide by."""
    counts = np.array([called.sum(), happened.sum(), (called.sum() + happened.sum()) / 2])
    return np.asarray((called & happened).sum() / np.where(counts > 0, counts, np.nan))


def class_report(calls: Bools, actual: Bools) -> list[ClassRow]:
    """Precision, recall and F1 for down and for up, then their two averages.

    A ratio with nothing to divide by is None, and counts as 0 in the averages.
    """
    down, up = _ratios(~calls, ~actual), _ratios(calls, actual)
    supports = [int((~actual).sum()), int(actual.sum())]
    known = np.nan_to_num([down, up])
    return [
        _class_row("down", down, supports[0]),
        _class_row("up", up, supports[1]),
        _class_row("macro average", known.mean(axis=0), len(actual)),
        _class_row("weighted average", np.average(known, axis=0, weights=supports), len(actual)),
    ]


def _class_row(name: ClassName, ratios: Floats, support: int) -> ClassRow:
    precision, recall, f1 = (None if np.isnan(each) else float(each) for each in ratios)
    return ClassRow(name, precision, recall, f1, int(support))


def balanced_accuracy(calls: Bools, actual: Bools) -> float | None:
    """The mean of the hit rates on rises and on falls; None unless there were both."""
    if actual.all() or not actual.any():
        return None
    return float(calls[actual].mean() + (~calls[~actual]).mean()) / 2


def roc_points(scores: Floats, actual: Bools) -> tuple[Floats, Floats]:
    """False and true positive rates at each distinct score. Both classes must be present.

    A run needs thousands of these curves, and scikit-learn's takes twelve times as long.
    """
    _, rank = np.unique(-scores, return_inverse=True)
    false, true = (np.r_[0, np.bincount(rank, weights=side).cumsum()] for side in (~actual, actual))
    return false / false[-1], true / true[-1]


def area(scores: Floats, actual: Bools) -> float:
    """The area under the ROC curve: the chance that a rise scores above a fall."""
    false, true = roc_points(scores, actual)
    return float(np.trapezoid(true, false))


def mean_roc(
    scores: Floats, actual: Bools, fits: Rows
) -> tuple[float | None, list[tuple[float, float]]]:
    """AUC and curve, taken within each of the `fits` and averaged by its number of up-down pairs.

    Scores of different fits are not on one scale, so they are never ranked together. All the
    curves are drawn end to end, in counts, and then taken apart.
    """
    order = np.lexsort((-scores, fits))
    scores, actual, fits = scores[order], actual[order], fits[order]
    ends_fit = np.r_[fits[1:] != fits[:-1], True]
    corners = np.flatnonzero(ends_fit | np.r_[scores[1:] != scores[:-1], True])
    false, true = (np.r_[0, side.cumsum()[corners]] for side in (~actual, actual))
    edges = np.r_[0, np.flatnonzero(ends_fit[corners]) + 1]
    pairs = np.diff(false[edges]) * np.diff(true[edges])
    if not pairs.any():
        return None, []
    below = np.diff(false) @ (true[1:] + true[:-1]) / 2 - np.diff(false[edges]) @ true[edges[:-1]]
    curves = []
    for start, stop in zip(edges[:-1][pairs > 0], edges[1:][pairs > 0], strict=True):
        x, y = false[start : stop + 1] - false[start], true[start : stop + 1] - true[start]
        curves.append(np.interp(ROC_STEPS, x / x[-1], y / y[-1]))
    curve = np.average(curves, axis=0, weights=pairs[pairs > 0])
    points = zip(ROC_STEPS.tolist(), curve.tolist(), strict=True)
    return float(below / pairs.sum()), [
        (0.0, 0.0),
        *((round(f, 4), round(t, 4)) for f, t in points),
    ]
