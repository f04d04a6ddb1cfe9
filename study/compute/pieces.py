"""One task as several, for when there are too few tasks to keep the workers busy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from updown.models.families import BUILT_IN
from updown.models.fitting import Fitted, Task


@dataclass(frozen=True)
class Pieces:
    """Tasks that cover one grid. `numbers` gives their candidates' places in it, in their order."""

    tasks: list[Task]
    numbers: list[int]

    def join(self, results: Sequence[Fitted]) -> Fitted:
        """What the whole task would have given, from the results of `tasks`."""
        order = np.argsort(self.numbers)
        errors = np.concatenate([each.training_errors for each in results])
        return Fitted(
            np.vstack([each.scores for each in results])[order],
            np.vstack([each.calls for each in results])[order],
            errors[order] if len(errors) else errors,
            results[0].scaler,
            tuple(sorted({caveat for each in results for caveat in each.caveats})),
        )


def split(task: Task) -> Pieces:
    """One piece for each value of the key that the task's family splits on, if it has one."""
    family = task.family
    key = BUILT_IN[family.name].splits_on if family.name in BUILT_IN else None
    groups: dict[object, list[int]] = {}
    for number, candidate in enumerate(family.candidates):
        groups.setdefault(candidate[key] if key else None, []).append(number)
    grids = [tuple(family.candidates[number] for number in group) for group in groups.values()]
    return Pieces(
        [replace(task, family=replace(family, candidates=grid)) for grid in grids],
        [number for group in groups.values() for number in group],
    )
