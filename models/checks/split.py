"""The time rules, asserted on the rows really used. It shares no logic with the calendar."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from updown.data.arrays import Rows
from updown.data.errors import CheckFailed
from updown.data.examples import Examples
from updown.models.calendar import Block, Calendar
from updown.models.results import Check


def _check_use(examples: Examples, block: Block, rows: Rows, use: str) -> None:
    first = examples.dates[block.rows].min()
    dates, known_on = examples.dates[rows], examples.known_on[rows]
    faults = {
        "is not dated before it": dates >= first,
        "has no known outcome": np.isnat(known_on) | np.isnan(examples.label[rows]),
        "has an outcome that was known only later": known_on > first,
        "has an outcome dated no later than the row itself": known_on <= dates,
    }
    for fault, offends in faults.items():
        if offends.any():
            raise CheckFailed(
                f"Split check: block {block.name} starts on {first}, but its {use} row of "
                f"{dates[offends][0]} {fault}."
            )


def _check_gap(examples: Examples, block: Block, calendar: Calendar) -> None:
    last, first = block.window.rows.max(), block.rows.min()
    between = examples.known_on[last + 1 : first] <= examples.dates[first]
    if between.sum() < calendar.gap or len(block.window.rows) > calendar.max_train_rows:
        raise CheckFailed(
            f"Split check: block {block.name} trains on {len(block.window.rows)} rows up to "
            f"{examples.dates[last]}, which breaks the gap or the cap on training rows."
        )


def check_split(examples: Examples, stretches: Sequence[Block], calendar: Calendar) -> Check:
    """`stretches` are the blocks as they were fitted."""
    dates: list[date] = examples.dates.tolist()
    due = [row for row, day in enumerate(dates) if day >= calendar.validation_start]
    scored = [(row, block) for block in stretches for row in block.rows.tolist()]
    for position, row in enumerate(due):
        if position >= len(scored) or scored[position][0] != row:
            raise CheckFailed(f"Split check: blocks skip or overlap at the row of {dates[row]}.")
        block = scored[position][1]
        if (dates[row] >= calendar.test_start) != (block.role == "test"):
            raise CheckFailed(
                f"Split check: the row of {dates[row]} is in the {block.role} block {block.name}, "
                f"but the test starts on {calendar.test_start}."
            )
    if len(scored) > len(due):
        raise CheckFailed(f"Split check: the row of {dates[scored[-1][0]]} is scored twice.")
    for block in stretches:
        _check_use(examples, block, block.window.rows, "training")
        _check_use(examples, block, block.selection, "selection")
        _check_gap(examples, block, calendar)
    return Check("split-check", "passed", figures={"fits": len(stretches)})
