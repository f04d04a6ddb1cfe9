from dataclasses import replace

import numpy as np
import pytest

from benchmarks.markets import monthly_averages
from benchmarks.recording_faults import FAULTS
from tests.models.support import CALENDAR, examples, method
from tests.support import EVERY_MODEL, random_prices
from updown.data.assets import Prices
from updown.data.examples import Recipe, build_examples
from updown.data.samples import nasdaq
from updown.models.checks.averaging import check_averaging
from updown.models.checks.evidence import Evidence, Statements
from updown.models.checks.outcomes import check_constant_calls, check_sample, fit_flags
from updown.models.checks.pegging import check_pegging
from updown.models.evaluation import evaluate
from updown.models.families import linear_svm, svm
from updown.reporting.findings.flags import check_sentence


def evidence(asset, closes_checked=None):
    built = build_examples(asset, [], Recipe())
    return Evidence(asset, built, 0, statements=Statements(closes=closes_checked))


def averaging(asset):
    return check_averaging(evidence(asset))


@pytest.mark.parametrize(
    ("check", "fault"),
    [
        (check_averaging, "Smoothed value with noise"),
        (check_pegging, "Pegged currency"),
        (check_pegging, "Loosely pegged currency"),
    ],
)
def test_doubtful_daily_closes_are_flagged_until_they_are_vouched_for(check, fault):
    asset = FAULTS[fault](np.random.default_rng(0))
    assert check(evidence(asset)).status == "flagged"
    assert "“Auction prices”" in check_sentence(check(evidence(asset, "Auction prices")))
    assert check(evidence(Prices("index", "daily", nasdaq()))).status == "passed"


def test_period_averages_are_told_from_closes():
    assert averaging(monthly_averages(400, np.random.default_rng(0))).status == "flagged"
    assert averaging(Prices("m", "monthly", random_prices(400, freq="ME"))).status == "passed"


def test_a_model_that_repeats_the_baseline_and_a_short_test_are_flagged():
    how = method({"use": ["knn", "ridge"], "ridge": {"alpha": 1e9}})
    found = evaluate(examples(), CALENDAR, how).decisions()
    assert check_sentence(check_constant_calls(found)).startswith("1 of 2 models (Ridge) made")
    assert check_sample([found], 2).status == "flagged"
    longer = evaluate(examples(750), CALENDAR, how).decisions()
    assert check_sample([longer], 2).status == "passed"
    assert check_sample([longer], 2_000).status == "flagged"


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
