"""Which suspects are tried by which rule, and what is saved of a leak."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np

from updown.data.arrays import Floats
from updown.data.price_features import lagged
from updown.models.checks.evidence import Evidence
from updown.models.checks.leaks.answers import auc_of, gives_answer
from updown.models.checks.leaks.release_probe import period_share
from updown.models.checks.leaks.suspects import (
    LeakSource,
    Suspects,
    bar_prices,
    blend_of,
    model_scores,
    supplied_columns,
    twin_differences,
)
from updown.models.checks.leaks.timing_probe import later_share
from updown.models.checks.leaks.windows import SearchedRows
from updown.models.results import Check

# Margins of AUC: over what the asset's own past gives, and over the same column on time.
BEYOND_OWN_PAST, BEYOND_ON_TIME = 0.10, 0.02
LEAKS_SAVED = 5
# Columns are probed so many at a time, which bounds the memory that a wide table needs.
COLUMNS_AT_ONCE = 32

LeakMeasure = Literal["auc", "later-share", "auc-a-row-early"]


@dataclass(frozen=True)
class Leak:
    """What a run saves of one leak: its `measure` had this `value` from `first` to `last`.

    For a blend or a `model`, `columns` are the supplied ones that weigh most.
    """

    source: LeakSource
    columns: list[str]
    measure: LeakMeasure
    value: float
    first: str
    last: str
    model: str | None = None


def check_leak(evidence: Evidence) -> Check:
    """Flag inputs that give the answer, or that are made of moves after their own date."""
    bars, columns = bar_prices(evidence), supplied_columns(evidence)
    leaks = _strongest([*_by_auc(bars), *_by_timing(bars)]) if bars else []
    if columns:
        leaks += _leaks_in(columns, evidence)
    if leaks:
        saved = [asdict(leak) for leak in leaks[:LEAKS_SAVED]]
        return Check("likely-leak", "flagged", {"leaks": saved, "found": len(leaks)})
    aucs = []
    if columns:
        aucs = [auc_of(values, columns.label, columns.windows[0]) for values in columns.values.T]
    figures = {"columns": len(aucs), "highest_auc": max(aucs, default=None), "bars": bool(bars)}
    return Check("likely-leak", "passed", figures)


def _leaks_in(columns: Suspects, evidence: Evidence) -> list[Leak]:
    """The plainest explanation that there is, since a leak in one column shows in any blend too."""
    alone = [*_by_auc(columns), *_by_timing(columns)]
    if "close" not in evidence.asset.prices:
        alone += _by_alignment(columns)
    if leaks := _strongest(alone) or _strongest(_by_auc(twin_differences(columns))):
        return leaks
    blend = blend_of(columns, evidence.examples)
    # Several true signals add up too, so a blend's AUC must be as plain as one found in a part.
    wary = replace(blend, windows=[replace(window, is_part=True) for window in blend.windows])
    if leaks := _strongest([*_by_auc(wary), *_by_timing(blend)]):
        return leaks
    evaluation = evidence.evaluation
    if evaluation is None:
        return []
    in_scores = (
        replace(leak, model=model)
        for model in evaluation.scores
        if model != "baseline"
        for leak in _by_auc(model_scores(columns, blend, evaluation, model))
    )
    return _strongest(in_scores)[:1]


def _strongest(leaks: Iterable[Leak]) -> list[Leak]:
    """The highest finding about each suspect, the highest of all first."""
    best: dict[tuple[str, ...], Leak] = {}
    for leak in sorted(leaks, key=lambda leak: -leak.value):
        best.setdefault(tuple(leak.columns), leak)
    return list(best.values())


def _leak(
    suspects: Suspects, number: int, measure: LeakMeasure, value: float, window: SearchedRows
) -> Leak:
    first, last = (str(day) for day in suspects.dates[window.rows][[0, -1]])
    return Leak(suspects.source, suspects.names[number], measure, float(value), first, last)


def _first_answer(
    values: Floats, rivals: Iterable[Floats], margin: float, suspects: Suspects
) -> tuple[float, SearchedRows] | None:
    """The AUC in the first window where it is a leak's, and `margin` above each rival's."""
    label = suspects.label
    for window in suspects.windows:
        auc = auc_of(values, label, window)
        if gives_answer(auc, label, suspects.span, window) and all(
            auc > auc_of(rival, label, window) + margin for rival in rivals
        ):
            return auc, window
    return None


def _by_auc(suspects: Suspects) -> Iterator[Leak]:
    """Each suspect that all but gives the answer."""
    for number, values in enumerate(suspects.values.T):
        if found := _first_answer(values, suspects.honest, BEYOND_OWN_PAST, suspects):
            yield _leak(suspects, number, "auc", *found)


def _by_alignment(columns: Suspects) -> Iterator[Leak]:
    """Each column whose move over a label's rows gives the label, and better from a row early.

    A label of several rows says little about any one of them, so without prices the timing probe
    can miss a price or a return that is dated a row early.
    """
    if columns.span == 1:
        return
    for number, values in enumerate(columns.values.T):
        for level in (values, np.cumsum(values)):
            on_time = lagged(level[::-1], columns.span)[::-1] - level
            if found := _first_answer(lagged(on_time, 1), [on_time], BEYOND_ON_TIME, columns):
                yield _leak(columns, number, "auc-a-row-early", *found)


def _by_timing(suspects: Suspects) -> Iterator[Leak]:
    """Each suspect that is largely made of later moves, in the first window where it is."""
    count = len(suspects.names)
    for start in range(0, count, COLUMNS_AT_ONCE):
        left = np.arange(start, min(start + COLUMNS_AT_ONCE, count))
        for window in suspects.windows:
            values, shares = suspects.values[:, left], np.zeros(len(left))
            for moves in suspects.moves:
                shares = np.maximum(shares, later_share(values, moves, window))
                shares = np.maximum(shares, period_share(values, moves, window))
            for number, share in zip(left[shares > 0], shares[shares > 0], strict=True):
                yield _leak(suspects, number, "later-share", share, window)
            left = left[shares == 0]
            if not len(left):
                break
