"""The answers that stand beside a verdict: is there any skill, and when will we know?"""

import math
from collections.abc import Sequence

from updown.data.notes import counted
from updown.models.scoring.scorecard import Information, Scorecard, ranked
from updown.reporting.findings.formats import count, listed, percent, points
from updown.reporting.findings.verdicts import kind_of_entrant, recent_window
from updown.reporting.findings.vocabulary import INFORMATION_LABELS, model_name
from updown.reporting.findings.warnings import condition, doubt, what_to_ask
from updown.study.format.run_json import Pool, Run, Scope

LONGEST_WAIT_YEARS = 25
_NAMED = 3
# Rates that are closer than this are told apart by a decimal.
_PLAIN_GAP = 0.05


def rise_rates(card: Scorecard, found: Information) -> tuple[float | None, float | None]:
    """How often the outcome was up where the caller leaned up, and where it did not."""
    others, rose = card.decisions - found.leaned_up, (card.ups or 0) - found.rose_after_up
    after_up = found.rose_after_up / found.leaned_up if found.leaned_up else None
    return after_up, rose / others if others else None


def _rises(run: Run, card: Scorecard, found: Information) -> str:
    rates, target = rise_rates(card, found), run.settings.target
    digits = 0 if (rates[0] or 0) - (rates[1] or 0) >= _PLAIN_GAP else 1
    after_up, after_down = (percent(rate, digits) for rate in rates)
    is_plain = target.is_plain and all(asset.kind == "prices" for asset in run.assets)
    rose = "the market rose" if is_plain else "the outcome was up"
    if found.uses_scores:
        return (
            f"{rose} after {after_up} of the calls on which it was more hopeful than usual, and "
            f"{after_down} of the others"
        )
    return f"{rose} after {after_up} of its up calls and {after_down} of its down calls"


def _informative(run: Run, card: Scorecard, found: Information) -> str:
    name = model_name(card.caller)
    said = {
        "beats-baseline": f"{name} also told",
        "faded": f"{name} does still tell",
        "suspect": f"Leaving out the assets that are in doubt, {name} did tell",
    }.get(card.verdict, f"{name} did not clearly beat the baseline, but it did tell")
    if card.rule == "constant-call":
        said = f"{name} has no win, but it did tell"
    if card.edge <= 0:
        said = f"{name} was not right more often than the baseline, but it did tell"
    proviso = f", if {stated} as the author states" if (stated := condition(found)) else ""
    return f"{said} rises from falls{proviso}: {_rises(run, card, found)}."


def most_informative(scope: Scope) -> tuple[Scorecard, Information] | None:
    """The caller with the best answer to "does it tell rises from falls?", and that answer."""
    order = list(INFORMATION_LABELS)
    asked = [(card, card.information) for card in ranked(scope.cards) if card.information]
    return min(asked, key=lambda pair: order.index(pair[1].verdict), default=None)


def information_sentence(run: Run, scope: Scope) -> str:
    """Whether anyone tells rises from falls. Beside a win or a doubt, only a "yes" is news."""
    if (best := most_informative(scope)) is None:
        return ""
    (card, found), lead = best, scope.leader
    asked = [each for each in ranked(scope.cards) if each.information]
    name = model_name(card.caller)
    if found.verdict == "informative":
        others = [model_name(c.caller) for c in asked if c.is_informative and c is not card]
        too = f" The test found that for {listed(others, _NAMED)} too." if others else ""
        return _informative(run, card, found) + too
    if lead.verdict != "no-evidence":
        return ""
    if found.verdict == "faded":
        return (
            f"{name} told rises from falls over the whole test, but most of that has gone "
            f"{recent_window(found)}."
        )
    if found.verdict == "suspect":
        return (
            f"{name} seems to tell rises from falls, but that cannot be relied on: "
            f"{doubt(card, found)}. {what_to_ask(card, found)}"
        ).strip()
    who = f"any {kind_of_entrant(scope.cards)}" if len(asked) > 1 else name
    return f"Nor did the test show that {who} tells rises from falls."


def wait(needed: int, so_far: int, decisions_a_year: float) -> str | None:
    """The time until there are `needed` decisions, or None if that is beyond any use.

    >>> wait(1_300, 300, 250), wait(320, 300, 250), wait(9_000, 300, 250)
    ('4 more years', '1 more month', None)
    """
    years = (needed - so_far) / decisions_a_year
    if years > LONGEST_WAIT_YEARS:
        return None
    if years >= 2:
        return counted(round(years), "more year")
    return counted(max(1, math.ceil(12 * years)), "more month")


def _would_show(needed: int, so_far: int, decisions_a_year: float) -> str:
    time = wait(needed, so_far, decisions_a_year)
    return (
        f"would take about {time} to show"
        if time
        else (f"would not show within {LONGEST_WAIT_YEARS} years")
    )


def _rate(decisions_a_year: float) -> str:
    if decisions_a_year < 1.5:
        return f"{count(round(10 * decisions_a_year))} calls in ten years"
    return f"{count(round(decisions_a_year))} calls a year"


def outlook_sentence(card: Scorecard) -> str:
    """When a caller without a win would get one, if what was seen or claimed is real."""
    outlook, name = card.outlook, model_name(card.caller)
    if outlook is None or card.verdict != "no-evidence":
        return ""
    needs = {}
    if outlook.seen:
        needs[f"its edge of {points(card.edge)}"] = outlook.seen
    if card.claim and card.claim.finding != "ruled-out" and outlook.claimed:
        needs[f"the claimed {100 * card.claim.claimed:.4g}%"] = outlook.claimed
    if outlook.information and card.information and card.information.verdict == "no-evidence":
        needs["its lead in telling rises from falls"] = outlook.information
    never = "" if outlook.seen else f"If {name} goes on as it began, no wait will give it a win."
    if not needs:
        return never
    by_wait: dict[str, list[str]] = {}
    for what, needed in needs.items():
        when = _would_show(needed, card.decisions, outlook.decisions_a_year)
        by_wait.setdefault(when, []).append(what)
    waits = "; ".join(f"{listed(whats)} {when}" for when, whats in by_wait.items())
    return (
        f"{name} makes about {_rate(outlook.decisions_a_year)}. If real, {waits}. {never}".strip()
    )


def raised_bar(run: Run, scope: Scope) -> str:
    """Says so if the folder's other tests make a win harder."""
    others = run.ledger.tests - len(run.cards)
    if isinstance(scope, Pool):
        others = scope.tests - len(scope.cards)
    if others <= 0:
        return ""
    return f"The bar is raised to allow for {counted(others, 'other test')} in this folder."


def larger_wrong_moves(cards: Sequence[Scorecard]) -> str:
    """For the boundary box, if a winner was wrong on larger moves than it was right on."""
    for card in ranked(cards):
        moves = card.moves
        if card.verdict == "beats-baseline" and moves and moves.when_wrong > moves.when_right:
            wrong, right = percent(moves.when_wrong, 2), percent(moves.when_right, 2)
            if wrong != right:
                return (
                    f"The wrong calls of {model_name(card.caller)} came on larger moves than its "
                    f"right ones: {wrong} on average, against {right}."
                )
    return ""
