"""The default calendar, and how much history it needs."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Literal

import pandas as pd

from updown.data.assets import Asset
from updown.data.errors import InputError
from updown.data.examples import Examples, Recipe, build_examples
from updown.data.notes import Frequency, counted
from updown.models.calendar import MONTHS, BlockSize
from updown.study.settings.schema import CalendarSettings

LONG_DAILY_DAYS = 4 * 365 - 7
MIN_TEST_ROWS = 10


@dataclass(frozen=True)
class Layout:
    """The default calendar for one kind of data, and the fewest rows that it needs."""

    training_months: int
    validation_months: int
    block: Literal["month", "quarter", "year"]
    min_rows: int


LONG_DAILY = Layout(24, 12, "quarter", 200)
LAYOUTS: dict[Frequency, Layout] = {
    "daily": Layout(6, 2, "month", 200),
    "weekly": Layout(36, 24, "year", 290),
    "monthly": Layout(60, 36, "year", 115),
}
# One fit on many assets has enough rows much sooner, and a test needs all the months it can get.
MONTHLY_CROSS_SECTION = Layout(24, 12, "year", 60)


def _shifted(day: date, months: int) -> date:
    return (pd.Timestamp(day) + pd.DateOffset(months=months)).date()


def _nearest_block_start(day: date, months: int) -> date:
    start = date(day.year, day.month - (day.month - 1) % months, 1)
    return min(start, _shifted(start, months), key=lambda each: abs(each - day))


def late_start(examples: Examples) -> str:
    """A sentence to add to an error, if a series or column cost the first rows."""
    return "".join(f" {note.message}" for note in examples.notes if note.code == "late-start")


def _too_little(examples: Examples, needed: int) -> InputError:
    return InputError(
        f"too little history: found {counted(examples.source_rows, f'{examples.frequency} row')}, "
        f"and need at least {needed:,}.{late_start(examples)} Supply a longer history."
    )


def resolve_dates(
    examples: Examples, given: CalendarSettings, is_cross_section: bool = False
) -> tuple[date, date, BlockSize]:
    """validation_start, test_start and block: those given, and defaults for the rest.

    Defaults count from the start of the data, so that appended rows never move them. A study
    `is_cross_section` if it is against the median asset, and all its models are shared.
    """
    layout = LAYOUTS[examples.frequency]
    if is_cross_section and examples.frequency == "monthly":
        layout = MONTHLY_CROSS_SECTION
    is_default = not (given.validation_start or given.test_start)
    is_short = is_default and examples.source_rows < layout.min_rows
    if is_short or examples.start is None or not len(examples.dates):
        raise _too_little(examples, layout.min_rows)
    last: date = examples.dates[-1].item()
    covered = (last - examples.start).days
    if examples.frequency == "daily" and covered >= LONG_DAILY_DAYS:
        layout = LONG_DAILY
    if given.validation_start:
        validation = given.validation_start
    elif given.test_start:
        validation = _shifted(given.test_start, -layout.validation_months)
    else:
        earliest = _shifted(examples.start, layout.training_months)
        # A long look-back may use up half of the first training period before it moves the dates.
        earliest = max(earliest, _shifted(examples.dates[0].item(), layout.training_months // 2))
        validation = _nearest_block_start(earliest, MONTHS[layout.block])
    test = given.test_start or _shifted(validation, layout.validation_months)
    if is_default:
        before_test = examples.source_rows * (test - examples.start).days / covered
        needed = math.ceil(before_test) + MIN_TEST_ROWS + examples.span
        if examples.source_rows < needed:
            raise _too_little(examples, needed)
    return validation, test, given.block or layout.block


def shortage(asset: Asset) -> str | None:
    """Why a default study could not use this asset, if it could not."""
    try:
        resolve_dates(build_examples(asset, [], Recipe()), CalendarSettings())
    except InputError as error:
        return str(error)
    return None
