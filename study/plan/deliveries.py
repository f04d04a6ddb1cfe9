"""A record grows by deliveries, and each call stays as it was first delivered.

date        delivered in May  in June's file  scored as
2024-04-29  up                down            up: changed
2024-04-30  down              -               down: dropped
2024-05-02  -                 up              up: new
"""

import math
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from updown.data.call_records import DOWN, EMPTY, UP

RECORD_COLUMNS = ["call", "probability", "delivered", "prices_until"]
# A file that is saved again may round its probabilities.
SAME_PROBABILITY = 0.0051
# Under another name, a record is the same one if it repeats this share of its ups and its downs.
SAME_RECORD, FEWEST_SHARED = 0.75, 20


@dataclass(frozen=True)
class Delivery:
    """When a file's new calls enter the ledger, and the last date of the prices beside them."""

    day: date
    prices_until: date


def extended(kept: pd.DataFrame | None, sent: pd.DataFrame, delivery: Delivery) -> pd.DataFrame:
    """The `kept` record, with those calls of the file that are dated after its last one."""
    stamped = sent.assign(
        delivered=pd.Timestamp(delivery.day), prices_until=pd.Timestamp(delivery.prices_until)
    )
    if kept is None:
        return stamped
    last = last_stated(kept)
    return pd.concat([kept.loc[:last, RECORD_COLUMNS], stamped[stamped.index > last]])


def last_stated(record: pd.DataFrame) -> pd.Timestamp:
    """The date of the last call, neutral or not. Blank rows after it may still be filled in."""
    return pd.DatetimeIndex(record[record["call"] != EMPTY].index)[-1]


def rewritten(
    kept: pd.DataFrame, sent: pd.DataFrame, starts: pd.Timestamp, as_of: date | None
) -> pd.DataFrame:
    """The old dates on which the file now says something else, with the `old` and `new` calls.

    Each has its `kind`: "changed", "dropped" or "back-filled". A file that `starts` after the
    record's last date adds to it, and rewrites nothing.
    """
    last = min(last_stated(kept), pd.Timestamp(as_of)) if as_of else last_stated(kept)
    old, new = kept.loc[:last].align(sent.loc[:last], join="outer", axis=0)
    was, now = old["call"].fillna(EMPTY), new["call"].fillna(EMPTY)
    is_called, was_called = now.isin((UP, DOWN)), was.isin((UP, DOWN))
    has_moved = (old["probability"] - new["probability"]).abs() > SAME_PROBABILITY
    table = pd.DataFrame(
        {
            "kind": np.select([~is_called, ~was_called], ["dropped", "back-filled"], "changed"),
            "old": was,
            "new": now,
            "old_probability": old["probability"],
            "new_probability": new["probability"],
        }
    )
    differs = (is_called | was_called) & ((was != now) | has_moved)
    return table[differs] if starts <= last else table[:0]


def is_only_shorter(rewrites: pd.DataFrame, starts: pd.Timestamp, right: "pd.Series[bool]") -> bool:
    """Whether the file merely starts later, as a rolling export does, and gains nothing by it.

    `right` says of each scored old call, by its date, whether it was right.
    """
    if (rewrites.index >= starts).any():
        return False
    cut, rest = right[right.index < starts], right[right.index >= starts]
    if cut.empty or rest.empty:
        return True
    chance = math.sqrt(0.25 / len(cut) + 0.25 / len(rest))
    return bool(rest.mean() - cut.mean() < 2 * chance)


def is_same_record(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Whether two records share enough calls to be one caller's, whatever was done to a few."""
    old, new = one["call"].align(other["call"], join="inner")
    is_shared = old.isin((UP, DOWN)) & new.isin((UP, DOWN))
    agrees = (old == new)[is_shared]
    if len(agrees) < FEWEST_SHARED:
        return 0 < len(agrees) == one["call"].isin((UP, DOWN)).sum() and bool(agrees.all())
    return all(agrees.groupby(side[is_shared]).mean().min() >= SAME_RECORD for side in (old, new))
