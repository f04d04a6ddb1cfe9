"""Finding the run that a path means."""

from pathlib import Path

from updown.cli.terminal import say
from updown.data.errors import InputError
from updown.study.store.saved import REPORT_FILE, RUN_FILE, SUMS_FILE, SavedRun, list_runs, open_run

DEFAULT_FOLDER = Path("runs")


def locate_run(path: Path) -> SavedRun:
    """A run's folder or a file in it, a run's id, or a folder of runs, for the one made last."""
    if path.is_file() and path.name in (RUN_FILE, REPORT_FILE):
        path = path.parent
    if not path.exists() and (DEFAULT_FOLDER / path).is_dir():
        path = DEFAULT_FOLDER / path
    if any((path / name).is_file() for name in (RUN_FILE, SUMS_FILE)):
        return open_run(path)
    runs, damaged = list_runs(path) if path.is_dir() else ([], {})
    for reason in damaged.values():
        say(f"Passed over: {reason}")
    if not runs:
        raise InputError(f"No saved run is at {path}. Name a run's folder, or make one: updown run")
    newest = max(runs, key=lambda run: run.record.created)
    say(f"Using the newest run, {newest.folder}.")
    return newest
