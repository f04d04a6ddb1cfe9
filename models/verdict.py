"""From calls and outcomes to one word per model."""

from collections.abc import Collection, Sequence

from updown.models.checks.catalogue import DOUBTS, LEAKS
from updown.models.decisions import WIN_LEVEL, Decisions
from updown.models.results import ModelSummary, Rule, Verdict
from updown.models.statistics import holm

VERDICTS: dict[Rule, Verdict] = {
    "likely-leak": "suspect",
    "unvouched": "suspect",
    "faded": "faded",
    "win": "beats-baseline",
    "too-few": "no-evidence",
    "constant-call": "no-evidence",
    "not-significant": "no-evidence",
}


def _rule(
    decisions: Decisions, model: str, flags: Collection[str], p_adjusted: float, p_alone: float
) -> Rule:
    """`p_alone` is the adjusted p with only the baseline to beat."""
    if LEAKS.intersection(flags):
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
