"""From calls and outcomes to one word per model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Bools, Days
from updown.models.results import ModelSummary, Rule, Score, Verdict
from updown.models.statistics import detectable_edge, edge_over, error_interval, holm

# Stricter than 0.05, because the same test is read again every month.
WIN_LEVEL = 0.01
MIN_INDEPENDENT_DECISIONS = 30
RECENT_DAYS = np.timedelta64(1826, "D")
DOUBTS = frozenset({"timing-unverified", "revised-series", "averaged-prices"})
VERDICTS: dict[Rule, Verdict] = {
    "likely-leak": "suspect",
    "unvouched": "suspect",
    "faded": "faded",
    "win": "beats-baseline",
    "too-few": "no-evidence",
    "constant-call": "no-evidence",
    "not-significant": "no-evidence",
}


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


def _rule(
    decisions: Decisions, model: str, flags: Collection[str], p_adjusted: float, p_alone: float
) -> Rule:
    """`p_alone` is the adjusted p with only the baseline to beat."""
    if "likely-leak" in flags:
        return "likely-leak"
    if p_adjusted >= WIN_LEVEL:
        return "constant-call" if p_alone < WIN_LEVEL else "not-significant"
    if not decisions.are_enough:
        return "too-few"
    if DOUBTS.intersection(flags):
        return "unvouched"
    return "faded" if decisions.recent_edge(model) < decisions.score(model).edge / 2 else "win"


def judge(
    assets: Sequence[tuple[Decisions, Collection[str]]], tests: int
) -> list[dict[str, ModelSummary]]:
    """Judge a run's assets, each given with its flag codes, in one family of `tests` tests."""
    cases = [(n, model) for n, (decisions, _) in enumerate(assets) for model in decisions.models]
    p_values = [assets[n][0].p_values(model) for n, model in cases]
    adjusted = holm([max(three) for three in p_values], tests)
    alone = holm([three[0] for three in p_values], tests)
    summaries: list[dict[str, ModelSummary]] = [{} for _ in assets]
    for (n, model), three, p_adjusted, p_alone in zip(
        cases, p_values, adjusted, alone, strict=True
    ):
        decisions, flags = assets[n]
        score, rule = decisions.score(model), _rule(decisions, model, flags, p_adjusted, p_alone)
        summaries[n][model] = ModelSummary(
            errors=score.errors,
            error_rate=score.error_rate,
            error_interval=score.error_interval,
            edge=score.edge,
            edge_interval=score.edge_interval,
            recent_edge=decisions.recent_edge(model),
            p_value=three[0],
            p_worst=max(three),
            p_adjusted=p_adjusted,
            verdict=VERDICTS[rule],
            rule=rule,
        )
    return summaries
