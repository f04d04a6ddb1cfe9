from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

from tests.models.support import CALENDAR, prices, table
from tests.support import signal_table
from updown.data.errors import CheckFailed, InputError
from updown.data.examples import Recipe, build_examples
from updown.models.calendar import make_blocks
from updown.models.callers import shared_fit
from updown.models.callers.shared_fit import SharedFit
from updown.models.checks import across_assets
from updown.models.market import Market


def build(asset):
    return build_examples(asset, [], Recipe())


def markets(count=3):
    assets = [replace(prices(seed=seed), name=str(seed)) for seed in range(count)]
    return [Market(asset, build(asset), CALENDAR) for asset in assets]


def test_the_shared_model_is_a_ridge_on_rows_known_before_the_block_each_scaled_alone():
    universe = markets()
    examples = universe[0].examples
    block = next(each for each in make_blocks(examples, CALENDAR) if each.name == "2020-10")
    assert examples.dates[block.rows[0]] == date(2020, 10, 1)
    x, y = [], []
    for market in universe:
        own = market.examples
        rows = own.x[own.known_on < np.datetime64("2020-10-01")]
        x.append((rows - rows.mean(axis=0)) / rows.std(axis=0))
        y.append(own.label[: len(rows)])
    expected = RidgeClassifier(shared_fit.PENALTY).fit(np.vstack(x), np.concatenate(y))
    order = np.argsort([column.name for column in examples.columns])
    fit = SharedFit(universe).fit_for(examples, block)
    assert fit.weights == pytest.approx(expected.coef_.ravel()[order])
    assert (fit.intercept, fit.rows) == (pytest.approx(expected.intercept_[0]), 3 * len(rows))


def on_the_first_date(monkeypatch):
    def cutoff(examples, stretch):
        return examples.dates[stretch.rows[0]] + np.timedelta64(1, "D")

    monkeypatch.setattr(shared_fit, "cutoff_of", cutoff)
    monkeypatch.setattr(across_assets, "cutoff_of", cutoff)


def scaled_on_all_rows(monkeypatch):
    honest = shared_fit._features

    def leaky(examples, rows, columns):
        return honest(examples, rows, columns).clip(max=examples.x.mean())

    monkeypatch.setattr(shared_fit, "_features", leaky)


@pytest.mark.parametrize(
    ("spoil", "check"), [(on_the_first_date, "Split check"), (scaled_on_all_rows, "Future audit")]
)
def test_a_leak_across_assets_is_caught(spoil, check, monkeypatch):
    assert across_assets.check_across_assets(SharedFit(markets()), build).status == "passed"
    spoil(monkeypatch)
    with pytest.raises(CheckFailed, match=check):
        across_assets.check_across_assets(SharedFit(markets()), build)


def test_assets_without_a_common_feature_cannot_share_a_model():
    one = table(signal_table())
    other = replace(one, features=one.features.add_suffix("_2"))
    with pytest.raises(InputError, match="none in common"):
        SharedFit([Market(each, build(each), CALENDAR) for each in (one, other)])
