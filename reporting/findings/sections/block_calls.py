"""On the dashboard, one block in full: its dates, its settings and every call."""

from dataclasses import replace

import pandas as pd

from updown.data.notes import counted
from updown.models.results import BlockDates
from updown.reporting.findings.formats import percent
from updown.reporting.findings.knowledge import block_facts, pending_outcome
from updown.reporting.findings.parts import Chooser, Facts, Paragraph, Part, Remark, Subheading
from updown.reporting.findings.row_accounts import accounts_table
from updown.reporting.findings.section import Group, OneAsset, ReportSection, Subject
from updown.reporting.findings.sections.blocks import labels_of
from updown.reporting.findings.sections.every_call import calls_in_view, calls_table
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    date_cell,
    ratio_cell,
)
from updown.reporting.findings.vocabulary import VERDICT_LABELS, call_word, model_name, not_here

_COLUMNS = [
    ColumnHead("Date"),
    ColumnHead("Call", term="Call"),
    ColumnHead("Outcome", term="Label"),
    ColumnHead("Result"),
    ColumnHead("Outcome known on"),
    ColumnHead("Baseline's call", term="Baseline"),
    ColumnHead("Score", True),
]
_SCORE_NOTE = (
    "A score is the model's own measure of “up”. Scores from different blocks do not compare."
)


def _calls_table(subject: OneAsset, block: BlockDates) -> ReportTable:
    calls = subject.predictions[subject.predictions["block"] == block.name]
    baseline = calls[calls["model"] == "baseline"].set_index("date")["predicted"]
    verdict = VERDICT_LABELS[subject.asset.models[subject.model].standing]
    rows = []
    for call in calls[calls["model"] == subject.model].to_dict("records"):
        word, when = call_word(call["predicted"]), call["date"].date()
        if pd.isna(call["actual"]):
            # A call whose outcome is still to come could be acted on, so it carries its verdict.
            outcome = pending_outcome(subject.asset, block, when)
            cells = [Cell(f"{word} (verdict: {verdict})"), Cell(outcome), Cell(""), Cell("")]
        else:
            cells = [
                Cell(word),
                Cell(call_word(call["actual"])),
                Cell("Right" if call["actual"] == call["predicted"] else "Wrong"),
                date_cell(call["label_known_on"].date()),
            ]
        link = {"page": "calendar", "block": "", "date": str(when), "section": "knowledge"}
        usual = Cell(call_word(baseline[call["date"]]))
        rows.append([Cell(str(when), when, link=link), *cells, usual, ratio_cell(call["score"])])
    title = f"Every call in block {block.name}"
    return ReportTable(title, _COLUMNS, rows, _SCORE_NOTE, key=f"calls-{block.name}")


def _error_sentence(group: Group, block: str) -> str:
    for scored in group.blocks:
        if scored.block == block and (score := scored.scores.get(group.lead.caller)):
            return (
                f"Its error was {percent(score.error_rate)}: {score.errors:,} of "
                f"{counted(score.decisions, group.lead.unit)}. The baseline's was "
                f"{percent(score.error_rate + score.edge)}."
            )
    return "None of its calls in this block has a known outcome."


def _of_fitted(subject: OneAsset, group: Group, name: str) -> list[Part]:
    block = next(block for block in subject.detail.blocks if block.name == name)
    facts: list[Part] = [
        Facts(block_facts(subject.run, subject.asset, subject.detail, block, subject.model))
    ]
    if accounts := accounts_table(block):
        facts.append(accounts)
    if block.role == "validation":
        unsaved = "This block served only to choose settings, so its calls are not saved."
        return [Paragraph(unsaved, "lead"), *facts]
    return [Paragraph(_error_sentence(group, name), "lead"), *facts, _calls_table(subject, block)]


def _of_outside(subject: Subject, group: Group, name: str) -> list[Part]:
    """An outside caller's block is the quarter or year in which its calls start."""
    calls, period = calls_in_view(subject, group.lead), pd.Period(name)
    calls = calls[calls["start"].between(period.start_time, period.end_time)]
    table = calls_table(subject, group.lead, calls, f"Every call in block {name}")
    return [Paragraph(_error_sentence(group, name), "lead"), replace(table, key=f"calls-{name}")]


def _of_group(subject: Subject, group: Group) -> list[Part]:
    asked, labels = subject.picked.block if subject.picked else "", labels_of(subject, group)
    if not (asked and labels):
        return []
    if asked not in labels:
        options = {"": "Pick a block"} | labels
        missing = Remark("No such block", not_here("block", asked), is_serious=True)
        return [missing, Chooser("block", "Block", options, "")]
    opening: list[Part] = [
        Chooser("block", "Block", labels, asked),
        Subheading(f"{model_name(group.lead.caller)} in block {asked}"),
    ]
    if isinstance(subject, OneAsset) and not group.lead.is_outside:
        return [*opening, *_of_fitted(subject, group, asked)]
    return [*opening, *_of_outside(subject, group, asked)]


SECTION = ReportSection("block", "One block", "blocks", place=None, of_group=_of_group)
