"""The pack's tables of blocks. They are counted from its attachments, as `verify` counts them."""

from collections.abc import Mapping, Sequence

from updown.models.scoring.scorecard import Scorecard
from updown.reporting import pdf_rows
from updown.reporting.findings.formats import day, period
from updown.reporting.findings.section import followed
from updown.reporting.findings.table import Cell, ReportTable, figures, words
from updown.reporting.findings.verdicts import FITTED_MODELS
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.run_json import Run

_MOST_GROUPS = 3
_DATES = (
    "First", "Last", "Rows", "Trained from", "Trained to", "Training rows", "Last label known",
    "Rows purged",
)  # fmt: skip


def _table(
    title: str, heads: Sequence[str], rows: Sequence[pdf_rows.ExpectedRow], note: str
) -> ReportTable:
    cells = [[Cell(row.name), *map(Cell, row.figures)] for row in rows]
    return ReportTable(title, [*words("Block"), *figures(*heads)], cells, note)


def _errors(run: Run, cards: Sequence[Scorecard], files: Mapping[str, bytes]) -> ReportTable:
    lead = cards[0]
    if run.pooled:
        rows = pdf_rows.pooled_block_rows([cards])
        names = list(dict.fromkeys(name for card in cards for name in card.blocks[0].scores))
    else:
        rows = pdf_rows.block_rows(run.assets[0], [cards], files["predictions.csv"])
        names = ["baseline", *(card.caller for card in cards)]
    whose = model_name(lead.caller) if len(cards) == 1 else FITTED_MODELS
    note = "Error is the share of wrong calls. One block is too short to prove anything."
    if lead.is_outside:
        note += f" Nothing was trained, so all calls from {period(lead.first, lead.last)} are test."
    heads = [f"{lead.unit.capitalize()}s", *map(model_name, names)]
    return _table(f"Error of {whose} in each test block", heads, rows, note)


def block_tables(run: Run, files: Mapping[str, bytes]) -> list[ReportTable]:
    """The errors of the leader's group and of a few others, and then one asset's split dates."""
    scope = run.scope(None)
    groups = sorted(followed(scope), key=lambda cards: scope.leader not in cards) if scope else []
    tables = [_errors(run, cards, files) for cards in groups[:_MOST_GROUPS]]
    if asset := next((asset for asset in run.assets if asset.fitted), None):
        pin, rows = asset.calendar, pdf_rows.calendar_rows([asset], files["calendar.csv"])
        note = (
            f"The data starts on {day(pin.data_start)}, validation on {day(pin.validation_start)} "
            f"and the test on {day(pin.test_start)}. The attached calendar has every block."
        )
        tables.append(_table(f"Split dates of {asset.name}", _DATES, rows, note))
    return tables
