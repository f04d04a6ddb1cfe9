"""An old run must not look cleaner than it is."""

import shutil
from datetime import date

import pytest

from tests.study.old_formats.old_studies import RIDGE
from tests.support import flag_codes, make_run, random_prices, signal_table
from updown.reporting.findings import review
from updown.reporting.findings.attempt_words import attempt_tables, ledger_sentence
from updown.reporting.findings.changes import FIRST_REPORT, in_brief
from updown.reporting.findings.flags import flag_sentence
from updown.reporting.findings.formats import day
from updown.study.ledger.afterwards import Afterwards, afterwards

WALK = {"walk": random_prices(330)}
VOUCHED = {"entry": {"label": "up", "timing_checked": "Generated"}, "models": RIDGE}


def remarks(run):
    return {each.title: each for each in review.remarks(run.record, None, afterwards(run))}


def test_a_run_names_the_attempts_that_came_after_it(tmp_path):
    first = make_run(tmp_path, WALK, models=RIDGE, name="first")
    assert list(remarks(first)) == ["Not reviewed"]
    second = make_run(tmp_path, WALK, models=RIDGE, name="second", target={"horizon": 5})
    remark, later = remarks(first)["Tried again since"], afterwards(first)
    assert remark.is_serious
    assert f"By {day(later.read_on)}, 1 more attempt had scored these test dates" in remark.text
    assert f"second on {day(later.read_on)}. Corrected for all 2 tests" in remark.text
    assert remark.text.endswith("the verdict would still stand.")
    attempts, differences = review.later_tables(first.record.assets[0], later)
    assert [row[1].link["run"] for row in attempts.rows] == [second.record.id]
    assert [cell.text for cell in differences.rows[0]] == ["second", "horizon", "5", "1"]
    first.path("report.pdf").unlink()
    assert remarks(first)["Tried again since"] == remark
    assert list(remarks(second)) == ["Not reviewed"]
    assert Afterwards.model_validate_json(later.model_dump_json()) == later


def test_a_saved_run_dates_what_it_says_of_the_ledger_and_links_each_attempt(tmp_path):
    first = make_run(tmp_path, WALK, models=RIDGE)
    sentence = ledger_sentence(first.record, first.detail(first.record.assets[0]).attempts)
    assert sentence.startswith(f"When this run was made, on {day(first.record.created.date())},")
    second = make_run(tmp_path, WALK, models=RIDGE, features={"scale": "minmax"})
    attempts = second.detail(second.record.assets[0]).attempts
    earlier, _ = attempt_tables("", "", attempts)[0].rows
    assert (earlier[0].text[-4:], earlier[1].link["run"]) == (" UTC", first.record.id)


def test_a_win_that_later_tests_take_away_is_said_to_fall(tmp_path):
    table = {"t": signal_table(600, accuracy=0.74)}
    first = make_run(tmp_path, table, **VOUCHED)
    won = first.record.assets[0].models["ridge"]
    assert (won.verdict, won.p_adjusted > 0.001) == ("beats-baseline", True), won.p_adjusted
    for gap in range(1, 4):
        many = {"use": ["knn", "ridge", "vote"], "knn": {"k": 9}}
        make_run(tmp_path, table, **VOUCHED | {"models": many}, calendar={"gap": gap})
    assert remarks(first)["Tried again since"].text.endswith("the win would no longer stand.")


def test_going_back_to_a_winning_date_says_what_came_after(tmp_path):
    table = signal_table(1_300)
    table.loc[table.index[600:], "up"] = 1 - table["up"][600:]
    starts = {"validation_start": date(2015, 7, 1), "test_start": date(2015, 9, 1)}
    settings = VOUCHED | {"calendar": starts | {"refit": "never"}}
    whole = make_run(tmp_path, {"t": table}, **settings)
    back = make_run(tmp_path, {"t": table}, date(2017, 4, 18), **settings)
    assert back.record.assets[0].models["ridge"].verdict == "beats-baseline"
    assert whole.record.assets[0].models["ridge"].verdict == "no-evidence"
    (flag,) = (each for each in back.record.assets[0].flags if each.code == "later-dates-scored")
    assert f"to {day(whole.record.assets[0].test.last)}" in flag_sentence(flag)
    assert "The verdict there was “No evidence”." in flag_sentence(flag)
    assert FIRST_REPORT not in in_brief(back.record)
    assert "The verdict there is “No evidence”." in remarks(back)["A later report differs"].text


def test_a_cut_file_under_another_name_is_found_without_the_later_run(tmp_path):
    shutil.rmtree(make_run(tmp_path, WALK, models=RIDGE).folder)
    cut = make_run(tmp_path, {"cut": WALK["walk"][:280]}, models=RIDGE, name="cut")
    assert "later-dates-scored" in flag_codes(cut)


def test_a_shorter_horizon_on_the_same_file_is_no_later_date(tmp_path):
    make_run(tmp_path, WALK, models=RIDGE)
    longer = make_run(tmp_path, WALK, models=RIDGE, target={"horizon": 5})
    assert "later-dates-scored" not in flag_codes(longer)


def test_next_months_run_is_no_warning_on_this_months(monthly_runs):
    assert list(remarks(monthly_runs[0])) == ["Not reviewed"]


@pytest.mark.parametrize(
    ("spoil", "title"),
    [
        (lambda ledger: ledger.unlink(), "The ledger is damaged"),
        (
            lambda ledger: [ledger.unlink(), shutil.rmtree(ledger.with_name("ledger-lines"))],
            "No ledger",
        ),
        (lambda ledger: ledger.write_text("{}\n"), "The ledger is damaged"),
        (lambda ledger: ledger.write_text(""), "The ledger is damaged"),
    ],
)
def test_a_missing_or_damaged_ledger_is_said_and_names_no_path(tmp_path, spoil, title):
    run = make_run(tmp_path, WALK, models=RIDGE)
    spoil(tmp_path / "runs/ledger.jsonl")
    assert list(remarks(run)) == [title]
    assert str(tmp_path) not in remarks(run)[title].text
