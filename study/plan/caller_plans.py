"""An asset's outside callers before anything is scored: their records, placed in time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime

import pandas as pd

from updown.data.assets import Asset
from updown.data.call_records import EMPTY
from updown.data.errors import InputError
from updown.data.examples import Examples
from updown.data.identity import Identity
from updown.data.notes import Note, counted
from updown.models.callers.outside_caller import OutsideCaller
from updown.models.callers.placing import ABSTAINED, place
from updown.study.hashing import value_hash
from updown.study.plan import deliveries
from updown.study.plan.caller_names import SentRecord
from updown.study.plan.earlier_runs import Earlier
from updown.study.plan.rewrites import (
    Rewriting,
    RewrittenCall,
    rewriting_of,
    rewritten_calls,
    rightness,
)
from updown.study.settings.schema import CallsEntry

# Enough of a first delivery to tell it from any other caller's.
OPENING_CALLS = 20


@dataclass(frozen=True)
class CallerPlan:
    """A caller's record as first delivered, and how this run's file departs from it, if it does.

    `former_name` is what the caller was called in the run that this record continues.
    """

    caller: OutsideCaller
    entry: CallsEntry
    notes: list[Note]
    former_name: str | None = None
    rewriting: Rewriting | None = None
    rewritten: list[RewrittenCall] = field(default_factory=list)


@dataclass(frozen=True)
class OutsidePlan:
    """An asset's outside `callers`, and the `examples` without features that they are placed on.

    `notes` name the callers that were left out, as none of their calls can be scored yet.
    """

    examples: Examples
    callers: list[CallerPlan]
    notes: list[Note]

    @property
    def first_date(self) -> date:
        """The earliest close from which a call is scored."""
        first: date = min(each.caller.standing["start"].min() for each in self.callers).date()
        return first


def today() -> date:
    """The day on which a run's new calls enter the ledger, in UTC as the ledger's times are."""
    return datetime.now(UTC).date()


def plan_callers(
    sent: Sequence[SentRecord],
    asset: Asset,
    examples: Examples,
    earlier: Sequence[Earlier],
    as_of: date | None,
) -> OutsidePlan | None:
    """Join each record to its earlier deliveries, and place it on the `examples`.

    Returns None if nobody has ever called this asset.
    """
    kept = _kept_records(sent, earlier)
    sent = [each for each in sent if len(each.record.calls) or each.name in kept]
    if not sent:
        return None
    if not len(examples.dates):
        raise InputError("it has no whole period of prices to score a call on.")
    plans = [plan_caller(each, kept.get(each.name), asset, examples, as_of) for each in sent]
    notes = [
        Note("unscored-caller", f"{_why_unscored(plan, examples)} It was left out.", is_flag=True)
        for plan in plans
        if plan.caller.scored.empty
    ]
    if len(notes) == len(plans):
        raise InputError(f"{_why_unscored(plans[0], examples)} There is nothing to score yet.")
    return OutsidePlan(examples, [plan for plan in plans if len(plan.caller.scored)], notes)


def _why_unscored(plan: CallerPlan, examples: Examples) -> str:
    placed, name = plan.caller.placed, plan.caller.name
    if (placed["status"] == ABSTAINED).all():
        return f"Every call of {name} is neutral or empty."
    return (
        f"No call of {name} has a known outcome: they are dated {placed.index[0]:%Y-%m-%d} to "
        f"{placed.index[-1]:%Y-%m-%d}, the prices run from {examples.dates[0]} to "
        f"{examples.dates[-1]}, and a call covers {counted(examples.span, 'row')}."
    )


def _kept_records(
    sent: Sequence[SentRecord], earlier: Sequence[Earlier]
) -> dict[str, pd.DataFrame]:
    """Each caller's record in the newest run that has it: under its name, or one that has gone."""
    kept: dict[str, pd.DataFrame] = {}
    names, seen = {each.name for each in sent}, set[str]()
    for run in earlier:
        unseen = [name for name in run.asset.callers if name not in seen]
        if len(kept) == len(sent) or not unseen:
            continue
        seen.update(unseen)
        table = run.run.calls(run.asset).set_index("date")
        records = {name: table[table["caller"] == name] for name in unseen}
        gone = {name: record for name, record in records.items() if name not in names}
        for each in (each for each in sent if each.name not in kept):
            same = (
                n for n, old in gone.items() if deliveries.is_same_record(old, each.record.calls)
            )
            if each.name in records:
                kept[each.name] = records[each.name]
            elif each.record.calls.empty and len(sent) == len(gone) == 1:
                kept[each.name] = gone.popitem()[1]
            elif old_name := next(same, None):
                kept[each.name] = gone.pop(old_name)
    return kept


def _identity(record: pd.DataFrame, entry: CallsEntry) -> Identity:
    """The same next month, whatever the caller is then called, and another for another record."""
    stated = record[record["call"] != EMPTY]
    first = stated.iloc[0]
    is_first = (stated["delivered"] == first["delivered"]) & (
        stated["prices_until"] == first["prices_until"]
    )
    opening = stated[is_first].head(OPENING_CALLS)
    calls = value_hash([list(opening.index.astype(str)), opening["call"].tolist()])[:16]
    return {"code": "outside calls", "dated": entry.dated, "calls": calls}


def plan_caller(
    sent: SentRecord,
    kept: pd.DataFrame | None,
    asset: Asset,
    examples: Examples,
    as_of: date | None,
) -> CallerPlan:
    """One record: the calls `kept` from earlier deliveries, and the new ones that were `sent`."""

    def placed(calls: pd.DataFrame) -> pd.DataFrame:
        return place(calls, examples, sent.entry.dated, asset.days_in_doubt)

    calls, notes = sent.record.calls, list(sent.record.notes)
    delivery = deliveries.Delivery(today(), asset.last_known.date())
    record = deliveries.extended(kept, calls, delivery)
    caller = OutsideCaller(sent.name, _identity(record, sent.entry), placed(record))
    if asset.days_in_doubt and examples.frequency == "daily":
        message = (
            "The prices' times of day leave their dates in doubt by a day, so each call starts "
            "from the first close that is surely no older than it."
        )
        notes.append(Note("calls-held-back", message))
    if kept is None:
        return CallerPlan(caller, sent.entry, notes)
    plan = CallerPlan(caller, sent.entry, notes, former_name=kept["caller"].iloc[0])
    rewrites, last = (
        deliveries.rewritten(kept, calls, sent.starts, as_of),
        deliveries.last_stated(kept),
    )
    before = rightness(caller.placed, examples).loc[:last]
    if deliveries.is_only_shorter(rewrites, sent.starts, before):
        if carried := int((kept.index < sent.starts).sum()):
            message = f"Carried {counted(carried, 'older call')} over from the earlier deliveries."
            return replace(plan, notes=[*notes, Note("carried-calls", message, carried)])
        return plan
    now = rightness(placed(deliveries.extended(None, calls, delivery)), examples).loc[:last]
    rewriting = rewriting_of(rewrites, before, now)
    return replace(plan, rewriting=rewriting, rewritten=rewritten_calls(rewrites, before, now))
