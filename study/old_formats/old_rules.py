"""The rules by which each format's runs were judged. A run is verified under its own."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from updown.models.results import BlockScores, ModelSummary, Rule, Score
from updown.models.scoring.contest import Entrants, contest_of
from updown.models.scoring.decisions import WIN_LEVEL, Decisions
from updown.models.scoring.description import score_block
from updown.models.scoring.statistics import cosine_terms, edge_over, mean_of, wilson_interval
from updown.models.scoring.verdict import VERDICTS, judge, significances


@dataclass(frozen=True)
class Rules:
    """How decisions became each saved figure."""

    score: Callable[[Decisions, str], Score]
    score_block: Callable[[str, Decisions], BlockScores]
    smallest_win: Callable[[Decisions, int], float | None]
    judge: Callable[[Sequence[Entrants], int], list[dict[str, ModelSummary]]]


# Format 1 challenged no win, put no floor under intervals, took the last five years as recent in
# a test of any length, and reckoned the smallest edge against the baseline alone.
_FORMAT_1_DOUBTS = frozenset({"timing-unverified", "revised-series", "averaged-prices"})
_FORMAT_1_RECENT = np.timedelta64(1826, "D")


def _format_1_score(decisions: Decisions, model: str) -> Score:
    wrong, span = decisions.wrong(model), decisions.span
    error, count = mean_of(wrong.astype(float), span), max(1.0, len(wrong) / span)
    if error.standard_error:
        count = error.value * (1 - error.value) / error.standard_error**2
    weight = float(stdtrit(error.terms, 0.975)) ** 2 / count
    edge = replace(edge_over(decisions.wrong("baseline"), wrong, span), independent_error=0.0)
    return replace(
        decisions.score(model),
        error_interval=wilson_interval(error.value, weight),
        edge_interval=edge.interval,
    )


def _format_1_detectable(decisions: Decisions, level: float) -> float | None:
    count, span = len(decisions.actual), decisions.span
    terms = cosine_terms(count, span)
    edge = float(stdtrit(terms, 1 - level) + stdtrit(terms, 0.8)) * math.sqrt(0.5 * span / count)
    return edge if edge <= 0.5 else None


def _format_1_smallest_win(decisions: Decisions, tests: int) -> float | None:
    return _format_1_detectable(decisions, WIN_LEVEL / tests) if decisions.are_enough else None


def _format_1_block(name: str, decisions: Decisions) -> BlockScores:
    return replace(
        score_block(name, decisions),
        detectable_edge=_format_1_detectable(decisions, WIN_LEVEL),
        scores={model: _format_1_score(decisions, model) for model in decisions.calls},
    )


def _format_1_rule(shortfall: Rule | None, flags: Collection[str], has_faded: bool) -> Rule:
    if "likely-leak" in flags:
        return "likely-leak"
    if shortfall:
        return shortfall
    if _FORMAT_1_DOUBTS.intersection(flags):
        return "unvouched"
    return "faded" if has_faded else "win"


def _format_1_judge(groups: Sequence[Entrants], tests: int) -> list[dict[str, ModelSummary]]:
    cases = [(n, model) for n, group in enumerate(groups) for model in group.decisions.models]
    tested = significances((contest_of(groups[n], model) for n, model in cases), tests)
    summaries: list[dict[str, ModelSummary]] = [{} for _ in groups]
    for (n, model), found in zip(cases, tested, strict=True):
        decisions = groups[n].decisions
        score = _format_1_score(decisions, model)
        recent = decisions.part(decisions.dates > decisions.dates[-1] - _FORMAT_1_RECENT)
        recent_edge = recent.score(model).edge
        rule = _format_1_rule(found.shortfall, groups[n].flags, recent_edge < score.edge / 2)
        summaries[n][model] = ModelSummary(
            errors=score.errors,
            error_rate=score.error_rate,
            error_interval=score.error_interval,
            edge=score.edge,
            edge_interval=score.edge_interval,
            recent_edge=recent_edge,
            p_value=found.p_value,
            p_worst=found.p_worst,
            p_adjusted=found.p_adjusted,
            verdict=VERDICTS[rule],
            rule=rule,
        )
    return summaries


RULES = {
    1: Rules(_format_1_score, _format_1_block, _format_1_smallest_win, _format_1_judge),
    2: Rules(Decisions.score, score_block, Decisions.smallest_win, judge),
}
