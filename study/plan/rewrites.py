"""What a rewritten record would have gained."""

import numpy as np
import pandas as pd

from updown.data.call_records import UP
from updown.data.examples import Examples
from updown.models.callers.placing import SCORED
from updown.study.format.outside_record import REWRITES_SAVED, Rewriting, RewrittenCall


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

    # A view that stands is told by its first date.
    before, now = (each[~each.index.duplicated()] for each in (before, now))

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
