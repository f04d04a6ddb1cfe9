"""An outside caller's calendar: when its calls were made, first delivered and settled."""

from datetime import timedelta

import pandas as pd

from updown.data.call_records import EMPTY
from updown.data.notes import counted
from updown.reporting.findings.chart import Axis, Boxes, Chart, Dots, Plot
from updown.reporting.findings.formats import count, period
from updown.reporting.findings.parts import Part, SignOff
from updown.reporting.findings.section import Group, OneAsset, ReportSection, Subject, groups_of
from updown.reporting.findings.source_line import source_line
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ReportTable,
    count_cell,
    date_cell,
    figures,
    words,
)

_DAY = timedelta(days=1)
_SIGN_OFF = (
    "I have checked what the file's dates mean and, in calls.csv or on the dashboard, that no call "
    "is scored on a move that began before it was made."
)
_MOST_PRINTED = 24


def calls_of(subject: OneAsset, caller: str) -> pd.DataFrame:
    """One caller's rows of calls.csv on one asset, oldest first."""
    table = subject.files.calls(subject.asset)
    return table[table["caller"] == caller].assign(asset=subject.asset.name)


def day_cell(stamp: pd.Timestamp) -> Cell:
    """A date, or an empty cell for NaT."""
    return date_cell(None if pd.isna(stamp) else stamp.date())


def _deliveries(calls: pd.DataFrame) -> pd.DataFrame:
    """One row for each run that brought new calls."""
    stated = calls[calls["call"] != EMPTY]
    return (
        stated.groupby(["delivered", "prices_until"])
        .agg(
            first=("date", "min"),
            last=("date", "max"),
            settled=("settled", "max"),
            calls=("call", "size"),
            live=("live", "sum"),
        )
        .reset_index()
    )


def _timeline(subject: Subject, name: str, deliveries: pd.DataFrame) -> Chart:
    rows, lines = deliveries.to_dict("records"), range(len(deliveries))
    spans = [(row["first"].date(), row["last"].date()) for row in rows]
    tips = [
        f"{counted(row['calls'], 'call')}\n{period(*span)}"
        for row, span in zip(rows, spans, strict=True)
    ]
    settled = [
        (line, row["settled"].date()) for line, row in enumerate(rows) if pd.notna(row["settled"])
    ]
    marks: list[Boxes | Dots] = [
        Boxes(
            "Dates of the calls",
            [(first, last + _DAY) for first, last in spans],
            [(line - 0.3, line + 0.3) for line in lines],
            "soft",
            tips,
        ),
        Dots(
            "Last one settled", [day for _, day in settled], [n for n, _ in settled], "ink", "ring"
        ),
        Dots("Delivered", [row["delivered"].date() for row in rows], lines, "accent", "diamond"),
    ]
    names = [f"Delivery {line + 1}" for line in lines]
    ends = [day for span in spans for day in span] + [day for _, day in settled]
    ends += [row["delivered"].date() for row in rows]
    margin = (max(ends) - min(ends)) / 40 + _DAY
    dates = Axis(kind="date", span=(min(ends) - margin, max(ends) + margin))
    plot = Plot(dates, Axis(names=names), marks, height=min(30 + 7.5 * len(rows), 130))
    live, total = int(deliveries["live"].sum()), int(deliveries["calls"].sum())
    caption = Caption(
        f"{count(live) if live else 'None'} of the {counted(total, 'call')} of {name} "
        f"{'is' if live < 2 else 'are'} known to have arrived before the move began",
        "One line for each delivery: the dates of its calls, and the day on which they entered the "
        "ledger. A call that is delivered after its date could have been made with hindsight.",
        source_line(subject.run, subject.asset),
    )
    return Chart("deliveries", caption, [[plot]], ["Ledger"])


def _table(name: str, deliveries: pd.DataFrame) -> ReportTable:
    rows = [
        [
            *(
                day_cell(row[key])
                for key in ("delivered", "prices_until", "first", "last", "settled")
            ),
            count_cell(row["calls"]),
            count_cell(row["live"]),
        ]
        for row in deliveries[::-1].to_dict("records")
    ]
    columns = [
        *words("Delivered", "With prices to", "First call", "Last call", "Last settled"),
        *figures("Calls", "Live"),
    ]
    note = "A call is always scored as it was first delivered. Days of delivery are in UTC."
    return ReportTable(
        f"Each delivery of {name}, newest first", columns, rows, note, "deliveries", _MOST_PRINTED
    )


def _of_group(subject: Subject, group: Group) -> list[Part]:
    name = group.lead.caller
    if not group.lead.is_outside:
        return []
    calls = pd.concat(calls_of(each, name) for each in subject.assets_of(group.lead))
    deliveries = _deliveries(calls)
    timeline = [_timeline(subject, name, deliveries)] if subject.picked else []
    return [*timeline, _table(name, deliveries)]


def _sign_off(subject: Subject) -> list[Part]:
    has_calls = any(group.lead.is_outside for group in groups_of(subject))
    return [SignOff("Reviewer's sign-off", _SIGN_OFF)] if has_calls else []


SECTION = ReportSection(
    "deliveries", "Calendar of the calls", "calendar", _sign_off, _sign_off, of_group=_of_group
)
