"""The moves of an asset, against which the timing probe holds a column."""

from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Floats, days
from updown.data.assets import Asset
from updown.data.examples import Examples
from updown.data.price_features import lagged, ratio

# A table's column is taken for the asset's own price or return if it gives this many labels.
LABELS_MATCHED = 0.97


@dataclass(frozen=True)
class Moves:
    """For each row, the `last` move that was known on its date and the `next`, which was not.

    An unknown move is zero. Where they are `only_directions`, moves are 1 or -1, and each covers
    `span` rows.

    date        close  last   next
    2024-01-02  100    0      0.02
    2024-01-03  102    0.02   -0.5
    2024-01-04  51     -0.5   0
    """

    last: Floats
    next: Floats
    close: Floats | None = None
    only_directions: bool = False
    span: int = 1


def moves_of_returns(returns: Floats, close: Floats | None = None) -> Moves:
    """The moves of an asset whose return up to each row is given."""
    known = np.nan_to_num(returns)
    return Moves(known, np.r_[known[1:], 0.0], close)


def moves_of_closes(close: Floats) -> Moves:
    """The moves of an asset whose close on each row is given; in points if it reaches zero."""
    before = lagged(close, 1)
    if close.min() <= 0:
        return moves_of_returns(close - before)
    return moves_of_returns(ratio(close - before, before), close)


def moves_to_probe(asset: Asset, examples: Examples) -> list[Moves]:
    """Each record of what happened that there is, on the rows of `examples`.

    Prices give the asset's returns, and those of its target where they differ, as against a
    benchmark. A table gives its labels, and the returns behind them if a column holds those.
    """
    if "close" not in asset.prices:
        last, next_ = np.nan_to_num([examples.last_move, 2 * examples.label - 1])
        labels = Moves(last, next_, only_directions=True, span=examples.span)
        return [labels, *_moves_behind_labels(examples)]
    rows = np.searchsorted(days(asset.prices.index), examples.dates, side="right") - 1
    own = moves_of_closes(asset.prices["close"].to_numpy()[rows])
    target = moves_of_returns(examples.last_move)
    is_the_same = np.array_equal(np.sign(own.last[1:]), np.sign(target.last[1:]))
    return [own] if is_the_same else [own, target]


def _moves_behind_labels(examples: Examples) -> list[Moves]:
    """The moves of the first column whose later values say which labels are up."""
    span = examples.span
    label = examples.label[:-span]
    known = ~np.isnan(label)

    def gives_labels(level: Floats) -> bool:
        rose = level[span:] > level[:-span]
        return bool(np.mean(rose[known] == label[known]) >= LABELS_MATCHED)

    if len(np.unique(label[known])) < 2:
        return []
    for column in examples.x.T:
        if gives_labels(column):
            return [moves_of_closes(column)]
        if gives_labels(np.cumsum(column)):
            return [moves_of_returns(column)]
    return []
