"""The timing probe: how much of a column is explained by moves that came after its date.

An honest column is made of the past, so later moves explain only as much of it as it truly
foretells, which in a market is little. A centred mean, a two-sided filter, an indicator computed
newest first and a series dated early are largely made of later moves.

This is Sims's regression on leads and lags, with a threshold of size in place of significance.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from updown.data.arrays import Bools, Floats
from updown.data.price_features import ratio
from updown.models.checks.leaks.moves import Moves
from updown.models.checks.leaks.windows import SearchedRows

FEWEST_ROWS = 60
# How many moves are looked at on each side: so many at most, and one for every so many rows.
NEAR_REACH, ROWS_PER_NEAR_MOVE = 60, 12
FAR_REACH, ROWS_PER_FAR_MOVE = 260, 8
OWN_LAGS = 4
# What still repeats itself from row to row is no news, and would match so many moves by chance.
ROWS_PER_PIECE_OF_NEWS = 10
# The least share that counts as a leak. Directions hold only two thirds of what returns do.
LEAK_SHARE, LEAK_SHARE_OF_DIRECTIONS = 0.30, 0.25
# What a very strong true signal can reach. A leak must exceed it by some standard errors.
TRUE_SHARE_OF_VALUE, TRUE_SHARE_OF_NEWS = 0.20, 0.14
# A column that explains the next direction, and little after it, is just a strong signal until it
# passes the share that goes with a leak's AUC.
TRUE_SHARE_OF_ONE_DIRECTION, LITTLE_AFTER_IT = 0.28, 0.12
ERRORS, ERRORS_IN_A_PART = 3.0, 4.5
# This share of the values at each end, and at least two, are drawn in to the next one.
OUTLIER_SHARE = 0.01
# What is left of a standardised column below this size is rounding, and says nothing.
ROUNDING = 1e-9


def later_share(columns: Floats, moves: Moves, window: SearchedRows) -> Floats:
    """For each column, the share that later moves explain if it is a leak's, and otherwise 0.

    The share is of what earlier moves leave unexplained. It is taken of the column's value and of
    its change, which noise and rounding hardly affect, and of its news: what its own earlier
    values leave unexplained too. News shows a filter that reads ahead however wide it is.
    """
    found, rows = np.zeros(columns.shape[1]), window.rows
    count = window.stop - window.start
    if count < FEWEST_ROWS:
        return found
    near = min(NEAR_REACH, count // ROWS_PER_NEAR_MOVE)
    far = min(FAR_REACH, count // ROWS_PER_FAR_MOVE)
    past = _past_basis(moves.last[rows], near)
    later = _tamed(moves.next[rows][near:])
    least = LEAK_SHARE_OF_DIRECTIONS if moves.only_directions else LEAK_SHARE
    errors = ERRORS_IN_A_PART if window.is_part else ERRORS
    for form in _forms(columns[rows], None if moves.close is None else moves.close[rows]):
        own = [form[near - lag : count - lag] for lag in range(OWN_LAGS + 1)]
        for unexplained, reach, true_share, fewest_readings in (
            (_without(own[0], past), near, TRUE_SHARE_OF_VALUE, 0),
            (_without(own[0] - own[1], past), near, TRUE_SHARE_OF_VALUE, 0),
            (
                _news(own, past, moves.last[rows][near - 1 :]),
                far,
                TRUE_SHARE_OF_NEWS,
                count / ROWS_PER_PIECE_OF_NEWS,
            ),
        ):
            is_real = unexplained.std(axis=0) > ROUNDING
            shares, readings = _explained(_tamed(unexplained * is_real), later, reach)
            share, error = shares.max(axis=0), errors / np.sqrt(readings)
            is_leak = (share >= least) & exceeds(share, true_share, error)
            is_leak &= readings >= fewest_readings
            if moves.only_directions:
                reads_further = share - shares[0] > LITTLE_AFTER_IT
                is_leak &= reads_further | exceeds(share, TRUE_SHARE_OF_ONE_DIRECTION, error)
            found = np.maximum(found, share * is_leak)
    return found


def exceeds(share: Floats, bound: float, error: Floats | float) -> Bools:
    """Whether an R², less `error` on Fisher's scale for correlations, is still above `bound`."""
    fisher = np.arctanh(np.sqrt(share.clip(0, 0.999)))
    return np.asarray(fisher - error > np.arctanh(np.sqrt(bound)))


def _forms(columns: Floats, close: Floats | None) -> Iterator[Floats]:
    """The columns as they are and, since some will be in units of price, over the close."""
    yield _standardised(columns)
    if close is not None:
        yield _standardised(ratio(columns, close[:, None]))


def _standardised(values: Floats) -> Floats:
    """With mean 0 and deviation 1. A column that is constant but for rounding becomes 0."""
    centred, size = values - values.mean(axis=0), np.abs(values).max(axis=0)
    spread = centred.std(axis=0)
    return np.asarray(centred / np.where(spread > ROUNDING * size, spread, np.inf))


def _tamed(values: Floats) -> Floats:
    """Standardised, with outliers drawn in so that one crash neither makes nor hides a pattern."""
    ordered, outliers = np.sort(values, axis=0), max(2, int(OUTLIER_SHARE * len(values)))
    return _standardised(values.clip(ordered[outliers], ordered[-1 - outliers]))


def _past_basis(last: Floats, reach: int) -> Floats:
    """Orthonormal columns that span a constant and the last `reach` moves, from row `reach` on."""
    recent = sliding_window_view(_standardised(last), reach)[1:]
    terms = np.column_stack([np.ones(len(recent)), recent, recent[:, -2:] ** 2])
    sizes, axes = np.linalg.eigh(terms.T @ terms)
    kept = sizes > ROUNDING * sizes[-1]
    return np.asarray(terms @ (axes[:, kept] / np.sqrt(sizes[kept])))


def _without(values: Floats, basis: Floats) -> Floats:
    return np.asarray(values - basis @ (basis.T @ values))


def _news(own: list[Floats], past: Floats, last: Floats) -> Floats:
    """What `past` and each column's earlier values leave of it. `last` starts one row early."""
    # A ratio to the price moves by its own size times the return, hence the two products.
    products = [own[1] * last[1:, None], own[2] * last[:-1, None]]
    news = _without(own[0], past)
    taken_out: list[Floats] = []
    for term in [*own[1:], *products]:
        direction = _without(term, past)
        for earlier in taken_out:
            direction -= earlier * np.einsum("rc,rc->c", earlier, direction)
        length = np.linalg.norm(direction, axis=0)
        direction /= np.where(length > ROUNDING, length, np.inf)
        news -= direction * np.einsum("rc,rc->c", direction, news)
        taken_out.append(direction)
    return news


def _explained(values: Floats, later: Floats, reach: int) -> tuple[Floats, Floats]:
    """Each standardised column's adjusted R² on the next 1, 2, ... `reach` moves, a row for each.

    Also how many independent readings each column gives, by Bartlett's formula.
    """
    rows = len(later)
    length = fft.next_fast_len(rows + reach, real=True)
    of_values = fft.rfft(values, length, axis=0)
    of_later = fft.rfft(later, length)[:, None]

    def correlations(first: np.ndarray, second: np.ndarray) -> Floats:
        return np.asarray(fft.irfft(first.conj() * second, length, axis=0)[:reach] / rows)

    apart = np.abs(np.subtract.outer(np.arange(reach), np.arange(reach)))
    among_moves = correlations(of_later, of_later)[apart, 0] + 1e-6 * np.eye(reach)
    each_move = np.linalg.solve(np.linalg.cholesky(among_moves), correlations(of_values, of_later))
    by_chance = np.arange(1, reach + 1)[:, None] / rows
    adjusted = (np.cumsum(each_move**2, axis=0) - by_chance) / (1 - by_chance)
    persistence = 1 + 2 * (correlations(of_values, of_values)[1:] ** 2).sum(axis=0)
    return adjusted.clip(0, 1), rows / persistence
