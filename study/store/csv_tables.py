"""The run's CSV files."""

import csv
import io
from collections.abc import Iterable, Sequence

import numpy as np

from updown.models.evaluation import Evaluation
from updown.models.results import BlockDates
from updown.study.store.formula_escaping import as_text

CALENDAR_COLUMNS = (
    "asset", "block", "role", "first", "last", "rows", "train_first", "train_last", "train_rows",
    "last_label_known_on", "purged_rows",
)  # fmt: skip


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def calendar_rows(asset: str, blocks: Sequence[BlockDates]) -> bytes:
    return csv_bytes(
        [as_text(asset), block.name, *(getattr(block, name) for name in CALENDAR_COLUMNS[2:])]
        for block in blocks
    )


def prediction_rows(asset: str, evaluation: Evaluation) -> bytes:
    """One row for each test date and model. An outcome not yet known has no known-on date."""
    examples, rows, name = evaluation.examples, evaluation.rows, as_text(asset)
    blocks = [block.name for block in evaluation.test_blocks for _ in block.rows]
    dates, known_on = examples.dates[rows].astype(str), examples.known_on[rows].astype(str)
    outcomes = [
        ("", "") if np.isnan(label) else (day, int(label))
        for label, day in zip(examples.label[rows], known_on.tolist(), strict=True)
    ]
    models = [
        (model, scores.tolist(), evaluation.calls[model].astype(int).tolist())
        for model, scores in evaluation.scores.items()
    ]
    return csv_bytes(
        (name, day, outcomes[n][0], blocks[n], model, scores[n], calls[n], outcomes[n][1])
        for n, day in enumerate(dates.tolist())
        for model, scores, calls in models
    )
