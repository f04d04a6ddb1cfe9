"""From a run's decisions to its scorecards, by one path for every caller, scope and window."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np

from updown.models.calendar import BlockSize
from updown.models.callers.outside_caller import block_size_for
from updown.models.checks.input_checks import DOUBTS, LEAKS
from updown.models.results import Rule
from updown.models.scoring.contest import CallerGroup, Contest, contest_of
from updown.models.scoring.decisions import Decisions, smallest_win
from updown.models.scoring.description import move_sizes, score_block
from updown.models.scoring.information import Leaning, information_contest
from updown.models.scoring.outlook import outlook_of
from updown.models.scoring.pooling import independent_assets, pooled_blocks, pooled_contest
from updown.models.scoring.recency import last_year, later_half
from updown.models.scoring.scorecard import (
    BlockScores,
    Challenge,
    Errors,
    Information,
    Scorecard,
    Window,
    judge_claim,
)
from updown.models.scoring.verdict import (
    POOLED_DOUBTS,
    VERDICTS,
    Significance,
    challenges_to,
    deciding_rule,
    flat_closes,
    significances,
)
from updown.models.scoring.win import Win

# A win is carried by one asset if, without that asset, it keeps under half of its edge or is no
# longer significant even at this lenient level.
CARRIED_LEVEL = 0.05
# By the asset's name, or None for the pool, and then by caller.
Scorecards = dict[str | None, dict[str, Scorecard]]


@dataclass(frozen=True)
class Entrant:
    """One caller on one `asset` or, if that is None, on the pool. `groups` hold its decisions.

    The `question` is whether it beats the baseline, or whether it tells rises from falls.
    """

    caller: str
    asset: str | None
    groups: Sequence[CallerGroup]
    window: Window = "test"
    question: Literal["baseline", "information"] = "baseline"

    @property
    def key(self) -> object:
        """What tells it from another entrant. The challenges' calls do not."""
        return self.caller, self.asset, self.question, *(group.decisions for group in self.groups)

    def live_part(self) -> "Entrant | None":
        """The same over the live window, if any of its decisions lie there."""
        groups = [live for group in self.groups if (live := group.live_part())]
        return replace(self, groups=groups, window="live") if groups else None


@dataclass(frozen=True)
class Judge:
    """Today's rules. Each old format's are a subclass, in `study/old_formats`.

    Results on one asset are corrected as a family of `tests` tests, and pooled ones as one of
    `pooled_tests`. `pooled_doubts` are the codes of flags on the pool as a whole, and
    `block_sizes` are those of the run's assets.
    """

    # Whether a scorecard says more than the verdict: its information, last year and outlook.
    asks_more: ClassVar[bool] = True

    tests: int
    pooled_tests: int = 1
    pooled_doubts: Collection[str] = ()
    block_sizes: Sequence[BlockSize] = ()
    _found: dict[object, list[Significance]] = field(default_factory=dict, init=False, repr=False)
    _pools: dict[object, Contest] = field(default_factory=dict, init=False, repr=False)

    def scorecards(self, groups: Sequence[CallerGroup], has_pool: bool = False) -> Scorecards:
        """Every caller's scorecard on each of its assets and, if the run `has_pool`, on that."""
        cards: Scorecards = {}
        for family in self._families(groups, has_pool):
            for entrant, found in zip(family, self._tested(family), strict=True):
                name, scope = entrant.caller, cards.setdefault(entrant.asset, {})
                if entrant.question == "information":
                    information = self._information(entrant, found, scope[name])
                    scope[name] = replace(scope[name], information=information)
                elif entrant.window == "live":
                    scope[name] = replace(scope[name], live=self.judged(entrant, found))
                else:
                    scope[name] = self.judged(entrant, found)
        return cards

    def significant(self, groups: Sequence[CallerGroup], has_pool: bool = False) -> list[Entrant]:
        """Those who pass the test of either question, before any challenge."""
        return [
            entrant
            for family in self._families(groups, has_pool)
            for entrant, found in zip(family, self._tested(family), strict=True)
            if not found.shortfall
        ]

    def winners(
        self, groups: Sequence[CallerGroup], has_pool: bool = False
    ) -> set[tuple[str, str]]:
        """The pairs of asset and caller whose `challenge_calls` some result will need."""
        passed = self.significant(groups, has_pool)
        return {(group.asset, entrant.caller) for entrant in passed for group in entrant.groups}

    def _families(self, groups: Sequence[CallerGroup], has_pool: bool) -> list[list[Entrant]]:
        """Those that are corrected together. Those that give a scorecard come first."""
        alone = [Entrant(name, g.asset, [g]) for g in groups for name in g.decisions.callers]
        tests = [alone, self.pools(groups) if has_pool else []]
        second = [[replace(each, question="information") for each in family] for family in tests]
        return [*tests, *map(self.live_parts, tests), *(second if self.asks_more else [])]

    def _tested(self, family: Sequence[Entrant]) -> list[Significance]:
        if not family:
            return []
        # A run asks twice, before and after the challenges, and those change no decision.
        key = tuple(entrant.key for entrant in family)
        if key not in self._found:
            self._found[key] = significances(map(self.contest, family), self._tests_for(family[0]))
        return self._found[key]

    def _tests_for(self, entrant: Entrant) -> int:
        return self.pooled_tests if entrant.asset is None else self.tests

    def pools(self, groups: Sequence[CallerGroup]) -> list[Entrant]:
        """Every caller with all that it called: the fitted models, then the others by name."""
        holders: dict[str, list[CallerGroup]] = {}
        for group in sorted(groups, key=lambda group: group.asset):
            for name in group.decisions.callers:
                holders.setdefault(name, []).append(group)
        names = sorted(holders, key=lambda name: name if holders[name][0].is_outside else "")
        return [Entrant(name, None, holders[name]) for name in names]

    def live_parts(self, family: Sequence[Entrant]) -> list[Entrant]:
        """Those of a family who have a live record."""
        return [live for entrant in family if (live := entrant.live_part())]

    def contest(self, entrant: Entrant) -> Contest:
        """The entrant's errors beside its rivals'. A pool's take long to add up, and are kept."""
        if entrant.asset is not None:
            return _contest(entrant)
        if entrant.key not in self._pools:
            self._pools[entrant.key] = _contest(entrant)
        return self._pools[entrant.key]

    def counted(self, entrant: Entrant, contest: Contest) -> Scorecard:
        """The scorecard with its counts, intervals and power, but no verdict."""
        parts = [group.decisions for group in entrant.groups]
        baseline = contest.score(contest.rivals["baseline"])
        flats = [int((~part.moved).sum()) for part in parts if part.moved is not None]
        worth = independent_assets(entrant.groups, contest) if len(parts) > 1 else 1.0
        even_dates, tests = contest.independent * contest.span, self._tests_for(entrant)
        card = Scorecard(
            **vars(contest.score(contest.wrong)),
            caller=entrant.caller,
            asset=entrant.asset,
            window=entrant.window,
            is_outside=entrant.groups[0].is_outside,
            first=contest.dates[0].item(),
            last=contest.dates[-1].item(),
            dates=len(contest.dates),
            span=contest.span,
            independent=contest.independent,
            ups=sum(int(part.actual.sum()) for part in parts),
            flats=sum(flats) if flats else None,
            baseline=Errors(baseline.errors, baseline.error_rate, baseline.error_interval),
            detectable_edge=smallest_win(even_dates, contest.span, tests, worth),
            assets=len(parts),
            assets_ahead=sum(_calls_gained(g, entrant.caller) > 0 for g in entrant.groups),
            independent_assets=worth,
        )
        if (claimed := entrant.groups[0].claimed) is not None:
            card = replace(card, claim=judge_claim(card, claimed))
        if not self.asks_more or entrant.window == "live":
            return card
        second = self.contest(replace(entrant, question="information"))
        return replace(
            card,
            last_year=last_year(contest),
            outlook=outlook_of(card, contest, second, tests),
            moves=move_sizes(parts, entrant.caller),
        )

    def _decided(
        self, entrant: Entrant, contest: Contest | None, found: Significance
    ) -> tuple[Rule, list[str], list[Challenge]]:
        """The rule that decides either question, with the flags and challenges behind it.

        A result that meets no challenge needs no `contest`.
        """
        flags = self._flags(entrant, found)
        met = self.challenges(entrant, contest, found.shortfall) if contest else []
        vouched = set.intersection(*(set(group.vouched) for group in entrant.groups))
        return deciding_rule(found.shortfall, met, flags, vouched), flags, met

    def _information(self, entrant: Entrant, found: Significance, card: Scorecard) -> Information:
        """A challenge that makes the caller's win suspect makes this suspect too.

        A doubt about some assets is weighed anew, since the others may be informative without them.
        """
        is_plain_miss = found.shortfall not in (None, "flat-closes")
        rule, flags, met = self._decided(
            entrant, None if is_plain_miss else self.contest(entrant), found
        )
        if card.verdict == "suspect" and card.rule != "unvouched" and not found.shortfall:
            rule, flags = card.rule, card.flags
        name, parts = entrant.caller, [group.decisions for group in entrant.groups]
        after_up = np.concatenate([part.actual[part.leans_of(name) > 0] for part in parts])
        verdict = VERDICTS[rule]
        return Information(
            "informative" if verdict == "beats-baseline" else verdict,
            rule,
            found.p_value,
            found.p_worst,
            found.p_adjusted,
            flags,
            met,
            uses_scores=any(name in part.leans for part in parts),
            leaned_up=len(after_up),
            rose_after_up=int(after_up.sum()),
        )

    def judged(self, entrant: Entrant, found: Significance) -> Scorecard:
        """The whole scorecard, given what the test alone says."""
        contest = self.contest(entrant)
        card = self.counted(entrant, contest)
        rule, flags, met = self._decided(entrant, contest, found)
        recently = next((each for each in met if each.code == "recent"), None)
        if entrant.asset is None and entrant.window == "test":
            blocks = pooled_blocks(contest, entrant.caller, self.block_size(entrant, contest))
            card = replace(card, blocks=blocks)
        return replace(
            card,
            recent_edge=(recently or later_half(contest)).edge,
            p_value=found.p_value,
            p_worst=found.p_worst,
            p_adjusted=found.p_adjusted,
            verdict=VERDICTS[rule],
            rule=rule,
            flags=flags,
            challenges=met,
            carried_by=None if found.shortfall else self._carrier(entrant, card.edge),
        )

    def challenges(
        self, entrant: Entrant, contest: Contest, shortfall: Rule | None
    ) -> list[Challenge]:
        """The challenges that a win has to meet. Any other result has at most the one it lost."""
        if shortfall:
            return flat_closes(contest, holds=False) if shortfall == "flat-closes" else []

        def would_win(groups: Sequence[CallerGroup]) -> bool:
            return self.wins_alone(replace(entrant, groups=groups))

        if entrant.question == "information":
            leaning = [group.as_leaning(entrant.caller) for group in entrant.groups]
            return challenges_to(Leaning(entrant.caller, leaning, would_win), contest)
        return challenges_to(Win(entrant.caller, entrant.groups, would_win), contest)

    def block_size(self, entrant: Entrant, contest: Contest) -> str:
        """The period by which a pool is shown. Blocks of a number of rows give way to years."""
        if entrant.groups[0].is_outside:
            return block_size_for(contest.dates, contest.count())
        sizes = Counter(size for size in self.block_sizes if isinstance(size, str))
        return max(sorted(sizes), key=sizes.__getitem__, default="year")

    def block(self, name: str, decisions: Decisions) -> BlockScores:
        """The scores of one block of one asset."""
        return score_block(name, decisions)

    def saved_figures(self, card: Scorecard) -> dict[str, Any]:
        """Those of a scorecard's figures that were saved, and that its decisions give again."""
        return asdict(replace(card, newest=None, moves=None))

    def wins_alone(self, part: Entrant) -> bool:
        """Whether a part of a pool wins by itself, at the level that the whole is held to."""
        return not self._tested([part])[0].shortfall

    def _flags(self, entrant: Entrant, found: Significance) -> list[str]:
        """A doubt about some of a winner's assets is set aside if the others win without them."""
        codes = {code for group in entrant.groups for code in group.flags_on(entrant.caller)}
        clear = [group for group in entrant.groups if not DOUBTS & group.flags_on(entrant.caller)]
        could_be_cleared = bool(clear and codes & DOUBTS and not found.shortfall)
        if could_be_cleared and self.wins_alone(replace(entrant, groups=clear)):
            codes -= DOUBTS
        if entrant.asset is None and entrant.window == "test":
            codes.update(self.pooled_doubts)
        return sorted(codes & (POOLED_DOUBTS | LEAKS))

    def _carrier(self, entrant: Entrant, edge: float) -> str | None:
        if len(entrant.groups) == 1:
            return None
        strongest = max(entrant.groups, key=lambda group: _calls_gained(group, entrant.caller))
        others = [group for group in entrant.groups if group is not strongest]
        rest = self.contest(replace(entrant, groups=others))
        is_carried = rest.edge().value < edge / 2 or rest.p_value() >= CARRIED_LEVEL
        return strongest.asset if is_carried else None


def _contest(entrant: Entrant) -> Contest:
    groups, caller, is_pool = entrant.groups, entrant.caller, entrant.asset is None
    if entrant.question == "information":
        return information_contest(groups, caller, is_pool)
    return pooled_contest(groups, caller) if is_pool else contest_of(groups[0], caller)


def _calls_gained(group: CallerGroup, caller: str) -> int:
    return int(group.decisions.wrong("baseline").sum() - group.decisions.wrong(caller).sum())
