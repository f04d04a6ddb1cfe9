"""Targets against a benchmark or a hurdle, series at the study's pace, and supplied columns."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.models.support import prices, table
from tests.support import random_prices, signal_table
from updown.data.assets import OutsideSeries, Prices, ReadOptions
from updown.data.benchmark import AgainstBenchmark
from updown.data.errors import InputError
from updown.data.examples import Recipe, build_examples
from updown.data.hurdle import AboveHurdle, yields_in
from updown.data.last_bar_columns import moves_with_last_bar
from updown.data.notes import Note
from updown.data.outside import as_known
from updown.data.reading import read_series
from updown.data.series_pace import change_since_last_decision
from updown.models.checks.benchmark_dates import check_benchmark_dates
from updown.models.checks.evidence import Evidence


def closes(values, dates=None, frequency="daily", name="index"):
    dates = pd.bdate_range("2024-01-02", periods=len(values)) if dates is None else dates
    bars = pd.DataFrame({"close": np.array(values, float)}, pd.DatetimeIndex(dates, name="date"))
    return Prices(name, frequency, bars)


def asked(asset, target, series=(), frequency=None):
    return build_examples(asset, series, Recipe(1, frequency, "none", target=target))


def series_of(values, lag=0, name="bill"):
    usable = values.index + pd.Timedelta(days=lag)
    columns = {"period": values.index, "usable_from": usable, "value": values.to_numpy()}
    return OutsideSeries(name, pd.DataFrame(columns), has_vintages=False)


@pytest.mark.parametrize("horizon", [1, 5])
def test_up_is_a_higher_return_than_the_benchmarks_on_dates_that_both_have(horizon):
    ours, theirs = random_prices(90, 0), random_prices(90, 1)
    ours, theirs = ours.drop(ours.index[[10, 40]]), theirs.drop(theirs.index[[11, 60, 89]])
    target = AgainstBenchmark(horizon, Prices("index", "daily", theirs))
    found = asked(Prices("fund", "daily", ours), target)
    both = pd.concat([ours["close"], theirs["close"]], axis=1, join="inner").set_axis(
        ["a", "b"], axis=1
    )
    later = both.shift(-horizon) / both
    assert found.dates.tolist() == both.index.date.tolist()
    assert found.label[:-horizon].tolist() == (later["a"] > later["b"])[:-horizon].tolist()
    assert found.known_on[:-horizon].tolist() == found.dates[horizon:].tolist()
    np.testing.assert_allclose(found.last_move, both.pct_change().eval("a - b"), atol=1e-11)
    assert [note.count for note in found.notes] == [3]


def test_only_the_notes_on_a_benchmarks_closes_are_passed_on():
    notes = (Note("stale-open", "Opens.", is_flag=True), Note("possible-split", "A split."))
    found = asked(closes([1, 2, 3]), AgainstBenchmark(1, replace(closes([1, 3, 2]), notes=notes)))
    assert [note.message for note in found.notes] == ["The benchmark index: A split."]


@pytest.mark.parametrize(("rows", "flags"), [(55, []), (30, [("benchmark-ends-early", 30)])])
def test_a_benchmark_that_cuts_the_test_short_is_flagged(rows, flags):
    index = Prices("index", "daily", random_prices(60, 1)[:rows])
    found = asked(Prices("fund", "daily", random_prices(60, 0)), AgainstBenchmark(1, index))
    assert [(note.code, note.count) for note in found.notes if note.is_flag] == flags


def test_a_tie_with_the_benchmark_is_flat_whatever_the_rounding():
    found = asked(closes([0.1, 0.3, 0.3, 0.3]), AgainstBenchmark(1, closes([7, 21, 21, 20])))
    assert found.label[:3].tolist() == [0, 0, 1]
    assert (found.move[:3] == 0).tolist() == [True, True, False]


def test_a_month_ends_on_the_last_day_that_both_have():
    theirs = random_prices(90, 1).drop(pd.Timestamp("2020-01-31"))
    target = AgainstBenchmark(1, Prices("index", "daily", theirs))
    found = asked(prices(90), target, frequency="monthly")
    assert list(map(str, found.dates)) == ["2020-01-30", "2020-02-28", "2020-03-31", "2020-04-30"]


def test_a_monthly_benchmark_dated_on_a_weekend_meets_that_fridays_close():
    month_ends = pd.date_range("2020-01-31", periods=4, freq="ME")
    target = AgainstBenchmark(1, closes([1, 2, 1, 2], month_ends, "monthly"))
    assert asked(prices(90), target, frequency="monthly").label[:3].tolist() == [0, 1, 0]
    with pytest.raises(InputError, match="is monthly, and the decisions are daily"):
        asked(prices(90), target)


@pytest.mark.parametrize(
    ("asset", "message"),
    [
        (closes([1, 2, 3], pd.bdate_range("2010-01-04", periods=3)), "shares 0 dates of 3"),
        (closes([10, 30, 20]), "moves exactly as the benchmark index does"),
        (table(signal_table(9)), "a ready-made table has labels but no returns"),
    ],
)
def test_what_cannot_be_compared_with_the_benchmark_is_refused(asset, message):
    with pytest.raises(InputError, match=message):
        asked(asset, AgainstBenchmark(1, closes([1, 3, 2])))


def step_check(slip, seed, start=0, trend=0.0):
    common, own = 0.01 * np.random.default_rng(seed).standard_normal((2, 1500))
    common = pd.Series(common).ewm(alpha=1 - trend).mean().to_numpy()
    theirs = np.where(np.arange(1500) < start, common, np.roll(common, slip))
    asset = closes(np.exp((common + own).cumsum()))
    found = asked(asset, AgainstBenchmark(1, closes(np.exp(theirs.cumsum()))))
    return check_benchmark_dates(Evidence(asset, found, 1300))


@pytest.mark.parametrize(("slip", "start"), [(2, 0), (-2, 0), (5, 0), (21, 0), (3, 1300)])
def test_a_benchmark_that_is_out_of_step_is_flagged(slip, start):
    check = step_check(slip, 0, start)
    assert (check.status, check.figures["rows"]) == ("flagged", slip)


@pytest.mark.parametrize("trend", [0, 0.8])
def test_markets_in_step_are_not_flagged_though_they_share_a_trend(trend):
    assert {step_check(0, seed, trend=trend).status for seed in range(10)} == {"passed"}


def test_a_hurdle_is_earned_over_calendar_days():
    dates = ["2024-01-04", "2024-01-05", "2024-01-08", "2024-01-09"]
    found = asked(closes([100, 100.02, 100.04, 100.04], dates), AboveHurdle(1, 0.04))
    assert found.label[:3].tolist() == [1, 0, 0]
    assert found.move[1] == pytest.approx(100.04 / 100.02 - 1.04 ** (3 / 365.25))
    assert found.move[2] == 0
    np.testing.assert_allclose(found.last_move[1:], found.move[:-1])
    assert found.up_means == "a return above 4% a year"


def test_a_flat_close_beats_a_negative_hurdle_but_is_still_flat():
    found = asked(closes([100, 100, 101]), AboveHurdle(1, -0.005))
    assert (found.label[0], found.move[0]) == (1, 0)


@pytest.mark.parametrize(("scale", "unit"), [(1, None), (0.01, "fraction")])
def test_a_yield_is_the_one_known_on_the_decision_date(scale, unit):
    asset = closes(100 * 1.0001 ** np.arange(4))
    yields = pd.Series([1.0, 1, 9, 1, 1, 1], pd.date_range("2023-12-31", periods=6))
    bill = series_of(scale * yields, lag=1)
    found = asked(asset, AboveHurdle(1, yields_in(bill, unit)), [bill])
    assert found.label[:3].tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("values", "unit", "message"),
    [
        ([0.02, 0.05], None, "may mean 0.05% or 5% a year"),
        ([900, 1500], None, "cannot be yearly rates in percent"),
        ([2, 5], "fraction", "cannot be yearly rates in fractions"),
    ],
)
def test_yields_of_a_doubtful_unit_are_refused(values, unit, message):
    with pytest.raises(InputError, match=message):
        yields_in(series_of(pd.Series(values, pd.date_range("2024-01-01", periods=2))), unit)


def cash_returns(tmp_path, header):
    months = pd.period_range("2023-01", periods=24, freq="M").strftime("%Y%m")
    path = tmp_path / "factors.csv"
    path.write_text("\n".join([header, *(f"{month},1.5,0.40" for month in months)]))
    options = ReadOptions(columns={"value": "RF"})
    return read_series(path, options, lag_days=0, before_close=False, as_of=None)


@pytest.mark.parametrize(
    ("header", "per", "labels"),
    [(",Mkt-RF,RF", None, [0, 1]), ("Date,X,RF", "period", [0, 1]), ("Date,X,RF", "year", [1, 1])],
)
def test_ken_frenchs_rf_is_a_months_return(tmp_path, header, per, labels):
    cash = cash_returns(tmp_path, header)
    asset = closes([100, 100.3, 100.8], pd.date_range("2024-03", periods=3, freq="ME"), "monthly")
    yields = yields_in(cash, "percent" if per == "year" else None, per)
    assert asked(asset, AboveHurdle(1, yields), [cash]).label[:2].tolist() == labels


def test_an_rf_of_unknown_origin_is_asked_about(tmp_path):
    with pytest.raises(InputError, match="hurdle_per"):
        yields_in(cash_returns(tmp_path, "Date,X,RF"), "percent")


def test_a_daily_series_changes_from_one_monthly_decision_to_the_next():
    daily = series_of(random_prices(400, 3, start="2019-12-01")["close"], lag=1)
    recipe = Recipe(frequency="monthly", feature_set="none")
    level, change = build_examples(prices(300), [daily], recipe).x.T
    np.testing.assert_allclose(change[1:], np.diff(level))
    as_before = build_examples(prices(300), [daily], replace(recipe, series_at_study_pace=False))
    one_day = as_known(daily, pd.DatetimeIndex(as_before.dates))["change"]
    assert as_before.x[:, 1].tolist() == one_day.tolist()


def test_a_slower_series_keeps_its_last_change():
    monthly = series_of(random_prices(30, 3, start="2019-01-01", freq="ME")["close"], lag=10)
    dates = prices().bars.index
    expected = as_known(monthly, dates)["change"]
    assert change_since_last_decision(monthly, dates).tolist() == expected.tolist()


def test_a_revision_is_not_a_change_and_a_later_one_is_not_seen():
    rows = [(1, 2, 10), (2, 3, 11), (1, 4, 20), (3, 4, 25), (1, 9, 99)]
    releases = pd.DataFrame(rows, columns=["period", "usable_from", "value"])
    for name in ("period", "usable_from"):
        releases[name] = pd.Timestamp("2023-12-31") + pd.to_timedelta(releases[name], "D")
    dates = pd.DatetimeIndex(["2024-01-02", "2024-01-05"])
    assert change_since_last_decision(OutsideSeries("s", releases, True), dates)[1] == 25 - 20


@pytest.mark.parametrize("smoothing", [0, 0.4])
def test_a_supplied_column_is_judged_by_how_it_moves_with_the_last_bar(smoothing):
    bars = random_prices(1500)
    if smoothing:
        bars = bars[["close"]].ewm(alpha=1 - smoothing).mean()
    close, change = bars["close"], bars["close"].pct_change()
    noise = pd.Series(np.random.default_rng(5).standard_normal(1500), bars.index)
    gains, losses = (each.clip(lower=0).ewm(alpha=1 / 14).mean() for each in (change, -change))
    columns = {
        "rsi": gains / (gains + losses),
        "sign": np.sign(change),
        "mean": close.rolling(10).mean(),
        "from its mean": close / close.rolling(50).mean(),
        "old return": change.shift(1),
        "weekday": pd.Series(bars.index.day_of_week, bars.index),
        "true signal": np.sign(change.shift(-1) - smoothing * change) + noise,
        "noise": noise,
        "constant": 0 * noise,
    }
    ready_made = pd.DataFrame(columns).assign(
        up=change.shift(-1) > 0, label_known_on=bars.index.shift(1)
    )
    for asset in (Prices("walk", "daily", bars), table(ready_made)):
        readers = {name for name, column in columns.items() if moves_with_last_bar(column, asset)}
        assert readers == {"rsi", "sign", "mean", "from its mean"}
