"""The check that an asset and its benchmark move on the same dates."""

import math

import numpy as np
import pandas as pd

from updown.data.arrays import Floats
from updown.models.checks.evidence import Evidence
from updown.models.results import Check

CODE = "benchmark-out-of-step"
# A slip of one row is caught by the challenge on the last bar. Longer ones would survive it.
SLIPS = range(2, 24)
# An echo counts if it is this strong, and this many standard errors from zero.
CORRELATION, STANDARD_ERRORS = 0.1, 4.0
MIN_ROWS = 30


def check_benchmark_dates(evidence: Evidence) -> Check:
    """Flag returns that echo the other market's, on all rows or on the test's alone.

    If the benchmark is dated two rows late, its next return is the asset's of two rows ago, and a
    model that knows the asset's past knows half of the answer.
    """
    examples = evidence.examples
    if examples.benchmark_move is None:
        return Check(CODE, "not-applicable")
    returns = pd.DataFrame({"excess": examples.last_move, "benchmark": examples.benchmark_move})
    returns["asset"] = returns["excess"] + returns["benchmark"]
    for part in (returns, returns[evidence.first_test_row :]):
        excess, benchmark, asset = part.dropna().rank().to_numpy().T
        if len(asset) < MIN_ROWS + SLIPS[-1]:
            continue
        echoes = {slip: _echo(asset, benchmark, excess, slip) for slip in SLIPS}
        echoes |= {-slip: _echo(benchmark, asset, excess, slip) for slip in SLIPS}
        slip = max(echoes, key=lambda each: echoes[each])
        if echoes[slip] >= max(CORRELATION, STANDARD_ERRORS / math.sqrt(len(asset) - abs(slip))):
            return Check(CODE, "flagged", {"rows": slip, "correlation": echoes[slip]})
    return Check(CODE, "passed")


def _echo(leader: Floats, follower: Floats, excess: Floats, rows: int) -> float:
    """How strongly `follower` goes with `leader` of `rows` before.

    A trend that both markets share gives nothing away, so the echo must be in `excess` too.
    """
    earlier = leader[:-rows]
    return min(
        abs(float(np.corrcoef(later, earlier)[0, 1])) if later.std() and earlier.std() else 0.0
        for later in (follower[rows:], excess[rows:])
    )
