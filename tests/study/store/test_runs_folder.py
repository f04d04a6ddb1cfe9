"""Nothing is lost to a kill, an interrupt, a full disk or a second run."""

import errno
import itertools
import os
import random
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import (
    EVERY_MODEL,
    ROOT,
    random_prices,
    run_file,
    stand_in_report,
    updown,
    write_study,
)
from updown.study.store.hashes import check_hashes
from updown.study.store.runs_folder import publish, replace_file
from updown.study.store.saved_run import list_runs
from updown.study.verify.integrity import check_ledger

UPDOWN = str(Path(sys.executable).with_name("updown"))
# Forks one child for each moment, so that the libraries are imported once. A moment is a count of
# file operations; the child is killed as it reaches it.
KILLER = """
import os, signal, sys
from pathlib import Path
from tests.support import run_file

study, folder, moments = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
run_file(study, study.parent / f"warm-up-{len(moments)}")
for moment in moments:
    if child := os.fork():
        os.waitpid(child, 0)
        continue
    seen = 0
    def hook(event, arguments):
        global seen
        if event in ("open", "os.mkdir", "os.rename") and str(folder) in str(arguments[0]):
            seen += 1
            if seen == int(moment):
                os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(hook)
    run_file(study, folder / moment)
    print(seen, flush=True)
    os._exit(0)
"""


@pytest.fixture
def second_month(tmp_path):
    """A folder with last month's run in it, and the study with this month's data."""
    run_file(write_study(tmp_path, {"walk": random_prices(210)}), tmp_path / "runs")
    return write_study(tmp_path, {"walk": random_prices(290)})


def whole_runs(out):
    runs, damaged = list_runs(out)
    assert damaged == {}
    for run in runs:
        check_hashes(run)
        assert check_ledger(run)
    return runs


def killed_at(moments, study):
    folder = study.parent / "killed"
    for moment in moments:
        shutil.copytree(study.parent / "runs", folder / str(moment))
    command = [sys.executable, "-c", KILLER, study, folder, *map(str, moments)]
    return folder, subprocess.check_output(command, cwd=ROOT, text=True)


def test_fifty_kills_at_random_moments(second_month):
    folder, operations = killed_at([0], second_month)
    expected = whole_runs(folder / "0")[-1]
    moments = random.Random(0).sample(range(1, int(operations) + 1), 50)
    assert killed_at(moments, second_month)[1] == "", "every child was killed"
    fits = set()
    for moment in moments:
        assert len(whole_runs(folder / str(moment))) in (1, 2)
        run = run_file(second_month, folder / str(moment))
        assert run.record.files["predictions.csv"] == expected.record.files["predictions.csv"]
        assert (len(whole_runs(folder / str(moment))), run.record.assets[0].attempts) == (2, 1)
        assert (
            not (folder / str(moment) / ".staging").exists()
            or run.record.fits == expected.record.fits
        )
        fits.add(run.record.fits)
    assert min(fits) == 0 < max(fits), "finished blocks are reused"
    assert len(fits) > 2


def test_a_disk_that_fills_at_any_write(second_month, monkeypatch):
    monkeypatch.setattr("updown.reporting.pdf.render_pdf", stand_in_report)
    honest = Path.open
    for allowed in itertools.count():
        out = shutil.copytree(second_month.parent / "runs", second_month.parent / str(allowed))
        writes = itertools.count()

        def filling(path, mode="r", *arguments, writes=writes, allowed=allowed, **keys):
            file = honest(path, mode, *arguments, **keys)
            if mode[0] in "wa" and next(writes) >= allowed:
                file.close()
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return file

        with monkeypatch.context() as patch:
            patch.setattr(Path, "open", filling)
            done = updown("run", second_month, "--out", out, "--jobs", 1)
        if done.code == 0:
            break
        assert (done.code, len(whole_runs(out))) == (2, 1)
        assert "No space left on device. Free some space" in done.err
        run_file(second_month, out)
        assert len(whole_runs(out)) == 2
    assert allowed > 15


def start(study, *options):
    command = [UPDOWN, "run", study, "--out", study.parent / "runs", *options]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_ctrl_c_stops_quietly_and_keeps_finished_fits(tmp_path):
    frames = {f"a{seed}": random_prices(260, seed) for seed in range(3)}
    study = write_study(tmp_path, frames, models=EVERY_MODEL)
    with start(study, "--jobs", "2") as process:
        while len(list(tmp_path.glob("runs/.cache/*/*"))) < 12:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.05)
        os.killpg(process.pid, signal.SIGINT)
        _, err = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in err) == (130, False), err
    assert whole_runs(tmp_path / "runs") == []
    assert run_file(study, tmp_path / "runs").record.fits_reused > 0


def test_two_runs_at_once_both_count(tmp_path):
    study = write_study(tmp_path, {"walk": random_prices(230)})
    for process in [start(study), start(study, "--horizon", "2")]:
        _, err = process.communicate(timeout=300)
        assert process.returncode == 0, err
    assert sorted(run.record.assets[0].attempts for run in whole_runs(tmp_path / "runs")) == [1, 2]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot open a folder")
def test_the_runs_folder_is_synced_after_each_rename(tmp_path, monkeypatch):
    staged, names_when_synced = tmp_path / "staged", []
    staged.mkdir()
    for name in ("run.json", "report.pdf"):
        (staged / name).write_text(name)

    def record(descriptor):
        if os.path.samestat(os.fstat(descriptor), tmp_path.stat()):
            names_when_synced.append(sorted(path.name for path in tmp_path.iterdir()))

    monkeypatch.setattr(os, "fsync", record)
    replace_file(tmp_path / "ledger.jsonl", b"{}")
    publish(staged, tmp_path / "run")
    assert names_when_synced == [["ledger.jsonl", "staged"], ["ledger.jsonl", "run"]]


def test_a_file_system_that_cannot_sync_a_folder_keeps_the_run(second_month, monkeypatch):
    def sync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    monkeypatch.setattr(os, "fsync", sync)
    run_file(second_month, second_month.parent / "runs")
    assert len(whole_runs(second_month.parent / "runs")) == 2
