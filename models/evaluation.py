"""The walk-forward evaluation of one asset."""

from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Bools, Floats, Rows
from updown.data.examples import Examples
from updown.models.calendar import Block, Calendar, make_blocks
from updown.models.calls import Calls, call_stretch
from updown.models.decisions import Decisions
from updown.models.fitting import Runner, run_here
from updown.models.score_table import Method, ScoreTable, fill_table


@dataclass(frozen=True)
class Evaluation:
    """`scores` and `calls` run over the test `rows`. `by_stretch` holds the same, fit by fit."""

    examples: Examples
    calendar: Calendar
    method: Method
    blocks: list[Block]
    table: ScoreTable
    by_stretch: list[Calls]
    rows: Rows
    scores: dict[str, Floats]
    calls: dict[str, Bools]

    @property
    def test_blocks(self) -> list[Block]:
        return [block for block in self.blocks if block.role == "test"]

    def known(self, rows: Rows) -> Rows:
        return rows[~np.isnan(self.examples.label[rows])]

    def decisions(self, rows: Rows | None = None) -> Decisions:
        """The calls on those of the test `rows` whose outcome is known; by default, on all."""
        known = self.known(self.rows if rows is None else rows)
        return Decisions(
            self.examples.dates[known],
            self.examples.label[known] == 1,
            {name: calls[known - self.rows[0]] for name, calls in self.calls.items()},
            self.examples.span,
        )


def evaluate(
    examples: Examples, calendar: Calendar, method: Method, run: Runner = run_here
) -> Evaluation:
    blocks = make_blocks(examples, calendar)
    table = fill_table(examples, blocks, calendar, method, run)
    parts = [
        call_stretch(table, examples.label, stretch, method.ensembles)
        for stretch in table.stretches
        if stretch.role == "test"
    ]
    return Evaluation(
        examples,
        calendar,
        method,
        blocks,
        table,
        parts,
        np.concatenate([part.rows for part in parts]),
        {name: np.concatenate([part.scores[name] for part in parts]) for name in parts[0].scores},
        {name: np.concatenate([part.calls[name] for part in parts]) for name in parts[0].calls},
    )
