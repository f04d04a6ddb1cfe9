"""The soft-margin linear SVM as a primal quadratic programme.

libsvm solves the dual, which can take a minute when the classes do not separate.
"""

from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Bools, Floats

MAX_ITERATIONS = 200


@dataclass(frozen=True)
class Plane:
    """A fitted boundary. Up is the side on which `x @ weights + intercept` is above 0."""

    weights: Floats
    intercept: float
    converged: bool


def objective(x: Floats, y: Bools, c: float, weights: Floats, intercept: float) -> float:
    """What the SVM minimises, at this plane and the penalty `c`."""
    shortfall = 1 - np.where(y, 1, -1) * (x @ weights + intercept)
    return float(weights @ weights / 2 + c * shortfall.clip(0).sum())


def fit_planes(x: Floats, y: Bools, penalties: list[float]) -> list[Plane]:
    """Minimise |w|²/2 + C Σ slack over (w, b, slack), for each C."""
    import clarabel
    from scipy import sparse

    rows, width = x.shape
    signed = np.where(y, 1.0, -1.0)[:, None] * np.column_stack([x, np.ones(rows)])
    identity = sparse.eye_array(rows)
    constraints = sparse.block_array([[-signed, -identity], [None, -identity]], format="csc")
    bounds = np.concatenate([-np.ones(rows), np.zeros(rows)])
    quadratic = sparse.diags_array(np.r_[np.ones(width), np.zeros(rows + 1)], format="csc")
    options = clarabel.DefaultSettings()
    options.verbose, options.max_iter, options.max_threads = False, MAX_ITERATIONS, 1
    cones = [clarabel.NonnegativeConeT(2 * rows)]
    flat, majority = np.zeros(width), 1.0 if y.mean() >= 0.5 else -1.0

    planes: dict[float, Plane] = {}
    for c in sorted(penalties, reverse=True):
        linear = np.r_[np.zeros(width + 1), np.full(rows, c)]
        found = clarabel.DefaultSolver(
            quadratic, linear, constraints, bounds, cones, options
        ).solve()
        solution = np.array(found.x[: width + 1])
        weights, intercept = solution[:width], float(solution[width])
        # On noise the optimum is often w = 0. The solver only comes near it, and ROC curves and
        # stacking would read meaning into what is left.
        if not objective(x, y, c, weights, intercept) < objective(x, y, c, flat, majority):
            weights, intercept = flat, majority
        plane = planes[c] = Plane(weights, intercept, found.status == clarabel.SolverStatus.Solved)
        # If no weights pay for themselves at this C, none do at a smaller one.
        if plane.converged and not weights.any():
            return [planes.get(each, plane) for each in penalties]
    return [planes[c] for c in penalties]
