"""Each command and each dashboard page against release 0.2.0, on a small study and a large folder.

Each side makes its own runs, month by month, and the commands then work on the newest.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import UPDOWN, Row, fastest, require, timed_run, write_study
from benchmarks.dashboard import seconds, serving
from benchmarks.earlier_release import earlier_command, errors_of
from benchmarks.markets import VOLATILITY, weekdays
from updown.dashboard.pages import PAGES
from updown.data.samples import nasdaq

MONTH, VIEWS = 21, 25
SMALL_ROWS, LARGE_ROWS, LARGE_ASSETS, LARGE_MONTHS = 2_000, 2_600, 60, 4


def _row(measure: str, times: Sequence[float], unit: str = "s") -> Row:
    if len(times) == 1:
        return measure, f"{times[0]:.2f} {unit}; 0.2.0 has no such command"
    now, before = times
    return measure, f"{now / before:.2f} of the time: {now:.2f} {unit} against {before:.2f} {unit}"


def _commands(study: Path, run: Path) -> dict[str, list[str]]:
    """Those that 0.2.0 has too. The last two add to the ledger."""
    out, prices = str(run.parent), str(study.with_name("prices.csv"))
    return {
        "check": ["check", prices],
        "verify": ["verify", str(run)],
        "verify --refit": ["verify", str(run), "--refit"],
        "report": ["report", str(run), "--out", f"{out}-papers"],
        "run --validation-only": ["run", str(study), "--validation-only", "--out", out],
        "approve": ["approve", str(run), "--by", "A reviewer"],
    }


def _pages(size: str, folders: Sequence[Path], sides: Sequence[list[str]]) -> Iterator[Row]:
    """The fastest of many views of each page, and the first views of all the pages together."""
    first = np.zeros(len(sides))
    with serving(folders[0], sides[0]) as (now, _), serving(folders[1], sides[1]) as (before, _):
        for page in PAGES:
            views = [[1_000 * seconds(each, page) for each in (now, before)] for _ in range(VIEWS)]
            first += views[0]
            yield _row(f"{size}: the page {page}", np.min(views, axis=0).tolist(), "ms")
    yield _row(f"{size}: the first view of every page", first.tolist(), "ms")


def _rehearsal(study: Path, side: str, command: list[str]) -> float:
    """The seconds of a run on a copy of one side's runs, which leaves them as they were."""
    runs, copy = study.with_name(side), study.with_name("rehearsal")
    if runs.exists():
        shutil.copytree(runs, copy)
    taken = timed_run(study, copy.name, command=command).seconds
    shutil.rmtree(copy)
    return taken


def _survey(
    size: str, folder: Path, study_of: Callable[[int], Path], months: int, repeats: int
) -> Iterator[Row]:
    """`study_of` writes the study as it stood so many months ago."""
    sides = {"now": [UPDOWN], "before": earlier_command(folder)}
    for ago in reversed(range(months)):
        study, is_timed = study_of(ago), ago in (months - 1, 0)
        times = [
            [_rehearsal(study, side, command) for side, command in sides.items()]
            for _ in range(repeats - 1 if is_timed else 0)
        ]
        runs = [timed_run(study, side, command=command) for side, command in sides.items()]
        require(errors_of(runs[0]) == errors_of(runs[1]), "errors")
        if is_timed:
            best = np.min([*times, [run.seconds for run in runs]], axis=0).tolist()
            yield _row(f"{size}: run, {'from cold' if ago else 'a month later'}", best)
    newest = [Path(run.record["run"]) for run in runs]
    for pair in zip(*(_commands(study, run).items() for run in newest), strict=True):
        whole = [[*side, *words] for side, (_, words) in zip(sides.values(), pair, strict=True)]
        times = []
        for _ in range(repeats):
            times.append([fastest(command, 1) for command in whole])
            for side in sides:
                shutil.rmtree(folder / f"{side}-papers", ignore_errors=True)
        yield _row(f"{size}: {pair[0][0]}", np.min(times, axis=0).tolist())
    for words in (["status"], ["pack", "--out", str(folder / "pack.pdf")]):
        command = [UPDOWN, *words, str(folder / "now")]
        yield _row(f"{size}: {words[0]}", [fastest(command, repeats)])
    yield from _pages(size, [folder / side for side in sides], list(sides.values()))


def small_commands(folder: Path) -> Iterator[Row]:
    """KNN and ridge on one index, with two months of history."""

    def study_of(ago: int) -> Path:
        prices = nasdaq()[-SMALL_ROWS:][: SMALL_ROWS - ago * MONTH]
        return write_study(folder, {"prices": prices}, models={"use": ["knn", "ridge"]})

    yield from _survey("Small", folder, study_of, months=2, repeats=9)


def large_commands(folder: Path) -> Iterator[Row]:
    """Ridge and `shared` on a universe, with several months of history."""
    moves = VOLATILITY * np.random.default_rng(1).standard_normal((LARGE_ROWS, LARGE_ASSETS))
    closes = pd.DataFrame(100 * np.exp(moves.cumsum(axis=0)), weekdays(LARGE_ROWS)).add_prefix("S")

    def study_of(ago: int) -> Path:
        prices = closes[: LARGE_ROWS - ago * MONTH].round(4)
        return write_study(folder, {"prices": prices}, models={"use": ["ridge", "shared"]})

    yield from _survey("Large", folder, study_of, LARGE_MONTHS, repeats=2)
