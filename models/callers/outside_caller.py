"""An outside caller's calls: on its own dates, beside the baseline as it was known on each."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from updown.data.arrays import Days, Rows
from updown.data.call_records import UP
from updown.data.examples import Examples
from updown.data.identity import Identity
from updown.models.calendar import periods_of
from updown.models.callers.call_sheet import CallSheet
from updown.models.callers.fitted import Calls, calls_from_shares
from updown.models.callers.placing import AWAITED, NO_ROW, SCORED

# Calls that share a few rows by the accident of the calendar count as not overlapping.
SLIGHT_OVERLAP = 0.25
# Blocks are the shortest period that usually holds this many calls.
CALLS_IN_A_BLOCK = 40


@dataclass(frozen=True)
class OutsideCaller:
    """Somebody else's record. `placed` is what `place` made of it."""

    name: str
    identity: Identity
    placed: pd.DataFrame

    @cached_property
    def standing(self) -> pd.DataFrame:
        """The calls that are scored or will be, and whose first close is known; oldest first."""
        placed = self.placed
        counts = placed["status"].isin((SCORED, AWAITED)) & (placed["row"] != NO_ROW)
        return placed[counts].sort_values("row")

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The calls whose outcome is known, oldest first."""
        standing = self.standing
        return standing[standing["status"] == SCORED]

    @property
    def has_probabilities(self) -> bool:
        """Whether every call came with its probability."""
        return bool(self.standing["probability"].notna().all())

    def sheet(self, examples: Examples) -> CallSheet:
        """The standing calls. Their score is the probability of up if stated, and else 1 or 0."""
        rows, up = self.standing["row"].to_numpy(), (self.standing["call"] == UP).to_numpy()
        scores = self.standing["probability"].to_numpy() if self.has_probabilities else up
        baseline, dates = baseline_to_date(examples, rows), examples.dates[rows]
        return CallSheet(
            examples,
            rows,
            span=overlap_of(self.scored["row"].to_numpy(), examples.span),
            blocks=periods_of(dates, block_size_for(dates, len(dates))),
            fits=np.zeros(len(rows), dtype=np.intp),
            scores={"baseline": baseline.scores, self.name: scores.astype(float)},
            calls={"baseline": baseline.up, self.name: up},
        )


def baseline_to_date(examples: Examples, rows: Rows) -> Calls:
    """The share of ups known on each date, as if one of each had come first. A tie is up."""
    label, known_on = examples.label, examples.known_on
    known = np.flatnonzero(~np.isnan(label))
    known = known[np.argsort(known_on[known], kind="stable")]
    count = np.searchsorted(known_on[known], examples.dates[rows], side="right")
    ups = np.r_[0, np.cumsum(label[known])][count]
    return calls_from_shares(rows, (ups + 1) / (count + 2))


def overlap_of(rows: Rows, span: int) -> int:
    """How many calls a call shares its moves with, on average and counting itself.

    >>> [overlap_of(np.arange(0, 2_100, step), span=21) for step in (1, 5, 20, 30)]
    [21, 4, 1, 1]
    """
    steps = rows[-1] + span + 1
    open_calls = np.cumsum(
        np.bincount(rows, minlength=steps) - np.bincount(rows + span, minlength=steps)
    )
    return max(1, math.ceil(open_calls @ open_calls / (len(rows) * span) - SLIGHT_OVERLAP))


def block_size_for(dates: Days, calls: int) -> Literal["quarter", "year"]:
    """The blocks by which to show so many `calls`, made from the first of `dates` to the last."""
    first, last = dates[[0, -1]].astype("datetime64[M]").astype(int)
    return "quarter" if 3 * calls / (last - first + 1) >= CALLS_IN_A_BLOCK else "year"
