"""The callers' rows of calls.csv and of predictions.csv."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from updown.models.callers.placing import AWAITED, NO_ROW, SCORED, is_live
from updown.models.evaluation import Evaluation
from updown.study.format.csv_tables import prediction_rows
from updown.study.format.formula_escaping import as_text
from updown.study.plan.caller_plans import OutsidePlan
from updown.study.store.saved_run import CALL_COLUMNS


def call_rows(asset: str, plan: OutsidePlan) -> bytes:
    """One row for each caller and date of its record, with what became of the call."""
    parts = []
    for caller in (each.caller for each in plan.callers):
        placed = caller.placed
        stands = placed["status"].isin((SCORED, AWAITED)) & (placed["row"] != NO_ROW)
        live = np.zeros(len(placed), dtype=int)
        live[stands] = is_live(placed[stands], plan.examples)
        named = placed.assign(asset=as_text(asset), caller=caller.name, live=live)
        parts.append(named.rename_axis("date").reset_index()[list(CALL_COLUMNS)])
    return pd.concat(parts).to_csv(index=False, header=False, lineterminator="\n").encode()


def caller_prediction_rows(asset: str, evaluations: Sequence[Evaluation], baseline: str) -> bytes:
    """Each caller's calls, and the `baseline`'s once on each date that any of them called."""
    lines: dict[tuple[str, int], bytes] = {}
    for number, evaluation in enumerate(evaluations, 1):
        dates = evaluation.examples.dates.astype(str).tolist()
        for name in evaluation.calls:
            shown, place = (baseline, 0) if name == "baseline" else (name, number)
            alone = replace(
                evaluation,
                scores={shown: evaluation.scores[name]},
                calls={shown: evaluation.calls[name]},
            )
            rows = prediction_rows(asset, alone).splitlines(keepends=True)
            for day, row in zip(dates, rows, strict=True):
                lines.setdefault((day, place), row)
    return b"".join(lines[key] for key in sorted(lines))
