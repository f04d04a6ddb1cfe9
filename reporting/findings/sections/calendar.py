"""The split calendar: which dates trained, chose and tested each model."""

from datetime import date, timedelta

from updown.data.notes import counted
from updown.models.results import BlockDates, RowUse
from updown.reporting.findings.block_names import ROLE_LABELS, block_labels
from updown.reporting.findings.chart import Axis, Boxes, Chart, Plot
from updown.reporting.findings.formats import count, day, period
from updown.reporting.findings.knowledge import fit_date
from updown.reporting.findings.palette import Tone
from updown.reporting.findings.parts import Paragraph, Part
from updown.reporting.findings.section import OneAsset, ReportSection
from updown.reporting.findings.sections.known_on_date import picked_date
from updown.reporting.findings.source_line import source_line
from updown.reporting.findings.table import Caption
from updown.study.format.run_json import Run, SavedAsset

_DAY = timedelta(days=1)
_TONES: dict[str, Tone] = {
    "Training": "grey",
    "Validation": "soft",
    "Test": "accent",
    "Without a label": "ink",
    "In the gap": "muted",
    "Purged": "warning",
    "Purged or in the gap": "warning",
}
_LEFT_OUT: dict[RowUse, str] = {
    "no-label": "Without a label",
    "gap": "In the gap",
    "purged": "Purged",
}


def calendar_sentence(run: Run, asset: SavedAsset) -> str:
    """When each period starts, and when the models are fitted."""
    pin, settings = asset.calendar, run.settings.calendar
    size = counted(pin.block, "row") if isinstance(pin.block, int) else f"one {pin.block}"
    fitting = (
        "Each model is fitted afresh before every block, on outcomes known by the block's first "
        "date, with the settings that did best in the blocks just before"
        if settings.refit == "each-block"
        else "Each model's settings are chosen on the validation rows; it is then fitted once, "
        "on outcomes known when the test began, and never again"
    )
    gap = f", and leaves a gap of {counted(settings.gap, 'row')}" if settings.gap else ""
    return (
        f"The data starts on {day(pin.data_start)}, validation on {day(pin.validation_start)} and "
        f"the test on {day(pin.test_start)}, in blocks of {size}. {fitting}. A fit uses at most "
        f"the latest {count(settings.max_train_rows)} rows{gap}."
    )


def _spans(block: BlockDates, fitted_on: date) -> list[tuple[str, date, date, int]]:
    """What to draw on a block's line: each part's name, its first and last dates, and its rows."""
    spans = [
        ("Training", block.train_first, block.train_last, block.train_rows),
        (ROLE_LABELS[block.role], block.first, block.last, block.rows),
    ]
    spans += [
        (_LEFT_OUT[group.use], first, last, group.rows)
        for group in block.rows_before
        if group.use in _LEFT_OUT
        for first, last in group.spells
        if last >= block.train_first
    ]
    # An old run has no dates for these rows. They lie somewhere after the training rows.
    if not block.rows_before and (left_out := block.purged_rows + block.gap_rows):
        last = fitted_on - _DAY
        spans.append(("Purged or in the gap", min(block.train_last + _DAY, last), last, left_out))
    return spans


def _timeline(subject: OneAsset) -> Plot:
    blocks = subject.detail.blocks
    spans = [
        (line, block, *span)
        for line, block in enumerate(blocks)
        for span in _spans(block, fit_date(subject.run, subject.detail, block))
    ]
    marks = []
    for name, tone in _TONES.items():
        x, y, tips, links = [], [], [], []
        for line, block, kind, first, last, rows in spans:
            if kind == name:
                x.append((first, last + _DAY))
                y.append((line - 0.38, line + 0.38))
                tips.append(
                    f"{block.name}\n{period(first, last)}\n{name}: {counted(rows, 'row')} in all"
                )
                links.append({"date": str(block.first), "section": "knowledge"})
        if x:
            marks.append(Boxes(name, x, y, tone, tips, links))
    names = [label.replace(" (validation)", "") for label in block_labels(blocks).values()]
    picked = picked_date(subject)
    is_inside = picked is not None and blocks[0].train_first <= picked <= blocks[-1].last
    dates = Axis(kind="date", rule=picked if is_inside else None)
    return Plot(dates, Axis(names=names), marks, height=min(max(7.5 * len(blocks), 50), 130))


def _caption(subject: OneAsset) -> Caption:
    blocks = subject.detail.blocks
    late = sum(block.last_label_known_on > block.first for block in blocks)
    tests = sum(block.role == "test" for block in blocks)
    title = (
        f"{counted(late, 'block')} used outcomes that were not yet known"
        if late
        else "Every block was called by models that had learnt only from its past"
    )
    description = (
        f"One bar for each of {counted(len(blocks) - tests, 'validation block')} and "
        f"{counted(tests, 'test block')}: its training dates, then the block itself."
    )
    return Caption(title, description, source_line(subject.run, subject.asset))


def _of_asset(subject: OneAsset) -> list[Part]:
    terms = ["Training", "Purged", "Validation", "Test", "Block"]
    return [
        Paragraph(calendar_sentence(subject.run, subject.asset)),
        Chart("timeline", _caption(subject), [[_timeline(subject)]], terms),
    ]


SECTION = ReportSection("calendar", "Split calendar", "calendar", _of_asset, about_fits=True)
