"""What every entry of the ledger has, and the one kind that a run also keeps: a review."""

from datetime import datetime
from typing import ClassVar, Literal, Self

from updown.study.format.saved import Saved


class LedgerEntry(Saved):
    """The content of one line. `TIME` names the field that says when it was made."""

    TIME: ClassVar[str]

    @property
    def time(self) -> datetime:
        """When it was made."""
        time: datetime = getattr(self, self.TIME)
        return time

    def not_before(self, earliest: datetime) -> Self:
        """The entry as it counts: no earlier than this, whatever the clock said."""
        return self if self.time >= earliest else self.model_copy(update={self.TIME: earliest})


class Review(LedgerEntry):
    """A reviewer's decision on the run that made the ledger's line with the hash `run_line`.

    `by` is a typed name. `signed_sha256` is the hash of the signed copy, if one was made.
    """

    TIME = "decided"

    decided: datetime
    run: str
    run_line: str
    decision: Literal["approved", "rejected"]
    by: str
    comment: str | None = None
    report_sha256: str
    signed_sha256: str | None = None
