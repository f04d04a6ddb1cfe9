"""Many assets' contests as one: on each date, the mean over the assets that were called on it.

The usual test then runs along the dates, so assets that move together count for less.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from updown.data.arrays import Days, Floats
from updown.models.scoring.contest import Contest, Entrants, contest_of
from updown.models.scoring.decisions import Decisions

OWN_DIRECTION = "own direction"
_SHORTEST_RUN = 20


class DateMeans:
    """Means over assets on each of `dates`, gathered one asset at a time to keep memory flat."""

    def __init__(self, dates: Days) -> None:
        self.dates = dates
        self.assets = np.zeros(len(dates))
        self._sums: dict[str, Floats] = {}

    def add(self, dates: Days, columns: dict[str, Floats]) -> None:
        """Take in one asset's values on its own `dates`."""
        rows = np.searchsorted(self.dates, dates)
        self.assets[rows] += 1
        for name, values in columns.items():
            self._sums.setdefault(name, np.zeros(len(self.dates)))[rows] += values

    def means(self) -> dict[str, Floats]:
        """Each column's mean on each date."""
        return {name: sums / self.assets for name, sums in self._sums.items()}


def all_dates(parts: Sequence[Decisions]) -> Days:
    """The dates on which any of the assets has a decision."""
    dates: Days = np.array([], dtype="datetime64[D]")
    return reduce(np.union1d, (part.dates for part in parts), dates)


def pooled_span(parts: Sequence[Decisions], dates: Days) -> int:
    """How many of the pooled `dates` the longest label usually covers."""
    spans = [1]
    for part in parts:
        rows = np.searchsorted(dates, part.dates)
        covered = rows[part.span :] - rows[: -part.span]
        spans.append(int(np.median(covered)) if len(covered) else part.span)
    return max(spans)


def _own_direction_errors(decisions: Decisions) -> Floats:
    """The errors of calling the asset's own usual direction during the test.

    Where some assets rise and others fall, neither constant call does well over all of them,
    though one does on each. Runs of dates take turns, and each is called from the other turn's
    outcomes, so that hindsight gives this rival nothing on an even market.
    """
    actual, run = decisions.actual, max(_SHORTEST_RUN, 4 * decisions.span)
    is_odd = np.arange(len(actual)) // run % 2 == 1
    up_in_even, up_in_odd = (2 * actual[turn].sum() >= turn.sum() for turn in (~is_odd, is_odd))
    return np.asarray(actual != np.where(is_odd, up_in_even, up_in_odd), dtype=float)


def _pool(groups: Sequence[Entrants], model: str) -> Contest:
    parts = [group.decisions for group in groups]
    dates = all_dates(parts)
    is_challenged = all(group.last_bar for group in groups)
    is_refitted = any(group.last_bar and model in group.last_bar.withheld for group in groups)
    own, rivals, rules = DateMeans(dates), DateMeans(dates), DateMeans(dates)
    for group in groups:
        one = contest_of(group, model)
        withheld = one.wrong if one.withheld is None else one.withheld
        own.add(one.dates, {"wrong": one.wrong, "withheld": withheld})
        rivals.add(one.dates, one.rivals | {OWN_DIRECTION: _own_direction_errors(group.decisions)})
        rules.add(one.dates, one.last_bar_rules)
    errors = own.means()
    return Contest(
        dates,
        pooled_span(parts, dates),
        errors["wrong"],
        rivals.means(),
        last_bar_rules=rules.means() if is_challenged else {},
        withheld=errors["withheld"] if is_refitted else None,
    )


def pooled_contest(groups: Sequence[Entrants], model: str) -> Contest:
    """The contest of one model over the `groups`, which must all hold it."""
    contest = _pool(groups, model)
    if not any(group.has_flats for group in groups):
        return contest
    return replace(contest, on_moves=_pool([group.where_it_moved() for group in groups], model))
