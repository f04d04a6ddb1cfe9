"""The outside callers' rows of calls.csv."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from updown.data.closing_times import has_time
from updown.study.format.formula_escaping import as_text
from updown.study.plan.caller_plans import CallerPlan
from updown.study.store.saved_run import CALL_COLUMNS


def call_rows(plans: Sequence[CallerPlan]) -> bytes:
    """One row for each caller and date of its record, with what became of the call."""
    parts = []
    for plan in plans:
        placed = plan.caller.placed
        moments = pd.DatetimeIndex(placed.index)
        times = np.full(len(placed), "", object)
        times[has_time(placed)] = moments[has_time(placed)].strftime("%H:%M")
        table = placed.reset_index(drop=True).assign(
            asset=as_text(plan.asset),
            caller=plan.caller.name,
            date=moments.normalize(),
            live=placed["live"].to_numpy(int),
            time=times,
        )[list(CALL_COLUMNS)]
        parts.append(table.to_csv(index=False, header=False, lineterminator="\n"))
    return "".join(parts).encode()
