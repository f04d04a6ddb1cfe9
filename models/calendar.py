"""Cutting time into blocks, and which rows each block may learn from.

With one-row labels and a block that starts on 2024-04-01:

    date        label known on
    2024-03-27  2024-03-28      training
    2024-03-28  2024-04-01      training: known at the close on which the first call is made
    2024-04-01  2024-04-02      first decision of the block

With two-row labels, 2024-03-28 is known only on 2024-04-02, and is purged.
"""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np

from updown.data.arrays import Bools, Days, Rows, row_numbers
from updown.data.errors import InputError
from updown.data.examples import Examples
from updown.models.results import Role

BlockSize = Literal["month", "quarter", "year"] | int
MONTHS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class Calendar:
    """Where validation and the test start, and how blocks are cut and trained."""

    validation_start: date
    test_start: date
    block: BlockSize
    frozen: bool = False
    gap: int = 0
    max_train_rows: int = 2_000


@dataclass(frozen=True, eq=False, slots=True)
class Window:
    """The rows that one fit trains on, and how many earlier rows were left out for each reason."""

    rows: Rows
    purged: int
    gap: int
    capped: int


@dataclass(frozen=True, eq=False, slots=True)
class Block:
    """`selection` holds the known rows from `selects_from` on, which choose its candidates.

    The blocks of a frozen model share one `window` for each role.
    """

    name: str
    role: Role
    rows: Rows
    partial: bool
    window: Window
    selection: Rows
    selects_from: int


def training_window(examples: Examples, first_row: int, gap: int, cap: int) -> Window:
    """The rows that may train a fit whose first decision is on `first_row`."""
    known = examples.rows_known_by(examples.dates[first_row])
    known = known[: known.searchsorted(first_row)]
    before_gap = known[: max(0, len(known) - gap)]
    rows = before_gap[-cap:]
    return Window(
        rows, first_row - len(known), len(known) - len(before_gap), len(before_gap) - len(rows)
    )


def _learning_rows(
    examples: Examples, calendar: Calendar, first_row: int, selects_from: int
) -> tuple[Window, Rows]:
    """The rows that train a block's fit, and those that choose its candidates."""
    known = examples.rows_known_by(examples.dates[first_row])
    window = training_window(examples, first_row, calendar.gap, calendar.max_train_rows)
    return window, known[known.searchsorted(selects_from) : known.searchsorted(first_row)]


def made_again(block: Block, examples: Examples, calendar: Calendar) -> Block:
    """A block that has a fit of its own, as other examples of the same dates would give it."""
    window, selection = _learning_rows(examples, calendar, block.rows[0], block.selects_from)
    return replace(block, window=window, selection=selection)


def never_known(examples: Examples) -> Bools:
    """The rows whose outcome is overdue: across a hole in the dates, or left blank in a table."""
    rows = np.arange(len(examples.dates))
    is_due = (rows + examples.span < len(rows)) & ~(examples.known_on > examples.dates[-1])
    return np.asarray(np.isnan(examples.label) & is_due)


def _periods(dates: Days, size: str) -> list[tuple[str, int, int, np.datetime64]]:
    """Each month, quarter or year of the dates, which are in order, with its name.

    Also the number of its first date, that of the first date after it, and the day after its end.
    """
    first, last = dates[[0, -1]].astype("datetime64[M]").astype(int).tolist()
    step, periods = MONTHS[size], []
    months = range(first - first % step, last + step + 1, step)
    edges = np.array(months, "datetime64[M]").astype("datetime64[D]")
    rows = dates.searchsorted(edges).tolist()
    for month, start, stop, end in zip(months, rows, rows[1:], edges[1:], strict=False):
        year, within = divmod(month, 12)
        part = {"month": f"-{within + 1:02}", "quarter": f"-Q{within // 3 + 1}", "year": ""}[size]
        if stop > start:
            periods.append((f"{1970 + year}{part}", start, stop, end))
    return periods


def periods_of(dates: Days, size: str) -> dict[str, Bools]:
    """Which of the dates lie in each month, quarter or year, by the name that its block has.

    >>> list(periods_of(np.array(["2024-03-28", "2024-04-01"], "datetime64[D]"), "quarter"))
    ['2024-Q1', '2024-Q2']
    """
    ordered = np.sort(dates)
    periods = _periods(ordered, size) if len(dates) else []
    return {name: (dates >= ordered[start]) & (dates < end) for name, start, _, end in periods}


def _cut(dates: Days, rows: Rows, calendar: Calendar, role: Role) -> list[tuple[str, Rows, bool]]:
    """One role's rows, which follow each other, as (name, rows, whether the block is cut short)."""
    size = calendar.block
    if isinstance(size, int):
        parts = [rows[start : start + size] for start in range(0, len(rows), size)]
        return [
            (f"{role[0].upper()}{n}", part, len(part) < size) for n, part in enumerate(parts, 1)
        ]
    pieces, first = [], int(rows[0]) if len(rows) else 0
    for name, start, stop, end in _periods(dates, size) if len(rows) else []:
        part = rows[max(0, start - first) : max(0, stop - first)]
        if not len(part):
            continue
        is_short = len(part) < stop - start
        if role == "validation" and np.datetime64(calendar.test_start) < end:
            name += " (validation)"
        # Prices end on a row with no outcome yet, but a table may simply stop mid-period.
        if part[-1] == len(dates) - 1 and len(dates) > 1:
            next_row = np.busday_offset(dates[-1] + np.diff(dates[-6:]).min(), 0, roll="forward")
            is_short |= bool(next_row < end)
        pieces.append((name, part, is_short))
    return pieces


def make_blocks(examples: Examples, calendar: Calendar) -> list[Block]:
    """Validation blocks, then test blocks if the data reaches them."""
    dates = examples.dates
    starts = np.array([calendar.validation_start, calendar.test_start], dtype="datetime64[D]")
    first_validation, first_test = np.searchsorted(dates, starts)
    numbers = row_numbers(len(dates))
    validation = _cut(dates, numbers[first_validation:first_test], calendar, "validation")
    test = _cut(dates, numbers[first_test:], calendar, "test")
    if not validation:
        raise InputError(
            f"no row lies between validation_start ({calendar.validation_start}) and test_start "
            f"({calendar.test_start}); the usable rows run from {dates[0]} to {dates[-1]}. "
            "Move those dates."
        )

    blocks: list[Block] = []
    is_awaited = np.isnan(examples.label) & ~never_known(examples)
    for number, (name, rows, is_short) in enumerate(validation + test):
        role: Role = "validation" if number < len(validation) else "test"
        if calendar.frozen and number not in (0, len(validation)):
            last = blocks[-1]
            window, selection, since = last.window, last.selection, last.selects_from
        else:
            since = blocks[-len(validation)].rows[0] if role == "test" else rows[0]
            window, selection = _learning_rows(examples, calendar, rows[0], since)
        is_open = bool(is_awaited[rows].any())
        blocks.append(Block(name, role, rows, is_short or is_open, window, selection, since))

    if not len(blocks[0].window.rows):
        raise InputError(
            f"nothing is left to train on before validation_start ({calendar.validation_start}): "
            f"the usable rows start on {dates[0]}, a label spans {examples.span} and the gap is "
            f"{calendar.gap}. Set a later validation_start, or a shorter horizon or gap."
        )
    if test and not len(blocks[len(validation)].selection):
        raise InputError(
            f"no validation outcome is known by test_start ({calendar.test_start}), since a label "
            f"spans {examples.span} rows. Set a later test_start or a shorter horizon."
        )
    return blocks
