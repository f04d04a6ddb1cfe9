"""`updown.status` and `updown.pack`: every study of a folder at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from updown.api.arguments import PathLike, one_line
from updown.api.display import as_html, as_text
from updown.api.host import as_guest
from updown.api.output_files import free_paths, refuse_saved_runs
from updown.api.terminal_summary import Summary
from updown.data.errors import InputError
from updown.reporting.as_of_today import newest_runs
from updown.reporting.findings.status import StudyStatus, skill_words, status_table, statuses
from updown.study.history.index import Newest, RunIndex
from updown.study.store.runs_folder import replace_file

MAX_TITLE = 120


@dataclass(frozen=True, repr=False)
class Status:
    """Where the `studies` of a folder stand. Those that need attention come first."""

    studies: list[StudyStatus]

    @property
    def needs_attention(self) -> bool:
        """Whether any study is marked."""
        return any(study.attention for study in self.studies)

    def _summary(self) -> Summary:
        summary: Summary = [status_table(self.studies)]
        for study in self.studies:
            marks = (f"  ! {each.label}. {each.text}" for each in study.attention)
            skill = [f"  {words}"] if (words := skill_words(study)) else []
            summary.append("\n".join([f"{study.title}: {study.question}".strip(), *skill, *marks]))
        return summary

    def __repr__(self) -> str:
        return as_text(self._summary())

    def _repr_html_(self) -> str:
        return as_html(self._summary())


def newest_in(folder: Path) -> Sequence[Newest]:
    """Each study's newest run, whole or not. A folder without any is an error."""
    newest = RunIndex(folder).listing().newest
    if not newest:
        raise InputError(f"No saved run is at {folder}. Name a folder of runs, or use: updown run")
    return newest


@as_guest()
def status(folder: PathLike = "runs") -> Status:
    """The answer, the review and what needs attention, for the newest run of every study."""
    return Status(statuses(newest_runs(newest_in(Path(folder).expanduser()))))


@as_guest()
def pack(
    folder: PathLike = "runs",
    studies: Sequence[str] | str = (),
    title: str | None = None,
    out: PathLike | None = None,
) -> Path:
    """Write one PDF of the newest run of every study, or of those named, and return its path.

    Nothing is fitted. Without `out`, it is `pack-DATE.pdf` in the working folder, and an earlier
    pack of that name is kept.
    """
    from updown.reporting.pack import plan_pack, render_pack

    path, newest = Path(out or "").expanduser(), newest_in(Path(folder).expanduser())
    if not (path.is_dir() or path.suffix.lower() == ".pdf"):
        raise InputError(f"{path} is no name for a pack. Give a file that ends in .pdf.")
    refuse_saved_runs(path)
    names = [studies] if isinstance(studies, str) else studies
    planned = plan_pack(newest, names, one_line(title or "", "The title", MAX_TITLE))
    content = render_pack(planned, newest)
    if path.is_dir():
        (path,) = free_paths(path, f"pack-{planned.made}", {"pdf": content})
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Use --out.") from error
    return path
