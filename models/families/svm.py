"""Soft-margin SVMs. One matrix of distances or products serves every gamma and C."""

from collections.abc import Iterator
from typing import Any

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
# libsvm's cache changes no result. Beside a ready matrix, more than this many bytes for each of
# its entries take longer to fill than they save.
CACHE_BYTES_PER_ENTRY, CACHE_MEGABYTES_WITHOUT_MATRIX = 1.4, 200
MAX_ITERATIONS = 10_000_000
KERNELS = ("linear", "rbf", "sigmoid")
# (gamma, C) by the number of the setting.
KernelSettings = dict[int, tuple[float, float]]


def _base(kernel: str, a: Floats, b: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    # einsum, unlike a BLAS product, gives a row the same bits whatever rows come with it.
    return np.asarray(-cdist(a, b, "sqeuclidean") if kernel == "rbf" else np.einsum("ik,jk", a, b))


def _kernel(kernel: str, base: Floats, gamma: float, out: Floats) -> Floats:
    """Written into `out`, since fresh memory is slow to get on a Dask worker."""
    np.multiply(base, gamma, out=out)
    return np.asarray((np.exp if kernel == "rbf" else np.tanh)(out, out=out))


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
            stop = start + BAND_ROWS
            _kernel(kernel, base, gamma, out=matrix[start:stop, start:])
            matrix[stop:, start:stop] = matrix[start:stop, stop:].T
        yield matrix


def _margins(values: Floats, converged: bool) -> Scores:
    return Scores(values, is_margin=True, caveat=None if converged else "not-converged")


def _fit(kernel: str, x: Floats, y: Bools, settings: KernelSettings) -> dict[int, Any]:
    """scikit-learn's model for each setting, by the setting's number."""
    from sklearn.svm import SVC

    models: dict[int, Any] = {}
    gammas = list(dict.fromkeys(gamma for gamma, _ in settings.values()))
    for gamma, matrix in zip(gammas, _matrices(kernel, x, gammas), strict=True):
        shared = {"kernel": kernel, "cache_size": CACHE_MEGABYTES_WITHOUT_MATRIX}
        if matrix is not None:
            shared = {
                "kernel": "precomputed",
                "cache_size": CACHE_BYTES_PER_ENTRY * matrix.size / 1e6,
            }
        models |= {
            number: SVC(
                C=c,
                gamma=gamma,
                max_iter=MAX_ITERATIONS,
                random_state=SEED,  # unused, but it would otherwise draw on the caller's generator
                **shared,
            ).fit(x if matrix is None else matrix, y)
            for number, (its_gamma, c) in settings.items()
            if its_gamma == gamma
        }
    return models


def _sums(kernel: str, x: Floats, query: Floats, duals: dict[float, Floats]) -> Floats:
    """The kernel's values weighted by each row of each gamma's `duals`, for every query row."""
    base = _base(kernel, query, x)
    values = np.empty_like(base)
    return np.vstack(
        [
            np.einsum("ck,qk->cq", weights, _kernel(kernel, base, gamma, out=values))
            for gamma, weights in duals.items()
        ]
    )


def _score_kernel(
    kernel: str, x: Floats, y: Bools, query: Floats, settings: KernelSettings
) -> Iterator[tuple[int, Scores]]:
    # libsvm groups rows by class. Given in that order, it reads the matrix straight through.
    order = np.argsort(y, kind="stable")
    x, y = x[order], y[order]
    models = _fit(kernel, x, y, settings)
    by_gamma: dict[float, list[Floats]] = {}
    for model in models.values():
        weights = np.zeros(len(x))
        weights[model.support_] = model.dual_coef_[0]
        by_gamma.setdefault(model.gamma, []).append(weights)
    duals = {gamma: np.array(rows) for gamma, rows in by_gamma.items()}
    sums = np.hstack([_sums(kernel, x, chunk, duals) for chunk in in_chunks(query, len(x))])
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
