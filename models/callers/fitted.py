"""Who makes calls. Whatever follows the `Caller` protocol is scored and judged like any model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from updown.data.arrays import Bools, Floats, Rows
from updown.data.examples import Examples
from updown.data.identity import Identity
from updown.models.calendar import Block
from updown.models.families.family import Family, Settings, candidate_name
from updown.models.fitting import SCORE_DECIMALS
from updown.models.score_table import ScoreTable


@dataclass(frozen=True)
class Workings:
    """What a caller may use: the examples, the test `stretches` to call, and the families' fits."""

    examples: Examples
    stretches: Sequence[Block]
    table: ScoreTable

    @property
    def rows(self) -> Rows:
        """The example rows of all the stretches."""
        return np.concatenate([stretch.rows for stretch in self.stretches])


@dataclass(frozen=True)
class Calls:
    """One caller's score and call on each of some example `rows`."""

    rows: Rows
    scores: Floats
    up: Bools


def calls_from_shares(rows: Rows, shares: Floats) -> Calls:
    """The calls that go with shares or probabilities: one half or more is up."""
    shares = shares.round(SCORE_DECIMALS)
    return Calls(rows, shares, shares >= 0.5)


class Caller(Protocol):
    """Anything that calls up or down."""

    @property
    def name(self) -> str:
        """What it is called in a saved run."""

    @property
    def identity(self) -> Identity:
        """What tells it from another caller in the ledger."""

    def calls(self, workings: Workings) -> Calls:
        """Its calls, each made from what was known on its date."""


class Baseline:
    """Always calls the direction that was more common in the training rows. A tie is up."""

    name = "baseline"

    @property
    def identity(self) -> Identity:
        """It has no settings."""
        return {}

    def calls(self, workings: Workings) -> Calls:
        """The share of ups among each stretch's training rows."""
        label = workings.examples.label
        shares = [
            np.full(len(stretch.rows), label[stretch.window.rows].mean())
            for stretch in workings.stretches
        ]
        return calls_from_shares(workings.rows, np.concatenate(shares))


def grid_identity(candidates: Settings) -> Identity:
    """Each setting of a grid with its distinct values, in tie order.

    >>> grid_identity([{"C": 1.0, "kernel": "rbf"}, {"C": 10.0, "kernel": "rbf"}])
    {'C': '1, 10', 'kernel': 'rbf'}
    """
    values: dict[str, list[str]] = {}
    for candidate in candidates:
        for key, value in candidate.items():
            values.setdefault(key, []).append(candidate_name({key: value}).partition("=")[2])
    return {key: ", ".join(dict.fromkeys(texts)) for key, texts in values.items()}


@dataclass(frozen=True)
class ChosenCandidate:
    """In each stretch, the family's candidate that did best on the rows just before."""

    family: Family

    @property
    def name(self) -> str:
        """The family's name."""
        return self.family.name

    @property
    def identity(self) -> Identity:
        """The grid, and the code that fits it."""
        code = self.family.code or self.family.name
        return grid_identity(self.family.candidates) | {"code": code}

    def calls(self, workings: Workings) -> Calls:
        """The chosen candidates' entries in the score table."""
        column, label = workings.table.families[self.name], workings.examples.label
        chosen = np.concatenate(
            [
                np.full(len(stretch.rows), column.chosen(label, stretch))
                for stretch in workings.stretches
            ]
        )
        rows = workings.rows
        return Calls(rows, column.scores[chosen, rows], column.calls[chosen, rows])
