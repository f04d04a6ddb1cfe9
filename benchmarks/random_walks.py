"""Markets with nothing to find: how often a model wins, and how often intervals hold the truth."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.markets import walk
from benchmarks.simulation import BEFORE_TEST, Case, Events, simulate
from updown.data.examples import Recipe
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.judge import Judge

QUICK = ("knn", "ridge", "vote", "stack")
EVERY = ("knn", "svm", "ridge", "forest", "boosting", "vote", "stack")
ANY_WIN, ANY_INFORMATION = "Any win", "Any information"


def _any_win(groups: Sequence[CallerGroup]) -> Events:
    """Before the challenges, which can only take a result away."""
    found = Judge(sum(len(group.decisions.callers) for group in groups)).significant(groups)
    asked = {each.question for each in found}
    return {ANY_WIN: "baseline" in asked, ANY_INFORMATION: "information" in asked}


def _coverage(decisions: Decisions, whose: str) -> Events:
    """Without drift, every caller's true error is one half and its true edge is zero."""
    scores = [decisions.score(model) for model in decisions.callers]
    errors = [score.error_interval[0] <= 0.5 <= score.error_interval[1] for score in scores]
    edges = [score.edge_interval[0] <= 0 <= score.edge_interval[1] for score in scores]
    return {f"{whose} error": float(np.mean(errors)), f"{whose} edge": float(np.mean(edges))}


def _one_walk(
    kind: str, horizon: int, decisions: int, use: Sequence[str], generator: np.random.Generator
) -> Events:
    run = simulate(
        [walk(kind, BEFORE_TEST + decisions + horizon, generator)],
        use,
        Recipe(horizon),
        checks_inputs=False,
    )
    events = _any_win(run.groups)
    if "drift" in kind:
        return events
    (found,) = run.evaluations
    sheet = found.sheet
    first_block = sheet.decisions().part(next(iter(sheet.blocks.values()))[sheet.is_known])
    return events | _coverage(found.decisions(), "Test's") | _coverage(first_block, "Block's")


def _twenty_walks(generator: np.random.Generator) -> Events:
    walks = [walk("plain", BEFORE_TEST + 751, generator) for _ in range(20)]
    return _any_win(simulate(walks, QUICK, checks_inputs=False).groups)


def _sixty_readings(generator: np.random.Generator) -> Events:
    """Appending rows changes no earlier call, so each month's run is the start of the last's."""
    run = simulate([walk("plain", BEFORE_TEST + 1_310, generator)], QUICK, checks_inputs=False)
    (found,), (group,) = run.evaluations, run.groups
    known_on = found.examples.known_on[found.known(found.rows)]
    month_ends = np.arange("2004-02", "2009-02", dtype="datetime64[M]")
    readings = (
        replace(group, decisions=group.decisions.part(known_on < end)) for end in month_ends
    )
    looks = [_any_win([reading]) for reading in readings]
    return {name: any(look[name] for look in looks) for name in looks[0]}


def _walk_case(kind: str, horizon: int, decisions: int) -> Case:
    name = f"Random walk, {kind}; horizon {horizon}; {decisions:,} decisions"
    return Case(name, partial(_one_walk, kind, horizon, decisions, QUICK), 500)


CASES = [
    _walk_case("plain", 1, 40),
    _walk_case("plain", 1, 250),
    _walk_case("plain", 1, 1_500),
    _walk_case("plain", 5, 750),
    _walk_case("plain", 21, 750),
    _walk_case("plain", 63, 1_500),
    _walk_case("drift", 1, 750),
    _walk_case("drift", 21, 1_500),
    _walk_case("clusters", 1, 750),
    _walk_case("clusters", 5, 250),
    _walk_case("turning drift", 1, 1_500),
    _walk_case("turning drift", 5, 750),
    Case(
        "Random walk, plain; all seven models; 250 decisions",
        partial(_one_walk, "plain", 1, 250, EVERY),
        100,
    ),
    Case("20 random walks in one run; 750 decisions each", _twenty_walks, 100),
    Case("One random walk, judged monthly for 60 months", _sixty_readings, 500),
]
