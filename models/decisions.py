"""Calls beside their outcomes, and the scores that follow from them."""

from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Bools, Days
from updown.models.results import Score
from updown.models.statistics import detectable_edge, edge_over, error_interval

# Stricter than 0.05, because the same test is read again every month.
WIN_LEVEL = 0.01
MIN_INDEPENDENT_DECISIONS = 30
RECENT_DAYS = np.timedelta64(1826, "D")


@dataclass(frozen=True)
class Decisions:
    """Test calls whose outcome is known, oldest first. `calls` includes the baseline's."""

    dates: Days
    actual: Bools
    calls: dict[str, Bools]
    span: int

    @property
    def models(self) -> list[str]:
        return [name for name in self.calls if name != "baseline"]

    @property
    def are_enough(self) -> bool:
        return len(self.actual) / self.span >= MIN_INDEPENDENT_DECISIONS

    def part(self, which: Bools) -> "Decisions":
        calls = {model: each[which] for model, each in self.calls.items()}
        return Decisions(self.dates[which], self.actual[which], calls, self.span)

    def wrong(self, model: str) -> Bools:
        return np.asarray(self.calls[model] != self.actual)

    def score(self, model: str) -> Score:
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

    def p_values(self, model: str) -> list[float]:
        """Against the baseline, "always up" and "always down"."""
        rivals = (self.wrong("baseline"), ~self.actual, self.actual)
        return [edge_over(rival, self.wrong(model), self.span).p_value for rival in rivals]

    def recent_edge(self, model: str) -> float:
        recent = self.dates > self.dates[-1] - RECENT_DAYS
        return float((self.wrong("baseline").astype(float) - self.wrong(model))[recent].mean())

    def smallest_win(self, tests: int) -> float | None:
        """The smallest edge that would be a win four times in five, among `tests` tests."""
        if not self.are_enough:
            return None
        return detectable_edge(len(self.actual), self.span, WIN_LEVEL / tests)
