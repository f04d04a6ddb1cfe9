from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier

from benchmarks import universes
from benchmarks.simulation import run_case, simulate
from tests.models.support import CALENDAR, prices, table
from tests.support import signal_table
from updown.data.errors import CheckFailed, InputError
from updown.data.examples import Recipe, build_examples
from updown.models.calendar import make_blocks
from updown.models.callers import shared_fit
from updown.models.callers.shared_fit import SharedFit
from updown.models.checks import across_assets
from updown.models.market import Market
from updown.models.results import Flag
from updown.models.scoring.contest import Entrants
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.last_bar import LastBarCalls
from updown.models.scoring.pooling import judge_pooled


def group(seed, accuracy=0.5, rows=1_500, start="2010-01-04", **fields):
    generator = np.random.default_rng(seed)
    actual, baseline = generator.random(rows) < 0.5, np.ones(rows, dtype=bool)
    model = np.where(generator.random(rows) < accuracy, actual, ~actual)
    dates = np.busday_offset(start, np.arange(rows))
    decisions = Decisions(dates, actual, {"baseline": baseline, "model": model}, 1)
    last_bar = LastBarCalls({"same": baseline, "opposite": baseline}, {"model": model})
    return Entrants(f"A{seed}", decisions, last_bar=last_bar, **fields)


def test_the_edge_is_the_mean_over_dates_of_the_mean_over_assets():
    groups = [group(0, 0.6), group(1, 0.5, 400, "2012-01-02"), group(2, 0.4, 900, "2015-06-01")]
    gains = pd.concat(
        pd.Series(1.0 * each.wrong("baseline") - each.wrong("model"), each.dates)
        for each in (one.decisions for one in groups)
    )
    pooled = judge_pooled(groups, 1, ["year"])
    model, by_date = pooled.models["model"], gains.groupby(level=0).mean()
    assert (model.edge, pooled.dates) == (pytest.approx(by_date.mean()), len(by_date))
    assert (model.decisions, model.assets) == (2_800, 3)
    years = by_date.groupby(by_date.index.year.astype(str)).mean().to_dict()
    assert {b.block: b.scores["model"].edge for b in pooled.blocks} == pytest.approx(years)


def test_one_asset_gets_no_pooled_verdict():
    assert judge_pooled([group(0)], 1) is None


def test_copies_of_an_asset_are_worth_one_and_unrelated_assets_all_count():
    copies = judge_pooled([replace(group(0), asset=str(n)) for n in range(10)], 1)
    unrelated = judge_pooled([group(seed) for seed in range(10)], 1)
    assert copies.independent_assets == pytest.approx(1)
    assert unrelated.independent_assets > 9
    assert unrelated.detectable_edge == pytest.approx(copies.detectable_edge / 10**0.5, rel=0.06)


def test_a_win_that_one_asset_carries_says_so():
    carried = judge_pooled([group(0, 0.85), *(group(seed) for seed in range(1, 5))], 1)
    spread = judge_pooled([group(seed, 0.57) for seed in range(5)], 1)
    found = [
        (each.models["model"].rule, each.models["model"].carried_by) for each in (carried, spread)
    ]
    assert found == [("win", "A0"), ("win", None)]
    assert spread.models["model"].assets_ahead == 5


@pytest.mark.parametrize(
    ("flag", "others", "rule"),
    [
        ("averaged-prices", 0.5, "unvouched"),
        ("averaged-prices", 0.6, "win"),
        ("likely-leak", 0.6, "likely-leak"),
    ],
)
def test_a_doubt_about_one_asset_counts_unless_the_others_win_without_it(flag, others, rule):
    groups = [group(0, 0.85, flags=[flag]), *(group(seed, others) for seed in range(1, 4))]
    assert judge_pooled(groups, 1).models["model"].rule == rule


@pytest.mark.parametrize(("accuracy", "rule"), [(0.57, "unvouched"), (0.4, "not-significant")])
def test_a_doubt_about_the_choice_of_assets_matters_only_to_a_win(accuracy, rule):
    doubts = [Flag("assets-chosen")]
    pooled = judge_pooled([group(seed, accuracy) for seed in range(5)], 1, doubts=doubts)
    assert (pooled.models["model"].rule, pooled.flags == doubts) == (rule, rule == "unvouched")


def test_knowing_each_assets_drift_is_no_pooled_win():
    def drifting(seed, rises):
        one = group(seed)
        actual = np.random.default_rng(seed).random(1_500) < (0.6 if rises else 0.4)
        calls = {"baseline": np.full(1_500, not rises), "model": np.full(1_500, rises)}
        return replace(one, decisions=replace(one.decisions, actual=actual, calls=calls))

    groups = [drifting(seed, seed % 2 == 0) for seed in range(6)]
    assert judge_pooled(groups, 1).models["model"].rule == "constant-call"


def test_a_small_shared_edge_shows_only_when_pooled():
    assets = universes.shared_edge(0.03, np.random.default_rng(0))
    judgement = simulate(assets, ["shared"], checks_inputs=False).judged()
    assert judgement.pooled.models["shared"].verdict == "beats-baseline"
    assert sum(each["shared"].rule == "win" for each in judgement.verdicts) <= 2


@pytest.mark.parametrize("name", ["ragged dates; horizon 21", "repeated", "hours apart", "bounce"])
def test_a_universe_with_nothing_in_it_does_not_beat_the_baseline(name):
    (case,) = [case for case in universes.CASES if name in case.name]
    assert run_case(case, 1)["Pooled `beats-baseline`"] == 0


def build(asset):
    return build_examples(asset, [], Recipe())


def markets(count=3):
    assets = [replace(prices(seed=seed), name=str(seed)) for seed in range(count)]
    return [Market(asset, build(asset), CALENDAR) for asset in assets]


def test_the_shared_model_is_a_ridge_on_rows_known_before_the_block_each_scaled_alone():
    universe = markets()
    examples = universe[0].examples
    block = next(each for each in make_blocks(examples, CALENDAR) if each.name == "2020-10")
    assert examples.dates[block.rows[0]] == date(2020, 10, 1)
    x, y = [], []
    for market in universe:
        own = market.examples
        rows = own.x[own.known_on < np.datetime64("2020-10-01")]
        x.append((rows - rows.mean(axis=0)) / rows.std(axis=0))
        y.append(own.label[: len(rows)])
    expected = RidgeClassifier(shared_fit.PENALTY).fit(np.vstack(x), np.concatenate(y))
    order = np.argsort([column.name for column in examples.columns])
    fit = SharedFit(universe).fit_for(examples, block)
    assert fit.weights == pytest.approx(expected.coef_.ravel()[order])
    assert (fit.intercept, fit.rows) == (pytest.approx(expected.intercept_[0]), 3 * len(rows))


def on_the_first_date(monkeypatch):
    def cutoff(examples, stretch):
        return examples.dates[stretch.rows[0]] + np.timedelta64(1, "D")

    monkeypatch.setattr(shared_fit, "cutoff_of", cutoff)
    monkeypatch.setattr(across_assets, "cutoff_of", cutoff)


def scaled_on_all_rows(monkeypatch):
    honest = shared_fit._features

    def leaky(examples, rows, columns):
        return honest(examples, rows, columns).clip(max=examples.x.mean())

    monkeypatch.setattr(shared_fit, "_features", leaky)


@pytest.mark.parametrize(
    ("spoil", "check"), [(on_the_first_date, "Split check"), (scaled_on_all_rows, "Future audit")]
)
def test_a_leak_across_assets_is_caught(spoil, check, monkeypatch):
    assert across_assets.check_across_assets(SharedFit(markets()), build).status == "passed"
    spoil(monkeypatch)
    with pytest.raises(CheckFailed, match=check):
        across_assets.check_across_assets(SharedFit(markets()), build)


def test_assets_without_a_common_feature_cannot_share_a_model():
    one = table(signal_table())
    other = replace(one, features=one.features.add_suffix("_2"))
    with pytest.raises(InputError, match="none in common"):
        SharedFit([Market(each, build(each), CALENDAR) for each in (one, other)])
