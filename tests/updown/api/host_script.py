"""A program that notes its own state, calls updown, and prints which parts have changed."""

import logging
import os
import signal
import sys
import threading
import warnings
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import PIL.ImageFile
import pytest
import sklearn
import sklearn.ensemble
from threadpoolctl import threadpool_info, threadpool_limits

import updown

OWN_MODEL = "from sklearn.linear_model import LogisticRegression as Mine"


def state():
    loggers = [
        logging.root,
        *map(logging.getLogger, ["updown", "pypdf", "weasyprint", "fontTools"]),
    ]
    handlers = [h for log in loggers for h in log.handlers if type(h) is not logging.NullHandler]
    return {
        "thread pools": {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()},
        "threads": sorted(thread.name for thread in threading.enumerate()),
        "warning filters": list(warnings.filters),
        "signals": [*map(signal.getsignal, signal.Signals), signal.pthread_sigmask(0, [])],
        "logging": [handlers, [(log.level, log.propagate) for log in loggers]],
        "matplotlib": [dict(dict.items(matplotlib.rcParams)), "matplotlib.pyplot" in sys.modules],
        "images": PIL.ImageFile.LOAD_TRUNCATED_IMAGES,
        "numpy": [np.geterr(), repr(np.random.get_state())],  # noqa: NPY002
        "scikit-learn": sklearn.get_config(),
        "sys.path": list(sys.path),
        "sys.modules": [name for name in sys.modules if name.startswith(("_updown", "models"))],
        "environment": dict(os.environ),
    }


def main():
    threadpool_limits(2)
    matplotlib.rcParams["font.size"] = 30
    Path("models.py").write_text(OWN_MODEL)
    closes = 100 + np.random.default_rng(0).standard_normal(230).cumsum()
    prices = pd.Series(closes, pd.bdate_range("2020-01-01", periods=230))
    models = {
        "use": ["knn", "svm", "boosting"],
        "svm": {"C": 1, "gamma": 0.1},
        "boosting": {"rounds": 5},
        "custom": [{"name": "mine", "estimator": "models.py:Mine"}],
    }
    before = state()
    run = updown.run(prices, models=models, jobs=2)
    updown.verify(run.folder)
    updown.validate(prices, models=models)
    with pytest.raises(updown.InputError):
        updown.run(prices.head(40), models=models)
    print("changed:", [part for part, now in state().items() if now != before[part]])


if __name__ == "__main__":
    main()
