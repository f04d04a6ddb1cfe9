"""How each win met its challenges."""

from collections.abc import Sequence

from updown.models.scoring.scorecard import Challenge, Scorecard, ranked
from updown.models.scoring.verdict import CHALLENGE_FLAGS
from updown.reporting.findings.challenge_words import TITLES, challenge_sentence
from updown.reporting.findings.formats import signed
from updown.reporting.findings.parts import Paragraph, Part
from updown.reporting.findings.section import ReportSection, Subject
from updown.reporting.findings.table import Cell, ReportTable, edge_cell, figures, words
from updown.reporting.findings.verdicts import kind_of_entrant
from updown.reporting.findings.vocabulary import model_name

_LEAD = (
    "A win can come from how prices were recorded, or belong to the past. So each win is "
    "challenged before it counts. A bar is one period's prices."
)


def _outcome(card: Scorecard, challenge: Challenge) -> str:
    if challenge.holds:
        return "Met"
    is_excused = (
        challenge.code not in ("flat-closes", "recent") and card.rule not in CHALLENGE_FLAGS
    )
    return "Not met; vouched for" if is_excused else "Not met"


def _in_full(card: Scorecard) -> ReportTable:
    rows = [
        [
            Cell(TITLES[each.code]),
            Cell(_outcome(card, each)),
            Cell(challenge_sentence(card, each)),
        ]
        for each in card.challenges
    ]
    columns = words("Challenge", "Result", "What it found")
    return ReportTable(f"The win of {model_name(card.caller)}", columns, rows, key="challenges")


def _side_by_side(cards: Sequence[Scorecard]) -> ReportTable:
    codes = [
        code
        for code in TITLES
        if any(each.code == code for card in cards for each in card.challenges)
    ]
    rows = []
    for card in cards:
        cells: dict[str, Cell] = {
            each.code: Cell(
                f"{signed(each.edge)}, {'met' if each.holds else 'not met'}", 100 * each.edge
            )
            for each in card.challenges
        }
        found = [cells.get(code, Cell("")) for code in codes]
        rows.append([Cell(model_name(card.caller)), edge_cell(card.edge), *found])
    columns = [
        *words(kind_of_entrant(cards).capitalize()),
        *figures("Its own edge", *(TITLES[code] for code in codes)),
    ]
    note = "Each figure is an edge in points, measured as above."
    return ReportTable("The other wins", columns, rows, note, key="other-challenges")


def _parts(subject: Subject) -> list[Part]:
    cards = subject.scope.cards if subject.scope else []
    challenged = ranked(card for card in cards if card.challenges)
    if not challenged:
        return []
    first, *others = challenged
    return [Paragraph(_LEAD), _in_full(first), *([_side_by_side(others)] if others else [])]


SECTION = ReportSection("challenges", "Challenges to a win", "overview", _parts, _parts)
