"""The check for averages that are given as closes."""

import math
from statistics import NormalDist

import numpy as np

from updown.data.price_features import ratio
from updown.models.checks.evidence import Evidence
from updown.models.results import Check

# Period averages of a random walk have returns with a first autocorrelation of about 0.25.
AVERAGED_CORRELATION = 0.10
# True daily closes of thin markets reach 0.1 or more, so daily data has a higher bar.
AVERAGED_DAILY_CORRELATION = 0.20


def check_averaging(evidence: Evidence) -> Check:
    """Flag returns that follow each other as those of averages do.

    Daily closes can be vouched for. Weekly and monthly ones can be rebuilt from daily ones.
    A flag has the `chance` that true closes would show as much.
    """
    code, asset = "averaged-prices", evidence.asset
    if "close" not in asset.prices:
        return Check(code, "not-applicable")
    close = asset.prices["close"].to_numpy()
    # Ranks, so that one crash can neither make nor hide the pattern.
    ranks = np.unique(ratio(np.diff(close), close[:-1]), return_inverse=True)[1].astype(float)
    ranks -= ranks.mean()
    correlation = float(ranks[1:] @ ranks[:-1] / (ranks @ ranks)) if ranks.any() else 0.0
    is_daily = asset.frequency == "daily"
    least = AVERAGED_DAILY_CORRELATION if is_daily else AVERAGED_CORRELATION
    figures = {"frequency": asset.frequency, "correlation": correlation}
    if correlation < max(least, 1.645 / math.sqrt(len(ranks))):
        return Check(code, "passed", figures)
    if is_daily and evidence.statements.closes:
        return Check(code, "passed", figures | {"statement": evidence.statements.closes})
    chance = NormalDist().cdf(-correlation * math.sqrt(len(ranks)))
    return Check(code, "flagged", figures | {"chance": chance})
