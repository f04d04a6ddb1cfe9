"""The sentences about outside callers that several parts of a report share."""

from collections.abc import Sequence

from updown.data.notes import counted
from updown.models.scoring.probabilities import AccuracyClaim, HeadToHead
from updown.reporting.findings.formats import count, listed, percent, percent_range, period
from updown.reporting.findings.verdicts import best_first
from updown.reporting.findings.vocabulary import VERDICT_LABELS, model_name
from updown.study.format.run_json import CallerSummary, SavedAsset

# A paper gives sentences for this many callers, and tables for all.
CALLERS_WORDED = 4
CLAIM_FINDINGS = {"supported": "Supported", "ruled-out": "Ruled out", "cannot-tell": "Cannot tell"}


def leading_callers(asset: SavedAsset, most: int = CALLERS_WORDED) -> list[str]:
    """The asset's first few outside callers, by verdict and then by edge."""
    return [name for name in best_first(asset.models) if name in asset.callers][:most]


def claim_sentence(name: str, claim: AccuracyClaim, is_in_doubt: bool) -> str:
    """Whether the record bears out the claimed accuracy, and what the baseline scored beside it."""
    claimed = f"the claim that {name} is right {100 * claim.claimed:.4g}% of the time"
    findings = {
        "supported": f"{'Taken at face value, the' if is_in_doubt else 'The'} record supports",
        "ruled-out": "The record rules out",
        "cannot-tell": "The record cannot tell: it neither supports nor rules out",
    }
    return (
        f"{findings[claim.finding]} {claimed}. It was right on {percent(claim.accuracy)}, and its "
        f"true rate plausibly lies from {percent_range(claim.interval)}. On the same dates the "
        f"baseline was right on {percent(claim.baseline_accuracy)}."
    )


def counts_sentence(whose: str, callers: Sequence[CallerSummary]) -> str:
    """How many of the dates in some records were scored, and why the others were not."""

    def total(field: str) -> int:
        return sum(getattr(caller.counts, field) for caller in callers)

    abstained = total("neutral") + total("empty")
    reasons = {
        counted(abstained, "abstention"): abstained,
        f"{count(total('awaited'))} still awaiting an outcome": total("awaited"),
        f"{count(total('no_price'))} without prices": total("no_price"),
        f"{count(total('replaced'))} replaced before the next close": total("replaced"),
    }
    others = [phrase for phrase, number in reasons.items() if number]
    scored = sum(caller.test.decisions for caller in callers)
    if not others:
        return f"All {counted(scored, 'call')} of {whose} were scored, with no abstention."
    return (
        f"Of the {counted(total('dates'), 'dated row')} from {whose}, {count(scored)} were scored. "
        f"That leaves {listed(others)}."
    )


def live_sentence(name: str, caller: CallerSummary) -> str:
    """The verdict on the calls that were delivered in advance."""
    live = caller.live
    if live is None:
        return (
            f"{name} has no live record yet: no scored call entered the ledger before its move "
            "began."
        )
    test = live.test
    return (
        f"{counted(test.decisions, 'call')} of {name}, from {period(test.first, test.last)}, "
        f"entered the ledger before the move began. Judged alone, the verdict is "
        f"“{VERDICT_LABELS[live.result.verdict]}”: right on {percent(1 - live.result.error_rate)}, "
        f"and the baseline on {percent(1 - live.baseline.error_rate)}."
    )


def head_to_head_sentence(name: str, against: dict[str, HeadToHead]) -> str:
    """The caller beside the fitted model that did best on the dates that they share."""
    if not against:
        return f"{name} shares no scored date with the fitted models."
    model, found = min(against.items(), key=lambda pair: pair[1].model_errors)
    low, high = found.gain_interval
    finding = "The difference is within what chance can explain."
    if low > 0 or high < 0:
        finding = f"{name if low > 0 else model_name(model)} was clearly ahead."
    best = ", the best fitted model there," if len(against) > 1 else ""
    return (
        f"On the {counted(found.decisions, 'date')} that they share, {name} was right on "
        f"{percent(1 - found.caller_errors / found.decisions)} and {model_name(model)}{best} on "
        f"{percent(1 - found.model_errors / found.decisions)}. {finding}"
    )
