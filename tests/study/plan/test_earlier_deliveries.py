"""A call that was once delivered goes on being scored, whatever becomes of it in the file."""

from datetime import date

import pandas as pd
import pytest

from tests.outside_callers import calls_of, run_calls, verify
from tests.reporting.papers import keyed, texts, universe
from tests.support import flag_codes, random_prices
from updown.api.terminal_summary import run_cautions
from updown.reporting.findings.flags import check_sentence
from updown.reporting.findings.page_one import summarise
from updown.reporting.findings.sections import rewrites

PRICES = {name: random_prices(120, seed) for seed, name in enumerate(["AAA", "BBB", "CCC"])}
END_OF_MONTH = PRICES["AAA"].index[99]


def record(analyst, seed):
    parts = [calls_of(each, 0.5, seed=seed).assign(ticker=name) for name, each in PRICES.items()]
    return pd.concat(parts).assign(analyst=analyst).sort_index()


ALDER, BIRCH = record("Alder", 1), record("Birch", 2)


def first_month(folder, *calls):
    prices = {name: each[:END_OF_MONTH] for name, each in PRICES.items()}
    return run_calls(folder, pd.concat(each[:END_OF_MONTH] for each in calls), prices)


def second_month(folder, *calls):
    return run_calls(folder, pd.concat(calls), PRICES)


def warning(run):
    remarks = summarise(run.record, None).warnings
    return next((each.text for each in remarks if each.title == "Old calls rewritten"), None)


def wrong_ones(calls, ticker, count):
    rose = (PRICES[ticker]["close"].diff().shift(-1) > 0).reindex(calls.index)
    is_wrong = (calls["ticker"] == ticker) & ((calls["call"] == "up") != rose)
    return is_wrong & (is_wrong.cumsum() > 2) & (is_wrong.cumsum() <= 2 + count)


def test_dropped_calls_are_totalled_over_the_assets_with_the_worst_first(tmp_path):
    first_month(tmp_path, ALDER, BIRCH)
    drops = wrong_ones(BIRCH, "AAA", 1) | wrong_ones(BIRCH, "BBB", 20) | wrong_ones(BIRCH, "CCC", 9)
    run = second_month(tmp_path, ALDER[~wrong_ones(ALDER, "AAA", 2)], BIRCH[~drops])
    for said in (warning(run), " ".join(run_cautions(run.record))):
        assert "Birch now drops 30 of its old calls on 3 assets, most of all on BBB" in said
        assert "2 old calls of Alder" in said
    table = keyed(rewrites.SECTION.parts(universe(run)))["rewritten-records"]
    dropped = [(row[1], row[3]) for row in texts(table)]
    assert dropped == [("", "32"), ("BBB", "20"), ("CCC", "9"), ("AAA", "2"), ("AAA", "1")]


def test_a_caller_who_vanishes_has_dropped_every_call_and_is_still_scored(tmp_path):
    first_month(tmp_path, ALDER, BIRCH)
    run = second_month(tmp_path, ALDER)
    assert "Birch now drops 300 of its old calls" in warning(run)
    assert (run.record.pooled.models["Birch"].decisions, run.record.pooled.tests) == (300, 2)
    verify(run)


def test_a_file_of_only_new_calls_drops_nothing_and_the_check_says_what_it_lacks(tmp_path):
    first_month(tmp_path, ALDER, BIRCH)
    run = second_month(tmp_path, ALDER[ALDER.index > END_OF_MONTH])
    checks = run.detail(run.record.assets[0]).checks
    (check,) = [each for each in checks if each.code == "calls-rewritten"]
    assert (warning(run), run.record.pooled.models["Birch"].decisions) == (None, 300)
    assert "no longer holds 200 older calls" in check_sentence(check)


def test_a_renamed_caller_cannot_leave_an_asset_behind(tmp_path):
    first_month(tmp_path, ALDER, BIRCH)
    run = second_month(tmp_path, ALDER, BIRCH[BIRCH["ticker"] != "CCC"].assign(analyst="Beech"))
    assert list(run.record.pooled.models) == ["Alder", "Beech"]
    assert "Beech now drops 100 of its old calls on CCC" in warning(run)


@pytest.mark.parametrize("others", [[], [ALDER]], ids=["asset skipped", "asset kept"])
def test_a_first_call_that_is_dropped_before_it_is_scored_still_counts(tmp_path, others):
    elsewhere = BIRCH[BIRCH["ticker"] != "CCC"]
    first = first_month(
        tmp_path, *others, elsewhere, BIRCH[BIRCH["ticker"] == "CCC"][END_OF_MONTH:]
    )
    assert [(each.asset, each.counts.awaited) for each in first.record.unscored] == [("CCC", 1)]
    verify(first)
    run = second_month(tmp_path, *others, elsewhere)
    assert run.record.assets[2].models["Birch"].decisions == 1
    assert "Birch now drops 1 of its old calls on CCC" in warning(run)


def test_a_file_that_the_study_no_longer_names_is_no_dropped_record(tmp_path):
    first_month(tmp_path, ALDER)
    run = run_calls(tmp_path, BIRCH, PRICES, file="other.csv", name="study")
    assert (list(run.record.pooled.models), warning(run)) == (["Birch"], None)
    assert run.record.since.callers_left == ["Alder"]


def test_a_record_that_a_mistyped_year_had_frozen_goes_on(tmp_path, monkeypatch):
    prices, honest = PRICES["AAA"], calls_of(PRICES["AAA"], 0.5)
    day = honest.index[90]
    mistyped = honest[:END_OF_MONTH].rename({day: day.replace(year=2091)})
    with monkeypatch.context() as unchecked:
        unchecked.setattr("updown.study.plan.input_files.latest_today", lambda: date(2100, 1, 1))
        run_calls(tmp_path, mistyped, prices[:END_OF_MONTH])
    run = run_calls(tmp_path, honest, prices)
    assert "calls-rewritten" not in flag_codes(run)
    assert run.record.assets[0].models["acme"].decisions == len(honest)
    verify(run)
