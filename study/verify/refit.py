"""Rebuilding a run from its saved inputs, with no cache, and comparing every call."""

from contextlib import closing
from functools import partial

from updown.data.errors import CheckFailed
from updown.models.checks.catalogue import check_inputs, flags_of
from updown.models.description import block_dates
from updown.models.evaluation import evaluate
from updown.study.compute.versions import run_versions
from updown.study.compute.workers import Fitter, LocalWorkers
from updown.study.history.earlier_runs import History
from updown.study.ideas.proof import ProofMemory, prove_own_features
from updown.study.pipeline.assessment import evidence_of
from updown.study.pipeline.input_files import read_inputs, saved_study
from updown.study.pipeline.planning import AssetPlan, Plan, make_plan
from updown.study.pipeline.preparation import Progress, in_order
from updown.study.settings.method import method_of
from updown.study.store.csv_tables import calendar_rows, prediction_rows
from updown.study.store.record import AssetSummary
from updown.study.store.saved import SavedRun, parse_predictions
from updown.study.verify.comparing import require_same_lines


def _compare(
    run: SavedRun, saved: AssetSummary, plan: Plan, asset: AssetPlan, fitter: Fitter
) -> int:
    evaluation = evaluate(asset.examples, asset.calendar, plan.method, fitter)
    require_same_lines(
        "calendar.csv",
        calendar_rows(saved.name, run.detail(saved).blocks),
        calendar_rows(saved.name, block_dates(evaluation)),
        "the refit",
    )
    before = run.predictions(saved)
    after = parse_predictions(prediction_rows(saved.name, evaluation), "refit", has_header=False)
    # Scores may differ in their last digits from one processor to another. Calls may not.
    require_same_lines(
        "predictions.csv (without its scores)",
        before.drop(columns="score").to_csv(index=False).encode(),
        after.drop(columns="score").to_csv(index=False).encode(),
        "the refit",
    )
    checks = check_inputs(evidence_of(plan, asset, evaluation.rows[0], evaluation))
    raised = {flag.code for flag in flags_of(checks)}
    if missing := raised - {flag.code for flag in saved.flags}:
        raise CheckFailed(f"{saved.name}: the refit raises {min(missing)}, and the run does not.")
    if asset.examples.span != saved.horizon:
        raise CheckFailed(
            f"{saved.name}: a label spans {asset.examples.span}, not {saved.horizon}."
        )
    return len(after)


def refit(run: SavedRun, trust_code: bool, jobs: int | None, progress: Progress) -> str:
    record, study = run.record, saved_study(run.record, run.folder, trust_code)
    inputs = read_inputs(study, record.as_of)
    # As its own history, the run supplies its calendar and any rows that it carried over.
    history = History(record.study, [run])
    plan = make_plan(study, method_of(study), inputs, history, record.as_of, True, record.format)
    planned = {asset.asset.name: asset for asset in plan.assets}
    for saved in record.assets:
        if saved.name not in planned:
            raise CheckFailed(f"The asset {saved.name} cannot be rebuilt from the saved inputs.")
    progress.start(sum(asset.fits for asset in plan.assets) * len(plan.method.families))
    with closing(LocalWorkers(jobs)) as workers:
        prove_own_features(plan.assets, ProofMemory(None), workers, progress)
        fitter = Fitter(workers, None, progress.advance)
        work = [partial(_compare, run, s, plan, planned[s.name], fitter) for s in record.assets]
        try:
            calls = sum(in_order(work, workers))
        except CheckFailed as error:
            now = run_versions()
            others = [
                f"{name} {was}" for name, was in record.versions.items() if now.get(name) != was
            ]
            hint = f" The run was made with other software: {', '.join(others)}." * bool(others)
            raise CheckFailed(f"{error}{hint}") from error
    return f"A refit from the saved inputs, with no cache, made the same {calls:,} calls."
