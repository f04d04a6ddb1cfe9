"""What a run of many assets costs: in time, in memory, on a cluster and in the size of its PDF."""

import importlib
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import updown
from benchmarks.commands import (
    JOBS,
    Row,
    Timed,
    require,
    timed,
    timed_run,
    write_study,
)
from benchmarks.markets import walk
from updown.models.scoring.judge import Judge
from updown.study.store.packed_decisions import unpack_decisions
from updown.study.store.saved_run import DECISIONS_FILE, REPORT_FILE

# Four years of daily rows: the shortest history that gets the default quarterly calendar.
UNIVERSE_ROWS = 1_050
FEW_ASSETS = 4
LARGE_ASSETS, TWENTY_YEARS = 500, 5_220
# The two settings with which docs/performance.md starts a cluster.
CLUSTER_SETTINGS = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
}


def _universe(folder: Path, assets: int, rows: int = UNIVERSE_ROWS, **settings: Any) -> Path:
    generator = np.random.default_rng(0)
    frames = {f"a{n}": walk("clusters", rows, generator).bars for n in range(assets)}
    return write_study(folder / str(assets), frames, **settings)


def workers(folder: Path) -> Iterator[Row]:
    """What a second core brings."""
    study = _universe(folder, 2 * FEW_ASSETS)
    one, two = timed_run(study, "one", "--jobs", "1"), timed_run(study, "two", "--jobs", "2")
    require(one.predictions == two.predictions, "predictions")
    found = (
        f"{one.seconds / two.seconds:.2f} times: {two.seconds:.0f} s against {one.seconds:.0f} s"
    )
    yield f"2 workers against 1, {2 * FEW_ASSETS} assets", found


def _require_same_start(few: Timed, many: Timed) -> None:
    for one, other in zip(few.record["assets"], many.record["assets"], strict=False):
        for model, found in one["models"].items():
            require(found["errors"] == other["models"][model]["errors"], "errors")


def assets(folder: Path) -> Iterator[Row]:
    """How time and memory grow with the number of assets, and what pooling and Dask cost."""
    studies = [_universe(folder, count) for count in (FEW_ASSETS, 10 * FEW_ASSETS)]
    few, many = (timed_run(study, "runs", "--jobs", str(JOBS)) for study in studies)
    _require_same_start(few, many)
    yield (
        f"{10 * FEW_ASSETS} assets against {FEW_ASSETS}",
        f"{many.seconds / few.seconds:.1f} times the time: {many.seconds:.0f} s against "
        f"{few.seconds:.0f} s; {many.megabytes / few.megabytes:.2f} times the memory: "
        f"{many.megabytes:.0f} MB against {few.megabytes:.0f} MB",
    )
    groups = unpack_decisions((Path(many.record["run"]) / DECISIONS_FILE).read_bytes())
    judge = Judge(many.record["ledger"]["tests"], many.record["pooled"]["tests"])
    _, seconds = timed(lambda: (judge.winners(groups, True), judge.scorecards(groups, True)))
    yield (
        "Judging and pooling, as a share of that run",
        f"{seconds / many.seconds:.2%}: {seconds:.1f} s",
    )
    yield from _on_a_cluster(studies, many)


def _blocks(run: Timed) -> int:
    return len((Path(run.record["run"]) / "calendar.csv").read_bytes().splitlines()) - 1


def _on_a_cluster(studies: Sequence[Path], here: Timed) -> Iterator[Row]:
    """The cluster is on this machine, so its scheduler and the client share the workers' cores."""
    dask: Any = importlib.import_module("dask")
    distributed: Any = importlib.import_module("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        dask.config.set(CLUSTER_SETTINGS),
        distributed.LocalCluster(n_workers=JOBS, **options) as local,
    ):
        address = local.scheduler_address
        # The larger goes first, so that it pays for the workers' imports as the local run did.
        many, few = (timed_run(each, "there", "--scheduler", address) for each in studies[::-1])
    require(here.predictions == many.predictions, "predictions")
    yield (
        f"{10 * FEW_ASSETS} assets on two Dask workers, against two local ones",
        f"{many.seconds / here.seconds:.2f} times the time: {many.seconds:.0f} s against "
        f"{here.seconds:.0f} s",
    )
    further = (many.own_seconds - few.own_seconds) / (_blocks(many) - _blocks(few))
    yield (
        "The Dask client's processor time for each further block, from reading to the PDF",
        f"{further:.4f} s: {many.own_seconds:.1f} s for {_blocks(many):,} blocks against "
        f"{few.own_seconds:.1f} s for {_blocks(few):,}",
    )


def large_paper(folder: Path) -> Iterator[Row]:
    """The PDF of a large universe with eight models, which must verify alone.

    The default fits would take many hours, and a call is one bit whoever makes it. So the models
    are frozen, and a coin stands in for each of the three slow families.
    """
    coin = {"estimator": "sklearn.dummy:DummyClassifier", "grid": {"strategy": ["stratified"]}}
    models = {
        "use": ["knn", "ridge", "vote", "stack", "shared"],
        "custom": [coin | {"name": f"coin{number}"} for number in range(3)],
    }
    study = _universe(
        folder, LARGE_ASSETS, TWENTY_YEARS, models=models, calendar={"refit": "never"}
    )
    pdf = Path(timed_run(study, "runs").record["run"]) / REPORT_FILE
    updown.verify(shutil.copy(pdf, folder))
    yield (
        f"The PDF of {LARGE_ASSETS} assets, 20 years and eight models",
        f"{pdf.stat().st_size / 1e6:.1f} MB, and it verifies alone",
    )
