"""`detail.json`: all that a run saves of one asset and that `run.json` has no room for."""

from updown.data.notes import Note
from updown.models.results import BlockDates, Check, FeatureProfile, ModelDetail, Overlap, Rung
from updown.models.scoring.probabilities import ReliabilityBin
from updown.models.scoring.scorecard import BlockScores
from updown.study.format.attempt_summary import AttemptSummary
from updown.study.format.changes import RestatedValue
from updown.study.format.outside_record import RewrittenCall
from updown.study.format.saved import Saved


class GroupDetail(Saved):
    """What describes the calls of callers who share their dates. `models` includes the baseline.

    `context` holds the error rates of "always up", "always down" and "same as last period".
    """

    block_scores: list[BlockScores] = []
    models: dict[str, ModelDetail] = {}
    context: dict[str, float] = {}


class OutsideDetail(GroupDetail):
    """The same for one outside caller. `rewritten` holds the latest such dates."""

    reliability: list[ReliabilityBin]
    rewritten: list[RewrittenCall]
    notes: list[Note]


class AssetDetail(GroupDetail):
    """The asset's own group is that of its fitted models, and is empty where there are none.

    `features` uses pre-test rows only. `attempts` scored the test dates, and `tries` were
    validations on the same market. `callers` are the outside ones.
    """

    blocks: list[BlockDates] = []
    overlap: Overlap | None = None
    features: list[FeatureProfile] = []
    notes: list[Note]
    checks: list[Check]
    attempts: list[AttemptSummary]
    ladder: list[Rung]
    carried_rows: int
    directions: str
    tries: list[AttemptSummary] = []
    restated_values: list[RestatedValue] = []
    callers: dict[str, OutsideDetail] = {}

    def about(self, caller: str) -> GroupDetail:
        """The part that describes this caller's calls, on its own dates."""
        return self.callers.get(caller, self)
