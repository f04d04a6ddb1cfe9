"""The compact files in which a large run keeps each asset's predictions, rows and detail."""

import gzip
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

# A run of several assets keeps a table as CSV up to this many rows in all.
MOST_CSV_ROWS = 200_000
PREDICTIONS_FILE, ROWS_FILE, DETAIL_FILE = "predictions.parquet", "rows.parquet", "detail.json.gz"


def parquet_bytes(table: pa.Table) -> bytes:
    """The table as a Parquet file. Dates are stored as their steps, which take next to no room."""
    steps = {f.name: "DELTA_BINARY_PACKED" for f in table.schema if pa.types.is_temporal(f.type)}
    repeated = [f.name for f in table.schema if f.name not in steps and f.type != pa.float64()]
    file = pa.BufferOutputStream()
    pq.write_table(
        table,
        file,
        compression="zstd",
        use_dictionary=repeated,
        column_encoding=steps,
        write_statistics=False,
        store_schema=False,
    )
    return bytes(file.getvalue())


def rows_bytes(rows: pd.DataFrame) -> bytes:
    """An asset's rows as a Parquet file, with the date as their first column."""
    columns = {"date": rows.index.to_numpy()} | {str(n): c.to_numpy() for n, c in rows.items()}
    return parquet_bytes(pa.table(columns))


def zipped(content: bytes) -> bytes:
    """The content as a gzip file that is the same whenever it is made."""
    return gzip.compress(content, 3, mtime=0)


def read_table(path: Path) -> pa.Table:
    """The table in a Parquet file. Raises ValueError or OSError if it is none."""
    return pq.ParquetFile(pa.BufferReader(path.read_bytes())).read(use_threads=False)


def read_rows(path: Path) -> pd.DataFrame:
    """What `rows_bytes` saved."""
    table = read_table(path)
    columns = {name: table[name].to_numpy() for name in table.column_names}
    return pd.DataFrame(columns, pd.DatetimeIndex(columns.pop("date"), name="date").as_unit("us"))
