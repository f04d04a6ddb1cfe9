"""What a saved run keeps about the runs before it. These are part of the run format."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from updown.models.results import Verdict
from updown.study.format.attempt_summary import Difference

# How much of a restatement is kept.
DATES_SHOWN, VALUES_SHOWN = 10, 100


@dataclass(frozen=True)
class RestatedValue:
    """One cell that the vendor changed. None is a gap, or a row that one side lacks.

    It holds prices, so it is saved in `detail.json`, which no PDF carries.
    """

    day: date
    column: str
    old: float | None
    new: float | None


@dataclass(frozen=True)
class Upgrade:
    """How today's updown treats the files of a previous run that release `version` made.

    `series_redated` are the series whose values now become usable on other days, and
    `series_repaced` those whose change is now taken since the previous decision.
    """

    version: str
    rows_left_out: int
    rows_redated: int
    rows_read_otherwise: int
    series_redated: list[str]
    series_repaced: list[str]
    calls_changed: int


@dataclass(frozen=True)
class AssetChange:
    """An asset that came or went since the study's previous report.

    `verdicts` are those of the last report that had it, which was as of `last_reported`. A
    renamed asset had the name `was`. One that is `unreadable` is among the run's skipped assets.
    """

    name: str
    change: Literal["joined", "left", "returned", "renamed", "unreadable"]
    last_reported: date | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    was: str | None = None


@dataclass(frozen=True)
class StudyChanges:
    """The whole study against its previous `run`.

    `pooled_verdicts` maps each model whose verdict over all assets changed to (before, now).
    `last_pooled_verdicts` holds all of that run's.
    """

    run: str
    as_of: date
    assets: list[AssetChange]
    pooled_verdicts: dict[str, tuple[Verdict, Verdict]]
    last_pooled_verdicts: dict[str, Verdict]


@dataclass(frozen=True)
class AssetSinceApproval:
    """How one asset differs from the approved run.

    `extended_blocks` have only gained rows at their end. `altered_blocks` differ in another way,
    or are gone.
    """

    name: str
    differences: list[Difference]
    new_blocks: list[str]
    extended_blocks: list[str]
    altered_blocks: list[str]
    new_rows: int
    restated_rows: int


@dataclass(frozen=True)
class SinceApproval:
    """What a reviewer of the approved `run` has not yet seen.

    `files`, `statements` and `versions` map each one that differs to its old and its new value,
    which is empty on the side that lacks it. A file's value is its SHA-256.
    """

    run: str
    as_of: date
    by: str
    decided: datetime
    assets: list[AssetSinceApproval]
    joined: list[str]
    left: list[str]
    files: dict[str, tuple[str, str]]
    statements: dict[str, tuple[str, str]]
    versions: dict[str, tuple[str, str]]
