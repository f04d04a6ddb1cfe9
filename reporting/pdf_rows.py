"""The rows of figures that a paper must print, worked out from its attachments alone.

A row is found by its name and must hold its figures in order. Its table may be anywhere in the
paper and have any other columns, so papers of every release pass whatever their layout.
"""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from updown.data.errors import CheckFailed
from updown.models.results import ModelSummary
from updown.reporting.findings.formats import (
    count,
    p_value,
    percent,
    percent_range,
    signed,
    signed_range,
)
from updown.reporting.findings.verdicts import Results, by_baseline, printed_groups
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.reporting.pdf_text import PaperText, comparable
from updown.study.format.formula_escaping import as_text
from updown.study.format.run_json import BaselineErrors, SavedAsset
from updown.study.store.saved_run import parse_predictions, predictions_of_group

_CALENDAR_COLUMNS = (
    "first", "last", "rows", "train_first", "train_last", "train_rows", "last_label_known_on",
    "purged_rows",
)  # fmt: skip


@dataclass(frozen=True)
class ExpectedRow:
    """`subject` says in a message what the figures are."""

    subject: str
    name: str
    figures: list[str]


def _plain(cell: str) -> str:
    """Without the mark of a partial block, or the word that some releases add to a verdict."""
    return comparable(cell).removesuffix("*").removesuffix(":worse").replace(",", "")


def _holds(cells: Sequence[str], row: ExpectedRow) -> bool:
    remaining = map(_plain, cells)
    return all(_plain(figure) in remaining for figure in row.figures)


def require_rows(printed: PaperText, rows: Sequence[ExpectedRow]) -> int:
    """Count the rows' figures, or raise `CheckFailed` if they are not printed in this order."""
    remaining = iter(printed.passages)
    for row in rows:
        name = _plain(row.name)
        named = (each for each in remaining if _plain(each.cells[0]) == name)
        if not any(_holds(each.cells[1:], row) for each in named):
            raise CheckFailed(
                f"The PDF does not print {row.subject} as the attachments give them: "
                f"{'; '.join(row.figures)}."
            )
    return sum(len(row.figures) for row in rows)


def _errors(result: BaselineErrors | ModelSummary) -> list[str]:
    return [count(result.errors), percent(result.error_rate), percent_range(result.error_interval)]


def model_rows(models: Results, where: str) -> list[ExpectedRow]:
    """Each model's errors, edge, adjusted p and verdict."""
    return [
        ExpectedRow(
            f"the figures of {model_name(name)} on {where}",
            model_name(name),
            [
                *_errors(model),
                signed(model.edge),
                signed_range(model.edge_interval),
                p_value(model.p_adjusted),
                VERDICT_LABELS[model.verdict],
            ],
        )
        for name, model in models.items()
    ]


def asset_rows(asset: SavedAsset) -> list[ExpectedRow]:
    """The baseline's errors on one asset, and then each model's row."""
    subject, rows = f"the baseline's errors on {asset.name}", []
    for group, models in by_baseline(asset):
        rows.append(ExpectedRow(subject, model_name("baseline"), _errors(group.baseline)))
        rows += model_rows(models, asset.name)
    return rows


def block_rows(asset: SavedAsset, predictions: bytes) -> list[ExpectedRow]:
    """Each test block's size and errors, counted afresh from the calls."""
    calls = parse_predictions(predictions[slice(*asset.prediction_bytes)], "PDF", has_header=False)
    return [
        row
        for group in printed_groups(asset)
        for row in _block_rows(group, predictions_of_group(calls, asset, next(iter(group.models))))
    ]


def _block_rows(asset: SavedAsset, calls: pd.DataFrame) -> list[ExpectedRow]:
    rows = []
    for block, scored in calls.dropna(subset="actual").groupby("block", sort=False):
        errors = (scored["predicted"] != scored["actual"]).groupby(scored["model"]).mean()
        rates = [percent(errors[name]) for name in ("baseline", *asset.models) if name in errors]
        figures = [count(scored["date"].nunique()), *rates]
        rows.append(ExpectedRow(f"the errors of block {block}", str(block), figures))
    return rows


def calendar_rows(assets: Sequence[SavedAsset], calendar: bytes) -> list[ExpectedRow]:
    """The dates and counts of every block of these assets."""
    blocks: dict[str, list[dict[str, str]]] = {as_text(asset.name): [] for asset in assets}
    for row in csv.DictReader(io.StringIO(calendar.decode(), newline="")):
        blocks.get(row["asset"], []).append(row)
    return [
        ExpectedRow(
            f"the split dates of {name}'s block {row['block']}",
            row["block"],
            [row[column] for column in _CALENDAR_COLUMNS],
        )
        for name, rows in blocks.items()
        for row in rows
    ]
