"""On the dashboard, why a block got its setting: every candidate's errors on the choosing rows."""

from collections.abc import Sequence

from updown.data.notes import counted
from updown.models.results import BlockDates, CandidateErrors
from updown.reporting.findings.block_names import block_labels
from updown.reporting.findings.formats import count, percent, period
from updown.reporting.findings.knowledge import families
from updown.reporting.findings.parts import Chooser, Paragraph, Part, Remark
from updown.reporting.findings.section import OneAsset, ReportSection
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    figures,
    percent_cell,
    words,
)
from updown.reporting.findings.vocabulary import model_name, not_here

_TIE_RULE = "The candidate with the fewest errors is chosen. A tie goes to the first in the grid."
_NOT_SAVED = "This run did not save each block's errors. Run the study again to see them."
_MAP_NOTE = (
    "Darker is a lower error, and ✓ marks the choice. C is how hard a fit tries to get every "
    "training row right, and gamma how tightly its dividing line may bend."
)


def _sentence(block: BlockDates, candidates: Sequence[CandidateErrors], errors: list[int]) -> str:
    fewest = min(errors)
    rows = counted(block.selection_rows, "row")
    if block.selection_first and block.selection_last:
        rows += f" from {period(block.selection_first, block.selection_last)}"
    sentence = (
        f"For block {block.name}, {candidates[errors.index(fewest)].name} was chosen: it was wrong "
        f"on {count(fewest)} of the {rows}."
    )
    if len(errors) == 1:
        return f"{sentence} It is the only candidate."
    if tied := errors.count(fewest) - 1:
        return f"{sentence} It tied with {counted(tied, 'other')}, and comes first in the grid."
    return f"{sentence} The next best was wrong on {count(sorted(errors)[1])}."


def _errors_table(
    model: str, block: BlockDates, candidates: Sequence[CandidateErrors], errors: list[int]
) -> ReportTable:
    """The fewest errors first. Equal ones keep the order of the grid, so the choice leads."""
    rows = [
        [
            Cell(candidates[place].name),
            percent_cell(errors[place] / block.selection_rows),
            count_cell(errors[place]),
            count_cell(place + 1),
        ]
        for place in sorted(range(len(errors)), key=errors.__getitem__)
    ]
    columns = [
        ColumnHead("Candidate", term="Candidate"),
        *figures("Error", "Wrong calls", "Place in the grid"),
    ]
    title = f"Candidates of {model_name(model)} on the rows that chose for {block.name}"
    return ReportTable(title, columns, rows, _TIE_RULE, key=f"choice-{model}-{block.name}")


def _kernel_map(
    block: BlockDates, candidates: Sequence[CandidateErrors], errors: list[int]
) -> ReportTable:
    """A row for each kernel and C, and a column for each gamma. A linear kernel has no gamma."""
    fewest, most, chosen = min(errors), max(errors), errors.index(min(errors))
    cells: dict[str, dict[str, Cell]] = {}
    for place, (candidate, wrong) in enumerate(zip(candidates, errors, strict=True)):
        setting, rate = candidate.setting, wrong / block.selection_rows
        text = f"✓ {percent(rate)}" if place == chosen else percent(rate)
        column = f"gamma {setting['gamma']:g}" if "gamma" in setting else "No gamma"
        shade = (most - wrong + 1) / (most - fewest + 1)
        row = cells.setdefault(f"{setting['kernel']}, C {setting['C']:g}", {})
        row[column] = Cell(text, rate, shade=shade)
    gammas = list(dict.fromkeys(column for row in cells.values() for column in row))
    rows = [
        [Cell(name), *(cells[name].get(gamma, Cell("")) for gamma in gammas)]
        for name in sorted(cells, key=lambda name: name.partition(",")[0])
    ]
    columns = [*words("Kernel and C"), *figures(*gammas)]
    title = f"The same errors, by C and gamma, for {block.name}"
    return ReportTable(title, columns, rows, _MAP_NOTE, key=f"kernels-{block.name}")


def _of_family(subject: OneAsset, model: str, block: BlockDates) -> list[Part]:
    record = subject.detail.models[model]
    errors = record.selection_errors[block.name]
    if not block.selection_rows:
        return [
            Paragraph("No earlier outcome was known, so the first candidate was taken.", "lead")
        ]
    parts: list[Part] = [
        Paragraph(_sentence(block, record.candidates, errors), "lead"),
        _errors_table(model, block, record.candidates, errors),
    ]
    return [*parts, _kernel_map(block, record.candidates, errors)] if model == "svm" else parts


def _of_asset(subject: OneAsset) -> list[Part]:
    """An ensemble has no setting of its own, so its members' choices are shown."""
    names = families(subject.asset, subject.detail)
    if not names or not subject.picked:
        return []
    if not subject.detail.models[names[0]].selection_errors:
        return [Paragraph(_NOT_SAVED)]
    overlap, asked = subject.detail.overlap, subject.picked.block
    if subject.model in names:
        names = [subject.model]
    elif overlap is None or subject.model not in overlap.ensembles:
        return []
    tests = {block.name: block for block in subject.detail.blocks if block.role == "test"}
    block = tests.get(asked) or list(tests.values())[-1]
    parts: list[Part] = [Chooser("block", "Block", block_labels(tests.values()), block.name)]
    if asked and asked not in tests:
        missing = f"{not_here('test block', asked)} Showing {block.name}."
        parts.insert(0, Remark("No such block", missing, is_serious=True))
    return parts + [part for name in names for part in _of_family(subject, name, block)]


SECTION = ReportSection(
    "choice", "Why this setting?", "models", _of_asset, place=None, about_fits=True
)
