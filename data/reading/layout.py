"""The columns that every kind of file has: dates, tickers, and those that the user named."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.reading import limits
from updown.data.reading.dates import Positions, holds_dates
from updown.data.reading.headers import is_figure
from updown.data.reading.numbers import holds_numbers, is_blank
from updown.data.reading.remarks import quoted
from updown.data.reading.sheet import Sheet
from updown.data.reading.vendors import SAYS_OTHER_DATE, best_named, roles_of


@dataclass(frozen=True)
class AssetColumns:
    """One asset's columns, by role. `is_guess` says that no header calls the close a price."""

    name: str
    date_column: int
    roles: dict[str, int]
    is_guess: bool = False


def given_column(sheet: Sheet, options: ReadOptions, role: str) -> int | None:
    """The one column that the user named for a role."""
    if role not in options.columns:
        return None
    return one_column(sheet, options.columns[role], f"columns.{role}")


def one_column(sheet: Sheet, name: str, option: str) -> int:
    """The column that the study key `option` names, which must be the only one of its name."""
    found = sheet.named(name, option)
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {quoted(name)}. Rename all but one.")
    return found[0]


def date_column(sheet: Sheet, options: ReadOptions) -> int:
    """The column that the user named for the dates, or else the one that the table was found by."""
    if "date" in options.columns and not any(
        options.columns["date"] in row for row in sheet.header.beside
    ):
        return sheet.named(options.columns["date"], "columns.date")[0]
    return sheet.header.date_column


def own_date_columns(sheet: Sheet, first: int) -> list[int]:
    """For each column, the column of its dates. Bloomberg gives each security its own.

    Dates serve the columns to their right if they come after numbers and cover the next column's
    rows, as an ex-dividend date does not, and unless their header gives them another meaning.
    """
    own, last = [], len(sheet.columns) - 1
    if _dates_follow_values(sheet, first):
        dated = [at for at in range(last + 1) if at == first or holds_dates(sheet, at)]
        return [dated[bisect_left(dated, column)] for column in range(last + 1)]
    current = first
    for column, header in enumerate(sheet.headers):
        is_release = {"vintage", "withdrawn", "known_on"} & set(roles_of(header))
        is_other = is_release or SAYS_OTHER_DATE.search(header)
        if column == first:
            current = first
        elif max(column, first) < last and not is_other and holds_dates(sheet, column):
            between = range(current + 1, column)
            is_new = column < current or any(holds_numbers(sheet, at) for at in between)
            rows = (~is_blank(sheet.columns[column + 1])).sum()
            current = column if is_new and 2 * len(sheet.coded(column)[1]) > rows else current
        own.append(current)
    return own


def _dates_follow_values(sheet: Sheet, first: int) -> bool:
    """As in SPX, Date, NKY, Date."""
    last = len(sheet.columns) - 1
    return (
        0 < first < last
        and roles_of(sheet.headers[last]).get("date") == roles_of(sheet.headers[first]).get("date")
        and holds_dates(sheet, last)
        and holds_numbers(sheet, first - 1)
        and not is_counter(sheet, first - 1)
        and 10 * len(sheet.coded(first - 1)[1]) > len(sheet)
    )


def ticker_column(sheet: Sheet, options: ReadOptions, dates: int) -> int | None:
    """A vague name such as "Name" or "Index" counts only if it explains repeated dates."""
    if "ticker" in options.columns:
        return given_column(sheet, options, "ticker")
    ranked = sorted(
        (roles_of(header)["ticker"], column)
        for column, header in enumerate(sheet.headers)
        if "ticker" in roles_of(header) and column != dates
    )
    for rank, column in ranked:
        distinct = sheet.coded(column)[1]
        if any("." in text and is_figure(text) for text in distinct[:5].to_pylist()):
            continue  # These are prices: SYM and COIN are tickers themselves.
        names = len(distinct)
        repeats = len(sheet.coded(dates)[1]) <= 0.9 * len(sheet)
        if (rank == 0 or repeats) and (names <= len(sheet) / 2 or not holds_numbers(sheet, column)):
            return column
    return None


def with_lasting_tickers(sheet: Sheet, ticker: int | None) -> Sheet:
    """Give all rows of one permanent number its last ticker: FB became META."""
    numbers = best_named(sheet.headers, "permanent")
    if ticker is None or numbers in ([], [ticker]):
        return sheet
    (codes, ids), (ticker_codes, tickers) = sheet.coded(numbers[0]), sheet.coded(ticker)
    has_ticker = ~is_blank(sheet.columns[ticker])
    last = dict(zip(codes[has_ticker].tolist(), ticker_codes[has_ticker].tolist(), strict=True))
    uses = Counter(last.values())
    names = ids.to_pylist()
    for code, named in last.items():
        text = tickers[named].as_py()
        names[code] = text if uses[named] == 1 else f"{text} {names[code]}"
    return sheet.with_column(ticker, pa.array(names, pa.string()).take(codes))


def rows_by_ticker(sheet: Sheet, column: int | None) -> dict[str, Positions]:
    """Each ticker's rows, in the file's order. Without a ticker column, all rows under ""."""
    if column is None:
        return {"": np.arange(len(sheet))}
    codes, names = sheet.coded(column)
    limits.within(len(names), limits.ASSETS, "assets")
    # Names that look alike are one ticker, whatever spaces or unseen marks a row has in them.
    plain = pc.replace_substring_regex(pc.utf8_normalize(names, "NFC"), r"[\pZ\s]+", " ")
    plain = pc.utf8_trim_whitespace(pc.replace_substring_regex(plain, r"[\p{Cf}\x00]", ""))
    names = pc.unique(plain)
    # numpy sorts 16-bit keys in linear time.
    codes = pc.index_in(plain, names).to_numpy().astype(np.uint16)[codes]
    order = np.argsort(codes, kind="stable")
    groups = np.split(order, np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(names.to_pylist(), groups, strict=True))


def is_counter(sheet: Sheet, column: int) -> bool:
    """Whether a column is the row number that pandas, R or a person added."""
    header = sheet.headers[column]
    if not header or re.fullmatch(r"Unnamed: \d+", header):
        return True
    if not re.fullmatch(
        r"(?i)#|no\.?|nr\.?|id|idx|index|level_0|row|s\.? ?no\.?|x|ลำดับ|序号", header
    ):
        return False
    first = [sheet.cell(column, position) for position in range(min(3, len(sheet)))]
    return all(map(str.isdecimal, first)) and set(np.abs(np.diff(list(map(int, first))))) == {1}
