"""Two callers on the dates that they share. These records are saved."""

from dataclasses import dataclass

import numpy as np

from updown.models.results import Interval
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.statistics import edge_over


@dataclass(frozen=True)
class HeadToHead:
    """A caller and a fitted model on the dates that both called. `gain` is the caller's."""

    decisions: int
    caller_errors: int
    model_errors: int
    gain: float
    gain_interval: Interval


def head_to_head(own: Decisions, caller: str, fitted: Decisions | None) -> dict[str, HeadToHead]:
    """The caller against each fitted model. It is empty if they share no date."""
    if fitted is None or not np.isin(own.dates, fitted.dates).any():
        return {}
    wrong = own.part(np.isin(own.dates, fitted.dates)).wrong(caller)
    theirs = fitted.part(np.isin(fitted.dates, own.dates))
    found = {}
    for model in theirs.callers:
        rival = theirs.wrong(model)
        gain = edge_over(rival, wrong, own.span)
        found[model] = HeadToHead(
            len(wrong), int(wrong.sum()), int(rival.sum()), gain.value, gain.interval
        )
    return found
