"""The timing probe for a column that changes only now and then, such as a monthly series.

Dated at its period's start, such a value holds the whole period's move, but little of any one
row's. So it is held against the moves from one release to the next.

    date        column  close
    2024-01-01  104     100     January's average, which no one knew yet
    2024-01-31  104     108
    2024-02-01  109     107     the next release
"""

import numpy as np

from updown.data.arrays import Floats, Rows
from updown.models.checks.leaks.moves import Moves
from updown.models.checks.leaks.timing_probe import ERRORS, ERRORS_IN_A_PART, exceeds
from updown.models.checks.leaks.windows import SearchedRows

SHORTEST_STEP = 3
FEWEST_RELEASES = 24
# What a very strong true signal foretells of one row's move. It adds up over a period's rows,
# but none is believed to foretell more than half of a whole period's move.
TRUE_SHARE_OF_A_ROW, MOST_TRUE_SHARE = 0.12, 0.50


def period_share(columns: Floats, moves: Moves, window: SearchedRows) -> Floats:
    """For each column, the share that the coming period explains if it is a leak's, else 0."""
    found, rows = np.zeros(columns.shape[1]), window.rows
    values, path = columns[rows], np.cumsum(moves.last[rows])
    errors = ERRORS_IN_A_PART if window.is_part else ERRORS
    changed = values[1:] != values[:-1]
    counts = changed.sum(axis=0)
    is_slow = (counts >= FEWEST_RELEASES) & (counts * SHORTEST_STEP <= len(values))
    for number in np.flatnonzero(is_slow):
        releases = np.flatnonzero(changed[:, number]) + 1
        steps = np.diff(releases)
        step = float(np.median(steps))
        # A column that changes when the price does something, such as a running high, has no
        # periods: where its next change falls depends on the moves themselves.
        if step < SHORTEST_STEP or np.quantile(np.abs(steps - step), 0.8) > max(1, step / 5):
            continue
        share = _share_at(releases, values[:, number], path)
        odds = step * TRUE_SHARE_OF_A_ROW / (1 - TRUE_SHARE_OF_A_ROW)
        true_share = min(MOST_TRUE_SHARE, odds / (1 + odds))
        if exceeds(np.array(share), true_share, errors / np.sqrt(len(releases))):
            found[number] = share
    return found


def _share_at(releases: Rows, column: Floats, path: Floats) -> float:
    """The share that the coming period explains of what earlier periods and values leave."""
    starts, stops = releases[:-1], releases[1:]
    area = np.cumsum(path)
    to_end = path[stops] - path[starts]
    to_average = (area[stops] - area[starts]) / (stops - starts) - path[starts]
    periods = np.column_stack([to_end, to_average, path[stops - 1] - path[stops]])
    value = column[starts]
    if (value > 0).all():
        value = np.log(value)
    earlier = np.column_stack(
        [np.ones(len(value) - 2), value[1:-1], value[:-2], periods[1:-1], periods[:-2, :2]]
    )
    before = _unexplained(value[2:], earlier)
    after = _unexplained(value[2:], np.column_stack([earlier, periods[2:]]))
    return 1 - after / before if before > 1e-12 * value.var() else 0.0


def _unexplained(values: Floats, terms: Floats) -> float:
    """The variance that least squares leaves, allowing for the number of terms."""
    left = values - terms @ np.linalg.lstsq(terms, values)[0]
    return float(left @ left / (len(values) - terms.shape[1]))
