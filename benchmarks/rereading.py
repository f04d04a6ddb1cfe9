"""A daily caller who is read again every month: when an edge fades, and when luck wins."""

import numpy as np

from benchmarks.information import MONTH, bare_group
from benchmarks.simulation import Case, Events, FirstQuestion
from updown.data.arrays import Floats
from updown.models.scoring.contest import CallerGroup, contest_of
from updown.models.scoring.recency import later_half, recent

Generator = np.random.Generator
BEFORE_READING = 1_500


def _readings(group: CallerGroup, first: int) -> list[CallerGroup]:
    position = np.arange(len(group.decisions.dates))
    return [group.part(position < end) for end in range(first + MONTH, len(position) + 1, MONTH)]


def _caller(accuracy: Floats, generator: Generator) -> CallerGroup:
    up = generator.random(len(accuracy)) < 0.5
    return bare_group(up, np.where(up == (generator.random(len(up)) < accuracy), 1.0, -1.0))


def collapse(generator: Generator) -> Events:
    """A fall from 64% to 42%, and whether one of the next six readings is `faded`."""
    group = _caller(np.repeat([0.64, 0.42], [BEFORE_READING, 6 * MONTH]), generator)
    contests = [contest_of(each, "caller") for each in _readings(group, BEFORE_READING)]
    return {"Share of runs": any(not recent(contest).holds for contest in contests)}


def steady(generator: Generator) -> Events:
    """A 58% caller who has won, and whether a sharp fall is ever seen in five more years."""
    while True:
        group = _caller(np.full(BEFORE_READING + 60 * MONTH, 0.58), generator)
        won, *later = _readings(group, BEFORE_READING - MONTH)
        if FirstQuestion(1).winners([won]):
            break
    contests = [contest_of(each, "caller") for each in later]
    return {"Share of runs": any(recent(each) != later_half(each) for each in contests)}


def as_good_as_always_up(generator: Generator) -> Events:
    """It calls down on the dates that are a toss-up, and whether it wins at any of 60 readings."""
    is_toss_up = generator.random(60 * MONTH) < 0.5
    up = generator.random(len(is_toss_up)) < np.where(is_toss_up, 0.5, 0.9)
    readings = _readings(bare_group(up, np.where(is_toss_up, -1.0, 1.0)), 0)
    return {"Share of runs": any(FirstQuestion(1).winners([each]) for each in readings)}


CASES = [
    Case("A fall from 64% to 42% is `faded` within six months", collapse, 500),
    Case("A steady 58% winner shows a sharp fall within five years", steady, 500),
    Case(
        "A caller exactly as good as “always up” wins within five years", as_good_as_always_up, 500
    ),
]
