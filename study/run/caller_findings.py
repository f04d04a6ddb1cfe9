"""An asset's outside callers from plan to findings."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date

from updown.data.arrays import Floats
from updown.data.call_records import EMPTY, NEUTRAL
from updown.models.callers import contesting
from updown.models.callers.outside_caller import evaluate_caller
from updown.models.callers.placing import AWAITED, NO_PRICE, REPLACED, SCORED, is_live
from updown.models.checks import hindsight
from updown.models.checks.outcomes import check_constant_calls, check_sample
from updown.models.evaluation import Evaluation
from updown.models.market import Market
from updown.models.results import Check, Flag, ModelSummary
from updown.models.scoring import description
from updown.models.scoring import probabilities as figures
from updown.models.scoring.contest import Entrants
from updown.models.scoring.decisions import Decisions
from updown.study.format.run_json import (
    CallCounts,
    CallerDetail,
    CallerSummary,
    LiveRecord,
    Newest,
    baseline_of,
    period_of,
)
from updown.study.history.asset_comparison import tally
from updown.study.plan.caller_plans import CallerPlan, OutsidePlan


@dataclass(frozen=True)
class AssessedCaller:
    """`whole` is the record as the verdict takes it, and `live` its live part. They lack flags."""

    plan: CallerPlan
    evaluation: Evaluation
    whole: Entrants
    live: Entrants | None

    @property
    def name(self) -> str:
        """What the caller is called."""
        return self.plan.caller.name

    def flagged(self, flags: Sequence[Flag]) -> tuple[Entrants, Entrants | None]:
        """The whole and the live record, each with those of the asset's flags that bear on it."""
        whole = replace(self.whole, flags=hindsight.codes_on(flags, self.name))
        return whole, self.live and replace(self.live, flags=hindsight.codes_on_live(flags))


def assess_callers(
    outside: OutsidePlan | None, market: Market, closes_checked: bool
) -> list[AssessedCaller]:
    """Score each caller on its own dates."""
    if outside is None:
        return []
    examples, assessed = outside.examples, []
    rules = contesting.last_bar_rules(replace(market, examples=examples))
    for plan in outside.callers:
        evaluation, scored = evaluate_caller(plan.caller, examples), plan.caller.scored
        rows = scored["row"].to_numpy()
        challenge = contesting.on_rows(rules, rows)
        whole = Entrants(market.asset.name, evaluation.decisions(), (), closes_checked, challenge)
        live = contesting.live_part(whole, is_live(scored, examples), rows, examples.span)
        assessed.append(AssessedCaller(plan, evaluation, whole, live))
    return assessed


def check_records(callers: Sequence[AssessedCaller]) -> list[Check]:
    """Whether the records are vouched for, too good to be true, or rewritten."""
    if not callers:
        return []

    def is_all_live(caller: AssessedCaller) -> bool:
        count = len(caller.whole.decisions.dates)
        return caller.live is not None and len(caller.live.decisions.dates) == count

    afterwards = [each for each in callers if not is_all_live(each)]
    statements = [each.plan.entry.timing_checked for each in afterwards]
    unvouched = [each.name for each in afterwards if not each.plan.entry.timing_checked]
    rewritten = {
        each.name: asdict(found) | {"flatters": found.flatters}
        for each in callers
        if (found := each.plan.rewriting)
    }
    return [
        hindsight.check_vouching(unvouched, list(dict.fromkeys(filter(None, statements)))),
        hindsight.check_too_good({each.name: each.evaluation for each in afterwards}),
        Check("calls-rewritten", "flagged" if rewritten else "passed", {"callers": rewritten}),
    ]


def check_outcomes(callers: Sequence[AssessedCaller], tests: int) -> list[Check]:
    """Which callers only repeat the baseline, and whether even the longest record is short."""
    parts = [each.whole.decisions for each in callers]
    repeats = [name for part in parts for name in check_constant_calls(part).figures["repeats"]]
    constant = {"callers": repeats}
    longest = max(parts, key=lambda part: len(part.dates) / part.span)
    return [
        Check("constant-calls", "flagged" if repeats else "passed", constant),
        check_sample(longest, tests),
    ]


def _stated(caller: AssessedCaller) -> tuple[Floats, Floats]:
    """The caller's and the baseline's probabilities of up, on the scored dates."""
    evaluation = caller.evaluation
    known = evaluation.known(evaluation.rows)
    return evaluation.scores[caller.name][known], evaluation.scores["baseline"][known]


def caller_detail(caller: AssessedCaller) -> CallerDetail:
    """What describes one caller, beyond its summary."""
    evaluation, decisions = caller.evaluation, caller.whole.decisions
    blocks = description.block_scores(evaluation)
    reliability = []
    if caller.plan.caller.has_probabilities:
        reliability = figures.reliability_of(_stated(caller)[0], decisions.actual, decisions.span)
    return CallerDetail(
        block_scores=blocks,
        models={m: description.model_detail(evaluation, blocks, m) for m in evaluation.calls},
        context=description.simple_rules(evaluation),
        reliability=reliability,
        rewritten=caller.plan.rewritten,
        notes=caller.plan.notes,
    )


def _counts(caller: AssessedCaller) -> CallCounts:
    placed = caller.plan.caller.placed
    calls, statuses = placed["call"].tolist(), placed["status"].tolist()
    is_moved = (placed["status"] == SCORED) & (placed["start"] > placed.index)
    return CallCounts(
        dates=len(placed),
        neutral=calls.count(NEUTRAL),
        empty=calls.count(EMPTY),
        replaced=statuses.count(REPLACED),
        no_price=statuses.count(NO_PRICE),
        awaited=statuses.count(AWAITED),
        from_next_close=int(is_moved.sum()),
    )


def live_record(live: Decisions, verdict: ModelSummary) -> LiveRecord:
    """What a run saves of a caller's live calls."""
    return LiveRecord(test=period_of(live), baseline=baseline_of(live), result=verdict)


def summarise_caller(
    caller: AssessedCaller,
    fitted: Decisions | None,
    live_verdicts: Mapping[tuple[str, str], ModelSummary],
    tests: int,
    reported_until: date | None,
) -> CallerSummary:
    """A caller's entry in `run.json`. `reported_until` is its last decision in the last report."""
    name, entry, decisions = caller.name, caller.plan.entry, caller.whole.decisions
    evaluation, claimed = caller.evaluation, entry.claimed_accuracy
    brier = live = None
    if caller.plan.caller.has_probabilities:
        brier = figures.brier_of(*_stated(caller), decisions.actual, decisions.span)
    if caller.live:
        live = live_record(caller.live.decisions, live_verdicts[caller.whole.asset, name])
    return CallerSummary(
        dated=entry.dated,
        timing_checked=entry.timing_checked,
        test=period_of(decisions),
        baseline=baseline_of(decisions),
        overlap=decisions.span,
        detectable_edge=decisions.smallest_win(tests),
        counts=_counts(caller),
        first_delivered=caller.plan.caller.placed["delivered"].min().date(),
        newest=Newest(
            date=evaluation.examples.dates[-1].item(),
            calls={model: int(calls[-1]) for model, calls in evaluation.calls.items()},
        ),
        new=tally(decisions, reported_until) if reported_until else None,
        claim=None if claimed is None else figures.claim_of(decisions, name, claimed),
        brier=brier,
        live=live,
        against=figures.head_to_head(decisions, name, fitted),
        former_name=None if caller.plan.former_name == name else caller.plan.former_name,
    )
