"""The rigour ladder: the same data, scored in the ways that people go wrong."""

from updown.data.notes import counted
from updown.reporting.findings.chart import Axis, Boxes, Chart, Plot
from updown.reporting.findings.formats import percent
from updown.reporting.findings.parts import Paragraph, Part
from updown.reporting.findings.section import OneAsset, ReportSection
from updown.reporting.findings.source_line import source_line
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ReportTable,
    count_cell,
    figures,
    percent_cell,
    words,
)
from updown.reporting.findings.vocabulary import model_name

# Each rung's title and method, by its code.
_RUNGS = {
    "level-4": ("Level 4: no split", "Fitted, tuned and tested on the same rows."),
    "level-3": (
        "Level 3: tuned on the test",
        "Trained on the first 70% of rows; the setting that did best on the last 30% is shown.",
    ),
    "level-2": (
        "Level 2: prepared outside the folds",
        "Tuned by cross-validation, but scaled and selected on all rows, the test included.",
    ),
    "level-1": (
        "Level 1: test locked",
        "Scaled, selected and tuned inside time-ordered folds; the last 30% is scored once.",
    ),
    "shuffled": (
        "Shuffled split",
        "A random 70/30 split (seed 42), so the model trains on the test rows' future.",
    ),
    "same-day": (
        "Same-day feature",
        "Level 1, with the open-to-close change of the period being called as a feature.",
    ),
}
_OWN = "This report's own test"
_WARNING = (
    "Figures marked invalid come from methods that are wrong on purpose. They show where an "
    "impressive hit rate can come from, and never reach a verdict."
)
_NOT_RUN = (
    "The ladder was not run. It scores the same data in the ways that people go wrong, beside "
    "the honest figure. To get it, set ladder = true under [checks] in the study file."
)


def _table(subject: OneAsset, models: list[str]) -> ReportTable:
    asset = subject.asset
    rows = [
        [
            Cell(_RUNGS[rung.code][0], aside=_RUNGS[rung.code][1]),
            Cell("Valid" if rung.valid else "INVALID"),
            count_cell(rung.decisions),
            percent_cell(rung.baseline_accuracy),
            *(percent_cell(rung.accuracy.get(model)) for model in models),
        ]
        for rung in subject.detail.ladder
    ]
    own = [percent_cell(1 - asset.models[model].error_rate) for model in models]
    baseline = percent_cell(1 - asset.fitted[0].baseline.error_rate)
    rows.append([Cell(_OWN), Cell("Valid"), count_cell(asset.fitted[0].decisions), baseline, *own])
    columns = [
        *words("Way of scoring", "Method"),
        *figures("Decisions", "Baseline", *map(model_name, models)),
    ]
    return ReportTable("Hit rates by way of scoring", columns, rows, _WARNING, key="ladder")


def _chart(subject: OneAsset, models: list[str]) -> Chart:
    asset = subject.asset
    own = max(1 - asset.models[model].error_rate for model in models)
    bars = [(_RUNGS[r.code][0], max(r.accuracy.values()), r.valid) for r in subject.detail.ladder]
    bars.append((_OWN, own, True))
    marks = []
    for is_valid in (False, True):
        shown = {line: rate for line, (_, rate, valid) in enumerate(bars) if valid == is_valid}
        marks.append(
            Boxes(
                "Valid" if is_valid else "INVALID",
                [(0, rate) for rate in shown.values()],
                [(line - 0.33, line + 0.33) for line in shown],
                "accent" if is_valid else "grey",
                [f"{bars[line][0]}: {percent(rate)}" for line, rate in shown.items()],
            )
        )
    claimed = max(rate for _, rate, valid in bars if not valid)
    caption = Caption(
        f"Invalid methods claim to be right on up to {percent(claimed)}; this report's own test "
        f"gives {percent(own)} at best, on {counted(asset.fitted[0].decisions, 'decision')}",
        "The best single model's hit rate under each way of scoring. The rungs score other dates "
        "than the test does, and often fewer, so even a valid one can differ from it by luck.",
        source_line(subject.run, asset),
    )
    lines = Axis(names=[title for title, _, _ in bars])
    plot = Plot(Axis("Right on", "percent", span=(0, 1)), lines, marks, height=12 * len(bars))
    return Chart("ladder", caption, [[plot]], ["Hit rate"])


def _of_asset(subject: OneAsset) -> list[Part]:
    rungs = subject.detail.ladder
    if not rungs:
        return [Paragraph(_NOT_RUN)] if subject.picked and subject.detail.features else []
    models = list(dict.fromkeys(model for rung in rungs for model in rung.accuracy))
    return [_chart(subject, models), _table(subject, models)]


SECTION = ReportSection(
    "ladder", "The rigour ladder", "checks", _of_asset, place="appendix", about_fits=True
)
