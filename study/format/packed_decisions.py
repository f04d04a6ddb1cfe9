"""`decisions.jsonl`: all that the verdicts follow from, at one bit for each call.

A line holds the models that called the same dates of one asset, or an outside caller's live
record. It holds no price.
"""

import base64
import zlib
from collections.abc import Iterable
from datetime import date

import numpy as np
from pydantic import ValidationError

from updown.data.arrays import Bools
from updown.models.scoring.contest import Entrants
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.last_bar import LastBarCalls
from updown.study.format.run_json import Saved
from updown.study.store.saved_run import DECISIONS_FILE, DamagedRun


class PackedDecisions(Saved):
    """`dates` has a bit for each day from `first` to `last`, and the rest one for each decision."""

    asset: str
    span: int
    first: date
    last: date
    dates: str
    actual: str
    moved: str | None
    calls: dict[str, str]
    last_bar_rules: dict[str, str]
    without_last_bar: dict[str, str]
    is_live: bool = False


def _pack(bits: Bools) -> str:
    return base64.b64encode(zlib.compress(np.packbits(bits).tobytes(), 9)).decode()


def _unpack(text: str, count: int) -> Bools:
    size = (count + 7) // 8
    content = zlib.decompressobj().decompress(base64.b64decode(text), size + 1)
    if len(content) != size:
        raise ValueError(f"a list of bits is not {count:,} long")
    return np.unpackbits(np.frombuffer(content, np.uint8), count=count).astype(bool)


def _packed(group: Entrants, is_live: bool) -> PackedDecisions:
    decisions, challenge = group.decisions, group.last_bar or LastBarCalls({}, {})
    first, last = decisions.dates[[0, -1]]
    return PackedDecisions(
        asset=group.asset,
        span=decisions.span,
        first=first.item(),
        last=last.item(),
        dates=_pack(np.isin(np.arange(first, last + 1), decisions.dates)),
        actual=_pack(decisions.actual),
        moved=None if decisions.moved is None else _pack(decisions.moved),
        calls={name: _pack(calls) for name, calls in decisions.calls.items()},
        last_bar_rules={name: _pack(calls) for name, calls in challenge.rules.items()},
        without_last_bar={name: _pack(calls) for name, calls in challenge.withheld.items()},
        is_live=is_live,
    )


def _unpacked(packed: PackedDecisions) -> Entrants:
    every_day = np.arange(np.datetime64(packed.first), np.datetime64(packed.last) + 1)
    dates = every_day[_unpack(packed.dates, len(every_day))]
    if not len(dates) or packed.span < 1:
        raise ValueError(f"{packed.asset} has no decision")

    def unpack_all(texts: dict[str, str]) -> dict[str, Bools]:
        return {name: _unpack(text, len(dates)) for name, text in texts.items()}

    moved = None if packed.moved is None else _unpack(packed.moved, len(dates))
    actual = _unpack(packed.actual, len(dates))
    challenge = LastBarCalls(unpack_all(packed.last_bar_rules), unpack_all(packed.without_last_bar))
    return Entrants(
        packed.asset,
        Decisions(dates, actual, unpack_all(packed.calls), packed.span, moved),
        last_bar=challenge if challenge.rules else None,
    )


def pack_decisions(groups: Iterable[Entrants], live: Iterable[Entrants] = ()) -> bytes:
    """The content of the file."""
    lines = [_packed(group, is_live=False) for group in groups]
    lines += [_packed(group, is_live=True) for group in live]
    return b"".join(line.model_dump_json().encode() + b"\n" for line in lines)


def unpack_decisions(content: bytes, *, live: bool = False) -> list[Entrants]:
    """The groups in the file, or its `live` records. Their flags and statements are left out."""
    try:
        lines = map(PackedDecisions.model_validate_json, content.splitlines())
        return [_unpacked(line) for line in lines if line.is_live == live]
    except ValidationError as error:
        raise DamagedRun(f"{DECISIONS_FILE} is damaged: {error.errors()[0]['msg']}.") from error
    except (ValueError, zlib.error) as error:
        raise DamagedRun(f"{DECISIONS_FILE} is damaged: {error}.") from error
