"""No reading of a weekly or monthly date lets a later value reach a decision."""

import numpy as np
import pandas as pd
import pytest

from tests.data.reading.support import counts, dated, days
from tests.support import random_prices
from updown.data.assets import ReadOptions
from updown.data.reading import read_series

WEEKS = [f"W-{day}" for day in ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")]
DAY_NUMBERS = pd.Series(np.arange(1.0, 1501), pd.date_range("2019-01-01", periods=1500, unit="us"))


def taken_on(values):
    """A value of DAY_NUMBERS says on which day it was taken."""
    return DAY_NUMBERS.index[np.asarray(values, int) - 1]


def export(periods, has_bars):
    bars = periods.ohlc().iloc[1:-1].rename_axis("Date") + 1000
    return (bars if has_bars else bars["close"]).to_csv()


@pytest.mark.parametrize("has_bars", [False, True])
@pytest.mark.parametrize("rule", [*WEEKS, "2W-WED", "MS", "QS", "QS-MAR", "YS"])
def test_a_series_dated_at_its_start_is_not_seen_early(tmp_path, rule, has_bars):
    path = tmp_path / "series.csv"
    path.write_text(export(DAY_NUMBERS.resample(rule, label="left", closed="left"), has_bars))
    series = read_series(path, ReadOptions(), lag_days=0, before_close=True, as_of=None)
    assert (series.releases["usable_from"] == taken_on(series.releases["value"] - 1000)).all()
    assert "dates-in-doubt" in counts(series)


@pytest.mark.parametrize(
    ("stamps", "header", "options", "end"),
    [
        (["2024-01-08", "2024-01-15"], "Date", {"dated": "end"}, "2024-01-08"),
        (["2024-01-01", "2024-02-01"], "Date", {"dated": "end"}, "2024-01-01"),
        (["2024-01", "2024-02"], "Date", {"dated": "end"}, "2024-01-31"),
        (["2024-03", "2024-06"], "Date", {"dated": "end"}, "2024-03-31"),
        (["2024-01-09", "2024-01-16"], "Date", {"dated": "start"}, "2024-01-15"),
        (["2024-01-06", "2024-01-13"], "Week ending", {}, "2024-01-06"),
    ],
)
def test_a_series_whose_dates_are_settled(tmp_path, stamps, header, options, end):
    (path := tmp_path / "series.csv").write_text(dated(stamps, header=f"{header},Claims"))
    series = read_series(path, ReadOptions(**options), lag_days=0, before_close=True, as_of=None)
    assert series.releases["usable_from"][0] == pd.Timestamp(end)
    assert "dates-in-doubt" not in counts(series)


def test_fridays_that_step_back_on_holidays_are_the_days_of_their_values(tmp_path):
    fridays = pd.date_range("2024-01-05", periods=20, freq="7D").strftime("%F")
    stamps = [day.replace("03-29", "03-28") for day in fridays]
    (path := tmp_path / "series.csv").write_text(dated(stamps))
    series = read_series(path, ReadOptions(), lag_days=0, before_close=True, as_of=None)
    assert series.releases["usable_from"].dt.strftime("%F").tolist() == stamps


@pytest.mark.parametrize("has_bars", [False, True])
@pytest.mark.parametrize("rule", WEEKS)
def test_a_weekly_decision_is_never_later_than_its_close(read, rule, has_bars):
    weekdays = DAY_NUMBERS[DAY_NUMBERS.index.day_of_week < 5]
    asset = read(export(weekdays.resample(rule), has_bars))
    seen_on = asset.bars.index - pd.Timedelta(days=asset.days_in_doubt)
    assert (seen_on < taken_on(asset.bars["close"] - 1000)).all()
    assert ("dates-in-doubt" in counts(asset)) == (rule not in ("W-FRI", "W-SAT"))


@pytest.mark.parametrize("columns", [["close"], ["open", "high", "low", "close"]])
def test_values_of_the_first_keep_their_date(read, columns):
    daily = random_prices(1200, freq="D")[columns]
    firsts = daily[daily.index.day == 1]
    asset = read(firsts.to_csv())
    assert asset.bars.index.equals(firsts.index[:-1])
    assert "dates-in-doubt" in counts(asset)
    assert read(firsts.to_csv(), dated="end").bars.index.equals(firsts.index)


def test_whole_monthly_bars_dated_the_first_are_starts(read):
    rules = {"open": "first", "high": "max", "low": "min", "close": "last"}
    asset = read(random_prices(1200).resample("MS").agg(rules).to_csv())
    assert asset.bars.index.is_month_end.all()
    assert set(counts(asset)) == {"redated", "unfinished-period"}


def test_a_start_put_off_by_a_holiday_keeps_its_week(read):
    stamps = ["2024-01-08", "2024-01-16", "2024-01-22", "2024-01-29", "2024-02-05"]
    assert days(read(dated(stamps), dated="start"))[:3] == [f"2024-01-{n}" for n in (12, 19, 26)]


@pytest.mark.parametrize(("clock", "later"), [("16:00", 1), ("23:00", 1), ("23:59:59", 0)])
def test_a_seven_day_market_stamped_in_the_evening(read, clock, later):
    stamps = pd.date_range("2024-01-01", periods=30)
    asset = read(dated([f"{day:%F} {clock}" for day in stamps]))
    assert (asset.bars.index - stamps == pd.Timedelta(days=later)).all()
    assert asset.days_in_doubt == later


def test_filled_weekends_do_not_make_afternoon_closes_a_seven_day_market(read):
    close = random_prices(60)["close"]
    asset = read(close.asfreq("D").ffill().shift(16, freq="h").to_csv())
    assert asset.bars.index.equals(close.index)


@pytest.mark.parametrize(("usual", "last"), [("16:00", "11:42"), ("09:30", "14:05"), ("", "10:00")])
def test_a_last_bar_stamped_during_trading_is_unfinished(read, usual, last):
    stamps = [f"2024-01-0{day} {usual}" for day in (2, 3, 4)]
    assert days(read(dated([*stamps, f"2024-01-05 {last}"])))[-1] == "2024-01-04"
    assert days(read(dated([*stamps, f"2024-01-05 {usual}"])))[-1] == "2024-01-05"
