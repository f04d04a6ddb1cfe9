"""The candidates of each model, and the setting chosen for each block."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean

from updown.data.notes import counted
from updown.models.results import CandidateErrors
from updown.reporting.findings.block_names import block_labels
from updown.reporting.findings.chart import Axis, Chart, Dots, Plot, in_rows, padded
from updown.reporting.findings.formats import percent
from updown.reporting.findings.knowledge import families
from updown.reporting.findings.parts import Paragraph, Part
from updown.reporting.findings.section import OneAsset, ReportSection
from updown.reporting.findings.source_line import source_line
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    percent_cell,
    words,
)
from updown.reporting.findings.vocabulary import model_name

_CHOOSING = {
    "each-block": "Each test block chooses afresh, on the rows just before it.",
    "never": "The choice is made once, on the validation rows, and holds for every test block.",
}


def _candidates_plot(name: str, candidates: Sequence[CandidateErrors], errors: Axis) -> Plot:
    keys = {key for candidate in candidates for key in candidate.setting}
    axis = Axis(counted(len(candidates), "candidate"), names=[""] * len(candidates))
    if len(keys) == 1:
        key = keys.pop()
        axis = Axis(key, names=[str(each.setting[key]).removesuffix(".0") for each in candidates])
    tips = [
        f"{each.name}\nTraining {percent(each.training_error)}\n"
        f"Validation {percent(each.validation_error)}"
        for each in candidates
    ]
    seen = [each.training_error for each in candidates]
    new = [each.validation_error for each in candidates if each.validation_error is not None]
    marks = [
        Dots("Training error", range(len(seen)), seen, "muted", "ring", tips),
        Dots("Validation error", range(len(new)), new, "accent", "dot", tips[: len(new)]),
    ]
    return Plot(axis, errors, marks, model_name(name), height=60)


def _candidates_chart(subject: OneAsset, names: Sequence[str]) -> Chart:
    groups = {name: subject.detail.models[name].candidates for name in names}
    every = [candidate for candidates in groups.values() for candidate in candidates]
    seen = [each.training_error for each in every]
    new = [each.validation_error for each in every if each.validation_error is not None]
    title = "No validation outcome is known yet"
    if new:
        title = (
            f"Before the test, candidates averaged {percent(fmean(seen))} error on dates they had "
            f"seen, and {percent(fmean(new))} on new ones"
        )
    description = (
        "Training and validation error of each candidate, over the validation blocks. One that "
        "does far better in training has memorised its past rather than learnt from it."
    )
    errors = Axis("Error", "percent", span=padded(seen + new, 0.03))
    plots = [_candidates_plot(name, candidates, errors) for name, candidates in groups.items()]
    caption = Caption(title, description, source_line(subject.run, subject.asset))
    return Chart("candidates", caption, in_rows(plots, 5), ["Candidate", "Training", "Validation"])


def _candidates_table(subject: OneAsset) -> ReportTable:
    record = subject.detail.models[subject.model]
    chosen = list(record.chosen.values())
    rows = [
        [
            Cell(candidate.name),
            percent_cell(candidate.validation_error),
            percent_cell(candidate.training_error),
            count_cell(chosen.count(candidate.name)),
        ]
        for candidate in record.candidates
    ]
    columns = [
        ColumnHead("Candidate", term="Candidate"),
        ColumnHead("Validation error", True, "Validation"),
        ColumnHead("Training error", True, "Training"),
        ColumnHead("Blocks chosen for", True),
    ]
    note = (
        f"These errors are from before the test. {_CHOOSING[subject.run.settings.calendar.refit]}"
    )
    title = f"Candidates of {model_name(subject.model)}"
    return ReportTable(title, columns, rows, note, key="candidates")


def _chosen_table(subject: OneAsset, names: Sequence[str]) -> ReportTable:
    detail, labels = subject.detail, block_labels(subject.detail.blocks)
    rows = [
        [
            Cell(labels[block.name], link={"block": block.name, "section": "choice"}),
            *(Cell(detail.models[name].chosen.get(block.name, "")) for name in names),
        ]
        for block in detail.blocks
        if block.role == "test"
    ]
    columns = [ColumnHead("Block", term="Block"), *words(*map(model_name, names))]
    note = (
        f"{_CHOOSING[subject.run.settings.calendar.refit]} The fewest errors win, and a tie goes "
        "to the first in the grid. The dashboard shows every candidate's errors for any block."
    )
    return ReportTable("Settings chosen for each test block", columns, rows, note, key="chosen")


def _in_stretches(table: ReportTable) -> ReportTable:
    """One row for each stretch of blocks that chose the same settings."""
    rows = []
    for _, alike in groupby(table.rows, lambda row: row[1:]):
        first, *later = alike
        name = f"{first[0].text} to {later[-1][0].text}" if later else first[0].text
        rows.append([Cell(name), *first[1:]])
    return replace(table, rows=rows)


def _of_asset(subject: OneAsset) -> list[Part]:
    names = families(subject.asset, subject.detail)
    if not names:
        return []
    chosen = _chosen_table(subject, names)
    if not subject.picked:
        return [_candidates_chart(subject, names), _in_stretches(chosen)]
    if subject.model not in names:
        return [Paragraph(f"{model_name(subject.model)} has no settings of its own."), chosen]
    return [_candidates_chart(subject, [subject.model]), _candidates_table(subject), chosen]


SECTION = ReportSection(
    "settings", "Settings", "models", _of_asset, place="appendix", about_fits=True
)
