"""What a line of the ledger holds.

A *look* is one occasion on which dates were scored: a run, or a validation. An *attempt* is one
identity on one market, over all the looks that repeated it.
"""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Annotated, Literal, Self

from pydantic import Field

from updown.models.results import Verdict
from updown.models.scoring.judge import Scorecards
from updown.models.scoring.scorecard import Scorecard
from updown.study.format.attempt_identity import AttemptIdentity, SeriesIdentity
from updown.study.format.attempt_summary import Purpose
from updown.study.format.ledger_entry import LedgerEntry
from updown.study.format.saved import Saved

Ranges = dict[Purpose, tuple[date, date]]


class Format1Identity(Saved):
    """An attempt as release 0.1.0 wrote it: settings as text, and a shape for each series."""

    version: Literal[1] = 1
    settings: dict[str, str]
    series: dict[str, list[float]]


class AssetLook(Saved):
    """One asset in one look. `ranges` holds the first and last date scored for each purpose.

    `attempt` is the line and place at which its attempt first appeared, as in "3.1", and
    `same_data` lists the other attempts that were then found to be on the same market. A run
    records its `verdicts` and `edges` by model, and a validation its `score`.
    """

    asset: str
    attempt: str
    identity: Annotated[AttemptIdentity | Format1Identity, Field(discriminator="version")]
    directions: str
    models: list[str]
    ranges: Ranges
    same_data: list[str] = Field(default_factory=list)
    verdicts: dict[str, Verdict] = Field(default_factory=dict)
    edges: dict[str, float] = Field(default_factory=dict)
    score: Scorecard | None = None


class Look(LedgerEntry):
    """`tests` and `pooled_tests` are the sizes of the two families that it was corrected for.

    `series` belongs to every asset's identity, and is written once. `results` is a digest of its
    run's `run.json`, which holds the hash of each of the run's other files.

    So many looks were entered `together`, with one time. They share one correction, so a try that
    counts for any of them is `also_counted` for all.
    """

    TIME = "opened"

    opened: datetime
    study: str
    as_of: date
    assets: list[AssetLook]
    series: dict[str, SeriesIdentity] = Field(default_factory=dict)
    tests: int = 0
    pooled_tests: int = 0
    together: int = 1
    also_counted: list[str] = Field(default_factory=list)
    run: str | None = None
    pooled_verdicts: dict[str, Verdict] = Field(default_factory=dict)
    results: str | None = None

    def entered_with(self, other: "Look") -> bool:
        """Whether the two are one look, or entered the ledger in one step."""
        return self is other or (self.together > 1 and self.opened == other.opened)

    def identity_of(self, asset: AssetLook) -> AttemptIdentity | Format1Identity:
        """The whole identity of one of this look's assets."""
        if isinstance(asset.identity, Format1Identity):
            return asset.identity
        return asset.identity.model_copy(update={"series": self.series})

    def with_results(self, run: str, cards: Scorecards) -> Self:
        """The look with the id and the results of its run."""
        results = [
            {
                "verdicts": {name: card.verdict for name, card in found.items()},
                "edges": {name: round(card.edge, 4) for name, card in found.items()},
            }
            for found in (cards.get(each.asset, {}) for each in self.assets)
        ]
        together = {name: card.verdict for name, card in cards.get(None, {}).items()}
        return self._updated(results).model_copy(update={"run": run, "pooled_verdicts": together})

    def as_validation(self, scores: Sequence[Scorecard]) -> Self:
        """The look without its test, and with the score that validation gave on each asset."""
        pairs = zip(self.assets, scores, strict=True)
        return self._updated(
            [
                {"score": score, "ranges": {"validation": asset.ranges["validation"]}}
                for asset, score in pairs
            ]
        )

    def _updated(self, updates: Sequence[Mapping[str, object]]) -> Self:
        pairs = zip(self.assets, updates, strict=True)
        return self.model_copy(
            update={"assets": [asset.model_copy(update=update) for asset, update in pairs]}
        )


class Gap(LedgerEntry):
    """Lines that mending found to have existed, and could not recover.

    `missing` maps the key of each to the keys of the approvals that it could have withdrawn.
    """

    TIME = "found"

    found: datetime
    missing: dict[str, list[str]]
