"""How a run tells its caller what it is doing."""

import logging


class Progress:
    """Hears how a run is going. This one logs the notes, and ignores the rest."""

    def note(self, text: str) -> None:
        """Something that the user should know."""
        logging.getLogger("updown").warning(text)

    def start(self, tasks: int) -> None:
        """Fitting begins."""

    def advance(self) -> None:
        """A task is done. Any thread may call this."""

    def stage(self, text: str) -> None:
        """The run has moved on to something else."""

    def of(self, study: str) -> "Progress":
        """The same, for one of several studies, which its notes then name."""
        return _OfStudy(self, study)


class _OfStudy(Progress):
    def __init__(self, whole: Progress, study: str) -> None:
        self._whole, self._study = whole, study

    def note(self, text: str) -> None:
        self._whole.note(f"{self._study}: {text}")

    def start(self, tasks: int) -> None:
        self._whole.start(tasks)
        self.stage("Fitting")

    def advance(self) -> None:
        self._whole.advance()

    def stage(self, text: str) -> None:
        self._whole.stage(f"{self._study}: {text}")
