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
    """All that a ridge needs of the rows that it has been given, one asset at a time.

    Each array has one entry for each of the `cutoffs` along its first axis.
    """

    def __init__(self, columns: Sequence[str], cutoffs: Sequence[np.datetime64]) -> None:
        self.columns, self.cutoffs = columns, cutoffs
        fits, width = len(cutoffs), len(columns)
        self.products = np.zeros((fits, width, width))
        self.covariances, self.mean = np.zeros((2, fits, width))
        self.total, self.count = np.zeros((2, fits, 1))
        self.compares = np.zeros(width, bool)
        self.newest = np.full(fits, np.datetime64("NaT", "D"))

    def add(self, market: Market) -> None:
        """Take in a market's training rows, by the update of Chan, Golub and LeVeque (1979)."""
        own, target = SharedColumns(market.examples, self.columns), 2 * market.examples.label - 1
        products, newest = np.zeros_like(self.products), self.newest.copy()
        covariances, centre = np.zeros((2, *self.mean.shape))
        total, size = np.zeros((2, *self.count.shape))
        for fit, rows in enumerate(training_rows(market, cutoff) for cutoff in self.cutoffs):
            if len(rows):
                (centre[fit], centred), signs = own.centred(rows), target[rows]
                products[fit], covariances[fit] = centred.T @ centred, signs @ centred
                total[fit], size[fit] = signs.sum(), len(rows)
                newest[fit] = market.examples.last_known_on(rows)
        spread = np.where(own.compares, 1, _spread(centre, products, size))
        shift, share = centre * own.compares - self.mean, size / (self.count + size).clip(min=1)
        self.products += products / spread[:, None, :] / spread[:, :, None]
        self.products += (self.count * share * shift)[:, None, :] * shift[:, :, None]
        self.covariances += covariances / spread
        self.covariances += shift * (total * (1 - share) - self.total * share)
        self.mean += share * shift
        self.total, self.count, self.compares = self.total + total, self.count + size, own.compares
        self.newest = np.fmax(self.newest, newest)

    def solved(self, fit: int) -> SharedWeights:
        """The columns that compare assets are penalised as if they were scaled over all rows."""
        products, mean, count = self.products[fit], self.mean[fit], int(self.count[fit, 0])
        spread = np.where(self.compares, _spread(mean, products, self.count[fit]), 1)
        weights = np.linalg.solve(products + PENALTY * np.diag(spread**2), self.covariances[fit])
        intercept = float(self.total[fit, 0] / max(1, count) - weights @ mean)
        newest = self.newest[fit] if count else None
        return SharedWeights(np.asarray(weights, float), intercept, count, newest)


def _spread(centre: Floats, products: Floats, rows: Floats) -> Floats:
    squares = products.diagonal(axis1=-2, axis2=-1)
    return usable_spread(centre, np.sqrt(squares / rows.clip(min=1)))


def fit_shared(
    markets: Iterable[Market], columns: Sequence[str], cutoffs: Iterable[np.datetime64]
) -> dict[np.datetime64, SharedWeights]:
    """For each cutoff, a fit on what every asset had known before it."""
    sums = _Sums(columns, list(cutoffs))
    for market in markets:
        sums.add(market)
    return {cutoff: sums.solved(fit) for fit, cutoff in enumerate(sums.cutoffs)}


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
