"""How often the verdict is wrong, through the real evaluation, checks and verdict.

python -m benchmarks.calibration [--share 0.1] [--jobs 2]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import joblib
import numpy as np

from benchmarks.markets import monthly_averages, planted, walk
from updown.data.assets import Asset
from updown.data.examples import Recipe, build_examples
from updown.models.calendar import Calendar
from updown.models.checks.catalogue import check_inputs
from updown.models.checks.evidence import Evidence, Statements
from updown.models.decisions import Decisions
from updown.models.evaluation import Evaluation, evaluate
from updown.models.verdict import judge
from updown.study.settings.method import method_of
from updown.study.settings.schema import Study

QUICK = ("knn", "ridge", "vote", "stack")
EVERY = ("knn", "svm", "ridge", "forest", "boosting", "vote", "stack")
# The default calendar for daily data that starts on 2001-01-01, and the rows before its test.
DAILY = Calendar(date(2003, 1, 1), date(2004, 1, 1), "quarter")
BEFORE_TEST = 783
MONTHLY = Calendar(date(1875, 1, 1), date(1878, 1, 1), "year")
WIN_RULES = ("win", "faded", "unvouched")
Judged = tuple[Decisions, list[str]]


@dataclass(frozen=True)
class Trial:
    """One simulated run. `covered` is the share of its intervals that held the truth."""

    any_win: bool
    beats_baseline: bool
    covered: tuple[float, ...] = ()


@dataclass(frozen=True)
class Case:
    name: str
    simulate: Callable[[np.random.Generator], Trial]
    target: str = "win at most 2%"
    runs: int = 1_000


def _evaluate(
    asset: Asset, horizon: int = 1, use: Sequence[str] = QUICK, calendar: Calendar = DAILY
) -> tuple[Evaluation, Judged]:
    study = Study.model_validate({"data": {"path": "-"}, "models": {"use": list(use)}})
    examples = build_examples(asset, [], Recipe(horizon))
    evaluation = evaluate(examples, calendar, method_of(study))
    vouched = Statements(timing="Simulated")
    checks = check_inputs(Evidence(asset, examples, evaluation.rows[0], (), vouched, evaluation))
    flags = [check.code for check in checks if check.status == "flagged"]
    return evaluation, (evaluation.decisions(), flags)


def _rules(assets: Sequence[Judged]) -> list[str]:
    tests = sum(len(decisions.models) for decisions, _ in assets)
    return [summary.rule for models in judge(assets, tests) for summary in models.values()]


def _trial(rules: Sequence[str], covered: tuple[float, ...] = ()) -> Trial:
    return Trial(any(rule in WIN_RULES for rule in rules), "win" in rules, covered)


def _coverage(decisions: Decisions) -> list[float]:
    """Without drift, every caller's true error is one half and its true edge is zero."""
    scores = [decisions.score(model) for model in decisions.models]
    return [
        float(np.mean([s.error_interval[0] <= 0.5 <= s.error_interval[1] for s in scores])),
        float(np.mean([s.edge_interval[0] <= 0 <= s.edge_interval[1] for s in scores])),
    ]


def one_walk(
    kind: str, horizon: int, decisions: int, use: Sequence[str], generator: np.random.Generator
) -> Trial:
    prices = walk(kind, BEFORE_TEST + decisions + horizon, generator)
    evaluation, judged = _evaluate(prices, horizon, use)
    first_block = evaluation.decisions(evaluation.test_blocks[0].rows)
    covered = () if "drift" in kind else (*_coverage(judged[0]), *_coverage(first_block))
    return _trial(_rules([judged]), covered)


def twenty_walks(generator: np.random.Generator) -> Trial:
    walks = (walk("plain", BEFORE_TEST + 751, generator) for _ in range(20))
    return _trial(_rules([_evaluate(prices)[1] for prices in walks]))


def sixty_readings(generator: np.random.Generator) -> Trial:
    """Appending rows changes no earlier call, so each month's run is the start of the last's."""
    evaluation, (decisions, _) = _evaluate(walk("plain", BEFORE_TEST + 1_310, generator))
    known_on = evaluation.examples.known_on[evaluation.known(evaluation.rows)]
    month_ends = np.datetime64("2004-01") + np.arange(1, 61)
    readings = (decisions.part(known_on < end) for end in month_ends)
    return _trial([rule for reading in readings for rule in _rules([(reading, [])])])


def planted_signal(generator: np.random.Generator) -> Trial:
    return _trial(_rules([_evaluate(planted(BEFORE_TEST + 1_500, generator))[1]]))


def averages(generator: np.random.Generator) -> Trial:
    return _trial(_rules([_evaluate(monthly_averages(1_800, generator), calendar=MONTHLY)[1]]))


def _walk_case(kind: str, horizon: int, decisions: int) -> Case:
    name = f"Random walk, {kind}; horizon {horizon}; {decisions:,} decisions"
    return Case(name, partial(one_walk, kind, horizon, decisions, QUICK))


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
        partial(one_walk, "plain", 1, 250, EVERY),
        runs=100,
    ),
    Case("20 random walks in one run; 750 decisions each", twenty_walks, "win at most 3%", 100),
    Case("One random walk, judged monthly for 60 months", sixty_readings, "win at most 5%"),
    Case("Planted 10-point signal; 1,500 decisions", planted_signal, "beats at least 90%"),
    Case("Monthly averages of a random walk; 150 years", averages, "beats never", 200),
]


def run_case(case: Case, runs: int, jobs: int = 1) -> list[Trial]:
    seeds = np.random.SeedSequence(list(case.name.encode())).spawn(runs)
    work = (joblib.delayed(case.simulate)(np.random.default_rng(seed)) for seed in seeds)
    return list(joblib.Parallel(jobs)(work))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1.0, help="of each case's runs to make")
    parser.add_argument("--jobs", type=int, default=-1)
    options, start = parser.parse_args(), time.perf_counter()
    print("| Case | Runs | Any win | `beats-baseline` | Target | Coverage | One block's |")
    print("|---|--:|--:|--:|---|--:|--:|")
    for case in CASES:
        trials = run_case(case, max(1, round(case.runs * options.share)), options.jobs)
        wins, beats = np.mean([(trial.any_win, trial.beats_baseline) for trial in trials], axis=0)
        covered = [f"{share:.1%}" for share in np.mean([t.covered for t in trials], axis=0)]
        cells = [f"{len(trials):,}", f"{wins:.1%}", f"{beats:.1%}", case.target]
        cells += [", ".join(covered[:2]), ", ".join(covered[2:])]
        print(f"| {case.name} | {' | '.join(cells)} |", flush=True)
    print(f"\n{(time.perf_counter() - start) / 60:.0f} minutes on {joblib.cpu_count()} cores")


if __name__ == "__main__":
    main()
