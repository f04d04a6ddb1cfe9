from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.support import random_prices
from updown.data.assets import AsFiled, Prices
from updown.data.cross_features import RankedBuiltIns
from updown.data.errors import InputError
from updown.data.examples import Recipe
from updown.data.median import MedianOfAssets
from updown.data.universe import Universe


def closes(assets=9, rows=130):
    return pd.DataFrame({f"a{n}": random_prices(rows, seed=n)["close"] for n in range(assets)})


def ragged():
    """With holidays, a late listing, and two assets that stop trading."""
    table = closes()
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.04)
    table.iloc[:30, 0] = table.iloc[70:, 1] = table.iloc[98:, 2] = np.nan
    return table


def assets_of(table, frequency="daily"):
    return [Prices(n, frequency, own.dropna().to_frame("close")) for n, own in table.items()]


def built(assets, horizon=1, frequency=None, ranked=False):
    recipe = Recipe(horizon, frequency, "relative" if ranked else "none")
    steps = [MedianOfAssets(horizon), RankedBuiltIns()]
    universe = Universe(assets, [], recipe, steps)
    return {asset.name: universe.examples_of(asset) for asset in assets}


@pytest.mark.parametrize(("horizon", "frequency"), [(1, None), (5, None), (2, "weekly")])
def test_each_outcome_is_that_of_a_count_in_pandas(horizon, frequency):
    table = ragged()
    for name, examples in built(assets_of(table), horizon, frequency).items():
        is_known = ~np.isnan(examples.label)
        assert is_known.sum() >= len(is_known) - horizon
        own = np.r_[examples.dates[horizon:], examples.known_on[-horizon:]]
        assert (examples.known_on == own)[is_known].all()
        for start, end, label in zip(examples.dates, own, examples.label, strict=True):
            if not np.isnan(label):
                returns = table.ffill().loc[end] / table.loc[start] - 1
                assert label == (returns[name] > returns.median() + 1e-12)


def test_an_asset_that_stops_trading_is_settled_at_its_last_price_on_the_others_dates():
    table = closes()
    table.iloc[70:, 0] = np.nan
    assets = assets_of(table)
    examples = built(assets, 3)["a0"]
    assert examples.known_on[-3:].tolist() == [*table.index[70:72].date, None]
    assets[0] = replace(assets[0], filed=AsFiled(delisting_return=-0.9))
    examples = built(assets, 3)["a0"]
    assert examples.label[-3:].tolist() == [0, 0, 0]
    assert examples.move[-1] == pytest.approx(-0.9, abs=0.05)


def test_the_median_asset_and_its_ties_are_not_up():
    table = closes(5, 2)
    table.iloc[0], table.iloc[1] = [10, 30, 70, 10, 10], [12, 33, 77, 9, 8]
    found = built(assets_of(table)).values()
    assert [each.label[0] for each in found] == [1, 0, 0, 0, 0]
    assert [each.move[0] == 0 for each in found] == [False, True, True, False, False]


def test_monthly_bars_that_end_on_other_days_are_settled_once_all_are_in():
    months = pd.to_datetime(["2024-02-29", "2024-03-29"]).rename("date")
    table = pd.DataFrame([[100.0] * 10, 100.0 + np.arange(10)], months, [*"abcdefghij"])
    early = table.iloc[:, :5].set_axis(months.map(lambda day: day.replace(day=31 - day.month)))
    found = built([*assets_of(early, "monthly"), *assets_of(table.iloc[:, 5:], "monthly")])
    assert [each.label[0] for each in found.values()] == [0] * 5 + [1] * 5
    assert {str(each.known_on[0]) for each in found.values()} == {"2024-03-29"}


def test_built_in_features_are_ranks_among_the_assets_of_that_date():
    table = ragged().round(0)
    returns = table.apply(lambda own: own.dropna().diff() / own.dropna().shift())
    expected = (returns.rank(axis=1) - 0.5).div(returns.count(axis=1), axis=0)
    for name, examples in built(assets_of(table), ranked=True).items():
        assert examples.columns[0].name == "last_return"
        assert examples.x[:, 0] == pytest.approx(expected[name][examples.dates].to_numpy())


def test_later_rows_and_later_assets_change_nothing_that_was_known():
    table = ragged()
    table.iloc[:95, 8] = np.nan
    whole = built(assets_of(table), 2, ranked=True)
    for name, early in built(assets_of(table.iloc[:90, :8]), 2, ranked=True).items():
        count, is_known = len(early.dates), ~np.isnan(early.label)
        assert np.array_equal(early.x, whole[name].x[:count])
        assert np.array_equal(early.label[is_known], whole[name].label[:count][is_known])


def test_dates_with_too_few_assets_are_left_out_and_said():
    table = closes(6)
    table.iloc[:10, 2:] = np.nan
    examples = built(assets_of(table))["a0"]
    assert examples.dates[0] == table.index[10]
    assert [(note.code, note.count) for note in examples.notes] == [("too-few-assets", 10)]


@pytest.mark.parametrize(
    ("assets", "message"),
    [
        (assets_of(closes(4)), "at least 5 assets, and the study has 4"),
        (assets_of(closes(5).where(np.tile(np.eye(5, dtype=bool), (26, 1)))), "there is none"),
        ([*assets_of(closes(5)), Prices("m", "monthly", random_prices(9))], "m is monthly"),
    ],
)
def test_assets_that_have_no_median_are_refused(assets, message):
    with pytest.raises(InputError, match=message):
        built(assets)


@pytest.mark.parametrize(("rows", "stops", "is_said"), [(1400, 0, 1), (1400, 1, 0), (900, 0, 0)])
def test_a_long_list_that_no_asset_leaves_is_flagged(rows, stops, is_said):
    table = closes(6, rows)
    table.iloc[700:, :stops] = np.nan
    notes = built(assets_of(table))["a5"].notes
    assert [note.code for note in notes if note.is_flag] == ["no-asset-leaves"] * is_said
