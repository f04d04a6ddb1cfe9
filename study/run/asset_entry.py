"""An asset's entry in `run.json`."""

from collections.abc import Mapping
from datetime import date

from updown.models.results import ModelSummary
from updown.models.scoring.verdict import last_bar_flags
from updown.study.format.run_json import SavedAsset, Since, baseline_of, period_of
from updown.study.history.asset_comparison import tally
from updown.study.plan.plan import AssetPlan
from updown.study.run.asset_findings import Assessment
from updown.study.run.caller_findings import summarise_caller
from updown.study.run.staged_files import Place


def _reported_until(asset: AssetPlan, since: Since | None, caller: str) -> date | None:
    """The last decision of this caller in the previous report, whatever it was called then."""
    if since is None:
        return None
    before = asset.as_in_run(since.run).asset.callers.get(asset.former_name(caller))
    return before.test.last if before else since.new.after


def summarise(
    assessment: Assessment,
    models: dict[str, ModelSummary],
    live_verdicts: Mapping[tuple[str, str], ModelSummary],
    tests: int,
    place: Place,
    times_may_differ: bool,
) -> SavedAsset:
    """An asset's entry in `run.json`, once its `models` have their verdicts."""
    plan, since = assessment.plan, assessment.since
    decisions = assessment.groups[0].decisions
    if since:
        earlier, changed = plan.as_in_run(since.run).asset.models, {}
        for model, now in models.items():
            before = earlier.get(plan.former_name(model))
            if before and before.verdict != now.verdict:
                changed[model] = (before.verdict, now.verdict)
        since = since.model_copy(update={"verdicts": changed})
    entered = next(attempt.opened for attempt in assessment.attempts if attempt.is_current)
    callers = {
        each.name: summarise_caller(
            each, assessment.fitted, live_verdicts, tests, _reported_until(plan, since, each.name)
        )
        for each in assessment.callers
    }
    return SavedAsset(
        name=plan.asset.name,
        kind=plan.asset.kind,
        frequency=plan.examples.frequency,
        horizon=plan.examples.span,
        calendar=plan.pin,
        test=period_of(decisions),
        baseline=baseline_of(decisions),
        models=models,
        detectable_edge=decisions.smallest_win(tests),
        flags=last_bar_flags(models) + assessment.flags,
        attempts=len(assessment.attempts),
        newest=assessment.newest,
        live=tally(decisions, entered.date()),
        since=since,
        folder=place.folder,
        prediction_bytes=place.prediction_bytes,
        up_means=plan.examples.up_means,
        timing_checked=plan.entry.timing_checked,
        closes_checked=plan.entry.closes_checked,
        times_may_differ=times_may_differ,
        callers=callers,
        call_bytes=place.call_bytes,
    )
