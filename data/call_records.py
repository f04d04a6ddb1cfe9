"""Somebody else's calls, as a file has them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import pandas as pd

from updown.data.notes import Note

# "neutral" is a stated lack of opinion, and "empty" a blank cell. Both are abstentions. A "target"
# is a price that becomes one of the others once the close that it starts from is known.
UP, DOWN, NEUTRAL, EMPTY, TARGET = "up", "down", "neutral", "empty", "target"
# Whether a call's date is the day being called, or else the day on which it was made, and when.
CallDating = Literal["decision", "before-close", "after-close", "outcome"]
NumberMeaning = Literal["probability", "signed", "price"]


@dataclass(frozen=True)
class CallOptions:
    """What a user may say about the cells of a file of calls. Each field is a key of `[[calls]]`.

    `words` lists further words under "up", "down" and "neutral". `reversed` is None if unsaid.
    """

    words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    numbers: NumberMeaning | None = None
    midpoint: float | None = None
    reversed: bool | None = None


@dataclass(frozen=True)
class CallRecord:
    """One caller's calls on one asset. `caller` is empty if the file names none.

    `calls` is indexed by the file's dates, oldest first, with any time of day to the minute. Its
    column `call` is one of the five words above. `probability` is the stated chance of up and
    `target` the stated price, or NaN. `zone` is the time zone of a time of day, or empty.
    """

    caller: str
    asset: str
    calls: pd.DataFrame
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Meaning:
    """How many cells of a column hold a value, or a range of numbers, and what it was taken for."""

    column: str
    value: str
    call: str
    cells: int


@dataclass(frozen=True)
class CallFile:
    """A file as read. `unpriced` counts the calls on each ticker that the study has no prices for.

    `notes` hold for the whole file, and each record repeats them. No call can be dated after
    `latest`.
    """

    records: list[CallRecord]
    meanings: list[Meaning] = field(default_factory=list)
    notes: tuple[Note, ...] = ()
    unpriced: dict[str, int] = field(default_factory=dict)
    latest: date = date.max
