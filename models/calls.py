"""One stretch's calls, as the future audit asks for them."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import cast

from updown.data.arrays import Floats
from updown.data.examples import Examples
from updown.models.calendar import Block
from updown.models.callers import Workings
from updown.models.evaluation import callers_of
from updown.models.fitting import Preparation
from updown.models.score_table import Method, ScoreTable


@dataclass(frozen=True)
class StretchScores:
    """Every model's scores on one stretch."""

    scores: dict[str, Floats]


def call_stretch(
    table: ScoreTable, label: Floats, stretch: Block, ensembles: tuple[str, ...]
) -> StretchScores:
    """Every model's scores on one stretch."""
    method = Method(tuple(c.family for c in table.families.values()), ensembles, Preparation())
    workings = Workings(cast(Examples, SimpleNamespace(label=label)), [stretch], table)
    return StretchScores({c.name: c.calls(workings).scores for c in callers_of(method)})
