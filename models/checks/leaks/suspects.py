"""The values in which a leak is sought."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from updown.data.arrays import Bools, Days, Floats, days
from updown.data.direction import label_of
from updown.data.examples import Examples
from updown.data.price_features import filled, ratio
from updown.models.checks.evidence import Evidence
from updown.models.checks.leaks.moves import Moves, moves_of_closes, moves_to_probe
from updown.models.checks.leaks.windows import SearchedRows, windows
from updown.models.evaluation import Evaluation
from updown.models.fitting import standardiser

TWIN_CORRELATION, MAX_PAIRS = 0.8, 500
BLEND_PIECES = 16
COLUMNS_NAMED = 3

LeakSource = Literal["bar", "column", "difference", "blend", "model", "calls"]


@dataclass(frozen=True)
class Suspects:
    """A column of `values` for each entry of `names`, with what happened on the same rows.

    An entry of `names` lists the inputs that its values come from. `honest` holds values made of
    the asset's own closes, which cannot be misdated against themselves: what they foretell as
    well is no leak.
    """

    source: LeakSource
    names: list[list[str]]
    values: Floats
    dates: Days
    label: Floats
    span: int
    windows: list[SearchedRows]
    moves: Sequence[Moves]
    honest: Sequence[Floats]


def bar_prices(evidence: Evidence) -> Suspects | None:
    """A price file's open, high and low, relative to the close, on the file's own rows."""
    prices = evidence.asset.prices
    present = [name for name in ("open", "high", "low") if name in prices]
    if not present or len(prices) < 2:
        return None
    bars, dates = filled(prices), days(prices.index)
    parts: dict[tuple[str, ...], Floats] = {(name,): getattr(bars, name) for name in present}
    if {"high", "low"} <= set(present):
        parts["high", "low"] = (bars.high + bars.low) / 2
    values = np.column_stack([ratio(part - bars.close, bars.close) for part in parts.values()])
    test_dates = evidence.examples.dates[evidence.first_test_row :]
    first_test_row = int(np.searchsorted(dates, test_dates[0])) if len(test_dates) else len(dates)
    moves = moves_of_closes(bars.close)
    return Suspects(
        source="bar",
        names=[list(names) for names in parts],
        values=np.nan_to_num(values),
        dates=dates,
        label=label_of(np.r_[np.diff(bars.close), np.nan]),
        span=1,
        windows=windows(len(dates), first_test_row),
        moves=[replace(moves, close=None)],
        honest=[moves.last],
    )


def supplied_columns(evidence: Evidence) -> Suspects | None:
    """Each column that came ready-made, or from an outside series."""
    examples = evidence.examples
    supplied = _is_supplied(examples)
    if not supplied.any() or len(examples.dates) < 2:
        return None
    return Suspects(
        source="column",
        names=[[column.name] for column in examples.columns if column.supplied],
        values=examples.x[:, supplied],
        dates=examples.dates,
        label=examples.label,
        span=examples.span,
        windows=windows(len(examples.dates), evidence.first_test_row),
        moves=moves_to_probe(evidence.asset, examples),
        honest=[examples.last_move] if "close" in evidence.asset.prices else [],
    )


def twin_differences(columns: Suspects) -> Suspects:
    """The differences of the columns that are most alike, such as two closes a day apart."""
    standard = _standard(columns.values)
    likeness = np.triu(standard.T @ standard / len(standard), k=1)
    firsts, seconds = np.nonzero(likeness > TWIN_CORRELATION)
    closest = np.argsort(-likeness[firsts, seconds], kind="stable")[:MAX_PAIRS]
    firsts, seconds = firsts[closest], seconds[closest]
    return replace(
        columns,
        source="difference",
        names=[columns.names[a] + columns.names[b] for a, b in zip(firsts, seconds, strict=True)],
        values=columns.values[:, firsts] - columns.values[:, seconds],
    )


def blend_of(columns: Suspects, examples: Examples) -> Suspects:
    """The supplied columns' part in a linear fit of the labels, in which a split leak adds up.

    The odd pieces of the history get weights fitted on the even ones, and the other way round,
    so that many columns of noise cannot add up to anything.
    """
    standard, supplied = _standard(examples.x), _is_supplied(examples)
    last_move = np.nan_to_num(examples.last_move)
    own = np.column_stack([standard[:, ~supplied], _standard(last_move[:, None])])
    blend, own_blend = np.zeros((2, len(standard)))
    sizes = np.zeros(len(columns.names))
    is_odd = np.arange(len(standard)) * BLEND_PIECES // len(standard) % 2 == 1
    for fitted, scored in ((is_odd, ~is_odd), (~is_odd, is_odd)):
        weights = _weights(standard[fitted], examples.label[fitted])[supplied]
        blend[scored] = standard[scored][:, supplied] @ weights
        own_blend[scored] = own[scored] @ _weights(own[fitted], examples.label[fitted])
        sizes += weights
    return replace(
        columns,
        source="blend",
        names=[_heaviest(columns, np.abs(sizes))],
        values=blend[:, None],
        honest=[last_move, own_blend],
    )


def model_scores(
    columns: Suspects, blend: Suspects, evaluation: Evaluation, model: str
) -> Suspects:
    """A model's scores on the test, under the names of the columns that they follow most."""
    rows, examples, scores = evaluation.rows, evaluation.examples, evaluation.scores[model]
    standard = _standard(columns.values[rows])
    # Where two columns give the answer only as a product, the scores' size follows their sizes.
    by_value = _weights(standard, scores)
    by_size = _weights(_standard(np.abs(standard)), np.abs(scores - scores.mean()))
    return replace(
        blend,
        source="model",
        names=[_heaviest(columns, np.abs(by_value) + np.abs(by_size))],
        values=scores[:, None],
        dates=examples.dates[rows],
        label=examples.label[rows],
        windows=windows(len(rows), 0),
        moves=[],
        honest=[values[rows] for values in blend.honest],
    )


def _is_supplied(examples: Examples) -> Bools:
    return np.array([column.supplied for column in examples.columns], dtype=bool)


def _standard(values: Floats) -> Floats:
    centre, spread = standardiser(values)
    return (values - centre) / spread


def _weights(standard: Floats, label: Floats) -> Floats:
    """Least squares of the known labels on the columns, with just enough ridge for twins."""
    known = ~np.isnan(label)
    if not known.any():
        return np.zeros(standard.shape[1])
    x = standard[known] - standard[known].mean(axis=0)
    return np.linalg.solve(x.T @ x + 1e-3 * np.eye(x.shape[1]), x.T @ label[known])


def _heaviest(columns: Suspects, sizes: Floats) -> list[str]:
    """The names of the few columns that weigh most, without any that weigh far less."""
    order = np.argsort(-sizes, kind="stable")[:COLUMNS_NAMED]
    return [columns.names[number][0] for number in order if sizes[number] >= sizes.max() / 5]
