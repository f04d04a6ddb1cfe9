"""The rigour ladder: the same data and families, scored in the ways that people go wrong.

It shows a reviewer where a high published accuracy can come from. It never reaches a verdict.
"""

from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Floats, Rows
from updown.data.assets import Asset
from updown.data.examples import Examples
from updown.data.price_features import filled, ratio
from updown.models.calendar import training_window
from updown.models.fitting import Preparation, Runner, Task, fit_scaler
from updown.models.results import Rung
from updown.models.score_table import Method

TEST_SHARE = 0.3
SHUFFLE_SEED = 42
FOLDS = 3
MIN_ROWS = 40
Split = tuple[Rows, Rows]


@dataclass(frozen=True)
class Scheme:
    """Choose each family's candidate on `folds`, or on the test itself if there are none."""

    code: str
    x: Floats
    preparation: Preparation
    split: Split
    folds: list[Split]
    valid: bool = False


def _plain_folds(rows: Rows) -> list[Split]:
    return [(np.setdiff1d(rows, part), part) for part in np.array_split(rows, FOLDS)]


def _before(examples: Examples, rows: Rows, test: Rows) -> Split:
    known = training_window(examples, test[0], 0, len(examples.dates)).rows
    return np.intersect1d(known, rows), test


def same_day_move(examples: Examples, asset: Asset) -> Floats | None:
    """The open-to-close change of the first bar being called; without opens, its return."""
    if "close" not in asset.prices:
        return None
    bars = filled(asset.prices)
    following = np.append(ratio(bars.close - bars.open, bars.open)[1:], 0.0)
    return following[len(following) - len(examples.dates) :]


def schemes(examples: Examples, same_day: Floats | None, method: Method, cap: int) -> list[Scheme]:
    """Over the latest `cap` rows with a known outcome. Empty if they are too few to split."""
    x, inside = examples.x, method.preparation
    rows = np.flatnonzero(~np.isnan(examples.label))[-cap:]
    if len(rows) < MIN_ROWS:
        return []
    held = int(np.ceil(TEST_SHARE * len(rows)))
    early, late = rows[:-held], rows[-held:]
    locked = _before(examples, rows, late)
    parts = np.array_split(locked[0], FOLDS + 1)[1:]
    ordered = [_before(examples, rows, part) for part in parts if len(part)]
    ordered = [fold for fold in ordered if len(fold[0])]
    if not ordered:
        return []
    # The legacy generator, since the split that gets published is scikit-learn's with seed 42.
    shuffled = np.random.RandomState(SHUFFLE_SEED).permutation(rows)
    prepared = fit_scaler(x[rows], examples.label[rows] == 1, inside).apply(x)
    held_out = (shuffled[held:], shuffled[:held])
    found = [
        Scheme("level-4", x, inside, (rows, rows), []),
        Scheme("level-3", x, inside, (early, late), []),
        Scheme("level-2", prepared, Preparation("none"), (early, late), _plain_folds(early)),
        Scheme("level-1", x, inside, locked, ordered, valid=True),
        Scheme("shuffled", x, inside, held_out, _plain_folds(held_out[0])),
    ]
    if same_day is not None:
        found.append(Scheme("same-day", np.column_stack([x, same_day]), inside, locked, ordered))
    return found


def climb(label: Floats, scheme: Scheme, method: Method, run: Runner) -> Rung:
    """Score every family in the way that the scheme says."""
    splits = [scheme.split, *scheme.folds]
    tasks = [
        Task(family, scheme.preparation, scheme.x, label, train, query)
        for family in method.families
        for train, query in splits
    ]
    errors = [
        (fitted.calls != label[task.query]).sum(axis=1)
        for task, fitted in zip(tasks, run(tasks), strict=True)
    ]
    train, test = scheme.split
    accuracy = {}
    for number, family in enumerate(method.families):
        on_test, *on_folds = errors[number * len(splits) : (number + 1) * len(splits)]
        best = np.sum(on_folds or [on_test], axis=0).argmin()
        accuracy[family.name] = 1 - float(on_test[best]) / len(test)
    majority = float((label[test] == (label[train].mean() >= 0.5)).mean())
    return Rung(scheme.code, scheme.valid, len(test), majority, accuracy)
