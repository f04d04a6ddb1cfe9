"""The check for weekly or monthly averages that are given as closes."""

import math

import numpy as np

from updown.data.price_features import ratio
from updown.models.checks.evidence import Evidence
from updown.models.results import Check

# Period averages of a random walk have returns with a first autocorrelation of about 0.25.
AVERAGED_CORRELATION = 0.10


def check_averaging(evidence: Evidence) -> Check:
    """Flag weekly or monthly returns that follow each other as those of averages do."""
    code, asset = "averaged-prices", evidence.asset
    if "close" not in asset.prices or asset.frequency == "daily":
        return Check(code, "not-applicable")
    close = asset.prices["close"].to_numpy()
    # Ranks, so that one crash can neither make nor hide the pattern.
    ranks = np.unique(ratio(np.diff(close), close[:-1]), return_inverse=True)[1].astype(float)
    ranks -= ranks.mean()
    correlation = float(ranks[1:] @ ranks[:-1] / (ranks @ ranks)) if ranks.any() else 0.0
    is_averaged = correlation >= max(AVERAGED_CORRELATION, 1.645 / math.sqrt(len(ranks)))
    figures = {"frequency": asset.frequency, "correlation": correlation}
    return Check(code, "flagged" if is_averaged else "passed", figures)
