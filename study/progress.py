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
