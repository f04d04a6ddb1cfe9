"""An asset's predictions as one table, which a run saves as CSV or, if it is large, as Parquet."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from updown.models.callers.call_sheet import CallSheet
from updown.study.format.formula_escaping import as_text

PREDICTION_COLUMNS = (
    "asset", "date", "label_known_on", "block", "model", "score", "predicted", "actual",
)  # fmt: skip
_TEXT, _DATE = pa.string(), pa.timestamp("us")
_KINDS = (_TEXT, _DATE, _DATE, _TEXT, _TEXT, pa.float64(), pa.int64(), pa.float64())
_AS_READ = pa.schema(zip(PREDICTION_COLUMNS, _KINDS, strict=True))
_AS_WRITTEN = {field.name: pa.date32() if field.type == _DATE else field.type for field in _AS_READ}


def prediction_table(asset: str, sheet: CallSheet, baseline: str = "baseline") -> pa.Table:
    """One row for each date and caller. An outcome not yet known has no known-on date."""
    examples, callers = sheet.examples, [baseline if n == "baseline" else n for n in sheet.scores]
    rows = sheet.rows.repeat(len(callers))
    is_unknown, sizes = (
        np.isnan(examples.label[rows]),
        [each.sum() for each in sheet.blocks.values()],
    )
    columns = [
        pa.repeat(as_text(asset), len(rows)),
        pa.array(examples.dates[rows]),
        pa.array(examples.known_on[rows], mask=is_unknown),
        pa.array([*sheet.blocks]).take(np.arange(len(sizes)).repeat(sizes).repeat(len(callers))),
        pa.array(callers).take(np.tile(np.arange(len(callers)), len(sheet.rows))),
        pa.array(np.column_stack([*sheet.scores.values()]).ravel().astype(float)),
        pa.array(
            np.column_stack([sheet.calls[name] for name in sheet.scores]).ravel().astype("i1")
        ),
        pa.array((examples.label[rows] == 1).astype("i1"), mask=is_unknown),
    ]
    return pa.table(columns, names=PREDICTION_COLUMNS)


def outside_table(asset: str, sheets: Sequence[CallSheet], baseline: str) -> pa.Table:
    """The outside callers' rows, and the `baseline`'s once on each date that any of them called."""
    parts = [prediction_table(asset, sheet, baseline) for sheet in sheets]
    table = pa.concat_tables(parts)
    callers = np.arange(1, len(parts) + 1).repeat([len(part) for part in parts])
    callers[table["model"].to_numpy() == baseline] = 0
    keys = table["date"].to_numpy().astype(int) * (len(parts) + 1) + callers
    return table.take(np.unique(keys, return_index=True)[1])


def as_frame(table: pa.Table) -> pd.DataFrame:
    """Dates become timestamps. `actual` is NaN and `label_known_on` NaT while unknown."""
    frame: pd.DataFrame = table.cast(_AS_READ).to_pandas(use_threads=False)
    return frame


def from_csv(content: bytes, has_header: bool) -> pa.Table:
    """The table in `predictions.csv`, or in some of its lines. Raises ValueError if it is none."""
    header = b"" if has_header else f"{','.join(PREDICTION_COLUMNS)}\n".encode()
    table = csv.read_csv(
        pa.BufferReader(header + content),
        csv.ReadOptions(column_names=PREDICTION_COLUMNS, skip_rows=1, use_threads=False),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(column_types=_AS_WRITTEN, null_values=[""]),
    )
    if table["date"].null_count or table["predicted"].null_count:
        raise ValueError("a row has no date or no call.")
    return table
