"""What the ledger has recorded since a run was saved: later attempts, and a reviewer's decision.

A run is never changed, so this is read anew by whatever shows the run.
"""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from pydantic import Field

from updown.data.errors import CheckFailed, InputError
from updown.models.scoring.scorecard import WIN_LEVEL, Scorecard
from updown.models.scoring.statistics import holm
from updown.study.format.attempt_summary import AttemptSummary, Difference
from updown.study.format.looks import AssetLook, Look, Review
from updown.study.format.run_json import Run
from updown.study.format.saved import Saved
from updown.study.hashing import file_hash
from updown.study.ledger.attempts import (
    Attempt,
    attempts_in,
    family_size,
    on_test_dates,
    pooled_family_size,
)
from updown.study.ledger.chain import (
    LEDGER_FILE,
    Line,
    ledger_beside,
    read_ledger,
    with_old_results,
)
from updown.study.ledger.other_attempts import (
    differences_between,
    furthest_beyond,
    pooled_summaries,
    summary_of,
)
from updown.study.ledger.reviews import standing_reviews
from updown.study.old_formats.format_1_attempts import as_first_written
from updown.study.store.saved_run import REPORT_FILE, RUN_FILE, SavedRun, list_runs


class LaterLooks(Saved):
    """What came after a run, for one of its assets or for all of them pooled.

    `attempts` have scored its test dates since. `beyond` is the attempt that has since tested
    furthest past them. `lost_wins` are the models whose win today's correction would take away.
    """

    attempts: list[AttemptSummary] = Field(default_factory=list)
    beyond: AttemptSummary | None = None
    lost_wins: list[str] = Field(default_factory=list)


class Afterwards(Saved):
    """A run's ledger as it stood on `read_on`. `tests` and `pooled_tests` are that day's families.

    Without `has_ledger` nothing is known, and `fault` says why if the ledger is damaged. `assets`
    leaves out those with nothing to tell. `is_reviewed_report` is false if the PDF in hand is
    not the one that the `review` was of.
    """

    read_on: date
    has_ledger: bool = False
    fault: str | None = None
    tests: int = 0
    pooled_tests: int = 0
    assets: dict[str, LaterLooks] = Field(default_factory=dict)
    pooled: LaterLooks = LaterLooks()
    review: Review | None = None
    is_reviewed_report: bool = True


def _lost_wins(groups: Sequence[Mapping[str, Scorecard]], tests: int) -> list[list[str]]:
    """For each group of one family, the wins that would not survive a correction for `tests`."""
    adjusted = iter(holm([model.p_worst for models in groups for model in models.values()], tests))
    return [
        [
            name
            for name, model in models.items()
            if next(adjusted) >= WIN_LEVEL and model.verdict in ("beats-baseline", "faded")
        ]
        for models in groups
    ]


def _later_looks(
    then: Mapping[str, Attempt], now: Mapping[str, Attempt], look: Look, own: AssetLook
) -> LaterLooks:
    def compare(attempt: Attempt) -> list[Difference]:
        return differences_between(attempt.furthest, (look, own))

    counted = {attempt.id for attempt, _ in on_test_dates(then, own)}
    beyond = furthest_beyond(now, look, own)
    return LaterLooks(
        attempts=[
            summary_of(attempt, purpose, own, compare)
            for attempt, purpose in on_test_dates(now, own)
            if attempt.id not in counted
        ],
        beyond=summary_of(beyond, "test", own, compare) if beyond else None,
    )


def _later_pooled(
    record: Run, looks: Sequence[Look | None], attempts: Mapping[str, Attempt], look: Look
) -> LaterLooks:
    if record.pooled is None:
        return LaterLooks()
    found = pooled_summaries(looks, attempts, look)
    counted = len(pooled_summaries(looks[: record.ledger.line], attempts, look))
    last = max(card.last for card in record.pooled.cards)
    beyond = [each for each in found if each.is_current and each.last > last]
    (lost,) = _lost_wins([record.pooled.models], pooled_family_size(looks))
    later = [each for each in found[counted:] if not each.is_current]
    return LaterLooks(attempts=later, beyond=next(iter(beyond), None), lost_wins=lost)


def _is_reviewed(report: Path, review: Review) -> bool:
    return report.is_file() and file_hash(report) in (review.report_sha256, review.signed_sha256)


def _read(record: Run, lines: Sequence[Line], out: Path, report: Path) -> Afterwards:
    is_old = as_first_written(line.look.assets[0] for line in lines if line.look)
    looks = with_old_results(lines, list_runs(out)[0] if is_old else [])
    look = looks[record.ledger.line - 1]
    if look is None or [a.asset for a in look.assets] != [a.name for a in record.assets]:
        raise CheckFailed(f"The ledger's line {record.ledger.line} is not that of this run.")
    then, now = attempts_in(looks[: record.ledger.line]), attempts_in(looks)
    tests = family_size(now, look)
    lost = _lost_wins([asset.models for asset in record.assets], tests)
    assets = {
        own.asset: _later_looks(then, now, look, own).model_copy(update={"lost_wins": names})
        for own, names in zip(look.assets, lost, strict=True)
    }
    review = standing_reviews(lines).get(record.ledger.hash)
    return Afterwards(
        read_on=_today(),
        has_ledger=True,
        tests=tests,
        pooled_tests=pooled_family_size(looks),
        assets={name: later for name, later in assets.items() if later != LaterLooks()},
        pooled=_later_pooled(record, looks, now, look),
        review=review,
        is_reviewed_report=review is None or _is_reviewed(report, review),
    )


def _today() -> date:
    return datetime.now(UTC).date()


def afterwards(run: SavedRun) -> Afterwards:
    """What the ledger beside a run says of it today. It never fails: a fault is part of it."""
    try:
        lines = ledger_beside(run)
        if lines is None:
            return Afterwards(read_on=_today())
        return _read(run.record, lines, run.folder.resolve().parent, run.folder / REPORT_FILE)
    except (CheckFailed, InputError, OSError) as error:
        folder = f"{run.folder.resolve().parent}{os.sep}"
        return Afterwards(read_on=_today(), fault=str(error).replace(folder, ""))


def afterwards_of_paper(record: Run, pdf: Path) -> Afterwards:
    """The same for a PDF, which may lie in its run or beside it."""
    for out in pdf.resolve().parents[:2]:
        lines = read_ledger(out) if (out / LEDGER_FILE).is_file() and not _is_run(out) else []
        if any(line.hash == record.ledger.hash for line in lines):
            return _read(record, lines, out, pdf)
    return Afterwards(read_on=_today())


def _is_run(folder: Path) -> bool:
    return (folder / RUN_FILE).exists()
