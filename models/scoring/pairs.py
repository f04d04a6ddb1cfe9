"""Each pair of callers, on the decisions that both made. These records are saved."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from updown.data.arrays import Bools, any_of
from updown.models.results import Interval
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.pooling import pooled_span
from updown.models.scoring.scorecard import MIN_INDEPENDENT_DECISIONS, Scorecard, ranked
from updown.models.scoring.statistics import even_dates, mean_of

# Only so many of the leading callers are paired.
MOST_PAIRED = 12
# A caller's decisions, by asset.
Record = dict[str, Decisions]


@dataclass(frozen=True)
class Pair:
    """Two callers' errors on the `decisions` that they share. `first` ranks above `second`.

    `interval` is that of the first's lead. All of a run's intervals hold together 95 times in 100.
    It is None if too few of the decisions are free of overlap.
    """

    first: str
    second: str
    decisions: int
    first_errors: int
    second_errors: int
    interval: Interval | None

    @property
    def ahead(self) -> str | None:
        """The one who is clearly ahead, if either is."""
        if self.interval is None or self.interval[0] <= 0 <= self.interval[1]:
            return None
        return self.first if self.interval[0] > 0 else self.second


def _shared(
    first: str, second: str, records: dict[str, Record]
) -> Iterator[tuple[Decisions, Bools]]:
    """On each asset, the first's part of the shared decisions, and where the second was wrong."""
    for asset in sorted(records[first].keys() & records[second].keys()):
        one, other = records[first][asset], records[second][asset]
        if one is not other:
            one, other = (
                a.part(np.isin(a.dates, b.dates)) for a, b in ((one, other), (other, one))
            )
        if len(one.dates):
            yield one, other.wrong(second)


def _pair(first: str, second: str, records: dict[str, Record], pairs: int) -> Pair:
    shared = list(_shared(first, second, records))
    if not shared:
        return Pair(first, second, 0, 0, 0, None)
    parts = [part for part, _ in shared]
    dates = any_of([part.dates for part in parts])
    calls, own, theirs = np.zeros((3, len(dates)))
    for part, wrong in shared:
        rows = np.searchsorted(dates, part.dates)
        calls[rows] += 1
        own[rows] += part.wrong(first)
        theirs[rows] += wrong
    span, interval = pooled_span(parts, dates), None
    if even_dates(calls, span) / span >= MIN_INDEPENDENT_DECISIONS:
        lead = mean_of(theirs - own, span, calls)
        reach = lead.reach_at(1 - 0.025 / pairs)
        interval = max(-1.0, lead.value - reach), min(1.0, lead.value + reach)
    return Pair(first, second, int(calls.sum()), int(own.sum()), int(theirs.sum()), interval)


def pairs_of(cards: Iterable[Scorecard], groups: Sequence[CallerGroup]) -> list[Pair]:
    """Every pair of the leading callers, over all of the `groups`. The leader's come first."""
    names = [card.caller for card in ranked(cards)[:MOST_PAIRED]]
    records = {
        name: {group.asset: group.decisions for group in groups if name in group.decisions.calls}
        for name in names
    }
    both = list(combinations(names, 2))
    return [_pair(first, second, records, len(both)) for first, second in both]
