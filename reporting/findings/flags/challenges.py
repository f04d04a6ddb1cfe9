"""The words for a win that did not meet its challenges."""

from dataclasses import dataclass

from updown.models.results import Figures, Rule
from updown.models.scoring.challenges import CHALLENGES
from updown.reporting.findings.flags.words import FlagWords
from updown.reporting.findings.formats import listed
from updown.reporting.findings.vocabulary import model_name

TRUE_CLOSES = "unsmoothed prices at which trades took place"
TOTAL_RETURNS = "total-return prices, adjusted for every payout, split and change of contract"
# What each statement vouches for. Each completes "Yes, if ...".
CONDITIONS = {
    "closes_checked": "the closes are true prices",
    "payouts_checked": "no payout, accrual or roll is left in the prices",
    'dated = "before-close"': "each call was made before the close of its date",
}


@dataclass(frozen=True)
class Cause:
    """`finding` completes "The edge ...", and `faults` give such an edge. See also `FlagWords`."""

    title: str
    finding: str
    faults: str
    ask: str
    doubt: str = "how prices were recorded"


CAUSES: dict[Rule, Cause] = {
    "marked-events": Cause(
        "An edge from payouts, splits or rolls",
        "does not hold without the payouts, splits and changes of contract that the file marks",
        "Price jumps that are announced in advance, and cost a holder nothing,",
        TOTAL_RETURNS,
    ),
    "calendar": Cause(
        "An edge from the calendar",
        "follows the calendar",
        "Payouts, interest that is booked on set days, and changes of contract",
        TOTAL_RETURNS,
    ),
    "last-bar": Cause(
        "An edge from the last bar",
        "rests on the last price move",
        "Averaged, smoothed or filled-in prices, and a bounce between bid and ask,",
        TRUE_CLOSES,
    ),
    "pull-back": Cause(
        "An edge from prices that pull back",
        "rests on prices that return to their recent mean",
        "Pricing errors that linger and die away, as a fund's do around its index,",
        TRUE_CLOSES,
    ),
    "next-open": Cause(
        "An edge that is gone by the open",
        "is not shown to hold from the next open",
        "Calls that are sent after the close, once some of their move is known,",
        "calls that carry their time of day",
        doubt="calls that were made after the close",
    ),
}


def _words(cause: Cause, statement: str) -> FlagWords:
    is_about_closes = statement == "closes_checked"

    def flagged(figures: Figures) -> str:
        names = listed([model_name(model) for model in figures["models"]])
        sentence = (
            f"The edge of {names} {cause.finding}. {cause.faults} give such an edge with nothing "
            "behind it."
        )
        if is_about_closes and figures.get("times_may_differ"):
            sentence += " So does a comparison of markets that close at different hours."
        return sentence

    also = " and, if markets are compared, same_time_checked" if is_about_closes else ""
    return FlagWords(
        cause.title,
        flagged,
        doubt=f"the edge {cause.finding}, and may come from {cause.doubt}",
        ask=cause.ask,
        remedy=f"Use {cause.ask}. If {CONDITIONS[statement]}, state that with {statement}{also}.",
    )


WORDS = {entry.flag: _words(CAUSES[entry.rule], entry.cleared_by) for entry in CHALLENGES}
