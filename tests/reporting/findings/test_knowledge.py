from datetime import date

import pandas as pd
import pytest

from tests.reporting.papers import keyed, one_asset, texts
from tests.support import make_run, random_prices
from updown.reporting.findings.formats import day
from updown.reporting.findings.knowledge import knowledge_on
from updown.reporting.findings.row_accounts import accounts_table
from updown.reporting.findings.sections import block_calls, calendar, split_dates


@pytest.fixture(scope="module")
def gapped_run(tmp_path_factory):
    """Weekdays from 2020-01-01, three-row labels, a gap of 2 and a cap of 100."""
    calendar = {
        "validation_start": date(2020, 8, 1),
        "test_start": date(2020, 10, 1),
        "block": "month",
        "gap": 2,
        "max_train_rows": 100,
    }
    settings = {"calendar": calendar, "target": {"horizon": 3}, "features": {"keep": 2}}
    return make_run(tmp_path_factory.mktemp("gapped"), {"walk": random_prices(300)}, **settings)


def known(run, when, model="knn"):
    asset = run.record.assets[0]
    return knowledge_on(run.record, asset, run.detail(asset), run.predictions(asset), model, when)


def test_a_test_date_gives_the_rows_used_and_the_reason_for_each_left_out(gapped_run):
    # The block opens on Monday 2 November. The labels of 29 and 30 October are not yet known,
    # 27 and 28 October are the gap, and 26 October's label was known on the 29th.
    found = known(gapped_run, date(2020, 11, 10))
    assert found.facts["Trained on"] == "100 rows, 9 June 2020 to 26 October 2020."
    assert found.facts["Last label known"].startswith("29 October 2020.")
    accounts = {row[0]: row[1:3] for row in texts(accounts_table(found.block))}
    assert accounts["Purged"] == ["2", "29 October 2020 to 30 October 2020"]
    assert accounts["In the gap"] == ["2", "27 October 2020 to 28 October 2020"]
    assert accounts["Beyond the cap"][1].endswith("to 8 June 2020")
    before = len(pd.bdate_range("2020-01-01", "2020-10-30"))
    assert accounts.pop("All rows") == [str(before), "1 January 2020 to 30 October 2020"]
    assert sum(int(rows) for rows, _ in accounts.values()) == before
    assert "1 September 2020 to 28 October 2020" in found.facts["Chosen on"]
    assert "known on 13 November 2020" in found.facts["The outcome"]
    assert found.facts["Features kept"] == "{} and {}.".format(*found.block.features_kept)
    assert (found.earlier, found.later) == (date(2020, 11, 9), date(2020, 11, 11))


def test_outcomes_in_the_gap_count_as_known_since_they_chose_the_settings(gapped_run):
    sentence = known(gapped_run, date(2020, 11, 10)).sentence
    assert sentence.endswith("no outcome known after 2 November 2020.")


def test_a_sunday_gets_friday_s_call_and_not_the_next_block_s(gapped_run):
    found = known(gapped_run, date(2020, 11, 1))
    assert found.block.name == "2020-10"
    assert "no call on 1 November 2020" in found.sentence
    assert "On 30 October 2020" in found.sentence
    assert found.later == date(2020, 11, 2)


@pytest.mark.parametrize(
    ("when", "words"),
    [
        (date.min, "before the data"),
        (date(2020, 3, 2), "no model had been fitted"),
        (date(2020, 9, 30), "the test had not begun"),
    ],
)
def test_a_date_before_the_test_has_no_call(gapped_run, when, words):
    found = known(gapped_run, when)
    assert words in found.sentence
    assert "The call" not in found.facts
    assert found.later == date(2020, 10, 1)


def test_a_date_past_the_data_gets_the_newest_call_with_its_verdict(gapped_run):
    found = known(gapped_run, date.max)
    assert "verdict is “No evidence”" in found.facts["The call"]
    assert found.facts["The outcome"].startswith("Not yet known")
    assert found.later is None


def test_every_call_is_told_as_saved(gapped_run):
    calls = gapped_run.predictions(gapped_run.record.assets[0]).query("model == 'stack'")
    for call in calls.dropna().iloc[::7].itertuples():
        found = known(gapped_run, call.date.date(), "stack")
        assert found.block.name == call.block
        assert found.facts["The call"].startswith(["Down", "Up"][call.predicted])
        assert ("was right" in found.facts["The outcome"]) == (call.predicted == call.actual)
        assert "Nearest neighbours: k=" in found.facts["Settings chosen"]


def test_a_frozen_model_knew_no_more_at_the_end_than_at_the_start(tmp_path):
    run = make_run(tmp_path, {"walk": random_prices(300)}, calendar={"refit": "never"})
    test = run.record.assets[0].test
    first, last = known(run, test.first), known(run, test.last)
    assert last.block.first > first.block.last
    assert f"first used on {day(test.first)}" in last.facts["Last label known"]
    unlearnt = {row[0]: row[2] for row in texts(accounts_table(last.block))}["After the fit"]
    assert unlearnt.startswith(day(test.first))
    for heading in ("Trained on", "Chosen on", "Settings chosen"):
        assert first.facts[heading] == last.facts[heading]


def test_with_a_gap_the_table_gives_the_last_outcome_that_chose_the_settings(gapped_run):
    table = keyed(split_dates.SECTION.parts(one_asset(gapped_run)))["calendar"]
    (november,) = [row for row in texts(table) if row[0] == "2020-11"]
    assert (november[8], november[-2:]) == ("2020-10-29", ["2", "2020-11-02"])
    assert "helped to choose the settings" in table.note


def test_rows_at_a_hole_are_drawn_on_their_own_dates_and_never_become_known(tmp_path):
    prices = random_prices(420)
    holed = prices.drop(prices.loc["2021-02-10":"2021-04-20"].index)
    run = make_run(tmp_path, {"walk": holed}, target={"horizon": 3}, calendar={"block": "month"})
    ((plot,),) = keyed(calendar.SECTION.parts(one_asset(run)))["timeline"].rows
    drawn = {marks.name: set(marks.x) for marks in plot.marks}
    assert drawn["Without a label"] == {(date(2021, 2, 5), date(2021, 2, 10))}
    assert all((last - first).days <= 5 for first, last in drawn["Purged"])
    assert known(run, date(2021, 2, 9)).facts["The outcome"].startswith("Can never be known")
    calls = keyed(block_calls.SECTION.parts(one_asset(run, block="2021-02")))["calls-2021-02"]
    assert [row[2] for row in texts(calls)[-3:]] == ["Can never be known"] * 3


def test_the_shared_model_is_said_to_have_learnt_from_other_assets(tmp_path):
    frames = {name: random_prices(280, seed) for seed, name in enumerate("AB")}
    run = make_run(tmp_path, frames, models={"use": ["ridge", "shared"]})
    last = run.record.assets[0].test.last
    assert "other assets" in known(run, last, "shared").facts["Trained on"]
    assert "Chosen on" not in known(run, last, "shared").facts
    assert "Chosen on" in known(run, last, "ridge").facts
