"""The largest input that is read. Each is checked before the memory for it is taken."""

from updown.data.errors import InputError

FILE_BYTES = 2**31
LINE_BYTES = 2**22
WORKBOOK_BYTES = 2**28
ROWS = 40_000_000
COLUMNS = 50_000
CELLS = 300_000_000
WORKBOOK_CELLS = 20_000_000
ASSETS = 20_000
DISTINCT_DATES = 500_000


def within(found: int, limit: int, what: str) -> None:
    """Refuse a file that has more of something than the limit."""
    if found > limit:
        raise InputError(
            f"the limit is {limit:,} {what}, and this file has at least {found:,}. "
            "Split it, or export fewer assets or years of daily, weekly or monthly rows."
        )


def grid_within(rows: int, columns: int, cells: int = CELLS) -> None:
    """Refuse a table with too many rows, columns or cells."""
    within(rows, ROWS, "rows")
    within(columns, COLUMNS, "columns")
    within(rows * columns, cells, "cells")
