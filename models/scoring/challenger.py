"""The refits that challenge a run's wins. They are no new attempt: they can only take one away."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from updown.data.arrays import Bools
from updown.data.examples import Examples
from updown.models.callers.shared_models import fit_shared_models
from updown.models.callers.shared_rows import SharedModel
from updown.models.evaluation import evaluate
from updown.models.fitting import Runner
from updown.models.market import Market
from updown.models.score_table import Method
from updown.models.scoring.challenges import challenge_calls
from updown.models.scoring.contest import LEANING, CallerGroup, ChallengeCalls
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.judge import Judge


def without_last_bar(examples: Examples) -> Examples:
    """The examples with every feature that reads the last bar given one row late.

    date        last_return  rate          last_return  rate
    2024-01-02  0.01         4.0           0.01         4.0
    2024-01-03  -0.02        4.1     ->    0.01         4.1
    2024-01-04  0.03         4.2           -0.02        4.2
    """
    late = np.array([column.reads_last_bar for column in examples.columns])
    x = examples.x.copy()
    x[1:, late] = examples.x[:-1, late]
    return replace(examples, x=x)


def _method_for(models: Sequence[str], method: Method) -> Method:
    """Only what must be fitted to make the calls of `models`."""
    ensembles = tuple(name for name in method.ensembles if name in models)
    families = tuple(each for each in method.families if ensembles or each.name in models)
    return replace(method, families=families, ensembles=ensembles)


def _calls_of(winners: Sequence[str], refitted: Decisions) -> dict[str, Bools]:
    calls = {name: refitted.calls[name] for name in winners if name in refitted.calls}
    return calls | {name + LEANING: refitted.leans_of(name) > 0 for name in calls}


class Challenger:
    """Makes the calls that challenge wins on these markets."""

    def __init__(self, markets: Sequence[Market], method: Method, run: Runner) -> None:
        self._markets = {market.asset.name: market for market in markets}
        self._method, self._run = method, run
        self._refitted: dict[str, SharedModel] = {}

    def _shared(self, name: str) -> SharedModel:
        """A shared model, refitted once without the last bar of any asset."""
        if name not in self._refitted:
            markets = self._markets.values()
            late = [replace(each, examples=without_last_bar(each.examples)) for each in markets]
            method = replace(self._method, across_assets=(name,))
            [self._refitted[name]] = fit_shared_models(method, late, self._run)
        return self._refitted[name]

    def _challenged(self, group: CallerGroup, winners: Sequence[str]) -> CallerGroup:
        if not winners:
            return replace(group, challenge_calls=ChallengeCalls())
        # An outside caller cannot be refitted, and brings the calls that challenge it.
        if group.is_outside:
            return group
        market = self._markets[group.asset]
        examples = market.examples
        found = challenge_calls(market).part(np.searchsorted(examples.dates, group.decisions.dates))
        if any(column.reads_last_bar for column in examples.columns):
            more = [self._shared(n).on(market) for n in self._method.across_assets if n in winners]
            needed = _method_for(winners, self._method)
            late = evaluate(
                without_last_bar(examples),
                market.calendar,
                needed,
                self._run,
                more,
                kept=group.choices,
            )
            found = replace(found, withheld=_calls_of(winners, late.decisions()))
        return replace(group, challenge_calls=found)

    def challenge(self, groups: Sequence[CallerGroup], judge: Judge) -> list[CallerGroup]:
        """The groups, with the calls that every win needs: an asset's own, pooled or live."""
        won = judge.winners(groups, has_pool=len(self._markets) > 1)
        return [
            self._challenged(g, [name for name in g.decisions.callers if (g.asset, name) in won])
            for g in groups
        ]
