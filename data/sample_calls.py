"""The demo's simulated record of calls."""

import numpy as np
import pandas as pd

SEED = 20261231
# How far apart the hints of rises and of falls lie, in deviations. It makes 60% of calls right.
SEPARATION = 0.5
ABSTAINING = 0.08


def simulated_calls(close: "pd.Series[float]") -> pd.DataFrame:
    """Probabilities of up for each next close, invented from the outcomes, with some left empty.

    It is what a record made with hindsight looks like, and says nothing about any market.
    """
    generator = np.random.default_rng(SEED)
    went_up = close.diff().shift(-1).dropna() > 0
    hint = generator.normal(np.where(went_up, SEPARATION, -SEPARATION) / 2)
    probability = pd.Series(1 / (1 + np.exp(-SEPARATION * hint)), went_up.index).round(3)
    return probability.mask(generator.random(len(hint)) < ABSTAINING).to_frame("probability_up")
