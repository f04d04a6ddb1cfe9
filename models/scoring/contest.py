"""One model's errors beside its rivals', date by date: all that a verdict is made from."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from updown.data.arrays import Bools, Days, Floats
from updown.models.scoring.decisions import MIN_INDEPENDENT_DECISIONS, Decisions
from updown.models.scoring.last_bar import LastBarCalls
from updown.models.scoring.statistics import Mean, edge_over


@dataclass(frozen=True)
class Entrants:
    """The models that called the same dates of one asset, with all that bears on their verdicts.

    `flags` are the asset's flag codes. `last_bar` is needed only once a model has won.
    """

    asset: str
    decisions: Decisions
    flags: Collection[str] = ()
    closes_checked: bool = False
    last_bar: LastBarCalls | None = None

    @property
    def has_flats(self) -> bool:
        """Whether the price stood still on any decision."""
        return self.decisions.moved is not None and not self.decisions.moved.all()

    def where_it_moved(self) -> "Entrants":
        """The same without the decisions on which the price stood still."""
        moved = self.decisions.moved
        if moved is None:
            return self
        last_bar = self.last_bar.part(moved) if self.last_bar else None
        return replace(self, decisions=self.decisions.part(moved), last_bar=last_bar)


@dataclass(frozen=True)
class Contest:
    """Each array is the share of calls that were wrong on a date: 0 or 1 for a single asset.

    `rivals` starts with the baseline. `on_moves` is the same contest without the decisions on
    which the price stood still, if there were any. `last_bar_rules` and `withheld` are the
    errors of the `LastBarCalls`.
    """

    dates: Days
    span: int
    wrong: Floats
    rivals: dict[str, Floats]
    on_moves: "Contest | None" = None
    last_bar_rules: dict[str, Floats] = field(default_factory=dict)
    withheld: Floats | None = None

    @property
    def is_long_enough(self) -> bool:
        """Whether enough dates are free of overlap for a win to be possible."""
        return len(self.dates) / self.span >= MIN_INDEPENDENT_DECISIONS

    def edge(self, which: Bools | slice = slice(None)) -> Mean:
        """The model's edge over the baseline, on all dates or on those that `which` picks."""
        return edge_over(self.rivals["baseline"][which], self.wrong[which], self.span)

    def edge_of(self, wrong: Floats) -> float:
        """The edge over the baseline of another caller with these errors."""
        return float((self.rivals["baseline"] - wrong).mean())

    def p_value(self) -> float:
        """The largest of the p-values against each rival."""
        if not len(self.dates):
            return 1.0
        rivals = self.rivals.values()
        return max(edge_over(rival, self.wrong, self.span).p_value for rival in rivals)


def contest_of(group: Entrants, model: str) -> Contest:
    """A model against the baseline, "always up" and "always down", on one asset."""
    decisions = group.decisions

    def errors(calls: Bools | bool) -> Floats:
        return np.asarray(decisions.actual != calls, dtype=float)

    challenge = group.last_bar or LastBarCalls({}, {})
    return Contest(
        decisions.dates,
        decisions.span,
        errors(decisions.calls[model]),
        {
            "baseline": errors(decisions.calls["baseline"]),
            "always up": errors(True),
            "always down": errors(False),
        },
        on_moves=contest_of(group.where_it_moved(), model) if group.has_flats else None,
        last_bar_rules={name: errors(calls) for name, calls in challenge.rules.items()},
        withheld=errors(challenge.withheld[model]) if model in challenge.withheld else None,
    )
