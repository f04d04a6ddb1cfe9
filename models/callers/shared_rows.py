"""What every model that is fitted on all the assets' rows has in common.

Markets close at different hours, so a label that became known on a block's first date may have
come after another asset's decision. A fit therefore takes only the labels known before the
month in which the block starts, which also lets all the blocks of a month share it.

    Tokyo's label of    known on     for a New York block that starts on 2024-04-01
    2024-03-28          2024-03-29   trains
    2024-03-29          2024-04-01   does not
"""

from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from updown.data.arrays import DAY, Bools, Floats, Rows
from updown.data.errors import InputError
from updown.data.examples import Examples
from updown.models.calendar import Block
from updown.models.callers.fitted import Caller
from updown.models.fitting import Runner, usable_spread
from updown.models.market import Market
from updown.models.results import Check

# Fewer rows than this cannot give an asset its scale. Columns that compare assets need none.
LEAST_ROWS = 20
# The key by which a caller tells the ledger that its calls depend on the run's other assets.
ACROSS_ASSETS = "across assets"


class SharedModel(Protocol):
    """A model that has been fitted on the rows of all a run's markets."""

    @property
    def name(self) -> str:
        """What it is called in a saved run."""

    @property
    def caveats(self) -> list[Check]:
        """What its fits have to flag."""

    def on(self, market: Market) -> Caller:
        """Its caller on one market, which holds nothing of the others."""

    def newest_label(self, cutoff: np.datetime64) -> np.datetime64 | None:
        """When the last outcome became known that trained or chose the fit for this cutoff."""

    def is_same_on(self, rewritten: Iterable[Market], first: np.datetime64, run: Runner) -> bool:
        """Whether the fit for blocks that start on `first` stays when later rows are others."""


def common_columns(universe: Sequence[Examples], model: str) -> list[str]:
    """The features that every asset has, which are the only ones that can be shared."""
    names = [{column.name for column in examples.columns} for examples in universe]
    common = sorted(set.intersection(*names))
    if not common:
        raise InputError(
            f"The model {model} needs features that every asset has, and these assets have none "
            "in common. Give their columns the same names, or leave the model out."
        )
    return common


def cutoff_of(first: np.datetime64) -> np.datetime64:
    """The day before which a label must have been known to train a block that starts on `first`."""
    return np.datetime64(first.astype("datetime64[M]"), "D")


def stretch_cutoff(examples: Examples, stretch: Block) -> np.datetime64:
    """The cutoff of the fit that calls a stretch."""
    return cutoff_of(examples.dates[stretch.rows[0]])


def training_rows(market: Market, cutoff: np.datetime64) -> Rows:
    """The market's rows in the fit for a cutoff, under its own gap and cap. It may have none."""
    examples, calendar = market.examples, market.calendar
    known = examples.rows_known_by(cutoff - DAY)
    # A bar whose date is in doubt may have closed up to a period after it.
    in_doubt = any(note.code == "dates-in-doubt" for note in examples.notes)
    usable = known[: max(0, len(known) - calendar.gap - int(in_doubt))][-calendar.max_train_rows :]
    has_enough = len(usable) >= LEAST_ROWS or all(each.compares_assets for each in examples.columns)
    return usable if has_enough else usable[:0]


class SharedColumns:
    """One asset's values of the shared columns, as `x`.

    Each is scaled by the asset's own training rows, so that a calm asset and a wild one can share
    a fit. A column that `compares` assets is left as it is, since that would erase the comparison.
    """

    def __init__(self, examples: Examples, columns: Sequence[str]) -> None:
        numbers = {column.name: number for number, column in enumerate(examples.columns)}
        picked = [numbers[name] for name in columns]
        self.x: Floats = np.asfortranarray(examples.x[:, picked])
        self.compares: Bools = np.array([examples.columns[n].compares_assets for n in picked])

    def rows(self, rows: Rows) -> Floats:
        """The values on some rows, which are in order."""
        is_unbroken = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        return self.x[rows[0] : rows[-1] + 1] if is_unbroken else self.x[rows]

    def centred(self, rows: Rows) -> tuple[Floats, Floats]:
        """The mean of the values on some rows, and those values less their mean."""
        values = self.rows(rows)
        centre = values.sum(axis=0) / len(rows)
        return centre, values - centre

    def scaled(self, rows: Rows, training: Rows) -> Floats:
        """The values on `rows`, scaled by those on the `training` rows."""
        if self.compares.all():
            return self.rows(rows)
        centre, centred = self.centred(training)
        spread = usable_spread(
            centre, np.sqrt(np.einsum("rc,rc->c", centred, centred) / len(centred))
        )
        return np.where(self.compares, self.rows(rows), (self.rows(rows) - centre) / spread)
