"""The rules by which each old format's runs were judged. A run is verified under its own."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from scipy.special import stdtrit

from updown.data.arrays import Bools, Days, Floats
from updown.data.errors import CheckFailed
from updown.models.results import Rule
from updown.models.scoring.contest import CallerGroup, Contest
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.judge import Entrant, Judge
from updown.models.scoring.pooling import pooled_contest
from updown.models.scoring.recency import later_half
from updown.models.scoring.scorecard import (
    WIN_LEVEL,
    BlockScores,
    Challenge,
    Errors,
    Score,
    Scorecard,
)
from updown.models.scoring.statistics import cosine_terms, edge_over, mean_of, wilson_interval
from updown.models.scoring.verdict import VERDICTS, Significance, flat_closes, significances
from updown.study.old_formats.format_2_challenges import last_bar_challenges

# What format 2 saved of a pooled result. The rest of its scorecard is filled in on loading.
_SAVED_OF_A_POOL = (
    "errors", "error_rate", "error_interval", "edge", "edge_interval", "recent_edge", "p_value",
    "p_worst", "p_adjusted", "verdict", "rule", "decisions", "challenges", "assets", "assets_ahead",
    "carried_by", "dates",
)  # fmt: skip
_FIVE_YEARS = np.timedelta64(1826, "D")


def _longest_span(parts: Sequence[Decisions], dates: Days) -> int:
    spans = [1]
    for part in parts:
        rows = np.searchsorted(dates, part.dates)
        covered = rows[part.span :] - rows[: -part.span]
        spans.append(int(np.median(covered)) if len(covered) else part.span)
    return max(spans)


def _as_date_means(contest: Contest) -> Contest:
    def means(columns: dict[str, Floats]) -> dict[str, Floats]:
        return {name: sums / contest.calls for name, sums in columns.items()}

    return replace(
        contest,
        calls=np.ones(len(contest.dates)),
        wrong=contest.wrong / contest.calls,
        rivals=means(contest.rivals),
        on_moves=contest.on_moves and _as_date_means(contest.on_moves),
    )


class Format2Judge(Judge):
    """Release 0.2.0 weighed every pooled date the same, and judged only outside calls live."""

    asks_more = False

    def pools(self, groups: Sequence[CallerGroup]) -> list[Entrant]:
        """Those who called more than one asset, with the assets in the run's order."""
        holders: dict[str, list[CallerGroup]] = {}
        for group in groups:
            for name in group.decisions.callers:
                holders.setdefault(name, []).append(group)
        return [Entrant(name, None, own) for name, own in holders.items() if len(own) > 1]

    def live_parts(self, family: Sequence[Entrant]) -> list[Entrant]:
        """Outside callers alone, one asset at a time."""
        return super().live_parts([e for e in family if e.asset and e.groups[0].is_outside])

    def contest(self, entrant: Entrant) -> Contest:
        """A pool took the mean over the assets on each date, and the longest of their spans."""
        if entrant.asset is not None:
            return super().contest(entrant)
        return _as_date_means(pooled_contest(entrant.groups, entrant.caller, _longest_span))

    def counted(self, entrant: Entrant, contest: Contest) -> Scorecard:
        """The errors and decisions were plain totals, whatever the rates were."""
        parts = [group.decisions for group in entrant.groups]
        return replace(
            super().counted(entrant, contest),
            errors=sum(int(part.wrong(entrant.caller).sum()) for part in parts),
            decisions=sum(len(part.dates) for part in parts),
        )

    def challenges(
        self, entrant: Entrant, contest: Contest, shortfall: Rule | None
    ) -> list[Challenge]:
        """Only the last bar was challenged, and any rule that earned as much failed the win."""
        if shortfall:
            return super().challenges(entrant, contest, shortfall)
        caller, groups = entrant.caller, entrant.groups
        if not all(group.challenge_calls.rules for group in groups):
            raise CheckFailed("A model won, but the calls that challenge its win are missing.")
        rivals = {
            name: [group.challenge_calls.rules[name] for group in groups]
            for name in groups[0].challenge_calls.rules
        }
        if any(caller in group.challenge_calls.withheld for group in groups):
            rivals["withheld"] = [group.calls_without_last_bar(caller) for group in groups]
        errors = {name: self._contest_with(entrant, calls) for name, calls in rivals.items()}
        found = last_bar_challenges(contest, errors)
        return [*found, *flat_closes(contest, holds=True), later_half(contest)]

    def _contest_with(self, entrant: Entrant, calls: Sequence[Bools]) -> Contest:
        """The entrant's contest, had it made these calls on each of its assets."""
        groups = []
        for group, own in zip(entrant.groups, calls, strict=True):
            made = group.decisions.calls | {entrant.caller: own}
            groups.append(replace(group, decisions=replace(group.decisions, calls=made)))
        return self.contest(replace(entrant, groups=groups))

    def block_size(self, entrant: Entrant, contest: Contest) -> str:
        """Every caller was shown by the period that most of the run's assets had."""
        sizes = Counter(size for size in self.block_sizes if isinstance(size, str))
        return max(sizes, key=sizes.__getitem__, default="year")

    def wins_alone(self, part: Entrant) -> bool:
        """The part was not corrected."""
        return not significances([self.contest(part)], tests=1)[0].shortfall

    def saved_figures(self, card: Scorecard) -> dict[str, Any]:
        """Fitted models had only a tally of their live errors, which is checked apart."""
        figures = super().saved_figures(card)
        if card.asset is None:
            blocks = [{"block": b.block, **asdict(b.scores[card.caller])} for b in card.blocks]
            more = {"blocks": blocks, "baseline": card.baseline.error_rate}
            return {key: figures[key] for key in _SAVED_OF_A_POOL} | more
        if card.is_outside and card.live:
            unsaved = dict.fromkeys(("span", "independent", "detectable_edge"))
            return figures | {"live": figures["live"] | unsaved}
        return figures | {"live": None}


def _first_score(decisions: Decisions, caller: str) -> Score:
    wrong, span = decisions.wrong(caller), decisions.span
    error, count = mean_of(wrong.astype(float), span), max(1.0, len(wrong) / span)
    if error.standard_error:
        count = error.value * (1 - error.value) / error.standard_error**2
    weight = float(stdtrit(error.terms, 0.975)) ** 2 / count
    edge = replace(edge_over(decisions.wrong("baseline"), wrong, span), independent_error=0.0)
    return replace(
        decisions.score(caller),
        error_interval=wilson_interval(error.value, weight),
        edge_interval=edge.interval,
    )


def _first_detectable(decisions: Decisions, level: float) -> float | None:
    count, span = len(decisions.actual), decisions.span
    terms = cosine_terms(count, span)
    edge = float(stdtrit(terms, 1 - level) + stdtrit(terms, 0.8)) * math.sqrt(0.5 * span / count)
    return edge if edge <= 0.5 else None


class Format1Judge(Format2Judge):
    """Release 0.1.0 pooled nothing, challenged no win, and put no floor under intervals.

    It took the last five years as recent, and reckoned its power against the baseline alone.
    """

    def pools(self, groups: Sequence[CallerGroup]) -> list[Entrant]:
        """There were none."""
        return []

    def challenges(
        self, entrant: Entrant, contest: Contest, shortfall: Rule | None
    ) -> list[Challenge]:
        """There were none."""
        return []

    def judged(self, entrant: Entrant, found: Significance) -> Scorecard:
        """Today's scorecard, with that release's intervals, power and recent edge."""
        card, decisions = super().judged(entrant, found), entrant.groups[0].decisions
        recent = decisions.part(decisions.dates > decisions.dates[-1] - _FIVE_YEARS)
        recent_edge, baseline = recent.score(card.caller).edge, _first_score(decisions, "baseline")
        rule = "faded" if card.rule == "win" and recent_edge < card.edge / 2 else card.rule
        smallest = _first_detectable(decisions, WIN_LEVEL / self.tests)
        return replace(
            card,
            **vars(_first_score(decisions, card.caller)),
            baseline=Errors(baseline.errors, baseline.error_rate, baseline.error_interval),
            detectable_edge=smallest if card.is_long_enough else None,
            recent_edge=recent_edge,
            rule=rule,
            verdict=VERDICTS[rule],
        )

    def block(self, name: str, decisions: Decisions) -> BlockScores:
        """Today's block, with that release's intervals and power."""
        return replace(
            super().block(name, decisions),
            detectable_edge=_first_detectable(decisions, WIN_LEVEL),
            scores={caller: _first_score(decisions, caller) for caller in decisions.calls},
        )

    def saved_figures(self, card: Scorecard) -> dict[str, Any]:
        """The saved calls do not say where the price stood still."""
        return super().saved_figures(card) | {"flats": None}
