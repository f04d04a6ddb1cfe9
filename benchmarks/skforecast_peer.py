"""A KNN study against the same backtest in skforecast."""

import subprocess
import sysconfig
import time
import venv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.commands import Row, require, timed_evaluation, timed_run, write_study
from updown.data.assets import Prices
from updown.data.examples import Recipe, build_examples
from updown.data.samples import nasdaq
from updown.models.calendar import Calendar

REQUIREMENT = "skforecast==0.26.0"
ROWS, BLOCK, FIRST_ROW, VALIDATION_BLOCKS = 2_000, 63, 500, 4


def _python_with_skforecast(folder: Path) -> Path:
    """It needs an older pandas, so it gets an environment that borrows the other libraries."""
    venv.create(folder, with_pip=True, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = folder / "bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", REQUIREMENT], check=True)
    subprocess.run([python, "-c", "import skforecast.model_selection"], check=True)
    return python


def skforecast(folder: Path) -> Iterator[Row]:
    """Six values of k on the same features and blocks. Every candidate's calls must agree."""
    bars = nasdaq()[-ROWS:]
    examples = build_examples(Prices("nasdaq", "daily", bars), [], Recipe())
    starts = examples.dates[[FIRST_ROW, FIRST_ROW + VALIDATION_BLOCKS * BLOCK]].tolist()
    calendar = Calendar(starts[0], starts[1], BLOCK)
    tries = [timed_evaluation(examples, calendar, use=["knn"]) for _ in range(3)]
    ours, seconds = min(tries, key=lambda each: each[1])
    dates = {"validation_start": starts[0], "test_start": starts[1], "block": BLOCK}
    study = write_study(folder, {"nasdaq": bars}, models={"use": ["knn"]}, calendar=dates)
    whole = min(timed_run(study, f"runs{number}").seconds for number in range(3))

    knn, known = ours.table.families["knn"], ~np.isnan(examples.label)
    ks = [candidate["k"] for candidate in knn.family.candidates]
    work, result = folder / "work.npz", folder / "result.npz"
    labels = examples.label[known].astype(int)
    np.savez(work, x=examples.x[known], y=labels, ks=ks, first=FIRST_ROW, block=BLOCK)
    python = _python_with_skforecast(folder / "env")
    start = time.perf_counter()
    subprocess.run(
        [python, "-P", Path(__file__).with_name("skforecast_side.py"), work, result], check=True
    )
    their_whole = time.perf_counter() - start
    theirs = np.load(result)
    require(np.array_equal(theirs["calls"], knn.calls[:, known][:, FIRST_ROW:]), "calls")
    their_seconds = float(theirs["seconds"])
    yield (
        "KNN with six k against skforecast: the evaluation",
        f"{their_seconds / seconds:.0f} times as fast: {seconds:.2f} s against "
        f"{their_seconds:.0f} s",
    )
    yield (
        "The same as whole commands, ours with its checks and PDF",
        f"{their_whole / whole:.1f} times as fast: {whole:.1f} s against {their_whole:.0f} s",
    )
