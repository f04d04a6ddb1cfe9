import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss

from benchmarks import callers
from benchmarks.callers import judge_records, record_of
from benchmarks.markets import closes, walk
from updown.data.examples import Recipe
from updown.models.callers.call_outcomes import outcomes_only
from updown.models.callers.outside_caller import OutsideCaller, overlap_of
from updown.models.callers.placing import Timing, place
from updown.models.scoring.contest import CallerGroup, contest_of
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.judge import Entrant, Judge
from updown.models.scoring.probabilities import brier_of, reliability_of

# Its dates are the weekdays from Monday 2001-01-01.
PRICES = walk("plain", 400, np.random.default_rng(0))


def test_the_baseline_knows_only_the_outcomes_settled_by_each_date():
    prices = closes([10, 9, 8, 7, 8, 9, 10, 11, 12, 13])
    examples = outcomes_only(prices, [], Recipe(horizon=2))
    record = record_of(prices.bars.index, np.ones(10, bool))
    record = record.assign(delivered=pd.Timestamp("2030-01-01"), prices_until=pd.Timestamp(0))
    caller = OutsideCaller("a", {}, place(record, examples, Timing()))
    calls = caller.sheet(examples).calls["baseline"]
    assert calls.astype(int).tolist() == [1, 1, 0, 0, 0, 0, 0, 1, 1, 1]


def test_monthly_calls_at_21_days_do_not_overlap_and_bursts_do():
    dates = walk("plain", 1_800, np.random.default_rng(0)).bars.index
    month_ends = np.flatnonzero(np.diff(dates.month))
    assert overlap_of(month_ends, 21) == 1
    assert overlap_of(month_ends, 63) == 3
    assert overlap_of(np.union1d(month_ends, np.arange(200)), 21) > 10


@pytest.mark.parametrize(
    ("count", "right", "finding"),
    [(1_000, 620, "supported"), (1_000, 520, "ruled-out"), (80, 50, "cannot-tell")],
)
def test_a_claim_of_62_percent(count, right, finding):
    generator = np.random.default_rng(0)
    actual = generator.permutation(count) < count // 2
    calls = {
        "baseline": np.ones(count, bool),
        "a": actual == (generator.permutation(count) < right),
    }
    group = CallerGroup(
        "A", Decisions(np.arange(count).astype("M8[D]"), actual, calls, 1), claimed=0.62
    )
    claim = Judge(1).counted(Entrant("a", "A", [group]), contest_of(group, "a")).claim
    assert (claim.finding, claim.baseline_accuracy) == (finding, 0.5)


def test_the_brier_score_and_the_reliability_of_honest_probabilities():
    generator = np.random.default_rng(0)
    stated = generator.uniform(0.2, 0.8, 4_000)
    actual = generator.random(4_000) < stated
    brier = brier_of(stated, np.full(4_000, 0.5), actual, 1)
    assert (brier.score, brier.baseline) == pytest.approx((brier_score_loss(actual, stated), 0.25))
    bins = reliability_of(stated, actual, 1)
    assert (len(bins), sum(each.decisions for each in bins)) == (6, 4_000)
    assert max(abs(each.stated - each.went_up) for each in bins) < 0.05


@pytest.mark.parametrize(("is_vouched", "verdict"), [(True, "beats-baseline"), (False, "suspect")])
def test_a_caller_who_is_right_62_times_in_100(is_vouched, verdict):
    model = callers.right_62(is_vouched, np.random.default_rng(0)).models["a"]
    assert (model.errors, model.decisions, model.verdict) == (380, 1_000, verdict)


@pytest.mark.parametrize("name", [name for name in callers.RECORDS if "%" not in name][1:])
def test_a_caller_without_skill_rarely_wins(name):
    simulate, runs = callers.RECORDS[name]
    found = [simulate(np.random.default_rng(seed)).events for seed in range(runs // 60)]
    assert not any(events["`beats-baseline`"] for events in found)
    assert all(events["`calls-rewritten`"] == ("drops" in name) for events in found)


def test_following_the_last_move_of_smoothed_prices_is_no_win():
    smoothed = PRICES.bars["close"].ewm(alpha=0.2).mean()
    record = record_of(smoothed.index, (smoothed.diff() > 0).to_numpy())
    assert judge_records(closes(smoothed), {"a": record}).models["a"].rule == "last-bar"


def test_a_record_that_knows_the_answer_is_suspect_though_vouched_for():
    record = record_of(PRICES.bars.index, (PRICES.bars["close"].diff(-1) < 0).to_numpy())
    coin = record_of(PRICES.bars.index, np.random.default_rng(1).random(400) < 0.5)
    models = judge_records(PRICES, {"a": record, "coin": coin}).models
    assert (models["a"].rule, models["coin"].rule) == ("likely-leak", "not-significant")
