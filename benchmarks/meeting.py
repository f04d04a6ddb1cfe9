"""A committee's month: six small studies and their pack, against six commands of release 0.2.0."""

import json
import resource
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w

from benchmarks.commands import UPDOWN, Row, require
from benchmarks.earlier_release import earlier_command
from benchmarks.markets import walk
from updown.data.samples import nasdaq

ROWS, MONTH, REPEATS = 2_000, 21, 3


def _write_studies(folder: Path, rows: int) -> list[str]:
    """An index, two other markets, a universe of three and two managers, up to that row."""
    generator, index = np.random.default_rng(0), nasdaq()[-ROWS:]
    frames = {"index": index}
    for name in ("bond", "currency", "A", "B", "C"):
        frames[name] = walk("plain", ROWS, generator).bars[:ROWS].set_axis(index.index)
    for name in ("alder", "birch"):
        calls = generator.choice(["up", "down"], ROWS)
        frames[name] = pd.DataFrame({"call": calls}, index.index)
    for name, frame in frames.items():
        frame[:rows].to_csv(folder / f"{name}.csv")
    on_index, ridge = [{"path": "index.csv"}], {"use": ["ridge"]}
    studies: dict[str, dict[str, Any]] = {
        "index": {"data": on_index, "models": {"use": ["knn", "ridge"]}},
        "bond": {"data": [{"path": "bond.csv"}], "models": {"use": ["knn"]}},
        "currency": {"data": [{"path": "currency.csv"}], "models": ridge},
        "universe": {"data": [{"path": f"{name}.csv"} for name in "ABC"], "models": ridge},
        "alder": {"data": on_index, "calls": [{"path": "alder.csv"}]},
        "birch": {"data": on_index, "calls": [{"path": "birch.csv"}]},
    }
    for name, study in studies.items():
        (folder / f"{name}.toml").write_text(
            tomli_w.dumps({"name": name} | study), encoding="utf-8"
        )
    return [f"{name}.toml" for name in studies]


def _seconds(commands: Sequence[list[str]], folder: Path) -> tuple[float, float]:
    """The time on the clock, and that of the processors."""

    def now() -> np.ndarray:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), used.ru_utime + used.ru_stime])

    start = now()
    for command in commands:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
    clock, processors = now() - start
    return clock, processors


def _errors(out: Path) -> dict[tuple[str, ...], int]:
    return {
        (run["study"], run["as_of"], asset["name"], name): caller["errors"]
        for run in (json.loads(path.read_bytes()) for path in out.glob("*/run.json"))
        for asset in run["assets"]
        for name, caller in asset["models"].items()
    }


def six_studies(folder: Path) -> Iterator[Row]:
    """Each side makes last month's runs first, and then adds a month to a copy of them."""
    earlier, studies = earlier_command(folder), _write_studies(folder, ROWS - MONTH)
    sides = {
        "now": [[UPDOWN, "run", *studies, "--out", "now"], [UPDOWN, "pack", "now"]],
        "before": [[*earlier, "run", study, "--out", "before"] for study in studies],
    }
    for side, commands in sides.items():
        _seconds(commands, folder)
        shutil.copytree(folder / side, folder / f"{side}-last-month")
    _write_studies(folder, ROWS)
    times: dict[str, list[tuple[float, float]]] = {side: [] for side in sides}
    for _ in range(REPEATS):
        for side, commands in sides.items():
            shutil.rmtree(folder / side)
            shutil.copytree(folder / f"{side}-last-month", folder / side)
            times[side].append(_seconds(commands, folder))
        require(_errors(folder / "now") == _errors(folder / "before"), "errors")
    now, before = (np.min(times[side], axis=0) for side in sides)
    for at, kind in enumerate(("time", "processor time")):
        yield (
            f"A month of six small studies with the pack, against six commands of 0.2.0: {kind}",
            f"{before[at] / now[at]:.2f} times as fast: {now[at]:.1f} s against {before[at]:.1f} s",
        )
