"""Against a real scheduler and worker processes on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType

import pandas as pd
import pytest

from tests.own_code import NEIGHBOURS, own, own_models
from tests.support import (
    EVERY_MODEL,
    flag_codes,
    random_prices,
    run_file,
    stand_in_report,
    write_study,
)
from updown.data.errors import CheckFailed, InputError
from updown.reporting.findings.flags import flag_sentence
from updown.study.compute import cluster as cluster_module
from updown.study.progress import Progress
from updown.study.run import feature_proof as proof
from updown.study.run.setup import Request
from updown.study.run.together import Reporter, run_study
from updown.study.settings.loading import load_study

DASK = str(Path(sys.executable).with_name("dask"))
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
QUICK_TO_GIVE_UP = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s"}


class Cluster:
    """Its processes run in a folder that has a models.py and a data.py, and no study file."""

    def __init__(self, folder, stack, **env):
        self.folder, self.stack = folder, stack
        for name in ("models.py", "data.py"):
            (folder / name).write_text("raise SystemExit('the wrong module')")
        file = folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", file, **env)
        for _ in range(600):
            if file.exists() and file.read_text().endswith("}"):
                break
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def start(self, *arguments, **env):
        process = subprocess.Popen(
            [DASK, *arguments, *LOOPBACK],
            cwd=self.folder,
            env=os.environ | QUICK_TO_GIVE_UP | env,
            stderr=subprocess.DEVNULL,
        )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def add_workers(self, count, **env):
        from distributed import Client

        arguments = ["worker", self.address, "--nthreads", "1", "--no-nanny"]
        started = [self.start(*arguments, **env) for _ in range(count)]
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=90)
        return started


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "remote").mkdir()
    with ExitStack() as stack:
        yield Cluster(tmp_path / "remote", stack)


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Its own model is in a package called models, which only this process can import."""
    (tmp_path / "models").mkdir()
    (tmp_path / "models/mine.py").write_text(NEIGHBOURS)
    monkeypatch.setitem(sys.modules, "models", ModuleType("models"))
    sys.modules["models"].__path__ = [str(tmp_path / "models")]
    frames = {f"a{seed}": random_prices(220, seed) for seed in range(2)}
    own = own_models("models.mine:Mine")["custom"]
    use = [*EVERY_MODEL, "vote", "stack", "shared"]
    own = [*own, own[0] | {"name": "mine-on-all", "shared": True}]
    return write_study(tmp_path, frames, models=EVERY_MODEL | {"use": use, "custom": own})


def run_on(address, study, progress=None):
    request = Request(load_study(study), "study", study.parent / "runs", scheduler=address)
    return run_study(request, Reporter(stand_in_report, flag_sentence), progress or Progress()).run


class Killing(Progress):
    def __init__(self, processes):
        self.processes, self.done = processes, 0

    def advance(self):
        self.done += 1
        if self.done >= 8:
            for process in self.processes:
                process.kill()


def test_a_cluster_that_loses_a_worker_makes_the_same_calls(cluster, study, tmp_path):
    victim, _ = cluster.add_workers(2)
    remote = run_on(cluster.address, study, Killing([victim]))
    assert victim.poll() is not None
    local = run_file(study, tmp_path / "local")
    assert remote.path("predictions.csv").read_bytes() == local.path("predictions.csv").read_bytes()
    there, here = (run.detail(run.record.assets[0]) for run in (remote, local))
    assert (there.checks, there.models) == (here.checks, here.models)


def test_own_features_are_proved_on_the_workers(cluster, tmp_path, monkeypatch):
    """Only the workers see this function look ahead, since it knows which process it is in."""
    monkeypatch.setattr(proof, "WORKER_SECONDS", 0)
    cluster.add_workers(2)

    def run_with(body):
        features = own(tmp_path, body, top="import os")
        study = write_study(tmp_path, {"walk": random_prices(400)}, features=features)
        return run_on(cluster.address, study)

    run = run_with("move=c.pct_change()")
    checks = {check.code: check.status for check in run.detail(run.record.assets[0]).checks}
    assert checks[proof.CODE] == "passed"
    with pytest.raises(CheckFailed, match="move"):
        run_with(f"move=c.pct_change() + (os.getpid() != {os.getpid()}) * c.mean()")


WEIGHTED = """
import pandas as pd
from sklearn.linear_model import LogisticRegression

class Mine(LogisticRegression):
    def fit(self, x, y):
        from sizes import K
        return super().fit(x * pd.read_parquet("w.parquet")["w"][K], y)
"""


def test_the_workers_get_own_modules_and_must_see_the_same_files(cluster, tmp_path, monkeypatch):
    """The module is gone, and later the file is another, by the time that the workers start."""
    cluster.add_workers(1)
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(WEIGHTED)
    features = own(tmp_path, "from sizes import K\nreturn c.diff(K + 1)")
    models = {"use": [], "custom": [{"name": "mine", "estimator": "mine.py:Mine"}]}
    study = write_study(tmp_path, {"walk": random_prices(200)}, features=features, models=models)

    def run_with(weight, weight_later):
        class Changing(Progress):
            def start(self, total):
                Path("sizes.py").unlink()
                pd.DataFrame({"w": [weight_later]}).to_parquet("w.parquet")

        Path("sizes.py").write_text("K = 0")
        pd.DataFrame({"w": [weight]}).to_parquet("w.parquet")
        return run_on(cluster.address, study, Changing())

    assert "training-unverified" in flag_codes(run_with(1.0, 1.0))
    with pytest.raises(InputError, match=r"w\.parquet"):
        run_with(2.0, 3.0)


def test_a_cluster_with_no_worker_left_is_explained(cluster, study, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "NO_WORKER_SECONDS", 1)
    with pytest.raises(InputError, match="has no worker left"):
        run_on(cluster.address, study, Killing(cluster.add_workers(1)))
    assert run_file(study, tmp_path / "runs").record.fits_reused > 0


def test_a_missing_worker_and_one_with_other_versions_are_explained(cluster, study, tmp_path):
    with pytest.raises(InputError, match="has no worker"):
        run_on(cluster.address, study)
    other = tmp_path / "site" / "clarabel-0.1.dist-info"
    other.mkdir(parents=True)
    (other / "METADATA").write_text("Name: clarabel\nVersion: 0.1\n")
    path = os.pathsep.join(filter(None, [str(other.parent), os.environ.get("PYTHONPATH")]))
    cluster.add_workers(1, PYTHONPATH=path)
    with pytest.raises(InputError, match=r"has clarabel 0\.1, and this machine has"):
        run_on(cluster.address, study)


def test_a_scheduler_without_updown_gets_one_clear_message(study, tmp_path):
    (tmp_path / "remote").mkdir()
    (tmp_path / "remote/updown.py").write_text(
        "raise ModuleNotFoundError('No module named updown')"
    )
    with ExitStack() as stack:
        bare = Cluster(tmp_path / "remote", stack, PYTHONPATH=str(tmp_path / "remote"))
        command = [Path(DASK).with_name("updown"), "run", study, "--scheduler", bare.address]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert "cannot load updown (No module named updown)" in done.stderr


def test_an_unreachable_scheduler_is_explained(study, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            run_on(f"tcp://127.0.0.1:{closed.getsockname()[1]}", study)
