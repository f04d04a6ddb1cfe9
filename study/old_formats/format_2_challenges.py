"""The challenges of release 0.2.0: the last bar alone, by rules that were fitted otherwise."""

from dataclasses import replace

import numpy as np

from updown.models.evaluation import evaluate
from updown.models.families.family import Family
from updown.models.families.ridge import score_ridge
from updown.models.fitting import Preparation
from updown.models.market import Market
from updown.models.score_table import Method
from updown.models.scoring.contest import CallerGroup, ChallengeCalls, Contest
from updown.models.scoring.plain_rules import last_bar_columns, last_move_rules
from updown.models.scoring.scorecard import Challenge

_PLAIN_FIT = Method((Family("fitted", score_ridge, ({"alpha": 1.0},)),), (), Preparation())


def with_old_rules(group: CallerGroup, market: Market) -> CallerGroup:
    """A fit on the last bar walked forward for a model, and saw every row for an outside caller."""
    group = replace(group, decisions=replace(group.decisions, leans={}))
    if not (group.is_outside or group.challenge_calls.rules):
        return group
    examples, columns = market.examples, last_bar_columns(market)
    rows = np.searchsorted(examples.dates, group.decisions.dates)
    rules = {name: calls[rows] for name, calls in last_move_rules(examples).items()}
    if group.is_outside:
        terms, known = np.column_stack([np.ones(len(columns)), columns]), ~np.isnan(examples.label)
        weights = np.linalg.lstsq(terms[known], examples.label[known])[0]
        rules["fitted"] = (terms @ weights >= 0.5)[rows]
    else:
        alone = evaluate(replace(examples, x=columns), market.calendar, _PLAIN_FIT)
        rules["fitted"] = alone.decisions().calls["fitted"]
    refits = group.challenge_calls.withheld
    withheld = {name: refits[name] for name in refits if name in group.decisions.calls}
    return replace(group, challenge_calls=ChallengeCalls(rules, withheld))


def last_bar_challenges(contest: Contest, errors: dict[str, Contest]) -> list[Challenge]:
    """`errors` has each rule's contest, and that of any refit under "withheld"."""

    def findings(own: Contest, others: dict[str, Contest]) -> list[Challenge]:
        edges = {name: own.edge_of(other.wrong) for name, other in others.items()}
        whole, found = own.edge_of(own.wrong), []
        if (left := edges.pop("withheld", None)) is not None:
            found.append(Challenge("without-last-bar", left >= 0.4 * whole, left, own.count()))
        best = max(edges, key=edges.__getitem__)
        holds = edges[best] < (0.8 if edges["same"] > edges["opposite"] else 0.9) * whole
        return [*found, Challenge("last-bar-alone", holds, edges[best], own.count(), rival=best)]

    on_all, moves = findings(contest, errors), contest.on_moves
    if moves is None or not all(each.holds for each in on_all):
        return on_all
    on_moves = findings(moves, {name: each.on_moves or each for name, each in errors.items()})
    if all(each.holds for each in on_moves):
        return on_all
    return [replace(each, model_edge=moves.edge_of(moves.wrong)) for each in on_moves]
