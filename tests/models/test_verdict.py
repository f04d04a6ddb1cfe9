import numpy as np
import pytest
from scipy import stats

from updown.models.decisions import Decisions
from updown.models.statistics import chance_interval, detectable_edge, error_interval, holm, mean_of
from updown.models.verdict import judge


def decisions(accuracy, rows=1_000, span=1, share_up=0.5, baseline=True):
    generator = np.random.default_rng(0)
    actual = generator.random(rows) < share_up
    calls = {
        "baseline": np.full(rows, baseline),
        "model": np.where(generator.random(rows) < accuracy, actual, ~actual),
    }
    return Decisions(np.busday_offset("2000-01-03", np.arange(rows)), actual, calls, span)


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


def test_the_detectable_edge_is_found_four_times_in_five():
    edge, generator = detectable_edge(1_000, 1, 0.002), np.random.default_rng(0)
    shares = [0.25 - edge / 2, 0.5, 0.25 + edge / 2]
    draws = generator.choice([-1.0, 0, 1], (1_000, 1_000), p=shares)
    assert np.mean([mean_of(d, 1).p_value < 0.002 for d in draws]) == pytest.approx(0.8, abs=0.04)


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
        (decisions(0.9, span=34), [], 1, "no-evidence", "too-few"),
        (decisions(0.9, span=33), [], 1, "beats-baseline", "win"),
        (decisions(0.65, share_up=0.35), [], 1, "no-evidence", "constant-call"),
        (decisions(0.65, share_up=0.65, baseline=False), [], 1, "no-evidence", "constant-call"),
    ],
)
def test_each_rule_gives_its_verdict(case, flags, tests, verdict, rule):
    summary = judge([(case, flags)], tests)[0]["model"]
    assert (summary.verdict, summary.rule) == (verdict, rule)


def test_a_p_between_one_and_five_percent_is_no_win():
    case = decisions(0.65)
    tests = round(0.02 / judge([(case, [])], 1)[0]["model"].p_worst)
    summary = judge([(case, [])], tests)[0]["model"]
    assert (round(summary.p_adjusted, 3), summary.verdict) == (0.02, "no-evidence")
