"""The future audit: rewrite all that was unknown on a date, and see that nothing earlier moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from updown.data.arrays import Floats
from updown.data.assets import Asset, OutsideSeries
from updown.data.causality import differs, tolerance
from updown.data.errors import CheckFailed
from updown.data.examples import Examples, build_examples
from updown.models.calendar import Block, made_again
from updown.models.callers.fitted import Workings
from updown.models.evaluation import Evaluation
from updown.models.fitting import Runner, Task
from updown.models.results import Check, Figures
from updown.models.score_table import ScoreTable, only, task_for

PROBES = 3
SEED = 1


@dataclass(frozen=True)
class Probe:
    """`stretch` numbers the fit that makes the call on the cutoff, which is example `row`."""

    stretch: int
    row: int


def _shaken(values: Floats, generator: np.random.Generator) -> Floats:
    return values * generator.uniform(1.5, 3, values.shape) + generator.uniform(1, 2, values.shape)


def _probes(evaluation: Evaluation, after: date | None) -> list[Probe]:
    """Cutoffs alternate between a fit's first decision, where the purge matters, and mid-way."""
    dates, last = evaluation.examples.dates, len(evaluation.examples.dates) - 1
    due = [
        (number, stretch.rows[stretch.rows < last])
        for number, stretch in enumerate(evaluation.table.stretches)
        if stretch.role == "test"
        and stretch.rows[0] < last
        and (after is None or dates[stretch.rows[-1]] >= np.datetime64(after))
    ]
    if not due:
        return _probes(evaluation, None) if after else []
    picks = np.linspace(0, len(due) - 1, min(PROBES, len(due) + 1)).round().astype(int)
    probes = [
        Probe(due[pick][0], int(due[pick][1][len(due[pick][1]) // 2 if turn % 2 else 0]))
        for turn, pick in enumerate(picks)
    ]
    return list(dict.fromkeys(probes))


def _require(is_same: bool, what: str, cutoff: np.datetime64) -> None:
    if not is_same:
        raise CheckFailed(
            f"Future audit: rewriting what was unknown on {cutoff} changed {what}. "
            "No report was made."
        )


def _took_effect(before: Examples, after: Examples) -> bool:
    return not np.array_equal(before.x, after.x) or not np.array_equal(
        before.label, after.label, equal_nan=True
    )


def check_examples(before: Examples, after: Examples, row: int) -> None:
    """Raise CheckFailed unless all that was known on this row's date is the same in both."""
    cutoff = before.dates[row]
    _require(np.array_equal(before.dates, after.dates), "which dates have examples", cutoff)
    _require(before.x.shape == after.x.shape, "which features there are", cutoff)
    earlier = slice(row + 1)
    if not np.array_equal(before.x[earlier], after.x[earlier]):
        is_moved = differs(before.x[earlier], after.x[earlier], tolerance(before.x))
        for column, moved in zip(before.columns, is_moved.T, strict=True):
            what = f"the feature {column.name} on {before.dates[moved.argmax()]}"
            _require(not moved.any(), what, cutoff)
    moved = differs(before.last_move[earlier], after.last_move[earlier], np.zeros(1))
    _require(not moved.any(), f"the last move before {before.dates[moved.argmax()]}", cutoff)
    moved = before.known_by(cutoff) & (before.label != after.label)
    _require(not moved.any(), f"the known outcome of {before.dates[moved.argmax()]}", cutoff)


def _check_choice(evaluation: Evaluation, rebuilt: Examples, stretch: Block, row: int) -> None:
    """The baseline, the choice of candidates and the ensembles, with later scores upset too."""
    families = {}
    for name, column in evaluation.table.families.items():
        later = np.arange(column.scores.shape[1]) > row
        scores = np.where(later, 7 - 3 * column.scores, column.scores)
        families[name] = replace(column, scores=scores, calls=column.calls ^ later)
    table = ScoreTable(evaluation.table.stretches, families)
    workings, earlier = Workings(rebuilt, [stretch], table), stretch.rows <= row
    for caller in evaluation.callers:
        model, scores = caller.name, caller.calls(workings).scores
        saved = evaluation.scores[model][stretch.rows[earlier] - evaluation.rows[0]]
        is_same = np.allclose(scores[earlier], saved, rtol=0, atol=1e-9)
        _require(is_same, f"an earlier score of {model}", rebuilt.dates[row])


def audit_future(
    evaluation: Evaluation,
    asset: Asset,
    series: Sequence[OutsideSeries],
    run_uncached: Runner,
    after: date | None = None,
) -> Check:
    """Raise CheckFailed at the first difference. Blocks that end before `after` are left out.

    The asset, the series and the benchmark are all rewritten, and own functions are run again.
    """
    examples, table = evaluation.examples, evaluation.table
    shake = partial(_shaken, generator=np.random.default_rng(SEED))
    refits: list[tuple[Probe, str, int, Task]] = []
    cutoffs: set[str] = set()
    for probe in _probes(evaluation, after):
        cutoff, used = examples.dates[probe.row], table.stretches[probe.stretch]
        stamp = pd.Timestamp(cutoff)
        rebuilt = build_examples(
            asset.rewritten_after(stamp, shake),
            [each.rewritten_after(stamp, shake) for each in series],
            examples.recipe.rewritten_after(stamp, shake),
        )
        if not _took_effect(examples, rebuilt):
            continue
        cutoffs.add(str(cutoff))
        check_examples(examples, rebuilt, probe.row)
        # Those rows are now known to differ by rounding at most, which a fit could magnify.
        rebuilt.x[: probe.row + 1] = examples.x[: probe.row + 1]
        stretch = made_again(used, rebuilt, evaluation.calendar)
        is_same = np.array_equal(stretch.window.rows, used.window.rows)
        _require(is_same, f"the training dates of block {used.name}", cutoff)
        _check_choice(evaluation, rebuilt, stretch, probe.row)
        for name, column in table.families.items():
            best = column.best(examples.label, used.selection)
            family = only(column.family, best)
            task = task_for(rebuilt, stretch, family, evaluation.method.preparation)
            refits.append((probe, name, best, task))
    if not cutoffs:
        return Check("future-audit", "flagged")

    results = run_uncached([task for *_, task in refits])
    for (probe, name, best, task), again in zip(refits, results, strict=True):
        column, cutoff = table.families[name], examples.dates[probe.row]
        first = column.fits[probe.stretch].scaler
        for part in ("centre", "spread", "kept"):
            is_same = np.allclose(getattr(first, part), getattr(again.scaler, part), 1e-12, 0)
            _require(is_same, f"the scaler of {name}", cutoff)
        earlier = task.query <= probe.row
        rows = task.query[earlier]
        _require(
            np.array_equal(again.calls[0, earlier], column.calls[best, rows])
            and np.allclose(again.scores[0, earlier], column.scores[best, rows], 1e-6, 1e-6),
            f"an earlier score of {name}: it looks at later rows, or is not repeatable",
            cutoff,
        )
    figures: Figures = {
        "cutoffs": sorted(cutoffs),
        "refits": len(refits),
        "after": after and str(after),
    }
    return Check("future-audit", "passed", figures=figures)
