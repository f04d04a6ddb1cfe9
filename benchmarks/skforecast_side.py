"""skforecast's side of a comparison. It runs in an environment of its own, without updown.

python skforecast_side.py WORK.npz RESULT.npz
"""

import importlib
import sys
import time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def main(work_file: str, result_file: str) -> None:
    """Backtest each k one step at a time, with a refit at the start of each block."""
    recursive: Any = importlib.import_module("skforecast.recursive")
    selection: Any = importlib.import_module("skforecast.model_selection")
    work = np.load(work_file)
    # A forecaster must have one lag. It gets a spare first row for that, and the lag is dropped.
    x, y = (np.concatenate([work[name][:1], work[name]]) for name in ("x", "y"))
    features, labels = pd.DataFrame(x).add_prefix("x"), pd.Series(y, name="up")
    folds = selection.TimeSeriesFold(
        steps=1,
        initial_train_size=int(work["first"]) + 1,
        refit=int(work["block"]),
        fixed_train_size=False,
    )
    start, calls = time.perf_counter(), []
    for k in work["ks"].tolist():
        without_lag = make_column_transformer((StandardScaler(), slice(1, None)))
        model = make_pipeline(without_lag, KNeighborsClassifier(k))
        forecaster = recursive.ForecasterRecursiveClassifier(model, lags=1)
        _, predictions = selection.backtesting_forecaster(
            forecaster, labels, folds, "accuracy_score", exog=features, show_progress=False
        )
        calls.append(predictions["pred"].to_numpy(dtype=int))
    np.savez(result_file, calls=calls, seconds=time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
