"""One ridge classifier, fitted on every asset's rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Floats
from updown.data.identity import Identity
from updown.models.callers.fitted import Calls, Workings
from updown.models.callers.shared_rows import (
    ACROSS_ASSETS,
    SharedColumns,
    common_columns,
    cutoff_of,
    stretch_cutoff,
    training_rows,
)
from updown.models.fitting import SCORE_DECIMALS, Runner, usable_spread
from updown.models.market import Market
from updown.models.results import Check

SHARED = "shared"
# The middle of the ridge family's grid. Among so many rows it hardly matters, so it is not tuned.
PENALTY = 100.0
# It has no settings, but another set of assets makes it another model.
SHARED_IDENTITY: Identity = {"code": SHARED, ACROSS_ASSETS: True}


@dataclass(frozen=True)
class SharedWeights:
    """One fit, and the `rows` behind it, whose newest label became known on `last_known_on`."""

    weights: Floats
    intercept: float
    rows: int
    last_known_on: np.datetime64 | None


class _Sums:
    """All that a ridge needs of the rows that it has been given, one asset at a time."""

    def __init__(self, width: int) -> None:
        self.products, self.covariances = np.zeros((width, width)), np.zeros(width)
        self.mean, self.total, self.count = np.zeros(width), 0.0, 0
        self.compares = np.zeros(width, bool)
        self.newest: np.datetime64 | None = None

    def add(self, market: Market, own: SharedColumns, cutoff: np.datetime64) -> None:
        """Take in a market's training rows, by the update of Chan, Golub and LeVeque (1979)."""
        rows = training_rows(market, cutoff)
        if not (size := len(rows)):
            return
        (centre, centred), target = own.centred(rows), 2 * market.examples.label[rows] - 1
        products, total = centred.T @ centred, target.sum()
        spread = usable_spread(centre, np.sqrt(products.diagonal() / size))
        spread[own.compares] = 1
        shift, share = centre * own.compares - self.mean, size / (self.count + size)
        self.products += products / spread / spread[:, None]
        self.products += self.count * share * shift * shift[:, None]
        self.covariances += target @ centred / spread
        self.covariances += shift * (total * (1 - share) - self.total * share)
        self.mean += share * shift
        self.total, self.count, self.compares = self.total + total, self.count + size, own.compares
        newest = market.examples.last_known_on(rows)
        self.newest = newest if self.newest is None else max(self.newest, newest)

    def solved(self) -> SharedWeights:
        """The columns that compare assets are penalised as if they were scaled over all rows."""
        count = max(1, self.count)
        spread = usable_spread(self.mean, np.sqrt(self.products.diagonal() / count))
        penalty = PENALTY * np.diag(np.where(self.compares, spread, 1) ** 2)
        weights = np.asarray(np.linalg.solve(self.products + penalty, self.covariances), float)
        intercept = self.total / count - float(weights @ self.mean)
        return SharedWeights(weights, intercept, self.count, self.newest)


def fit_shared(
    markets: Iterable[Market], columns: Sequence[str], cutoffs: Iterable[np.datetime64]
) -> dict[np.datetime64, SharedWeights]:
    """For each cutoff, a fit on what every asset had known before it."""
    sums = {cutoff: _Sums(len(columns)) for cutoff in cutoffs}
    for market in markets:
        own = SharedColumns(market.examples, columns)
        for cutoff, each in sums.items():
            each.add(market, own, cutoff)
    return {cutoff: each.solved() for cutoff, each in sums.items()}


@dataclass(frozen=True)
class SharedRidge:
    """The `fits` by their cutoffs. They hold no asset's rows, so it is its own caller."""

    columns: Sequence[str]
    fits: Mapping[np.datetime64, SharedWeights]

    @classmethod
    def fitted_on(cls, markets: Sequence[Market]) -> "SharedRidge":
        """The model, with a fit for every stretch of these markets."""
        columns = common_columns([market.examples for market in markets], SHARED)
        cutoffs = {stretch_cutoff(m.examples, each) for m in markets for each in m.stretches}
        return cls(columns, fit_shared(markets, columns, cutoffs))

    @property
    def name(self) -> str:
        """What it is called in a saved run."""
        return SHARED

    @property
    def identity(self) -> Identity:
        """What tells it from another caller in the ledger."""
        return SHARED_IDENTITY

    @property
    def caveats(self) -> list[Check]:
        """A ridge always has its one solution."""
        return []

    def on(self, market: Market) -> "SharedRidge":
        """The same fits call every market."""
        return self

    def calls(self, workings: Workings) -> Calls:
        """The margin on each row. Above zero is up."""
        own, margins = SharedColumns(workings.examples, self.columns), []
        for stretch in workings.stretches:
            fit = self.fits[stretch_cutoff(workings.examples, stretch)]
            x = own.scaled(stretch.rows, stretch.window.rows)
            margins.append((x * fit.weights).sum(axis=1) + fit.intercept)
        scores = np.concatenate(margins).round(SCORE_DECIMALS) + 0.0
        return Calls(workings.rows, scores, scores > 0)

    def newest_label(self, cutoff: np.datetime64) -> np.datetime64 | None:
        """When the last outcome became known that trained the fit for this cutoff."""
        return self.fits[cutoff].last_known_on

    def is_same_on(self, rewritten: Iterable[Market], first: np.datetime64, run: Runner) -> bool:
        """Whether the weights for blocks that start on `first` stay when later rows are others."""
        cutoff = cutoff_of(first)
        used, again = self.fits[cutoff], fit_shared(rewritten, self.columns, [cutoff])[cutoff]
        before, after = (np.r_[fit.weights, fit.intercept] for fit in (used, again))
        return bool(np.allclose(before, after, rtol=1e-9, atol=1e-12))
