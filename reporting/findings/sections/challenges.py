"""How each win met its challenges."""

from collections.abc import Sequence

from updown.data.notes import counted
from updown.models.scoring import challenges as limits
from updown.models.scoring.scorecard import Challenge, Scorecard, ranked
from updown.reporting.findings.formats import day, percent, signed
from updown.reporting.findings.parts import Paragraph, Part
from updown.reporting.findings.section import ReportSection, Subject
from updown.reporting.findings.table import Cell, ReportTable, edge_cell, figures, words
from updown.reporting.findings.verdicts import kind_of_entrant
from updown.reporting.findings.vocabulary import model_name

_TITLES = {
    "without-last-bar": "Without the last bar",
    "last-bar-alone": "The last bar alone",
    "flat-closes": "Where the price moved",
    "recent": "Recently",
}
_LAST_BAR_RULES = {
    "same": "Always repeating the last move",
    "opposite": "Always calling the opposite of the last move",
    "fitted": "A simple rule fitted on the last bar alone",
}
_RIVALS = {"baseline": "the baseline", "own direction": "each asset's own usual direction"}
_LEAD = (
    "A win can come from how prices were recorded, or belong to the past. So each win is "
    "challenged before it counts. A bar is one period's prices."
)


def challenge_sentence(card: Scorecard, challenge: Challenge) -> str:
    """What one challenge found, with its figure and the limit that it is held to."""
    own = card.edge if challenge.model_edge is None else challenge.model_edge
    edge, whole = f"{signed(challenge.edge)} points", signed(own)
    decisions = counted(challenge.decisions, card.unit)
    where = "" if challenge.model_edge is None else " where the price moved"
    if challenge.code == "without-last-bar":
        return (
            f"Fitted again without the asset's own last bar, its edge{where} is {edge}, against "
            f"{whole} with it. At least {percent(limits.LEAST_LEFT_WITHOUT_LAST_BAR, 0)} must be "
            "left."
        )
    if challenge.code == "last-bar-alone":
        judged = "clearly less" if challenge.holds else "about as much or more"
        return (
            f"{_LAST_BAR_RULES[challenge.rival or 'fitted']} has an edge{where} of {edge}, against "
            f"the winner's {whole}. That is {judged}."
        )
    if challenge.code == "flat-closes":
        rival = _RIVALS.get(challenge.rival or "", f"“{challenge.rival}”")
        return (
            f"On the {decisions} where the price moved, its edge over {rival}, the strongest "
            f"rival there, is {edge}. That too must be more than chance can explain."
        )
    since = f" since {day(challenge.since)}" if challenge.since else ""
    return (
        f"On the {decisions}{since}, its edge is {edge}, against {whole} over the whole test. At "
        f"least {percent(limits.LEAST_LEFT_RECENTLY, 0)} must be left."
    )


def _outcome(card: Scorecard, challenge: Challenge) -> str:
    if challenge.holds:
        return "Met"
    is_excused = "last-bar" in challenge.code and card.rule != "last-bar"
    return "Not met; closes vouched for" if is_excused else "Not met"


def _in_full(card: Scorecard) -> ReportTable:
    rows = [
        [
            Cell(_TITLES[each.code]),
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
        for code in _TITLES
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
        *figures("Its own edge", *(_TITLES[code] for code in codes)),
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
