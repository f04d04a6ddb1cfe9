"""One caller's errors beside its rivals', date by date: all that a verdict is made from."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from updown.data.arrays import Bools, Days, Floats, Rows
from updown.models.checks.input_checks import PRICE_FLAGS
from updown.models.score_table import Choices
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.scorecard import MIN_INDEPENDENT_DECISIONS, WIN_LEVEL, Score
from updown.models.scoring.statistics import SPANS_PER_TERM, Mean, even_dates, mean_of, score_of

# It ends the name of calls that are up wherever a rise was thought likelier than it usually is.
LEANING = ", leaning"


@dataclass(frozen=True)
class LiveCalls:
    """`which` of a group's decisions nobody could have tuned to. Each covers `span` of them."""

    which: Bools
    span: int


@dataclass(frozen=True)
class ChallengeCalls:
    """What the challenges need, on the same decisions as a winner's.

    `rules` holds each challenge's columns, named as in "last-bar/same". `withheld` holds each
    winning model's calls when refitted without the last bar, if it reads that bar.
    """

    rules: dict[str, Bools] = field(default_factory=dict)
    withheld: dict[str, Bools] = field(default_factory=dict)

    def of(self, challenge: str) -> dict[str, Bools]:
        """The columns of one challenge."""
        names = (name for name in self.rules if name.startswith(f"{challenge}/"))
        return {name.removeprefix(f"{challenge}/"): self.rules[name] for name in names}

    def part(self, which: Bools | Rows) -> "ChallengeCalls":
        """Only the calls that `which` marks or numbers."""
        return ChallengeCalls(
            {name: calls[which] for name, calls in self.rules.items()},
            {name: calls[which] for name, calls in self.withheld.items()},
        )


@dataclass(frozen=True)
class CallerGroup:
    """The callers who called the same dates of one asset, with all that bears on their verdicts.

    An asset's fitted models are one group, and each outside caller is another. `flags` are the
    codes that bear on them. `vouched` names the study's statements that can clear a challenge.
    `challenge_calls` are needed only once one of them has won. `claimed` is the accuracy that is
    claimed for an outside caller. A refit keeps the models' `choices`, if it is given them.
    """

    asset: str
    decisions: Decisions
    flags: Collection[str] = ()
    vouched: Collection[str] = ()
    challenge_calls: ChallengeCalls = field(default_factory=ChallengeCalls)
    is_outside: bool = False
    live: LiveCalls | None = None
    claimed: float | None = None
    spared: Collection[tuple[str, str]] = ()
    choices: Choices | None = None

    def flags_on(self, caller: str) -> set[str]:
        """The codes that bear on one caller. `spared` pairs a code with one that it does not."""
        return {code for code in self.flags if (code, caller) not in self.spared}

    @property
    def has_flats(self) -> bool:
        """Whether the price stood still on any decision."""
        return self.decisions.moved is not None and not self.decisions.moved.all()

    def part(self, which: Bools) -> "CallerGroup":
        """The same with only the decisions that `which` marks."""
        decisions, calls = self.decisions.part(which), self.challenge_calls.part(which)
        return replace(self, decisions=decisions, challenge_calls=calls, live=None)

    def calls_without_last_bar(self, caller: str) -> Bools:
        """A winner's refitted calls, or its own if it needed no refit."""
        return self.challenge_calls.withheld.get(caller, self.decisions.calls[caller])

    def as_leaning(self, caller: str) -> "CallerGroup":
        """The same, had the caller called up just where it leaned up."""
        decisions, rules = self.decisions, self.challenge_calls
        refitted = rules.withheld.get(caller + LEANING, rules.withheld.get(caller))
        calls = decisions.calls | {caller: decisions.leans_of(caller) > 0}
        return replace(
            self,
            decisions=replace(decisions, calls=calls),
            challenge_calls=replace(rules, withheld={} if refitted is None else {caller: refitted}),
        )

    def where_it_moved(self) -> "CallerGroup":
        """The same without the decisions on which the price stood still."""
        moved = self.decisions.moved
        return self if moved is None or moved.all() else self.part(moved)

    def live_part(self) -> "CallerGroup | None":
        """The live decisions alone. No doubt is left about when such outside calls were made."""
        if self.live is None or not self.live.which.any():
            return None
        part = self.part(self.live.which)
        flags = PRICE_FLAGS.intersection(self.flags) if self.is_outside else self.flags
        decisions = replace(part.decisions, span=self.live.span)
        return replace(part, decisions=decisions, flags=flags, claimed=None)


@dataclass(frozen=True)
class Contest:
    """On each date so many `calls` were made, and each other array counts the wrong ones.

    `rivals` starts with the baseline. `on_moves` is the same contest without the decisions on
    which the price stood still, if there were any. A win needs an adjusted p below `level`.
    """

    level: ClassVar[float] = WIN_LEVEL
    fewest_spans: ClassVar[int] = MIN_INDEPENDENT_DECISIONS
    spans_per_term: ClassVar[int] = SPANS_PER_TERM

    dates: Days
    span: int
    calls: Floats
    wrong: Floats
    rivals: dict[str, Floats]
    on_moves: "Contest | None" = None

    @property
    def independent(self) -> float:
        """How many equally busy dates that do not overlap would be worth as much."""
        return even_dates(self.calls, self.span) / self.span

    @property
    def is_long_enough(self) -> bool:
        """Whether a win is possible."""
        return self.independent >= self.fewest_spans and self.count() >= MIN_INDEPENDENT_DECISIONS

    @property
    def least_lead(self) -> float:
        """How much more often the strongest rival was wrong than the caller."""
        fewest = min(float((rival - self.wrong).sum()) for rival in self.rivals.values())
        return fewest / float(self.calls.sum())

    def count(self, which: Bools | slice = slice(None)) -> int:
        """The number of decisions, on all dates or on those that `which` picks."""
        return int(self.calls[which].sum())

    def score(self, wrong: Floats, which: Bools | slice = slice(None)) -> Score:
        """The score of whoever made these errors: the caller, or one of its rivals."""
        return score_of(wrong[which], self.rivals["baseline"][which], self.span, self.calls[which])

    def lead_over(self, rival: Floats, which: Bools | slice = slice(None)) -> Mean:
        """How much more often a rival with these errors was wrong than the caller."""
        return mean_of(
            (rival - self.wrong)[which], self.span, self.calls[which], self.spans_per_term
        )

    def edge(self, which: Bools | slice = slice(None)) -> Mean:
        """The caller's edge over the baseline."""
        return self.lead_over(self.rivals["baseline"], which)

    def edge_of(self, wrong: Floats) -> float:
        """The edge over the baseline of another caller with these errors."""
        return float((self.rivals["baseline"] - wrong).sum() / self.calls.sum())

    def p_value(self) -> float:
        """The largest of the p-values against each rival."""
        if not len(self.dates):
            return 1.0
        return max(self.lead_over(rival).p_value for rival in self.rivals.values())


def contest_of(group: CallerGroup, caller: str) -> Contest:
    """A caller against the baseline, "always up" and "always down", on one asset."""
    decisions = group.decisions

    def errors(calls: Bools | bool) -> Floats:
        return np.asarray(decisions.actual != calls, dtype=float)

    return Contest(
        decisions.dates,
        decisions.span,
        np.ones(len(decisions.dates)),
        errors(decisions.calls[caller]),
        {
            "baseline": errors(decisions.calls["baseline"]),
            "always up": errors(True),
            "always down": errors(False),
        },
        on_moves=contest_of(group.where_it_moved(), caller) if group.has_flats else None,
    )
