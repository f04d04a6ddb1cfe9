"""Fits kept by a hash of all that determines them. The folder can be deleted at any time."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from updown.models.fitting import Fitted, Scaler, Task
from updown.study.compute.versions import fitting_versions
from updown.study.hashing import bytes_hash, value_hash

_DIGEST_BYTES = 32
# Part of the seal, so that an entry in any other layout counts as missing.
_LAYOUT = b"json and arrays"


def _rows_hash(task: Task) -> str:
    own = task.alone()
    sizes = f"{own.x.shape} {len(own.train)}"
    return bytes_hash(sizes.encode() + own.x.tobytes() + own.label.tobytes())


def task_keys(tasks: Sequence[Task]) -> list[str]:
    """For each task, a hash of all that decides its result."""
    with_distinct_rows = {task.rows_id: task for task in tasks}
    rows = {rows_id: _rows_hash(task) for rows_id, task in with_distinct_rows.items()}
    return [
        value_hash(
            [
                fitting_versions(),
                task.family.fingerprint or task.family.name,
                repr(task.family.candidates),
                repr(task.preparation),
                task.with_training_error,
                rows[task.rows_id],
            ]
        )
        for task in tasks
    ]


def _seal(key: str, body: bytes) -> bytes:
    return hashlib.sha256(_LAYOUT + key.encode() + body).digest()


def _packed(fitted: Fitted) -> bytes:
    """A line of JSON, then the arrays' bytes. numpy's own format takes several times as long."""
    scaler = fitted.scaler
    arrays = [fitted.scores, fitted.calls, fitted.training_errors]
    arrays += [scaler.centre, scaler.spread, scaler.kept]
    head = json.dumps([fitted.caveats, [(array.dtype.str, array.shape) for array in arrays]])
    return b"".join([head.encode(), b"\n", *(array.tobytes() for array in arrays)])


def _unpacked(body: bytes) -> Fitted:
    head, _, values = body.partition(b"\n")
    caveats, layouts = json.loads(head)
    arrays, start = [], 0
    for kind, shape in layouts:
        arrays.append(np.frombuffer(values, kind, math.prod(shape), start).reshape(shape).copy())
        start += arrays[-1].nbytes
    scores, calls, training_errors, centre, spread, kept = arrays
    return Fitted(scores, calls, training_errors, Scaler(centre, spread, kept), tuple(caveats))


@dataclass(frozen=True)
class Cache:
    """A folder of entries. `used` gathers the keys that were asked for or added."""

    folder: Path
    used: set[str] = field(default_factory=set)

    def path(self, key: str) -> Path:
        """Where the entry for a key in hexadecimal is kept. From now on it counts as used."""
        self.used.add(key)
        return self.folder / key[:2] / key

    def get(self, key: str) -> Fitted | None:
        """None for an entry that is missing, cut short or altered."""
        try:
            content = self.path(key).read_bytes()
        except OSError:
            return None
        if content[:_DIGEST_BYTES] != _seal(key, content[_DIGEST_BYTES:]):
            return None
        return _unpacked(content[_DIGEST_BYTES:])

    def put(self, key: str, fitted: Fitted) -> None:
        """Save an entry, sealed so that any later damage shows."""
        path, body = self.path(key), _packed(fitted)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_seal(key, body) + body)
