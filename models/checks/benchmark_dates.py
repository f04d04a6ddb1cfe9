"""The check that an asset and its benchmark move on the same dates."""

import math

import numpy as np

from updown.data.arrays import Floats
from updown.data.cross_features import ranks_within_rows
from updown.models.checks.evidence import Evidence
from updown.models.results import Check

CODE = "benchmark-out-of-step"
# A slip of one row is caught by the challenge on the last bar. Longer ones would survive it.
SLIPS = np.arange(2, 24)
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
    moves = examples.last_move, examples.benchmark_move
    returns = np.array([*moves, np.add(*moves)])
    for part in (returns, returns[:, evidence.first_test_row :]):
        known = part[:, ~np.isnan(part[2])]
        if (count := known.shape[1]) < MIN_ROWS + SLIPS[-1]:
            continue
        excess, benchmark, asset = ranks_within_rows(known) - 0.5
        # A trend that both markets share gives nothing away, so the echo must be in `excess` too.
        echoes = np.r_[
            np.minimum(_echoes(asset, benchmark), _echoes(asset, excess)),
            np.minimum(_echoes(benchmark, asset), _echoes(benchmark, excess)),
        ]
        slip, echo = int(np.r_[SLIPS, -SLIPS][echoes.argmax()]), float(echoes.max())
        if echo >= max(CORRELATION, STANDARD_ERRORS / math.sqrt(count - abs(slip))):
            return Check(CODE, "flagged", {"rows": slip, "correlation": echo})
    return Check(CODE, "passed")


def _echoes(leader: Floats, follower: Floats) -> Floats:
    """For each slip, how strongly `follower` goes with `leader` of so many rows before.

    Both have a mean of zero, so a part's sums are the whole's less those of the rows left out.
    """
    count, sums, spreads = len(leader) - SLIPS, [], []
    for values in (leader[::-1], follower):
        left_out = values[: SLIPS[-1]]
        sums.append(-left_out.cumsum()[SLIPS - 1])
        spreads.append(values @ values - (left_out**2).cumsum()[SLIPS - 1] - sums[-1] ** 2 / count)
    products = np.array([leader[:-rows] @ follower[rows:] for rows in SLIPS.tolist()])
    scale = np.sqrt(np.prod(np.clip(spreads, 0, None), axis=0))
    return np.asarray(
        np.abs(products - sums[0] * sums[1] / count) / np.where(scale > 1e-9, scale, np.inf)
    )
