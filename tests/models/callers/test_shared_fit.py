from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.models.support import CALENDAR, prices, table
from tests.support import signal_table
from updown.data.errors import CheckFailed, InputError
from updown.data.examples import Recipe, build_examples
from updown.data.universe import Universe
from updown.models.calendar import make_blocks
from updown.models.callers import shared_fit, shared_rows
from updown.models.callers.fitted import Workings
from updown.models.callers.shared_fit import SharedRidge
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
    fit = SharedRidge.fitted_on(universe).fits[np.datetime64("2020-10-01")]
    assert fit.weights == pytest.approx(expected.coef_.ravel()[order])
    assert (fit.intercept, fit.rows) == (pytest.approx(expected.intercept_[0]), 3 * len(rows))


def test_columns_that_compare_assets_keep_one_scale_for_all():
    universe = []
    for number, market in enumerate(markets()):
        examples = market.examples
        columns = tuple(replace(each, compares_assets=True) for each in examples.columns)
        examples = replace(examples, columns=columns, x=examples.x + number / 100)
        universe.append(replace(market, examples=examples))
    is_known = examples.known_on < np.datetime64("2020-10-01")
    x = np.vstack([each.examples.x[is_known] for each in universe])
    y = np.concatenate([each.examples.label[is_known] for each in universe])
    expected = make_pipeline(StandardScaler(), RidgeClassifier(shared_fit.PENALTY)).fit(x, y)
    [block] = [each for each in universe[-1].stretches if each.name == "2020-10"]
    found = SharedRidge.fitted_on(universe).calls(Workings(examples, [block], None))
    assert found.scores == pytest.approx(
        expected.decision_function(examples.x[block.rows]), abs=1e-9
    )


def on_the_first_date(monkeypatch):
    for module in (shared_rows, shared_fit, across_assets):
        monkeypatch.setattr(module, "cutoff_of", lambda first: first + np.timedelta64(1, "D"))


def scaled_on_all_rows(monkeypatch):
    honest = shared_rows.SharedColumns.rows
    monkeypatch.setattr(
        shared_rows.SharedColumns,
        "rows",
        lambda own, rows: honest(own, rows).clip(max=own.x.mean()),
    )


def checked():
    found = markets()
    universe = Universe([market.asset for market in found])
    audit = across_assets.AcrossAudit(universe, found, [SharedRidge.fitted_on(found)])
    audit.run()
    return audit.checks


@pytest.mark.parametrize(
    ("spoil", "check"), [(on_the_first_date, "Split check"), (scaled_on_all_rows, "Future audit")]
)
def test_a_leak_across_assets_is_caught(spoil, check, monkeypatch):
    assert checked()[0].status == "passed"
    spoil(monkeypatch)
    with pytest.raises(CheckFailed, match=check):
        checked()


def test_assets_without_a_common_feature_cannot_share_a_model():
    one = table(signal_table())
    other = replace(one, features=one.features.add_suffix("_2"))
    with pytest.raises(InputError, match="none in common"):
        SharedRidge.fitted_on([Market(each, build(each), CALENDAR) for each in (one, other)])
