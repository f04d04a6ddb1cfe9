"""A win as its challenges see it, and the ways in which they can put it to the test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from updown.data.arrays import Bools
from updown.data.errors import CheckFailed
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.scorecard import Challenge, ChallengeCode


@dataclass(frozen=True)
class Win:
    """A caller's decisions on one asset or several. Each counts once.

    `would_win` says whether other such groups would be a win too, at the same corrected level.
    """

    caller: str
    groups: Sequence[CallerGroup]
    would_win: Callable[[Sequence[CallerGroup]], bool]

    def joined(self, pick: Callable[[CallerGroup], Bools]) -> Bools:
        """What `pick` takes from each group, end to end."""
        return np.concatenate([pick(group) for group in self.groups])

    @property
    def calls(self) -> Bools:
        """The caller's own calls."""
        return self.joined(lambda group: group.decisions.calls[self.caller])

    @property
    def actual(self) -> Bools:
        """The outcomes."""
        return self.joined(lambda group: group.decisions.actual)

    def edge_of(self, calls: Bools) -> float:
        """The edge over the baseline of whoever made these calls."""
        baseline_wrong = self.joined(lambda group: group.decisions.wrong("baseline"))
        return float((baseline_wrong.sum() - (calls != self.actual).sum()) / len(calls))

    def over_shuffled(self, calls: Bools) -> float:
        """How much more often these calls were right than if shuffled within each asset."""
        outcomes = [group.decisions.actual for group in self.groups]
        above_usual = np.concatenate([up - up.mean() for up in outcomes if len(up)])
        return float(2 * above_usual[calls].sum() / len(calls))

    def part(self, pick: Callable[[CallerGroup], Bools]) -> "Win":
        """Only the decisions that `pick` marks in each group."""
        return replace(self, groups=[g.part(pick(g)) for g in self.groups if pick(g).any()])

    def rules(self, challenge: str) -> dict[str, Bools]:
        """The calls of one challenge's plain rules, which every group has."""
        own = [group.challenge_calls.of(challenge) for group in self.groups]
        if not own[0] or any(each.keys() != own[0].keys() for each in own):
            raise CheckFailed("A model won, but the calls that challenge its win are missing.")
        return {name: np.concatenate([each[name] for each in own]) for name in own[0]}


def share_explained(calls: Bools, rule: Bools, actual: Bools) -> float:
    """How much of the link between calls and outcomes runs through the rule.

    It is 1 for calls that copy the rule, however loosely, and near 0 for those of a caller who
    is right for other reasons, however well the rule does.
    """
    (_, with_rule, link), (_, spread, rule_link), _ = np.cov([calls, rule, actual], bias=True)
    if rule_link <= 0:
        return 0.0
    return float(np.clip(with_rule * rule_link / spread / link, 0, 1)) if link > 0 else 1.0


def against_rules(
    win: Win,
    code: ChallengeCode,
    rules: dict[str, Bools],
    most_earned: float,
    most_explained: float,
) -> Challenge:
    """A win fails if a rule earns `most_earned` of its edge, and explains `most_explained`.

    A lucky baseline makes a rule's share look small, so the share over shuffled calls counts too.
    """
    calls, actual = win.calls, win.actual
    own, skill, found = win.edge_of(calls), win.over_shuffled(calls), []
    for name, rule in rules.items():
        edge, explained = win.edge_of(rule), share_explained(calls, rule, actual)
        earns = edge >= most_earned * own or win.over_shuffled(rule) >= most_earned * skill
        holds = not earns or explained < most_explained
        found.append(Challenge(code, holds, edge, len(calls), rival=name, explained=explained))
    return min(found, key=lambda each: (each.holds, -each.edge))
