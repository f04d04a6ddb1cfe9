import numpy as np
import pandas as pd
import pytest

from tests.support import random_prices
from updown.data.assets import Prices
from updown.data.resampling import resample


def weekly(bars):
    return resample(Prices("market", "daily", bars), "weekly").bars


def test_a_seven_day_markets_week_ends_on_sunday():
    bars = random_prices(100, start="2024-01-01", freq="D")
    assert weekly(bars)["close"].equals(bars["close"][bars.index.day_of_week == 6])
    assert weekly(bars[:"2024-03-30"]).index[-1] == pd.Timestamp("2024-03-24")


@pytest.mark.parametrize("is_extra", [lambda d: d.day_of_week == 6, lambda d: d == "2024-03-02"])
def test_a_sunday_bar_or_a_rare_saturday_opens_the_next_week(is_extra):
    bars = random_prices(100, start="2024-01-01", freq="D")
    bars = bars[(bars.index.day_of_week < 5) | is_extra(bars.index)]
    assert set(weekly(bars).index.day_of_week) == {4}


def test_no_finished_week_changes_when_a_market_starts_to_trade_every_day():
    bars = random_prices(130, start="2024-01-01", freq="D")
    bars = bars[(bars.index.day_of_week < 5) | (bars.index > "2024-02-15")]
    whole = weekly(bars)
    assert (whole.index[0].day_of_week, whole.index[-1].day_of_week) == (4, 6)
    for end in bars.index[30:]:
        assert weekly(bars[:end]).equals(whole[:end])


def test_volume_is_summed_and_a_feature_takes_its_last_value():
    bars = random_prices(10, start="2024-01-01")
    bars["volume"] = [1, 2, np.nan, 3, 4, *[np.nan] * 5]
    bars["x:rsi"] = [*range(9), np.nan]
    np.testing.assert_array_equal(weekly(bars)[["volume", "x:rsi"]], [[10, 4], [np.nan, 8]])
