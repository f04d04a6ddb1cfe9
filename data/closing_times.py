"""A market's closing time, and the first close after a call that carries a time of day."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from updown.data.arrays import DAY, Bools, Days, days


@dataclass(frozen=True)
class ClosingTime:
    """So many `minutes` after midnight on the clocks of a `zone`."""

    minutes: int
    zone: tzinfo

    def __str__(self) -> str:
        return f"{self.minutes // 60:02}:{self.minutes % 60:02} {self.zone}"


def zone_named(name: str) -> tzinfo | None:
    """The zone called UTC+01:00 or Europe/Zurich, or None if there is no such zone."""
    with suppress(ValueError, OSError, ZoneInfoNotFoundError):
        if name.startswith(("UTC+", "UTC-")):
            return datetime.strptime(name, "UTC%z").tzinfo
        return ZoneInfo(name) if "/" in name or name == "UTC" else None
    return None


def closing_time(text: str) -> ClosingTime:
    """Read a time as the key `closes_at` has it. Raises ValueError if it is none.

    >>> closing_time("17:30 Europe/Zurich").minutes
    1050
    """
    found = re.fullmatch(r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)\s+(\S+)", text)
    zone = zone_named(found[3]) if found else None
    if not (found and zone):
        raise ValueError('should be a 24-hour time and a zone, such as "16:00 America/New_York"')
    return ClosingTime(60 * int(found[1]) + int(found[2]), zone)


def has_time(calls: pd.DataFrame) -> Bools:
    """Which calls of a record carry a time of day. Midnight is how a bare date is often saved."""
    return np.asarray(calls.index.to_numpy() != days(calls.index))


def instants(calls: pd.DataFrame, closes_at: ClosingTime | None) -> Days:
    """Each call's time on the market's clocks, or else in UTC. One with no known zone stays."""
    found = calls.index.to_numpy().copy()
    names = calls["zone"].to_numpy()
    for name in set(names) - {""}:
        if zone := zone_named(name):
            written = pd.DatetimeIndex(found[names == name])
            # Of an hour that the clocks repeat, the later one cannot leak.
            zoned = written.tz_localize(zone, np.zeros(len(written), bool), "shift_forward")
            local = zoned.tz_convert(closes_at.zone if closes_at else UTC)
            found[names == name] = local.tz_localize(None).to_numpy()
    return found


def first_closing_days(calls: pd.DataFrame, closes_at: ClosingTime | None) -> Days:
    """The first day whose close surely comes after each call.

    call               closes at 16:00   closing time unknown
    2024-01-08 09:30   2024-01-08        2024-01-09
    2024-01-08 19:45   2024-01-09        2024-01-09
    """
    next_days = days(calls.index) + DAY
    if closes_at is None:
        return next_days
    after_close = instants(calls, closes_at) - np.timedelta64(closes_at.minutes, "m")
    unknown = [name for name in set(calls["zone"]) if name and not zone_named(name)]
    is_exact = has_time(calls) & ~calls["zone"].isin(unknown).to_numpy()
    return np.where(is_exact, after_close.astype("datetime64[D]") + DAY, next_days)
