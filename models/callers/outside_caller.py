"""An outside caller's evaluation: its own dates, the baseline as known on each, and its overlap."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from updown.data.arrays import Days, Floats, Rows
from updown.data.call_records import UP
from updown.data.examples import Examples
from updown.data.identity import Identity
from updown.models.calendar import MONTHS, Block, Calendar, Window, period_name
from updown.models.callers.fitted import Caller, Calls, Workings, calls_from_shares
from updown.models.callers.placing import AWAITED, NO_ROW, SCORED
from updown.models.evaluation import Evaluation
from updown.models.fitting import Preparation
from updown.models.score_table import Method, ScoreTable

# Calls that share a few rows by the accident of the calendar count as not overlapping.
SLIGHT_OVERLAP = 0.25
# Blocks are the shortest period that usually holds this many calls.
CALLS_IN_A_BLOCK = 40
_NO_ROWS = np.array([], dtype=np.intp)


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

    def calls(self, workings: Workings) -> Calls:
        """The standing calls. Their score is the probability of up if stated, and else 1 or 0."""
        up = (self.standing["call"] == UP).to_numpy()
        scores = self.standing["probability"].to_numpy() if self.has_probabilities else up
        return Calls(workings.rows, scores.astype(float), up)


@dataclass(frozen=True)
class BaselineToDate:
    """Calls the direction that was more common among all of `history` known on each date."""

    history: Examples
    name: str = "baseline"

    @property
    def identity(self) -> Identity:
        """It has no settings."""
        return {}

    def calls(self, workings: Workings) -> Calls:
        """The share of ups so far, as if one of each had come first. A tie is up."""
        label, known_on = self.history.label, self.history.known_on
        known = np.flatnonzero(~np.isnan(label))
        known = known[np.argsort(known_on[known], kind="stable")]
        dates = workings.examples.dates[workings.rows]
        count = np.searchsorted(known_on[known], dates, side="right")
        ups = np.r_[0, np.cumsum(label[known])][count]
        return calls_from_shares(workings.rows, (ups + 1) / (count + 2))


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


def calendar_for_calls(dates: Days) -> Calendar:
    """A calendar with no training and no validation, for calls that start on these dates."""
    months = dates.astype("datetime64[M]").astype(int)
    in_a_quarter = 3 * len(dates) / (months[-1] - months[0] + 1)
    first = dates[0].item()
    return Calendar(first, first, "quarter" if in_a_quarter >= CALLS_IN_A_BLOCK else "year")


def _called(examples: Examples, rows: Rows, span: int) -> Examples:
    def part(values: Floats | None) -> Floats | None:
        return None if values is None else values[rows]

    return replace(
        examples,
        dates=examples.dates[rows],
        x=examples.x[rows],
        label=examples.label[rows],
        known_on=examples.known_on[rows],
        move=part(examples.move),
        last_move=examples.last_move[rows],
        benchmark_move=part(examples.benchmark_move),
        span=span,
    )


def _blocks(called: Examples, size: str) -> list[Block]:
    months = called.dates.astype("datetime64[M]").astype(int)
    periods = months - months % MONTHS[size]
    blocks = []
    for period in np.unique(periods):
        rows = np.flatnonzero(periods == period)
        is_cut_short = months[0] > period or months[-1] < period + MONTHS[size] - 1
        is_partial = bool(is_cut_short or np.isnan(called.label[rows]).any())
        name = period_name(np.datetime64(int(period), "M"), size)
        blocks.append(Block(name, "test", rows, is_partial, Window(_NO_ROWS, 0, 0, 0), _NO_ROWS))
    return blocks


def evaluate_caller(caller: OutsideCaller, examples: Examples) -> Evaluation:
    """An evaluation whose examples are only the dates that the caller called, all of them test."""
    span = overlap_of(caller.scored["row"].to_numpy(), examples.span)
    called = _called(examples, caller.standing["row"].to_numpy(), span)
    calendar = calendar_for_calls(called.dates)
    blocks = _blocks(called, str(calendar.block))
    whole = [replace(blocks[0], rows=np.arange(len(called.dates)))]
    workings = Workings(called, whole, ScoreTable(whole, {}))
    callers: list[Caller] = [BaselineToDate(examples), caller]
    made = {each.name: each.calls(workings) for each in callers}
    return Evaluation(
        called,
        calendar,
        Method((), (), Preparation()),
        blocks,
        workings.table,
        callers,
        workings.rows,
        scores={name: calls.scores for name, calls in made.items()},
        calls={name: calls.up for name, calls in made.items()},
    )
