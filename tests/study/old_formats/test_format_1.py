"""Continuing the ledgers and histories that release 0.1.0 saved."""

import shutil

import pytest

from tests.study.old_formats import old_studies
from tests.support import ROOT, flag_codes, make_run, random_prices
from updown.reporting.findings.attempt_words import difference_words
from updown.reporting.findings.changes import in_brief
from updown.study.ledger.afterwards import afterwards
from updown.study.store.saved_run import list_runs
from updown.study.verify.integrity import check_ledger

# A saved study's own grid names `C`, which scikit-learn 1.10 renames.
pytestmark = pytest.mark.filterwarnings("ignore:'C' was deprecated")
FIXTURES = ROOT / "tests/fixtures/runs"
BLAME = {
    "test-reused",
    "restated-history",
    "readjusted-history",
    "calls-changed",
    "later-dates-scored",
}
OLD_TESTS = 7


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(FIXTURES / "format-1-studies", tmp_path / "runs")
    return tmp_path


def next_month(folder, study, **changes):
    month = old_studies.SAVED_MONTHS[study][-1] + 1
    return make_run(folder, **study(folder, month) | changes)


def said(run):
    return " ".join(in_brief(run.record))


def test_the_committed_ledger_keeps_its_chain_and_counts_for_another_month(tmp_path):
    out = shutil.copytree(FIXTURES / "format-1", tmp_path / "runs")
    chain, (old,) = (out / "ledger.jsonl").read_bytes(), list_runs(out)[0]
    run = make_run(tmp_path, {"walk": random_prices(227)}, name="walk")
    asset = run.record.assets[0]
    assert (out / "ledger.jsonl").read_bytes().startswith(chain)
    assert (run.record.ledger.line, run.record.ledger.tests, asset.attempts) == (2, 4, 1)
    assert (asset.since.new.decisions, asset.since.same_settings) == (22, True)
    assert asset.live.after == old.record.assets[0].live.after
    assert not flag_codes(run) & BLAME
    assert "made by updown 0.1.0" in said(run)
    later = make_run(tmp_path, {"walk": random_prices(250)}, name="walk")
    assert (later.record.ledger.tests, "0.1.0" in said(later)) == (4, False)
    other = make_run(tmp_path, {"walk": random_prices(250)}, name="walk", target={"horizon": 2})
    assert (other.record.ledger.tests, other.record.assets[0].attempts) == (8, 2)
    assert all(check_ledger(each) for each in list_runs(out)[0])
    (attempt,) = afterwards(old).assets["walk"].attempts
    assert (difference_words(attempt), attempt.run) == ("horizon 2 in place of 1", other.record.id)


@pytest.mark.parametrize(
    ("study", "new", "phrases"),
    [
        (
            old_studies.weekly,
            4,
            ["309 rows another date", "values of claims", "change in oil since", "earlier calls"],
        ),
        (old_studies.filled, 20, ["rows as filled in"]),
        (old_studies.table, 21, ["The upgrade is no new attempt"]),
        (old_studies.bouncing, 21, ["“Beats baseline” to “Suspect”", "rests on the last bar"]),
    ],
)
def test_the_first_run_after_the_upgrade_says_what_changed_and_blames_nobody(
    folder, study, new, phrases
):
    run = next_month(folder, study)
    asset = run.record.assets[0]
    assert (run.record.ledger.tests, asset.attempts) == (OLD_TESTS, 1)
    assert (asset.since.same_settings, asset.since.restated) == (True, None)
    assert asset.since.new.decisions == new
    assert not flag_codes(run) & BLAME
    assert [phrase for phrase in phrases if phrase not in said(run)] == [], said(run)
    assert all(check_ledger(each) for each in list_runs(folder / "runs")[0])


def test_the_same_file_after_the_upgrade_is_compared_though_it_now_ends_earlier(folder):
    run = make_run(folder, **old_studies.weekly(folder, 0))
    since = run.record.assets[0].since
    assert (str(run.record.as_of), str(since.as_of)) == ("2019-12-02", "2019-12-06")
    assert (since.new.decisions, since.upgrade.rows_redated) == (0, 309)
    assert not flag_codes(run) & BLAME


def test_rows_that_an_old_run_carried_lose_their_filling_too(folder):
    run = next_month(folder, old_studies.filled)
    rows = run.rows(run.record.assets[0])
    assert rows["close"].tolist() == random_prices(300, 3)["close"][: len(rows)].tolist()


def test_saying_what_the_dates_mark_at_the_upgrade_is_no_new_attempt(folder):
    run = next_month(folder, old_studies.weekly, entry={"dated": "start"})
    assert run.record.assets[0].since.upgrade.rows_redated == 0
    assert (run.record.ledger.tests, flag_codes(run) & BLAME) == (OLD_TESTS, set())


@pytest.mark.parametrize("study", [old_studies.weekly, old_studies.table])
def test_an_old_attempt_is_known_under_another_name(folder, study):
    run = next_month(folder, study, name="other")
    assert (run.record.ledger.tests, run.record.assets[0].attempts) == (OLD_TESTS, 1)


@pytest.mark.parametrize("study", [old_studies.weekly, old_studies.table])
def test_an_old_attempt_is_known_without_its_run(folder, study):
    frames = study(folder, 1)["frames"]
    for run in list_runs(folder / "runs")[0]:
        shutil.rmtree(run.folder)
    dated = {"entry": {"dated": "start"}} if "index" in frames else {}
    run = next_month(folder, study, **dated)
    assert (run.record.ledger.tests, run.record.assets[0].attempts) == (OLD_TESTS, 1)


def test_a_vendors_change_at_the_upgrade_is_still_the_vendors(folder):
    settings = old_studies.weekly(folder, 1)
    settings["frames"]["index"].loc["2019-03-04"] *= 1.05
    since = make_run(folder, **settings).record.assets[0].since
    assert [str(day) for day in since.restated.dates] == ["2019-03-04"]


def test_a_series_swapped_at_the_upgrade_is_a_second_attempt(folder):
    run = make_run(folder, **old_studies.weekly(folder, 1, seed=9))
    earlier, _ = run.detail(run.record.assets[0]).attempts
    assert difference_words(earlier) == "other values in the series oil"
    assert earlier.run.startswith("weekly-2019-12-06")


def test_a_model_edited_at_the_upgrade_is_a_second_attempt(folder):
    settings = old_studies.table(folder, 1)
    (folder / "own.py").write_text(old_studies.OWN_MODEL + "EDITED = True\n")
    run = make_run(folder, **settings)
    earlier, _ = run.detail(run.record.assets[0]).attempts
    assert (difference_words(earlier), run.record.ledger.tests) == ("other code for mine", 11)
