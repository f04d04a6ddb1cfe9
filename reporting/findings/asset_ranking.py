"""The assets of a run, in order of merit."""

from updown.models.results import Verdict
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    edge_cell,
    percent_cell,
)
from updown.reporting.findings.verdicts import (
    asset_verdict,
    baseline_error,
    decisions_of,
    leading_model,
    result_cell,
)
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.study.format.run_json import Run, SavedAsset


def ranked(run: Run) -> list[SavedAsset]:
    """The assets by verdict, and then by their leading model's edge."""
    order = list(VERDICT_LABELS)
    return sorted(
        run.assets,
        key=lambda asset: (
            order.index(asset_verdict(asset)),
            -asset.models[leading_model(asset)].edge,
        ),
    )


def by_verdict(run: Run) -> dict[Verdict, list[str]]:
    """The names of the assets under each verdict that any has, the best verdict first."""
    names: dict[Verdict, list[str]] = {}
    for asset in ranked(run):
        names.setdefault(asset_verdict(asset), []).append(asset.name)
    return names


def ranked_table(run: Run) -> ReportTable:
    """Each asset with its leading model."""
    rows = []
    for asset in ranked(run):
        name = leading_model(asset)
        model = asset.models[name]
        rows.append(
            [
                Cell(asset.name, link={"asset": asset.name}),
                result_cell(model),
                Cell(model_name(name)),
                count_cell(decisions_of(asset, name)),
                percent_cell(1 - model.error_rate),
                percent_cell(1 - baseline_error(model)),
                edge_cell(model.edge),
                count_cell(len(asset.flags)),
            ]
        )
    columns = [
        ColumnHead("Asset"),
        ColumnHead("Verdict"),
        ColumnHead("Best"),
        ColumnHead("Calls", True, "Call"),
        ColumnHead("Right on", True, "Hit rate"),
        ColumnHead("Baseline right on", True, "Baseline"),
        ColumnHead("Edge", True, "Edge"),
        ColumnHead("Flags", True),
    ]
    note = (
        "The best on each asset is picked in hindsight, and among many assets some look good by "
        "luck. The verdict allows for both, and the edge does not."
    )
    return ReportTable("Each asset taken alone", columns, rows, note, key="assets")
