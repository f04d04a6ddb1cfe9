"""The studies in tests/fixtures/runs/format-1-studies, which release 0.1.0 ran.

Each writes its files for a `month` and returns the arguments of `make_run`. The fixture holds the
months in `SAVED_MONTHS`, with stand-in PDFs, and is never made again.
"""

import numpy as np
import pandas as pd

from tests.support import random_prices, signal_table

RIDGE = {"use": ["ridge"]}
OWN_MODEL = """from sklearn.neighbors import KNeighborsClassifier


class Mine(KNeighborsClassifier):
    pass
"""


def wandering(dates, seed):
    steps = np.random.default_rng(seed).standard_normal(len(dates))
    return pd.DataFrame({"value": (50 + steps.cumsum()).round(2)}, dates.rename("date"))


def weekly(folder, month, seed=1):
    """Bars dated on Mondays, with a daily series and one dated on Mondays."""
    bars = random_prices(330, 2, "2014-01-06", "W-MON")[["close"]][: 310 + 4 * month]
    days = pd.bdate_range("2013-12-02", "2020-06-01")
    wandering(days, seed)[: bars.index[-1]].to_csv(folder / "oil.csv")
    mondays = pd.date_range("2013-11-04", "2020-06-01", freq="W-MON")
    wandering(mondays, 5)[: bars.index[-1]].to_csv(folder / "claims.csv")
    series = [{"path": "oil.csv", "lag_days": 1}, {"path": "claims.csv", "lag_days": 4}]
    return {"frames": {"index": bars}, "name": "weekly", "series": series, "models": RIDGE}


def filled(folder, month):
    """Weekends repeat Friday's close, and each month's download starts a month later."""
    closes = random_prices(300, 3)[["close"]].asfreq("D").ffill()
    frames = {"fund": closes[28 * month : 304 + 28 * month]}
    return {"frames": frames, "name": "filled", "models": RIDGE}


def table(folder, month):
    """A table, with a model from a file and one from scikit-learn."""
    (folder / "own.py").write_bytes(OWN_MODEL.encode())
    library = "sklearn.linear_model:LogisticRegression"
    custom = [
        {"name": "mine", "estimator": "own.py:Mine", "grid": {"n_neighbors": [9]}},
        {"name": "logit", "estimator": library, "grid": {"C": [1.0, 0.1]}},
    ]
    frames = {"signals": signal_table(300).round({"signal": 4, "noise": 4})[: 230 + 21 * month]}
    models = {"use": ["ridge", "vote"], "custom": custom}
    return {"frames": frames, "name": "table", "entry": {"label": "up"}, "models": models}


def bouncing(folder, month):
    """A random walk quoted at the bid or the ask by turns of a coin, on which 0.1.0 found a win."""
    closes = random_prices(700, 4)[["close"]]
    closes["close"] *= 1 + 0.02 * np.random.default_rng(4).choice([-1, 1], len(closes))
    frames = {"quotes": closes.round(2)[: 650 + 21 * month]}
    return {"frames": frames, "name": "bouncing", "models": RIDGE, "calendar": {"block": "year"}}


SAVED_MONTHS = {weekly: [0], filled: [0, 1], table: [0], bouncing: [0]}
