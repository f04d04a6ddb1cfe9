"""Calls beside their outcomes."""

from dataclasses import dataclass, field

import numpy as np

from updown.data.arrays import Bools, Days, Floats, Rows
from updown.models.scoring.leans import Leans, leans_of_calls
from updown.models.scoring.scorecard import MIN_INDEPENDENT_DECISIONS, WIN_LEVEL, Score
from updown.models.scoring.statistics import detectable_edge, score_of


@dataclass(frozen=True, eq=False)
class Decisions:
    """Calls whose outcome is known, oldest first, by the baseline and callers who share dates.

    `span` is the number of decisions that one label covers. `moved` is false where the price
    stood still, and is None where only labels are known. Each outcome was known on its `settled`
    date, which only a pool needs. Callers who gave scores have `leans`. `sizes` are those of the
    moves, which no PDF carries.
    """

    dates: Days
    actual: Bools
    calls: dict[str, Bools]
    span: int
    moved: Bools | None = None
    settled: Days | None = None
    leans: dict[str, Leans] = field(default_factory=dict)
    sizes: Floats | None = None

    @property
    def callers(self) -> list[str]:
        """Everyone but the baseline."""
        return [name for name in self.calls if name != "baseline"]

    def part(self, which: Bools | Rows) -> "Decisions":
        """Only the decisions that `which` marks or numbers."""
        return Decisions(
            self.dates[which],
            self.actual[which],
            {caller: calls[which] for caller, calls in self.calls.items()},
            self.span,
            None if self.moved is None else self.moved[which],
            None if self.settled is None else self.settled[which],
            {caller: leans[which] for caller, leans in self.leans.items()},
            None if self.sizes is None else self.sizes[which],
        )

    def leans_of(self, caller: str) -> Leans:
        """How far a caller leaned up: by its scores if it gave any, and else by its calls."""
        return self.leans[caller] if caller in self.leans else leans_of_calls(self.calls[caller])

    def wrong(self, caller: str) -> Bools:
        """Which of a caller's calls were wrong."""
        return np.asarray(self.calls[caller] != self.actual)

    def score(self, caller: str) -> Score:
        """A caller's errors, and its edge over the baseline, with their intervals."""
        return score_of(self.wrong(caller), self.wrong("baseline"), self.span)


def smallest_win(dates: float, span: int, tests: int, assets: float = 1) -> float | None:
    """The smallest edge that would be a win four times in five, among `tests` tests."""
    if dates / span < MIN_INDEPENDENT_DECISIONS:
        return None
    return detectable_edge(round(dates), span, WIN_LEVEL / tests, assets)
