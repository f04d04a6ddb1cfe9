"""A record grows by deliveries, and each call stays as it was first delivered.

date        delivered in May  in June's file  scored as
2024-04-29  up                down            up: changed
2024-04-30  down              -               down: dropped
2024-05-02  -                 up              up: new
"""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

import numpy as np
import pandas as pd

from updown.data.arrays import days
from updown.data.call_records import DOWN, EMPTY, TARGET, UP
from updown.study.hashing import value_hash

SENT_COLUMNS = ["call", "probability", "target", "zone"]
STAMP_COLUMNS = ["delivered", "prices_until"]
# Enough of a first delivery to tell it from any other caller's.
OPENING_CALLS = 20
# A file that is saved again may round its probabilities.
SAME_PROBABILITY = 0.0051
# Under another name, a record is the same one if it repeats this share of its ups and its downs.
SAME_RECORD, FEWEST_SHARED = 0.75, 20


@dataclass(frozen=True)
class Delivery:
    """When a file's new calls enter the ledger, and the last date of the prices beside them."""

    day: date
    prices_until: date


def today() -> date:
    """The day on which a run's new calls enter the ledger, in UTC as the ledger's times are."""
    return datetime.now(UTC).date()


def latest_today() -> date:
    """The latest date that it is anywhere: a morning's call from Auckland is not in the future."""
    return (datetime.now(UTC) + timedelta(hours=14)).date()


def extended(
    kept: pd.DataFrame | None, sent: pd.DataFrame, delivery: Delivery | None = None
) -> pd.DataFrame:
    """The `kept` record, with those calls of the file that are dated after its last one."""
    if delivery:
        day, until = pd.Timestamp(delivery.day), pd.Timestamp(delivery.prices_until)
        sent = sent.assign(delivered=day, prices_until=until)
    if kept is None or (kept["call"] == EMPTY).all():
        return sent
    last = last_stated(kept)
    return pd.concat([kept.loc[:last, SENT_COLUMNS + STAMP_COLUMNS], sent[sent.index > last]])


def without_strays(kept: pd.DataFrame, sent: pd.DataFrame, latest: date) -> pd.DataFrame:
    """The record without the calls that are dated after `latest`, as by a mistyped year.

    The file may correct such a year, and that is no back-filling.
    """
    is_stray = days(kept.index) > np.datetime64(latest)
    if not is_stray.any():
        return kept
    strays, kept = kept[is_stray], kept[~is_stray]
    lacking = sent[~sent.index.isin(kept.index) & (sent.index < kept.index.max())]

    def keys(calls: pd.DataFrame) -> "pd.Series[str]":
        return calls["call"].astype(str) + pd.DatetimeIndex(calls.index).strftime(" %m-%d")

    is_corrected = keys(lacking).isin(keys(strays)) & ~keys(lacking).duplicated(keep=False)
    return pd.concat(
        [kept, lacking[is_corrected].assign(**strays[STAMP_COLUMNS].max())]
    ).sort_index()


def opening_of(record: pd.DataFrame) -> str:
    """The same next month, whatever the caller is then called, and another for another record."""
    stated = record[record["call"] != EMPTY]
    is_first = (stated[STAMP_COLUMNS] == stated[STAMP_COLUMNS].iloc[0]).all(axis=1)
    opening = stated[is_first].head(OPENING_CALLS)
    return value_hash([list(opening.index.astype(str)), opening["call"].tolist()])[:16]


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
    last = last_stated(kept)
    if as_of:
        last = min(last, pd.Timestamp(datetime.combine(as_of, time.max)))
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
    if (other["call"] == TARGET).any():
        old, new = one["target"].dropna().align(other["target"].dropna(), join="inner")
        return len(old) >= min(FEWEST_SHARED, len(one)) and bool((old == new).mean() >= SAME_RECORD)
    old, new = one["call"].align(other["call"], join="inner")
    is_shared = old.isin((UP, DOWN)) & new.isin((UP, DOWN))
    agrees = (old == new)[is_shared]
    if len(agrees) < FEWEST_SHARED:
        return 0 < len(agrees) == one["call"].isin((UP, DOWN)).sum() and bool(agrees.all())
    return all(agrees.groupby(side[is_shared]).mean().min() >= SAME_RECORD for side in (old, new))
