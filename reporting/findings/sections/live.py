"""The live record, which nobody could have tuned to, and the newest calls."""

from collections.abc import Sequence

from updown.models.scoring.scorecard import Scorecard, ranked
from updown.reporting.findings.formats import day, signed_range
from updown.reporting.findings.parts import Paragraph, Part, Remark
from updown.reporting.findings.section import ReportSection, Subject
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    date_cell,
    edge_cell,
    figures,
    p_cell,
    percent_cell,
    words,
)
from updown.reporting.findings.verdicts import (
    hit_rates,
    in_order,
    kind_of_entrant,
    result_cell,
    whose,
)
from updown.reporting.findings.vocabulary import BOUNDARY, VERDICT_LABELS, call_word, model_name
from updown.study.format.run_json import Run, SavedAsset

_MOST_PRINTED = 60


def _live_cards(run: Run, asset: SavedAsset | None) -> list[Scorecard]:
    """Those of the scope in view. An old run has them only asset by asset."""
    scope = run.scope(asset)
    own = [card.live for card in (scope.cards if scope else []) if card.live]
    return own if own or asset else [card.live for card in run.cards if card.live]


def _table(cards: Sequence[Scorecard], asset: str | None) -> ReportTable:
    rows = []
    for card in in_order(cards):
        judged = [Cell(signed_range(card.edge_interval)), p_cell(card.p_adjusted)]
        rows.append(
            [
                Cell(whose(card, asset)),
                date_cell(card.last),
                count_cell(card.decisions),
                percent_cell(1 - card.error_rate),
                percent_cell(1 - card.baseline.error_rate),
                edge_cell(card.edge),
                *([Cell(""), Cell("")] if card.rule == "not-judged" else judged),
                result_cell(card),
            ]
        )
    columns = [
        *words(kind_of_entrant(cards).capitalize(), "Last scored"),
        *figures("Live calls", "Right on", "Baseline right on", "Edge", "Edge interval"),
        ColumnHead("Adjusted p", True, "Adjusted p"),
        ColumnHead("Verdict"),
    ]
    note = (
        "Nobody could have tuned to these calls. A model's are dated after its settings entered "
        "the ledger, and an outside caller's entered it before their move began."
    )
    title = "The live record, judged alone"
    return ReportTable(title, columns, rows, note, "live-records", _MOST_PRINTED)


def newest_table(asset: SavedAsset) -> ReportTable:
    """The newest calls, each beside its caller's verdict."""
    rows = [
        [
            Cell(model_name(card.caller)),
            date_cell(card.newest.date),
            Cell(call_word(card.newest.up)),
            Cell(call_word(card.newest.baseline_up)),
            result_cell(card),
        ]
        for card in in_order(asset.cards)
        if card.newest
    ]
    who = kind_of_entrant(asset.cards)
    columns = [
        *words(who.capitalize(), "Made on"),
        ColumnHead("Newest call", term="Call"),
        *words("Baseline's call", "Verdict"),
    ]
    note = f"A call is worth no more than its {who}'s verdict, and is not advice. {BOUNDARY}"
    return ReportTable("The newest calls", columns, rows, note, "newest", _MOST_PRINTED)


def _parts(subject: Subject) -> list[Part]:
    asset, cards = subject.asset, _live_cards(subject.run, subject.asset)
    parts: list[Part] = []
    if asset and asset.fitted:
        sentence = f"These settings entered the ledger on {day(asset.entered)}."
        if asset.fitted[0].live is None:
            sentence += (
                " No later decision has an outcome yet, so the models' figures are a backtest."
            )
        parts.append(Paragraph(sentence))
    if cards:
        parts.append(_table(cards, asset.name if asset else None))
    return [*parts, newest_table(asset)] if asset and subject.picked else parts


def _for_page_one(run: Run, asset: SavedAsset | None) -> list[Remark]:
    """The best live record. Only an outside caller's lack of one is worth page 1's room."""
    if cards := ranked(card for card in _live_cards(run, asset) if card.rule != "not-judged"):
        best, scope = cards[0], run.scope(asset)
        name = whose(best, scope.name if isinstance(scope, SavedAsset) else None)
        text = (
            f"On calls that nobody could have tuned to, {name}"
            f"{', the leader there,' if len(cards) > 1 else ''} was right on {hit_rates(best)}. "
            f"Judged alone, the verdict is “{VERDICT_LABELS[best.standing]}”."
        )
    elif any(card.is_outside for card in (asset.cards if asset else run.cards)):
        text = (
            "There is no live record yet: no scored call entered the ledger before its move began."
        )
    else:
        return []
    return [Remark("The live record", text)]


SECTION = ReportSection(
    "live", "The live record", "history", _parts, _parts, "appendix", _for_page_one
)
