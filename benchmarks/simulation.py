"""Simulated runs, through the real evaluation, checks, challenges and verdict."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import joblib
import numpy as np

from updown.data.assets import Asset, OutsideSeries
from updown.data.errors import InputError
from updown.data.examples import Recipe
from updown.data.universe import CrossSection, Universe
from updown.models.calendar import Calendar
from updown.models.callers.shared_models import fit_shared_models
from updown.models.checks.evidence import Evidence, Statements
from updown.models.checks.input_checks import check_inputs, flags_of
from updown.models.evaluation import Evaluation, evaluate
from updown.models.fitting import run_here
from updown.models.market import Market
from updown.models.score_table import Method
from updown.models.scoring.challenger import Challenger
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.judge import Judge, Scorecards
from updown.models.scoring.scorecard import Scorecard
from updown.models.scoring.verdict import WINNING_RULES
from updown.study.plan.default_calendar import resolve_dates
from updown.study.settings.method import method_of
from updown.study.settings.schema import CalendarSettings, Study

# The default calendar for daily data that starts on 2001-01-01, and the rows before its test.
DAILY = Calendar(date(2003, 1, 1), date(2004, 1, 1), "quarter")
BEFORE_TEST = 783
# Whether each of a case's events happened in one run, or the share of times that it did.
Events = dict[str, float]


@dataclass(frozen=True)
class Case:
    """A kind of market whose truth is known, and how many runs to make of it."""

    name: str
    simulate: Callable[[np.random.Generator], Events]
    runs: int


class FirstQuestion(Judge):
    """For a count of wins alone."""

    asks_more = False


def is_informative(cards: Iterable[Scorecard]) -> bool:
    """Whether any of these callers was found to tell rises from falls."""
    return any(card.is_informative for card in cards)


def answers(cards: Collection[Scorecard]) -> Events:
    """Whether any of the callers won, kept that win, and was informative."""
    return {
        "A win": any(card.rule in WINNING_RULES for card in cards),
        "`beats-baseline`": any(card.rule == "win" for card in cards),
        "`informative`": is_informative(cards),
    }


@dataclass(frozen=True)
class Simulated:
    """One run, evaluated and checked but not yet judged."""

    markets: list[Market]
    method: Method
    evaluations: list[Evaluation]
    groups: list[CallerGroup]

    def judged(self, groups: Sequence[CallerGroup] | None = None) -> Scorecards:
        """The scorecards, as in a folder that has seen no other test."""
        models = len(self.method.models)
        judge = Judge(models * len(self.groups), models)
        challenger = Challenger(self.markets, self.method, run_here)
        challenged = challenger.challenge(groups or self.groups, judge)
        return judge.scorecards(challenged, has_pool=len(self.groups) > 1)


def _markets(universe: Universe, calendar: Calendar | None) -> Iterator[Market]:
    """Without a `calendar`, each asset has its default one, or is skipped as a run would."""
    for asset in universe.assets:
        examples = universe.examples_of(asset)
        with suppress(InputError):
            is_cross_section = bool(universe.cross_sections)
            own = calendar or Calendar(
                *resolve_dates(examples, CalendarSettings(), is_cross_section)
            )
            yield Market(asset, examples, own)


def simulate(
    assets: Sequence[Asset],
    use: Sequence[str],
    recipe: Recipe | None = None,
    calendar: Calendar | None = DAILY,
    series: Sequence[OutsideSeries] = (),
    checks_inputs: bool = True,
    closes_checked: bool = False,
    cross_sections: Sequence[CrossSection] = (),
) -> Simulated:
    """Evaluate the models in `use`. Tables and series are vouched for, and closes only
    if `closes_checked`.

    The checks on inputs can only take a win away, so a count of false wins may leave them out.
    """
    study = Study.model_validate({"data": {"path": "-"}, "models": {"use": list(use)}})
    method = method_of(study)
    universe = Universe(assets, series, recipe or Recipe(), cross_sections)
    markets = [*_markets(universe, calendar)]
    shared = fit_shared_models(method, markets)
    stated, cleared = ("Simulated", ["closes_checked"]) if closes_checked else (None, [])
    vouched = Statements("Simulated", stated, frozenset(each.name for each in series))
    evaluations, groups = [], []
    for market in markets:
        more = [model.on(market) for model in shared]
        found = evaluate(market.examples, market.calendar, method, run_here, more)
        evidence = Evidence(market.asset, market.examples, found.rows[0], series, vouched, found)
        flags = [flag.code for flag in flags_of(check_inputs(evidence))] if checks_inputs else []
        evaluations.append(found)
        groups.append(
            CallerGroup(market.asset.name, found.decisions(), flags, cleared, choices=found.choices)
        )
    return Simulated(markets, method, evaluations, groups)


def run_case(case: Case, runs: int, jobs: int = 1) -> Events:
    """The share of `runs` in which each event happened. The case's name seeds them."""
    seeds = np.random.SeedSequence(list(case.name.encode())).spawn(runs)
    work = (joblib.delayed(case.simulate)(np.random.default_rng(seed)) for seed in seeds)
    found: list[Events] = list(joblib.Parallel(jobs)(work))
    return {name: float(np.mean([events[name] for events in found])) for name in found[0]}
