from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.data.reading.support import closes, counts, dated, days, lines, weekdays
from tests.support import random_prices

A, B, C, D = weekdays(4)
BAR = "Date,Open,High,Low,Close"


def flags(asset):
    return {note.code: note.examples for note in asset.notes if note.is_flag}


@pytest.mark.parametrize(("order", "code"), [((C, B, A), "newest-first"), ((B, A, C), "unsorted")])
def test_rows_are_put_oldest_first(read, order, code):
    asset = read(dated(order, [day[-2:] for day in order]))
    assert (days(asset), closes(asset), list(counts(asset))) == ([A, B, C], [8, 9, 10], [code])


def test_a_clean_file_has_no_notes(read):
    asset = read(random_prices().to_csv())
    pd.testing.assert_frame_equal(asset.bars, random_prices(), check_freq=False)
    assert asset.notes == ()


def test_identical_rows_collapse(read):
    asset = read(dated([A, B, B, C], [1.5, 2.5, 2.5, 3.5]))
    assert (closes(asset), counts(asset)) == ([1.5, 2.5, 3.5], {"duplicate-rows": 1})


def test_two_closes_for_one_date_stop_the_run(read, refusal):
    text = dated([A, B, C, B], [1.5, 2.5, 3.5, 2.6])
    assert f"sample.csv: rows 3 and 5 give different closes for {B}" in refusal(text)
    assert closes(read(text, as_of=date.fromisoformat(A))) == [1.5]
    assert "rows 3 and 5" in refusal(text, as_of=date.fromisoformat(B))


def test_a_repeated_last_date_is_an_unfinished_session(read):
    asset = read(dated([A, B, C, f"{C} 14:30"], [1.5, 1.6, 1.7, 1.8]))
    assert (days(asset), counts(asset)) == ([A, B], {"unfinished-session": 2})


def test_a_missing_close_is_dropped_and_other_gaps_stay(read):
    asset = read(lines(BAR, f"{A},0,11,9,10", f"{B},10,11,9,", f"{C},0,0,0,0", f"{D},10.5,,9,10"))
    assert days(asset) == [A, D]
    np.testing.assert_array_equal(asset.bars, [[np.nan, 11, 9, 10], [10.5, np.nan, 9, 10]])
    assert counts(asset) == {"no-close": 2, "zero-price": 1, "missing-prices": 2}


def test_the_adjusted_close_scales_the_bar(read_all):
    reading = read_all(lines(f"{BAR},Adj Close", f"{A},98,104,96,100,50", f"{B},50,52,49,51,51"))
    (asset,) = reading.assets
    assert asset.bars.to_numpy().tolist() == [[49, 52, 48, 50], [50, 52, 49, 51]]
    assert counts(asset) == {"adjusted-close": 1}
    assert reading.printed["sample"].first_close == 100


@pytest.mark.parametrize("adjusted", ["", "-1"])
def test_an_unusable_adjusted_close_gives_way(read, adjusted):
    asset = read(lines("Date,Close,Adj Close", f"{A},10,{adjusted}", f"{B},11,{adjusted}"))
    assert (closes(asset), list(flags(asset))) == ([10, 11], ["adjusted-unusable"])


def test_an_adjusted_close_is_not_mixed_with_plain_highs(read):
    asset = read(lines("Date,Open,High,Low,Adj Close", f"{A},98,104,96,90", f"{B},98,104,96,91"))
    assert asset.bars.to_dict("list") == {"close": [90, 91]}


@pytest.mark.parametrize(
    ("after", "is_split"), [(51, 1), (24, 1), (67, 1), (990, 1), (78, 0), (58, 0)]
)
def test_jumps_like_splits_are_flagged(read, after, is_split):
    asset = read(dated([A, B, C], [99, 100, after]))
    assert flags(asset) == ({"possible-split": (C,)} if is_split else {})
    assert closes(asset)[-1] == after


@pytest.mark.parametrize("lag", [0, 1])
def test_stale_opens_are_flagged_and_kept(read, lag):
    prices = random_prices(100)
    prices.iloc[10:40, 0] = prices["close"].shift(lag).iloc[10:40]
    asset = read(prices.to_csv())
    assert counts(asset)["stale-open"] == 30
    assert asset.bars["open"].tolist() == prices["open"].tolist()


def test_a_negative_price_is_kept(read):
    values = [20.1, 19.9, 19.8, 18.3, -37.6, 10.0, 13.8, 16.5, 16.9, 12.8]
    asset = read(dated(weekdays(10), values))
    assert (closes(asset), counts(asset)) == (values, {"negative-price": 1})


def test_a_spread_that_crosses_zero_is_no_return(read):
    values = np.sin(np.arange(1, 200) / 10).round(6).tolist()
    assert closes(read(dated(weekdays(199), values))) == values


@pytest.mark.parametrize("header", ["Date,Close", "Date,SPX", "Date,Daily Return"])
def test_returns_are_refused_by_name(refusal, header):
    returns = random_prices(60)["close"].pct_change().dropna().tolist()
    assert "returns" in refusal(dated(weekdays(59), returns, header))


def test_a_hole_is_flagged(read):
    asset = read(dated(weekdays(5) + weekdays(5, "2024-03-04")))
    assert flags(asset) == {"long-gap": ("2024-01-12 to 2024-03-04",)}


def test_weekly_rows_in_a_daily_file_are_flagged(read):
    fridays = list(pd.date_range(end="2024-01-05", periods=15, freq="7D").strftime("%Y-%m-%d"))
    assert counts(read(dated(fridays + weekdays(40)))) == {"mixed-spacing": 14}


def test_a_cut_off_last_row_is_left_out(read):
    asset = read(lines(BAR, f"{A},1820,1830,1810,1825", f"{B},1825,1835,1815,18"))
    assert (closes(asset), flags(asset)) == ([1825], {"bad-close": (B,)})


def test_a_close_on_another_scale_is_refused(refusal):
    prices = random_prices(30)
    assert "far from the open" in refusal(prices.assign(close=prices["close"] * 1000).to_csv())


def test_a_close_just_outside_its_range_is_kept(read):
    asset = read(lines(BAR, f"{A},10,11,9,11.1"))
    assert (closes(asset), counts(asset)) == ([11.1], {"outside-range": 1})


def test_nothing_by_the_as_of_date(refusal):
    assert "on or before 2020-01-01" in refusal(dated([A, B]), as_of=date(2020, 1, 1))


@pytest.mark.parametrize("cut", [30, 55, 90])
def test_as_of_equals_a_file_that_ended_then(read, cut):
    prices = random_prices(100)
    prices.iloc[[5, 60], 3] = np.nan
    prices.iloc[[7, 70], 0] = 0
    prices.iloc[50:] *= 0.5
    prices = pd.concat([prices, prices.iloc[[20, 80]]]).sort_index(ascending=False)
    day = prices.index[::-1][cut]
    then, cut_off = (
        read(prices.to_csv(), as_of=day.date()),
        read(prices[prices.index <= day].to_csv()),
    )
    assert then.notes == cut_off.notes
    pd.testing.assert_frame_equal(then.bars, cut_off.bars)
    pd.testing.assert_frame_equal(then.bars, read(prices.to_csv()).bars[:day])


def test_gross_returns_are_refused_but_a_price_near_one_is_not(read, refusal):
    close = random_prices(60)["close"]
    assert "returns" in refusal((close / close.shift()).to_csv())
    assert len(read((close / close.median()).to_csv()).bars) == 60


def test_later_rows_do_not_unseat_the_adjusted_close(read):
    text = lines("Date,Close,Adj Close", f"{A},10,9", f"{B},11,-1")
    assert closes(read(text, as_of=date.fromisoformat(A))) == [9]


def test_an_adjusted_close_that_changes_nothing_is_no_repair(read):
    asset = read("Date,Close,Adj Close\n2024-01-02,10,10\n2024-01-03,11,11\n2024-01-04,12,12\n")
    assert counts(asset) == {}
