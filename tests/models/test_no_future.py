"""No call depends on anything later. This harness and the audit both catch planted leaks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.models.support import CALENDAR, centred_mean, day, method, prices, table
from tests.support import EVERY_MODEL, QUICK_MODELS, signal_table
from updown.data.assets import OutsideSeries, Prices
from updown.data.benchmark import AgainstBenchmark, BenchmarkColumns
from updown.data.errors import CheckFailed
from updown.data.examples import Recipe, build_examples
from updown.data.hurdle import AboveHurdle, Yields
from updown.data.outside import as_known
from updown.data.own_code import OwnCode
from updown.data.own_function import OwnFunction
from updown.models import calendar, score_table
from updown.models.callers import fitted as callers
from updown.models.checks.audit import audit_future
from updown.models.evaluation import evaluate
from updown.models.fitting import run_here
from updown.reporting.findings.flags import check_sentence


def scores_until(asset, cutoff, models, recipe, frozen=False):
    built = build_examples(asset, [], recipe)
    found = evaluate(built, replace(CALENDAR, frozen=frozen), method(models, keep=6))
    earlier = built.dates[found.rows] <= cutoff
    return {name: scores[earlier].tolist() for name, scores in found.scores.items()}


def models_that_see_the_future(cutoff, models, recipe, frozen=False):
    asset = prices(220)
    bars = asset.bars.copy()
    later = bars.index > cutoff
    bars[later] *= np.random.default_rng(0).uniform(0.3, 3, (later.sum(), 1))
    before = scores_until(asset, cutoff, models, recipe, frozen)
    after = scores_until(replace(asset, bars=bars), cutoff, models, recipe, frozen)
    assert before["baseline"]
    return {name for name in before if before[name] != after[name]}


@pytest.mark.parametrize(
    ("cutoff", "recipe", "frozen"),
    [
        ("2020-09-01", Recipe(5), False),
        ("2020-10-01", Recipe(3, feature_set="levels"), False),
        ("2020-10-14", Recipe(1), False),
        ("2020-09-01", Recipe(5), True),
    ],
)
def test_later_prices_change_no_earlier_score_of_any_model(cutoff, recipe, frozen):
    assert models_that_see_the_future(day(cutoff), EVERY_MODEL, recipe, frozen) == set()


@pytest.mark.parametrize("frozen", [False, True])
def test_appending_rows_changes_no_earlier_score(frozen):
    short, long = prices(205), prices(240)
    cutoff = np.datetime64(short.bars.index[-1], "D")
    found = [scores_until(asset, cutoff, EVERY_MODEL, Recipe(2), frozen) for asset in (short, long)]
    assert len(found[0]) == 8
    assert found[0] == found[1]


def scaler_on_all_rows(monkeypatch):
    honest = score_table.task_for

    def leaky(examples, stretch, family, preparation):
        scaled = replace(examples, x=(examples.x - examples.x.mean(0)) / examples.x.std(0))
        return honest(scaled, stretch, family, replace(preparation, scale="none"))

    monkeypatch.setattr(score_table, "task_for", leaky)
    monkeypatch.setattr("updown.models.checks.audit.task_for", leaky)


def no_purge(monkeypatch):
    def leaky(examples, first_row, gap, cap):
        return calendar.Window(np.flatnonzero(examples.label[:first_row] >= 0), 0, 0, 0)

    monkeypatch.setattr(calendar, "training_window", leaky)


def chosen_on_the_test(monkeypatch):
    honest = callers.ChosenCandidate.calls

    def leaky(caller, workings):
        is_known = workings.examples.label >= 0
        own = [replace(s, selection=s.rows[is_known[s.rows]]) for s in workings.stretches]
        return honest(caller, replace(workings, stretches=own))

    monkeypatch.setattr(callers.ChosenCandidate, "calls", leaky)


LEAKS = [scaler_on_all_rows, centred_mean, no_purge, chosen_on_the_test]


@pytest.mark.parametrize("plant", LEAKS)
def test_the_harness_catches_a_planted_leak(plant, monkeypatch):
    plant(monkeypatch)
    assert models_that_see_the_future(day("2020-10-01"), QUICK_MODELS, Recipe(10))


def audited(asset, series=(), after=None, models=QUICK_MODELS, **recipe):
    built = build_examples(asset, series, Recipe(10, **recipe))
    return audit_future(evaluate(built, CALENDAR, method(models)), asset, series, run_here, after)


@pytest.mark.parametrize("plant", LEAKS)
def test_the_audit_catches_a_planted_leak(plant, monkeypatch):
    plant(monkeypatch)
    with pytest.raises(CheckFailed, match="Future audit: rewriting what was unknown on 2020-"):
        audited(prices())


def weekly_series():
    periods = pd.date_range("2019-01-04", "2021-06-01", freq="W-FRI")
    values = np.random.default_rng(0).standard_normal(len(periods))
    columns = {"period": periods, "usable_from": periods + pd.Timedelta(days=10), "value": values}
    return OutsideSeries("stocks", pd.DataFrame(columns), has_vintages=False)


def before_publication(series, dates):
    early = series.releases.assign(usable_from=series.releases["period"])
    return as_known(replace(series, releases=early), dates)


def own_function(body):
    return (OwnFunction(OwnCode("ideas.py", "features", body.encode())),)


@pytest.mark.parametrize(
    ("module", "recipe", "what"),
    [
        ("feature_sources", {}, "the feature stocks_level"),
        ("hurdle", {"target": AboveHurdle(1, Yields("stocks", "percent"))}, "the last move"),
        (
            "own_function",
            {"more_sources": own_function("features = lambda bars: bars.stocks")},
            "the feature features",
        ),
    ],
)
def test_the_audit_catches_a_series_used_before_its_publication(module, recipe, what, monkeypatch):
    assert audited(prices(), [weekly_series()], **recipe).status == "passed"
    monkeypatch.setattr(f"updown.data.{module}.as_known", before_publication)
    with pytest.raises(CheckFailed, match=what):
        audited(prices(), [weekly_series()], **recipe)


def test_the_audit_catches_a_benchmark_that_is_joined_a_row_early(monkeypatch):
    recipe = {"target": AgainstBenchmark(1, prices(seed=1)), "more_sources": (BenchmarkColumns(),)}
    assert audited(prices(), **recipe).status == "passed"
    honest = AgainstBenchmark._closes_on
    monkeypatch.setattr(AgainstBenchmark, "_closes_on", lambda *given: honest(*given).shift(-1))
    with pytest.raises(CheckFailed, match="the feature excess_return"):
        audited(prices(), **recipe)


def test_the_audit_allows_an_own_function_its_rounding_and_gives_it_possible_bars():
    body = (
        "import numpy as np, scipy.signal\n"
        "def features(bars):\n"
        "    assert (bars.high >= bars.low).all()\n"
        "    return bars.close - scipy.signal.fftconvolve(bars.close, np.ones(4) / 4)[:-3]"
    )
    assert audited(prices(), more_sources=own_function(body)).status == "passed"


def test_the_audit_covers_the_features_of_a_study_without_families():
    check = audited(prices(), models={"use": ["shared"]})
    assert (check.status, check.figures["refits"]) == ("passed", 0)


def test_the_audit_says_what_it_covered():
    check = audited(table(signal_table(260, start="2020-01-01")))
    assert check.status == "passed"
    assert "2020-09-01, 2020-11-16, 2020-12-01" in check_sentence(check)
    assert "6 candidates" in check_sentence(check)


def test_a_monthly_audit_covers_the_new_blocks_only():
    message = check_sentence(audited(prices(), after=day("2020-12-10").item()))
    assert "unknown on 2020-12-01, 2020-12-15 was" in message


def test_the_audit_does_not_pass_when_no_rewrite_takes_effect(monkeypatch):
    monkeypatch.setattr(Prices, "rewritten_after", lambda asset, cutoff, shake: asset)
    assert audited(prices()).status == "flagged"
