"""Flags for dates of a report that its test does not cover."""

from datetime import date

import numpy as np

from updown.data.assets import Asset
from updown.data.examples import Examples
from updown.data.notes import Frequency
from updown.models.results import Flag

# Longer than any holiday, or than the unfinished bar that the reader leaves out.
LONGEST_SILENCE_DAYS: dict[Frequency, int] = {"daily": 21, "weekly": 35, "monthly": 95}
# So many of the newest labels may be overdue, and still count as not yet known.
LATE_LABELS = 5


def ended_flags(asset: Asset, as_of: date) -> list[Flag]:
    """`ended-early`, if the asset's data stops long before the date of its run."""
    last = asset.last_known.date()
    if (as_of - last).days <= LONGEST_SILENCE_DAYS[asset.frequency]:
        return []
    return [Flag("ended-early", figures={"last": str(last), "days": (as_of - last).days})]


def unlabelled_flags(examples: Examples, test_start: date) -> list[Flag]:
    """`unlabelled-dates`, if supplied labels are blank on test dates that should have one by now.

    A label that comes from a move is blank only across a hole, which has its own flag.
    """
    is_known = ~np.isnan(examples.label[examples.dates >= np.datetime64(test_start)])
    settled = np.trim_zeros(is_known, "b")
    if len(is_known) - len(settled) <= examples.span + LATE_LABELS:
        is_known = settled
    if examples.move is not None or is_known.all():
        return []
    figures = {"dates": int((~is_known).sum()), "of": len(is_known)}
    return [Flag("unlabelled-dates", figures=figures)]
