"""How often the assets that a caller scored highest, and lowest, on a date were up."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Days, Floats, any_of
from updown.data.cross_features import ranks_within_rows
from updown.data.universe import side_by_side

PARTS = 5
# One caller's dates, scores and outcomes on one asset. An outcome is NaN while it is unknown.
Scored = tuple[Days, Floats, Floats]


@dataclass(frozen=True)
class Fifths:
    """The decisions in the `top` and the `bottom` fifth of their date, and how many were up."""

    top: int
    top_up: int
    bottom: int
    bottom_up: int


def _fifths(assets: Sequence[Scored]) -> Fifths:
    """Equal scores share their places, so bare calls of up and down seldom reach either fifth."""
    own_dates, scores, outcomes = zip(*assets, strict=True)
    dates = any_of(own_dates)
    rows = [dates.searchsorted(each) for each in own_dates]
    ranks = ranks_within_rows(side_by_side(len(dates), rows, scores))
    ranks[np.isfinite(ranks).sum(axis=1) < PARTS] = np.nan
    up = side_by_side(len(dates), rows, outcomes)
    top, bottom = (up[part & ~np.isnan(up)] for part in (ranks > 1 - 1 / PARTS, ranks < 1 / PARTS))
    return Fifths(len(top), int(top.sum()), len(bottom), int(bottom.sum()))


def fifths_of(assets: Iterable[Mapping[str, Scored]]) -> dict[str, Fifths]:
    """From each asset's scores by caller, the fifths of every caller who has both."""
    callers: dict[str, list[Scored]] = {}
    for asset in assets:
        for name, scored in asset.items():
            callers.setdefault(name, []).append(scored)
    found = {name: _fifths(own) for name, own in callers.items()}
    return {name: each for name, each in found.items() if each.top and each.bottom}
