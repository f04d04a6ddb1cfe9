"""The outside callers' rows of calls.csv."""

from collections.abc import Sequence

import numpy as np

from updown.models.callers.placing import AWAITED, NO_ROW, SCORED, is_live
from updown.study.format.formula_escaping import as_text
from updown.study.plan.caller_plans import CallerPlan
from updown.study.store.saved_run import CALL_COLUMNS


def call_rows(plans: Sequence[CallerPlan]) -> bytes:
    """One row for each caller and date of its record, with what became of the call."""
    parts = []
    for plan in plans:
        placed = plan.caller.placed
        stands = placed["status"].isin((SCORED, AWAITED)) & (placed["row"] != NO_ROW)
        live = np.zeros(len(placed), dtype=int)
        live[stands] = is_live(placed[stands], plan.examples)
        named = placed.assign(asset=as_text(plan.asset), caller=plan.caller.name, live=live)
        table = named.rename_axis("date").reset_index()[list(CALL_COLUMNS)]
        parts.append(table.to_csv(index=False, header=False, lineterminator="\n"))
    return "".join(parts).encode()
