"""The time rules, asserted on the rows really used. It shares no logic with the calendar."""

from collections.abc import Sequence

import numpy as np

from updown.data.arrays import Rows
from updown.data.errors import CheckFailed
from updown.data.examples import Examples
from updown.models.calendar import Block, Calendar
from updown.models.results import Check


def _refuse_use(examples: Examples, block: Block, rows: Rows, use: str) -> None:
    """Say what is wrong with rows of which some could not be used when the block began."""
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
    last, first = block.window.rows.max(), block.rows[0]
    between = examples.known_on[last + 1 : first] <= examples.dates[first]
    if between.sum() < calendar.gap or len(block.window.rows) > calendar.max_train_rows:
        raise CheckFailed(
            f"Split check: block {block.name} trains on {len(block.window.rows)} rows up to "
            f"{examples.dates[last]}, which breaks the gap or the cap on training rows."
        )


def _check_cover(examples: Examples, stretches: Sequence[Block], calendar: Calendar) -> None:
    dates, scored = examples.dates, np.concatenate([block.rows for block in stretches])
    due = np.flatnonzero(dates >= np.datetime64(calendar.validation_start))
    if (is_off := np.r_[scored, np.full(len(due), -1)][: len(due)] != due).any():
        raise CheckFailed(
            f"Split check: blocks skip or overlap at the row of {dates[due[is_off][0]]}."
        )
    if len(scored) > len(due):
        raise CheckFailed(f"Split check: the row of {dates[scored[-1]]} is scored twice.")
    is_test = dates >= np.datetime64(calendar.test_start)
    for block in stretches:
        if len(strays := block.rows[is_test[block.rows] != (block.role == "test")]):
            raise CheckFailed(
                f"Split check: the row of {dates[strays[0]]} is in the {block.role} block "
                f"{block.name}, but the test starts on {calendar.test_start}."
            )


def check_split(examples: Examples, stretches: Sequence[Block], calendar: Calendar) -> Check:
    """`stretches` are the blocks as they were fitted."""
    _check_cover(examples, stretches, calendar)
    is_sound = (examples.known_on > examples.dates) & ~np.isnan(examples.label)
    usable_from = np.where(is_sound, examples.known_on.astype(float), np.inf)
    for block in stretches:
        first = examples.dates[block.rows[0]].astype(float)
        for use, rows in (("training", block.window.rows), ("selection", block.selection)):
            if usable_from[rows].max(initial=first) > first:
                _refuse_use(examples, block, rows, use)
        _check_gap(examples, block, calendar)
    return Check("split-check", "passed", figures={"fits": len(stretches)})
