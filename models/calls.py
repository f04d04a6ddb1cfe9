"""From the score table to each model's calls: the baseline, the chosen candidates, ensembles."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Bools, Floats, Rows
from updown.models.calendar import Block
from updown.models.fitting import SCORE_DECIMALS, standardiser
from updown.models.score_table import ScoreTable


@dataclass(frozen=True)
class Members:
    """The chosen candidates, one column each, on a stretch and on the rows that chose them."""

    scores: Floats
    calls: Bools
    past_scores: Floats
    past_label: Floats
    baseline: float


def vote(members: Members) -> Floats:
    """The share of members that call up. On a tie the baseline gets a vote too."""
    ups, count = members.calls.sum(axis=1), members.calls.shape[1]
    with_baseline = (ups + (members.baseline >= 0.5)) / (count + 1)
    return np.asarray(np.where(2 * ups == count, with_baseline, ups / count))


def stack(members: Members) -> Floats:
    from sklearn.linear_model import LogisticRegression

    if len(np.unique(members.past_label)) < 2:
        return np.full(len(members.scores), members.baseline)
    centre, spread = standardiser(members.past_scores)
    model = LogisticRegression(C=1.0, solver="newton-cholesky", tol=1e-8)
    model.fit((members.past_scores - centre) / spread, members.past_label)
    margin = ((members.scores - centre) / spread * model.coef_[0]).sum(axis=1) + model.intercept_[0]
    return np.asarray((1 + np.tanh(margin / 2)) / 2)


ENSEMBLES: dict[str, Callable[[Members], Floats]] = {"vote": vote, "stack": stack}


@dataclass(frozen=True)
class Calls:
    """Every model's score and call on some rows, the baseline first."""

    rows: Rows
    scores: dict[str, Floats]
    calls: dict[str, Bools]
    chosen: dict[str, int]


def call_stretch(
    table: ScoreTable, label: Floats, stretch: Block, ensembles: tuple[str, ...]
) -> Calls:
    rows, past = stretch.rows, stretch.selection
    share_up = float(label[stretch.window.rows].mean())
    chosen = {name: column.best(label, past) for name, column in table.families.items()}
    scores = {name: table.families[name].scores[best] for name, best in chosen.items()}
    calls = {name: table.families[name].calls[best, rows] for name, best in chosen.items()}
    members = Members(
        scores=np.column_stack([each[rows] for each in scores.values()]),
        calls=np.column_stack(list(calls.values())),
        past_scores=np.column_stack([each[past] for each in scores.values()]),
        past_label=label[past],
        baseline=share_up,
    )
    baseline = np.full(len(rows), round(share_up, SCORE_DECIMALS))
    shares = {name: ENSEMBLES[name](members).round(SCORE_DECIMALS) for name in ensembles}
    return Calls(
        rows,
        {"baseline": baseline} | {name: each[rows] for name, each in scores.items()} | shares,
        {"baseline": baseline >= 0.5} | calls | {name: s >= 0.5 for name, s in shares.items()},
        chosen,
    )
