"""Whole commands against the last release, which is taken from the git history."""

import compileall
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import updown
from benchmarks.commands import UPDOWN, Row, Timed, fastest, require, timed_run, write_study
from updown.data.samples import nasdaq

RELEASE_COMMIT = "86e1098"
SMALL_ROWS = 2_000
REPEATS = 3


def earlier_command(folder: Path) -> list[str]:
    """The release runs with this environment's libraries, so only updown's own code differs."""
    archive, code = folder / "release.tar", folder / "release"
    subprocess.run(
        ["git", "archive", "-o", archive, RELEASE_COMMIT],
        cwd=Path(__file__).parents[1],
        check=True,
    )
    with tarfile.open(archive) as files:
        files.extractall(code, filter="data")
    # An installed release comes compiled, so neither side may pay for that.
    for package in (code, *Path(updown.__file__).parent.iterdir()):
        compileall.compile_dir(package, quiet=2)
    start = (
        f"import sys; sys.path.insert(0, {str(code)!r}); from updown.cli.app import main; main()"
    )
    return [sys.executable, "-P", "-c", start]


def errors_of(run: Timed) -> dict[str, int]:
    """Each model's errors on the run's first asset."""
    return {name: model["errors"] for name, model in run.record["assets"][0]["models"].items()}


def _compared(measure: str, pairs: Sequence[tuple[Timed, Timed]]) -> Row:
    """Each pair is (now, before). The fastest of each side counts."""
    require(all(errors_of(now) == errors_of(before) for now, before in pairs), "errors")
    now, before = (min(run.seconds for run in side) for side in zip(*pairs, strict=True))
    return measure, f"{before / now:.2f} times as fast: {now:.1f} s against {before:.1f} s"


def twenty_years(folder: Path) -> Iterator[Row]:
    """The default study from cold, and then with one more month."""
    earlier = earlier_command(folder)
    study = write_study(folder, {"nasdaq": nasdaq()[:"2018-11"]})
    cold = [
        (timed_run(study, f"now{n}"), timed_run(study, f"before{n}", command=earlier))
        for n in range(REPEATS)
    ]
    yield _compared("A cold default run on 20 years, against 0.2.0", cold)
    write_study(folder, {"nasdaq": nasdaq()})
    pairs = [
        (timed_run(study, f"now{n}"), timed_run(study, f"before{n}", command=earlier))
        for n in range(REPEATS)
    ]
    yield _compared("One more month on those 20 years, against 0.2.0", pairs)


def second_validation(folder: Path) -> Iterator[Row]:
    """Every try has other grids, so that none of its fits is in the cache."""
    prices = nasdaq()[-SMALL_ROWS:]

    def models(number: int) -> dict[str, object]:
        grids = {"knn": {"k": [1, 3, 5, 9, 15, 25 + number]}, "ridge": {"alpha": [1e3, 1 + number]}}
        return {"use": ["knn", "ridge"], **grids}

    times = []
    for number in range(1 + REPEATS):
        start = time.perf_counter()
        tried = updown.validate(prices, folder / "python", models=models(number))
        times.append(time.perf_counter() - start)
        require(not tried.record.fits_reused, "a try used the cache")
    study = write_study(folder, {"nasdaq": prices}, models=models(1))
    command = [UPDOWN, "run", str(study), "--validation-only", "--out"]
    whole = min(fastest([*command, str(folder / f"command{n}")], 1) for n in range(REPEATS))
    later = min(times[1:])
    yield (
        "A second `updown.validate` with KNN and ridge, against `--validation-only`",
        f"{later / whole:.2f} of the time: {later:.2f} s against {whole:.2f} s",
    )
