"""What a rewritten record would have gained, as a run saves it."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd

from updown.data.call_records import UP
from updown.data.examples import Examples
from updown.models.callers.placing import SCORED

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


def rightness(placed: pd.DataFrame, examples: Examples) -> "pd.Series[bool]":
    """By its date in the file, whether each scored call was right."""
    scored = placed[placed["status"] == SCORED]
    went_up = examples.label[scored["row"]] == 1
    return pd.Series((scored["call"] == UP).to_numpy() == went_up, scored.index, dtype=bool)


def rewriting_of(
    rewrites: pd.DataFrame, before: "pd.Series[bool]", now: "pd.Series[bool]"
) -> Rewriting:
    """The totals, from the `rightness` of the old dates `before` and `now`."""
    kinds = rewrites["kind"].tolist()
    return Rewriting(
        changed=kinds.count("changed"),
        dropped=kinds.count("dropped"),
        back_filled=kinds.count("back-filled"),
        calls=len(before),
        right=int(before.sum()),
        calls_now=len(now),
        right_now=int(now.sum()),
    )


def rewritten_calls(
    rewrites: pd.DataFrame, before: "pd.Series[bool]", now: "pd.Series[bool]"
) -> list[RewrittenCall]:
    """The latest rewritten dates, oldest first."""

    def went_up(day: pd.Timestamp, old: str, new: str) -> bool | None:
        for call, right in ((old, before), (new, now)):
            if day in right.index:
                return bool(right[day]) == (call == UP)
        return None

    def number(value: float) -> float | None:
        return None if np.isnan(value) else float(value)

    latest = rewrites.tail(REWRITES_SAVED)
    return [
        RewrittenCall(
            day.date(), kind, old, new, number(was), number(is_now), went_up(day, old, new)
        )
        for day, kind, old, new, was, is_now in latest.itertuples()
    ]
