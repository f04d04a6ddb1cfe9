"""Own functions: what is proved, what is refused, and what each column is found to read."""

import sys
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.models.support import table
from tests.own_code import source_of
from tests.support import random_prices, signal_table
from updown.data.assets import OutsideSeries, Prices
from updown.data.errors import CheckFailed, InputError
from updown.data.examples import Recipe, build_examples
from updown.data.own_code import OwnCode
from updown.data.own_function import OwnFunction

ROWS = 300


def market(rows=ROWS):
    bars = random_prices(rows)
    bars["volume"] = np.random.default_rng(1).integers(1000, 9000, rows).astype(float)
    bars.loc[bars.index[[77, 251]], "volume"] = np.nan
    return Prices("walk", "daily", bars)


def spread(start="2019-01-01"):
    periods = pd.bdate_range(start, "2022-01-01")
    values = 3 + np.random.default_rng(2).standard_normal(len(periods)).cumsum() / 50
    columns = {"period": periods, "usable_from": periods + pd.Timedelta(days=1), "value": values}
    return OutsideSeries("spread", pd.DataFrame(columns), has_vintages=False)


def built(body, top="", asset=None, series=(), feature_set="none", closed_from=None):
    code = OwnCode("ideas.py", "features", source_of(body, top).encode())
    recipe = Recipe(feature_set=feature_set, more_sources=(OwnFunction(code, closed_from),))
    return build_examples(asset or market(), series, recipe)


def prove(body, top=""):
    (claim,) = built(body, top).claims
    claim.prove(np.arange(220, ROWS))


ZIGZAG = """
leg, pivot, rising = np.zeros(len(c)), 0, True
for n, price in enumerate(c):
    if (price > c.iloc[pivot]) == rising:
        leg[pivot:n], pivot = rising, n
    elif abs(price / c.iloc[pivot] - 1) > 0.02:
        rising = not rising
        leg[pivot:n], pivot = rising, n
return pd.DataFrame({"x": leg}, bars.index)
"""
LEAKS = {
    "next row": "x=c.shift(-1)",
    "next row, filled": "x=(c.shift(-1) > c)",
    "centred window": "x=c.rolling(5, center=True, min_periods=1).mean()",
    "z-score": "x=(c - c.mean()) / c.std()",
    "rank": "x=c.rank(pct=True)",
    "backward fill over one gap": "x=bars.volume.bfill()",
    "interpolation over one gap": "x=bars.volume.interpolate()",
    "month end": "x=c.groupby(c.index.to_period('M')).transform('last')",
    "zigzag": ZIGZAG,
    "one date only": "x=c.where(np.arange(len(c)) != 263, c.shift(-1).fillna(0))",
    "in the last digits": "x=1 + 1e-10 * (c.shift(-1) > c)",
    "beside a huge value": "x=(c.shift(-1) > c) + 1e15 * (np.arange(len(c)) == 3)",
    "in training rows only": "x=c.where(np.arange(len(c)) != 50, c.iloc[-1])",
    "by editing the bars": "bars['close'] = c.shift(-1)\nreturn bars.close.to_frame('x')",
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_look_ahead_fails_the_proof(leak):
    with pytest.raises(CheckFailed, match=r"column “x” of ideas.py:features looks ahead"):
        prove(LEAKS[leak])


def test_a_failure_gives_the_date_and_both_values():
    volume = market().bars["volume"]
    day, used = f"{volume.index[251]:%Y-%m-%d}", f"{volume.iloc[252]:g}"
    with pytest.raises(CheckFailed, match=f"value on {day} is {used} with later data, but NaN"):
        prove("fine=c, x=bars.volume.bfill()")


@pytest.mark.parametrize(
    "body",
    [
        "kept.setdefault('x', c.shift(-1))\nreturn kept['x'].iloc[: len(c)].to_frame('x')",
        "return (c / kept.setdefault('mean', c.mean())).to_frame('x')",
    ],
)
def test_what_a_function_keeps_between_calls_hides_nothing(body):
    with pytest.raises(CheckFailed, match="looks ahead"):
        prove(body, top="kept = {}")


def test_nor_does_what_a_module_of_the_quants_own_keeps(tmp_path, monkeypatch):
    helper = "kept = {}\ndef scaled(c):\n    return c / kept.setdefault('mean', c.mean())"
    (tmp_path / "my_scaling.py").write_text(helper)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CheckFailed, match="looks ahead"):
        prove("x=scaled(c)", top="from my_scaling import scaled")
    assert "my_scaling" not in sys.modules


def test_a_function_that_is_not_repeatable_is_told_so():
    with pytest.raises(CheckFailed, match=r"“x” of ideas\.py:features is not repeatable"):
        built("x=np.random.default_rng().random(len(c))")


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("x=c.ewm(span=20).mean(), y=c / c.rolling(200).mean(), z=c.expanding().rank()", ""),
        ("x=talib.RSI(c, 14), y=talib.ADX(bars.high, bars.low, c)", "import talib"),
        ("x=fftconvolve(c, np.ones(9))[: len(c)] - 9 * c", "from scipy.signal import fftconvolve"),
        ("x=np.random.default_rng(0).random(len(c)), y=(c.diff() > 0).shift()", ""),
    ],
)
def test_honest_indicators_pass(body, top):
    prove(body, top)


def test_a_functions_warning_is_shown_once():
    with pytest.warns(UserWarning, match="mind") as shown:
        prove("warnings.warn('mind')\nreturn c.diff()", top="import warnings")
    assert len(shown) == 1


def test_a_function_may_edit_its_argument():
    asset = market()
    body = "bars['close'] *= 2\nbars.index.name = 'day'\nreturn bars[['close']]"
    found = built(body, asset=asset, feature_set="relative")
    pd.testing.assert_frame_equal(asset.bars, market().bars)
    assert found.x[:, -1].tolist() == (2 * asset.bars["close"][19:]).tolist()
    found.claims[0].prove(np.array([100, 101]))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x=bars['Close']", r"KeyError: 'Close' \(line 6\).* open, high, low, close, volume"),
        ("raise SystemExit(0)\nreturn", "failed on the 300 bars"),
        ("return", "returned nothing"),
        ("return c.to_numpy()", "of type ndarray"),
        ("return c.diff().dropna()", "299 rows for 300 bars"),
        ("return c.reset_index(drop=True)", "do not have the bars' dates"),
        ("return c[::-1]", "do not have the bars' dates"),
        ("return bars[[]]", "0 columns"),
        ("return bars[['close', 'close']]", "two columns called close"),
        ("x=bars.index.day_name()", "column x as .*, not as numbers"),
        ("x=c.rolling(400).mean()", "“x” of ideas.py:features has no value on any of the 300"),
        ("x=c / 0", "has no value"),
        ("return (", "cannot be loaded: SyntaxError"),
    ],
)
def test_a_faulty_function_gets_a_clear_error(body, message):
    with pytest.raises(InputError, match=message):
        built(body)


def test_only_columns_that_read_the_last_bar_say_so():
    readers = {
        "change": "c.pct_change()",
        "slow": "c.rolling(200).mean()",
        "range": "bars.high / bars.low",
        "volume": "bars.volume",
        "new_high": "c >= c.rolling(60).max()",
        "rare": "c.pct_change() > 0.025",
        "on_mondays": "c.diff().where(c.index.day_of_week == 0, c.diff().shift(3))",
        "with_series": "c / bars.spread",
    }
    others = {
        "weekday": "c.index.day_of_week",
        "old": "c.pct_change().shift(1)",
        "old_mean": "c.ewm(span=9).mean().shift(1)",
        "series": "bars.spread.diff(5)",
    }
    body = ", ".join(f"{name}={code}" for name, code in (readers | others).items())
    found = built(body, series=[spread()])
    assert {each.name for each in found.columns if each.reads_last_bar} == set(readers)
    on_series = {
        each.name: each.series for each in found.columns if each.function and each.supplied
    }
    assert on_series == {"with_series": "spread", "series": "spread"}


def test_a_column_from_a_file_of_the_functions_own_is_not_taken_as_proved(tmp_path):
    market().bars["close"].diff().shift(-1).fillna(0).to_csv(tmp_path / "next.csv")
    top = f"f = pd.read_csv(r'{tmp_path / 'next.csv'}', index_col=0, parse_dates=True).close"
    body = (
        "by_date=f.reindex(c.index), mixed=c + f.reindex(c.index).fillna(0), "
        "by_row=f.to_numpy()[: len(c)], month=c.index.month, plain=c.diff(), "
        "mixed_by_row=c.diff() + f.to_numpy()[: len(c)], total=bars.volume.cumsum(), "
        "z=(c - c.expanding().mean()) / c.expanding().std(), rank=c.expanding().rank(pct=True), "
        "slow=c.ewm(span=200).mean(), rebased=c / c.iloc[0], count=np.arange(len(c)), "
        "day_in_month=c.groupby(c.index.to_period('M')).cumcount()"
    )
    unproved = {each.name for each in built(body, top).columns if each.supplied and not each.series}
    assert unproved == {"by_date", "mixed", "by_row", "mixed_by_row"}


def test_a_series_is_seen_as_known_on_each_date():
    series, dates = spread(), market().bars.index
    known = series.releases.set_index("usable_from")["value"].asof(dates)
    assert built("x=bars.spread", series=[series]).x[:, -1].tolist() == known.tolist()
    with pytest.raises(InputError, match="the series volume has the name of another column"):
        built("x=c", series=[replace(series, name="volume")])


def test_a_function_of_a_table_sees_no_label_and_stays_on_the_tables_terms():
    found = built("return bars.add_prefix('own ')", asset=table(signal_table(60)))
    own = {each.name: each.supplied for each in found.columns if each.function}
    assert own == {"own signal": True, "own noise": True}


def test_a_look_back_is_a_warm_up_but_a_late_series_is_named():
    long = built("x=c.rolling(200).mean()")
    assert (len(long.dates), long.start, long.notes) == (101, date(2020, 1, 1), ())
    (note,) = built("x=bars.spread.diff(3)", series=[spread("2020-06-01")]).notes
    assert "the series spread is not known until 2020-06-03" in note.message


def test_a_gap_repeats_the_value_before_and_is_noted():
    found = built("x=bars.volume, y=1 / (c.index.day - 15)")
    assert found.x[77, 0] == found.x[76, 0]
    assert np.isfinite(found.x).all()
    assert [note.count for note in found.notes] == [2, (market().bars.index.day == 15).sum()]


def test_a_name_that_is_taken_gets_a_number():
    names = [each.name for each in built("momentum=c", feature_set="relative").columns]
    assert (names.count("momentum"), names[-1]) == (1, "momentum (2)")


def test_a_closed_test_is_never_shown_to_the_function():
    body = "assert len(c) <= 130\nreturn c.diff()"
    assert len(built(body, closed_from=date(2020, 7, 1)).dates) == ROWS - 1
