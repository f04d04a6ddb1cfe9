"""One ridge classifier, fitted on every asset's rows.

Markets close at different hours, so a label that became known on a block's first date may have
come after another asset's decision. The fit therefore takes only the labels known before the
month in which the block starts, which also lets all the blocks of a month share it.

    Tokyo's label of    known on     for a New York block that starts on 2024-04-01
    2024-03-28          2024-03-29   trains
    2024-03-29          2024-04-01   does not
"""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from updown.data.arrays import DAY, Floats, Rows
from updown.data.errors import InputError
from updown.data.examples import Examples
from updown.data.identity import Identity
from updown.models.calendar import Block, Calendar
from updown.models.callers.fitted import Calls, Workings
from updown.models.fitting import SCORE_DECIMALS, standardiser
from updown.models.market import Market

SHARED = "shared"
# The middle of the ridge family's grid. Among so many rows it hardly matters, so it is not tuned.
PENALTY = 100.0
# Fewer rows than this cannot give an asset its scale.
LEAST_ROWS = 20
SHARED_IDENTITY: Identity = {"code": SHARED, "across assets": True}


@dataclass(frozen=True)
class SharedWeights:
    """One fit, and the `rows` behind it, whose newest label became known on `last_known_on`."""

    weights: Floats
    intercept: float
    rows: int
    last_known_on: np.datetime64 | None


def common_columns(universe: Sequence[Examples]) -> list[str]:
    """The features that every asset has, which are the only ones that can be shared."""
    names = [{column.name for column in examples.columns} for examples in universe]
    common = sorted(set.intersection(*names))
    if not common:
        raise InputError(
            f"The model {SHARED} needs features that every asset has, and these assets have none "
            "in common. Give their columns the same names, or take it out of use."
        )
    return common


def cutoff_of(examples: Examples, stretch: Block) -> np.datetime64:
    """The day before which a label must have been known to train this stretch's fit."""
    month = examples.dates[stretch.rows[0]].astype("datetime64[M]")
    return np.datetime64(month, "D")


def _features(examples: Examples, rows: Rows, columns: Sequence[str]) -> Floats:
    names = [column.name for column in examples.columns]
    return np.asarray(examples.x[rows][:, [names.index(name) for name in columns]])


def _training_rows(examples: Examples, cutoff: np.datetime64, calendar: Calendar) -> Rows:
    known = np.flatnonzero(examples.known_by(cutoff - DAY))
    # A bar whose date is in doubt may have closed up to a period after it.
    in_doubt = any(note.code == "dates-in-doubt" for note in examples.notes)
    usable = known[: max(0, len(known) - calendar.gap - int(in_doubt))]
    return usable[-calendar.max_train_rows :]


def fit_shared(
    markets: Iterable[Market], columns: Sequence[str], cutoff: np.datetime64
) -> SharedWeights:
    """Fit on what every asset had known before `cutoff`, holding one asset's rows at a time."""
    products, covariances = PENALTY * np.eye(len(columns)), np.zeros(len(columns))
    total, count, newest = 0.0, 0, []
    for market in markets:
        examples = market.examples
        rows = _training_rows(examples, cutoff, market.calendar)
        if len(rows) < LEAST_ROWS:
            continue
        x, target = _features(examples, rows, columns), 2 * examples.label[rows] - 1
        centre, spread = standardiser(x)
        standard = (x - centre) / spread
        products += standard.T @ standard
        covariances += standard.T @ target
        total, count = total + target.sum(), count + len(rows)
        newest.append(examples.known_on[rows].max())
    weights = np.asarray(np.linalg.solve(products, covariances), dtype=float)
    return SharedWeights(weights, total / max(1, count), count, max(newest, default=None))


def margins(
    fit: SharedWeights, examples: Examples, stretch: Block, columns: Sequence[str]
) -> Floats:
    """A fit's scores on one asset's stretch, scaled by that asset's own training rows."""
    centre, spread = standardiser(_features(examples, stretch.window.rows, columns))
    standard = (_features(examples, stretch.rows, columns) - centre) / spread
    scores = (standard * fit.weights).sum(axis=1) + fit.intercept
    return np.asarray(scores.round(SCORE_DECIMALS) + 0.0)


class SharedFit:
    """The caller. Each market's own gap and cap on training rows apply to its rows."""

    name = SHARED

    def __init__(self, markets: Sequence[Market]) -> None:
        self.markets = markets
        self.columns = common_columns([market.examples for market in markets])
        self._fits: dict[np.datetime64, SharedWeights] = {}
        self._lock = threading.Lock()

    def __getstate__(self) -> dict[str, object]:
        """A copy for a cluster's worker has the fits made so far, and no asset's rows."""
        with self._lock:
            return {"columns": self.columns, "_fits": dict(self._fits)}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    @property
    def identity(self) -> Identity:
        """It has no settings, but another set of assets makes it another model."""
        return SHARED_IDENTITY

    def fit_for(self, examples: Examples, stretch: Block) -> SharedWeights:
        """The fit that calls one asset's stretch. Each is made once, whichever thread asks."""
        cutoff = cutoff_of(examples, stretch)
        with self._lock:
            if cutoff not in self._fits:
                self._fits[cutoff] = fit_shared(self.markets, self.columns, cutoff)
            return self._fits[cutoff]

    def calls(self, workings: Workings) -> Calls:
        """The margin on each row. Above zero is up."""
        examples = workings.examples
        scores = np.concatenate(
            [
                margins(self.fit_for(examples, stretch), examples, stretch, self.columns)
                for stretch in workings.stretches
            ]
        )
        return Calls(workings.rows, scores, scores > 0)
