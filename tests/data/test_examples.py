from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.models.support import day, examples, prices, table_examples
from tests.support import random_prices, signal_table
from updown.data.assets import OutsideSeries, Prices, ReadOptions
from updown.data.errors import InputError
from updown.data.examples import Recipe, build_examples
from updown.data.price_features import WARM_UP, filled
from updown.data.reading import read_assets
from updown.data.resampling import resample

SUNDAY_TO_THURSDAY = pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu")


def columns_of(built):
    return pd.DataFrame(built.x, columns=[column.name for column in built.columns])


def test_levels_are_the_classic_ten():
    bars = random_prices(60)
    o, h, low, c = (bars[name] for name in ("open", "high", "low", "close"))
    volatility, momentum = c.pct_change().rolling(10).std(), c - c.shift(10)
    expected = [volatility, momentum, (o + c) / 2, (h + low) / 2, h - low, c - o, (c / o - 1) * 100]
    expected += [each.rolling(10).mean() for each in (c, volatility, momentum)]
    found = examples(60, feature_set="levels")
    np.testing.assert_allclose(found.x, pd.concat(expected, axis=1).dropna(), atol=1e-9)
    assert found.dates[0] == bars.index[WARM_UP]


def test_relative_features_do_not_depend_on_the_price_level():
    scaled = Prices("walk", "daily", random_prices(60) * 37)
    np.testing.assert_allclose(build_examples(scaled, [], Recipe()).x, examples(60).x, atol=1e-12)


def test_a_close_only_file_gets_the_features_that_need_only_the_close():
    built = build_examples(Prices("c", "daily", random_prices(60)[["close"]]), [], Recipe())
    assert list(columns_of(built)) == [
        "last_return", "volatility", "momentum", "mean_close", "mean_volatility", "mean_momentum",
    ]  # fmt: skip


@pytest.mark.parametrize("horizon", [1, 5, 21])
def test_a_label_is_known_when_its_last_close_is(horizon):
    close, built = random_prices(80)["close"], examples(80, horizon=horizon)
    rows = range(WARM_UP, 80 - horizon)
    assert built.label[:-horizon].tolist() == [
        close.iloc[n + horizon] > close.iloc[n] for n in rows
    ]
    assert built.known_on[:-horizon].tolist() == [close.index[n + horizon].date() for n in rows]
    assert np.isnan(built.label[-horizon:]).all()
    assert np.isnat(built.known_on[-horizon:]).all()


def test_flat_is_not_up_and_negative_prices_keep_their_direction():
    bars = random_prices(26)[["close"]]
    bars.iloc[-6:, 0] = [18, 18, -37, -5, 0, 9]
    built = build_examples(Prices("oil", "daily", bars), [], Recipe())
    assert built.label[-6:-1].tolist() == [0, 0, 1, 1, 1]
    assert np.sign(columns_of(built)["last_return"][-5:-1]).tolist() == [0, -1, 1, 1]
    assert np.isfinite(built.x).all()


def test_no_label_spans_a_hole():
    bars = random_prices(90)
    built = build_examples(Prices("w", "daily", bars.drop(bars.index[40:60])), [], Recipe(3))
    assert np.flatnonzero(np.isnan(built.label[:-3])).tolist() == [18, 19, 20]


def test_gaps_are_filled_from_the_past_only():
    bars = filled(pd.DataFrame({"open": [100, np.nan, 98], "close": [101.0, 99, 100]}))
    assert (bars.open[1], bars.high[1], bars.low[1]) == (101, 101, 99)
    frame = signal_table(6).assign(signal=[np.nan, 1, np.nan, np.nan, 4, 5])
    built = table_examples(frame)
    assert built.x[:, 0].tolist() == [1, 1, 1, 4, 5]
    assert [note.code for note in built.notes] == ["late-start"]


def test_a_tables_span_comes_from_its_known_on_dates():
    frame = signal_table(100)
    frame["label_known_on"] = frame.index + pd.offsets.BDay(5)
    frame.loc[frame.index[3], "label_known_on"] = pd.Timestamp("2030-01-01")
    assert table_examples(frame).span == 5


@pytest.mark.parametrize(
    ("frequency", "until", "last_bar"),
    [
        ("weekly", "2020-05-28", "2020-05-22"),
        ("weekly", "2020-05-29", "2020-05-29"),
        ("monthly", "2020-05-28", "2020-04-30"),
        ("monthly", "2020-05-29", "2020-05-29"),
    ],
)
def test_an_unfinished_period_is_left_out(frequency, until, last_bar):
    asset = prices()
    bars = resample(replace(asset, bars=asset.bars[:until]), frequency).bars
    assert bars.index[-1] == day(last_bar)
    period = asset.bars[bars.index[-2] + pd.Timedelta(days=1) : last_bar]
    expected = [period.open.iloc[0], period.high.max(), period.low.min(), period.close.iloc[-1]]
    assert bars.iloc[-1].tolist() == expected


def test_a_seven_day_market_finishes_its_month_on_the_last_day():
    coin = Prices("coin", "daily", random_prices(200, freq="D")[:"2020-05-30"])
    assert resample(coin, "monthly").bars.index[-1] == day("2020-04-30")


@pytest.mark.parametrize(
    ("freq", "start", "days_after_stamp"),
    [
        ("W-SUN", "2020-01-05", -3),
        ("W-MON", "2020-01-06", -3),
        ("MS", "2018-10-01", 26),  # May 2020 ends on a Sunday
        (SUNDAY_TO_THURSDAY, "2020-01-05 15:00", 0),
        (SUNDAY_TO_THURSDAY, "2020-01-05 22:00", 1),
    ],
)
def test_a_series_is_joined_by_the_earliest_reading_of_a_bars_date(
    tmp_path, freq, start, days_after_stamp
):
    bars = random_prices(40, start=start, freq=freq)
    bars.to_csv(tmp_path / "bars.csv")
    (asset,) = read_assets(tmp_path / "bars.csv", ReadOptions()).assets
    every_day = pd.date_range("2018-01-01", "2021-01-01")
    columns = {"period": every_day, "usable_from": every_day, "value": np.arange(len(every_day))}
    built = build_examples(asset, [OutsideSeries("day", pd.DataFrame(columns), True)], Recipe())
    seen = every_day[int(columns_of(built)["day_level"][0])]
    assert (seen - bars.index[WARM_UP].normalize()).days == days_after_stamp


def test_a_volume_that_no_feature_uses_is_named():
    bars = random_prices(30).assign(volume=np.arange(30.0))

    def codes(rows):
        return [
            note.code for note in build_examples(Prices("v", "daily", rows), [], Recipe()).notes
        ]

    assert codes(bars) == ["unused-volume"]
    assert codes(bars.assign(**{"x:Volume": bars["volume"]})) == []


def test_monthly_bars_cannot_be_made_weekly():
    with pytest.raises(InputError, match="only daily prices"):
        resample(Prices("m", "monthly", random_prices(30, freq="ME")), "weekly")
