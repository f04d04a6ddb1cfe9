"""The split check and the future audit for all that reads more assets than the one it calls."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product

import numpy as np
import pandas as pd

from updown.data.arrays import DAY, Floats
from updown.data.errors import CheckFailed
from updown.data.universe import Universe
from updown.models.callers.shared_rows import SharedModel, cutoff_of
from updown.models.checks.audit import check_examples
from updown.models.fitting import Runner, run_here
from updown.models.market import Market
from updown.models.results import Check

CODE = "across-assets"
PROBES = 3
SEED = 2


def _shuffled_up_and_down(values: Floats, generator: np.random.Generator) -> Floats:
    return values * generator.uniform(0.5, 2, values.shape) + generator.uniform(0, 1, values.shape)


def _check_split(model: SharedModel, first: np.datetime64) -> None:
    known = model.newest_label(cutoff_of(first))
    if known is not None and known >= first:
        raise CheckFailed(
            f"Split check: a block starts on {first}, but the model {model.name} uses an outcome "
            f"known on {known}."
        )


def _rebuilt(
    markets: Sequence[Market], rewritten: Universe, first: np.datetime64
) -> Iterator[Market]:
    """Each market from the rewritten data, once all that it knew before `first` is seen to stay.

    The features up to `first` are then put back, so that the calls on that date can be compared.
    """
    assets = {asset.name: asset for asset in rewritten.assets}
    for market in markets:
        used, again = market.examples, rewritten.examples_of(assets[market.asset.name])
        if row := int(used.dates.searchsorted(first)):
            check_examples(used, again, row - 1)
        if again.x.shape == used.x.shape:
            again.x[: row + 1] = used.x[: row + 1]
        yield replace(market, examples=again)


@dataclass(frozen=True)
class AcrossAudit:
    """The audit of some `markets` of a `universe`, and of the shared `models` fitted on them."""

    universe: Universe
    markets: Sequence[Market]
    models: Sequence[SharedModel]

    @cached_property
    def _firsts(self) -> list[np.datetime64]:
        """The first date of each test block, unless every asset stands alone."""
        markets = self.markets if self.models or self.universe.cross_sections else []
        return sorted(
            {m.examples.dates[s.rows[0]] for m in markets for s in m.stretches if s.role == "test"}
        )

    @property
    def _probed(self) -> list[np.datetime64]:
        picks = np.linspace(0, len(self._firsts) - 1, PROBES).round().astype(int)
        return sorted({self._firsts[pick] for pick in picks}) if self._firsts else []

    @property
    def checks(self) -> list[Check]:
        """What a run says of it, which it may publish only once `run` has returned."""
        figures = {
            "assets": len(self.markets),
            "cutoffs": [str(day) for day in self._probed],
            "models": len(self.models),
        }
        return [Check(CODE, "passed", figures)] if self._probed else []

    def run(self, run_uncached: Runner = run_here) -> None:
        """Assert the time rule on every fit, then rewrite every asset from a few first dates.

        Raises CheckFailed if an earlier feature, outcome or fit changes.
        """
        for model, first in product(self.models, self._firsts):
            _check_split(model, first)
        shake = partial(_shuffled_up_and_down, generator=np.random.default_rng(SEED))
        for first in self._probed:
            self._probe(
                first, self.universe.rewritten_after(pd.Timestamp(first - DAY), shake), run_uncached
            )

    def _probe(self, first: np.datetime64, rewritten: Universe, run_uncached: Runner) -> None:
        rebuilt = partial(_rebuilt, self.markets, rewritten, first)
        for model in self.models:
            if not model.is_same_on(rebuilt(), first, run_uncached):
                raise CheckFailed(
                    f"Future audit: rewriting every asset from {first} on changed the model "
                    f"{model.name} of the block that starts then: it looks at later rows, or "
                    "is not repeatable. No report was made."
                )
        if not self.models:
            deque(rebuilt(), maxlen=0)
