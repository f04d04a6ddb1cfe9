"""From every asset's decisions to the run's verdicts, with the refits that challenge a win."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from updown.models.callers.built_in import make_callers
from updown.models.callers.fitted import Caller
from updown.models.fitting import Runner
from updown.models.market import Market
from updown.models.results import Flag, ModelSummary, Pooled
from updown.models.score_table import Method
from updown.models.scoring.contest import Entrants
from updown.models.scoring.last_bar import challenge_fitted, without_last_bar
from updown.models.scoring.pooling import judge_pooled, pooled_winners
from updown.models.scoring.verdict import judge, winners


@dataclass(frozen=True)
class Judgement:
    """The run's `groups` with the calls that challenged their wins, and the verdicts on each."""

    groups: list[Entrants]
    verdicts: list[dict[str, ModelSummary]]
    pooled: Pooled | None


class Challenger:
    """Makes the calls that challenge wins. They are no new attempt: they can only take one away."""

    def __init__(self, markets: Sequence[Market], method: Method, run: Runner) -> None:
        self.markets = {market.asset.name: market for market in markets}
        self._method, self._run = method, run

    @cached_property
    def _callers_without_last_bar(self) -> list[Caller]:
        markets = [replace(m, examples=without_last_bar(m.examples)) for m in self.markets.values()]
        return make_callers(self._method.callers, markets)

    def challenge(self, group: Entrants, models: Sequence[str]) -> Entrants:
        """The group with the calls that challenge `models` on its decisions."""
        more = self._callers_without_last_bar if set(models) & set(self._method.callers) else []
        calls = challenge_fitted(models, self.markets[group.asset], self._method, self._run, more)
        return replace(group, last_bar=calls)


def judge_run(
    groups: Sequence[Entrants],
    challenger: Challenger,
    tests: int,
    pooled_tests: int,
    pooled_doubts: Sequence[Flag] = (),
) -> Judgement:
    """Challenge every win, an asset's own or a pooled one, and then give the verdicts."""
    challenged, won_pooled = [], pooled_winners(groups, pooled_tests)
    for group, won in zip(groups, winners(groups, tests), strict=True):
        models = [model for model in group.decisions.models if model in won + won_pooled]
        # An outside caller cannot be refitted, and brings the calls that challenge it.
        needs_refit = bool(models) and group.last_bar is None
        challenged.append(challenger.challenge(group, models) if needs_refit else group)
    sizes = [market.calendar.block for market in challenger.markets.values()]
    return Judgement(
        challenged,
        judge(challenged, tests),
        judge_pooled(challenged, pooled_tests, sizes, pooled_doubts),
    )
