"""`updown.mend`."""

from dataclasses import dataclass
from pathlib import Path

from updown.api.arguments import PathLike
from updown.api.host import as_guest
from updown.data.errors import InputError
from updown.data.notes import counted
from updown.study.ledger.lines import gaps_in
from updown.study.ledger.mending import rebuild
from updown.study.progress import Progress
from updown.study.store.runs_folder import holding
from updown.study.store.saved_run import RUN_FILE, run_folders


@dataclass(frozen=True, repr=False)
class Mending:
    """The ledger now has so many `lines`, and gained so many `looks` and `reviews`.

    `missing` counts the lines that are known to have existed, and of which no copy was found.
    `old_file` is where the ledger is kept as it was, if it changed.
    """

    lines: int
    looks: int
    reviews: int
    missing: int
    old_file: Path | None

    def __repr__(self) -> str:
        said = [f"The ledger has {counted(self.lines, 'line')}."]
        if self.looks or self.reviews or self.old_file:
            gained = f"{counted(self.looks, 'look')} and {counted(self.reviews, 'review')}"
            said.append(f"Mending entered {gained}.")
        elif not self.missing:
            said.append("It needed no mending.")
        if self.old_file:
            said.append(f"The old file is kept as {self.old_file}.")
        if self.missing:
            said.append(
                f"No copy was found of {counted(self.missing, 'line')}. Later reports will say so, "
                "and an approval that such a line could have withdrawn must be given again. If a "
                "backup or a colleague has the folder as it was, mend again with --from."
            )
        return " ".join(said)


def _runs_folder(path: PathLike) -> Path:
    folder = Path(path).expanduser()
    if (folder / RUN_FILE).exists():
        raise InputError(f"{folder} is a saved run. Name the folder of runs that holds it.")
    if not (folder.is_dir() and (any(folder.glob("ledger*")) or run_folders(folder))):
        raise InputError(f"{folder} is not a folder with a ledger or runs in it. Check the path.")
    return folder


@as_guest()
def mend(
    path: PathLike, other: PathLike | None = None, *, progress: Progress | None = None
) -> Mending:
    """Rebuild the ledger of a runs folder from all that the folder holds.

    The ledger of the `other` folder is merged into it. That folder is only read, and no run is
    copied or changed.
    """
    out, progress = _runs_folder(path), progress or Progress()
    others = [] if other is None else [_runs_folder(other)]
    with holding(out, lambda: progress.note(f"Waiting for a run in {out} to finish.")):
        rebuilt = rebuild(out, others)
    return Mending(
        lines=len(rebuilt.lines),
        looks=sum(line.look is not None for line in rebuilt.added),
        reviews=sum(line.review is not None for line in rebuilt.added),
        missing=len(gaps_in(rebuilt.lines)),
        old_file=rebuilt.old_file,
    )
