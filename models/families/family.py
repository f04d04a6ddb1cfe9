"""What every model family provides."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from updown.data.arrays import Bools, Floats

SEED = 0
Settings = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Scores:
    """One candidate's scores. Up is a margin above 0, or else a share of at least 0.5.

    `caveat` is the code of a flag to raise about this fit.
    """

    values: Floats
    is_margin: bool = False
    caveat: str | None = None


# (training features, training labels of both classes, rows to score, settings) -> one per setting.
# A row's score must not depend on which other rows are scored with it.
Scorer = Callable[[Floats, Bools, Floats, Settings], list[Scores]]


@dataclass(frozen=True)
class Parameter:
    """One key of a built-in family's grid, with the values that are tried by default.

    A study may give other values of the same type: any of `choices` for a word, and otherwise a
    number above 0 and at most `most`.
    """

    default: Sequence[int] | Sequence[float] | Sequence[str]
    most: float = 1_000_000
    choices: Sequence[str] = ()


@dataclass(frozen=True)
class BuiltInFamily:
    """All that declares a family that comes with updown.

    `shares_threads` says that its time goes on compiled code that lets other threads run.
    Settings that differ in the key `splits_on` share no work, so idle workers may divide them.
    A family that `is_shared` is fitted once on every asset's rows.
    """

    name: str
    scorer: Scorer
    grid: Mapping[str, Parameter]
    shares_threads: bool = False
    splits_on: str | None = None
    is_shared: bool = False


@dataclass(frozen=True)
class Family:
    """A family as one study uses it. `candidates` are in tie order.

    `code` and `fingerprint` are empty unless the scorer is the quant's own. `code` identifies it
    in the ledger and survives an upgrade of its library. `fingerprint`, for the cache, does not.
    `effect` survives a change to its comments or layout too.
    """

    name: str
    scorer: Scorer
    candidates: tuple[dict[str, Any], ...]
    code: str = ""
    fingerprint: str = ""
    effect: str = ""


def expand(grid: Mapping[str, Sequence[Any]]) -> tuple[dict[str, Any], ...]:
    """The distinct settings of a grid, the last key varying fastest.

    >>> expand({"C": [1], "gamma": [1, 2], "kernel": ["linear", "rbf"]})[:2]
    ({'C': 1, 'kernel': 'linear'}, {'C': 1, 'gamma': 1, 'kernel': 'rbf'})
    """
    distinct: dict[str, dict[str, Any]] = {}
    for values in product(*grid.values()):
        setting = dict(zip(grid, values, strict=True))
        if setting.get("kernel") == "linear":
            setting.pop("gamma", None)
        distinct.setdefault(repr(setting), setting)
    return tuple(distinct.values())


def candidate_name(setting: Mapping[str, Any]) -> str:
    """A candidate's settings, as tables and charts name it.

    >>> candidate_name({"C": 10.0, "kernel": "rbf"})
    'C=10, kernel=rbf'
    """
    shown = {key: f"{v:.12g}" if isinstance(v, float) else v for key, v in setting.items()}
    return ", ".join(f"{key}={value}" for key, value in shown.items()) or "default"


def in_chunks(query: Floats, train_rows: int) -> Iterator[Floats]:
    """Pieces of `query` whose distances to the training rows take at most 32 MB."""
    step = max(1, 4_000_000 // train_rows)
    return (query[start : start + step] for start in range(0, len(query), step))
