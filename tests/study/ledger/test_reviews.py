"""A rejection that follows its study, and a clock that was set back."""

import shutil
from datetime import UTC, datetime

from tests.outside_callers import calls_of
from tests.reviewing import decide, label
from tests.support import make_run, random_prices
from updown.api.terminal_summary import run_cautions
from updown.reporting.findings.page_one import summarise
from updown.reporting.findings.review import remarks
from updown.study.ledger.afterwards import afterwards
from updown.study.ledger.chain import read_ledger

WALK, REASON = random_prices(260), "The closes are averages"


def month(folder, rows=220, **settings):
    return make_run(folder, {"walk": WALK[:rows]}, models={"use": ["ridge"]}, **settings)


def warned(run, *, is_today):
    """Whether page 1 gives the reason: as it was saved, or as it is shown today."""
    record, asset = run.record, run.record.assets[0]
    later = remarks(record, asset, afterwards(run)) if is_today else ()
    return any(REASON in each.text for each in summarise(record, asset, later).warnings)


def test_later_reports_carry_a_rejection_until_one_is_approved(tmp_path):
    older, run = month(tmp_path, 210), month(tmp_path)
    made_before = month(tmp_path, title="Made before the rejection")
    decide(run, "rejected", REASON)
    decide(older)
    rerun, renamed = month(tmp_path, title="Only a title"), month(tmp_path, 240, name="new")
    for each in (rerun, renamed):
        assert (warned(each, is_today=False), warned(each, is_today=True)) == (True, True)
        assert REASON in run_cautions(each.record)[0]
    assert (warned(made_before, is_today=True), warned(older, is_today=True)) == (True, False)
    other = make_run(tmp_path, {"other": random_prices(220, 9)}, name="other")
    assert other.record.rejection is None
    decide(rerun)
    assert (warned(renamed, is_today=True), label(run)) == (False, "Rejected")
    assert month(tmp_path, 260).record.rejection is None


def test_a_rejected_run_that_is_repeated_or_made_again_is_still_rejected(tmp_path, caplog):
    run = month(tmp_path)
    decide(run, "rejected", REASON)
    assert (month(tmp_path).folder, REASON in caplog.text) == (run.folder, True)
    shutil.rmtree(run.folder)
    again = month(tmp_path)
    assert (again.record.id, label(again)) == (run.record.id, "Rejected")


def test_a_clock_set_back_makes_no_call_live_and_no_line_earlier(tmp_path, monkeypatch):
    first = month(tmp_path)
    then = datetime.combine(WALK.index[240], datetime.min.time(), UTC)

    class SetBack(datetime):
        @classmethod
        def now(cls, tz=None):
            return then

    for module in ("ledger.lines", "plan.deliveries", "run.setup", "run.full_run"):
        monkeypatch.setattr(f"updown.study.{module}.datetime", SetBack)
    calls_of(WALK)[:241].to_csv(tmp_path / "manager.csv")
    run = month(tmp_path, 241, calls=[{"path": "manager.csv"}])
    calls, (before, after) = run.calls(run.record.assets[0]), read_ledger(tmp_path / "runs")
    assert calls["live"].sum() == 0
    assert set(calls["delivered"].dt.date) == {before.look.opened.date()}
    assert run.record.created >= after.look.opened > before.look.opened
    assert run.record.assets[0].entered >= first.record.assets[0].entered
