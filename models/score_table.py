"""The score table: each candidate fitted once per block, and scored on that block alone.

Choosing from its earlier blocks equals nested time-ordered cross-validation.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from updown.data.arrays import Bools, Floats, Rows
from updown.data.examples import Examples
from updown.models.calendar import Block, Calendar
from updown.models.families.family import Family
from updown.models.fitting import Fitted, Preparation, Runner, Task

# By family and then by test stretch, the number of the candidate that makes the calls.
Choices = Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class Method:
    """The models of a study. Those fitted `across_assets` are in no ensemble.

    They are the shared ridge, if it is used, and the `shared_families`.
    """

    families: tuple[Family, ...]
    ensembles: tuple[str, ...]
    preparation: Preparation
    across_assets: tuple[str, ...] = ()
    shared_families: tuple[Family, ...] = ()

    @property
    def all_families(self) -> tuple[Family, ...]:
        """Those that are fitted on one asset, and then those that are fitted on all."""
        return (*self.families, *self.shared_families)

    @property
    def models(self) -> list[str]:
        """Their names, in the order in which they are shown."""
        return [*(family.name for family in self.families), *self.ensembles, *self.across_assets]


@dataclass(frozen=True)
class FamilyScores:
    """`scores` and `calls` are candidate by example row. `fits` follows `ScoreTable.stretches`.

    Where an earlier evaluation's choices are `kept`, only those candidates have been fitted.
    """

    family: Family
    scores: Floats
    calls: Bools
    fits: list[Fitted]
    kept: Mapping[str, int] = field(default_factory=dict)

    def errors(self, label: Floats, rows: Rows) -> Rows:
        """Each candidate's number of wrong calls on `rows`."""
        return np.asarray((self.calls[:, rows] != label[rows]).sum(axis=1))

    def best(self, label: Floats, rows: Rows) -> int:
        """The candidate with the fewest errors on `rows`. A tie goes to the first in the grid."""
        return int(self.errors(label, rows).argmin())

    def chosen(self, label: Floats, stretch: Block) -> int:
        """The candidate that makes a stretch's calls."""
        return self.kept[stretch.name] if self.kept else self.best(label, stretch.selection)


@dataclass(frozen=True)
class ScoreTable:
    """Every family's scores. A stretch is the rows that one fit calls."""

    stretches: list[Block]
    families: dict[str, FamilyScores]

    @property
    def test_stretches(self) -> list[Block]:
        """The stretches whose calls are judged."""
        return [stretch for stretch in self.stretches if stretch.role == "test"]


def stretches_of(blocks: Sequence[Block]) -> list[Block]:
    """One block for each fit: the blocks that share a frozen model's window are joined."""
    groups = [list(group) for _, group in groupby(blocks, key=lambda block: block.window)]
    return [
        replace(first, rows=np.concatenate([b.rows for b in (first, *more)])) if more else first
        for first, *more in groups
    ]


def task_for(examples: Examples, stretch: Block, family: Family, preparation: Preparation) -> Task:
    """The work of fitting one family for one stretch."""
    return Task(
        family,
        preparation,
        examples.x,
        examples.label,
        stretch.window.rows,
        stretch.rows,
        with_training_error=stretch.role == "validation",
    )


def only(family: Family, candidate: int) -> Family:
    """The family with a grid of that one candidate."""
    return replace(family, candidates=(family.candidates[candidate],))


def _kept_fits(
    stretches: Sequence[Block], kept: Mapping[str, int], with_past: bool
) -> list[tuple[Block, int]]:
    """Each test stretch's candidate on that stretch and, `with_past`, on those that chose it."""
    needed: dict[tuple[Block, int], None] = {}
    for test in (each for each in stretches if each.name in kept):
        since = test.selects_from if with_past else test.rows[0]
        for stretch in (each for each in stretches if since <= each.rows[0] <= test.rows[0]):
            needed[stretch, kept[test.name]] = None
    return list(needed)


def fill_table(
    examples: Examples,
    blocks: Sequence[Block],
    calendar: Calendar,
    method: Method,
    run: Runner,
    kept: Choices | None = None,
) -> ScoreTable:
    """Fit and score every candidate, or only those `kept`. A frozen test gets the chosen ones."""
    stretches = stretches_of(blocks)
    columns = {}
    for family in method.families:
        shape = (len(family.candidates), len(examples.dates))
        columns[family.name] = FamilyScores(
            family,
            np.full(shape, np.nan),
            np.zeros(shape, dtype=bool),
            [],
            kept[family.name] if kept else {},
        )

    def fill(work: list[tuple[Block, Family, int]]) -> None:
        tasks = [task_for(examples, at, family, method.preparation) for at, family, _ in work]
        for (stretch, family, first), fitted in zip(work, run(tasks), strict=True):
            column, candidates = columns[family.name], slice(first, first + len(family.candidates))
            column.scores[candidates, stretch.rows] = fitted.scores
            column.calls[candidates, stretch.rows] = fitted.calls
            column.fits.append(fitted)

    if kept:
        with_past = "stack" in method.ensembles
        fill(
            [
                (stretch, only(family, number), number)
                for family in method.families
                for stretch, number in _kept_fits(stretches, kept[family.name], with_past)
            ]
        )
        return ScoreTable(stretches, columns)
    whole_grid = stretches[:1] if calendar.frozen else stretches
    fill([(stretch, family, 0) for stretch in whole_grid for family in method.families])
    for stretch in stretches[len(whole_grid) :]:
        winners = [(c.family, c.best(examples.label, stretch.selection)) for c in columns.values()]
        fill([(stretch, only(family, winner), winner) for family, winner in winners])
    return ScoreTable(stretches, columns)
