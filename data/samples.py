"""The demo's data."""

import numpy as np
import pandas as pd

TWO_SIGNAL_SEED = 20261003


def two_signal() -> pd.DataFrame:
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


def nasdaq() -> pd.DataFrame:
    """Daily NASDAQ Composite prices from 1999 to 2018, as shipped with the arch package."""
    from arch.data import nasdaq as shipped  # arch takes a second to import

    frame: pd.DataFrame = shipped.load()[["Open", "High", "Low", "Close"]]
    return frame.rename(columns=str.lower).rename_axis("date")
