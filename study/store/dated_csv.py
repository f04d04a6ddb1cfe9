"""Reading back a table of dated values that a run saved."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd


def read_dated_csv(path: Path, dates: Sequence[str]) -> pd.DataFrame:
    """The `dates` columns are in microseconds, as the reader's are.

    pandas 2 would choose nanoseconds, and then take two indexes of the same days as different.
    """
    table = pd.read_csv(path, parse_dates=list(dates))
    return table.astype(dict.fromkeys(dates, "datetime64[us]"))
