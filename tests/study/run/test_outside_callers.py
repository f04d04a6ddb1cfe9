import json
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.outside_callers import (
    PRICES,
    VOUCHED,
    calls_of,
    dropped,
    files_of,
    run_calls,
    verify,
    wrong_dates,
)
from tests.support import flag_codes, random_prices
from updown.api.terminal_summary import run_summary
from updown.data.errors import CheckFailed, InputError
from updown.study.plan import caller_plans as planning
from updown.study.store.saved_run import CALLS_FILE
from updown.study.verify.recount import recount


@pytest.fixture(scope="module")
def vouched(tmp_path_factory):
    entry = VOUCHED | {"claimed_accuracy": 0.62}
    return run_calls(tmp_path_factory.mktemp("calls"), calls_of(), entry=entry)


def test_the_terminal_does_not_call_a_caller_a_model(vouched):
    assert run_summary(vouched.record)[-1].columns[0].label == "Caller"


def test_every_call_is_scored_and_nothing_is_fitted(vouched):
    saved = json.loads(vouched.path("run.json").read_bytes())
    [(name, model)] = saved["assets"][0]["models"].items()
    assert (name, model["errors"], model["decisions"]) == ("acme", 380, 1_000)
    assert (model["error_rate"], model["verdict"]) == (0.38, "beats-baseline")
    assert (saved["fits"], saved["ledger"]["tests"], flag_codes(vouched)) == (0, 1, set())
    assert saved["assets"][0]["callers"]["acme"]["claim"]["finding"] == "supported"
    assert "the same 2,000 calls" in verify(vouched)


def test_a_win_is_suspect_until_vouched_for_and_that_is_no_new_attempt(tmp_path):
    first = run_calls(tmp_path, calls_of(), entry={})
    assert first.record.assets[0].models["acme"].verdict == "suspect"
    assert flag_codes(first) == {"timing-unverified"}
    verify(first)
    asset = run_calls(tmp_path, calls_of()).record.assets[0]
    assert (asset.models["acme"].verdict, asset.attempts) == ("beats-baseline", 1)


def test_a_verdict_is_followed_through_a_change_of_the_callers_name(tmp_path):
    run_calls(tmp_path, calls_of(), entry={})
    asset = run_calls(tmp_path, calls_of(), entry=VOUCHED | {"name": "Acme Ltd"}).record.assets[0]
    assert asset.since.verdicts == {"Acme Ltd": ("suspect", "beats-baseline")}


def test_nothing_is_said_of_the_models_inputs_where_none_is_fitted(tmp_path):
    run = run_calls(tmp_path, calls_of(), PRICES.assign(volume=np.arange(1, len(PRICES) + 1)))
    assert run.detail(run.record.assets[0]).notes == []


def test_the_other_reading_of_the_dates_is_a_second_attempt(tmp_path):
    by_outcome = calls_of().set_axis(PRICES.index[1:])
    assert run_calls(tmp_path, by_outcome).record.assets[0].models["acme"].verdict == "no-evidence"
    second = run_calls(tmp_path, by_outcome, entry=VOUCHED | {"dated": "outcome"})
    assert second.record.assets[0].models["acme"].errors == 380
    assert (flag_codes(second), second.record.ledger.tests) == ({"test-reused"}, 2)
    verify(second)


def test_83_monthly_calls_are_an_ordinary_record(tmp_path):
    prices = random_prices(83 * 21 + 1, 1, start="2010-01-01")
    calls = calls_of(prices, 0.85, horizon=21, step=21)
    asset = run_calls(tmp_path, calls, prices, target={"horizon": 21}).record.assets[0]
    assert (asset.test.decisions, asset.horizon, asset.callers["acme"].overlap) == (83, 21, 1)
    assert asset.models["acme"].verdict == "beats-baseline"


def test_callers_side_by_side_keep_their_own_dates_and_abstentions(tmp_path):
    calls = calls_of().rename(columns={"call": "ridge"})
    stated = np.where(calls["ridge"] == "up", 0.6, 0.4)
    calls["=odds"] = np.select(
        [np.arange(1_000) < 100, np.arange(1_000) < 130], [np.nan, 0.5], stated
    )
    run = run_calls(tmp_path, calls)
    asset = run.record.assets[0]
    assert {name: model.decisions for name, model in asset.models.items()} == {
        "ridge calls": 1_000, "odds": 870,
    }  # fmt: skip
    odds = asset.callers["odds"]
    assert (odds.counts.empty, odds.counts.neutral, run.record.ledger.tests) == (100, 30, 2)
    assert odds.brier.score < odds.brier.baseline
    assert asset.models["odds"].first == PRICES.index[130].date()
    verify(run)


def test_fitted_models_stand_beside_a_caller_and_share_no_doubt(tmp_path):
    run_calls(tmp_path, calls_of(), entry={})
    run = run_calls(tmp_path, calls_of(), entry={}, models={"use": ["ridge"]})
    asset = run.record.assets[0]
    assert (asset.models["acme"].decisions, asset.models["acme"].rule) == (1_000, "unvouched")
    assert "timing-unverified" not in asset.models["ridge"].flags
    shared = asset.callers["acme"].against["ridge"]
    assert (shared.decisions, shared.model_errors) == (
        asset.test.decisions,
        asset.models["ridge"].errors,
    )
    assert shared.gain_interval[0] > 0
    verify(run)


def test_a_ticker_column_gives_a_verdict_over_all_assets(tmp_path):
    prices = {name: random_prices(400, seed) for seed, name in enumerate(["AAA", "BBB", "CCC"])}
    parts = [
        calls_of(prices[name], seed=seed).assign(ticker=name.lower())
        for seed, name in enumerate(["AAA", "BBB"])
    ]
    run = run_calls(tmp_path, pd.concat([*parts, parts[0].assign(ticker="ZZZ")]), prices)
    assert [each.name for each in run.record.skipped] == ["CCC"]
    assert run.record.pooled.models["acme"].verdict == "beats-baseline"
    verify(run)
    with pytest.raises(InputError, match="does not say which it calls"):
        run_calls(tmp_path, calls_of(), prices)


def test_calls_outside_the_prices_are_refused_with_both_periods(tmp_path):
    with pytest.raises(InputError, match=r"dated 2015-01-01 to .* prices run from 2020-01-01"):
        run_calls(tmp_path, calls_of(), random_prices(300))


def changed(calls):
    wrong = wrong_dates(calls[940:970])
    return calls.mask(calls.index.isin(wrong)[:, None], calls.replace({"up": "down", "down": "up"}))


def back_filled(calls):
    return pd.concat([calls, calls_of(accuracy=1)[500:520]]).sort_index()


@pytest.mark.parametrize("rewrite", [dropped, changed, back_filled])
def test_a_rewritten_record_is_flagged_and_scored_as_first_delivered(tmp_path, rewrite):
    honest = calls_of().drop(PRICES.index[500:520])
    run_calls(tmp_path, honest[:970], PRICES[:991], file="acme-may.csv")
    run = run_calls(tmp_path, rewrite(honest), file="acme-june.csv")
    asset = run.record.assets[0]
    [flag] = asset.flags
    found = flag.figures["callers"]["acme-june"]
    assert (flag.code, asset.attempts, found["flatters"]) == ("calls-rewritten", 1, True)
    assert "That flatters the record" in flag.message
    assert asset.models["acme-june"].errors == len(wrong_dates(honest))
    shown = run.detail(asset).callers["acme-june"].rewritten
    assert len(shown) == found[rewrite.__name__] > 0
    assert all(each.old != each.new and each.went_up is not None for each in shown)
    verify(run)


@pytest.mark.parametrize("first_row", [0, 30, 970])
def test_a_longer_a_rolling_and_an_added_file_rewrite_nothing(tmp_path, vouched, first_row):
    run_calls(tmp_path, calls_of()[:970], PRICES[:971])
    run = run_calls(tmp_path, calls_of()[first_row:], PRICES[30:])
    asset = run.record.assets[0]
    in_one_delivery = vouched.record.assets[0].models["acme"]
    apart = {"live": None, "claim": None, "outlook": None}
    assert replace(asset.models["acme"], **apart) == replace(in_one_delivery, **apart)
    assert (flag_codes(run), asset.attempts, asset.since.new.decisions) == (set(), 1, 30)
    verify(run)


def test_cutting_off_a_bad_start_is_a_rewrite(tmp_path):
    calls = pd.concat([calls_of(accuracy=0.3)[:200], calls_of()[200:]])
    run_calls(tmp_path, calls[:970], PRICES[:971])
    assert flag_codes(run_calls(tmp_path, calls[200:])) == {"calls-rewritten"}


def test_another_manager_s_record_is_corrected_for_and_no_rewrite(tmp_path):
    run_calls(tmp_path, calls_of())
    run = run_calls(tmp_path, calls_of(seed=1), file="zenith.csv")
    assert (flag_codes(run), run.record.ledger.tests) == (set(), 2)


def test_calls_delivered_in_advance_get_a_verdict_of_their_own(tmp_path, monkeypatch):
    calls = calls_of(accuracy=0.66)
    monkeypatch.setattr(planning, "today", lambda: PRICES.index[400].date())
    first = run_calls(tmp_path, calls, PRICES[:401], entry={})
    assert first.record.assets[0].callers["acme"].live is None
    verify(first)
    monkeypatch.undo()
    run = run_calls(tmp_path, calls, entry={})
    asset = run.record.assets[0]
    live = asset.callers["acme"].live
    assert (asset.models["acme"].verdict, live.result.verdict) == ("suspect", "beats-baseline")
    assert (live.test.first, live.test.decisions) == (PRICES.index[400].date(), 600)
    assert run.calls(asset)["live"].sum() == 600
    verify(run)


def test_going_back_in_time_makes_no_call_live(tmp_path):
    run_calls(tmp_path, calls_of(), PRICES[:401], entry={})
    run_calls(tmp_path, calls_of(), entry={}, as_of=date(2017, 1, 31))
    run = run_calls(tmp_path, calls_of(), entry={})
    assert run.record.assets[0].callers["acme"].live is None
    assert flag_codes(run) == {"timing-unverified"}


def test_a_forged_claim_or_calendar_does_not_verify(vouched):
    files = files_of(vouched)
    with pytest.raises(CheckFailed, match="has other calls than were scored"):
        recount(
            vouched.record, files | {CALLS_FILE: files[CALLS_FILE].replace(b",up,", b",down,", 1)}
        )
    saved = vouched.record.model_dump_json().replace('"supported"', '"ruled-out"')
    with pytest.raises(CheckFailed, match="acme claim"):
        recount(vouched.record.model_validate_json(saved), files)


def test_a_ticker_that_leaves_the_file_is_still_scored(tmp_path):
    prices = {name: random_prices(300, seed) for seed, name in enumerate(["AAA", "BBB"])}
    good, bad = calls_of(prices["AAA"]).assign(ticker="AAA"), calls_of(prices["BBB"], 0.4)
    first = run_calls(tmp_path, pd.concat([good, bad.assign(ticker="BBB")]), prices)
    run = run_calls(tmp_path, good, prices, file="acme-june.csv")
    now, before = run.record.pooled.models["acme-june"], first.record.pooled.models["acme"]
    assert replace(now, caller="acme", blocks=[]) == replace(before, blocks=[])
    assert ["calls-rewritten" in flag_codes(run, asset) for asset in (0, 1)] == [False, True]
    verify(run)


@pytest.mark.parametrize(("count", "dates"), [(261, "W-FRI"), (83, "ME"), (83, "BME")])
def test_weekly_and_monthly_prices_score_each_call_on_its_own_period(tmp_path, count, dates):
    prices = random_prices(count + 1, start="2010-01-01", freq=dates)
    calls = calls_of(prices, accuracy=0.75)
    if dates == "BME":
        calls.index += pd.offsets.MonthEnd(0)
    run = run_calls(tmp_path, calls, prices)
    model = run.record.assets[0].models["acme"]
    assert (model.decisions, model.errors) == (count, count - round(0.75 * count))
    verify(run)
