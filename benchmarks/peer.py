"""What a quant writes today: one grid search for each test block."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.commands import JOBS
from updown.data.arrays import Bools
from updown.data.examples import Examples
from updown.models.calendar import Block


def _calls_right(model: Any, x: Any, y: Any) -> int:
    """Whole numbers, so that rounding cannot break a tie between candidates."""
    return int((model.predict(x) == y).sum())


def grid_search_calls(
    examples: Examples,
    blocks: Sequence[Block],
    folds: int,
    estimator: Any,
    grid: Mapping[str, Sequence[Any]],
) -> Bools:
    """The calls on each block of the candidate that the `folds` blocks before it favour."""
    calls = []
    for block in blocks:
        search = GridSearchCV(
            Pipeline([("scale", StandardScaler()), ("model", estimator)]),
            {f"model__{key}": values for key, values in grid.items()},
            cv=TimeSeriesSplit(folds, test_size=len(block.rows)),
            scoring=_calls_right,
            n_jobs=JOBS,
        )
        before = slice(block.rows[0])
        search.fit(examples.x[before], examples.label[before])
        calls.append(search.predict(examples.x[block.rows]) == 1)
    return np.concatenate(calls)
