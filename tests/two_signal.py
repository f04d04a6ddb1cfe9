"""The reference table, with two signals, and its study of a frozen model."""

import numpy as np
import pandas as pd

TWO_SIGNAL_SEED = 20261003
STUDY = """\
name = "two_signal"
title = "Two signals, frozen model"

[[data]]
path = "two_signal.csv"
source = "Synthetic; the dates are labels only"
label = "next_positive"
timing_checked = "Generated: each label is drawn after its signals"

[calendar]
validation_start = 2013-05-31
test_start = 2016-09-30
block = 20
refit = "never"

[models]
use = ["knn"]

[checks]
ladder = true
"""


def two_signal():
    """180 month ends with two signals that tilt the next month's direction."""
    generator = np.random.default_rng(TWO_SIGNAL_SEED)
    a, b = generator.standard_normal((180, 2)).T
    month_ends = pd.date_range("2005-01-31", periods=181, freq="ME")
    return pd.DataFrame(
        {
            "date": month_ends[:-1],
            "signal_a": a,
            "signal_b": b,
            "next_positive": generator.binomial(1, 1 / (1 + np.exp(0.7 * b - 1.2 * a))),
            "label_known_on": month_ends[1:],
        }
    ).set_index("date")
