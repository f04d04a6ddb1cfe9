"""An asset's outside callers before anything is scored: their records, placed in time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime

import pandas as pd

from updown.data.assets import Asset
from updown.data.call_records import DOWN, EMPTY, UP
from updown.data.errors import InputError
from updown.data.examples import Examples
from updown.data.identity import Identity
from updown.data.notes import Note, counted
from updown.models.callers.outside_caller import OutsideCaller
from updown.models.callers.placing import ABSTAINED, place
from updown.study.format.outside_record import Rewriting, RewrittenCall
from updown.study.hashing import value_hash
from updown.study.plan import deliveries
from updown.study.plan.caller_names import SentRecord
from updown.study.plan.rewrites import rewriting_of, rewritten_calls, rightness
from updown.study.settings.schema import CallsEntry

# Enough of a first delivery to tell it from any other caller's.
OPENING_CALLS = 20


@dataclass(frozen=True)
class CallerPlan:
    """A caller's record as first delivered, and how this run's file departs from it, if it does.

    `former_name` is what the caller was called in the run that this record continues. So many
    calls were `carried` over from there, since the file starts after them.
    """

    caller: OutsideCaller
    asset: str
    examples: Examples
    entry: CallsEntry
    notes: list[Note]
    former_name: str | None = None
    carried: int = 0
    rewriting: Rewriting | None = None
    rewritten: list[RewrittenCall] = field(default_factory=list)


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


def today() -> date:
    """The day on which a run's new calls enter the ledger, in UTC as the ledger's times are."""
    return datetime.now(UTC).date()


def plan_callers(
    sent: Sequence[SentRecord], asset: Asset, examples: Examples, as_of: date | None
) -> OutsidePlan:
    """Join each record to its earlier deliveries, and place it on the `examples`."""
    if not len(examples.dates):
        raise InputError("it has no whole period of prices to score a call on.")
    plans = [plan_caller(each, asset, examples, as_of) for each in sent]
    return OutsidePlan(
        examples,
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
    asset: Asset,
    examples: Examples,
    as_of: date | None,
) -> CallerPlan:
    """One record: the calls kept from earlier deliveries, and the new ones that were `sent`."""

    def placed(calls: pd.DataFrame) -> pd.DataFrame:
        return place(calls, examples, sent.entry.dated, asset.days_in_doubt)

    calls, kept, notes = sent.record.calls, sent.kept, list(sent.record.notes)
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
        return CallerPlan(caller, asset.name, examples, sent.entry, notes)
    plan = CallerPlan(
        caller, asset.name, examples, sent.entry, notes, former_name=kept["caller"].iloc[0]
    )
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
    now = rightness(placed(deliveries.extended(None, calls, delivery)), examples).loc[:last]
    rewriting = rewriting_of(rewrites, before, now)
    return replace(plan, rewriting=rewriting, rewritten=rewritten_calls(rewrites, before, now))
