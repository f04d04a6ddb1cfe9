"""Whether some values all but give the answer, going by their AUC."""

import math

import numpy as np

from updown.data.arrays import Floats
from updown.models.checks.leaks.windows import SearchedRows
from updown.models.scoring.classification import area

# Above the two-signal example's honest columns, and below the open-to-close change of the day
# being called. The tests hold both sides.
LEAK_AUC = 0.80
LEAK_AUC_LOWER_BOUND = 0.76
ERRORS, ERRORS_IN_A_PART = 2.0, 3.0
FEWEST_OF_A_KIND, FEWEST_OF_A_KIND_IN_A_PART = 5, 20


def auc_of(values: Floats, label: Floats, window: SearchedRows) -> float:
    """The AUC on the window's known labels, of the values or their opposite: at least 0.5."""
    values, label = values[window.rows], label[window.rows]
    known = ~np.isnan(label) & ~np.isnan(values)
    up = label[known] == 1
    if up.all() or not up.any():
        return 0.5
    auc = area(values[known], up)
    return min(1.0, max(auc, 1 - auc))


def gives_answer(auc: float, label: Floats, span: int, window: SearchedRows) -> bool:
    """Whether an AUC, less some standard errors (Hanley and McNeil, 1982), is still high."""
    ups, downs = (np.sum(label[window.rows] == kind) / span for kind in (1, 0))
    fewest = FEWEST_OF_A_KIND_IN_A_PART if window.is_part else FEWEST_OF_A_KIND
    if auc < LEAK_AUC or min(ups, downs) < fewest:
        return False
    variance = (
        auc * (1 - auc)
        + (ups - 1) * (auc / (2 - auc) - auc**2)
        + (downs - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    ) / (ups * downs)
    error = math.sqrt(max(0, variance))
    if window.is_part:
        return auc - ERRORS_IN_A_PART * error >= LEAK_AUC
    return auc - ERRORS * error >= LEAK_AUC_LOWER_BOUND
