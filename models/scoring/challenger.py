"""The refits that challenge a run's wins. They are no new attempt: they can only take one away."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from updown.models.callers.built_in import make_callers
from updown.models.callers.fitted import Caller
from updown.models.fitting import Runner
from updown.models.market import Market
from updown.models.score_table import Method
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.judge import Judge
from updown.models.scoring.last_bar import challenge_fitted, without_last_bar


class Challenger:
    """Makes the calls that challenge wins on these markets."""

    def __init__(self, markets: Sequence[Market], method: Method, run: Runner) -> None:
        self._markets = {market.asset.name: market for market in markets}
        self._method, self._run = method, run

    @cached_property
    def _across_assets(self) -> list[Caller]:
        late = [replace(m, examples=without_last_bar(m.examples)) for m in self._markets.values()]
        return make_callers(self._method.across_assets, late)

    def _challenged(self, group: CallerGroup, winners: Sequence[str]) -> CallerGroup:
        # An outside caller cannot be refitted, and brings the calls that challenge it.
        if not winners or group.is_outside:
            return group
        more = self._across_assets if set(winners) & set(self._method.across_assets) else []
        calls = challenge_fitted(winners, self._markets[group.asset], self._method, self._run, more)
        return replace(group, last_bar=calls)

    def challenge(self, groups: Sequence[CallerGroup], judge: Judge) -> list[CallerGroup]:
        """The groups, with the calls that every win needs: an asset's own, pooled or live."""
        won = judge.winners(groups, has_pool=len(self._markets) > 1)
        return [
            self._challenged(g, [name for name in g.decisions.callers if (g.asset, name) in won])
            for g in groups
        ]
