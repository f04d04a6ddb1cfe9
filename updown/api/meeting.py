"""`updown.status` and `updown.pack`: every study of a folder at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from updown.api.arguments import PathLike
from updown.api.display import as_html, as_text
from updown.api.host import as_guest
from updown.api.terminal_summary import Summary
from updown.data.errors import InputError
from updown.reporting.as_of_today import newest_runs
from updown.reporting.findings.status import StudyStatus, status_table, statuses
from updown.study.history.index import Newest, RunIndex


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
            summary.append("\n".join([f"{study.title}: {study.question}".strip(), *marks]))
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
