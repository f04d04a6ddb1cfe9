"""Each of an outside caller's calls with its dates, for a reviewer to check."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from updown.data.call_records import UP
from updown.models.callers.placing import ABSTAINED, AWAITED, NO_PRICE, REPLACED, SCORED
from updown.models.scoring.scorecard import Scorecard
from updown.reporting.findings.formats import count, percent
from updown.reporting.findings.parts import Part
from updown.reporting.findings.section import Group, OneAsset, ReportSection, Subject
from updown.reporting.findings.sections.deliveries import calls_of, day_cell
from updown.reporting.findings.table import Cell, ReportTable, words
from updown.reporting.findings.vocabulary import VERDICT_LABELS

_MOST_OF_A_POOL = 5_000
_UNSCORED = {ABSTAINED: "Abstained", REPLACED: "Replaced", NO_PRICE: "No price"}


def _with_outcomes(subject: OneAsset, caller: str) -> pd.DataFrame:
    calls = calls_of(subject, caller)
    went_up = subject.calls_by(caller).set_index("date")["actual"]
    now = pd.Series("", calls.index)
    if any(flag.code == "calls-rewritten" for flag in subject.asset.flags):
        rewritten = subject.detail.callers[caller].rewritten
        kinds = {pd.Timestamp(each.day): f"Since {each.kind}" for each in rewritten}
        now = calls["date"].map(kinds).fillna("")
    return calls.assign(went_up=went_up.reindex(calls["start"]).to_numpy(), rewritten=now)


def calls_in_view(subject: Subject, card: Scorecard) -> pd.DataFrame:
    """An outside caller's calls on the assets in view, newest first."""
    calls = pd.concat(_with_outcomes(each, card.caller) for each in subject.assets_of(card))
    return calls.sort_values(["date", "time", "start", "asset"], ascending=[False] * 3 + [True])


def _row(call: Mapping[Hashable, Any], card: Scorecard) -> list[Cell]:
    said, made = call["call"].capitalize(), day_cell(call["date"])
    if call["time"]:
        made = Cell(f"{made.text} {call['time']}", made.value)
    if pd.notna(call["probability"]):
        said += f" ({percent(call['probability'], 0)} up)"
    if call["status"] == SCORED:
        result = "Right" if call["went_up"] == (call["call"] == UP) else "Wrong"
    elif call["status"] == AWAITED:
        # A call whose outcome is still to come could be acted on, so it carries its verdict.
        result = f"Awaited (verdict: {VERDICT_LABELS[card.standing]})"
    else:
        result = _UNSCORED[call["status"]]
    asset = [] if card.asset else [Cell(call["asset"])]
    dates = (day_cell(call[key]) for key in ("start", "delivered", "settled"))
    live = Cell("Yes" if call["live"] else "No")
    return [made, *asset, Cell(said, aside=call["rewritten"]), *dates, Cell(result), live]


def calls_table(subject: Subject, card: Scorecard, calls: pd.DataFrame, title: str) -> ReportTable:
    """Some of the `calls_in_view`. One that the file has since rewritten says so."""
    note = "The run's calls.csv has these rows for every caller."
    if card.asset is None and len(calls) > _MOST_OF_A_POOL:
        calls = calls[:_MOST_OF_A_POOL]
        note = f"These are the newest {count(len(calls))}. Each asset's page has all of its own."
    dated = subject.assets_of(card)[0].asset.records[card.caller].dated
    searched = (
        "Day called" if dated == "outcome" else "Made on",
        *([] if card.asset else ["Asset"]),
    )
    columns = words(
        *searched, "Call", "Scored from", "First delivered", "Settled", "Result", "Live"
    )
    rows = [_row(call, card) for call in calls.to_dict("records")]
    return ReportTable(title, columns, rows, note, "every-call", searched=searched)


def _of_group(subject: Subject, group: Group) -> list[Part]:
    card = group.lead
    if not card.is_outside:
        return []
    title = f"The calls of {card.caller}, newest first"
    return [calls_table(subject, card, calls_in_view(subject, card), title)]


SECTION = ReportSection(
    "every-call", "Every call's dates", "calendar", place=None, of_group=_of_group
)
