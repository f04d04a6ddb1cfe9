"""The split check and the future audit for the model that is fitted on every asset's rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from updown.data.arrays import Floats
from updown.data.assets import Asset
from updown.data.errors import CheckFailed
from updown.data.examples import Examples
from updown.models.calendar import Block, make_blocks
from updown.models.callers.shared_fit import SharedFit, cutoff_of, fit_shared
from updown.models.results import Check
from updown.models.score_table import stretches_of

CODE = "across-assets"
PROBES = 3
SEED = 2


def _shuffled_up_and_down(values: Floats, generator: np.random.Generator) -> Floats:
    return values * generator.uniform(0.5, 2, values.shape) + generator.uniform(0, 1, values.shape)


def _check_split(shared: SharedFit, name: str, examples: Examples, stretch: Block) -> None:
    first, known = examples.dates[stretch.rows[0]], shared.fit_for(examples, stretch).last_known_on
    if known is not None and known >= first:
        raise CheckFailed(
            f"Split check: block {stretch.name} of {name} starts on {first}, but the shared model "
            f"trains on an outcome known on {known}."
        )


def check_across_assets(shared: SharedFit, build: Callable[[Asset], Examples]) -> Check:
    """Assert the time rule on every fit, then rewrite every asset from a few blocks' first dates.

    Raises CheckFailed if a fit changes. `build` makes an asset's examples.
    """
    by_first_date = {}
    for market in shared.markets:
        examples = market.examples
        for stretch in stretches_of(make_blocks(examples, market.calendar)):
            if stretch.role == "test":
                _check_split(shared, market.asset.name, examples, stretch)
                by_first_date[examples.dates[stretch.rows[0]]] = (examples, stretch)
    firsts = sorted(by_first_date)
    picks = np.linspace(0, len(firsts) - 1, PROBES).round().astype(int)
    probed = sorted({firsts[pick] for pick in picks})
    shake = partial(_shuffled_up_and_down, generator=np.random.default_rng(SEED))
    for first in probed:
        examples, stretch = by_first_date[first]
        eve = pd.Timestamp(first) - pd.Timedelta(days=1)
        rewritten = (
            replace(market, examples=build(market.asset.rewritten_after(eve, shake)))
            for market in shared.markets
        )
        again = fit_shared(rewritten, shared.columns, cutoff_of(examples, stretch))
        used = shared.fit_for(examples, stretch)
        if again.intercept != used.intercept or not np.allclose(again.weights, used.weights, 1e-9):
            raise CheckFailed(
                f"Future audit: rewriting every asset from {first} on changed the shared model "
                "of the block that starts then. No report was made."
            )
    return Check(
        CODE, "passed", {"assets": len(shared.markets), "cutoffs": [str(day) for day in probed]}
    )
