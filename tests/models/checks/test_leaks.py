from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from benchmarks import leaks
from benchmarks.leaks import Setting, asset_with, centred, random_closes
from benchmarks.markets import planted, walk
from tests.models.support import method, table
from tests.support import signal_table
from tests.two_signal import two_signal
from updown.data.assets import OutsideSeries, Prices
from updown.data.examples import Recipe, build_examples
from updown.data.samples import nasdaq
from updown.models.calendar import Calendar
from updown.models.checks.evidence import Evidence
from updown.models.checks.leaks import check_leak
from updown.models.evaluation import evaluate
from updown.reporting.findings.flags import check_sentence

MAKERS = {
    f"{kind} {name}": make for kind in leaks.LEAKS for name, make in leaks.LEAKS[kind].items()
}


def leak_check(asset, first_test_row, series=(), **recipe):
    examples = build_examples(asset, series, Recipe(**recipe))
    return check_leak(Evidence(asset, examples, first_test_row, series))


def check_with_models(asset):
    examples = build_examples(asset, [], Recipe())
    calendar = Calendar(date(2002, 1, 1), date(2003, 1, 1), "year")
    evaluation = evaluate(examples, calendar, method({"use": ["knn", "ridge"]}))
    return check_leak(Evidence(asset, examples, evaluation.rows[0], evaluation=evaluation))


def named(check):
    return [name for leak in check.figures.get("leaks", []) for name in leak["columns"]]


def series_of(values):
    releases = {"period": values.index, "usable_from": values.index, "value": values.to_numpy()}
    return OutsideSeries("other", pd.DataFrame(releases), has_vintages=False)


def prices_of(close):
    return Prices("asset", "daily", close.to_frame("close"))


def noise_columns(close, count, generator):
    values = generator.standard_normal((count, len(close)))
    return {f"noise{number}": pd.Series(each, close.index) for number, each in enumerate(values)}


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def index_table(**columns):
    bars = nasdaq()[:"2004"]
    frame = pd.DataFrame({name: make(bars) for name, make in columns.items()})
    frame["last_return"] = bars.close.pct_change()
    frame["up"] = bars.close.shift(-1) > bars.close
    frame["label_known_on"] = bars.index.to_series().shift(-1)
    return table(frame.dropna())


@pytest.mark.parametrize(
    "make",
    [
        lambda bars: (bars.close.shift(-1) <= bars.close).astype(float),
        lambda bars: bars.close.pct_change().shift(-1),
        lambda bars: (bars.close - bars.open).shift(-1),
        lambda bars: bars.close.pct_change().shift(-1).where(bars.index.year > 2002, 0.0),
    ],
)
def test_a_column_that_gives_the_answer_is_named(make):
    check = leak_check(index_table(mystery=make), 1_000)
    assert check.status == "flagged"
    assert "mystery" in check_sentence(check)
    assert "last_return" not in check_sentence(check)


def test_two_columns_whose_difference_gives_the_answer_are_named():
    built = index_table(today=lambda bars: bars.close, later=lambda bars: bars.close.shift(-1))
    assert named(leak_check(built, 1_000)) == ["later"]
    built = index_table(
        plain=lambda bars: np.sin(bars.close),
        tilted=lambda bars: np.sin(bars.close) + bars.close.pct_change().shift(-1),
    )
    assert "“plain” minus “tilted”" in check_sentence(leak_check(built, 1_000))


def test_honest_signals_are_not_called_leaks():
    assert leak_check(table(two_signal(), label="next_positive"), 140).status == "passed"
    built = planted(2_000, np.random.default_rng(0))
    assert leak_check(built, 500).status == "passed"


@pytest.mark.parametrize(("shift", "status"), [(0, "passed"), (-1, "flagged")])
def test_a_high_and_low_from_after_the_close_are_a_leak(shift, status):
    bars = nasdaq()[:"2002"].copy()
    bars[["high", "low"]] = bars[["high", "low"]].shift(shift)
    asset = Prices("index", "daily", bars)
    check = leak_check(asset, 500, feature_set="levels")
    assert (check.status, "the high and low" in check_sentence(check)) == (status, bool(shift))


@pytest.mark.parametrize(("form", "horizon"), [("prices", 1), ("prices", 5), ("table", 5)])
@pytest.mark.parametrize("name", MAKERS)
def test_a_column_that_reads_ahead_is_named_among_honest_ones(name, form, horizon, generator):
    close = random_closes(900, generator)
    columns = leaks.indicators(close) | {"mystery": MAKERS[name](close, generator)}
    assert named(leaks.leak_check(close, columns, form, horizon)) == ["mystery"]


@pytest.mark.parametrize("kind", ["Centred", "Newest-first", "Day-early"])
def test_labels_alone_show_a_column_that_reads_ahead(kind, generator):
    close = random_closes(2_000, generator)
    for make in leaks.LEAKS[kind].values():
        check = leaks.leak_check(close, {"mystery": make(close, generator)}, "labels")
        assert named(check) == ["mystery"]


@pytest.mark.parametrize(("shift", "expected"), [(0, []), (-1, ["other"])])
def test_labels_of_five_rows_show_a_return_that_is_a_row_early(shift, expected, generator):
    close = random_closes(1_500, generator)
    other = leaks.related(close, generator).pct_change().shift(shift)
    assert named(leaks.leak_check(close, {"other": other}, "labels", horizon=5)) == expected


@pytest.mark.parametrize("name", list(leaks.DRAWS)[-3:])
def test_honest_columns_and_planted_signals_pass(name, generator):
    for setting in [*leaks.SETTINGS.values(), Setting(120, "prices")] * 2:
        close, columns = leaks.DRAWS[name](setting, generator)
        assert named(leaks.leak_check(close, columns, setting.form, setting.horizon)) == []


@pytest.mark.parametrize("rows", [150, 600, 3_000])
def test_a_signal_that_is_right_three_times_in_four_passes(rows):
    for seed in range(5):
        assert leak_check(table(signal_table(rows, seed)), rows // 2).status == "passed"


@pytest.mark.parametrize("frequency", ["weekly", "monthly"])
def test_a_centred_series_is_found_after_resampling(frequency, generator):
    close = random_closes(2_700, generator)
    for mean, status in ((centred(close, 61), "flagged"), (close.rolling(61).mean(), "passed")):
        series = [series_of((close / mean).dropna())]
        assert leak_check(prices_of(close), 90, series, frequency=frequency).status == status


def test_a_very_wide_centred_mean_is_found(generator):
    close = random_closes(2_500, generator)
    gap = 100 * (close / centred(close, 201) - 1)
    assert named(leaks.leak_check(close, {"gap": gap})) == ["gap"]


@pytest.mark.parametrize("summary", ["mean", "last"])
@pytest.mark.parametrize("period", ["W-MON", "MS"])
def test_a_period_dated_at_its_start_is_found(period, summary, generator):
    close = random_closes(3_000, generator)
    values = close.resample(period, label="left", closed="left").agg(summary)
    early, on_time = ([series_of(each.dropna())] for each in (values, values.shift()))
    assert "other_level" in named(leak_check(prices_of(close), 750, early))
    assert leak_check(prices_of(close), 750, on_time).status == "passed"


@pytest.mark.parametrize(("start", "stop"), [(2_700, 3_000), (1_200, 1_900)])
def test_a_leak_is_found_wherever_it_begins(start, stop, generator):
    close = random_closes(3_000, generator)
    mean = close.rolling(11).mean()
    mean.iloc[start:stop] = centred(close, 11).iloc[start:stop]
    [leak] = leaks.leak_check(close, {"mean": mean}).figures["leaks"]
    assert leak["first"] < str(close.index[stop - 1].date())
    assert leak["last"] > str(close.index[start].date())


@pytest.mark.parametrize(("start", "rows_early"), [(780, 1), (1_150, 1), (0, 5), (780, 3)])
def test_a_slip_of_the_open_high_and_low_is_found_wherever_it_begins(start, rows_early, generator):
    asset, slipped = walk("plain", 1_300, generator), ["open", "high", "low"]
    assert leak_check(asset, 760).status == "passed"
    bars = asset.bars.copy()
    bars.loc[bars.index[start:], slipped] = bars[slipped].shift(-rows_early)[start:]
    assert "high" in named(leak_check(replace(asset, bars=bars.dropna()), 760))


def test_one_leak_among_many_columns_is_the_only_one_named(generator):
    close = random_closes(800, generator)
    columns = noise_columns(close, 70, generator)
    assert leaks.leak_check(close, columns).status == "passed"
    columns["noise40"] = close / centred(close, 21)
    assert named(leaks.leak_check(close, columns)) == ["noise40"]


@pytest.mark.parametrize("form", ["prices", "labels"])
def test_a_leak_that_is_split_over_columns_names_them(form, generator):
    close = random_closes(1_500, generator)
    columns = noise_columns(close, 6, generator)
    leak = (close / centred(close, 7) - 1) * 100
    columns["rest"] = leak - 3 * columns["noise0"] - 3 * columns["noise1"]
    check = leaks.leak_check(close, columns, form)
    assert sorted(named(check)) == ["noise0", "noise1", "rest"]
    assert "a blend of the columns, chiefly “rest”" in check_sentence(check)


def test_a_leak_that_only_a_model_can_read_is_found_in_its_scores(generator):
    close = random_closes(1_500, generator)
    columns = noise_columns(close, 2, generator)
    columns["key"] = np.sign(close.diff().shift(-1) * columns["noise0"]) * columns["noise0"].abs()
    asset = asset_with(close, columns, "labels", horizon=1)
    assert leak_check(asset, 500).status == "passed"
    check = check_with_models(asset)
    assert "the scores of knn" in check_sentence(check)
    assert {"key", "noise0"} <= set(named(check))


@pytest.mark.parametrize("recorded", ["smoothed", "interpolated"])
def test_closes_that_foretell_themselves_are_no_leak(recorded, generator):
    close = random_closes(1_500, generator)
    if recorded == "smoothed":
        close = close.ewm(alpha=0.1).mean()
    else:
        close = close[::21].reindex(close.index).interpolate()
    columns = leaks.indicators(close) | noise_columns(close, 2, generator)
    assert named(check_with_models(asset_with(close, columns, "prices", horizon=1))) == []


def test_constant_columns_and_flat_prices_raise_nothing(generator):
    close = random_closes(400, generator)
    columns = {"zero": 0 * close, "one": 0 * close + 1, "count": (0 * close + 1).cumsum()}
    for prices in (close, 0 * close + 5, close - close.median()):
        for form in ("prices", "table"):
            assert leaks.leak_check(prices, columns, form).status == "passed"


def test_a_few_wrong_closes_are_no_leak(generator):
    asset = walk("plain", 900, generator)
    asset.bars.iloc[[300, 850], asset.bars.columns.get_loc("close")] *= 1.3
    assert leak_check(asset, 500).status == "passed"


@pytest.mark.parametrize("strong_rows", [1_400, 9_000])
def test_a_signal_that_calls_seven_labels_in_ten_passes(strong_rows):
    for seed in range(6):
        frame = signal_table(strong_rows + 700, seed)
        strength = np.where(np.arange(len(frame)) < strong_rows, 0.8, 0)
        frame["up"] = strength * frame["signal"] + frame.pop("noise") > 0
        assert leak_check(table(frame), 780).status == "passed"
