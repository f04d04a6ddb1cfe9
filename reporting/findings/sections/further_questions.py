"""Every caller's answers beside its verdict: its skill, its last 12 months, and its wait."""

from collections.abc import Sequence

from updown.models.scoring.scorecard import INFORMATION_LEVEL, Information, Scorecard
from updown.reporting.findings.further_answers import LONGEST_WAIT_YEARS, rise_rates, wait
from updown.reporting.findings.parts import Part
from updown.reporting.findings.section import ReportSection, Subject
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    date_cell,
    edge_cell,
    p_cell,
    percent_cell,
    without_empty_columns,
)
from updown.reporting.findings.verdicts import in_order, kind_of_entrant, recent_window
from updown.reporting.findings.vocabulary import INFORMATION_LABELS, model_name
from updown.reporting.findings.warnings import condition, doubt

_MOST_PRINTED = 60


def _finding(card: Scorecard, found: Information) -> Cell:
    aside = ""
    if found.verdict == "suspect":
        aside = doubt(card, found)
    elif found.verdict == "faded":
        aside = recent_window(found)
    elif stated := condition(found):
        aside = f"if {stated}"
    return Cell(INFORMATION_LABELS[found.verdict], aside=aside)


def _wait_cell(card: Scorecard, needed: int | None, verdict: str) -> Cell:
    if card.outlook is None or verdict != "no-evidence":
        return Cell("")
    if needed is None:
        return Cell("No lead")
    time = wait(needed, card.decisions, card.outlook.decisions_a_year)
    return Cell(time or f"Over {LONGEST_WAIT_YEARS} years")


def _information(cards: Sequence[Scorecard], who: ColumnHead) -> ReportTable:
    rows = [
        [
            Cell(model_name(card.caller)),
            *map(percent_cell, rise_rates(card, found)),
            p_cell(found.p_adjusted),
            _finding(card, found),
            _wait_cell(card, card.outlook.information if card.outlook else None, found.verdict),
        ]
        for card in cards
        if (found := card.information)
    ]
    columns = [
        who,
        ColumnHead("Up after leaning up", True),
        ColumnHead("Up otherwise", True),
        ColumnHead("Adjusted p", True, "Adjusted p"),
        ColumnHead("Finding", term="Informative"),
        ColumnHead("If real, it shows in"),
    ]
    note = (
        "To lean up is to give a higher score than usual or, without scores, to call up. A finding "
        f"needs an adjusted p below {INFORMATION_LEVEL}, and meets the same challenges as a win. "
        "It is less than beating the baseline."
    )
    title = "Does it tell rises from falls?"
    return ReportTable(title, columns, rows, note, "information", _MOST_PRINTED)


def _last_year(cards: Sequence[Scorecard], who: ColumnHead) -> ReportTable:
    rows = [
        [
            Cell(model_name(card.caller)),
            percent_cell(1 - card.error_rate),
            edge_cell(card.edge),
            _wait_cell(card, card.outlook.seen if card.outlook else None, card.verdict),
            date_cell(year.first),
            count_cell(year.decisions),
            percent_cell(1 - year.errors / year.decisions),
            edge_cell(year.edge),
        ]
        for card in cards
        if (year := card.last_year)
    ]
    whole, lately = "The whole record", "Its last 12 months"
    columns = [
        who,
        ColumnHead("Right on", True, "Hit rate", whole),
        ColumnHead("Edge", True, "Edge", whole),
        ColumnHead("If real, a win in", group=whole),
        ColumnHead("From", group=lately),
        ColumnHead("Calls", True, "Call", lately),
        ColumnHead("Right on", True, "Hit rate", lately),
        ColumnHead("Edge", True, "Edge", lately),
    ]
    note = (
        "A wait is the time that it takes to win four times in five, at the same rate of calls and "
        "with the same lead over the baseline and both constant calls. The lead of the best of "
        "several is partly luck, so its true wait is likely to be longer."
    )
    title = "Has it stopped, and when will we know?"
    return ReportTable(title, columns, rows, note, "last-year", _MOST_PRINTED)


def _parts(subject: Subject) -> list[Part]:
    cards = in_order(subject.scope.cards) if subject.scope else []
    who = ColumnHead(kind_of_entrant(cards).capitalize())
    tables = (_information(cards, who), _last_year(cards, who))
    return [without_empty_columns(table) for table in tables if table.rows]


SECTION = ReportSection("further", "Further questions", "models", _parts, _parts)
