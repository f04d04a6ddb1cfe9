"""One unit of work: a family's grid, fitted on one window. It runs anywhere and is cached."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from updown.data.arrays import Bools, Floats, Rows
from updown.models.conditions import one_thread
from updown.models.families.family import Family, Scores

SCORE_DECIMALS = 10


@dataclass(frozen=True)
class Preparation:
    """`scale` is "standard", "minmax" or "none". `keep` features are chosen by the F test."""

    scale: str = "standard"
    keep: int | None = None


@dataclass(frozen=True)
class Scaler:
    """How one fit shifted and scaled each feature, and the numbers of the features it kept."""

    centre: Floats
    spread: Floats
    kept: Rows

    def apply(self, x: Floats) -> Floats:
        """The rows as the model sees them."""
        return np.ascontiguousarray(((x - self.centre) / self.spread)[:, self.kept])


@dataclass(frozen=True)
class Task:
    """Train on rows `train` of `x` and `label`, and score rows `query`.

    `x` and `label` may be a whole asset's, shared by its tasks; `alone` cuts them down for travel.
    """

    family: Family
    preparation: Preparation
    x: Floats
    label: Floats
    train: Rows
    query: Rows
    with_training_error: bool = False

    @property
    def rows_id(self) -> tuple[int, ...]:
        """The same for tasks that hold the very same arrays, as all those of one block do."""
        return id(self.x), id(self.label), id(self.train), id(self.query)

    def alone(self) -> "Task":
        """The same task holding only its own rows, and no label of a row that it scores."""
        rows = np.arange(len(self.train) + len(self.query))
        return Task(
            self.family,
            self.preparation,
            self.x[np.concatenate([self.train, self.query])],
            self.label[self.train],
            rows[: len(self.train)],
            rows[len(self.train) :],
            self.with_training_error,
        )


@dataclass(frozen=True)
class Fitted:
    """`scores` and `calls` are candidate by scored row. `caveats` holds flag codes."""

    scores: Floats
    calls: Bools
    training_errors: Floats
    scaler: Scaler
    caveats: tuple[str, ...]


def each_alone(tasks: Sequence[Task]) -> list[Task]:
    """The tasks cut down for travel. Those on the same rows share one copy, which is sent once."""
    copies: dict[tuple[int, ...], Task] = {}
    travellers = []
    for task in tasks:
        if task.rows_id not in copies:
            copies[task.rows_id] = task.alone()
        own = copies[task.rows_id]
        travellers.append(replace(task, x=own.x, label=own.label, train=own.train, query=own.query))
    return travellers


Runner = Callable[[Sequence[Task]], list[Fitted]]


def standardiser(x: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, with 1 for a column that does not vary."""
    centre = x.mean(axis=0)
    return centre, usable_spread(centre, x.std(axis=0))


def usable_spread(centre: Floats, spread: Floats) -> Floats:
    """A column that is constant but for rounding must not be blown up into a signal."""
    return np.where(spread <= 1e-12 * np.maximum(np.abs(centre), 1e-3), 1.0, spread)


def fit_scaler(x: Floats, y: Bools, preparation: Preparation) -> Scaler:
    """Learn the scaling, and choose the features, from the training rows alone."""
    width = x.shape[1]
    kept = np.arange(width)
    centre, spread = standardiser(x)
    if preparation.keep is not None and preparation.keep < width:
        # With two classes, the F statistic ranks features as their correlation with the label does.
        strength = np.abs(((x - centre) / spread).T @ (y - y.mean()))
        kept = np.sort(np.argsort(-strength, kind="stable")[: preparation.keep])
    if preparation.scale == "minmax":
        centre = x.min(axis=0)
        spread = usable_spread(centre, np.ptp(x, axis=0))
    elif preparation.scale == "none":
        centre, spread = np.zeros(width), np.ones(width)
    return Scaler(centre, spread, kept)


@one_thread()
def run_task(task: Task) -> Fitted:
    """Scale the task's rows, fit each of its candidates, and score its rows."""
    x, y = task.x[task.train], task.label[task.train] == 1
    scaler = fit_scaler(x, y, task.preparation)
    x, query = scaler.apply(x), scaler.apply(task.x[task.query])
    if task.with_training_error:
        query = np.vstack([query, x])
    if y.all() or not y.any():
        # 1 or 0 makes the right call whether it is read as a margin or as a share.
        only = Scores(np.full(len(query), float(y[0])), caveat="one-class")
        found = [only] * len(task.family.candidates)
    else:
        found = task.family.scorer(x, y, query, task.family.candidates)
    scores = np.array([each.values for each in found]).round(SCORE_DECIMALS) + 0.0
    is_margin = np.array([[each.is_margin] for each in found])
    calls = np.where(is_margin, scores > 0, scores >= 0.5)
    rows = len(task.query)
    return Fitted(
        scores[:, :rows].copy(),
        calls[:, :rows].copy(),
        (calls[:, rows:] != y).mean(axis=1) if task.with_training_error else np.empty(0),
        scaler,
        tuple(sorted({each.caveat for each in found if each.caveat})),
    )


def run_here(tasks: Sequence[Task]) -> list[Fitted]:
    """The plainest runner: this thread, no cache."""
    return [run_task(task) for task in tasks]
