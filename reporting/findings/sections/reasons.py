"""The figures behind each verdict, and the rule that decided it."""

from updown.data.notes import counted
from updown.models.results import ModelSummary
from updown.models.scoring.decisions import WIN_LEVEL
from updown.reporting.findings import formats
from updown.reporting.findings.answer import kind_of_entrant
from updown.reporting.findings.formats import count, signed
from updown.reporting.findings.parts import Facts, Paragraph, Part
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    edge_cell,
    p_cell,
    percent_cell,
)
from updown.reporting.findings.verdicts import (
    Results,
    best_first,
    by_baseline,
    flags_on,
    leading_model,
    model_reason,
    reason,
    result_cell,
)
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.run_json import BaselineErrors, SavedAsset

SCORES_NOTE = (
    "Error is the share of calls that were wrong. Edge is the baseline's error minus the model's, "
    "in points: above zero is better. Intervals (95%) take each model alone; the verdict is "
    f"stricter, and needs an adjusted p below {WIN_LEVEL}."
)
_OWN_BASELINES = "Each baseline is on the dates of the rows below it."
_MOST_REASONS_PRINTED = 12
_COLUMNS = [
    ColumnHead("Model"),
    ColumnHead("Wrong calls", True),
    ColumnHead("Error", True, "Error"),
    ColumnHead("Error interval", True, "Interval"),
    ColumnHead("Edge", True, "Edge"),
    ColumnHead("Edge interval", True, "Interval"),
    ColumnHead("Adjusted p", True, "Adjusted p"),
    ColumnHead("Verdict"),
]


def _errors(name: str, result: BaselineErrors | ModelSummary) -> list[Cell]:
    return [
        Cell(model_name(name)),
        count_cell(result.errors),
        percent_cell(result.error_rate),
        Cell(formats.percent_range(result.error_interval)),
    ]


def _model_rows(models: Results) -> list[list[Cell]]:
    return [
        [
            *_errors(name, model),
            edge_cell(model.edge),
            Cell(formats.signed_range(model.edge_interval)),
            p_cell(model.p_adjusted),
            result_cell(model),
        ]
        for name, model in models.items()
    ]


def scores_table(asset: SavedAsset) -> ReportTable:
    """The baseline's errors, then each model's with its edge, p and verdict."""
    parts, rows = by_baseline(asset), []
    for group, models in parts:
        rows += [[*_errors("baseline", group.baseline), *[Cell("")] * 4], *_model_rows(models)]
    note = SCORES_NOTE if len(parts) == 1 else f"{SCORES_NOTE} {_OWN_BASELINES}"
    columns = [ColumnHead(kind_of_entrant([asset]).capitalize()), *_COLUMNS[1:]]
    return ReportTable("Errors over the whole test", columns, rows, note, key="scores")


def period_sentence(asset: SavedAsset) -> str:
    """The test's dates, and how its outcomes fell."""
    name = leading_model(asset)
    test = asset.group_of(name).test
    whose = f" of {model_name(name)}" if asset.callers else ""
    flats = f" ({count(test.flats)} flat, counted as down)" if test.flats else ""
    return (
        f"The test{whose} runs from {formats.period(test.first, test.last)}: "
        f"{counted(test.decisions, 'decision')}, of which {count(test.ups)} went up and "
        f"{count(test.decisions - test.ups)} did not{flats}."
    )


def _of_asset(subject: OneAsset) -> list[Part]:
    asset = subject.asset
    names = list(asset.models)
    if asset.callers and not subject.picked:
        names = best_first(asset.models)[:_MOST_REASONS_PRINTED]
    return [
        Paragraph(period_sentence(asset)),
        scores_table(asset),
        Facts({model_name(name): model_reason(asset, name) for name in names}),
    ]


def _of_universe(subject: Universe) -> list[Part]:
    pooled = subject.run.pooled
    if pooled is None:
        return []
    method = (
        f"The pooled test runs from {formats.period(pooled.first, pooled.last)}. On each of its "
        f"{counted(pooled.dates, 'date')} it takes a model's mean result over the assets, so every "
        "date weighs the same, and assets that move together count for less."
    )
    reasons = {
        model_name(name): reason(
            model, f"Its edge was {signed(model.edge)} points", flags_on(subject.run, name)
        )
        for name, model in pooled.models.items()
    }
    rows = _model_rows(pooled.models)
    table = ReportTable("Errors over all the assets", _COLUMNS, rows, SCORES_NOTE, key="scores")
    return [Paragraph(method), table, Facts(reasons)]


SECTION = ReportSection("reasons", "Why each verdict", "models", _of_asset, _of_universe)
