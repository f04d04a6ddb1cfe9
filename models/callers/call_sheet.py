"""Calls as they were made, whoever made them. All scoring and every saved call starts from this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from updown.data.arrays import Bools, Floats, Rows, held_once
from updown.data.examples import Examples
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.leans import leans_by_caller


@dataclass(frozen=True)
class CallSheet:
    """The `scores` and `calls` on some example `rows`, by callers who share dates and a baseline.

    A call covers the moves of `span` calls. `blocks` says which of the calls each block holds,
    and `fits` numbers the fit behind each call, since two fits' scores are not on one scale.
    """

    examples: Examples
    rows: Rows
    span: int
    blocks: dict[str, Bools]
    fits: Rows
    scores: dict[str, Floats]
    calls: dict[str, Bools]

    @property
    def is_known(self) -> Bools:
        """Which of the calls have an outcome."""
        return np.asarray(~np.isnan(self.examples.label[self.rows]))

    def decisions(self) -> Decisions:
        """The calls that have an outcome, beside it."""
        return self._decisions

    @cached_property
    def _decisions(self) -> Decisions:
        examples, is_known = self.examples, self.is_known
        known = self.rows[is_known]
        calls = {name: own[is_known] for name, own in self.calls.items()}
        scores = {name: own[is_known] for name, own in self.scores.items()}
        return Decisions(
            held_once(examples.dates[known]),
            examples.label[known] == 1,
            calls,
            self.span,
            None if examples.move is None else examples.move[known] != 0,
            held_once(examples.known_on[known]),
            leans_by_caller(scores, calls),
            None if examples.move is None else np.abs(examples.move[known]),
        )
