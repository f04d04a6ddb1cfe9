"""What "up" means. Every label in updown comes from here."""

import numpy as np

from updown.data.arrays import Floats


def label_of(move: Floats) -> Floats:
    """1 for a move above zero, 0 for a fall or no move, and NaN while the move is unknown.

    >>> label_of(np.array([0.5, 0.0, -0.5, np.nan]))
    array([ 1.,  0.,  0., nan])
    """
    return np.where(np.isnan(move), np.nan, move > 0)
