"""Checks on inputs whose dates the future audit has to trust."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.data.assets import Asset
from updown.data.examples import Examples
from updown.data.price_features import filled, ratio
from updown.models.checks.evidence import Evidence
from updown.models.classification import area
from updown.models.fitting import standardiser
from updown.models.results import Check

# Above the two-signal example's honest columns, and below the open-to-close change of the day
# being called. The tests hold both sides.
LEAK_AUC = 0.80
LEAK_AUC_LOWER_BOUND = 0.76
BEYOND_CLOSES = 0.10
MAX_PAIRS = 500


def _suspects(examples: Examples) -> Iterator[tuple[str, Floats]]:
    """Each supplied column; then differences of near twins, such as two closes a day apart."""
    names = [column.name for column in examples.columns]
    supplied = [n for n, column in enumerate(examples.columns) if column.supplied]
    yield from ((f"the column “{names[n]}”", examples.x[:, n]) for n in supplied)
    centre, spread = standardiser(examples.x)
    standard = (examples.x - centre) / spread
    likeness = standard.T @ standard / len(standard)
    twins = [pair for pair in combinations(supplied, 2) if likeness[pair] > 0.8]
    for a, b in sorted(twins, key=lambda pair: -likeness[pair])[:MAX_PAIRS]:
        yield f"“{names[a]}” minus “{names[b]}”", examples.x[:, a] - examples.x[:, b]


def _gives_answer(values: Floats, up: Bools, span: int) -> tuple[bool, float]:
    """The AUC, less two standard errors (Hanley and McNeil, 1982), must still be high."""
    ups, downs = up.sum() / span, (~up).sum() / span
    if min(ups, downs) < 5:
        return False, 0.5
    auc = area(values, up)
    auc = min(1.0, max(auc, 1 - auc))
    variance = (
        auc * (1 - auc)
        + (ups - 1) * (auc / (2 - auc) - auc**2)
        + (downs - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    ) / (ups * downs)
    return auc >= LEAK_AUC and auc - 2 * math.sqrt(max(0, variance)) >= LEAK_AUC_LOWER_BOUND, auc


def _misdated_bars(asset: Asset) -> dict[str, float]:
    """An open, high or low that was taken after its row's close tells where the next close is.

    Past closes cannot be misdated against themselves, so what they foretell as well is no leak.
    """
    if "close" not in asset.prices:
        return {}
    bars, leaks = filled(asset.prices), {}
    step = ratio(np.diff(bars.close), bars.close[:-1])
    up = step[1:] > 0
    honest = _gives_answer(step[:-1], up, 1)[1]
    parts = {"open": bars.open, "high": bars.high, "low": bars.low}
    for name, values in (parts | {"high and low": (bars.high + bars.low) / 2}).items():
        if name.split()[0] in asset.prices:
            leaks_here, auc = _gives_answer(ratio(values - bars.close, bars.close)[1:-1], up, 1)
            if leaks_here and auc > honest + BEYOND_CLOSES:
                leaks[f"the {name}"] = auc
    return leaks


def check_leak(evidence: Evidence) -> Check:
    """On all rows, and on the test's alone, where a leak may have begun."""
    examples = evidence.examples
    known = np.flatnonzero(~np.isnan(examples.label))
    leaks, strongest = _misdated_bars(evidence.asset), 0.0
    for name, values in _suspects(examples):
        for rows in (known[known >= evidence.first_test_row], known):
            leaks_here, auc = _gives_answer(values[rows], examples.label[rows] == 1, examples.span)
            strongest = max(strongest, auc)
            if leaks_here:
                leaks[name] = auc
    if not leaks:
        return Check("likely-leak", "passed", {"highest_auc": strongest})
    return Check("likely-leak", "flagged", {"aucs": dict(list(leaks.items())[:5])})
