"""The run's CSV files."""

import csv
import io
from collections.abc import Iterable, Sequence

import numpy as np

from updown.data.assets import Asset
from updown.models.evaluation import Evaluation
from updown.models.results import BlockDates
from updown.study.format.formula_escaping import as_text
from updown.study.format.run_json import FORMAT

_FORMAT_1_CALENDAR = (
    "asset", "block", "role", "first", "last", "rows", "train_first", "train_last", "train_rows",
    "last_label_known_on", "purged_rows",
)  # fmt: skip
_ADDED_IN_FORMAT_2 = (
    "gap_rows", "selection_first", "selection_last", "selection_rows", "selection_last_known_on",
)  # fmt: skip


def calendar_columns(run_format: int = FORMAT) -> tuple[str, ...]:
    """The header of calendar.csv."""
    return _FORMAT_1_CALENDAR if run_format == 1 else _FORMAT_1_CALENDAR + _ADDED_IN_FORMAT_2


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """The rows as UTF-8 CSV. None becomes an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def calendar_rows(asset: str, blocks: Sequence[BlockDates], run_format: int = FORMAT) -> bytes:
    """One asset's rows of calendar.csv."""
    fields = calendar_columns(run_format)[2:]
    return csv_bytes(
        [as_text(asset), block.name, *(getattr(block, name) for name in fields)] for block in blocks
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


def input_rows(asset: Asset) -> bytes:
    """The asset's rows.csv: its rows as the run used them."""
    return asset.rows.to_csv(lineterminator="\n").encode()
