"""Writing to the terminal. Progress and notes go to stderr, results to stdout."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    from updown.study.pipeline.preparation import Progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Names come from files, and must not drive the terminal."""
    return _CONTROL.sub("?", text)


def say(text: str) -> None:
    print(plain(text), file=sys.stderr)


def show(text: str) -> None:
    print(plain(text))


def show_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[int]
) -> None:
    table = Table(box=None, pad_edge=False)
    for number, name in enumerate(header):
        table.add_column(name, justify="right" if number in numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    from rich import progress as bars

    from updown.study.pipeline.preparation import Progress

    console = Console(stderr=True)
    bar = bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("left"),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
    )
    task = bar.add_task("Reading", total=None)

    class Bar(Progress):
        def note(self, text: str) -> None:
            say(text)

        def start(self, tasks: int) -> None:
            bar.reset(task, total=tasks, description="Fitting")

        def advance(self) -> None:
            bar.advance(task)

        def stage(self, text: str) -> None:
            bar.update(task, description=text)

    with bar:
        yield Bar()
