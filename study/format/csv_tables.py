"""The run's CSV files."""

import csv
import io
from collections.abc import Iterable, Sequence

import pyarrow as pa

from updown.data.assets import Asset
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


def prediction_rows(table: pa.Table) -> bytes:
    """One asset's rows of predictions.csv."""
    columns = (c.cast(pa.string()) if c.type == pa.date32() else c for c in table.columns)
    return csv_bytes(zip(*(column.to_pylist() for column in columns), strict=True))


def input_rows(asset: Asset) -> bytes:
    """The asset's rows.csv: its rows as the run used them."""
    return asset.rows.to_csv(lineterminator="\n").encode()
