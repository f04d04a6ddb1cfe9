"""The flags that follow from a run's settings and its ledger, whatever `run.json` says."""

from collections.abc import Iterator, Sequence

from updown.data.errors import CheckFailed
from updown.models.results import Flag
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.verdict import WINNING_RULES
from updown.study.format.looks import Look
from updown.study.format.run_json import Run, SavedAsset, Scope
from updown.study.ledger.attempts import attempts_in, on_test_dates
from updown.study.ledger.lines import Line
from updown.study.ledger.other_attempts import (
    counted_summaries,
    gap_flags,
    later_dates_flags,
    reuse_flags,
)
from updown.study.ledger.selection import selection_flags
from updown.study.old_formats.format_1_attempts import as_first_written, identity_today
from updown.study.old_formats.rules import RULES


def _require(record: Run, scope: Scope, name: str, derived: Sequence[Flag]) -> None:
    """Each derived flag must be there, and name any callers that it is about."""
    for flag in (each for each in derived if each.code not in RULES[record.format].later_flags):
        callers = set(flag.figures.get("callers", ()))
        named = [
            set(own.figures.get("callers", ())) for own in scope.flags if own.code == flag.code
        ]
        if not any(callers <= each if callers else not each for each in named):
            raise CheckFailed(
                f"{name}: the settings and the ledger give the flag {flag.code}, and run.json "
                "lacks it."
            )


def check_ledger_flags(record: Run, lines: Sequence[Line]) -> None:
    """`lines` end with the run's own. An extract leaves some out, so it may give fewer flags."""
    looks = [line.look for line in lines]
    attempts, look = attempts_in(looks), looks[-1]
    if look is None:
        raise CheckFailed(f"The ledger's line {record.ledger.line} is not that of a run.")
    is_whole = all(line.entry for line in lines)
    for asset, own in zip(record.assets, look.assets, strict=True):
        counted = counted_summaries(attempts, own, lambda _: [])
        # How attempts began shows only from their first lines, which a full extract leaves out.
        has_openings = all(each.has_first_line for each, _ in on_test_dates(attempts, own))
        reuse = reuse_flags(counted) if has_openings else []
        derived = later_dates_flags(attempts, look, own) + (gap_flags(lines) if is_whole else [])
        _require(record, asset, asset.name, reuse + derived)
        stated = [(asset.attempts, len(counted))] + [
            (flag.figures.get("attempts", len(counted)), each.figures["attempts"])
            for each in reuse
            for flag in asset.flags
            if flag.code == each.code
        ]
        for said, made in stated:
            if said < made:
                raise CheckFailed(
                    f"{asset.name}: run.json has fewer than the {made} attempts made."
                )
    # The oldest lines lack the edges from which a choice of assets shows.
    has_edges = is_whole and not as_first_written(each.assets[0] for each in looks if each)
    pool = record.pooled
    if pool and has_edges and any(rule in WINNING_RULES for c in pool.cards for rule in c.rules):
        _require(record, pool, "Over all assets", selection_flags(looks, attempts, look))


def _unvouched_callers(
    record: Run, asset: SavedAsset, groups: Sequence[CallerGroup]
) -> Iterator[str]:
    statements = {entry.timing_checked for entry in record.settings.calls} - {None}
    for group in (each for each in groups if each.is_outside and each.asset == asset.name):
        caller, is_live = group.decisions.callers[0], group.live and group.live.which.all()
        if not (is_live or asset.records[caller].timing_checked in statements):
            yield caller


def check_statement_flags(record: Run, look: Look, groups: Sequence[CallerGroup]) -> None:
    """A statement counts only if the study makes it, and what lacks one must be flagged."""
    settings = record.settings
    made = {(entry.timing_checked, entry.closes_checked) for entry in settings.data}
    for asset, own in zip(record.assets, look.assets, strict=True):
        statements = asset.timing_checked, asset.closes_checked
        is_invented = any(statements) and statements not in made
        if is_invented or asset.times_may_differ != settings.times_may_differ:
            raise CheckFailed(f"{asset.name}: run.json has other statements than its study.")
        derived = []
        if asset.fitted and identity_today(look, own).columns and not asset.timing_checked:
            derived.append(Flag("timing-unverified"))
        if callers := list(_unvouched_callers(record, asset, groups)):
            derived.append(Flag("timing-unverified", figures={"callers": callers}))
        _require(record, asset, asset.name, derived)
