"""Soft-margin SVMs. One matrix of distances or products serves every gamma and C."""

from collections.abc import Iterator

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.models.conditions import scikit_learn
from updown.models.families.family import (
    SEED,
    BuiltInFamily,
    Parameter,
    Scores,
    Settings,
    in_chunks,
)
from updown.models.families.linear_svm import fit_planes

# The matrices for this many rows take 200 MB. Above it libsvm computes kernel values as needed.
MAX_MATRIX_ROWS = 4_000
BAND_ROWS = 64
# libsvm's cache changes no result. Beside a ready matrix, a large one costs more than it saves.
CACHE_MEGABYTES, CACHE_MEGABYTES_WITH_MATRIX = 200, 6
MAX_ITERATIONS = 10_000_000
KERNELS = ("linear", "rbf", "sigmoid")


def _base(kernel: str, a: Floats, b: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    # einsum, unlike a BLAS product, gives a row the same bits whatever rows come with it.
    return np.asarray(-cdist(a, b, "sqeuclidean") if kernel == "rbf" else np.einsum("ik,jk", a, b))


def _kernel(kernel: str, base: Floats, gamma: float) -> Floats:
    values = base * gamma
    return np.asarray((np.exp if kernel == "rbf" else np.tanh)(values, out=values))


def _matrices(kernel: str, x: Floats, gammas: list[float]) -> Iterator[Floats | None]:
    """Each gamma's kernel matrix, written over the last one, or None if it would be too large.

    It is symmetric, so each band of rows is computed from the diagonal on, and mirrored.
    """
    if len(x) > MAX_MATRIX_ROWS:
        yield from [None] * len(gammas)
        return
    starts = range(0, len(x), BAND_ROWS)
    bases = [_base(kernel, x[start : start + BAND_ROWS], x[start:]) for start in starts]
    matrix = np.empty((len(x), len(x)))
    for gamma in gammas:
        for start, base in zip(starts, bases, strict=True):
            band = _kernel(kernel, base, gamma)
            matrix[start : start + BAND_ROWS, start:] = band
            matrix[start:, start : start + BAND_ROWS] = band.T
        yield matrix


def _margins(values: Floats, converged: bool) -> Scores:
    return Scores(values, is_margin=True, caveat=None if converged else "not-converged")


def _score_kernel(
    kernel: str, x: Floats, y: Bools, query: Floats, settings: dict[int, tuple[float, float]]
) -> Iterator[tuple[int, Scores]]:
    from sklearn.svm import SVC

    # libsvm groups rows by class. Given in that order, it reads the matrix straight through.
    order = np.argsort(y, kind="stable")
    x, y = x[order], y[order]
    gammas = list(dict.fromkeys(gamma for gamma, _ in settings.values()))
    for gamma, matrix in zip(gammas, _matrices(kernel, x, gammas), strict=True):
        models = {
            number: SVC(
                C=c,
                kernel=kernel if matrix is None else "precomputed",
                gamma=gamma,
                cache_size=CACHE_MEGABYTES if matrix is None else CACHE_MEGABYTES_WITH_MATRIX,
                max_iter=MAX_ITERATIONS,
                random_state=SEED,  # unused, but it would otherwise draw on the caller's generator
            ).fit(x if matrix is None else matrix, y)
            for number, (its_gamma, c) in settings.items()
            if its_gamma == gamma
        }
        duals = np.zeros((len(models), len(x)))
        for row, model in zip(duals, models.values(), strict=True):
            row[model.support_] = model.dual_coef_[0]
        sums = np.hstack(
            [
                np.einsum("ck,qk->cq", duals, _kernel(kernel, _base(kernel, chunk, x), gamma))
                for chunk in in_chunks(query, len(x))
            ]
        )
        for (number, model), values in zip(models.items(), sums, strict=True):
            yield number, _margins(values + model.intercept_[0], model.fit_status_ == 0)


def score_svm(x: Floats, y: Bools, query: Floats, settings: Settings) -> list[Scores]:
    """Each row's margin: its signed distance from the boundary between up and down."""
    scores: dict[int, Scores] = {}
    for kernel in dict.fromkeys(setting["kernel"] for setting in settings):
        group = {n: setting for n, setting in enumerate(settings) if setting["kernel"] == kernel}
        if kernel == "linear":
            planes = fit_planes(x, y, [setting["C"] for setting in group.values()])
            for number, plane in zip(group, planes, strict=True):
                margins = (query * plane.weights).sum(axis=1) + plane.intercept
                scores[number] = _margins(margins, plane.converged)
        else:
            pairs = {n: (setting["gamma"], setting["C"]) for n, setting in group.items()}
            with scikit_learn():
                scores.update(_score_kernel(kernel, x, y, query, pairs))
    return [scores[number] for number in range(len(settings))]


SVM = BuiltInFamily(
    "svm",
    score_svm,
    {
        "C": Parameter([0.1, 1.0, 10.0, 100.0], most=1e9),
        "gamma": Parameter([1.0, 0.1, 0.01, 0.001], most=1e9),
        "kernel": Parameter(KERNELS, choices=KERNELS),
    },
    shares_threads=True,
    splits_on="kernel",
)
