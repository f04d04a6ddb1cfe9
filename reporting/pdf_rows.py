"""The rows of figures that a paper must print, worked out from its attachments alone.

A row is found by its name and must hold its figures in order. Its table may be anywhere in the
paper and have any other columns, so papers of every release pass whatever their layout.
"""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from updown.data.errors import CheckFailed
from updown.models.scoring.scorecard import Errors, Scorecard
from updown.reporting.findings.formats import (
    count,
    p_value,
    percent,
    percent_range,
    signed,
    signed_range,
)
from updown.reporting.findings.section import pooled_blocks
from updown.reporting.findings.verdicts import by_baseline
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.reporting.pdf_text import PaperText, comparable
from updown.study.format.formula_escaping import as_text
from updown.study.format.run_json import SavedAsset
from updown.study.store.saved_run import calls_by, parse_predictions

_ADDED = re.compile(r"(\*|:worse|:toolittledata|,if(…|\.\.\.))$")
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
    """Without the mark of a partial block, or the words that some releases add to a verdict."""
    return _ADDED.sub("", comparable(cell)).replace(",", "")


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


def _errors(result: Errors) -> list[str]:
    figures = [count(result.errors), percent(result.error_rate)]
    has_interval = result.error_interval != (0, 1)
    return [*figures, percent_range(result.error_interval)] if has_interval else figures


def card_row(card: Scorecard) -> ExpectedRow:
    """A caller's errors, edge, adjusted p and verdict."""
    name = model_name(card.caller)
    figures = [
        *_errors(card),
        signed(card.edge),
        signed_range(card.edge_interval),
        p_value(card.p_adjusted),
        VERDICT_LABELS[card.verdict],
    ]
    return ExpectedRow(f"the figures of {name} on {card.asset or 'all the assets'}", name, figures)


def score_rows(cards: Sequence[Scorecard]) -> list[ExpectedRow]:
    """Each baseline's errors, and then the row of each caller who shares it."""
    rows = []
    for same in by_baseline(cards):
        subject = f"the baseline's errors on {same[0].asset or 'all the assets'}"
        rows.append(ExpectedRow(subject, model_name("baseline"), _errors(same[0].baseline)))
        rows += map(card_row, same)
    return rows


def block_rows(
    asset: SavedAsset, groups: Sequence[Sequence[Scorecard]], predictions: bytes
) -> list[ExpectedRow]:
    """The size and errors of each of the groups' blocks, counted afresh from the calls."""
    table = parse_predictions(predictions[slice(*asset.prediction_bytes)], "PDF", has_header=False)
    rows = []
    for cards in groups:
        calls = pd.concat(calls_by(table, asset, card) for card in cards).dropna(subset="actual")
        for block, scored in calls.groupby("block", sort=False):
            errors = (scored["predicted"] != scored["actual"]).groupby(scored["model"]).mean()
            rates = [(scored["baseline"] != scored["actual"]).mean()]
            rates += [errors[card.caller] for card in cards]
            figures = [count(scored["date"].nunique()), *map(percent, rates)]
            rows.append(ExpectedRow(f"the errors of block {block}", str(block), figures))
    return rows


def pooled_block_rows(groups: Sequence[Sequence[Scorecard]]) -> list[ExpectedRow]:
    """The same for a pool, whose blocks are in its scorecards."""
    return [
        ExpectedRow(
            f"the pooled errors of block {block.block}",
            block.block,
            [count(block.decisions), *(percent(each.error_rate) for each in block.scores.values())],
        )
        for cards in groups
        for block in pooled_blocks(cards)
    ]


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
