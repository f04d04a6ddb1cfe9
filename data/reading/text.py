"""Text files with separators."""

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import IO

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.notes import Note
from updown.data.reading import limits
from updown.data.reading.headers import HEAD_ROWS, Header, Row, find_header, no_table
from updown.data.reading.remarks import quoted, setting
from updown.data.reading.sheet import Sheet

# Commas and spaces also occur inside cells, so they come last.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
ENCODINGS = [
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250",
    "cp1251", "cp1254", "cp874", "gb18030", "cp950", "cp932", "cp949",
]  # fmt: skip
# Cells of plain ASCII say nothing of the encoding, and would drown the few letters that do.
# Those are weighed in lower case, as in the prose that chardet has learnt from.
# A digit after a high byte may be part of a letter in GB18030.
# chardet knows cp950 only as Big5, so the euro and the letters that Windows added go too.
_UNTELLING = re.compile(
    rb"(?:[\t-/:;|]|(?<![\x80-\xff])\d)[\t-~]*[\t-;|]|\xf9[\xd6-\xdc]|\xa3\xe1(?![\x80-\xbf]{2})"
)


def read_text(file: IO[bytes], options: ReadOptions) -> Sheet:
    """The cells of a text file, whatever its encoding and separator."""
    _measure(file)
    text, encoding = _decode(file.read(), options.encoding)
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
    notes: tuple[Note, ...] = ()
    if not options.encoding and not encoding.startswith(("utf", "ascii")):
        message = (
            f"The text is not Unicode, and was read as {encoding}. If names look garbled, give "
            f"the right encoding with {setting('encoding', 'NAME')}."
        )
        notes = (Note("encoding", message),)
    return Sheet(header, columns, form, separator, is_bare, tuple(sorted(spilled)), notes)


def _measure(file: IO[bytes]) -> None:
    """Check the limits in one pass that keeps nothing."""
    lines = marks = open_line = 0
    while chunk := file.read(limits.LINE_BYTES + 1):
        limits.within(file.tell(), limits.FILE_BYTES, "unpacked bytes")
        ends = chunk.count(b"\n") or chunk.count(b"\r")
        # Only a line that runs on from the chunk before, or fills this one, can be too long.
        open_line += len(re.split(rb"[\r\n]", chunk, maxsplit=1)[0])
        limits.within(open_line, limits.LINE_BYTES, "bytes in a line")
        if ends:
            open_line = len(chunk) - 1 - max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
        if not lines:
            first = chunk.splitlines()[:HEAD_ROWS]
            marks = max(line.count(mark) for line in first for mark in b",;\t|")
            limits.within(marks, limits.COLUMNS, "columns")
            marks = max(chunk.count(mark) for mark in b",;\t|") // max(ends, 1)
        lines += ends
        limits.grid_within(lines, marks)
    file.seek(0)


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    if not encoding:
        sample = _UNTELLING.sub(b"\t", content).lower()
        guess = chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=limits.FILE_BYTES)
        encoding = re.sub(r"(?i)big5.*", "cp950", guess["encoding"] or "")
    try:
        return content.decode(encoding or "utf-8"), codecs.lookup(encoding or "utf-8").name
    except (LookupError, ValueError):
        raise InputError(
            f"it is not a workbook, Parquet, or text in the encoding {quoted(encoding or 'utf-8')}"
            f". Name the right one with {setting('encoding', 'cp1252')}."
        ) from None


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
        if any(len(row) > 1 for row in rows) and (header := find_header(rows, options)):
            return separator, rows, header
        head = max(head, rows, key=lambda found: sum(map(len, found))) if separator != " " else head
    if not head and any(len(line) > csv.field_size_limit() for line in lines):
        raise _cell_too_long()
    raise no_table(head)


def _cell_too_long() -> InputError:
    return InputError(
        f"it has a cell of over {csv.field_size_limit():,} characters, or a quotation mark opens "
        "a cell that never ends. Remove it."
    )


def _parse(content: bytes, separator: str, width: int) -> tuple[pa.Table, list[int]]:
    """Every row, padded or cut to `width`, and the indexes of those that lost something."""
    ragged: dict[int, list[str]] = {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        # The csv module refuses a longer cell, such as an open quote makes.
        text = row.text[: csv.field_size_limit()] if "\n" in row.text else row.text
        try:
            ragged[row.number - 1] = next(csv.reader([text], delimiter=separator), [])
        except csv.Error:
            return "error"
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
        raise _cell_too_long() from None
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
