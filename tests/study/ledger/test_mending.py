"""A ledger that was restored, overwritten, cut or forked, and `updown mend`."""

import shutil
from datetime import UTC, datetime

import pytest

import updown as library
from tests.outside_callers import calls_of, run_calls
from tests.reviewing import decide, label
from tests.support import ROOT, flag_codes, make_run, random_prices, signal_table, updown
from updown.data.errors import CheckFailed
from updown.study.ledger.afterwards import afterwards
from updown.study.ledger.attempts import attempts_in
from updown.study.ledger.chain import read_ledger
from updown.study.ledger.copies import COPIES_FOLDER
from updown.study.store.saved_run import list_runs, open_run
from updown.study.verify.integrity import check_ledger

WALK = random_prices(250)
FIXTURES = ROOT / "tests/fixtures/runs"


def run_in(folder, alpha=1, rows=220, frame=WALK, **settings):
    models = {"use": ["ridge"], "ridge": {"alpha": [alpha]}}
    return make_run(folder, {"walk": frame[:rows]}, models=models, **settings)


@pytest.fixture
def rejected(tmp_path):
    """A run that was approved and then rejected."""
    run = run_in(tmp_path)
    decide(run)
    decide(run, "rejected")
    return run


def edit_lines(out, change):
    path = out / "ledger.jsonl"
    path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))


def attempts(out):
    return len(attempts_in([line.look for line in read_ledger(out)]))


def assert_all_in_the_ledger(out):
    for run in list_runs(out)[0]:
        assert check_ledger(run)
        assert afterwards(run).has_ledger


DAMAGE = {
    "one line older": lambda lines: lines[:-1],
    "half a last line": lambda lines: [*lines[:-1], lines[-1][:400]],
    "emptied": lambda lines: [],
    "a line removed": lambda lines: [lines[0], lines[2]],
    "a line altered": lambda lines: [each.replace(b"rejected", b"approved") for each in lines],
    "two ledgers in one": lambda lines: [*lines[:2], b"<<<<<<<\n", *lines],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_loss_is_noticed_and_mended_byte_for_byte(rejected, damage):
    out = rejected.folder.parent
    whole = (out / "ledger.jsonl").read_bytes()
    edit_lines(out, DAMAGE[damage])
    damaged = (out / "ledger.jsonl").read_bytes()
    assert label(rejected) in ("Rejected", "Review unknown")
    for command in (["verify"], ["approve", "--by", "Ann"]):
        done = updown(*command, rejected.folder)
        assert (done.code, "updown mend" in " ".join(done.err.split())) == (1, True)
    mended = library.mend(out)
    assert ((out / "ledger.jsonl").read_bytes(), label(rejected)) == (whole, "Rejected")
    assert (mended.old_file.read_bytes() if mended.old_file else b"", mended.missing) == (
        damaged,
        0,
    )
    assert "needed no mending" in updown("mend", out).out


def test_blank_lines_are_no_error(rejected, tmp_path):
    edit_lines(rejected.folder.parent, lambda lines: [*lines, b"\r\n", b" \n"])
    assert (label(rejected), run_in(tmp_path, rows=240).record.ledger.line) == ("Rejected", 4)


def test_no_win_counts_until_lost_lines_are_mended(tmp_path):
    def planted():
        entry = {"label": "up", "timing_checked": "Generated"}
        return make_run(tmp_path, {"t": signal_table()}, entry=entry, models={"use": ["ridge"]})

    shutil.rmtree(run_in(tmp_path, name="tried").folder)
    (tmp_path / "runs/ledger.jsonl").unlink()
    during = planted()
    assert (during.record.assets[0].verdict, during.record.ledger.tests) == ("suspect", 1)
    assert "ledger-unmended" in flag_codes(during)
    library.mend(tmp_path / "runs")
    after = planted()
    assert (after.record.assets[0].verdict, after.record.ledger.tests) == ("beats-baseline", 2)


def test_nor_does_an_outside_callers(tmp_path):
    assert run_calls(tmp_path, calls_of()).record.assets[0].verdict == "beats-baseline"
    (tmp_path / "runs/ledger.jsonl").unlink()
    assert run_calls(tmp_path, calls_of()).record.assets[0].verdict == "suspect"


@pytest.fixture
def forked(tmp_path):
    """Two copies of a folder that went their own ways. Both tried alpha 2, and each one more."""
    mine, theirs = tmp_path / "mine", tmp_path / "theirs"
    first = run_in(mine)
    shutil.copytree(mine, theirs)
    decide(open_run(theirs / "runs" / first.folder.name))
    for alpha in (4, 2):
        run_in(theirs, alpha, rows=230)
    for alpha, rows in ((2, 220), (3, 220), (3, 240)):
        run_in(mine, alpha, rows)
    decide(first, "rejected")
    return mine / "runs", theirs / "runs", first


@pytest.mark.parametrize("how", ["copied over", "merged"])
def test_two_folders_lose_no_attempt_or_review_and_count_none_twice(forked, how):
    mine, theirs, first = forked
    if how == "merged":
        before = (theirs / "ledger.jsonl").read_bytes()
        assert updown("mend", mine, "--from", theirs).code == 0
        assert (theirs / "ledger.jsonl").read_bytes() == before
    else:
        shutil.copytree(theirs, mine, dirs_exist_ok=True)
        assert label(first) == "Rejected"
        library.mend(mine)
    assert (len(read_ledger(mine)), attempts(mine), label(first)) == (8, 4, "Rejected")
    assert_all_in_the_ledger(mine)
    later = run_in(mine.parent, 4, rows=250)
    assert (later.record.assets[0].attempts, later.record.ledger.tests) == (4, 4)
    assert check_ledger(later)


def test_a_moved_run_is_told_of_the_attempts_that_it_did_not_see(forked):
    mine, theirs, _ = forked
    library.mend(mine, theirs)
    last = max(list_runs(theirs)[0], key=lambda run: run.record.created)
    (unseen,) = (
        afterwards(open_run(shutil.copytree(last.folder, mine / "x"))).assets["walk"].attempts
    )
    assert [each.there for each in unseen.differs_in] == ["3"]


def test_merging_back_and_forth_comes_to_rest(forked):
    mine, theirs, _ = forked
    library.mend(mine, theirs)
    run_in(mine.parent, 5)
    for one, other in ((theirs, mine), (mine, theirs), (theirs, mine)):
        assert (library.mend(one, other).lines, attempts(one)) == (9, 5)
    shutil.copytree(theirs, mine, dirs_exist_ok=True)
    assert_all_in_the_ledger(mine)


def test_an_old_ledgers_rejection_stays_the_newer_decision_though_its_clock_was_behind(tmp_path):
    run, other = run_in(tmp_path / "theirs"), run_in(tmp_path / "mine", 2)
    decide(run)
    decide(run, "rejected", at=datetime(2001, 1, 1, tzinfo=UTC))
    library.mend(other.folder.parent, run.folder.parent)
    moved = open_run(shutil.copytree(run.folder, other.folder.with_name("moved")))
    assert (label(run), label(moved)) == ("Rejected", "Rejected")


def test_a_line_without_a_copy_stays_on_record_until_a_backup_gives_it(rejected, tmp_path):
    out = rejected.folder.parent
    backup = shutil.copytree(out, tmp_path / "backup")
    shutil.rmtree(out / COPIES_FOLDER)
    edit_lines(out, DAMAGE["a line altered"])
    assert (library.mend(out).missing, label(rejected)) == (1, "Not reviewed")
    assert "ledger-gap" in flag_codes(run_in(tmp_path, rows=230))
    assert (library.mend(out, backup).missing, label(rejected)) == (0, "Rejected")
    assert "ledger-gap" not in flag_codes(run_in(tmp_path, rows=240))
    assert_all_in_the_ledger(out)


def test_old_ledgers_merge_with_their_counts_and_every_run_verifies(tmp_path):
    mine = shutil.copytree(FIXTURES / "format-2", tmp_path / "mine")
    theirs, before = FIXTURES / "format-1", (mine / "ledger.jsonl").read_bytes()
    assert library.mend(mine).old_file is None
    expected = attempts(mine) + attempts(theirs)
    old = shutil.copytree(next(theirs.glob("walk-*")), mine / "old")
    assert library.mend(mine, theirs).looks == len(read_ledger(theirs))
    assert (mine / "ledger.jsonl").read_bytes().startswith(before)
    assert attempts(mine) == expected
    assert_all_in_the_ledger(mine)
    assert "Mending moved" in str(library.verify(old))


def test_an_old_ledger_is_rebuilt_from_its_runs(tmp_path):
    out = shutil.copytree(FIXTURES / "format-1-studies", tmp_path / "runs")
    before = (out / "ledger.jsonl").read_bytes()
    (out / "ledger.jsonl").write_bytes(before[: len(before) // 2])
    with pytest.raises(CheckFailed, match="updown mend"):
        read_ledger(out)
    library.mend(out)
    assert (out / "ledger.jsonl").read_bytes() == before


def test_only_a_folder_of_runs_is_mended(rejected, tmp_path):
    for arguments in ([rejected.folder], [tmp_path / "absent"], [tmp_path / "runs", "--from", "."]):
        assert updown("mend", *arguments).code == 2
    assert not (tmp_path / "absent").exists()
