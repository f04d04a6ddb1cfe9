"""Rebuilding a run from its saved inputs, with no cache, and comparing every call."""

from contextlib import closing
from dataclasses import replace
from functools import partial

from updown.data.call_records import EMPTY
from updown.data.errors import CheckFailed, InputError
from updown.models.block_dates import block_dates
from updown.models.checks.hindsight import codes_on
from updown.models.checks.input_checks import flags_of
from updown.models.evaluation import Evaluation, evaluate
from updown.models.market import Market
from updown.models.results import BlockDates
from updown.models.scoring.contest import Entrants
from updown.models.scoring.run_verdicts import Challenger, judge_run
from updown.study.compute.versions import run_versions
from updown.study.compute.workers import Fitter, LocalWorkers
from updown.study.format.csv_tables import calendar_rows, prediction_rows
from updown.study.format.packed_decisions import pack_decisions, unpack_decisions
from updown.study.format.run_json import FORMAT, SavedAsset
from updown.study.old_formats.format_1_rows import saved_markets
from updown.study.plan.asset_plans import make_plan
from updown.study.plan.caller_plans import OutsidePlan
from updown.study.plan.earlier_runs import History
from updown.study.plan.input_files import read_inputs, saved_study
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.progress import Progress
from updown.study.run.asset_calls import AssetCalls, Common, check_what_was_given, common_to, score
from updown.study.run.call_tables import call_rows
from updown.study.run.feature_proof import ProofMemory, prove_own_features
from updown.study.run.setup import in_order
from updown.study.settings.method import method_of
from updown.study.settings.schema import Study
from updown.study.store.saved_run import (
    CALLS_FILE,
    DECISIONS_FILE,
    SavedRun,
    parse_calls,
    parse_predictions,
)
from updown.study.verify.equality import require_same_lines


def _comparable(block: BlockDates, run_format: int) -> BlockDates:
    """Format 1 counted the rows that never get a label among the purged."""
    if run_format > 1:
        return block
    never_labelled = sum(group.rows for group in block.rows_before if group.use == "no-label")
    return replace(block, purged_rows=block.purged_rows + never_labelled)


def _compare_calendar(run: SavedRun, saved: SavedAsset, market: Market, found: Evaluation) -> None:
    run_format = run.record.format
    blocks = [_comparable(block, run_format) for block in block_dates(found, market.asset)]
    require_same_lines(
        "calendar.csv",
        calendar_rows(saved.name, run.detail(saved).blocks, run_format),
        calendar_rows(saved.name, blocks, run_format),
        "the refit",
    )


def _compare_outside_calls(run: SavedRun, saved: SavedAsset, outside: OutsidePlan) -> None:
    before = run.calls(saved)
    after = parse_calls(call_rows(saved.name, outside), "refit", has_header=False)
    # A blank row after the last call is stamped anew by every run.
    lines = (
        calls[calls["call"] != EMPTY].to_csv(index=False).encode() for calls in (before, after)
    )
    require_same_lines(CALLS_FILE, next(lines), next(lines), "the refit")


def _compare_calls(run: SavedRun, saved: SavedAsset, market: Market, predictions: bytes) -> int:
    before = run.predictions(saved)
    after = parse_predictions(predictions, "refit", has_header=False)
    # Scores may differ in their last digits from one processor to another. Calls may not.
    require_same_lines(
        "predictions.csv (without its scores)",
        before.drop(columns="score").to_csv(index=False).encode(),
        after.drop(columns="score").to_csv(index=False).encode(),
        "the refit",
    )
    if market.examples.span != saved.horizon:
        raise CheckFailed(
            f"{saved.name}: a label spans {market.examples.span}, not {saved.horizon}."
        )
    return len(after)


def _compare_checks(saved: SavedAsset, plan: Plan, scored: AssetCalls) -> None:
    raised = flags_of(check_what_was_given(plan, scored))
    for caller in (None, *saved.callers):
        if missing := set(codes_on(raised, caller)) - set(codes_on(saved.flags, caller)):
            raise CheckFailed(
                f"{saved.name}: the refit raises {min(missing)}, and the run does not."
            )
    if saved.closes_checked != scored.asset.entry.closes_checked:
        raise CheckFailed(f"{saved.name}: run.json and the study differ on closes_checked.")


def _compare_challenges(run: SavedRun, groups: list[Entrants], challenger: Challenger) -> None:
    """Challenge the wins again, and compare that and the flat closes with what was saved."""
    record = run.record
    pooled_tests = record.pooled.tests if record.pooled else 1
    again = judge_run(groups, challenger, record.ledger.tests, pooled_tests).groups
    saved = run.path(DECISIONS_FILE).read_bytes()
    for group, was in zip(again, unpack_decisions(saved), strict=True):
        if pack_decisions([group]) != pack_decisions([was]):
            raise CheckFailed(
                f"{group.asset}: {DECISIONS_FILE} has other flat closes, or other calls in the "
                "challenges, than the refit gives."
            )


def _refit_asset(
    run: SavedRun, saved: SavedAsset, common: Common, asset: AssetPlan
) -> tuple[int, list[Entrants]]:
    scored = score(common, asset)
    groups = [caller.whole for caller in scored.callers]
    if scored.fitted:
        _compare_calendar(run, saved, asset.market, scored.fitted)
        groups.insert(0, Entrants(saved.name, scored.fitted.decisions()))
    if asset.outside:
        _compare_outside_calls(run, saved, asset.outside)
    calls = _compare_calls(run, saved, asset.market, scored.predictions)
    if run.record.format == FORMAT:
        _compare_checks(saved, common.plan, scored)
    return calls, groups


def _from_inputs(run: SavedRun, study: Study, fitter: Fitter, progress: Progress) -> str:
    record = run.record
    as_of = record.as_of if record.as_of_was_given else None
    inputs = read_inputs(study, as_of)
    # As its own history, the run supplies its calendar and any rows that it carried over.
    history = History(record.study, [run])
    plan = make_plan(study, method_of(study), inputs, history, as_of, True, record.format)
    planned = {asset.asset.name: asset for asset in plan.assets}
    for saved in record.assets:
        if saved.name not in planned:
            raise CheckFailed(f"The asset {saved.name} cannot be rebuilt from the saved inputs.")
    plan = replace(plan, assets=[planned[saved.name] for saved in record.assets])
    progress.start(sum(asset.fits for asset in plan.assets) * len(plan.method.families))
    proofs = prove_own_features(plan.assets, ProofMemory(None), fitter.workers, progress)
    common = common_to(plan, fitter, record.ledger.tests, proofs)
    work = [partial(_refit_asset, run, s, common, planned[s.name]) for s in record.assets]
    calls, groups = zip(*in_order(work, fitter.workers), strict=True)
    if record.format == FORMAT:
        challenger = Challenger([asset.market for asset in plan.assets], plan.method, fitter)
        _compare_challenges(run, [group for own in groups for group in own], challenger)
    return f"A refit from the saved inputs, with no cache, made the same {sum(calls):,} calls."


def _from_format_1_rows(run: SavedRun, study: Study, fitter: Fitter) -> str:
    method, calls = method_of(study), 0
    for saved, market in zip(run.record.assets, saved_markets(run), strict=True):
        found = evaluate(market.examples, market.calendar, method, fitter)
        _compare_calendar(run, saved, market, found)
        calls += _compare_calls(run, saved, market, prediction_rows(saved.name, found))
    return (
        f"A refit from the run's cleaned rows, with no cache, made the same {calls:,} calls. This "
        "release cleans its input files into other rows, so only the release that made the run "
        "can show that those rows follow from the files."
    )


def _refit_by_format(run: SavedRun, study: Study, fitter: Fitter, progress: Progress) -> str:
    try:
        return _from_inputs(run, study, fitter, progress)
    except (CheckFailed, InputError):
        if run.record.format > 1:
            raise
    return _from_format_1_rows(run, study, fitter)


def refit(run: SavedRun, trust_code: bool, jobs: int | None, progress: Progress) -> str:
    """Make every call of a run again. Returns what that proved, or raises CheckFailed."""
    study = saved_study(run.record, run.folder, trust_code)
    with closing(LocalWorkers(jobs)) as workers:
        try:
            return _refit_by_format(run, study, Fitter(workers, None, progress.advance), progress)
        except CheckFailed as error:
            now, then = run_versions(), run.record.versions
            others = [f"{name} {was}" for name, was in then.items() if now.get(name) != was]
            if not others:
                raise
            hint = f"The run was made with other software: {', '.join(others)}."
            raise CheckFailed(f"{error} {hint}") from error
