"""The walk-forward evaluation of one asset."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from updown.data.arrays import Bools, Floats, Rows
from updown.data.examples import Examples
from updown.models.calendar import Block, Calendar, make_blocks
from updown.models.callers.call_sheet import CallSheet
from updown.models.callers.ensembles import Ensemble
from updown.models.callers.fitted import Baseline, Caller, Calls, ChosenCandidate, Workings
from updown.models.fitting import Runner, run_here
from updown.models.score_table import Choices, Method, ScoreTable, fill_table
from updown.models.scoring.decisions import Decisions

CallsByName = dict[str, Calls]


@dataclass(frozen=True)
class Evaluation:
    """Each of the `callers` has `scores` and `calls`, which run over the test `rows`."""

    examples: Examples
    calendar: Calendar
    method: Method
    blocks: list[Block]
    table: ScoreTable
    callers: list[Caller]
    rows: Rows
    scores: dict[str, Floats]
    calls: dict[str, Bools]

    @property
    def test_blocks(self) -> list[Block]:
        """The blocks whose calls are judged."""
        return [block for block in self.blocks if block.role == "test"]

    def known(self, rows: Rows) -> Rows:
        """Those of `rows` whose outcome is known."""
        return rows[~np.isnan(self.examples.label[rows])]

    def chosen(self, family: str, block: Block) -> int:
        """The number of the family's candidate that makes a test block's calls."""
        return self.table.families[family].chosen(self.examples.label, block)

    @property
    def choices(self) -> Choices:
        """The same for every family and test stretch."""
        stretches = self.table.test_stretches
        return {
            name: {s.name: self.chosen(name, s) for s in stretches} for name in self.table.families
        }

    @cached_property
    def sheet(self) -> CallSheet:
        """The calls, with their blocks and fits."""
        rows, starts = self.rows, [stretch.rows[0] for stretch in self.table.stretches]
        blocks = {b.name: (rows >= b.rows[0]) & (rows <= b.rows[-1]) for b in self.test_blocks}
        fits = np.searchsorted(starts, rows, side="right")
        span = self.examples.span
        return CallSheet(self.examples, rows, span, blocks, fits, self.scores, self.calls)

    def decisions(self) -> Decisions:
        """The calls whose outcome is known."""
        return self.sheet.decisions()


def callers_of(method: Method) -> list[Caller]:
    """The baseline, then the callers that are fitted on one asset's rows alone."""
    families = [ChosenCandidate(family) for family in method.families]
    return [Baseline(), *families, *map(Ensemble, method.ensembles)]


def _calls_of(callers: Sequence[Caller], workings: Workings) -> CallsByName:
    return {caller.name: caller.calls(workings) for caller in callers}


def _validation(examples: Examples, table: ScoreTable) -> list[Block]:
    """The validation stretches, for which each family's best candidate over all of them calls."""
    rows = np.concatenate([stretch.rows for stretch in table.stretches])
    known = rows[~np.isnan(examples.label[rows])]
    return [replace(stretch, selection=known) for stretch in table.stretches]


def evaluate(
    examples: Examples,
    calendar: Calendar,
    method: Method,
    run: Runner = run_here,
    more_callers: Sequence[Caller] = (),
    hand_over: Callable[[Callable[[], CallsByName]], CallsByName] = operator.call,
    kept: Choices | None = None,
) -> Evaluation:
    """Fit the method's families block by block, and collect every caller's test calls.

    Examples that end before the test give the calls of the validation blocks instead.
    `hand_over` may make the method's own calls elsewhere. `more_callers` are asked here, since
    they may need other assets' rows. With `kept`, no candidate is chosen afresh.
    """
    blocks = make_blocks(examples, calendar)
    table = fill_table(examples, blocks, calendar, method, run, kept)
    workings = Workings(examples, table.test_stretches or _validation(examples, table), table)
    own_callers = callers_of(method)
    made = hand_over(partial(_calls_of, own_callers, workings)) | _calls_of(more_callers, workings)
    return Evaluation(
        examples,
        calendar,
        method,
        blocks,
        table,
        [*own_callers, *more_callers],
        workings.rows,
        scores={name: calls.scores for name, calls in made.items()},
        calls={name: calls.up for name, calls in made.items()},
    )
