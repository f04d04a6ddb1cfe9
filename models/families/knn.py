"""k nearest neighbours, with one search for every k."""

import numpy as np

from updown.data.arrays import Bools, Floats, Rows
from updown.models.families.family import BuiltInFamily, Parameter, Scores, Settings, in_chunks


def _nearest(distances: Floats, count: int) -> Rows:
    """Each row's `count` nearest, in order. Among equally near rows the older comes first."""
    reach = np.partition(distances, count - 1, axis=1)[:, count - 1 : count]
    rows, columns = np.nonzero(distances <= reach)
    ordered = columns[np.lexsort((distances[rows, columns], rows))]
    starts = np.searchsorted(rows, np.arange(len(distances)))
    return np.asarray(ordered[starts[:, None] + np.arange(count)])


def score_knn(x: Floats, y: Bools, query: Floats, settings: Settings) -> list[Scores]:
    """The share of each row's k nearest training rows that went up."""
    from scipy.spatial.distance import cdist

    ks = [min(setting["k"], len(x)) for setting in settings]
    ups = np.vstack(
        [
            y[_nearest(cdist(chunk, x, "sqeuclidean"), max(ks))].cumsum(axis=1)[:, np.add(ks, -1)]
            for chunk in in_chunks(query, len(x))
        ]
    )
    return [
        Scores(count / k, caveat="few-neighbours" if k < setting["k"] else None)
        for count, k, setting in zip(ups.T, ks, settings, strict=True)
    ]


KNN = BuiltInFamily("knn", score_knn, {"k": Parameter([1, 3, 5, 9, 15, 25])}, shares_threads=True)
