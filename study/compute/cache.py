"""Fits kept by a hash of all that determines them. The folder can be deleted at any time."""

import hashlib
import io
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from updown.models.fitting import Fitted, Scaler, Task
from updown.study.compute.versions import fitting_versions
from updown.study.store.hashing import value_hash

_DIGEST_BYTES = 32


def task_key(task: Task) -> str:
    """A hash of all that decides a task's result."""
    family, own = task.family, task.alone()
    settings = [
        fitting_versions(),
        family.fingerprint or family.name,
        repr(family.candidates),
        repr(task.preparation),
        [own.x.shape, len(own.train), task.with_training_error],
    ]
    return hashlib.sha256(
        value_hash(settings).encode() + own.x.tobytes() + own.label.tobytes()
    ).hexdigest()


def _seal(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()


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
        body = io.BytesIO(content[_DIGEST_BYTES:])
        scores, calls, training, centre, spread, kept, caveats = (np.load(body) for _ in range(7))
        return Fitted(
            scores, calls, training, Scaler(centre, spread, kept), tuple(caveats.tolist())
        )

    def put(self, key: str, fitted: Fitted) -> None:
        """Save an entry, sealed so that any later damage shows."""
        body, scaler = io.BytesIO(), fitted.scaler
        arrays = (fitted.scores, fitted.calls, fitted.training_errors)
        for array in (*arrays, scaler.centre, scaler.spread, scaler.kept):
            np.save(body, array)
        np.save(body, np.array(fitted.caveats, dtype=str))
        self.path(key).parent.mkdir(parents=True, exist_ok=True)
        self.path(key).write_bytes(_seal(key, body.getvalue()) + body.getvalue())
