"""The check that a statement about prices does not deny what the prices plainly show."""

import math

import numpy as np
import pandas as pd

from updown.data.arrays import Floats
from updown.data.price_features import ratio
from updown.models.checks.evidence import Evidence
from updown.models.results import Check, Figures

CODE = "statement-contradicted"
# Thin markets reach a rank correlation of 0.2. A value smoothed by a third or more passes this.
# There is no limit below zero, since true trades do bounce between bid and ask.
NEVER_TRADED, STANDARD_ERRORS = 0.3, 4
LAGS = (1, 2, 3)


def check_contradiction(evidence: Evidence) -> Check:
    """Flag closes that are vouched for, though no traded price or total return behaves so."""
    stated = evidence.statements
    if not (stated.closes or stated.payouts):
        return Check(CODE, "not-applicable")
    if stated.payouts and any(n.code == "payouts-in-closes" for n in evidence.examples.notes):
        return Check(CODE, "flagged", {"statement": "payouts_checked"})
    echoes = [_echo(moves, lag) for moves in _moves(evidence) for lag in LAGS if stated.closes]
    if found := [echo for echo in echoes if echo]:
        strongest = max(found, key=lambda echo: echo["correlation"])
        return Check(CODE, "flagged", {"statement": "closes_checked"} | strongest)
    return Check(CODE, "passed")


def _moves(evidence: Evidence) -> list[Floats]:
    """The returns in the file, the moves of the decisions and of the test, and any benchmark's."""
    examples, prices = evidence.examples, evidence.asset.prices
    if "close" not in prices:
        # The labels of longer horizons overlap, and so follow each other in any market.
        return [examples.last_move] if examples.span == 1 else []
    close = prices["close"].to_numpy()
    found = [ratio(np.diff(close), close[:-1]), examples.last_move[evidence.first_test_row :]]
    return found if examples.benchmark_move is None else [*found, examples.benchmark_move]


def _echo(moves: Floats, lag: int) -> Figures | None:
    ranks = pd.Series(moves).dropna().rank().to_numpy()
    ranks = ranks - (len(ranks) + 1) / 2
    if not ranks.any():
        return None
    correlation = float(ranks[lag:] @ ranks[:-lag] / (ranks @ ranks))
    is_plain = correlation >= max(NEVER_TRADED, STANDARD_ERRORS / math.sqrt(len(ranks)))
    return {"correlation": correlation, "rows": lag} if is_plain else None
