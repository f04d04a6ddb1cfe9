"""SHA-256 of files, tables and plain values."""

import hashlib
import json
from pathlib import Path

import pandas as pd


def file_hash(path: Path) -> str:
    """The SHA-256 of a file's content, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def bytes_hash(content: bytes) -> str:
    """The SHA-256 of some bytes, in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


def frame_hash(frame: pd.DataFrame) -> str:
    """A hash of a table's names, index and values. Another release of pandas may give another."""
    rows = pd.util.hash_pandas_object(frame).to_numpy()
    return value_hash([list(frame.columns), bytes_hash(rows.tobytes())])


def value_hash(value: object) -> str:
    """The SHA-256 of a JSON-like value, whatever the order of its keys."""
    return bytes_hash(json.dumps(value, sort_keys=True, default=str).encode())
