import numpy as np
import pandas as pd
import pytest
from pandas.tseries import holiday

from tests.data.reading.support import counts
from updown.data.assets import ReadOptions
from updown.data.examples import Recipe, build_examples
from updown.data.reading import read_series

DAYS = pd.bdate_range("2015-01-05", periods=1500, name="date").as_unit("us")
EVERY_DAY = pd.date_range("2015-01-05", periods=1500, name="date", unit="us")
PRICES = ["open", "high", "low", "close"]


def market(index=DAYS, decimals=6, seed=0):
    random = np.random.default_rng(seed)
    path = 100 * np.exp(random.normal(0, 0.003, len(index) * 12).cumsum()).reshape(-1, 12)
    columns = [path[:, 0], path.max(1), path.min(1), path[:, -1]]
    bars = pd.DataFrame(dict(zip(PRICES, columns, strict=True)), index).round(decimals)
    return bars.assign(volume=random.integers(1, 10**6, len(index)).astype(float))


def fill(clean, style):
    whole = clean.asfreq("D")
    if style in ("point", "no volume"):
        whole = whole.fillna(dict.fromkeys(PRICES, whole["close"].ffill()))
    if style == "no volume":
        whole["volume"] = whole["volume"].fillna(0)
    return whole.assign(close=whole["close"].ffill()) if style == "empty" else whole.ffill()


@pytest.mark.parametrize("week", ["Mon Tue Wed Thu Fri", "Sun Mon Tue Wed Thu"])
@pytest.mark.parametrize(
    ("columns", "style", "decimals"),
    [
        (["close"], "copy", 6),
        (PRICES, "copy", 2),
        (PRICES, "point", 2),
        (PRICES, "empty", 2),
        ([*PRICES, "volume"], "copy", 1),
        ([*PRICES, "volume"], "no volume", 0),
        (["close", "volume"], "no volume", 1),
    ],
)
def test_filled_weekends_and_holidays_give_the_clean_bars(read, week, columns, style, decimals):
    index = pd.bdate_range("2015-01-05", periods=1500, freq="C", weekmask=week, name="date")
    index = index.as_unit("us")
    clean = market(index.delete(slice(13, None, 29)), decimals)[columns]
    asset = read(fill(clean, style).to_csv())
    pd.testing.assert_frame_equal(asset.bars, clean, check_freq=False)
    assert counts(asset)["filled-rows"] == len(clean.asfreq("D")) - len(clean)


def test_a_coarse_tick_loses_its_filled_weekends_and_keeps_its_flat_weekdays(read):
    clean = market(decimals=0)[["close"]]
    assert (clean["close"].diff() == 0).mean() > 0.2
    assert read(fill(clean, "copy").to_csv()).bars.index.equals(clean.index)


@pytest.mark.parametrize("index", [DAYS, EVERY_DAY])
@pytest.mark.parametrize(
    "honest",
    [
        lambda index, random: 7.8 + 0.0001 * random.integers(-1, 2, len(index)),
        lambda index, random: 3.6725 + 0.0005 * (random.random(len(index)) < 0.03),
        lambda index, _: np.round(100 * np.exp(0.01 * (index - index[0]).days / 365), 2),
        lambda index, _: np.round(100 * np.exp(0.033 * (index - index[0]).days / 365), 2),
        lambda index, _: np.round(10 * np.exp(0.01 * (index - index[0]).days / 365), 2),
        *(lambda index, _, n=n: market(index, n)["close"] for n in (0, 1, 2)),
        lambda index, _: market(index, 1)["close"] * 1.00731 ** (np.arange(len(index)) // 63),
    ],
)
def test_honest_flat_closes_stay(read, index, honest):
    close = pd.Series(honest(index, np.random.default_rng(1)), index, name="close")
    assert len(read(close.to_csv()).bars) == len(index)


@pytest.mark.parametrize("decimals", [0, 4])
def test_no_label_spans_a_halt(read, decimals):
    close = market(decimals=decimals)["close"]
    close.iloc[700:740] = close.iloc[700]
    asset = read(close.to_csv())
    assert counts(asset)["halted"] >= 39
    built = build_examples(asset, [], Recipe(horizon=5))
    is_before = built.dates < np.datetime64(DAYS[740].date())
    assert np.nanmax(built.known_on[is_before]) <= np.datetime64(DAYS[700].date())


@pytest.mark.parametrize("decimals", [1, 2, 4])
def test_later_rows_change_no_old_judgement(read, decimals):
    clean = market(DAYS.delete(slice(13, None, 29)), decimals)[["close"]]
    whole = fill(clean, "copy")
    bars = read(whole.to_csv()).bars
    for end in whole.index[900::300]:
        assert read(whole[:end].to_csv()).bars.index.equals(bars[:end].index)


def test_weekly_prices_spread_over_every_day_are_weekly(read):
    fridays = market()[["close"]].iloc[4::5]
    asset = read(fill(fridays, "copy").to_csv())
    assert (asset.frequency, list(asset.bars.index)) == ("weekly", list(fridays.index))


def test_a_filled_series_gives_the_clean_releases(tmp_path):
    found = []
    for frame in (market()[["close"]], fill(market()[["close"]], "copy")):
        frame.to_csv(path := tmp_path / "series.csv")
        found.append(read_series(path, ReadOptions(), lag_days=0, before_close=False, as_of=None))
    pd.testing.assert_frame_equal(found[0].releases, found[1].releases)


@pytest.mark.parametrize("week", ["Mon Tue Wed Thu Fri", "Sun Mon Tue Wed Thu"])
@pytest.mark.parametrize("decimals", [2, 6])
def test_weekends_on_a_straight_line_are_left_out(read, week, decimals):
    index = pd.bdate_range("2015-01-05", periods=900, freq="C", weekmask=week, name="date")
    clean = (30 * market(index.delete(slice(13, None, 29)))[["close"]]).round(decimals)
    bars = read(clean.asfreq("D").interpolate().round(decimals).to_csv()).bars
    assert bars.index.isin(clean.index).all()
    assert len(bars) >= len(clean) - 1  # An honest row may lie on a line too.


def test_rows_filled_backward_do_not_date_a_close_early(read):
    clean = market(DAYS.delete(slice(13, None, 29)))[["close"]]
    bars = read(clean.asfreq("D").bfill().to_csv()).bars
    pd.testing.assert_frame_equal(bars, clean, check_freq=False)


def test_holidays_that_recur_are_found_at_a_coarse_tick(read):
    rules = [
        holiday.GoodFriday,
        holiday.USMemorialDay,
        holiday.USThanksgivingDay,
        holiday.Holiday("Christmas", month=12, day=25),
    ]
    closed = [day for rule in rules for day in rule.dates(DAYS[0], DAYS[-1])]
    clean = (market(DAYS.difference(closed))[["close"]] / 10).round(2)
    assert (clean["close"].diff() == 0).mean() > 0.03
    bars = read(clean.reindex(DAYS).ffill().to_csv()).bars
    assert list(bars.loc["2018":].index) == list(clean.loc["2018":].index)


def test_a_float_that_ends_in_a_peg_is_flagged(read):
    close = market()["close"]
    close.iloc[1000:] = close.iloc[1000]
    asset = read(close.to_csv())
    (note,) = (note for note in asset.notes if note.code == "halted")
    assert (len(asset.bars), note.count, note.is_flag) == (1001, 499, True)
    assert f"since {DAYS[1000]:%F}" in note.message


@pytest.mark.parametrize("share_flat", [0.03, 0.06, 0.1])
def test_honest_flat_closes_that_recur_by_chance_are_kept(read, share_flat):
    """Thirty years of a tick so coarse that many closes are flat, on days of no meaning."""
    days, generator = (
        pd.bdate_range("1990-01-01", periods=7_800, name="date"),
        np.random.default_rng(0),
    )
    ticks = generator.normal(0, 0.4 / share_flat, len(days)).cumsum().round()
    close = pd.Series((ticks - ticks.min() + 5_000) / 100, days, name="close")
    assert (close.diff() == 0).mean() > 0.8 * share_flat
    assert len(read(close.to_csv()).bars) == len(days)


@pytest.mark.parametrize(("other", "are_kept"), [("JP10Y", True), ("US2Y", False)])
def test_a_maturity_keeps_its_flat_days_if_its_own_curve_moved(read_all, other, are_kept):
    generator, index = np.random.default_rng(1), pd.bdate_range("2020-01-01", periods=600)
    steps = generator.normal(0, 0.05, (600, 2))
    steps[generator.random(600) < 0.1, 0] = 0
    yields = pd.DataFrame(5 + steps.cumsum(axis=0), index, ["JP2Y", other]).round(4)
    asset = read_all(yields.to_csv(index_label="Date")).assets[0]
    assert (len(asset.bars) == 600) == are_kept
