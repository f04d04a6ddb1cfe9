"""The run's CSV files."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from updown.data.assets import Asset
from updown.models.callers.call_sheet import CallSheet
from updown.models.results import BlockDates
from updown.study.format.formula_escaping import as_text

CALENDAR_COLUMNS = (
    "asset", "block", "role", "first", "last", "rows", "train_first", "train_last", "train_rows",
    "last_label_known_on", "purged_rows", "gap_rows", "selection_first", "selection_last",
    "selection_rows", "selection_last_known_on",
)  # fmt: skip


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """The rows as UTF-8 CSV. None becomes an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def calendar_rows(
    asset: str, blocks: Sequence[BlockDates], columns: Sequence[str] = CALENDAR_COLUMNS
) -> bytes:
    """One asset's rows of calendar.csv."""
    return csv_bytes(
        [as_text(asset), block.name, *(getattr(block, name) for name in columns[2:])]
        for block in blocks
    )


def _predictions(asset: str, sheet: CallSheet, baseline: str) -> Iterator[tuple[object, ...]]:
    """One row for each date and caller. An outcome not yet known has no known-on date."""
    examples, rows = sheet.examples, sheet.rows
    blocks = [name for name, inside in sheet.blocks.items() for _ in range(inside.sum())]
    dates, known_on = examples.dates[rows].astype(str), examples.known_on[rows].astype(str)
    outcomes = [
        ("", "") if np.isnan(label) else (day, int(label))
        for label, day in zip(examples.label[rows], known_on.tolist(), strict=True)
    ]
    names = {"baseline": baseline}
    callers = [
        (names.get(name, name), scores.tolist(), sheet.calls[name].astype(int).tolist())
        for name, scores in sheet.scores.items()
    ]
    return (
        (asset, day, outcomes[n][0], blocks[n], name, scores[n], calls[n], outcomes[n][1])
        for n, day in enumerate(dates.tolist())
        for name, scores, calls in callers
    )


def prediction_rows(asset: str, sheet: CallSheet) -> bytes:
    """The fitted models' rows of predictions.csv."""
    return csv_bytes(_predictions(as_text(asset), sheet, "baseline"))


def outside_prediction_rows(asset: str, sheets: Sequence[CallSheet], baseline: str) -> bytes:
    """The outside callers' rows, and the `baseline`'s once on each date that any of them called."""
    rows: dict[tuple[str, int], tuple[object, ...]] = {}
    for number, sheet in enumerate(sheets, 1):
        for row in _predictions(as_text(asset), sheet, baseline):
            day, name = str(row[1]), row[4]
            rows.setdefault((day, 0 if name == baseline else number), row)
    return csv_bytes(rows[key] for key in sorted(rows))


def input_rows(asset: Asset) -> bytes:
    """The asset's rows.csv: its rows as the run used them."""
    return asset.rows.to_csv(lineterminator="\n").encode()
