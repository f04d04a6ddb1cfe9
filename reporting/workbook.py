"""The run's figures as a spreadsheet. Numbers and dates are real ones; text is never a formula."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date
from itertools import chain, islice
from typing import Any

from xlsxwriter import Workbook

from updown.models.scoring.scorecard import Score, Scorecard
from updown.reporting.findings.asset_ranking import ranked_assets
from updown.reporting.findings.dashboard_words import ALL_ASSETS
from updown.reporting.findings.page_one import summarise
from updown.reporting.findings.palette import legible
from updown.reporting.findings.parts import Remark
from updown.reporting.findings.verdicts import by_baseline, in_order, kind_of_entrant, reason
from updown.reporting.findings.vocabulary import (
    BOUNDARY,
    CAVEATS,
    INFORMATION_LABELS,
    VERDICT_LABELS,
    model_name,
)
from updown.reporting.paper import choose_asset
from updown.study.format.formula_escaping import as_text
from updown.study.format.run_json import SavedAsset, Scope
from updown.study.store.saved_run import CALL_COLUMNS, SavedRun

# A sheet holds 1,048,576 rows. Any more go on a further sheet.
SHEET_ROWS = 1_000_000
_PERCENT, _POINTS, _DATE = "0.0%", "+0.0;-0.0;0.0", "yyyy-mm-dd"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")

Row = Sequence[object]
# A column's heading, its width in characters, and its number format if it needs one.
Layout = Sequence[tuple[str, int, str | None]]

_ASSET = ("Asset", 22, None)
_SCORES: Layout = [
    ("Wrong calls", 9, None),
    *((label, 9, _PERCENT) for label in ("Error", "Error from", "Error to")),
    *((label, 9, _POINTS) for label in ("Edge (points)", "Edge from", "Edge to")),
]
_CALENDAR = {
    "name": "Block", "role": "Role", "first": "First", "last": "Last", "rows": "Rows",
    "partial": "Partial", "train_first": "Trained from", "train_last": "Trained to",
    "train_rows": "Training rows", "last_label_known_on": "Last label known",
    "purged_rows": "Rows purged", "selection_first": "Settings chosen from",
    "selection_last": "Settings chosen to",
}  # fmt: skip


def _who(scopes: Sequence[Scope]) -> str:
    return kind_of_entrant(card for scope in scopes for card in scope.cards).capitalize()


def _scores(result: Score) -> list[object]:
    edges = (result.edge, *result.edge_interval)
    return [result.errors, result.error_rate, *result.error_interval, *(100 * e for e in edges)]


def _further(card: Scorecard) -> list[object]:
    found, year = card.information, card.last_year
    if found is None or year is None:
        return []
    return [INFORMATION_LABELS[found.verdict], found.p_adjusted, 100 * year.edge]


def _summary(scopes: Sequence[Scope]) -> tuple[Layout, Iterator[Row]]:
    def rows() -> Iterator[Row]:
        for cards in (part for scope in scopes for part in by_baseline(in_order(scope.cards))):
            first, base = cards[0], cards[0].baseline
            scope, test = first.asset or ALL_ASSETS, (first.first, first.last, first.decisions)
            errors = (base.errors, base.error_rate, *base.error_interval)
            yield [scope, model_name("baseline"), None, *test, *errors]
            for card in cards:
                lead = (scope, model_name(card.caller), VERDICT_LABELS[card.standing])
                yield [*lead, *test, *_scores(card), card.p_adjusted, reason(card), *_further(card)]

    layout = [
        _ASSET,
        (_who(scopes), 24, None),
        ("Verdict", 15, None),
        *((label, 12, None) for label in ("Test from", "Test to", "Decisions")),
        *_SCORES,
        ("Adjusted p", 11, "0.0000"),
        ("Why", 110, None),
        ("Tells rises from falls", 14, None),
        ("Its adjusted p", 11, "0.0000"),
        ("Edge in the last 12 months", 11, _POINTS),
    ]
    return layout, rows()


def _blocks(run: SavedRun, assets: list[SavedAsset]) -> tuple[Layout, Iterator[Row]]:
    def rows() -> Iterator[Row]:
        for asset in assets:
            detail = run.detail(asset)
            partial = {block.name: block.partial for block in detail.blocks}
            groups = [detail.block_scores, *(each.block_scores for each in detail.callers.values())]
            for block in chain.from_iterable(groups):
                for name, score in block.scores.items():
                    lead = (asset.name, block.block, partial.get(block.block), model_name(name))
                    yield [*lead, block.decisions, *_scores(score), *block.chance_interval]

    layout = [
        _ASSET,
        ("Block", 12, None),
        ("Partial", 9, None),
        (_who(assets), 24, None),
        ("Decisions", 11, None),
        *_SCORES,
        *((label, 9, _PERCENT) for label in ("Chance from", "Chance to")),
    ]
    return layout, rows()


def _calendar(run: SavedRun, assets: list[SavedAsset]) -> tuple[Layout, Iterator[Row]]:
    rows = (
        [asset.name, *(getattr(block, field) for field in _CALENDAR)]
        for asset in assets
        for block in run.detail(asset).blocks
    )
    return [_ASSET, *((label, 12, None) for label in _CALENDAR.values())], rows


def _calls(run: SavedRun, assets: list[SavedAsset]) -> tuple[Layout, Iterator[Row]]:
    """The outside callers' rows of calls.csv."""

    def rows() -> Iterator[Row]:
        for asset in assets:
            calls = run.calls(asset).drop(columns="asset")
            for column in calls.select_dtypes("datetime"):
                calls[column] = calls[column].dt.date
            for row in calls.astype(object).where(calls.notna(), None).to_numpy().tolist():
                yield [asset.name, *row]

    labels = [name.replace("_", " ").capitalize() for name in CALL_COLUMNS[1:]]
    return [_ASSET, *((label, 13, None) for label in labels)], rows()


def _predictions(run: SavedRun, assets: list[SavedAsset]) -> tuple[Layout, Iterator[Row]]:
    """One row a date, with the models side by side: an eighth of the rows of the CSV."""
    baselines = [asset.baseline_name(card) for asset in assets for card in asset.cards]
    names = (name for asset in assets for name in asset.models)
    models = list(dict.fromkeys(["baseline", *baselines, *names]))

    def rows() -> Iterator[Row]:
        for asset in assets:
            calls = run.predictions(asset)
            wide = calls.drop_duplicates("date").set_index("date", drop=False).sort_index()
            wide = wide[["date", "label_known_on", "block", "actual"]].copy()
            for column in ("date", "label_known_on"):
                wide[column] = wide[column].dt.date
            for column in ("predicted", "score"):
                by_model = calls.pivot(index="date", columns="model", values=column)
                wide = wide.join(by_model.reindex(columns=models).add_suffix(f" {column}"))
            for row in wide.astype(object).where(wide.notna(), None).to_numpy().tolist():
                yield [asset.name, *row]

    labels = ["Date", "Label known on", "Block", "Actual (1 is up)"]
    labels += [f"{model} {what}" for what in ("call", "score") for model in models]
    return [_ASSET, *((label, 12, None) for label in labels)], rows()


class _Book:
    """A workbook that is written row by row, so that its size takes no memory."""

    def __init__(self, file: io.BytesIO, accent: str) -> None:
        self.book = Workbook(file, {"constant_memory": True, "default_date_format": _DATE})
        # This keeps a cell text even after someone edits it.
        self._quoted = self.book.add_format({"quote_prefix": True})
        self._bold = self.book.add_format({"bold": True, "quote_prefix": True})
        self._heading = self.book.add_format(
            {"bold": True, "font_color": "#FFFFFF", "bg_color": accent, "text_wrap": True}
        )

    def _text(self, sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
        text = _UNPRINTABLE.sub("\ufffd", text)
        style = style or (self._quoted if as_text(text) != text else None)
        if text.startswith("<r>"):  # Given whole, XlsxWriter would take it for its own markup.
            sheet.write_rich_string(row, column, *"<r", text[2:], *filter(None, [style]))
        elif text:
            sheet.write_string(row, column, text, style)

    def add_sheet(self, title: str, above: list[str], layout: Layout, rows: Iterable[Row]) -> None:
        """Some lines of text, and under them a table."""
        sheet = self.book.add_worksheet(title)
        sheet.set_footer(f"&L{BOUNDARY}")
        if not above:
            sheet.freeze_panes(1, 0)
        for number, line in enumerate(above):
            self._text(sheet, number, 0, line, self._bold if line in (above[0], BOUNDARY) else None)
        for column, (label, width, _) in enumerate(layout):
            sheet.set_column(column, column, width)
            self._text(sheet, len(above), column, label, self._heading)
        styles = [code and self.book.add_format({"num_format": code}) for _, _, code in layout]
        for number, row in enumerate(rows, len(above) + 1):
            for column, value in enumerate(row):
                if isinstance(value, str):
                    self._text(sheet, number, column, value)
                elif isinstance(value, bool | date):
                    sheet.write(number, column, value)
                elif value is not None:
                    sheet.write_number(number, column, value, styles[column])


def _preface(run: SavedRun, asset: SavedAsset | None, later: Sequence[Remark]) -> list[str]:
    record, summary = run.record, summarise(run.record, asset, later)
    return [
        record.title,
        f"As of {record.as_of}. Run {record.id}.",
        summary.answer.sentence,
        f"{summary.answer.detail} {summary.answer.further}".strip(),
        *(f"{remark.title}: {remark.text}" for remark in (*summary.warnings, *summary.remarks)),
        BOUNDARY,
        f"Not measured: {', '.join(CAVEATS).lower()}.",
        "",
    ]


def render_workbook(run: SavedRun, asset: str | None = None, later: Sequence[Remark] = ()) -> bytes:
    """The figures of a run, or of one of its assets, as an .xlsx file."""
    record, chosen = run.record, choose_asset(run, asset)
    assets = [chosen] if chosen else ranked_assets(record)
    file = io.BytesIO()
    sheets = _Book(file, legible(record.settings.report.accent))
    created = record.created.astimezone(UTC).replace(tzinfo=None)
    sheets.book.set_properties({"author": "updown", "created": created})
    scopes: list[Scope] = [*assets, record.pooled] if record.pooled and not chosen else [*assets]
    sheets.add_sheet("Summary", _preface(run, chosen, later), *_summary(scopes))
    for title, make in (
        ("Blocks", _blocks),
        ("Calendar", _calendar),
        ("Calls", _calls),
        ("Predictions", _predictions),
    ):
        layout, rows = make(run, assets)
        for part, first in enumerate(rows, 1):
            name = title if part == 1 else f"{title} {part}"
            sheets.add_sheet(name, [], layout, chain([first], islice(rows, SHEET_ROWS - 1)))
    sheets.book.close()
    return file.getvalue()
