"""`decisions.jsonl`: all that the verdicts follow from, at one bit for each call.

A line holds the callers who called the same dates of one asset, or their live record.
It holds no price.
"""

import base64
import zlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
from pydantic import AliasChoices, Field, ValidationError

from updown.data.arrays import DAY, Bools, Days
from updown.models.scoring.contest import CallerGroup, ChallengeCalls, LiveCalls
from updown.models.scoring.decisions import Decisions
from updown.study.format.saved import Saved
from updown.study.store.saved_run import DECISIONS_FILE, DamagedRun


class PackedDecisions(Saved):
    """`dates` has a bit for each day from `first` to `last`, and the rest one for each decision.

    `days_to_settle` and each of the `leans` have a number for each decision.
    """

    asset: str
    span: int
    first: date
    last: date
    dates: str
    actual: str
    moved: str | None
    calls: dict[str, str]
    rules: dict[str, str] = Field(validation_alias=AliasChoices("rules", "last_bar_rules"))
    without_last_bar: dict[str, str]
    is_live: bool = False
    days_to_settle: str | None = None
    leans: dict[str, str] = Field(default_factory=dict)


def _compressed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()


def _expanded(text: str, size: int) -> bytes:
    content = zlib.decompressobj().decompress(base64.b64decode(text), size + 1)
    if len(content) != size:
        raise ValueError(f"a list is not {size:,} bytes long")
    return content


def _pack(bits: Bools) -> str:
    return _compressed(np.packbits(bits).tobytes())


def _unpack(text: str, count: int) -> Bools:
    content = _expanded(text, (count + 7) // 8)
    return np.unpackbits(np.frombuffer(content, np.uint8), count=count).astype(bool)


def _pack_waits(decisions: Decisions) -> str | None:
    if decisions.settled is None:
        return None
    return _compressed((decisions.settled - decisions.dates).astype("<i4").tobytes())


def _settled(text: str | None, dates: Days) -> Days | None:
    if text is None:
        return None
    waits = np.frombuffer(_expanded(text, 4 * len(dates)), "<i4")
    return np.asarray(dates + waits.astype("timedelta64[D]"))


def _packed(group: CallerGroup, is_live: bool) -> PackedDecisions:
    decisions, challenge = group.decisions, group.challenge_calls
    first, last = decisions.dates[[0, -1]]
    return PackedDecisions(
        asset=group.asset,
        span=decisions.span,
        first=first.item(),
        last=last.item(),
        dates=_pack(np.bincount((decisions.dates - first).astype(int)) > 0),
        actual=_pack(decisions.actual),
        moved=None if decisions.moved is None else _pack(decisions.moved),
        calls={name: _pack(calls) for name, calls in decisions.calls.items()},
        rules={name: _pack(calls) for name, calls in challenge.rules.items()},
        without_last_bar={name: _pack(calls) for name, calls in challenge.withheld.items()},
        is_live=is_live,
        days_to_settle=_pack_waits(decisions),
        leans={name: _compressed(own.tobytes()) for name, own in decisions.leans.items()},
    )


def _unpacked(packed: PackedDecisions) -> CallerGroup:
    every_day = np.arange(np.datetime64(packed.first), np.datetime64(packed.last) + DAY)
    dates = every_day[_unpack(packed.dates, len(every_day))]
    if not len(dates) or packed.span < 1:
        raise ValueError(f"{packed.asset} has no decision")

    def unpack_all(texts: dict[str, str]) -> dict[str, Bools]:
        return {name: _unpack(text, len(dates)) for name, text in texts.items()}

    moved = None if packed.moved is None else _unpack(packed.moved, len(dates))
    actual = _unpack(packed.actual, len(dates))
    challenge = ChallengeCalls(unpack_all(packed.rules), unpack_all(packed.without_last_bar))
    settled = _settled(packed.days_to_settle, dates)
    leans = {
        n: np.frombuffer(_expanded(text, len(dates)), np.int8) for n, text in packed.leans.items()
    }
    return CallerGroup(
        packed.asset,
        Decisions(dates, actual, unpack_all(packed.calls), packed.span, moved, settled, leans),
        challenge_calls=challenge,
    )


def pack_decisions(groups: Sequence[CallerGroup]) -> bytes:
    """The content of the file."""
    lines = [_packed(group, is_live=False) for group in groups]
    lines += [_packed(live, is_live=True) for group in groups if (live := group.live_part())]
    return b"".join(line.model_dump_json().encode() + b"\n" for line in lines)


def _with_live(whole: CallerGroup, live: Decisions) -> CallerGroup:
    which = np.isin(whole.decisions.dates, live.dates)
    shared = whole.decisions.part(which)
    pairs = [(live.dates, shared.dates), (live.actual, shared.actual)]
    pairs += [(live.calls[name], calls) for name, calls in shared.calls.items()]
    if not all(np.array_equal(one, other) for one, other in pairs):
        raise ValueError(f"{live.callers[0]} has live calls that are not in its record")
    return replace(whole, live=LiveCalls(which, live.span))


def unpack_decisions(content: bytes) -> list[CallerGroup]:
    """The groups in the file. Their flags and statements are left out."""
    groups: dict[tuple[str, ...], CallerGroup] = {}
    try:
        for line in map(PackedDecisions.model_validate_json, content.splitlines()):
            key, group = (line.asset, *line.calls), _unpacked(line)
            if line.is_live != (key in groups):
                raise ValueError(f"a line of {line.asset} is out of place")
            groups[key] = _with_live(groups[key], group.decisions) if line.is_live else group
    except ValidationError as error:
        raise DamagedRun(f"{DECISIONS_FILE} is damaged: {error.errors()[0]['msg']}.") from error
    except (ValueError, zlib.error) as error:
        raise DamagedRun(f"{DECISIONS_FILE} is damaged: {error}.") from error
    return list(groups.values())
