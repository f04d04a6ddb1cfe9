"""A scorecard in words: whose it is, its verdict, and the reason for that."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from updown.data.notes import counted
from updown.models.scoring.scorecard import MIN_INDEPENDENT_DECISIONS, WIN_LEVEL, Scorecard, ranked
from updown.reporting.findings import formats
from updown.reporting.findings.formats import signed
from updown.reporting.findings.table import Cell
from updown.reporting.findings.vocabulary import TOO_LITTLE_DATA, VERDICT_LABELS, model_name
from updown.reporting.findings.warnings import Result, condition, doubt
from updown.study.history.index import CallerResult

FITTED_MODELS = "the fitted models"


def kind_of_entrant(cards: Iterable[Scorecard]) -> str:
    """What to call whoever these scorecards are about: a model, a caller, or either."""
    kinds = {card.is_outside for card in cards}
    if True not in kinds:
        return "model"
    return "entrant" if False in kinds else "caller"


def in_order(cards: Sequence[Scorecard]) -> list[Scorecard]:
    """As a table lists them. Fitted models alone keep the study's order, and others are ranked."""
    return ranked(cards) if any(card.is_outside for card in cards) else list(cards)


def by_baseline(cards: Sequence[Scorecard]) -> list[list[Scorecard]]:
    """The scorecards in their order, parted wherever their dates or their baseline change."""
    parts = groupby(cards, lambda card: (card.first, card.last, card.decisions, card.baseline))
    return [list(same) for _, same in parts]


def whose(card: Scorecard, asset: str | None) -> str:
    """The caller's name on a page about `asset`, with its own scope if that is another."""
    if card.asset == asset:
        return model_name(card.caller)
    return (
        f"{model_name(card.caller)} {f'on {card.asset}' if card.asset else 'over all its assets'}"
    )


def hit_rates(card: Scorecard) -> str:
    """Completes "It was right on ...": the share of which calls, and the baseline's on those."""
    calls = counted(card.decisions, "call")
    if card.unit == "date":
        calls = "its calls on an average date"
    elif card.asset is None:
        calls += f" on {counted(card.assets, 'asset')}"
    return (
        f"{formats.percent(1 - card.error_rate)} of {calls} from "
        f"{formats.period(card.first, card.last)}, and the baseline on "
        f"{formats.percent(1 - card.baseline.error_rate)}"
    )


def verdict_label(result: Scorecard | CallerResult) -> str:
    """The verdict in a few words, which tell a plain "no" and an open question apart."""
    if result.has_too_little_data:
        return TOO_LITTLE_DATA
    label = VERDICT_LABELS[result.standing]
    return f"{label}: worse" if result.is_worse else label


def result_cell(card: Scorecard) -> Cell:
    """A table cell with the verdict."""
    if card.rule == "not-judged":
        return Cell("Not judged")
    return Cell(verdict_label(card), verdict=card.standing)


def against_baseline(gained: int) -> str:
    """A count of calls gained, in words.

    >>> against_baseline(1), against_baseline(-2)
    ('1 more right call than the baseline', '2 fewer right calls than the baseline')
    """
    if not gained:
        return "as many right calls as the baseline"
    side = "more" if gained > 0 else "fewer"
    return f"{counted(abs(gained), f'{side} right call')} than the baseline"


def recent_window(result: Result) -> str:
    """The dates that `recent_edge` covers. Where no date was saved, they were five years."""
    recent = [each for each in result.challenges if each.code == "recent"]
    if recent and recent[0].since:
        return f"since {formats.day(recent[0].since)}"
    return "over the last five years"


def constant_calls(card: Scorecard) -> str:
    """The rivals besides the baseline, of which at least one was not beaten."""
    if card.assets > 1:
        return "always calling up, always calling down, or always calling each asset its usual way"
    return "always calling up or always calling down"


def reason(card: Scorecard) -> str:
    """Which rule decided a verdict."""
    lead = f"It made {against_baseline(card.calls_gained)}"
    if card.unit == "date":
        lead = f"Its edge was {signed(card.edge)} points"
    p = f"adjusted p {formats.p_value(card.p_adjusted)}"
    if card.rule == "not-significant" and card.is_worse:
        return f"{lead}, and its whole interval is below the baseline."
    if card.rule == "not-significant" and card.edge <= 0:
        return f"{lead}."
    if card.verdict == "suspect" and card.rule != "likely-leak":
        return f"{lead}, more than chance can explain ({p}), but {doubt(card)}."
    if card.standing == "conditional":
        return f"{lead}, more than chance can explain ({p}). It counts only if {condition(card)}."
    endings = {
        "not-judged": ".",
        "likely-leak": f", but {doubt(card)}, so the score means nothing.",
        "faded": f" ({p}), but its edge {recent_window(card)}, {signed(card.recent_edge)} "
        f"points, is under half of the whole test's {signed(card.edge)}.",
        "win": ", and also beat always calling up and always calling down, by more than chance "
        f"can explain ({p}).",
        "too-few": f" ({p}), but on too few independent decisions: a win needs "
        f"{MIN_INDEPENDENT_DECISIONS}.",
        "flat-closes": f", but the win does not hold on the dates when the price moved ({p}).",
        "constant-call": f", but did not clearly beat {constant_calls(card)} ({p}).",
        "not-significant": f", which chance can explain once every try is counted ({p}; a win "
        f"needs less than {WIN_LEVEL}).",
    }
    return lead + endings[card.rule]
