"""Timing the whole `updown` command."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
import tomli_w

UPDOWN = str(Path(sys.executable).with_name("updown"))


@dataclass(frozen=True)
class Timed:
    """`megabytes` is the peak resident memory of the command and its workers together.

    `own_seconds` is the processor time of the command's own process.
    """

    seconds: float
    own_seconds: float
    megabytes: float
    record: dict[str, Any]

    @property
    def predictions(self) -> str:
        return str(self.record["files"]["predictions.csv"])


def write_study(folder: Path, frames: Mapping[str, pd.DataFrame], **settings: Any) -> Path:
    folder.mkdir(exist_ok=True)
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv")
    data = [{"path": f"{name}.csv"} for name in frames]
    (folder / "study.toml").write_text(tomli_w.dumps({"data": data} | settings), encoding="utf-8")
    return folder / "study.toml"


def timed_run(study: Path, out: str, *options: str) -> Timed:
    command = [UPDOWN, "run", str(study), "--out", str(study.parent / out), "--json", *options]
    start, peak, own = time.perf_counter(), 0, 0.0
    with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as notes:
        process = psutil.Popen(command, stdout=printed, stderr=notes)
        while True:
            with suppress(psutil.Error):
                own = max(own, sum(process.cpu_times()[:2]))
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            with suppress(psutil.TimeoutExpired):
                code = process.wait(0.25)
                break
        seconds = time.perf_counter() - start
        printed.seek(0)
        notes.seek(0)
        if code:
            raise SystemExit(notes.read().decode())
        return Timed(seconds, own, peak / 1e6, json.load(printed))


def fastest(command: list[str], repeats: int = 7) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)
