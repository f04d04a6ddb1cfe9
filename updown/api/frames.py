"""DataFrames as CSV files, so that they meet the same reader and are saved in the run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeAlias, runtime_checkable

import pandas as pd

from updown.data.errors import InputError
from updown.data.reading import limits


@runtime_checkable
class OtherFrame(Protocol):
    """A frame of another library, such as polars or pyarrow."""

    def to_pandas(self) -> "pd.DataFrame | pd.Series[Any]":
        """The same columns in pandas."""


Frame: TypeAlias = "pd.DataFrame | pd.Series[Any] | OtherFrame"
FRAME_TYPES = (pd.DataFrame, pd.Series, OtherFrame)
_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*\[\]~]')


class FrameFiles:
    """A temporary folder of frames, each in a file of its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._taken: set[str] = set()

    def write(self, frame: Frame, name: str) -> Path:
        """Save the frame under a file name that is as near to `name` as every system allows."""
        stem = first_choice = _NOT_IN_FILE_NAMES.sub("-", name)[:60].strip(". ") or "frame"
        number = 1
        while stem.casefold() in self._taken:
            number += 1
            stem = f"{first_choice}-{number}"
        self._taken.add(stem.casefold())
        path = self._folder / f"{stem}.csv"
        table = _as_table(frame, name)
        # An unnamed index of whole numbers only counts the rows.
        counts_rows = table.index.name is None and pd.api.types.is_integer_dtype(table.index)
        table.to_csv(path, index=not counts_rows, lineterminator="\n", errors="replace")
        return path

    def holds(self, path: Path) -> bool:
        """Whether this is one of the frames' files."""
        return path.parent == self._folder


def _as_table(frame: Frame, name: str) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame | pd.Series):
        frame = frame.to_pandas()
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    if frame.empty:
        raise InputError(f"The DataFrame for {name} is empty. Give one with dated rows.")
    try:
        limits.grid_within(*frame.shape)
    except InputError as error:
        raise InputError(f"The DataFrame for {name} is too large: {error}") from None
    return frame


@contextmanager
def frame_files() -> Iterator[FrameFiles]:
    """Somewhere to write frames, which is deleted afterwards."""
    with TemporaryDirectory(prefix="updown-") as folder:
        yield FrameFiles(Path(folder))
