"""Checks on inputs whose dates the future audit has to trust."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.data.assets import Asset, Prices, Table
from updown.data.examples import Examples
from updown.data.features import filled, ratio
from updown.models.checks.catalogue import outcome
from updown.models.classification import area
from updown.models.fitting import standardiser
from updown.models.results import Check

# Above the two-signal example's honest columns, and below the open-to-close change of the day
# being called. The tests hold both sides.
LEAK_AUC = 0.80
LEAK_AUC_LOWER_BOUND = 0.76
BEYOND_CLOSES = 0.10
MAX_PAIRS = 500
# Period averages of a random walk have returns with a first autocorrelation of about 0.25.
AVERAGED_CORRELATION = 0.10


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
    if not isinstance(asset, Prices):
        return {}
    bars, leaks = filled(asset.bars), {}
    step = ratio(np.diff(bars.close), bars.close[:-1])
    up = step[1:] > 0
    honest = _gives_answer(step[:-1], up, 1)[1]
    parts = {"open": bars.open, "high": bars.high, "low": bars.low}
    for name, values in (parts | {"high and low": (bars.high + bars.low) / 2}).items():
        if name.split()[0] in asset.bars:
            leaks_here, auc = _gives_answer(ratio(values - bars.close, bars.close)[1:-1], up, 1)
            if leaks_here and auc > honest + BEYOND_CLOSES:
                leaks[f"the {name}"] = auc
    return leaks


def check_leak(asset: Asset, examples: Examples, first_test_row: int) -> Check:
    """On all rows, and on the test's alone, where a leak may have begun."""
    known = np.flatnonzero(~np.isnan(examples.label))
    leaks, strongest = _misdated_bars(asset), 0.0
    for name, values in _suspects(examples):
        for rows in (known[known >= first_test_row], known):
            leaks_here, auc = _gives_answer(values[rows], examples.label[rows] == 1, examples.span)
            strongest = max(strongest, auc)
            if leaks_here:
                leaks[name] = auc
    if not leaks:
        highest = f" (highest AUC {strongest:.2f})" * bool(strongest)
        return outcome("likely-leak", "passed", f"No input column gives the answer alone{highest}.")
    named = ", ".join(f"{name} (AUC {auc:.2f})" for name, auc in list(leaks.items())[:5])
    message = (
        f"The answer can all but be read from {named}. Such a value was almost surely not known "
        "on its row's date. Remove it, or correct its dates."
    )
    return outcome("likely-leak", "flagged", message)


def check_timing(asset: Asset, statement: str | None) -> Check:
    code = "timing-unverified"
    if not isinstance(asset, Table):
        return outcome(code, "not-applicable", "No ready-made table was used.")
    if statement:
        return outcome(code, "passed", f"The study states: “{statement}”")
    message = (
        "The features came ready-made, and nobody has stated that each was known on its row's "
        "date. A win stays suspect until the study's author vouches for them (timing_checked)."
    )
    return outcome(code, "flagged", message)


def check_revisions(all_series: Sequence[str], unvouched: Sequence[str]) -> Check:
    code = "revised-series"
    if not all_series:
        return outcome(code, "not-applicable", "No outside series was used.")
    if not unvouched:
        return outcome(code, "passed", "Each series has vintages or is stated never to be revised.")
    message = (
        f"The values of {', '.join(unvouched)} may have been revised since they were first "
        "published. A win stays suspect until the study supplies the values as first published "
        "(vintages), or states that they are never revised (revised = false)."
    )
    return outcome(code, "flagged", message)


def check_averaging(asset: Asset) -> Check:
    """`asset` is as the file had it, before any resampling."""
    code = "averaged-prices"
    if not isinstance(asset, Prices) or asset.frequency == "daily":
        return outcome(code, "not-applicable", "The input is not weekly or monthly prices.")
    close = asset.bars["close"].to_numpy()
    # Ranks, so that one crash can neither make nor hide the pattern.
    ranks = np.unique(ratio(np.diff(close), close[:-1]), return_inverse=True)[1].astype(float)
    ranks -= ranks.mean()
    correlation = float(ranks[1:] @ ranks[:-1] / (ranks @ ranks)) if ranks.any() else 0.0
    found = f"Successive {asset.frequency} returns have a rank correlation of {correlation:.2f}"
    if correlation < max(AVERAGED_CORRELATION, 1.645 / math.sqrt(len(ranks))):
        return outcome(code, "passed", f"{found}; period averages would give about 0.25.")
    message = (
        f"{found}, as period averages do. Averages look predictable when prices are not. "
        "Use true closes, or daily prices with a weekly or monthly frequency."
    )
    return outcome(code, "flagged", message)
