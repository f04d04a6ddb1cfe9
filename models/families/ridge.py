"""The ridge classifier, with one decomposition for every penalty."""

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.models.families.family import BuiltInFamily, Parameter, Scores, Settings


def score_ridge(x: Floats, y: Bools, query: Floats, settings: Settings) -> list[Scores]:
    """A penalised linear regression on labels of -1 and 1, whose sign is the call."""
    target, centre = np.where(y, 1.0, -1.0), x.mean(axis=0)
    centred = x - centre
    variances, axes = np.linalg.eigh(centred.T @ centred)
    projected = axes.T @ (centred.T @ target)
    weights = [axes @ (projected / (variances.clip(0) + s["alpha"])) for s in settings]
    return [
        Scores(((query - centre) * w).sum(axis=1) + target.mean(), is_margin=True) for w in weights
    ]


RIDGE = BuiltInFamily(
    "ridge",
    score_ridge,
    {"alpha": Parameter([10_000.0, 1_000.0, 100.0, 10.0, 1.0], most=1e9)},
    shares_threads=True,
)
