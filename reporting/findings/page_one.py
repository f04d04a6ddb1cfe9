"""Page 1 and the Overview. A member who reads nothing else must reach the right conclusion.

It is worded from `run.json` alone, so that `verify` can word it again from a PDF's attachments.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from updown.data.notes import counted
from updown.models.scoring.scorecard import Scorecard, ranked
from updown.reporting.findings.answer import Answer, answer_for, question
from updown.reporting.findings.asset_ranking import ranked_table
from updown.reporting.findings.formats import count, day, signed_range
from updown.reporting.findings.further_answers import larger_wrong_moves
from updown.reporting.findings.parts import Remark
from updown.reporting.findings.review import carried_remarks
from updown.reporting.findings.sections import SECTIONS
from updown.reporting.findings.source_line import source_line
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    Whisker,
    count_cell,
    edge_cell,
    percent_cell,
)
from updown.reporting.findings.verdicts import by_baseline, in_order, kind_of_entrant, result_cell
from updown.reporting.findings.vocabulary import (
    BOUNDARY_LEAD,
    OUTSIDE_CALLER,
    call_word,
    model_description,
    model_name,
)
from updown.reporting.findings.warnings import flag_remarks
from updown.reporting.findings.yield_words import in_own_words
from updown.study.format.run_json import Run, SavedAsset, Scope

_MOST_CALLERS = 6
# A record that ends this long before another's says which 12 months were its last.
_DAYS_BEHIND = 92
_COLUMNS = {
    "who": ColumnHead(""),
    "verdict": ColumnHead("Verdict"),
    "newest": ColumnHead("Newest call", term="Call"),
    "calls": ColumnHead("Calls", True, "Call"),
    "right": ColumnHead("Right on", True, "Hit rate"),
    "baseline": ColumnHead("Baseline, same dates", True, "Baseline"),
    "edge": ColumnHead("Edge", True, "Edge"),
    "interval": ColumnHead("Worse · better", term="Interval"),
    "year": ColumnHead("Edge, last 12 months", True, "Edge"),
    "ahead": ColumnHead("Assets ahead", True),
}


@dataclass(frozen=True)
class PageOne:
    """`warnings` bear on the verdict and follow the answer; `remarks` follow `scores`.

    A universe has a `ranking` of its assets, and has `scores` only if it was pooled. `boundary`
    is the text of the boundary's box.
    """

    kicker: str
    title: str
    question: str
    answer: Answer
    warnings: list[Remark]
    scores: ReportTable | None
    remarks: list[Remark]
    ranking: ReportTable | None
    boundary: str


def _whisker_cell(card: Scorecard, reach: float) -> Cell:
    if card.edge_interval[0] < -reach or card.edge_interval[1] > reach:
        return Cell("Too few calls")
    whisker = Whisker(card.edge, card.edge_interval, reach)
    return Cell(f"Interval {signed_range(card.edge_interval)} points", sketch=whisker)


def _row(card: Scorecard, reach: float, last: date) -> dict[str, Cell]:
    """`last` is the newest date that any caller in the table was scored on."""
    name = card.caller
    aside = OUTSIDE_CALLER if card.is_outside else model_description(name)
    row = {
        "who": Cell(model_name(name), aside=aside, link={"page": "blocks", "model": name}),
        "verdict": result_cell(card),
        "calls": count_cell(card.decisions),
        "right": percent_cell(1 - card.error_rate),
        "baseline": percent_cell(1 - card.baseline.error_rate),
        "edge": edge_cell(card.edge),
        "interval": _whisker_cell(card, reach),
    }
    if card.asset is None:
        ahead = f"{count(card.assets_ahead)} of {count(card.assets)}"
        row["ahead"] = Cell(ahead, card.assets_ahead)
    if card.newest:
        row["newest"] = Cell(call_word(card.newest.up), aside=card.newest.date.isoformat())
    if card.last_year:
        until = f"to {card.last:%b %Y}" if (last - card.last).days > _DAYS_BEHIND else ""
        row["year"] = replace(edge_cell(card.last_year.edge), aside=until)
    return row


def _note(scope: Scope, shown: Sequence[Scorecard], kind: str) -> str:
    sentences = [
        "The edge is the share of calls right, minus the baseline's, in points. The line shows "
        "where the true edge plausibly lies. The verdict is stricter: it allows for every "
        f"{kind} tried, and a win must also beat always calling up or down."
    ]
    if any(card.newest for card in shown):
        sentences.append("A newest call is worth no more than its verdict.")
    if any(card.is_worse for card in shown):
        article = "an" if kind == "entrant" else "a"
        sentences.append(f"“Worse” marks {article} {kind} whose whole line is below the baseline.")
    if len(shown) < len(scope.cards):
        leading = f"These are the leading {len(shown)} of {len(scope.cards)}, picked in hindsight."
        sentences.insert(0, leading)
    if (lead := scope.leader).assets > 1:
        which = "these" if len(scope.groups) == 1 else f"for {model_name(lead.caller)}, its"
        sentences.insert(
            0,
            f"Assets that move together count for less: {which} {counted(lead.assets, 'asset')} "
            f"are worth about {lead.independent_assets:.1f} unrelated ones at a time.",
        )
    return " ".join(sentences)


def _scores(scope: Scope, source: str) -> ReportTable:
    """Every fitted model, and as many of the leading outside callers as page 1 has room for."""
    left_out = [card.caller for card in ranked(scope.cards) if card.is_outside][_MOST_CALLERS:]
    shown = [card for card in in_order(scope.cards) if card.caller not in left_out]
    kind, is_pool = kind_of_entrant(scope.cards), shown[0].asset is None
    drawn = [card for card in shown if card.is_long_enough] or shown
    reach = max(0.01, *(abs(end) for card in drawn for end in card.edge_interval))
    rows = [_row(card, reach, max(card.last for card in shown)) for card in shown]
    columns = {key: head for key, head in _COLUMNS.items() if any(key in row for row in rows)}
    columns["who"] = ColumnHead(kind.capitalize())
    if len(by_baseline(shown)) == 1:
        who = Cell(model_name("baseline"), aside=model_description("baseline"))
        rows.insert(0, {"who": who, "right": rows[0]["baseline"]})
        del columns["calls"], columns["baseline"]
    return ReportTable(
        f"Each {kind} {'over all the assets' if is_pool else 'against the baseline'}",
        list(columns.values()),
        [[row.get(key, Cell("")) for key in columns] for row in rows],
        f"{_note(scope, shown, kind)} {source}",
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

    `later` says what has happened since the run was saved, such as an approval. It takes the
    place of a rejection that the run carried when it was saved.
    """
    remarks = [*(later or carried_remarks(run.rejection)), *page_one_remarks(run, asset)]
    title, scope = run.title, run.scope(asset)
    if asset and len(run.assets) > 1:
        title += f": {asset.name}"
        together = (
            f"This is one of {counted(len(run.assets), 'asset')} tested together, and its verdicts "
            "allow for that."
        )
        remarks.append(Remark("Not tested alone", together))
    heads = (run.settings.report.organisation, "Committee paper", day(run.as_of))
    page = PageOne(
        kicker=" · ".join(filter(None, heads)),
        title=title,
        question=question(run, asset),
        answer=answer_for(run, asset),
        warnings=[remark for remark in remarks if remark.is_serious],
        scores=_scores(scope, source_line(run, asset)) if scope else None,
        remarks=[remark for remark in remarks if not remark.is_serious],
        ranking=None if asset else ranked_table(run),
        boundary=f"{BOUNDARY_LEAD} {larger_wrong_moves(scope.cards if scope else [])}".strip(),
    )
    return in_own_words(page, run, asset)
