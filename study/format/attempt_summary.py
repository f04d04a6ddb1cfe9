"""What a saved run keeps about the ledger's attempts. These are part of the run format."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from updown.models.results import Verdict
from updown.models.scoring.scorecard import Scorecard

# Why dates were scored.
Purpose = Literal["test", "validation", "ladder"]
# Another attempt is a retry of this one, was first opened with it, or asks about other callers.
Relation = Literal["retry", "together", "apart"]


@dataclass(frozen=True)
class Difference:
    """One way in which another attempt differs from this one: `there` is its side, `here` ours.

    | code    | name        | there and here                               |
    | setting | the setting | its values; empty if it is not set           |
    | models  |             | the models that only that side has           |
    | code    | the model   | the estimator's class                        |
    | labels  |             | empty; `count` is how many dates differ      |
    | column  |             | its name; empty on a side that lacks it      |
    | series  |             | the same                                     |
    | prices  |             | the price columns that the study named       |
    | assets  |             | the number of assets in the set              |
    | asset   |             | one asset of a set; empty where it is absent |

    A column or series with one name on both sides has other values.
    """

    code: Literal[
        "setting", "models", "code", "labels", "column", "series", "prices", "assets", "asset"
    ]
    name: str = ""
    there: str = ""
    here: str = ""
    count: int = 0


@dataclass(frozen=True)
class AttemptSummary:
    """One attempt, as seen from a run on the same data. It scored `first` to `last`.

    `run` is its run that reached the latest date, and `verdicts` are that run's. `score` is that
    of its newest validation. An old run has ready-made `differences` in place of `differs_in`.
    """

    opened: datetime
    study: str
    kind: Purpose
    first: date
    last: date
    is_current: bool
    relation: Relation = "retry"
    differs_in: list[Difference] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    run: str | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    score: Scorecard | None = None

    @property
    def is_retry(self) -> bool:
        """Whether it makes the run's test one that was used more than once."""
        return not self.is_current and self.relation == "retry"
