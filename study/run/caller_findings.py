"""An asset's outside callers: as the verdict takes them, and what a run checks and saves."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from updown.data.arrays import Floats, days
from updown.data.call_records import EMPTY, NEUTRAL
from updown.data.closing_times import has_time
from updown.models.callers.call_outcomes import labels_from_next_open
from updown.models.callers.call_sheet import CallSheet
from updown.models.callers.outside_caller import overlap_of
from updown.models.callers.placing import AWAITED, NO_PRICE, REPLACED, SCORED, was_made_ahead
from updown.models.checks import hindsight
from updown.models.checks.outcomes import check_constant_calls
from updown.models.market import Market
from updown.models.results import Check, Flag
from updown.models.scoring import description
from updown.models.scoring.challenges import challenge_calls
from updown.models.scoring.contest import CallerGroup, ChallengeCalls, LiveCalls
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.head_to_head import head_to_head
from updown.models.scoring.probabilities import brier_of, reliability_of
from updown.study.format.asset_detail import OutsideDetail
from updown.study.format.outside_record import CallCounts, OutsideRecord
from updown.study.plan.caller_plans import CallerPlan, OutsidePlan


def _live_calls(plan: CallerPlan) -> LiveCalls | None:
    scored = plan.caller.scored
    which = scored["live"].to_numpy()
    if not which.any():
        return None
    return LiveCalls(which, overlap_of(scored["row"].to_numpy()[which], plan.examples.span))


def _with_next_open(found: ChallengeCalls, plan: CallerPlan, from_open: Floats) -> ChallengeCalls:
    """Add what the challenge from the next open needs, if any call may have followed its close.

    A live call needs no statement, so without one only its day of delivery can clear it. Where it
    cannot be tested either, for lack of a true open, it is left out of the challenge.
    """
    scored, entry = plan.caller.scored, plan.entry
    rows = scored["row"].to_numpy()
    is_stated = bool(entry.timing_checked) or entry.dated == "before-close"
    is_unvouched = scored["live"].to_numpy() & (not is_stated)
    is_ahead = was_made_ahead(scored, plan.market.timing(entry)) & ~is_unvouched
    is_ahead |= (scored["live"] & (scored["delivered"] < scored["start"])).to_numpy()
    is_retaken = ~is_ahead & ~np.isnan(from_open[rows])
    is_testable = is_ahead | is_retaken | ~is_unvouched
    if is_testable.all() and not is_retaken.any():
        return found
    up = np.where(is_retaken, from_open[rows], plan.examples.label[rows]) == 1
    return replace(
        found, rules=found.rules | {"next-open/up": up, "next-open/testable": is_testable}
    )


def outside_groups(
    market: Market,
    outside: OutsidePlan,
    sheets: Mapping[str, CallSheet],
    flags: Sequence[Flag],
    vouched: Collection[str],
) -> list[CallerGroup]:
    """Each caller as the verdict takes it, with the calls that would challenge its win."""
    rules = challenge_calls(replace(market, examples=outside.examples))
    from_open = labels_from_next_open(market.asset, outside.examples)
    return [
        CallerGroup(
            each.asset,
            sheets[each.caller.name].decisions(),
            hindsight.codes_on(flags, each.caller.name),
            vouched,
            challenge_calls=_with_next_open(
                rules.part(each.caller.scored["row"].to_numpy()), each, from_open
            ),
            is_outside=True,
            live=_live_calls(each),
            claimed=each.entry.claimed_accuracy,
        )
        for each in outside.callers
    ]


def check_records(outside: OutsidePlan | None, sheets: Mapping[str, CallSheet]) -> list[Check]:
    """Whether the records are vouched for, too good to be true, rewritten, or just the baseline."""
    if outside is None:
        return []
    late = [e for e in outside.callers if not e.caller.scored["live"].all()]
    statements = list(dict.fromkeys(filter(None, (each.entry.timing_checked for each in late))))
    unvouched = [each.caller.name for each in late if not each.entry.timing_checked]
    constant = [
        name
        for name, sheet in sheets.items()
        if check_constant_calls(sheet.decisions()).status == "flagged"
    ]
    return [
        hindsight.check_vouching(unvouched, statements),
        hindsight.check_too_good({each.caller.name: sheets[each.caller.name] for each in late}),
        _check_rewriting([*outside.callers, *outside.unscored]),
        Check("constant-calls", "flagged" if constant else "passed", {"callers": constant}),
    ]


def _check_rewriting(plans: Sequence[CallerPlan]) -> Check:
    """Flag the records whose old calls the file now gives otherwise."""
    rewritten = {
        each.caller.name: asdict(found) | {"flatters": found.flatters}
        for each in plans
        if (found := each.rewriting)
    }
    figures = {"callers": rewritten, "carried": sum(each.carried for each in plans)}
    return Check("calls-rewritten", "flagged" if rewritten else "passed", figures)


def _stated(sheet: CallSheet, caller: str) -> Floats:
    """The probabilities of up, on the scored dates."""
    return sheet.scores[caller][sheet.is_known]


def outside_detail(plan: CallerPlan, sheet: CallSheet) -> OutsideDetail:
    """What describes one caller's calls."""
    blocks, reliability = description.block_scores(sheet), []
    if plan.caller.has_probabilities:
        stated = _stated(sheet, plan.caller.name)
        reliability = reliability_of(stated, sheet.decisions().actual, sheet.span)
    return OutsideDetail(
        block_scores=blocks,
        models={name: description.model_detail(sheet, blocks, name) for name in sheet.calls},
        context=description.simple_rules(sheet),
        reliability=reliability,
        rewritten=plan.rewritten,
        notes=plan.notes,
    )


def _counts(plan: CallerPlan) -> CallCounts:
    placed = plan.caller.placed
    calls, statuses = placed["call"].tolist(), placed["status"].tolist()
    is_moved = (placed["status"] == SCORED) & (placed["start"] > days(placed.index))
    return CallCounts(
        dates=len(placed),
        neutral=calls.count(NEUTRAL),
        empty=calls.count(EMPTY),
        replaced=statuses.count(REPLACED),
        no_price=statuses.count(NO_PRICE),
        awaited=statuses.count(AWAITED),
        from_next_close=int((is_moved & ~placed.index.duplicated()).sum()),
        timed=int(has_time(plan.caller.scored).sum()),
        at_last_price=plan.market.at_last_price(placed),
    )


def outside_record(
    plan: CallerPlan, sheet: CallSheet | None = None, fitted: Decisions | None = None
) -> OutsideRecord:
    """A caller's record in `run.json`. One with no scored call has no `sheet`."""
    name, brier = plan.caller.name, None
    if sheet and plan.caller.has_probabilities:
        stated = _stated(sheet, name), _stated(sheet, "baseline")
        brier = brier_of(*stated, sheet.decisions().actual, sheet.span)
    return OutsideRecord(
        caller=name,
        asset=plan.asset,
        file=Path(plan.entry.path).name,
        dated=plan.entry.dated,
        timing_checked=plan.entry.timing_checked,
        counts=_counts(plan),
        first_delivered=plan.caller.placed["delivered"].min().date(),
        brier=brier,
        against=head_to_head(sheet.decisions(), name, fitted) if sheet else {},
        former_name=None if plan.former_name == name else plan.former_name,
        stands=plan.entry.stands,
        opening=str(plan.caller.identity["calls"]),
    )
