"""An asset's outside callers before anything is scored: their records, placed in time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd

from updown.data.arrays import days
from updown.data.call_records import DOWN, EMPTY, UP
from updown.data.closing_times import has_time
from updown.data.examples import Examples
from updown.data.identity import Identity
from updown.data.notes import Note, counted
from updown.models.callers.outside_caller import OutsideCaller
from updown.models.callers.placing import ABSTAINED
from updown.study.format.attempt_identity import OUTSIDE_CALLS
from updown.study.format.outside_record import Rewriting, RewrittenCall
from updown.study.plan import deliveries
from updown.study.plan.call_markets import CallMarket
from updown.study.plan.caller_names import SentRecord
from updown.study.plan.deliveries import today
from updown.study.plan.rewrites import rewriting_of, rewritten_calls, rightness
from updown.study.settings.schema import CallsEntry


@dataclass(frozen=True)
class CallerPlan:
    """A caller's record as first delivered, and how this run's file departs from it, if it does.

    `former_name` is what the caller was called in the run that this record continues. So many
    calls were `carried` over from there, since the file starts after them.
    """

    caller: OutsideCaller
    market: CallMarket
    entry: CallsEntry
    notes: list[Note]
    former_name: str | None = None
    carried: int = 0
    rewriting: Rewriting | None = None
    rewritten: list[RewrittenCall] = field(default_factory=list)

    @property
    def asset(self) -> str:
        """The name of the asset that it calls."""
        return self.market.asset.name

    @property
    def examples(self) -> Examples:
        """Those that the calls are placed on."""
        return self.market.examples


@dataclass(frozen=True)
class OutsidePlan:
    """An asset's outside `callers`, and the `examples` without features that they are placed on.

    None of the calls of the `unscored` has an outcome yet.
    """

    examples: Examples
    callers: list[CallerPlan]
    unscored: list[CallerPlan] = field(default_factory=list)

    @property
    def first_date(self) -> date:
        """The earliest close from which a call is scored."""
        first: date = min(each.caller.standing["start"].min() for each in self.callers).date()
        return first

    @property
    def notes(self) -> list[Note]:
        """A flag for each caller who was left out."""
        said = (f"{why_unscored(plan)} It was left out." for plan in self.unscored)
        return [Note("unscored-caller", text, is_flag=True) for text in said]


def plan_callers(sent: Sequence[SentRecord], market: CallMarket, as_of: date | None) -> OutsidePlan:
    """Join each record to its earlier deliveries, and place it on the market's dates."""
    plans = [plan_caller(each, market, as_of) for each in sent]
    return OutsidePlan(
        market.examples,
        [plan for plan in plans if len(plan.caller.scored)],
        [plan for plan in plans if plan.caller.scored.empty],
    )


def why_unscored(plan: CallerPlan) -> str:
    """Why none of a caller's calls on an asset can be scored."""
    placed, name, examples = plan.caller.placed, plan.caller.name, plan.examples
    if (placed["status"] == ABSTAINED).all():
        return f"Every call of {name} is neutral or empty."
    return (
        f"No call of {name} has a known outcome: they are dated {placed.index[0]:%Y-%m-%d} to "
        f"{placed.index[-1]:%Y-%m-%d}, the prices run from {examples.dates[0]} to "
        f"{examples.dates[-1]}, and a call covers {counted(examples.span, 'row')}."
    )


def _identity(record: pd.DataFrame, sent: SentRecord, market: CallMarket) -> Identity:
    """Which record it is, and all that moves its calls. "before-close" is only a statement."""
    entry, closes_at = sent.entry, market.closes_at
    known_as = "" if sent.kept is None else sent.kept["opening"].iloc[0]
    identity: Identity = {
        "code": OUTSIDE_CALLS,
        "dated": "decision" if entry.dated == "before-close" else entry.dated,
        "calls": known_as or deliveries.opening_of(record),
    }
    if entry.stands:
        identity["stands"] = entry.stands
    if closes_at and has_time(record).any():
        identity["closes_at"] = str(closes_at)
    return identity


def plan_caller(sent: SentRecord, market: CallMarket, as_of: date | None) -> CallerPlan:
    """One record: the calls kept from earlier deliveries, and the new ones that were `sent`."""
    entry, examples, kept = sent.entry, market.examples, sent.kept
    calls = market.with_sides(sent.record.calls, entry)
    if kept is not None:
        kept = market.with_sides(deliveries.without_strays(kept, calls, sent.latest), entry)
    delivery = deliveries.Delivery(max(today(), market.not_before), market.asset.last_known.date())
    record = deliveries.extended(kept, calls, delivery)
    placed = market.placed(record, entry)
    caller = OutsideCaller(sent.name, _identity(record, sent, market), placed)
    notes = [*sent.record.notes, *market.notes_on(placed, entry)]
    if kept is None or sent.kept is None or (kept["call"] == EMPTY).all():
        return CallerPlan(caller, market, entry, notes)
    if strays := int((days(sent.kept.index) > np.datetime64(sent.latest)).sum()):
        message = (
            f"Set aside the future date of {counted(strays, 'old call')}, so the record goes on."
        )
        notes.append(Note("future-calls", message, strays))
    plan = CallerPlan(caller, market, entry, notes, former_name=sent.kept["caller"].iloc[0])
    rewrites, last = (
        deliveries.rewritten(kept, calls, sent.starts, as_of),
        deliveries.last_stated(kept),
    )
    before = rightness(caller.placed, examples).loc[:last]
    if deliveries.is_only_shorter(rewrites, sent.starts, before):
        if carried := int(kept["call"][kept.index < sent.starts].isin((UP, DOWN)).sum()):
            message = f"Carried {counted(carried, 'older call')} over from the earlier deliveries."
            notes.append(Note("carried-calls", message, carried))
        return replace(plan, notes=notes, carried=carried)
    as_sent = market.placed(deliveries.extended(None, calls, delivery), entry)
    now = rightness(as_sent, examples).loc[:last]
    rewriting = rewriting_of(rewrites, before, now)
    return replace(plan, rewriting=rewriting, rewritten=rewritten_calls(rewrites, before, now))
