"""A study's pages in the pack. Like page 1, they are worded from what a PDF can carry."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from updown.data.notes import counted
from updown.models.scoring.scorecard import Scorecard
from updown.reporting.findings import review
from updown.reporting.findings.answer import Answer
from updown.reporting.findings.asset_ranking import ranked_assets
from updown.reporting.findings.changes import in_brief
from updown.reporting.findings.formats import count, day, listed, period
from updown.reporting.findings.further_answers import larger_wrong_moves
from updown.reporting.findings.page_one import summarise
from updown.reporting.findings.parts import Part, Remark
from updown.reporting.findings.sections.live import newest_table
from updown.reporting.findings.sections.sources import files_table
from updown.reporting.findings.status import LEAST_EDGE_SPAN, NOTE, NewestRun, StudyStatus
from updown.reporting.findings.table import Cell, ReportTable, SmallBars, figures, words
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.run_json import Run, SavedAsset

KICKER = "Committee pack"
BOUNDARY_LEAD = (
    "These studies count how often a call of up or down was right. A caller can be right more "
    "often than not and still lose money. Nothing here is advice to buy or sell."
)
# The rows that a study's blocks and sources may take at each step. It takes the first that fits.
BLOCK_ROWS = (62, 66, 52, 44, 32, 0)
# From the first of these steps on the type is smaller, and from the second the remarks are brief.
TIGHT, BRIEF = 1, 3
_FEWEST_LINES, _MOST_CALLS, _MOST_FILES = 4, 10, 6
# A table with more rows than the first, and no more columns than the second, is set in two halves.
_LONG_TABLE, _NARROW_TABLE = 20, 5
# A table's title, head and note take the room of so many rows.
_TABLE_HEAD_ROWS = 6
_SEE_THE_PAPER = "See the study's paper."
# Page 1 of a paper says these itself.
_SAID_BY_THE_PAPER = ("rejected", "rewritten", "faded", "win-lost", "suspect")


@dataclass(frozen=True)
class BlockBars:
    """The list's small chart, across the page. It has no text, which `verify` could not compare."""

    title: str
    bars: SmallBars
    note: str


@dataclass(frozen=True)
class StudyPages:
    """One study in the pack. If its run cannot be used, it has no `answer`, and says why.

    A member reads the `findings`. The `evidence` is for a reviewer, and is kept on one page.
    """

    status: StudyStatus
    findings: Sequence[Part]
    evidence: Sequence[Part] = ()
    kicker: str = ""
    question: str = ""
    answer: Answer | None = None
    chart: BlockBars | None = None
    is_tight: bool = False


def list_note(left_out: Sequence[str]) -> str:
    """Under the list of studies."""
    return f"{NOTE} Not in this pack: {listed(left_out)}." if left_out else NOTE


def evidence_title(status: StudyStatus) -> str:
    """Heads a study's evidence, which may open a page."""
    return f"{status.title}: blocks, dates and sources"


def _chart(lead: Scorecard, edges: Sequence[float]) -> BlockBars:
    name = model_name(lead.caller)
    note = (
        f"One bar for each test block from {period(lead.first, lead.last)}. Above the line, {name} "
        "was right more often than the baseline. The table of errors has the figures."
    )
    return BlockBars(f"The edge of {name}, block by block", SmallBars(edges, LEAST_EDGE_SPAN), note)


def _newest_calls(run: Run) -> ReportTable:
    """For a universe: the calls of the pool's leader, wherever it has any."""
    rows, leader = [], run.pooled.leader.caller if run.pooled else ""
    for asset in ranked_assets(run):
        card = asset.models.get(leader, asset.leader)
        own = newest_table(asset.model_copy(update={"models": {card.caller: card}}))
        rows += [[Cell(asset.name), *row] for row in own.rows]
    note = f"The assets are ranked in hindsight, and each verdict is on one alone. {own.note}"
    return replace(own, columns=[*words("Asset"), *own.columns], rows=rows, note=note)


def _sources(run: Run, asset: SavedAsset | None) -> ReportTable:
    """Without the files' hashes, which the attached `run.json` has."""
    table = files_table(run, asset)
    rows = [[Cell(file.text), *rest] for file, *rest in table.rows]
    return replace(table, rows=rows, printed_rows=_MOST_FILES)


def _in_two_halves(table: ReportTable) -> ReportTable:
    """The later rows stand beside the earlier ones."""
    half, blank = math.ceil(len(table.rows) / 2), [Cell("")] * len(table.columns)
    pairs = zip_longest(table.rows[:half], table.rows[half:], fillvalue=blank)
    # Set to the right, the second half's names stand clear of the first half's figures.
    columns = [*table.columns, *figures(*(head.label for head in table.columns))]
    return replace(table, columns=columns, rows=[left + right for left, right in pairs])


def _within(table: ReportTable, lines: int) -> ReportTable:
    """As many of the latest blocks as so many lines hold."""
    is_halved = len(table.rows) > min(lines, _LONG_TABLE) and len(table.columns) <= _NARROW_TABLE
    shown = lines * (2 if is_halved else 1)
    if shown < len(table.rows):
        note = f"These are the latest {count(shown)} of {counted(len(table.rows), 'block')}."
        table = replace(table, rows=table.rows[-shown:], note=f"{note} {table.note}")
    return _in_two_halves(table) if is_halved else table


def _latest_blocks(tables: Sequence[ReportTable], room: int) -> list[ReportTable]:
    """The tables within so many lines. The earlier tables have the first claim on them."""
    cut = []
    for place, table in enumerate(tables, 1):
        cut.append(_within(table, max(_FEWEST_LINES, room - _FEWEST_LINES * (len(tables) - place))))
        room -= len(cut[-1].rows)
    return cut


def _shortened(remark: Remark) -> Remark:
    is_elsewhere = remark.brief.startswith("Given in full")
    return replace(remark, text=_SEE_THE_PAPER if is_elsewhere else remark.brief or remark.text)


def study_pages(
    newest: NewestRun, status: StudyStatus, blocks: Sequence[ReportTable], step: int
) -> StudyPages:
    """`blocks` are the tables of its blocks' errors and dates. Each `step` takes less room."""
    run, later, edges = newest.record, newest.later, newest.edges
    marks = [
        Remark(e.label, e.text, True) for e in status.attention if e.code not in _SAID_BY_THE_PAPER
    ]
    if run is None or later is None:
        return StudyPages(status, marks)
    asset = run.assets[0] if len(run.assets) == 1 else None
    page = summarise(run, asset, review.remarks(run, asset, later))
    warnings, remarks = page.warnings, page.remarks
    if (scope := run.scope(asset)) and (moves := larger_wrong_moves(scope.cards)):
        remarks = [*remarks, Remark("Size of moves", moves)]
    if step >= BRIEF:
        changed = " ".join(in_brief(run, asset))
        warnings = [*map(_shortened, warnings)]
        remarks = [each if each.text == changed else _shortened(each) for each in remarks]
    sources = _sources(run, asset)
    calls = None if asset else replace(_newest_calls(run), printed_rows=_MOST_CALLS)
    ranking = page.ranking and replace(page.ranking, printed_rows=_MOST_CALLS)
    tables = (page.scores or ranking, calls if calls and calls.rows else None)
    room = BLOCK_ROWS[step] - min(len(sources.rows), _MOST_FILES) - _TABLE_HEAD_ROWS * len(blocks)
    return StudyPages(
        status,
        findings=[*marks, *warnings, *filter(None, tables), *remarks],
        evidence=[*_latest_blocks(blocks, room), sources],
        kicker=f"As of {day(run.as_of)} · Run {run.id} · {status.review}",
        question=page.question,
        answer=page.answer,
        chart=_chart(scope.leader, edges) if scope and any(edges) and step < TIGHT else None,
        is_tight=step >= TIGHT,
    )
