"""Calls beside their outcomes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Bools, Days, Rows
from updown.data.examples import Examples
from updown.models.results import Score
from updown.models.scoring.statistics import detectable_edge, edge_over, error_interval

# Stricter than 0.05, because the same test is read again every month.
WIN_LEVEL = 0.01
MIN_INDEPENDENT_DECISIONS = 30
# A test that could show only a larger edge than this has too little data to tell.
LARGEST_USEFUL_EDGE = 0.15


@dataclass(frozen=True)
class Decisions:
    """Calls whose outcome is known, oldest first, by the baseline and models that share dates.

    `span` is the number of decisions that one label covers. `moved` is false where the price
    stood still, and is None where only labels are known.
    """

    dates: Days
    actual: Bools
    calls: dict[str, Bools]
    span: int
    moved: Bools | None = None

    @property
    def models(self) -> list[str]:
        """Every caller but the baseline."""
        return [name for name in self.calls if name != "baseline"]

    @property
    def are_enough(self) -> bool:
        """Whether enough decisions are free of overlap for a win to be possible."""
        return len(self.actual) / self.span >= MIN_INDEPENDENT_DECISIONS

    def part(self, which: Bools) -> "Decisions":
        """Only the decisions that `which` marks."""
        calls = {model: each[which] for model, each in self.calls.items()}
        moved = None if self.moved is None else self.moved[which]
        return Decisions(self.dates[which], self.actual[which], calls, self.span, moved)

    def wrong(self, model: str) -> Bools:
        """Which of a model's calls were wrong."""
        return np.asarray(self.calls[model] != self.actual)

    def score(self, model: str) -> Score:
        """A model's errors, and its edge over the baseline, with their intervals."""
        wrong = self.wrong(model)
        edge = edge_over(self.wrong("baseline"), wrong, self.span)
        return Score(
            decisions=len(wrong),
            errors=int(wrong.sum()),
            error_rate=float(wrong.mean()),
            error_interval=error_interval(wrong, self.span),
            edge=edge.value,
            edge_interval=edge.interval,
        )

    def smallest_win(self, tests: int) -> float | None:
        """The smallest edge that would be a win four times in five, among `tests` tests."""
        if not self.are_enough:
            return None
        return detectable_edge(len(self.actual), self.span, WIN_LEVEL / tests)


def decisions_on(examples: Examples, rows: Rows, calls: Mapping[str, Bools]) -> Decisions:
    """Pair calls on the example `rows` with their outcomes, leaving out those still unknown."""
    is_known = ~np.isnan(examples.label[rows])
    known = rows[is_known]
    return Decisions(
        examples.dates[known],
        examples.label[known] == 1,
        {name: each[is_known] for name, each in calls.items()},
        examples.span,
        None if examples.move is None else examples.move[known] != 0,
    )


def is_too_little(smallest_win: float | None) -> bool:
    """Whether a test that can show no smaller edge than this has too little data to tell."""
    return smallest_win is None or smallest_win > LARGEST_USEFUL_EDGE
