"""Test errors, block by block."""

import pandas as pd

from updown.data.notes import counted
from updown.reporting.findings import formats
from updown.reporting.findings.sources import source_line
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    edge_cell,
    figures,
    percent_cell,
)
from updown.reporting.findings.verdicts import against_baseline, leading_model
from updown.reporting.findings.vocabulary import model_name, short_name
from updown.study.store.record import AssetDetail, AssetSummary, Run

PARTIAL_MARK = "*"
PARTIAL_NOTE = f"{PARTIAL_MARK} A partial block: cut short, or with outcomes still to come."
_CHANCE_NOTE = "The chance range holds 95% of the errors that tossing a coin would give."


def block_labels(detail: AssetDetail) -> dict[str, str]:
    """Each block's name as it is shown, with partial blocks marked."""
    return {block.name: block.name + PARTIAL_MARK * block.partial for block in detail.blocks}


def _note(detail: AssetDetail) -> str:
    partial = {block.name for block in detail.blocks if block.partial}
    is_marked = any(scores.block in partial for scores in detail.block_scores)
    return f"{_CHANCE_NOTE} {PARTIAL_NOTE}" if is_marked else _CHANCE_NOTE


def blocks_table(asset: AssetSummary, detail: AssetDetail) -> ReportTable:
    """Every model's error, one row for each of `detail.block_scores`."""
    models, labels = ["baseline", *asset.models], block_labels(detail)
    rows = [
        [
            Cell(labels[block.block]),
            count_cell(block.decisions),
            Cell(formats.percent_range(block.chance_interval)),
            *(percent_cell(block.scores[model].error_rate) for model in models),
        ]
        for block in detail.block_scores
    ]
    columns = [
        ColumnHead("Block", term="Block"),
        ColumnHead("Decisions", True, "Decision"),
        *figures("Chance range", "Baseline", *map(short_name, asset.models)),
    ]
    return ReportTable("Error in each test block", columns, rows, _note(detail))


def model_blocks_table(detail: AssetDetail, model: str) -> ReportTable:
    """One model in full, one row for each of `detail.block_scores`."""
    labels, rows = block_labels(detail), []
    for block in detail.block_scores:
        score, least = block.scores[model], block.detectable_edge
        rows.append(
            [
                Cell(labels[block.block]),
                count_cell(block.decisions),
                count_cell(score.errors),
                percent_cell(score.error_rate),
                Cell(formats.percent_range(score.error_interval)),
                percent_cell(block.scores["baseline"].error_rate),
                Cell(formats.percent_range(block.chance_interval)),
                edge_cell(score.edge),
                Cell(formats.signed_range(score.edge_interval)),
                Cell(formats.MISSING) if least is None else edge_cell(least),
            ]
        )
    columns = [
        ColumnHead("Block", term="Block"),
        ColumnHead("Decisions", True, "Decision"),
        ColumnHead("Wrong calls", True),
        ColumnHead("Error", True, "Error"),
        ColumnHead("Error interval", True, "Interval"),
        ColumnHead("Baseline error", True, "Baseline"),
        ColumnHead("Chance range", True),
        ColumnHead("Edge", True, "Edge"),
        ColumnHead("Edge interval", True, "Interval"),
        ColumnHead("Smallest edge it could show", True),
    ]
    return ReportTable(f"{model_name(model)} in each test block", columns, rows, _note(detail))


def blocks_caption(
    run: Run, asset: AssetSummary, detail: AssetDetail, model: str | None = None
) -> Caption:
    """For one model's errors by block, or for all models' when none is named."""
    name = model or leading_model(asset)
    record = detail.models[name]
    title = (
        f"{model_name(name)} had fewer errors than the baseline in {record.blocks_won} of "
        f"{counted(len(detail.block_scores), 'block')}, and more in {record.blocks_lost}"
    )
    description = (
        f"Error in each test block beside the baseline's; lower is better. {_CHANCE_NOTE} "
        "A single block is too short to judge a model by."
    )
    return Caption(title, description, source_line(run, asset))


def calls_gained(predictions: pd.DataFrame) -> pd.DataFrame:
    """By date and model, the running count of right calls minus the baseline's."""
    known = predictions.dropna(subset="actual")
    right = known.assign(right=(known["predicted"] == known["actual"]).astype(int))
    by_model = right.pivot(index="date", columns="model", values="right")
    return by_model.drop(columns="baseline").sub(by_model["baseline"], axis=0).cumsum()


def gained_caption(run: Run, asset: AssetSummary, model: str) -> Caption:
    made = against_baseline(asset.models[model].errors, asset.baseline.errors)
    return Caption(
        f"{model_name(model)} ended the test with {made}",
        "The running count of right calls, minus the baseline's. It counts calls, not money.",
        source_line(run, asset),
    )
