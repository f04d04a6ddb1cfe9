"""What the readers hand to the rest of the product."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from updown.data.notes import Frequency, Note


@dataclass(frozen=True)
class ReadOptions:
    """What a user may say about a file. Every field is also a study key and a flag."""

    name: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    label: str | None = None
    known_on: str | None = None
    horizon: int | None = None
    dated: Literal["start", "end"] | None = None
    returns: Literal["percent", "fraction"] | None = None


@dataclass(frozen=True)
class Prices:
    """One asset's cleaned bars, oldest first, indexed by the date on which each close was known.

    `bars` has a float `close` with no gap, adjusted where the file allows, and those of `open`,
    `high` and `low` that the file has a column for. Their gaps stay NaN: the features fill them,
    so that the future audit covers the filling.

    `days_in_doubt` is how much earlier the closes may really have been taken, where the file's
    dates do not settle it. Outside series are joined as of that earlier day.
    """

    name: str
    frequency: Frequency
    bars: pd.DataFrame
    notes: tuple[Note, ...] = ()
    days_in_doubt: int = 0


@dataclass(frozen=True)
class Table:
    """Ready-made examples, oldest first. All three parts share one index of decision dates.

    `features` are floats with NaN for gaps, `label` is 1.0, 0.0 or NaN while unknown, and
    `known_on` is the date on which the label became known, or NaT.
    """

    name: str
    frequency: Frequency
    features: pd.DataFrame
    label: "pd.Series[float]"
    known_on: "pd.Series[pd.Timestamp]"
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class OutsideSeries:
    """An extra predictor as a list of releases.

    `releases` has the columns `period`, `usable_from` (the first decision date that may see the
    release) and `value`. A revision is a later release for the same period.
    """

    name: str
    releases: pd.DataFrame
    has_vintages: bool
    notes: tuple[Note, ...] = ()


Asset = Prices | Table
