"""Choosing where a report or a pack is written, so that nothing is lost."""

from itertools import count
from pathlib import Path

from updown.data.errors import InputError
from updown.study.store.saved_run import RUN_FILE, SUMS_FILE


def refuse_saved_runs(out: Path) -> None:
    """Fail if the path lies within a saved run."""
    for folder in (out.resolve(), *out.resolve().parents):
        if (folder / RUN_FILE).is_file() and (folder / SUMS_FILE).is_file():
            raise InputError(
                f"{out} is inside the saved run {folder.name}, which must never change. "
                "Choose another folder with --out."
            )


def free_paths(out: Path, stem: str, contents: dict[str, bytes]) -> dict[Path, bytes]:
    """An earlier copy may since have been signed or annotated, so a different one is kept."""
    stems = (stem if copy == 1 else f"{stem}-copy-{copy}" for copy in count(1))
    choices = ({out / f"{s}.{kind}": content for kind, content in contents.items()} for s in stems)
    return next(
        files
        for files in choices
        if all(not path.exists() or path.read_bytes() == content for path, content in files.items())
    )
