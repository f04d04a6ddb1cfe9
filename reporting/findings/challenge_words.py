"""What each challenge to a win found, in words."""

from updown.data.notes import counted
from updown.models.scoring import challenges as limits
from updown.models.scoring.contest import LEANING
from updown.models.scoring.recency import LEAST_LEFT_RECENTLY
from updown.models.scoring.scorecard import Challenge, Scorecard
from updown.reporting.findings.formats import day, percent, signed

TITLES = {
    "marked-events": "Without marked payouts and rolls",
    "calendar": "The calendar alone",
    "without-last-bar": "Without the last bar",
    "last-bar-alone": "The last bar alone",
    "pull-back": "The pull back alone",
    "next-open": "From the next open",
    "flat-closes": "Where the price moved",
    "recent": "Recently",
}
_LAST_BAR_RULES = {
    "same": "always repeating the last move",
    "opposite": "always calling the opposite of the last move",
    "fitted": "a simple rule fitted on the last bar alone",
}
_RIVALS = {"baseline": "the baseline", "own direction": "each asset's own usual direction"}


def _rule_name(challenge: Challenge) -> str:
    rival = (challenge.rival or "fitted").removesuffix(LEANING)
    if challenge.code == "calendar":
        return f"a table of the usual direction by {rival}"
    if challenge.code == "pull-back":
        if rival == "fitted":
            return "a simple rule fitted on the distance from recent means"
        return f"calling up whenever the price is below its mean of {rival} rows"
    return _LAST_BAR_RULES[rival]


def _over_shuffled(challenge: Challenge) -> str:
    """A refit's second figure, as the end of a sentence on its edge. An old run has none."""
    lead, own = challenge.over_shuffled, challenge.model_over_shuffled
    if lead is None or own is None:
        return ""
    return f", and its lead over shuffled calls is {signed(lead)}, against {signed(own)}"


def failed_figure(card: Scorecard) -> str:
    """A clause with the figure of the first challenge that a win failed."""
    challenge = next(each for each in card.challenges if not each.holds)
    edge, where = f"{signed(challenge.edge)} points", ""
    own = card.edge if challenge.model_edge is None else challenge.model_edge
    if challenge.model_edge is not None:
        where = " where the price moved"
    if challenge.code == "next-open" and not challenge.decisions:
        return "every call arrived on the day of its close, and the prices have no true open"
    if challenge.rival:
        return f"{_rule_name(challenge)} has an edge{where} of {edge}, against {signed(own)}"
    found = f"{TITLES[challenge.code].lower()} the edge{where} is {edge}, against {signed(own)}"
    has_enough_edge = challenge.edge >= limits.LEAST_LEFT_WITHOUT_LAST_BAR * own
    return found + _over_shuffled(challenge) if has_enough_edge else found


def challenge_sentence(card: Scorecard, challenge: Challenge) -> str:
    """What one challenge found, with its figure and the limit that it is held to."""
    own = card.edge if challenge.model_edge is None else challenge.model_edge
    edge, whole = f"{signed(challenge.edge)} points", signed(own)
    decisions = counted(challenge.decisions, card.unit)
    where = "" if challenge.model_edge is None else " where the price moved"
    if challenge.code == "without-last-bar":
        lead, least = _over_shuffled(challenge), percent(limits.LEAST_LEFT_WITHOUT_LAST_BAR, 0)
        return (
            f"Fitted again without the asset's own last bar, its edge{where} is {edge}, against "
            f"{whole} with it{lead}. At least {least}{' of each' if lead else ''} must be left."
        )
    if challenge.code in ("calendar", "last-bar-alone", "pull-back"):
        rule = _rule_name(challenge)
        found = f"{rule[0].upper()}{rule[1:]} has an edge{where} of {edge}"
        found += f", against the winner's {whole}"
        if challenge.explained is not None:
            found += f", and explains {percent(challenge.explained, 0)} of the winner's skill"
        return f"{found}. That is {'too little to matter' if challenge.holds else 'too much'}."
    if challenge.code == "marked-events":
        return (
            f"On the {decisions} that span no large payout, split or change of contract that the "
            f"file marks, its edge{where} is {edge}. That too must be more than chance can explain."
        )
    if challenge.code == "next-open":
        return (
            "Where a call may have been made after its close, its move is taken from the next "
            f"open. On the {decisions} that allow this test, its edge{where} is then {edge}, "
            f"against {whole}. That must be a win too, or keep two thirds of the lead over the "
            "strongest rival."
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
        f"least {percent(LEAST_LEFT_RECENTLY, 0)} must be left."
    )
