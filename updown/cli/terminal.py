"""Writing to the terminal. Progress and notes go to stderr, results to stdout."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from updown.study.progress import Progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Names come from files, and must not drive the terminal."""
    return _CONTROL.sub("?", text)


def say(text: str) -> None:
    """Print a note, to stderr."""
    print(plain(text), file=sys.stderr)


def show(text: str) -> None:
    """Print a result, to stdout."""
    print(plain(text))


class Notes(Progress):
    """Progress that prints the notes, and has no bar."""

    def note(self, text: str) -> None:
        """Print it."""
        say(text)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Progress with a bar, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield Notes()
        return
    from rich import progress as bars
    from rich.console import Console

    bar = bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("left"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("Reading", total=None)

    class Bar(Notes):
        def start(self, tasks: int) -> None:
            bar.reset(task, total=tasks, description="Fitting")

        def advance(self) -> None:
            bar.advance(task)

        def stage(self, text: str) -> None:
            bar.update(task, description=text)

    with bar:
        yield Bar()
