"""The ways of combining the families' chosen candidates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.data.identity import Identity
from updown.models.calendar import Block
from updown.models.callers.fitted import Calls, Workings, calls_from_shares
from updown.models.fitting import standardiser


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
    """The probability of up from a logistic regression on the rows that chose the members."""
    from sklearn.linear_model import LogisticRegression

    if len(np.unique(members.past_label)) < 2:
        return np.full(len(members.scores), members.baseline)
    centre, spread = standardiser(members.past_scores)
    # The penalty is 1 by default, which newer releases call `alpha` and older ones `C`.
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    model.fit((members.past_scores - centre) / spread, members.past_label)
    margin = ((members.scores - centre) / spread * model.coef_[0]).sum(axis=1) + model.intercept_[0]
    return np.asarray((1 + np.tanh(margin / 2)) / 2)


ENSEMBLES: dict[str, Callable[[Members], Floats]] = {"vote": vote, "stack": stack}


@dataclass(frozen=True)
class Ensemble:
    """A caller that combines each family's chosen candidate in the way that `name` says."""

    name: str

    @property
    def identity(self) -> Identity:
        """Its members tell the ledger the rest."""
        return {"code": self.name}

    def calls(self, workings: Workings) -> Calls:
        """The share or probability of up on each row, from the members of that row's fit."""
        combine = ENSEMBLES[self.name]
        shares = [combine(_members(workings, stretch)) for stretch in workings.stretches]
        return calls_from_shares(workings.rows, np.concatenate(shares))


def _members(workings: Workings, stretch: Block) -> Members:
    label, rows, past = workings.examples.label, stretch.rows, stretch.selection
    chosen = [(each, each.chosen(label, stretch)) for each in workings.table.families.values()]
    return Members(
        scores=np.column_stack([family.scores[best, rows] for family, best in chosen]),
        calls=np.column_stack([family.calls[best, rows] for family, best in chosen]),
        past_scores=np.column_stack([family.scores[best, past] for family, best in chosen]),
        past_label=label[past],
        baseline=float(label[stretch.window.rows].mean()),
    )
