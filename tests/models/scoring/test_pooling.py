from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks import pooled_callers, universes
from benchmarks.simulation import run_case, simulate
from tests.models.support import idle_rules
from updown.models.scoring.contest import CallerGroup, ChallengeCalls
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.judge import Judge


def group(seed, accuracy=0.5, rows=1_500, start="2010-01-04", step=1, horizon=1, **fields):
    generator = np.random.default_rng(seed)
    actual, baseline = generator.random(rows) < 0.5, np.ones(rows, dtype=bool)
    model = np.where(generator.random(rows) < accuracy, actual, ~actual)
    dates = np.busday_offset(start, step * np.arange(rows))
    calls = {"baseline": baseline, "model": model}
    decisions = Decisions(dates, actual, calls, 1, settled=np.busday_offset(dates, horizon))
    challenging = ChallengeCalls(idle_rules(baseline), {"model": model})
    return CallerGroup(f"A{seed}", decisions, challenge_calls=challenging, **fields)


def pooled(groups, tests=1, doubts=()):
    return Judge(tests, tests, doubts).scorecards(groups, has_pool=True)[None]["model"]


def test_every_call_counts_once():
    groups = [group(0, 0.6), group(1, 0.5, 400, "2012-01-02"), group(2, 0.4, 900, "2015-06-01")]
    gains = pd.concat(
        pd.Series(1.0 * each.wrong("baseline") - each.wrong("model"), each.dates)
        for each in (one.decisions for one in groups)
    )
    card, errors = pooled(groups), sum(one.decisions.wrong("model").sum() for one in groups)
    assert (card.edge, card.dates) == (pytest.approx(gains.mean()), gains.index.nunique())
    assert (card.decisions, card.assets, card.error_rate) == (2_800, 3, errors / 2_800)
    years = gains.groupby(gains.index.year.astype(str)).mean().to_dict()
    assert {block.block: block.scores["model"].edge for block in card.blocks} == pytest.approx(
        years
    )
    assert pooled(groups[::-1]) == card


def test_a_caller_with_one_asset_is_in_the_pool_with_that_assets_figures():
    cards = Judge(1).scorecards([group(0, 0.6)], has_pool=True)
    alone, together = cards["A0"]["model"], cards[None]["model"]
    assert (together.edge_interval, together.rule) == (alone.edge_interval, "win")


@pytest.mark.parametrize(("horizon", "span"), [(1, 1), (5, 5), (21, 21)])
def test_the_span_is_how_long_a_call_is_open_and_not_the_gap_between_one_assets_calls(
    horizon, span
):
    starts = np.busday_offset("2010-01-04", np.arange(50))
    groups = [group(n, 0.5, 30, start, 50, horizon) for n, start in enumerate(starts)]
    assert pooled(groups).span == span


def test_copies_of_an_asset_are_worth_one_and_unrelated_assets_all_count():
    copies = pooled([replace(group(0), asset=str(n)) for n in range(10)])
    unrelated = pooled([group(seed) for seed in range(10)])
    assert copies.independent_assets == pytest.approx(1)
    assert unrelated.independent_assets > 9
    assert unrelated.detectable_edge == pytest.approx(copies.detectable_edge / 10**0.5, rel=0.06)


def test_a_win_that_one_asset_carries_says_so():
    carried = pooled([group(0, 0.85), *(group(seed) for seed in range(1, 5))])
    spread = pooled([group(seed, 0.57) for seed in range(5)])
    assert [(each.rule, each.carried_by) for each in (carried, spread)] == [
        ("win", "A0"),
        ("win", None),
    ]
    assert spread.assets_ahead == 5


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
    assert pooled(groups).rule == rule


def test_the_others_must_win_at_the_corrected_level():
    clear = [group(seed, 0.55) for seed in range(1, 4)]
    groups, tests = [group(0, 0.9, flags=["averaged-prices"]), *clear], 0.02 / pooled(clear).p_worst
    assert (pooled(groups).rule, pooled(groups, round(tests)).rule) == ("win", "unvouched")


@pytest.mark.parametrize(("accuracy", "rule"), [(0.57, "unvouched"), (0.4, "not-significant")])
def test_a_doubt_about_the_choice_of_assets_matters_only_to_a_win(accuracy, rule):
    assert (
        pooled([group(seed, accuracy) for seed in range(5)], doubts=["assets-chosen"]).rule == rule
    )


def test_knowing_each_assets_drift_is_no_pooled_win():
    def drifting(seed, rises):
        one = group(seed)
        actual = np.random.default_rng(seed).random(1_500) < (0.6 if rises else 0.4)
        calls = {"baseline": np.full(1_500, not rises), "model": np.full(1_500, rises)}
        return replace(one, decisions=replace(one.decisions, actual=actual, calls=calls))

    assert pooled([drifting(seed, seed % 2 == 0) for seed in range(6)]).rule == "constant-call"


def test_one_lucky_day_with_a_long_list_is_one_bet():
    lucky = [group(seed, 1.0, 1, "2010-03-01") for seed in range(1, 500)]
    card = pooled([group(0, 0.5, 100), *lucky])
    assert (card.error_rate < 0.1, card.independent < 2, card.verdict) == (
        True,
        True,
        "no-evidence",
    )


def test_a_claim_is_judged_on_the_whole_record():
    groups = [group(seed, 0.5, 40, claimed=0.62) for seed in range(30)]
    cards = Judge(1).scorecards(groups, has_pool=True)
    assert cards.pop(None)["model"].claim.finding == "ruled-out"
    assert sum(own["model"].claim.finding == "cannot-tell" for own in cards.values()) > 15


def test_a_small_shared_edge_shows_only_when_pooled():
    assets = universes.shared_edge(0.03, np.random.default_rng(0))
    cards = simulate(assets, ["shared"], checks_inputs=False).judged()
    assert cards.pop(None)["shared"].verdict == "beats-baseline"
    assert sum(each["shared"].rule == "win" for each in cards.values()) <= 2


@pytest.mark.parametrize("name", ["ragged dates; horizon 21", "repeated", "hours apart", "bounce"])
def test_a_universe_with_nothing_in_it_does_not_beat_the_baseline(name):
    (case,) = [case for case in universes.CASES if name in case.name]
    assert run_case(case, 1)["Pooled `beats-baseline`"] == 0


@pytest.mark.parametrize(("name", "wins"), [("70% right", 1), ("over 10 years", 0)])
def test_an_analyst_of_many_stocks_wins_and_a_sector_bet_does_not(name, wins):
    (case,) = [case for case in pooled_callers.CASES if name in case.name]
    assert run_case(case, 1)["`beats-baseline`"] == wins
