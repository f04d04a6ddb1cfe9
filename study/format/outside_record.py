"""What a run saves of an outside caller's record on one asset, beside its scorecard."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from updown.data.call_records import CallDating
from updown.models.scoring.head_to_head import HeadToHead
from updown.models.scoring.probabilities import Brier
from updown.study.format.saved import Saved

REWRITES_SAVED = 500


@dataclass(frozen=True)
class RewrittenCall:
    """One date of the file. `went_up` is None while the outcome is unknown."""

    day: date
    kind: Literal["changed", "dropped", "back-filled"]
    old: str
    new: str
    old_probability: float | None
    new_probability: float | None
    went_up: bool | None


@dataclass(frozen=True)
class Rewriting:
    """How the file differs from the calls as first delivered.

    The counts are of the scored calls on the old dates: as first delivered, and as the file
    `now` has them.
    """

    changed: int
    dropped: int
    back_filled: int
    calls: int
    right: int
    calls_now: int
    right_now: int

    @property
    def flatters(self) -> bool:
        """Whether a larger share of the old calls is right in the file than as delivered."""
        return self.right_now * self.calls > self.right * self.calls_now


class CallCounts(Saved):
    """Of a record's `dates`, those that were not scored, by the reason.

    `from_next_close` counts the scored calls that were dated before the day on which they start,
    `timed` those with a time of day, and `at_last_price` those on a stock that stopped trading
    before they were due. With `stands`, each date of a view counts.
    """

    dates: int
    neutral: int
    empty: int
    replaced: int
    no_price: int
    awaited: int
    from_next_close: int
    timed: int = 0
    at_last_price: int = 0

    @property
    def scored(self) -> int:
        """The dates that are left."""
        return self.dates - self.neutral - self.empty - self.replaced - self.no_price - self.awaited


class OutsideRecord(Saved):
    """How the calls that came in `file` were dated and delivered, and what became of them.

    `against` compares the caller with each fitted model. `former_name` is set if the last report
    called it something else. `opening` is the hash by which the ledger knows the record.
    """

    caller: str
    asset: str
    file: str
    dated: CallDating
    timing_checked: str | None
    counts: CallCounts
    first_delivered: date
    brier: Brier | None = None
    against: dict[str, HeadToHead] = {}
    former_name: str | None = None
    stands: int | None = None
    opening: str = ""
