from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from tests.models.support import idle_rules
from updown.data.errors import CheckFailed
from updown.models.scoring.contest import CallerGroup, ChallengeCalls
from updown.models.scoring.decisions import Decisions, smallest_win
from updown.models.scoring.judge import Judge
from updown.models.scoring.statistics import (
    chance_interval,
    edge_over,
    error_interval,
    holm,
    mean_of,
)


def decisions(accuracy, rows=1_000, span=1, share_up=0.5, baseline=True, seed=0):
    generator = np.random.default_rng(seed)
    actual = generator.random(rows) < share_up
    calls = {
        "baseline": np.full(rows, baseline),
        "model": np.where(generator.random(rows) < accuracy, actual, ~actual),
    }
    return Decisions(np.busday_offset("2000-01-03", np.arange(rows)), actual, calls, span)


def verdict_on(case, flags=(), tests=1, vouched=(), rules=None, withheld=None):
    """By default the last bar alone earns nothing, and the model does not need it."""
    rules = idle_rules(case.calls["baseline"]) | (rules or {})
    refitted = {"model": case.calls["model"] if withheld is None else withheld}
    group = CallerGroup("asset", case, flags, vouched, ChallengeCalls(rules, refitted))
    return Judge(tests).scorecards([group])["asset"]["model"]


def test_the_p_value_follows_the_papers_formula():
    values, n, terms = np.random.default_rng(1).choice([-1.0, 0, 1], 500), 500, 12
    times = np.arange(1, n + 1) - 0.5
    sums = [np.sqrt(2 / n) * values @ np.cos(np.pi * j * times / n) for j in range(1, terms + 1)]
    t = np.sqrt(n) * values.mean() / np.sqrt(np.mean(np.square(sums)))
    assert mean_of(values, span=10).p_value == pytest.approx(stats.t.sf(t, terms))


@pytest.mark.parametrize("values", [[0.0] * 50, [1.0] * 50, [1.0]])
def test_zero_variance_gives_a_p_of_one(values):
    assert mean_of(np.array(values), 1).p_value == 1


def test_holm_steps_down_and_counts_outside_tests():
    assert holm([0.04, 0.01, 0.011], 3) == pytest.approx([0.04, 0.03, 0.03])
    assert holm([0.04, 0.001], 30) == pytest.approx([1, 0.03])


def test_intervals_have_width_when_every_call_is_right():
    low, high = error_interval(np.zeros(40, dtype=bool), 1)
    assert (low, high > 0.08) == (0, True)
    assert chance_interval(63, 1) == tuple(np.divide(stats.binom.interval(0.95, 63, 0.5), 63))


@pytest.mark.parametrize(("rows", "tests"), [(800, 7), (2_500, 2)])
def test_the_smallest_edge_wins_four_times_in_five_on_an_even_market(rows, tests):
    edge, generator = smallest_win(rows, 1, tests), np.random.default_rng(0)
    wins = []
    for seed in range(500):
        wavering = np.repeat(generator.random(rows // 100) < 0.5, 100)
        case = decisions(0.5 + edge, rows, baseline=wavering, seed=seed)
        wins.append(verdict_on(case, tests=tests).verdict == "beats-baseline")
    assert 0.78 < np.mean(wins) < 0.88


def test_no_interval_is_narrower_than_independent_decisions_would_give():
    """Errors that alternate have almost no variance in the slow terms that the estimator uses."""
    wrong = np.arange(63) % 2 == 0
    low, high = stats.binomtest(32, 63).proportion_ci(method="wilson")
    assert error_interval(wrong, 1) == pytest.approx((low, high), abs=0.002)
    edge = edge_over(~wrong, wrong, 1).interval
    assert edge[1] - edge[0] > 2 * 1.96 / 63**0.5


@pytest.mark.parametrize(
    ("case", "flags", "tests", "verdict", "rule"),
    [
        (decisions(0.65), [], 1, "beats-baseline", "win"),
        (decisions(0.65), ["test-reused", "small-sample"], 1, "beats-baseline", "win"),
        (decisions(0.65), [], 10**9, "no-evidence", "not-significant"),
        (decisions(0.45), [], 1, "no-evidence", "not-significant"),
        (decisions(0.45), ["likely-leak"], 1, "suspect", "likely-leak"),
        (decisions(0.45), ["timing-unverified"], 1, "no-evidence", "not-significant"),
        (decisions(0.65), ["timing-unverified"], 1, "suspect", "unvouched"),
        (decisions(0.65), ["revised-series"], 1, "suspect", "unvouched"),
        (decisions(0.65), ["averaged-prices"], 1, "suspect", "unvouched"),
        (decisions(np.r_[[0.7] * 2_700, [0.52] * 1_300], 4_000), [], 1, "faded", "faded"),
        (decisions(np.r_[[0.8] * 500, [0.5] * 500]), [], 1, "faded", "faded"),
        (decisions(np.r_[[0.8] * 700, [0.5] * 1_100], 1_800), [], 1, "faded", "faded"),
        (decisions(np.r_[[0.8] * 750, [0.5] * 250]), [], 1, "faded", "faded"),
        (decisions(np.r_[[0.5] * 400, [0.8] * 600]), [], 1, "beats-baseline", "win"),
        (decisions(0.9, span=34), [], 1, "no-evidence", "too-few"),
        (decisions(0.9, span=33), [], 1, "beats-baseline", "win"),
        (decisions(0.65, share_up=0.35), [], 1, "no-evidence", "constant-call"),
        (decisions(0.65, share_up=0.65, baseline=False), [], 1, "no-evidence", "constant-call"),
    ],
)
def test_each_rule_gives_its_verdict(case, flags, tests, verdict, rule):
    summary = verdict_on(case, flags, tests)
    assert (summary.verdict, summary.rule) == (verdict, rule)


def test_a_p_between_one_and_five_percent_is_no_win():
    case = decisions(0.65)
    tests = round(0.02 / verdict_on(case).p_worst)
    summary = verdict_on(case, tests=tests)
    assert (round(summary.p_adjusted, 3), summary.verdict) == (0.02, "no-evidence")


def mixed(case, share):
    """Calls that keep this share of the model's edge."""
    is_kept = np.arange(len(case.actual)) % 10 < 10 * share
    return np.where(is_kept, case.calls["model"], case.calls["baseline"])


def test_an_unlucky_baseline_does_not_carry_a_refit_that_has_no_skill():
    case = decisions(0.6, 5_000)
    baseline = decisions(0.4, 5_000).calls["model"]
    case = replace(case, calls=case.calls | {"baseline": baseline})
    summary = verdict_on(case, withheld=np.arange(5_000) % 2 == 0)
    (refit,) = [each for each in summary.challenges if each.code == "without-last-bar"]
    assert refit.edge > 0.45 * summary.edge
    assert (refit.holds, summary.rule) == (False, "last-bar")
    called, rose = case.calls["model"], case.actual
    right_if_shuffled = called.mean() * rose.mean() + (1 - called.mean()) * (1 - rose.mean())
    assert refit.model_over_shuffled == pytest.approx((called == rose).mean() - right_if_shuffled)
    assert abs(refit.over_shuffled) < 0.02


@pytest.mark.parametrize(
    ("left", "rival", "earned", "rule"),
    [
        (0.5, "same", 0.7, "win"),
        (0.5, "opposite", 0.8, "win"),
        (0.3, "same", 0.0, "last-bar"),
        (1.0, "same", 0.9, "last-bar"),
        (1.0, "opposite", 1.0, "last-bar"),
        (1.0, "fitted", 1.0, "last-bar"),
    ],
)
def test_either_challenge_on_the_last_bar_makes_a_win_suspect(left, rival, earned, rule):
    case = decisions(0.8, 5_000)
    rivals = {"rules": {f"last-bar/{rival}": mixed(case, earned)}, "withheld": mixed(case, left)}
    summary = verdict_on(case, **rivals)
    assert summary.rule == rule
    shares = [each.edge / summary.edge for each in summary.challenges if "last-bar" in each.code]
    assert shares == pytest.approx([left, earned], abs=0.04)

    vouched = verdict_on(case, vouched=["closes_checked"], **rivals)
    assert (vouched.rule, vouched.challenges) == ("win", summary.challenges)


def test_a_win_that_was_not_challenged_gets_no_verdict():
    with pytest.raises(CheckFailed, match="challenge"):
        Judge(1).scorecards([CallerGroup("asset", decisions(0.8))])


@pytest.mark.parametrize(("accuracy", "rule"), [(0.5, "flat-closes"), (0.7, "win")])
def test_a_win_must_hold_where_the_price_moved(accuracy, rule):
    case, moved = decisions(accuracy, 3_000, share_up=0.6), np.arange(3_000) % 10 > 2
    # The model knows the flat days, which are never up, and the other days lean up.
    calls = case.calls | {"model": (case.calls["model"] | (accuracy == 0.5)) & moved}
    summary = verdict_on(replace(case, actual=case.actual & moved, calls=calls, moved=moved))
    (flat,) = [each for each in summary.challenges if each.code == "flat-closes"]
    assert (summary.rule, flat.holds, flat.decisions) == (rule, rule == "win", 2_100)
