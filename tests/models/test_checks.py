from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.markets import monthly_averages, planted
from tests.models.support import CALENDAR, examples, method, table_examples
from tests.support import EVERY_MODEL, random_prices
from updown.data.assets import Prices
from updown.data.examples import Recipe, build_examples
from updown.data.samples import nasdaq, two_signal
from updown.models.checks.outcomes import check_constant_calls, check_sample, fit_flags
from updown.models.checks.supplied_data import check_averaging, check_leak
from updown.models.evaluation import evaluate
from updown.models.families import linear_svm, svm


def index_table(**columns):
    bars = nasdaq()[:"2004"]
    frame = pd.DataFrame({name: make(bars) for name, make in columns.items()})
    frame["last_return"] = bars.close.pct_change()
    frame["up"] = bars.close.shift(-1) > bars.close
    frame["label_known_on"] = bars.index.to_series().shift(-1)
    return table_examples(frame.dropna())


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
    check = check_leak(None, index_table(mystery=make), 1_000)
    assert check.status == "flagged"
    assert "mystery" in check.message
    assert "last_return" not in check.message


def test_two_columns_whose_difference_gives_the_answer_are_named():
    built = index_table(today=lambda bars: bars.close, later=lambda bars: bars.close.shift(-1))
    assert "“today” minus “later”" in check_leak(None, built, 1_000).message


def test_honest_signals_are_not_called_leaks():
    assert (
        check_leak(None, table_examples(two_signal(), label="next_positive"), 140).status
        == "passed"
    )
    built = build_examples(planted(2_000, np.random.default_rng(0)), [], Recipe())
    assert check_leak(None, built, 500).status == "passed"


@pytest.mark.parametrize(("shift", "status"), [(0, "passed"), (-1, "flagged")])
def test_a_high_and_low_from_after_the_close_are_a_leak(shift, status):
    bars = nasdaq()[:"2002"].copy()
    bars[["high", "low"]] = bars[["high", "low"]].shift(shift)
    asset = Prices("index", "daily", bars)
    check = check_leak(asset, build_examples(asset, [], Recipe(feature_set="levels")), 500)
    assert (check.status, "the high and low" in check.message) == (status, bool(shift))


def test_period_averages_are_told_from_closes():
    assert check_averaging(monthly_averages(400, np.random.default_rng(0))).status == "flagged"
    assert check_averaging(Prices("m", "monthly", random_prices(400, freq="ME"))).status == "passed"


def test_a_model_that_repeats_the_baseline_and_a_short_test_are_flagged():
    how = method({"use": ["knn", "ridge"], "ridge": {"alpha": 1e9}})
    found = evaluate(examples(), CALENDAR, how).decisions()
    assert check_constant_calls(found).message.startswith("1 of the 2 models (ridge) made")
    assert check_sample(found).status == "flagged"
    assert check_sample(evaluate(examples(300), CALENDAR, how).decisions()).status == "passed"


@pytest.mark.parametrize("label", [0, 1])
def test_a_window_with_one_class_calls_that_class(label):
    built = examples()
    built = replace(built, label=np.where(np.isnan(built.label), np.nan, label))
    found = evaluate(built, CALENDAR, method(EVERY_MODEL))
    assert {call for calls in found.calls.values() for call in calls} == {bool(label)}
    assert [flag.code for flag in fit_flags(found)] == ["one-class"]


def test_with_fewer_rows_than_k_all_of_them_vote():
    how = method({"use": ["knn"], "knn": {"k": 25}})
    found = evaluate(examples(), replace(CALENDAR, max_train_rows=11), how)
    assert found.scores["knn"].tolist() == found.scores["baseline"].tolist()
    assert [flag.code for flag in fit_flags(found)] == ["few-neighbours"]


@pytest.mark.parametrize(("solver", "kernel"), [(svm, "rbf"), (linear_svm, "linear")])
def test_a_solver_that_stops_early_is_flagged(solver, kernel, monkeypatch):
    monkeypatch.setattr(solver, "MAX_ITERATIONS", 2)
    how = method({"use": ["svm"], "svm": {"kernel": kernel, "C": 1, "gamma": 1}})
    assert [flag.code for flag in fit_flags(evaluate(examples(), CALENDAR, how))] == [
        "not-converged"
    ]
