"""Whole runs of calls with times of day, standing views, price forecasts and failed stocks."""

import numpy as np
import pandas as pd
import pytest

from tests.outside_callers import PRICES, VOUCHED, calls_of, files_of, run_calls, verify
from tests.support import flag_codes, random_prices, run_file, stand_in_report, write_study
from updown.api.arguments import study_from
from updown.api.frames import FrameFiles
from updown.reporting.findings.flags import flag_message
from updown.reporting.findings.page_one import summarise
from updown.study.plan import caller_plans
from updown.study.progress import Progress
from updown.study.run.setup import Request
from updown.study.run.together import Reporter, run_study
from updown.study.verify.recount import recount

SHORT = PRICES[:200]
WENT_UP = SHORT["close"].diff().shift(-1).dropna() > 0


def counts(run):
    [card] = run.record.scope(None).cards
    return card.decisions, card.errors


def said_on_page_one(run):
    page = summarise(run.record, run.record.assets[0] if len(run.record.assets) == 1 else None)
    return " ".join([page.question, *(each.text for each in (*page.warnings, *page.remarks))])


@pytest.fixture(scope="module")
def evenings():
    """Bars, and calls that repeat the move which followed each close that evening."""
    evening, day = np.random.default_rng(0).normal(0, [0.006, 0.008], (600, 2)).T
    close = 100 * np.exp((evening + day).cumsum())
    bars = pd.DataFrame({"open": close / np.exp(day), "close": close}, PRICES.index[:600])
    return bars, pd.DataFrame({"call": np.where(evening[1:] > 0, "up", "down")}, bars.index[:-1])


def test_a_win_that_is_gone_by_the_open_needs_a_statement_which_is_no_attempt(tmp_path, evenings):
    bars, calls = evenings
    first = run_calls(tmp_path, calls, bars)
    card = first.record.assets[0].models["acme"]
    assert (card.verdict, flag_codes(first)) == ("suspect", {"gone-by-the-open"})
    recount(first.record, files_of(first))
    second = run_calls(tmp_path, calls, bars, entry=VOUCHED | {"dated": "before-close"})
    [asset] = second.record.assets
    assert (asset.models["acme"].verdict, asset.attempts) == ("beats-baseline", 1)
    assert "before the close" in said_on_page_one(second)


@pytest.mark.parametrize("columns", [["open", "close"], ["close"]])
def test_live_calls_that_arrive_each_evening_do_not_win(tmp_path, evenings, monkeypatch, columns):
    bars, calls = evenings

    def each_on_its_evening(kept, sent, delivery):
        return sent.assign(delivered=sent.index, prices_until=sent.index)

    monkeypatch.setattr(caller_plans.deliveries, "extended", each_on_its_evening)
    card = run_calls(tmp_path, calls, bars[columns], entry={}).record.assets[0].models["acme"]
    assert (card.live.decisions, card.live.rule, card.rule) == (599, "next-open", "next-open")


def test_stamped_calls_are_placed_by_the_closing_time_and_kept_from_month_to_month(tmp_path):
    calls = calls_of(SHORT)
    # This is the afternoon before in New York.
    tokyo = (calls.index + pd.Timedelta("25:30:00")).tz_localize("Asia/Tokyo")
    for rows in (150, 200):
        entry, sent = {"closes_at": "16:00 America/New_York"}, [{"path": "acme.csv"} | VOUCHED]
        study = write_study(tmp_path, {"index": SHORT[:rows]}, entry=entry, models={}, calls=sent)
        calls.set_axis(tokyo)[: rows - 1].to_csv(tmp_path / "acme.csv")
        run = run_file(study, tmp_path / "runs")
    assert counts(run) == (199, int(((calls["call"] == "up") != WENT_UP).sum()))
    assert (flag_codes(run), run.record.assets[0].attempts) == ({"small-sample"}, 1)
    verify(run)


def test_a_standing_view_goes_on_through_a_file_of_only_new_views(tmp_path):
    views, entry = calls_of(SHORT, step=30), VOUCHED | {"stands": 40}
    run_calls(tmp_path, views[:4], SHORT[:100], entry=entry)
    run = run_calls(tmp_path, views[4:], SHORT, entry=entry)
    daily = views["call"].reindex(WENT_UP.index).ffill() == "up"
    assert (counts(run), flag_codes(run)) == ((199, (daily != WENT_UP).sum()), {"small-sample"})
    verify(run)


def test_a_price_forecast_that_waits_for_its_close_is_kept(tmp_path):
    factors = np.random.default_rng(0).choice([0.97, 1.03], 199)
    targets, entry = (SHORT["close"][:-1] * factors).to_frame("Target"), {"numbers": "price"}
    run_calls(tmp_path, targets[:105], SHORT[:100], entry=VOUCHED | entry)
    run = run_calls(tmp_path, targets[105:], SHORT, entry=VOUCHED | entry)
    assert counts(run) == (199, ((factors > 1) != WENT_UP).sum())
    assert (flag_codes(run), run.record.assets[0].attempts) == ({"small-sample"}, 1)
    verify(run)


def test_another_reading_of_old_deliveries_is_a_second_attempt_and_no_rewrite(tmp_path):
    calls = calls_of(SHORT)
    run_calls(tmp_path, calls[:100], SHORT[:101])
    _, errors = counts(run_calls(tmp_path, calls[100:], SHORT))
    run = run_calls(tmp_path, calls[100:], SHORT, entry=VOUCHED | {"reversed": True})
    assert (counts(run), run.record.assets[0].attempts) == ((199, 199 - errors), 2)
    assert "calls-rewritten" not in flag_codes(run)
    calls.iloc[150] = "up" if calls["call"].iloc[150] == "down" else "down"
    run = run_calls(tmp_path, calls, SHORT)
    assert (counts(run), run.record.assets[0].attempts) == ((199, errors), 2)
    assert "calls-rewritten" in flag_codes(run)


def test_page_one_counts_the_calls_on_a_failed_stock_and_on_unknown_tickers(tmp_path):
    prices = {"AAA": random_prices(120, 1), "BBB": random_prices(120, 2)[:60]}
    dates = prices["AAA"].index[:55:5]
    calls = pd.concat(
        pd.DataFrame({"ticker": name, "call": "buy"}, dates) for name in [*prices, "YYY", "ZZZ"]
    )
    run = run_calls(tmp_path, calls, prices, target={"horizon": 20})
    closes = pd.DataFrame({name: each["close"] for name, each in prices.items()}).ffill()
    assert counts(run) == (22, (closes.shift(-20) <= closes).loc[dates].sum().sum())
    for part in ("BBB stop early", "settles 3 calls", "22 calls on 2 tickers", "YYY and ZZZ"):
        assert part in said_on_page_one(run)
    verify(run)


def test_a_paper_on_a_rate_says_yield_and_leaves_names_alone(tmp_path):
    rates = (SHORT["close"] / 30).to_frame("10 Yr")
    entry = {"name": "the market desk", "timing_checked": "Checked against the price log"}
    run = run_calls(tmp_path, calls_of(SHORT, 0.72), rates, entry=entry)
    for part in ("a higher yield", "the market desk", "the price log"):
        assert part in said_on_page_one(run)


@pytest.mark.parametrize("files", [("acme.csv", "zenith.csv"), ("a/calls.csv", "z/calls.csv")])
def test_two_managers_are_two_studies_and_each_goes_on(tmp_path, files):
    def study_of(file, seed, rows):
        SHORT[:rows].to_csv(tmp_path / "prices.csv")
        (tmp_path / file).parent.mkdir(exist_ok=True)
        calls_of(SHORT, seed=seed)[: rows - 1].to_csv(tmp_path / file)
        given = tmp_path / "prices.csv", {"calls": tmp_path / file}, FrameFiles(tmp_path / "none")
        request = Request(*study_from(*given), tmp_path / "runs", jobs=1)
        run = run_study(request, Reporter(stand_in_report, flag_message), Progress()).run
        assert "calls-rewritten" not in flag_codes(run)
        return run.record.study

    first, second = study_of(files[0], 1, 150), study_of(files[1], 2, 150)
    assert first != second
    assert study_of("june.csv", 1, 200) == first
