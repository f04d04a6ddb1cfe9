"""How long a record must be, for a lead of some size to become a win four times in five."""

from bisect import bisect_left

from scipy.special import stdtr, stdtrit

from updown.models.scoring.contest import Contest
from updown.models.scoring.scorecard import MIN_INDEPENDENT_DECISIONS, Outlook, Scorecard
from updown.models.scoring.statistics import Mean, cosine_terms

POWER, FEWEST_DATES = 0.8, 10
_MOST_DECISIONS, _NO_ERROR = 2**30, 1e-12


def _against_all(chances: dict[str, float]) -> float:
    """Up calls beat one constant call and down calls the other, so those chances multiply."""
    return min(*chances.values(), chances.get("always up", 1) * chances.get("always down", 1))


def decisions_needed(contest: Contest, tests: int, gain: float = 0.0) -> int | None:
    """If the record goes on as it began, but with a hit rate that is higher by `gain`.

    It is None if the caller would not lead every rival.
    """
    contests = [each for each in (contest, contest.on_moves) if each and len(each.dates)]
    if any(each.least_lead + gain <= 0 for each in contests):
        return None
    leads = [{name: each.lead_over(r) for name, r in each.rivals.items()} for each in contests]
    so_far, spans_so_far = contest.count(), contest.independent

    def is_enough(decisions: int) -> bool:
        growth = decisions / so_far
        spans = spans_so_far * growth
        terms = cosine_terms(round(spans * contest.span), contest.span, contest.spans_per_term)
        bar = stdtrit(terms, 1 - contest.level / tests)

        def power(lead: Mean) -> float:
            expected = (lead.value + gain) * growth**0.5 / max(lead.larger_error, _NO_ERROR)
            return float(stdtr(terms, expected - bar))

        chances = ({name: power(lead) for name, lead in own.items()} for own in leads)
        return spans >= contest.fewest_spans and min(map(_against_all, chances)) >= POWER

    return bisect_left(range(_MOST_DECISIONS), True, MIN_INDEPENDENT_DECISIONS, key=is_enough)


def outlook_of(
    card: Scorecard, contest: Contest, information: Contest, tests: int
) -> Outlook | None:
    """When each question would be answered. A handful of dates tells nothing of the size."""
    if card.dates < FEWEST_DATES:
        return None
    years = (card.last - card.first).days / 365.25 * card.dates / (card.dates - 1)
    gain = card.claim.claimed - card.claim.accuracy if card.claim else None
    return Outlook(
        decisions_a_year=card.decisions / years,
        seen=decisions_needed(contest, tests),
        claimed=None if gain is None else decisions_needed(contest, tests, gain),
        information=decisions_needed(information, tests),
    )
