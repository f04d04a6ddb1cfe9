"""Timing the whole `updown` command, or its evaluation alone."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import psutil
import tomli_w

from updown.data.examples import Examples
from updown.models.calendar import Calendar
from updown.models.evaluation import Evaluation, evaluate
from updown.study.compute.workers import Fitter, LocalWorkers
from updown.study.settings.method import method_of
from updown.study.settings.schema import Study

UPDOWN = str(Path(sys.executable).with_name("updown"))
JOBS = 2
# What was measured, and what was found.
Row = tuple[str, str]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Timed:
    """`megabytes` is the peak memory of the command and its workers together.

    `resident` adds up each one's resident set, which counts a shared library once for each.

    `own_seconds` is the processor time of the command's own process.
    """

    seconds: float
    own_seconds: float
    megabytes: float
    resident: float
    record: dict[str, Any]

    @property
    def predictions(self) -> list[str]:
        """The hashes of the files of predictions."""
        return [sha256 for name, sha256 in self.record["files"].items() if "predictions." in name]


def require(is_true: object, what: str) -> None:
    """Stop, since a ratio means nothing unless both sides did the same work."""
    if not is_true:
        raise SystemExit(f"The two sides differ: {what}.")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """The work's result, and the seconds that it took."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def timed_evaluation(
    examples: Examples, calendar: Calendar, **models: Any
) -> tuple[Evaluation, float]:
    """Fit and choose with no cache. The keywords are those of a study's `[models]`."""
    method = method_of(Study.model_validate({"data": {"path": "-"}, "models": models}))
    with closing(LocalWorkers(JOBS)) as workers:
        return timed(lambda: evaluate(examples, calendar, method, Fitter(workers, None)))


def write_study(folder: Path, frames: Mapping[str, pd.DataFrame], **settings: Any) -> Path:
    """Save each frame as a CSV file, and a study over them all."""
    folder.mkdir(exist_ok=True)
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv")
    data = [{"path": f"{name}.csv"} for name in frames]
    (folder / "study.toml").write_text(tomli_w.dumps({"data": data} | settings), encoding="utf-8")
    return folder / "study.toml"


def timed_run(study: Path, out: str, *options: str, command: Sequence[str] = (UPDOWN,)) -> Timed:
    """Run a study into the folder `out` beside it."""
    command = [*command, "run", str(study), "--out", str(study.parent / out), "--json", *options]
    start, peak, resident, own = time.perf_counter(), 0, 0, 0.0
    with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as notes:
        process = psutil.Popen(command, stdout=printed, stderr=notes)
        while True:
            with suppress(psutil.Error):
                own = max(own, sum(process.cpu_times()[:2]))
                family = [process, *process.children(recursive=True)]
                held = [each.memory_full_info() for each in family]
                peak = max(peak, sum(getattr(each, "pss", each.uss) for each in held))
                resident = max(resident, sum(each.rss for each in held))
            with suppress(psutil.TimeoutExpired):
                code = process.wait(0.25)
                break
        seconds = time.perf_counter() - start
        printed.seek(0)
        notes.seek(0)
        if code:
            raise SystemExit(notes.read().decode())
        return Timed(seconds, own, peak / 1e6, resident / 1e6, json.load(printed))


def fastest(command: list[str], repeats: int = 7) -> float:
    """The shortest of several wall-clock times."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)
