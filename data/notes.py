"""Plain records about data that travel with a run into its report."""

from dataclasses import dataclass
from typing import Literal

Frequency = Literal["daily", "weekly", "monthly"]
# These notes are on the open, high and low. They do not matter where only closes are used.
ABOUT_THE_RANGE = frozenset({"stale-open", "range-unusable", "missing-prices", "zero-price"})


@dataclass(frozen=True)
class Note:
    """A repair or an observation. `message` is a whole sentence, with no path and no price.

    `examples` names the rows concerned. A note with `is_flag` is also shown among the flags.
    """

    code: str
    message: str
    count: int = 0
    examples: tuple[str, ...] = ()
    is_flag: bool = False


def counted(number: int, noun: str) -> str:
    """A number with its noun, in the plural unless it is one.

    >>> counted(1, "row"), counted(1125, "row")
    ('1 row', '1,125 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
