"""What outside calls are scored on: the usual outcome, a failed stock's, and that from the open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from updown.data.arrays import DAY, Days, Floats, days, floats
from updown.data.assets import PRICE_COLUMNS, Asset, OutsideSeries, Prices
from updown.data.benchmark import AgainstBenchmark
from updown.data.direction import label_of
from updown.data.examples import Examples, Recipe, build_examples
from updown.data.feature_sources import BuiltInSet, FeatureSource
from updown.data.notes import Frequency
from updown.data.price_features import ratio

_STEPS: dict[Frequency, str] = {"daily": "B", "weekly": "W-FRI", "monthly": "ME"}


@dataclass(frozen=True)
class _WithoutFeatures(Recipe):
    @property
    def sources(self) -> tuple[FeatureSource, ...]:
        return (BuiltInSet("none"),)


def outcomes_only(asset: Asset, series: Sequence[OutsideSeries], recipe: Recipe) -> Examples:
    """The recipe's examples with no features, so that no date is lost to their warm-up."""
    return build_examples(asset, series, _WithoutFeatures(**vars(recipe)))


def settled_at_last_price(
    asset: Prices, series: Sequence[OutsideSeries], examples: Examples, study_days: Days
) -> Examples:
    """The examples of an asset that stopped trading, as if its last price had stood since.

    A delisting return moves that price. Without one, a call from the last close has no outcome.

    date        close   with a horizon of 2 rows
    2024-01-02  10      down, to 4
    2024-01-03  5       down, to 4, once the other assets have a price for the 5th
    2024-01-04  4       -
    """
    bars, loss = asset.bars, asset.filed.delisting_return
    later = study_days[study_days > days(bars.index)[-1]]
    if loss is not None:
        # The outcome is final, and need not wait for the other assets' dates.
        rows = (examples.span + 1) * (1 if examples.frequency == asset.frequency else 23)
        more = pd.date_range(study_days[-1] + DAY, periods=rows, freq=_STEPS[asset.frequency])
        later = np.r_[later, days(more)]
    standing = pd.DataFrame(0.0, pd.DatetimeIndex(later, name="date").as_unit("us"), bars.columns)
    standing[[name for name in PRICE_COLUMNS if name in bars]] = bars["close"].iloc[-1] * (
        1 + (loss or 0)
    )
    longer = build_examples(asset.with_rows(pd.concat([bars, standing])), series, examples.recipe)
    assert longer.move is not None
    count = len(examples.dates)
    known_on = np.minimum(longer.known_on[:count], study_days[-1])
    is_settled = known_on > examples.dates
    is_settled[-1] &= loss is not None or examples.dates[-1] < days(bars.index)[-1]
    return replace(
        examples,
        label=np.where(is_settled, longer.label[:count], np.nan),
        known_on=np.where(is_settled, known_on, np.datetime64("NaT", "D")),
        move=np.where(is_settled, longer.move[:count], np.nan),
    )


def labels_from_next_open(asset: Asset, examples: Examples) -> Floats:
    """Each row's outcome without the move from its close to the next open, where that is known.

    date        open   close   label   from the next open
    2024-01-02  99     100     1       0
    2024-01-03  103    102     -       -
    """
    if examples.move is None:
        return np.full(len(examples.dates), np.nan)
    gap = _overnight(asset, examples.dates)
    if isinstance(target := examples.recipe.target, AgainstBenchmark):
        gap = gap - np.nan_to_num(_overnight(target.benchmark, examples.dates))
    return label_of(examples.move - gap)


def _overnight(asset: Asset, dates: Days) -> Floats:
    """The return from each date's close to the next open. An open that repeats a close is none."""
    prices = asset.prices.reindex(columns=["open", "close"])
    close, (next_open, next_close) = floats(prices["close"]), prices.shift(-1).to_numpy().T
    is_true = ~np.isclose(next_open, close, 1e-9, 0) & ~np.isclose(next_open, next_close, 1e-9, 0)
    gap = pd.Series(np.where(is_true, ratio(next_open - close, close), np.nan), prices.index)
    return floats(gap.reindex(pd.DatetimeIndex(dates)))
