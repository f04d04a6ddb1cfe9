"""The figures behind each verdict, and the rule that decided it."""

from updown.data.notes import counted
from updown.models.scoring.scorecard import WIN_LEVEL, Errors, Scorecard
from updown.reporting.findings import formats
from updown.reporting.findings.formats import count
from updown.reporting.findings.parts import Facts, Paragraph, Part
from updown.reporting.findings.section import ReportSection, Subject, groups_of
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    edge_cell,
    p_cell,
    percent_cell,
)
from updown.reporting.findings.verdicts import (
    by_baseline,
    in_order,
    kind_of_entrant,
    reason,
    result_cell,
)
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.run_json import Scope

SCORES_NOTE = (
    "Error is the share of calls that were wrong. Edge is the baseline's error minus the caller's, "
    "in points: above zero is better. Intervals (95%) take each row alone; the verdict is "
    f"stricter, and needs an adjusted p below {WIN_LEVEL}."
)
_OWN_BASELINES = "Each baseline is on the dates of the rows below it."
_MOST_REASONS_PRINTED = 14
_POOLING = {
    "decision": "Every call counts once. The test runs along the dates, so calls on assets that "
    "move together count for less as evidence.",
    "date": "On each date, the result is the mean over the assets, so every date weighs the same.",
}
_COLUMNS = [
    ColumnHead("Wrong calls", True),
    ColumnHead("Error", True, "Error"),
    ColumnHead("Error interval", True, "Interval"),
    ColumnHead("Edge", True, "Edge"),
    ColumnHead("Edge interval", True, "Interval"),
    ColumnHead("Adjusted p", True, "Adjusted p"),
    ColumnHead("Verdict"),
]


def _errors(name: str, result: Errors) -> list[Cell]:
    has_interval = result.error_interval != (0, 1)
    return [
        Cell(model_name(name)),
        count_cell(result.errors),
        percent_cell(result.error_rate),
        Cell(formats.percent_range(result.error_interval) if has_interval else ""),
    ]


def _row(card: Scorecard) -> list[Cell]:
    return [
        *_errors(card.caller, card),
        edge_cell(card.edge),
        Cell(formats.signed_range(card.edge_interval)),
        p_cell(card.p_adjusted),
        result_cell(card),
    ]


def scores_table(scope: Scope) -> ReportTable:
    """The baseline's errors, then each caller's with its edge, p and verdict."""
    parts, rows = by_baseline(in_order(scope.cards)), []
    for cards in parts:
        rows += [[*_errors("baseline", cards[0].baseline), *[Cell("")] * 4], *map(_row, cards)]
    note = SCORES_NOTE if len(parts) == 1 else f"{SCORES_NOTE} {_OWN_BASELINES}"
    columns = [ColumnHead(kind_of_entrant(scope.cards).capitalize()), *_COLUMNS]
    title = f"Errors over {'the whole test' if scope.leader.asset else 'all the assets'}"
    return ReportTable(title, columns, rows, note, key="scores")


def period_sentence(card: Scorecard, name: str = "") -> str:
    """The dates of a scorecard, which may need a `name`, and how its outcomes fell."""
    ups = card.ups or 0
    flats = f" ({count(card.flats)} flat, counted as down)" if card.flats else ""
    dates = "" if card.asset else f" on {counted(card.dates, 'date')}"
    return (
        f"The test{f' of {name}' if name else ''} runs from "
        f"{formats.period(card.first, card.last)}: {counted(card.decisions, 'decision')}{dates}, "
        f"of which {count(ups)} went up and {count(card.decisions - ups)} did not{flats}."
    )


def _parts(subject: Subject) -> list[Part]:
    scope = subject.scope
    if scope is None:
        return []
    has_outsiders = len(scope.fitted) < len(scope.cards)
    said = [period_sentence(g.lead, g.name if has_outsiders else "") for g in groups_of(subject)]
    if len(by_baseline(scope.cards)) == 1:
        said = [period_sentence(scope.leader)]
    if subject.asset is None:
        said.append(_POOLING[scope.leader.unit])
    cards = in_order(scope.cards)[: None if subject.picked else _MOST_REASONS_PRINTED]
    reasons = {model_name(card.caller): reason(card) for card in cards}
    return [Paragraph(" ".join(said)), scores_table(scope), Facts(reasons)]


SECTION = ReportSection("reasons", "Why each verdict", "models", _parts, _parts)
