"""What the ledger has recorded since a run was saved: later attempts, and a reviewer's decision.

A run is never changed, so this is read anew by whatever shows the run.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

from pydantic import Field

from updown.data.errors import CheckFailed, InputError
from updown.models.scoring.scorecard import INFORMATION_LEVEL, WIN_LEVEL, Information, Scorecard
from updown.models.scoring.statistics import holm
from updown.study.format.attempt_summary import AttemptSummary, Difference
from updown.study.format.ledger_entry import Review
from updown.study.format.looks import AssetLook, Look
from updown.study.format.run_json import Run, Scope
from updown.study.format.saved import Saved
from updown.study.hashing import file_hash
from updown.study.ledger.attempts import (
    Attempt,
    attempts_in,
    family_size,
    on_test_dates,
    pooled_family_size,
)
from updown.study.ledger.binding import open_bound
from updown.study.ledger.chain import (
    ledger_beside,
    line_of,
    lost_lines,
    parse_ledger,
    read_extract,
    read_ledger,
    require_no_loss,
    with_old_results,
)
from updown.study.ledger.lines import Line
from updown.study.ledger.other_attempts import (
    counted_summaries,
    differences_between,
    furthest_beyond,
    pooled_summaries,
    summary_of,
)
from updown.study.ledger.reviews import Reviews
from updown.study.old_formats.format_1_attempts import as_first_written
from updown.study.store.saved_run import REPORT_FILE, RUN_FILE, SavedRun, list_runs


class LaterLooks(Saved):
    """What came after a run, for one of its assets or for all of them pooled.

    `attempts` have tried its test again since. `beyond` is the attempt that has since tested
    furthest past them. `lost_wins` are the models whose win today's correction would take away,
    and `lost_information` those who would no longer be informative.
    """

    attempts: list[AttemptSummary] = Field(default_factory=list)
    beyond: AttemptSummary | None = None
    lost_wins: list[str] = Field(default_factory=list)
    lost_information: list[str] = Field(default_factory=list)


class Afterwards(Saved):
    """A run's ledger as it stood on `read_on`. `tests` and `pooled_tests` are that day's families.

    Without `has_ledger` nothing is known, and `fault` says why if the ledger is damaged. `assets`
    leaves out those with nothing to tell. `is_reviewed_report` is false if the PDF in hand is
    not the one that was approved. `rejection` is carried over from an earlier report.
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
    rejection: Review | None = None


def _lost(
    groups: Sequence[Mapping[str, Scorecard | Information]], tests: int, level: float
) -> list[list[str]]:
    """For each group of one family, the findings that a correction for `tests` would undo."""
    adjusted = iter(holm([found.p_worst for group in groups for found in group.values()], tests))
    return [
        [
            name
            for name, found in group.items()
            if next(adjusted) >= level and found.verdict not in ("no-evidence", "suspect")
        ]
        for group in groups
    ]


def _losses(scopes: Sequence[Scope], tests: int) -> list[dict[str, list[str]]]:
    """Each scope's `lost_wins` and `lost_information`."""
    second = [{c.caller: c.information for c in scope.cards if c.information} for scope in scopes]
    wins = _lost([scope.models for scope in scopes], tests, WIN_LEVEL)
    both = zip(wins, _lost(second, tests, INFORMATION_LEVEL), strict=True)
    return [{"lost_wins": one, "lost_information": other} for one, other in both]


def _later_looks(
    then: Mapping[str, Attempt], now: Mapping[str, Attempt], look: Look, own: AssetLook
) -> LaterLooks:
    def compare(attempt: Attempt) -> list[Difference]:
        return differences_between(attempt.furthest, (look, own))

    counted = {attempt.id for attempt, _ in on_test_dates(then, own)}
    pairs = zip(on_test_dates(now, own), counted_summaries(now, own, compare), strict=True)
    beyond = furthest_beyond(now, look, own)
    return LaterLooks(
        attempts=[
            each for (attempt, _), each in pairs if attempt.id not in counted and each.is_retry
        ],
        beyond=summary_of(beyond, "test", own, compare) if beyond else None,
    )


def _later_pooled(
    record: Run,
    seen: Sequence[Look | None],
    looks: Sequence[Look | None],
    attempts: Mapping[str, Attempt],
    look: Look,
) -> LaterLooks:
    if record.pooled is None:
        return LaterLooks()
    found = pooled_summaries(looks, attempts, look)
    counted = {(each.opened, each.study) for each in pooled_summaries(seen, attempts, look)}
    last = max(card.last for card in record.pooled.cards)
    beyond = [each for each in found if each.is_current and each.last > last]
    (lost,) = _losses([record.pooled], pooled_family_size(looks))
    later = [e for e in found if e.is_retry and (e.opened, e.study) not in counted]
    return LaterLooks(attempts=later, beyond=next(iter(beyond), None), **lost)


def _is_reviewed(report: Path, review: Review | None) -> bool:
    """A rejection is of the run, in whichever PDF."""
    if review is None or review.decision == "rejected":
        return True
    return report.is_file() and file_hash(report) in (review.report_sha256, review.signed_sha256)


def _decisions(record: Run, reviews: Reviews, report: Path) -> Afterwards:
    review, look = reviews.on(record.ledger.hash, record.id), reviews.looks.get(record.ledger.hash)
    return Afterwards(
        read_on=_today(),
        review=review,
        is_reviewed_report=_is_reviewed(report, review),
        rejection=reviews.carried_to(look) if look else record.rejection,
    )


def _read(
    record: Run, extract: Sequence[Line], lines: Sequence[Line], out: Path, report: Path
) -> Afterwards:
    is_old = as_first_written(line.look.assets[0] for line in lines if line.look)
    looks = with_old_results(lines, list_runs(out, open_bound)[0] if is_old else [])
    line = line_of(lines, record.ledger.hash)
    look = looks[line.line - 1] if line else None
    if look is None or [a.asset for a in look.assets] != [a.name for a in record.assets]:
        raise CheckFailed(f"The ledger's line {record.ledger.line} is not that of this run.")
    # What the run saw is in its extract. In a mended ledger, other lines may lie among those.
    keys = {each.key for each in extract}
    keys |= {each.key for each in lines if each.look and each.look.entered_with(look)}
    seen = [entry if each.key in keys else None for each, entry in zip(lines, looks, strict=True)]
    then, now = attempts_in(seen), attempts_in(looks)
    tests = family_size(now, look)
    lost = _losses(record.assets, tests)
    assets = {
        own.asset: _later_looks(then, now, look, own).model_copy(update=losses)
        for own, losses in zip(look.assets, lost, strict=True)
    }
    found = {
        "has_ledger": True,
        "tests": tests,
        "pooled_tests": pooled_family_size(looks),
        "assets": {name: later for name, later in assets.items() if later != LaterLooks()},
        "pooled": _later_pooled(record, seen, looks, now, look),
    }
    return _decisions(record, Reviews(lines), report).model_copy(update=found)


def _today() -> date:
    return datetime.now(UTC).date()


def afterwards(run: SavedRun) -> Afterwards:
    """What the ledger beside a run says of it today. It never fails: a fault is part of it."""
    record, out, report = run.record, run.folder.resolve().parent, run.folder / REPORT_FILE
    unknown = Afterwards(read_on=_today(), rejection=record.rejection)
    try:
        lines = ledger_beside(run)
        return _read(record, read_extract(run), lines, out, report) if lines else unknown
    except (CheckFailed, InputError, OSError) as error:
        with suppress(CheckFailed, OSError):
            unknown = _decisions(record, Reviews.of_folder(out), report)
        return unknown.model_copy(update={"fault": str(error).replace(f"{out}{os.sep}", "")})


def afterwards_of_paper(record: Run, extract: bytes, pdf: Path) -> Afterwards:
    """The same for a PDF, which may lie in its run or beside it. A fault raises CheckFailed."""
    for out in (folder for folder in pdf.resolve().parents[:2] if not _is_run(folder)):
        lines = read_ledger(out)
        if line_of([*lines, *lost_lines(out, lines)], record.ledger.hash):
            require_no_loss(out, lines)
            return _read(record, parse_ledger(extract, pdf.name, is_extract=True), lines, out, pdf)
    return Afterwards(read_on=_today(), rejection=record.rejection)


def _is_run(folder: Path) -> bool:
    return (folder / RUN_FILE).exists()
