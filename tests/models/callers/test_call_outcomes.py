import numpy as np
import pandas as pd
import pytest

from tests.support import random_prices
from updown.data.arrays import days
from updown.data.assets import Prices, ReadOptions
from updown.data.examples import Recipe
from updown.data.reading import read_assets
from updown.data.targets import has_stopped_trading
from updown.models.callers import call_outcomes

BARS = random_prices(100)
DAYS = days(BARS.index)


def settled(asset, study_days, horizon=20):
    examples = call_outcomes.outcomes_only(asset, [], Recipe(horizon))
    return call_outcomes.settled_at_last_price(asset, [], examples, study_days).label


def test_a_stock_that_stopped_is_settled_at_its_last_price_once_each_call_is_due():
    asset, close = Prices("a", "daily", BARS[:60]), BARS["close"][:60]
    assert not has_stopped_trading(asset, DAYS[:65])
    assert has_stopped_trading(asset, DAYS[:75])
    went_up = (close.shift(-20).fillna(close.iloc[-1]) > close).to_numpy()
    np.testing.assert_array_equal(settled(asset, DAYS), np.r_[went_up[:59], np.nan])
    np.testing.assert_array_equal(settled(asset, DAYS[:75]), np.r_[went_up[:55], [np.nan] * 5])


@pytest.mark.parametrize(("cell", "loss"), [("-0.9", -0.9), ("-55", None), ("S", None)])
def test_a_delisting_return_moves_the_last_price(tmp_path, cell, loss):
    table = pd.DataFrame({"PRC": np.r_[np.linspace(10, 20, 59), np.nan], "DLRET": ""}, DAYS[:60])
    table.loc[table.index[-1], "DLRET"] = cell
    table.to_csv(tmp_path / "crsp.csv", index_label="date")
    [asset] = read_assets(tmp_path / "crsp.csv", ReadOptions()).assets
    assert (asset.filed.delisting_return, list(asset.bars)) == (loss, ["close"])
    assert has_stopped_trading(asset, DAYS[:59]) == bool(loss)
    assert settled(asset, DAYS)[38:58].tolist() == [1] + [0 if loss else 1] * 19


def test_the_outcome_from_the_next_open_needs_a_true_open():
    bars = pd.DataFrame({"open": [99, 103, 101, 105, 107], "close": [100, 102, 105, 106, 107]})
    asset = Prices("a", "daily", bars.astype(float).set_axis(BARS.index[:5]))
    found = call_outcomes.labels_from_next_open(
        asset, call_outcomes.outcomes_only(asset, [], Recipe())
    )
    np.testing.assert_array_equal(found, [0, 1, np.nan, np.nan, np.nan])
