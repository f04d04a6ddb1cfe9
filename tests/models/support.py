"""Examples and methods made in memory."""

from datetime import date

import numpy as np
import pandas as pd

from tests.support import QUICK_MODELS, random_prices
from updown.data import price_features
from updown.data.assets import Prices, Table
from updown.data.examples import Recipe, build_examples
from updown.models.calendar import Calendar
from updown.study.settings.method import method_of
from updown.study.settings.schema import Study

CALENDAR = Calendar(date(2020, 7, 1), date(2020, 9, 1), "month")


def method(models=QUICK_MODELS, **features):
    settings = {"data": {"path": "-"}, "models": models, "features": features}
    return method_of(Study.model_validate(settings))


def prices(rows=260, seed=0):
    return Prices("walk", "daily", random_prices(rows, seed))


def examples(rows=260, seed=0, **recipe):
    return build_examples(prices(rows, seed), [], Recipe(**recipe))


def table(frame, label="up", frequency="daily"):
    features = frame.drop(columns=[label, "label_known_on"])
    return Table("table", frequency, features, frame[label].astype(float), frame["label_known_on"])


def table_examples(frame, **keys):
    return build_examples(table(frame, **keys), [], Recipe())


def day(text):
    return np.datetime64(text, "D")


def centred_mean(monkeypatch):
    def leaky(values):
        return pd.Series(values).rolling(10, center=True, min_periods=1).mean().to_numpy()

    monkeypatch.setattr(price_features, "_mean", leaky)


def idle_rules(baseline):
    """Plain rules that earn nothing, for a win that is not about them."""
    names = ["last-bar/same", "last-bar/opposite", "calendar/weekday", "pull-back/3"]
    return dict.fromkeys(names, baseline)
