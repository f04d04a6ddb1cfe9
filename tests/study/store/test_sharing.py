"""Two accounts in one folder. They are numbers in child processes, and no account is made."""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support import ROOT, random_prices, write_study
from updown.study.store.runs_folder import replace_file
from updown.study.store.saved_run import run_folders

AUTHOR, REVIEWER, GROUP = 61_001, 61_002, 61_000
# Root goes through the commands first, so that the children need import nothing from its home.
PEOPLE = f"""
import os, sys
from unittest.mock import patch
from tests.support import stand_in_report, updown
from updown.study.store.hashes import check_hashes

# Printing and reading a PDF take long, and touch no shared file.
patch("updown.reporting.pdf.render_pdf", stand_in_report).start()
patch("updown.api.verifying._verify_run", lambda run: ([check_hashes(run)], [])).start()

def act(account, umask, *command):
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0, (account, command)
        return
    os.setgroups([{GROUP}])
    os.setgid(account)
    os.setuid(account)
    os.umask(umask)
    done = updown(*command)
    print(done.out, done.err, flush=True)
    os._exit(done.code)

os.chdir(sys.argv[1])
run = ["run", "study.toml", "--jobs", 1]
assert updown(*run, "--out", "warm").code == updown("approve", "warm", "--by", "Root").code == 0
act({AUTHOR}, 0o022, *run, "--as-of", "2020-10-30")
os.chown("runs", -1, {GROUP})
os.chmod("runs", 0o770)
act({REVIEWER}, 0o077, "approve", "runs", "--by", "Reviewer", "--reject")
act({REVIEWER}, 0o077, *run)
act({AUTHOR}, 0o077, "approve", "runs", "--by", "Author")
act({REVIEWER}, 0o077, "verify", "runs")
"""


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="Only root can act as two people")
def test_two_accounts_take_turns_in_a_folder_that_was_shared_after_its_first_run():
    with tempfile.TemporaryDirectory() as name:
        folder, out = Path(name), Path(name) / "runs"
        write_study(folder, {"walk": random_prices(230)}, models={"use": ["ridge"]})
        out.mkdir()
        os.chown(out, AUTHOR, AUTHOR)
        for path in (folder, *folder.iterdir()):
            path.chmod(0o755)
        command = [sys.executable, "-c", PEOPLE, folder]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Approved by Author." in " ".join(done.stdout.split())
        assert [run.stat().st_uid for run in run_folders(out)] == [AUTHOR, REVIEWER]
        assert stat.S_IMODE((out / "ledger.jsonl").stat().st_mode) == 0o660


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
@pytest.mark.parametrize(
    ("folder", "old", "new"),
    [(0o2775, None, 0o664), (0o755, None, 0o600), (0o1777, None, 0o600), (0o755, 0o644, 0o644)],
)
def test_only_a_shared_folder_or_the_old_file_overrides_a_umask(tmp_path, folder, old, new):
    path = tmp_path / "ledger.jsonl"
    tmp_path.chmod(folder)
    if old:
        path.touch()
        path.chmod(old)
    umask = os.umask(0o077)
    try:
        replace_file(path, b"", is_shared=True)
    finally:
        os.umask(umask)
    assert stat.S_IMODE(path.stat().st_mode) == new
