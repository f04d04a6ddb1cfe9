"""The data that went in: its history, its repairs, and any asset that could not be used."""

import re
from pathlib import PurePath

import pandas as pd

from updown.data.notes import Note, counted
from updown.reporting.findings.chart import Axis, Boxes, Chart, Curve, Plot, padded
from updown.reporting.findings.formats import day, listed, percent
from updown.reporting.findings.parts import Paragraph, Part, Remark
from updown.reporting.findings.section import OneAsset, ReportSection, Subject, Universe
from updown.reporting.findings.source_line import source_line, sources_of
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    words,
)
from updown.study.format.run_json import Run, SavedAsset

_CASES_NAMED = 3
# A sentence that tells the study's author how to set a key.
_INSTRUCTION = re.compile(r"(?<=\. )(To|Check) [^.]* = .*")


def _history(subject: OneAsset) -> Chart:
    asset, rows = subject.asset, subject.files.rows(subject.asset)
    is_prices = asset.kind == "prices"
    line = rows["close"].dropna() if is_prices else (2 * rows["label"].dropna() - 1).cumsum()
    dates, values = list(pd.DatetimeIndex(line.index).date), line.tolist()
    span = padded(values, 0.04 * (max(values) - min(values)) or 1)
    validation, test = asset.calendar.validation_start, asset.calendar.test_start
    marks: list[Boxes | Curve] = [
        Boxes("Test", [(test, max(test, dates[-1]))], [span], "tint"),
        Curve("", dates, values, "ink"),
    ]
    if validation < test:
        marks.insert(0, Boxes("Validation", [(validation, test)], [span], "wash"))
    shown = "The closing price" if is_prices else "The running count of ups less downs"
    longest = max(asset.cards, key=lambda card: card.decisions)
    outcomes = (
        f"the outcomes that {longest.caller} called"
        if longest.is_outside
        else "the test's outcomes"
    )
    caption = Caption(
        f"{percent((longest.ups or 0) / longest.decisions)} of {outcomes} were up",
        f"{shown}, with the test shaded from {day(test)}.",
        source_line(subject.run, asset),
    )
    axis = Axis("Close" if is_prices else "Ups less downs", span=span)
    plot = Plot(Axis(kind="date"), axis, marks, height=80)
    return Chart("history", caption, [[plot]], ["Validation", "Test"] if validation < test else [])


def _whose_notes(run: Run, asset: SavedAsset) -> str:
    """A note on a series or a benchmark opens with its name, and any other is on the asset."""
    files = [source.file for source in sources_of(run, asset) if source.role == "data"]
    sentences = [
        f"The series {entry.name or PurePath(entry.path).stem} is from {entry.path}."
        for entry in run.settings.series
    ]
    if benchmark := run.settings.target.benchmark:
        sentences.append(f"The benchmark is from {benchmark.path}.")
    which = "A row that names no other input" if sentences else "Every row"
    return " ".join([f"{which} is about {listed(files)}.", *sentences])


def _message(subject: Subject, note: Note) -> str:
    """A paper's reader cannot change the study."""
    return note.message if subject.picked else _INSTRUCTION.sub("", note.message).strip()


def _repairs(subject: OneAsset) -> Part:
    detail = subject.detail
    if not detail.notes:
        return Paragraph("The data needed no repair.")
    rows = [
        [
            Cell(_message(subject, note), aside=note.code if subject.picked else ""),
            count_cell(note.count) if note.count else Cell(""),
            Cell(listed(note.examples, _CASES_NAMED)),
        ]
        for note in detail.notes
    ]
    columns = [
        ColumnHead("What was found or done"),
        ColumnHead("Rows", True),
        *words("Cases"),
    ]
    whose = _whose_notes(subject.run, subject.asset)
    return ReportTable("Repairs and observations", columns, rows, whose, key="repairs")


def _every_case(subject: OneAsset) -> list[Part]:
    """On the dashboard, if the table of repairs could not name them all."""
    notes = subject.detail.notes
    if not (subject.picked and any(len(note.examples) > _CASES_NAMED + 1 for note in notes)):
        return []
    rows = [[Cell(case), Cell(note.code)] for note in notes for case in note.examples]
    heads = ("Date or row", "Repair")
    return [ReportTable("Every case", words(*heads), rows, key="repaired", searched=heads)]


def _skipped(run: Run) -> list[Part]:
    rows = [[Cell(skipped.name), Cell(skipped.reason)] for skipped in run.skipped]
    title = "Assets that could not be evaluated"
    return [ReportTable(title, words("Asset", "Reason"), rows, key="skipped")] if rows else []


def _of_asset(subject: OneAsset) -> list[Part]:
    # From a chart, a reader could take the vendor's prices out of the paper.
    parts: list[Part] = [_history(subject)] if subject.picked else []
    return [*parts, _repairs(subject), *_every_case(subject), *_skipped(subject.run)]


def _of_universe(subject: Universe) -> list[Part]:
    """Each kind of repair once. The wording is that of the first asset that needed it."""
    holders: dict[str, dict[str, str]] = {}
    for asset, outline in zip(subject.run.assets, subject.outlines, strict=True):
        for note in outline.notes:
            holders.setdefault(note.code, {}).setdefault(asset.name, _message(subject, note))
    rows = [
        [Cell(listed(list(messages), 3)), Cell(next(iter(messages.values())))]
        for messages in holders.values()
    ]
    columns = words("Assets", "What was found or done, in the first of them")
    table = ReportTable("Repairs and observations", columns, rows, key="repairs")
    return [table if rows else Paragraph("The data needed no repair."), *_skipped(subject.run)]


def _for_page_one(run: Run, _asset: SavedAsset | None) -> list[Remark]:
    if not run.skipped:
        return []
    names = listed([skipped.name for skipped in run.skipped], 6)
    text = f"{counted(len(run.skipped), 'asset')} could not be evaluated: {names}."
    return [Remark("Left out", f"{text} The section on the data says why.")]


SECTION = ReportSection(
    "data", "The data and its repairs", "data", _of_asset, _of_universe, for_page_one=_for_page_one
)
