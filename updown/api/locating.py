"""Finding the run that a path means."""

from collections.abc import Sequence
from pathlib import Path

from updown.api.arguments import PathLike
from updown.api.host import as_guest
from updown.api.results import RunResult
from updown.data.errors import CheckFailed, InputError
from updown.study.history.index import Newest, RunIndex
from updown.study.ledger.binding import open_bound
from updown.study.progress import Progress
from updown.study.store import saved_run as saved
from updown.study.store.hashes import check_hashes
from updown.study.store.saved_run import REPORT_FILE, RUN_FILE, SUMS_FILE, DamagedRun, SavedRun

DEFAULT_FOLDER = Path("runs")


def _is_run(path: Path) -> bool:
    return any((path / name).is_file() for name in (RUN_FILE, SUMS_FILE))


def studies_at(path: Path) -> Sequence[Newest]:
    """Each study's newest run, whole or not, if the path is a folder of runs."""
    return RunIndex(path).listing().newest if path.is_dir() and not _is_run(path) else ()


def locate_run(path: Path, progress: Progress) -> SavedRun:
    """A run's folder or a file in it, a run's id, or a folder of runs, for the one made last.

    Its hashes are not checked.
    """
    if path.is_file() and path.name in (RUN_FILE, REPORT_FILE):
        path = path.parent
    if not path.exists() and (DEFAULT_FOLDER / path).is_dir():
        path = DEFAULT_FOLDER / path
    if _is_run(path):
        return saved.open_run(path)
    runs, damaged = saved.list_runs(path) if path.is_dir() else ([], {})
    for reason in damaged.values():
        progress.note(f"Passed over: {reason}")
    if not runs:
        raise InputError(f"No saved run is at {path}. Name a run's folder, or make one: updown run")
    newest = max(runs, key=lambda run: run.record.created)
    progress.note(f"Using the newest run, {newest.folder}.")
    return newest


@as_guest()
def open_run(path: PathLike = DEFAULT_FOLDER, *, progress: Progress | None = None) -> RunResult:
    """Open a saved run by its folder or id, or the newest in a folder of runs. Nothing is run.

    A run that has changed since it was saved raises `CheckFailed`.
    """
    run = locate_run(Path(path).expanduser(), progress or Progress())
    check_hashes(run)
    try:
        return RunResult(open_bound(run.folder))
    except DamagedRun as error:
        raise CheckFailed(str(error)) from error
