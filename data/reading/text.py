"""Text files with separators."""

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.reading import limits
from updown.data.reading.remarks import quoted, setting
from updown.data.reading.sheet import HEAD_ROWS, Header, Row, Sheet, find_header, no_table

# Commas and spaces also occur inside cells, so they come last.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
# Unicode, and the Windows code pages that a header's few letters can tell apart.
ENCODINGS = [
    "ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "cp1250", "cp1251", "cp874",
    "gb18030", "cp950",
]  # fmt: skip


def read_text(path: Path, options: ReadOptions) -> Sheet:
    _measure(path)
    text, encoding = _decode(path.read_bytes(), options.encoding)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    separator, head, header = _find_separator(text, options)
    body = [row for row in head[header.start :] if any(row)]
    usual_width = Counter(map(len, body)).most_common(1)[0][0]
    width = max(usual_width, len(header.names))
    lines = text.count("\n") + (not text.endswith("\n"))
    limits.grid_within(lines, width)
    if separator == " ":
        if header.names and len(header.names) != usual_width:
            raise InputError(
                "its cells are separated by spaces, which its header or dates hold too. "
                "Export it with commas or tabs."
            )
        text = re.sub(r"(?m)^ +| +$| +(?= )", "", text)
    elif ' "' in text:
        text = re.sub(f'{re.escape(separator)} +"', f'{separator}"', text)
    is_bare = separator == "," and not re.search(r'"[^"\d]{0,3}[\d.,]+"', text[:100_000])
    content = text.encode()
    del text
    table, spilled = _parse(content, separator, width)
    if len(table) < lines:
        _refuse_open_quote(table, separator)
    columns = tuple(pc.utf8_trim_whitespace(column[header.start :]) for column in table.columns)
    spilled = [row - header.start for row in spilled if row >= header.start]
    for column in columns[len(header.names) or width :]:
        spilled += np.flatnonzero(pc.not_equal(column, "").to_numpy()).tolist()
    form = f"{encoding} text, separated by {SEPARATORS[separator]}"
    is_guess = not options.encoding and not encoding.startswith("utf")
    return Sheet(header, columns, form, separator, is_bare, tuple(sorted(spilled)), is_guess)


def _measure(path: Path) -> None:
    """Check the limits in one pass that keeps nothing."""
    lines = marks = 0
    with path.open("rb") as file:
        while block := file.read(limits.LINE_BYTES + 1):
            ends = block.count(b"\n") or block.count(b"\r")
            limits.within(0 if ends else len(block), limits.LINE_BYTES, "bytes in a line")
            if not lines:
                first = block.splitlines()[:HEAD_ROWS]
                marks = max(line.count(mark) for line in first for mark in b",;\t|")
                limits.within(marks, limits.COLUMNS, "columns")
                marks = max(block.count(mark) for mark in b",;\t|") // max(ends, 1)
            lines += ends
            limits.grid_within(lines, marks)


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    advice = f"Name the right one with {setting('encoding', 'cp1252')}."
    if encoding:
        try:
            return content.decode(encoding), codecs.lookup(encoding).name
        except (LookupError, ValueError):
            raise InputError(
                f"it cannot be read in the encoding {quoted(encoding)}. {advice}"
            ) from None
    # Only the start is weighed: the letters are in the header, and digits would drown them.
    match = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=48, threshold=1.0, cp_isolation=ENCODINGS
    ).best()
    if match is None:
        raise InputError(f"it is not a workbook, Parquet, or text in a known encoding. {advice}")
    return str(match), match.encoding.replace("_", "-")


def _find_separator(text: str, options: ReadOptions) -> tuple[str, list[Row], Header]:
    """The separator is the one that sets the dates apart in cells of their own."""
    lines = list(islice(io.StringIO(text[: 4 * limits.LINE_BYTES]), HEAD_ROWS))
    head: list[Row] = []
    for separator in SEPARATORS:
        stripped = (line.strip(" \n") + "\n" for line in lines)
        reader = csv.reader(stripped, delimiter=separator, skipinitialspace=True)
        try:
            rows: list[Row] = [[cell.strip() for cell in row] for row in reader]
        except csv.Error:
            continue
        # A space also parts the date from the time in a file that has no table.
        if separator == " " and any(len(row) > 1 for row in head[1:]):
            break
        if header := find_header(rows, options):
            return separator, rows, header
        head = max(head, rows, key=lambda found: sum(map(len, found))) if separator != " " else head
    raise no_table(head)


def _parse(content: bytes, separator: str, width: int) -> tuple[pa.Table, list[int]]:
    """Every row, padded or cut to `width`, and the indexes of those that lost something."""
    ragged: dict[int, list[str]] = {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        # The csv module refuses a longer cell, which only an open quote makes.
        text = row.text[: csv.field_size_limit()] if "\n" in row.text else row.text
        ragged[row.number - 1] = next(csv.reader([text], delimiter=separator), [])
        return "skip"

    names = [str(column) for column in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=4 * limits.LINE_BYTES
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=keep,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        raise InputError("a quotation mark opens a cell that never ends. Remove it.") from None
    if not ragged:
        return table, []
    padded = [(row + [""] * width)[:width] for row in ragged.values()]
    mended = pa.table([pa.array(cells) for cells in zip(*padded, strict=True)], names=names)
    is_ragged = np.zeros(len(table) + len(ragged), bool)
    is_ragged[list(ragged)] = True
    source = np.where(is_ragged, len(table) + np.cumsum(is_ragged), np.cumsum(~is_ragged)) - 1
    spilled = [index for index, row in ragged.items() if "".join(row[width:]).strip()]
    return pa.concat_tables([table, mended]).take(source), spilled


def _refuse_open_quote(table: pa.Table, separator: str) -> None:
    """A stray quotation mark turns the rows after it into the text of one cell."""
    row_inside = rf'\n[^\n]*\d"? ?{re.escape(separator)} ?"?[-\d]'
    for column in table.columns:
        index = pc.index(pc.match_substring_regex(column, row_inside), True).as_py()
        if index >= 0:
            raise InputError(
                f"row {index + 1} has a quotation mark that is not closed on that row. Remove it."
            )
