"""Wins with nothing behind them, and true ones beside them, from the files to the answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from tests.support import flag_codes, make_run
from updown.reporting.findings.page_one import summarise

ROWS = 1_500
DAYS = pd.bdate_range("2015-01-05", periods=ROWS, name="date")
RIDGE = {"use": ["ridge"]}
CLOSES, PAYOUTS = {"closes_checked": "Auction prices"}, {"payouts_checked": "Total returns"}


def noise(seed, size):
    return np.random.default_rng(seed).normal(0, size, ROWS)


def closes(log_prices):
    return pd.DataFrame({"close": 100 * np.exp(log_prices)}, DAYS)


def judged(folder, prices, up, entry=None):
    """A caller who made these calls on every date but the last."""
    calls = pd.DataFrame({"acme": np.where(up, "up", "down")}, DAYS)[:-1]
    calls.to_csv(folder / "calls.csv")
    stated = {"path": "calls.csv", "timing_checked": "Simulated", "dated": "before-close"}
    return make_run(folder, {"fund": prices}, entry=entry, calls=[stated], models={"use": []})


def answer(run):
    found = summarise(run.record, None).answer
    return f"{found.sentence} {found.detail}"


def test_lingering_noise_is_suspect_and_a_statement_makes_it_a_conditional_yes(tmp_path):
    error = lfilter([1], [1, -0.9], noise(0, 0.01))
    prices = closes(error + noise(1, 0.002).cumsum())
    doubted = judged(tmp_path, prices, error < 0)
    assert flag_codes(doubted) == {"rests-on-pull-back"}
    assert "unsmoothed prices" in answer(doubted)
    assert judged(tmp_path, prices, error < 0, PAYOUTS).record.assets[0].leader.verdict == "suspect"
    vouched = judged(tmp_path, prices, error < 0, CLOSES)
    (failed,) = (each for each in vouched.record.assets[0].leader.challenges if not each.holds)
    assert answer(vouched).startswith("Yes, if")
    assert f"{100 * failed.edge:+.1f} points" in answer(vouched)


def test_a_weekend_that_is_booked_on_friday_follows_the_calendar(tmp_path):
    booked = np.where(DAYS.day_of_week == 4, 0.004, -0.001)
    prices = closes((booked + noise(2, 0.002)).cumsum())
    run = judged(tmp_path, prices, np.roll(booked, -1) > 0, CLOSES)
    assert flag_codes(run) == {"follows-the-calendar"}
    assert "total-return prices" in answer(run)


@pytest.mark.parametrize(
    ("entry", "flag"), [(CLOSES, "rests-on-marked-events"), (PAYOUTS, "statement-contradicted")]
)
def test_knowing_only_the_marked_payouts_wins_nothing(tmp_path, entry, flag):
    is_ex = np.random.default_rng(3).random(ROWS) < 1 / 8
    prices = closes((noise(4, 0.002) + 0.006 * (1 / 8 - is_ex)).cumsum())
    prices["Dividends"] = 0.006 * is_ex * prices["close"].shift().bfill()
    run = judged(tmp_path, prices, ~np.roll(is_ex, -1), entry)
    assert (run.record.assets[0].leader.verdict, flag_codes(run)) == ("suspect", {flag})


def test_no_statement_clears_a_smoothed_value(tmp_path):
    smoothed = closes(noise(5, 0.01).cumsum()).ewm(alpha=0.4).mean()
    run = make_run(tmp_path, {"fund": smoothed}, models=RIDGE, entry=CLOSES)
    assert run.record.assets[0].leader.verdict == "suspect"
    assert flag_codes(run) == {"statement-contradicted"}


def test_a_true_signal_keeps_its_win_beside_a_reversal_that_earns_as_much(tmp_path):
    signal = noise(6, 0.01)
    moves = lfilter([1], [1, 0.35], 0.35 * np.roll(signal, 1) + noise(7, 0.01))
    card = judged(tmp_path, closes(moves.cumsum()), signal > 0).record.assets[0].leader
    (rule,) = (each for each in card.challenges if each.code == "last-bar-alone")
    assert rule.edge > 0.9 * card.edge
    assert (card.verdict, card.standing) == ("beats-baseline", "beats-baseline")
