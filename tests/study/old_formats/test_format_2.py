"""The runs and the ledger that release 0.2.0 saved. They are never made again."""

import json
import shutil
from dataclasses import replace

import pytest
import tomli_w

import updown
from tests.outside_callers import PRICES, calls_of, files_of, run_calls, stamped_calls
from tests.reporting.papers import changed
from tests.support import ROOT, flag_codes, random_prices, run_file
from updown.reporting.findings.changes import in_brief
from updown.reporting.findings.page_one import summarise
from updown.reporting.findings.upgrade import upgrade_sentences
from updown.study.progress import Progress
from updown.study.verify.recount import recount
from updown.study.verify.refit import refit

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


@pytest.fixture
def callers_out(tmp_path):
    return shutil.copytree(SAVED.with_name("format-2-callers"), tmp_path / "runs")


def test_pooled_callers_verify_under_their_own_rules_and_their_rates_are_explained(callers_out):
    for folder in callers_out.glob("desk-*"):
        assert updown.verify(folder, refit=True, jobs=1).proved
    run = updown.open_run(max(callers_out.glob("desk-*"))).record
    saved = json.loads((callers_out / run.id / "run.json").read_bytes())["pooled"]["models"][
        "Birch"
    ]
    card, page = run.pooled.models["Birch"], summarise(run, None)
    assert (card.error_rate, card.p_adjusted) == (saved["error_rate"], saved["p_adjusted"])
    counted, by_date = 1 - saved["errors"] / saved["decisions"], 1 - saved["error_rate"]
    assert f"Birch {counted:.1%} in place of {by_date:.1%}" in page.warnings[0].text
    assert f"{by_date:.1%} of its calls on an average date" in page.answer.detail
    assert (len(run.since_approval.compared), card.first < run.pooled.models["Alder"].first) == (
        3,
        True,
    )


def test_an_edited_pooled_rate_of_an_old_run_fails(callers_out):
    run = updown.open_run(max(callers_out.glob("desk-*"))).saved
    cards = run.record.pooled.models
    edited = cards | {"Alder": replace(cards["Alder"], error_rate=0.4)}
    record = changed(run.record, pooled=changed(run.record.pooled, models=edited))
    with pytest.raises(updown.CheckFailed, match="Alder error_rate"):
        recount(record, files_of(run))


def test_the_upgrade_of_pooled_callers_is_no_attempt_and_counts_every_call(callers_out):
    old = updown.open_run(max(callers_out.glob("desk-*"))).saved
    inputs = shutil.copytree(old.folder / "inputs", callers_out.parent / "inputs")
    keys = 'claimed_accuracy = 0.62\ntiming_checked = "Simulated"\n[models]\nuse = ["ridge"]'
    (inputs / "desk.toml").write_text(
        f'[[data]]\npath = "prices.csv"\n[[calls]]\npath = "calls.csv"\n{keys}'
    )
    new = run_file(inputs / "desk.toml", callers_out)
    for before, after in zip(old.record.assets, new.record.assets, strict=True):
        assert after.attempts == before.attempts == 1
        assert {n: (c.errors, c.verdict) for n, c in after.models.items()} == {
            n: (c.errors, c.verdict) for n, c in before.models.items()
        }
        assert (after.since.restated, after.since.upgrade.rows_redated) == (None, 0)
    counts = [(run.record.ledger.tests, run.record.pooled.tests) for run in (old, new)]
    card = new.record.pooled.models["Birch"]
    assert (counts[0], card.error_rate) == (counts[1], card.errors / card.decisions)
    assert "every call counts once" in " ".join(in_brief(new.record))


def test_calls_that_were_misread_verify_and_go_on_at_no_cost(tmp_path):
    """Release 0.2.0 dropped the times, took a return for a caller, and froze on the year 2091."""
    out = shutil.copytree(SAVED.with_name("format-2-stamped"), tmp_path / "runs")
    assert "as the run saved them" in updown.verify(out, refit=True, jobs=1).proved[-1]
    calls = stamped_calls(PRICES[:81])
    run = run_calls(tmp_path, calls, PRICES[:81], name="index")
    [asset] = run.record.assets
    went_up = (PRICES["close"].diff().shift(-2) > 0).to_numpy()[:79]
    wrong = int(((calls["call"][:79] == "up") != went_up).sum())
    assert (asset.models["acme"].decisions, asset.models["acme"].errors) == (79, wrong)
    assert (asset.attempts, run.record.ledger.tests, flag_codes(run)) == (1, 2, {"small-sample"})
    said = " ".join(upgrade_sentences(run.record, run.record.since_last_report))
    assert "59 outside calls from another close" in said
    assert "no longer takes 1-Week" in said


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("crsp", "gives 229 rows another date"),
        ("tick", "leaves out 2 rows"),
        ("fund", "another outcome on 33 dates"),
    ],
)
def test_prices_that_were_misread_refit_and_go_on_at_no_cost(tmp_path, name, said):
    """Release 0.2.0 dated by `DlyPrevDt`, kept two stray ticks, and took RF for a yearly rate."""
    out = shutil.copytree(SAVED.with_name("format-2-misread"), tmp_path / "runs")
    old = updown.open_run(*out.glob(f"{name}-*")).saved
    assert ("as the run saved them" in refit(old, False, 1, Progress())) == (name != "fund")
    inputs = shutil.copytree(old.folder / "inputs", tmp_path / "inputs")
    as_written = old.record.settings.model_dump(exclude_none=True)
    (inputs / "study.toml").write_text(tomli_w.dumps(as_written))
    new = run_file(inputs / "study.toml", out).record
    assert (new.assets[0].attempts, new.ledger.tests, new.assets[0].since.restated) == (1, 3, None)
    assert said in " ".join(upgrade_sentences(new, new.since_last_report))
