"""Page 1 and the Overview. A member who reads nothing else must reach the right conclusion.

It is worded from `run.json` alone, so that `verify` can word it again from a PDF's attachments.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from updown.data.notes import counted
from updown.models.results import ModelSummary, Pooled
from updown.reporting.findings.answer import (
    Answer,
    asset_answer,
    kind_of_entrant,
    question,
    run_answer,
)
from updown.reporting.findings.asset_ranking import ranked_table
from updown.reporting.findings.formats import count, day, signed_range
from updown.reporting.findings.parts import Remark
from updown.reporting.findings.sections import SECTIONS
from updown.reporting.findings.source_line import source_line
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    Whisker,
    edge_cell,
    percent_cell,
)
from updown.reporting.findings.verdicts import (
    Results,
    best_first,
    by_baseline,
    is_worse,
    result_cell,
)
from updown.reporting.findings.vocabulary import OUTSIDE_CALLER, model_description, model_name
from updown.reporting.findings.warnings import flag_remarks
from updown.study.format.run_json import Run, SavedAsset

_MOST_CALLERS = 6
_COLUMNS = [
    ColumnHead("Verdict"),
    ColumnHead("Right on", True, "Hit rate"),
    ColumnHead("Edge", True, "Edge"),
    ColumnHead("Worse · better", term="Interval"),
]


@dataclass(frozen=True)
class PageOne:
    """`warnings` bear on the verdict and follow the answer; `remarks` follow `scores`.

    A universe has a `ranking` of its assets, and has `scores` only if it was pooled.
    """

    kicker: str
    title: str
    question: str
    answer: Answer
    warnings: list[Remark]
    scores: ReportTable | None
    remarks: list[Remark]
    ranking: ReportTable | None


def _model_row(name: str, model: ModelSummary, is_caller: bool, reach: float) -> list[Cell]:
    whisker = Whisker(model.edge, model.edge_interval, reach)
    aside = OUTSIDE_CALLER if is_caller else model_description(name)
    return [
        Cell(model_name(name), aside=aside, link={"page": "blocks", "model": name}),
        result_cell(model),
        percent_cell(1 - model.error_rate),
        edge_cell(model.edge),
        Cell(f"Interval {signed_range(model.edge_interval)} points", sketch=whisker),
    ]


def _shown(models: Results, assets: Sequence[SavedAsset]) -> Results:
    """Every fitted model, and as many of the leading outside callers as page 1 has room for."""
    callers = [name for name in best_first(models) if any(name in a.callers for a in assets)]
    return {name: model for name, model in models.items() if name not in callers[_MOST_CALLERS:]}


def _scores(
    models: Results, assets: Sequence[SavedAsset], baseline_error: float | None, source: str
) -> ReportTable:
    """Without one `baseline_error` for all, each row gives the baseline's on its own dates."""
    shown, kind = _shown(models, assets), kind_of_entrant(assets)
    reach = max(0.01, *(abs(end) for model in shown.values() for end in model.edge_interval))
    columns = [ColumnHead(kind.capitalize()), *_COLUMNS]
    rows = [
        _model_row(name, model, any(name in asset.callers for asset in assets), reach)
        for name, model in shown.items()
    ]
    if baseline_error is None:
        columns.insert(3, ColumnHead("Baseline, same dates", True, "Baseline"))
        for row, model in zip(rows, shown.values(), strict=True):
            row.insert(3, percent_cell(1 - model.error_rate - model.edge))
    else:
        baseline = Cell(model_name("baseline"), aside=model_description("baseline"))
        rows.insert(0, [baseline, Cell(""), percent_cell(1 - baseline_error), Cell(""), Cell("")])
    note = (
        "The edge is the share of calls right, minus the baseline's, in points. The line shows "
        "where the true edge plausibly lies. The verdict is stricter: it allows for every "
        f"{kind} tried, and a win must also beat always calling up or down."
    )
    if any(map(is_worse, shown.values())):
        article = "an" if kind == "entrant" else "a"
        note += f" “Worse” marks {article} {kind} whose whole line is below the baseline."
    if len(shown) < len(models):
        note = f"These are the leading {len(shown)} of {len(models)}, picked in hindsight. {note}"
    title = f"Each {kind} against the baseline"
    return ReportTable(title, columns, rows, f"{note} {source}", key="summary")


def _pooled_scores(run: Run, pooled: Pooled) -> ReportTable:
    widest = max(pooled.models.values(), key=lambda model: model.assets)
    has_own_dates = len(pooled.models) > 1 and any(asset.callers for asset in run.assets)
    baseline_error = None if has_own_dates else widest.baseline_error_rate
    table = _scores(pooled.models, run.assets, baseline_error, source_line(run))
    ahead = [] if has_own_dates else [Cell("")]
    shown = [pooled.models[name] for name in _shown(pooled.models, run.assets)]
    ahead += [
        Cell(f"{count(model.assets_ahead)} of {count(model.assets)}", model.assets_ahead)
        for model in shown
    ]
    worth = (
        f"Assets that move together count for less: these {counted(pooled.assets, 'asset')} are "
        f"worth about {pooled.independent_assets:.1f} unrelated ones."
    )
    return ReportTable(
        f"Each {kind_of_entrant(run.assets)} over all the assets",
        [*table.columns, ColumnHead("Assets ahead", True)],
        [[*row, cell] for row, cell in zip(table.rows, ahead, strict=True)],
        f"{worth} {table.note}",
        key="summary",
    )


def page_one_remarks(run: Run, asset: SavedAsset | None) -> list[Remark]:
    """The open flags, and what each section adds to page 1."""
    remarks = flag_remarks(run, asset)
    for section in SECTIONS:
        remarks += section.for_page_one(run, asset)
    return remarks


def summarise(run: Run, asset: SavedAsset | None, later: Sequence[Remark] = ()) -> PageOne:
    """The summary of one asset or, given None, of a universe.

    `later` says what has happened since the run was saved, such as an approval.
    """
    remarks = [*later, *page_one_remarks(run, asset)]
    title, scores = run.title, None
    if asset:
        baseline_error = asset.baseline.error_rate if len(by_baseline(asset)) == 1 else None
        scores = _scores(asset.models, [asset], baseline_error, source_line(run, asset))
    elif run.pooled:
        scores = _pooled_scores(run, run.pooled)
    if asset and len(run.assets) > 1:
        title += f": {asset.name}"
        together = (
            f"This is one of {counted(len(run.assets), 'asset')} tested together, and its verdicts "
            "allow for that."
        )
        remarks.append(Remark("Not tested alone", together))
    heads = (run.settings.report.organisation, "Committee paper", day(run.as_of))
    return PageOne(
        kicker=" · ".join(filter(None, heads)),
        title=title,
        question=question(run, asset),
        answer=asset_answer(asset) if asset else run_answer(run),
        warnings=[remark for remark in remarks if remark.is_serious],
        scores=scores,
        remarks=[remark for remark in remarks if not remark.is_serious],
        ranking=None if asset else ranked_table(run),
    )
