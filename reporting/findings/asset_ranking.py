"""The assets of a run, in order of merit."""

from updown.models.results import Standing
from updown.models.scoring.scorecard import ranked
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    edge_cell,
    percent_cell,
)
from updown.reporting.findings.verdicts import result_cell
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.study.format.run_json import Run, SavedAsset

# A paper lists this many assets, and any more that have something other than "no evidence".
LISTED_ON_PAPER = 100


def ranked_assets(run: Run) -> list[SavedAsset]:
    """The assets by verdict, and then as their leaders rank."""
    assets, order = {asset.name: asset for asset in run.assets}, list(VERDICT_LABELS)
    leaders = ranked(assets[name].leader for name in sorted(assets))
    leaders.sort(key=lambda card: order.index(card.standing))
    return [assets[card.asset or ""] for card in leaders]


def by_verdict(run: Run) -> dict[Standing, list[str]]:
    """The names of the assets under each verdict that any has, the best verdict first."""
    names: dict[Standing, list[str]] = {}
    for asset in ranked_assets(run):
        names.setdefault(asset.leader.standing, []).append(asset.name)
    return names


def ranked_table(run: Run) -> ReportTable:
    """Each asset with its leading model."""
    rows = []
    for asset in ranked_assets(run):
        card = asset.leader
        rows.append(
            [
                Cell(asset.name, link={"asset": asset.name}),
                result_cell(card),
                Cell(model_name(card.caller)),
                count_cell(card.decisions),
                percent_cell(1 - card.error_rate),
                percent_cell(1 - card.baseline.error_rate),
                edge_cell(card.edge),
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
    notable = sum(asset.leader.verdict != "no-evidence" for asset in run.assets)
    printed = max(LISTED_ON_PAPER, notable)
    return ReportTable("Each asset taken alone", columns, rows, note, "assets", printed)
