"""Parquet files."""

import json
import re
from dataclasses import replace
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.reading import limits
from updown.data.reading.headers import HEAD_ROWS, Row, find_header, no_table
from updown.data.reading.sheet import Sheet

# pandas stores a two-level column name as the text of a tuple.
_TWO_LEVELS = re.compile(r"\('(.*)', '(.*)'\)")


def read_parquet(file: IO[bytes], options: ReadOptions) -> Sheet:
    """The flat columns of a Parquet file."""
    try:
        about = pyarrow.parquet.read_metadata(file)
        limits.grid_within(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        unpacked = sum(group.total_byte_size for group in groups)
        limits.within(unpacked, limits.FILE_BYTES, "unpacked bytes")
        schema = about.schema.to_arrow_schema()
        flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
        # Text stays packed until its unpacked size is known.
        table = pyarrow.parquet.ParquetFile(file, read_dictionary=flat).read(flat)
        limits.within(sum(map(_text_bytes, table.columns)), limits.FILE_BYTES, "unpacked bytes")
        columns = tuple(map(_plain, table.columns, table.schema))
        first = [cells[:HEAD_ROWS].cast(pa.string()).fill_null("").to_pylist() for cells in columns]
    except (pa.ArrowException, OSError, ValueError):
        raise InputError("it is not a readable Parquet file. Export it again.") from None
    names = _header_rows(table.column_names)
    head = [*names, *zip(*first, strict=True)]
    header = find_header(head, options)
    if header is None:
        raise no_table(head)
    return Sheet(replace(header, start=0), columns, "Parquet")


def _header_rows(names: list[str]) -> list[Row]:
    names = ["" if name.startswith("__index_level_") else name.strip() for name in names]
    levels = [_TWO_LEVELS.fullmatch(name) for name in names]
    if not any(levels):
        return [names]
    return [
        [
            (found[level] or found[1]) if found else name
            for name, found in zip(names, levels, strict=True)
        ]
        for level in (1, 2)
    ]


def _text_bytes(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    lengths = (
        pc.binary_length(chunk.dictionary.cast(pa.large_string())).take(chunk.indices)
        for chunk in column.chunks
    )
    return sum(pc.sum(length).as_py() or 0 for length in lengths)


def _plain(column: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray:
    """Numbers and times keep their type. All else becomes text."""
    kind, about = column.type, field.metadata or {}
    # Until pandas has written a Parquet file itself, its periods arrive as bare counts.
    if about.get(b"ARROW:extension:name") == b"pandas.period" and pa.types.is_integer(kind):
        frequency = json.loads(about[b"ARROW:extension:metadata"])["freq"]
        periods = pd.PeriodIndex.from_ordinals(column.fill_null(pd.NaT.value), freq=frequency)
        return pa.chunked_array([periods.astype(str).fillna("").tolist()], pa.string())
    if isinstance(kind, pa.BaseExtensionType):
        return pa.chunked_array([column.to_pandas().astype(str)]).cast(pa.string())
    if pa.types.is_floating(kind):
        return column.cast(pa.float64())
    if pa.types.is_decimal(kind):
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_integer(kind) or pa.types.is_temporal(kind):
        return column
    return pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))
