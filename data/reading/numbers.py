"""Columns of numbers, in whichever way the file marks decimals and thousands."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from updown.data.arrays import Bools, Floats
from updown.data.errors import InputError
from updown.data.reading.remarks import setting
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import (
    LONE_MISSING_CODES,
    MISSING_CODES,
    MISSING_RETURN,
    MISSING_TEXT,
    roles_of,
)

SAMPLE_CELLS = 100_000
MARK_NAMES = {".": "point", ",": "comma"}

_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3}|Rs\.?|Rp|RM|TL|kr\.?|zł|Kč|円|元|원|บาท)"
# Applied in order, to leave a sign, digits, marks and an exponent.
_TIDYING = (
    (r"[\x{200b}-\x{200f}\x{feff}]|^['=]+|\"", ""),
    (r"\s*%(\)?)$", r"\1"),
    (r"[−–]", "-"),
    (rf"^([-+(]?)\s*{_CURRENCY}\s*|\s*{_CURRENCY}(\)?)$", r"\1\2"),
    (r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"),
    (r"^\+", ""),
    (r"(\d)[ '’](\d\d\d)", r"\1_\2"),
    (r"(\d)[ '’](\d\d\d)", r"\1_\2"),
    (r"(\d) ?[kK]$", r"\1e+3"),
    (r"(\d) ?M$", r"\1e+6"),
    (r"(\d) ?B$", r"\1e+9"),
)
_PLAIN = r"^-?[\d.,]*\d$"
# A workbook's numeric cell, which means the same under either mark.
_TYPED = r"^-?\d+\.\d+e(0|-\d\d+|\+\d\d+)$"
_EITHER = r"^-?[1-9]\d{0,2}[.,]\d{3}(e\+\d)?$"


def is_blank(cells: pa.ChunkedArray) -> Bools:
    """Which cells are empty, or say that a value is missing."""
    if cells.type != pa.string():
        return np.array(cells.is_null(nan_is_null=True), bool)
    return _matches(cells, MISSING_TEXT)


def holds_numbers(sheet: Sheet, column: int) -> bool:
    """Whether most of a column's filled cells are numbers. An empty column counts as one."""
    cells = sheet.columns[column]
    if cells.type != pa.string():
        return not pa.types.is_temporal(cells.type)
    cells = _tidy(_sample(cells, 200))
    is_number = _is_number(cells, ".") | _is_number(cells, ",")
    return bool(2 * is_number.sum() >= (~is_blank(cells)).sum())


def read_numbers(
    sheet: Sheet, wanted: dict[int, Bools], dates: Iterable[int], decimal: str | None
) -> tuple[dict[int, Floats], str]:
    """Each wanted column as floats in the rows of its mask, and the decimal mark. Blank is NaN."""
    mark = decimal or _decimal_mark(sheet, wanted, set(dates))
    return {column: _floats(sheet, column, rows, mark) for column, rows in wanted.items()}, mark


def numbers_or_gaps(sheet: Sheet, column: int, mark: str) -> Floats:
    """A column that nothing depends on, with NaN for whatever is no number."""
    if pa.types.is_temporal(sheet.columns[column].type):
        return np.full(len(sheet), np.nan)
    return _without_codes(_parse(sheet.columns[column], mark)[0])


def _floats(sheet: Sheet, column: int, rows: Bools, mark: str) -> Floats:
    cells = sheet.columns[column] if rows.all() else sheet.columns[column].filter(rows)
    if pa.types.is_temporal(cells.type):
        raise InputError(f"{sheet.place(column, rows.argmax())}, which is no number.")
    found, is_bad = _parse(cells, mark)
    if is_bad.any() and "return" in roles_of(sheet.headers[column]):
        is_bad &= ~_matches(cells, MISSING_RETURN)
    if is_bad.any():
        other = "," if mark == "." else "."
        advice = "Correct it or empty the cell."
        if not _parse(cells.filter(is_bad)[:1], other)[1][0]:
            advice = f"Correct it, or pass {setting('decimal', other)}."
        raise InputError(
            f"{sheet.place(column, np.flatnonzero(rows)[is_bad.argmax()])}, which is no number "
            f"with a decimal {MARK_NAMES[mark]}. {advice}"
        )
    values = np.full(len(rows), np.nan)
    values[rows] = _without_codes(found)
    return values


def _without_codes(values: Floats) -> Floats:
    """NaN in place of infinity, and of the numbers that stand for a missing value."""
    is_missing = ~np.isfinite(values) | np.isin(values, MISSING_CODES)
    is_lone = np.isin(values, LONE_MISSING_CODES)
    if is_lone.any():
        is_missing |= is_lone & (values < 9 * values[~is_missing & ~is_lone].min(initial=0))
    return np.where(is_missing, np.nan, values)


def _parse(cells: pa.ChunkedArray, mark: str) -> tuple[Floats, Bools]:
    """The numbers, each the double nearest to its digits, and the cells with other text."""
    none_bad = np.zeros(len(cells), bool)
    if cells.type != pa.string():
        return cells.cast(pa.float64(), safe=False).to_numpy(), none_bad
    if mark == ".":
        try:
            filled = pc.if_else(pc.equal(cells, ""), None, cells)
            return filled.cast(pa.float64()).to_numpy(), none_bad
        except pa.ArrowInvalid:
            pass  # Some cell needs the slower way below.
    tidy = _tidy(cells)
    is_number = _is_number(tidy, mark)
    digits = pc.replace_substring(tidy, "_", "")
    if mark == ".":
        digits = pc.replace_substring(digits, ",", "")
    else:
        turned = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
        digits = pc.if_else(_matches(tidy, _TYPED), digits, turned)
    is_bad = ~is_number
    is_bad[is_bad] = ~(is_blank(cells.filter(is_bad)) | is_blank(tidy.filter(is_bad)))
    return np.asarray(pc.if_else(is_number, digits, None).cast(pa.float64())), is_bad


def _tidy(cells: pa.ChunkedArray) -> pa.Array:
    whole = cells.combine_chunks()
    is_odd = ~_matches(whole, _PLAIN)
    if not is_odd.any():
        return whole
    odd = pc.dictionary_encode(whole.filter(is_odd))
    texts = pc.utf8_normalize(odd.dictionary, "NFKC")
    for pattern, replacement in _TIDYING:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return pc.replace_with_mask(whole, is_odd, texts.take(odd.indices))


def _is_number(tidy: pa.Array, mark: str) -> Bools:
    """Thousands come in threes, or in India's twos before a last three."""
    group = "[,_]" if mark == "." else "[._]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?(,\d\d)+{group}\d{{3}})"
    whole = whole if mark == "." else whole.replace("(,", r"(\.")
    pattern = rf"^-?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"
    return _matches(tidy, f"{pattern}|{_TYPED}")


def _decimal_mark(sheet: Sheet, wanted: dict[int, Bools], dates: set[int]) -> str:
    """Ask the wanted columns, then the others, then the size of the steps between values."""
    columns = [column for column in wanted if sheet.columns[column].type == pa.string()]
    if not columns:
        return "."
    share = max(20, SAMPLE_CELLS // len(columns))
    if mark := _shown_by(_joined(_sample(sheet.columns[column], share) for column in columns)):
        return mark
    cells = _joined(sheet.columns[column].filter(wanted[column]) for column in columns)
    if not _matches(cells, _EITHER).any() or (mark := _shown_by(cells)):
        return mark or "."
    unused = set(range(len(sheet.columns))) - set(wanted) - dates
    texts = (sheet.columns[column] for column in sorted(unused)[:100])
    others = _joined(_sample(cells, 2_000) for cells in texts if cells.type == pa.string())
    if mark := _shown_by(others) or _smoother(cells):
        return mark
    if not _matches(cells, ",").any():
        # A writer that leaves 48632 as it is has not put a thousands point into 110.250.
        never_groups = sheet.separator != ";" and _matches(others, r"^\d{4,}$").any()
        if sheet.is_bare_csv or never_groups:
            return "."
    raise _ambiguous(sheet, wanted, columns)


def _shown_by(tidy: pa.Array) -> str | None:
    """The mark under which more cells are numbers."""
    point, comma = (int(_is_number(tidy, mark).sum()) for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def _smoother(tidy: pa.Array) -> str | None:
    """998 beside 1.002 is a step of 0.4% with a thousands point, and a fall to nothing without."""
    leaps = {}
    for mark in ".,":
        values = np.abs(_parse(pa.chunked_array([tidy]), mark)[0])
        leaps[mark] = int((np.abs(np.diff(np.log10(values[values > 0]))) > 2).sum())
    best = min(leaps, key=leaps.__getitem__)
    return best if leaps[best] == 0 < max(leaps.values()) else None


def _ambiguous(sheet: Sheet, wanted: dict[int, Bools], columns: list[int]) -> InputError:
    for column in columns:
        is_either = wanted[column] & _matches(_tidy(sheet.columns[column]), _EITHER)
        if is_either.any():
            break
    position = is_either.argmax()
    cell = sheet.columns[column].take([position])
    choices = (
        f"for {_parse(cell, mark)[0][0]:g}, pass {setting('decimal', mark)}" for mark in ".,"
    )
    return InputError(
        f"{sheet.place(column, position)}, and no other cell shows whether that mark is "
        f"for decimals or thousands: {'; '.join(choices)}."
    )


def _joined(columns: Iterable[pa.ChunkedArray]) -> pa.Array:
    chunks = [chunk for column in columns for chunk in column.chunks]
    return _tidy(pa.chunked_array(chunks, pa.string()))


def _sample(cells: pa.ChunkedArray, size: int) -> pa.ChunkedArray:
    filled = np.flatnonzero(pc.not_equal(cells, ""))
    return cells.take(filled[:: max(1, len(filled) // size)])


def _matches(cells: pa.Array | pa.ChunkedArray, pattern: str) -> Bools:
    return np.array(pc.match_substring_regex(cells, pattern), bool)
