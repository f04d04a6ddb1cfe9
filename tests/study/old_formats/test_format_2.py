"""The runs and the ledger that release 0.2.0 saved. They are never made again."""

import shutil

import pytest

import updown
from tests.outside_callers import calls_of, run_calls
from tests.support import ROOT, flag_codes, random_prices

SAVED = ROOT / "tests/fixtures/runs/format-2"


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "runs")


def test_an_approved_pooled_run_with_own_features_opens_and_refits(out):
    (folder,) = out.glob("pair-*")
    run = updown.open_run(folder)
    assert (run.record.format, list(run.pooled["model"])) == (2, ["ridge", "shared"])
    checked = updown.verify(folder, refit=True, trust_code=True, jobs=1)
    assert "Approved by Head of Risk" in checked.since[0]


def test_a_callers_win_verifies_from_its_paper_alone(tmp_path):
    (folder,) = SAVED.glob("index-*")
    assert list(updown.open_run(folder).verdicts["verdict"]) == ["beats-baseline"]
    assert updown.verify(shutil.copy(folder / "report.pdf", tmp_path)).proved


def test_the_ledger_and_a_callers_record_continue_for_another_month(out):
    chain, longer = (out / "ledger.jsonl").read_bytes(), random_prices(321, 24)
    calls = calls_of(longer[:300], 0.72).combine_first(calls_of(longer))
    run = run_calls(out.parent, calls, longer, name="index")
    asset = run.record.assets[0]
    assert (out / "ledger.jsonl").read_bytes().startswith(chain)
    assert (run.record.ledger.tests, asset.attempts, asset.since.new.decisions) == (5, 1, 21)
    assert flag_codes(run) <= {"small-sample"}
