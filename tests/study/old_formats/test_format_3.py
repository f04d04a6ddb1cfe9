"""The runs, the ledger and the pack that release 0.3.0 saved. They are never made again."""

import shutil

import pytest

import updown
from tests.support import ROOT
from updown.study.plan.input_files import saved_study

SAVED = ROOT / "tests/fixtures/runs/format-3"


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "runs")


def test_pooled_callers_open_and_refit_with_their_review(out):
    first, second = sorted(out.glob("desk-*"))
    run = updown.open_run(second)
    assert (run.record.format, run.record.since_approval.run) == (3, first.name)
    assert list(run.pooled["verdict"]) == ["beats-baseline", "no-evidence"]
    assert list(run.pooled["information"]) == ["informative", "no-evidence"]
    assert updown.verify(second, refit=True, jobs=1).proved
    assert "Approved by Head of Risk" in updown.verify(first).since[0]


def test_a_compact_run_against_the_median_opens_and_refits(out):
    (folder,) = out.glob("picker-*")
    assert len(list(folder.glob("assets/*/predictions.parquet"))) == 5
    assert set(updown.open_run(folder).predictions["model"]) == {"baseline", "ridge", "shared"}
    assert updown.verify(folder, refit=True, trust_code=True, jobs=1).proved


def test_the_pack_verifies_alone():
    proved = updown.verify(ROOT / "tests/fixtures/papers/format-3-pack.pdf").proved
    assert {line.split(":")[0] for line in proved} >= {"desk", "picker"}


def test_the_ledger_continues_with_no_new_attempt(out):
    chain, last = (out / "ledger.jsonl").read_bytes(), updown.open_run(max(out.glob("desk-*")))
    study = saved_study(last.record, last.folder, trust_code=False).model_dump(exclude_none=True)
    run = updown.run(study["data"], out, name="desk", title="Again", calls=study["calls"], jobs=1)
    assert (out / "ledger.jsonl").read_bytes().startswith(chain)
    assert run.is_new
    assert (
        run.record.ledger.tests == updown.open_run(next(out.glob("picker-*"))).record.ledger.tests
    )
