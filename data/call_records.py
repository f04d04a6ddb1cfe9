"""Somebody else's calls, as a file has them."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from updown.data.notes import Note

# "neutral" is a stated lack of opinion, and "empty" a blank cell. Both are abstentions.
UP, DOWN, NEUTRAL, EMPTY = "up", "down", "neutral", "empty"
# Whether a call's date is the day on which it was made, or the day that it calls.
CallDating = Literal["decision", "outcome"]
NumberMeaning = Literal["probability", "signed"]


@dataclass(frozen=True)
class CallRecord:
    """One caller's calls on one asset. `caller` and `ticker` are empty if the file names none.

    `calls` is indexed by the file's dates, oldest first. Its column `call` is one of the four
    words above, and `probability` is the stated chance of up, or NaN.
    """

    caller: str
    ticker: str
    calls: pd.DataFrame
    notes: tuple[Note, ...] = ()
