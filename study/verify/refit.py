"""Rebuilding a run from its saved inputs, with no cache, and comparing every call."""

from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from dataclasses import asdict, replace
from functools import partial

import pyarrow as pa

from updown.data.assets import OutsideSeries
from updown.data.call_records import EMPTY
from updown.data.errors import CheckFailed, InputError
from updown.data.own_code import OwnCode
from updown.models.block_dates import block_dates
from updown.models.checks.hindsight import codes_on
from updown.models.checks.input_checks import flags_of
from updown.models.evaluation import Evaluation, evaluate
from updown.models.market import Market
from updown.models.scoring.challenger import Challenger
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.description import move_sizes
from updown.study.compute.versions import run_versions
from updown.study.compute.workers import Fitter, LocalWorkers
from updown.study.format.csv_tables import calendar_rows
from updown.study.format.prediction_table import as_frame, prediction_table
from updown.study.format.run_json import SavedAsset
from updown.study.old_formats.format_1_rows import saved_market
from updown.study.old_formats.rules import RULES
from updown.study.plan.asset_plans import make_plan
from updown.study.plan.caller_plans import CallerPlan
from updown.study.plan.earlier_runs import History
from updown.study.plan.input_files import read_inputs, saved_study
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.plan.saved_calls import as_call_files
from updown.study.plan.saved_code import restored_code
from updown.study.plan.saved_prices import as_cleaned
from updown.study.progress import Progress
from updown.study.run.asset_calls import (
    AssetCalls,
    Common,
    call_asset,
    check_what_was_given,
    common_to,
)
from updown.study.run.call_tables import call_rows
from updown.study.run.feature_proof import ProofMemory, prove_own_features
from updown.study.run.setup import in_order
from updown.study.settings.method import after_trials, method_of
from updown.study.settings.named_files import named_code
from updown.study.settings.schema import Study
from updown.study.store.packed_decisions import pack_decisions, unpack_decisions
from updown.study.store.saved_run import (
    CALLS_FILE,
    DECISIONS_FILE,
    SavedRun,
    parse_calls,
)
from updown.study.verify.equality import require_equal, require_same_lines
from updown.study.verify.recount import judge_of

_AS_SAVED = (
    " It took the {} as the run saved them: this release reads their files otherwise, so only the "
    "release that made the run can show that they follow."
)


def _compare_calendar(run: SavedRun, saved: SavedAsset, market: Market, found: Evaluation) -> None:
    rules = RULES[run.record.format]
    blocks = [rules.as_counted(block) for block in block_dates(found, market.asset)]
    require_same_lines(
        "calendar.csv",
        calendar_rows(saved.name, run.detail(saved).blocks, rules.calendar_columns),
        calendar_rows(saved.name, blocks, rules.calendar_columns),
        "the refit",
    )


def _compare_outside_calls(run: SavedRun, saved: SavedAsset, plans: list[CallerPlan]) -> None:
    before = run.calls(saved)
    after = parse_calls(call_rows(plans), "refit", has_header=False)
    # A blank row after the last call is stamped anew by every run.
    lines = (
        calls[calls["call"] != EMPTY].to_csv(index=False).encode() for calls in (before, after)
    )
    require_same_lines(CALLS_FILE, next(lines), next(lines), "the refit")


def _compare_calls(run: SavedRun, saved: SavedAsset, market: Market, predictions: pa.Table) -> int:
    before = run.predictions(saved)
    after = as_frame(predictions)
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


def _compare_checks(
    saved: SavedAsset, plan: Plan, made: AssetCalls, later: Collection[str]
) -> None:
    raised = [f for f in flags_of(check_what_was_given(plan, made)) if f.code not in later]
    for caller in (None, *saved.records):
        if missing := set(codes_on(raised, caller)) - set(codes_on(saved.flags, caller)):
            raise CheckFailed(
                f"{saved.name}: the refit raises {min(missing)}, and the run does not."
            )
    for key in ("closes_checked", "payouts_checked"):
        if getattr(saved, key) != getattr(made.asset.entry, key):
            raise CheckFailed(f"{saved.name}: run.json and the study differ on {key}.")


def _compare_challenges(
    run: SavedRun, groups: list[CallerGroup], plan: Plan, fitter: Fitter
) -> None:
    """Challenge the wins again, and compare that and the flat closes with what was saved."""
    saved = unpack_decisions(run.path(DECISIONS_FILE).read_bytes())
    if not RULES[run.record.format].keeps_choices:
        groups = [replace(group, choices=None) for group in groups]
    challenger = Challenger([asset.market for asset in plan.assets], plan.method, fitter)
    planned = {asset.asset.name: asset for asset in plan.assets}
    for group, was in zip(challenger.challenge(groups, judge_of(run.record)), saved, strict=True):
        market, outside = planned[group.asset].market, planned[group.asset].outside
        if group.is_outside and outside:
            market = replace(market, examples=outside.examples)
        again = RULES[run.record.format].as_challenged(group, market)
        again = replace(again, decisions=replace(again.decisions, settled=was.decisions.settled))
        if pack_decisions([replace(again, live=None)]) != pack_decisions([replace(was, live=None)]):
            raise CheckFailed(
                f"{group.asset}: {DECISIONS_FILE} has other flat closes, or other calls in the "
                "challenges, than the refit gives."
            )


def _compare_moves(run: SavedRun, groups: list[CallerGroup]) -> None:
    """No PDF carries prices, so only a refit can measure the moves again."""
    for scope, cards in run.record.scorecards.items():
        own = [group.decisions for group in groups if scope in (None, group.asset)]
        for name, card in cards.items():
            found = move_sizes([each for each in own if name in each.calls], name)
            sizes = (each and asdict(each) for each in (card.moves, found))
            require_equal(next(sizes), next(sizes), f"The moves after the calls of {name}")


def _in_saved_order(asset: AssetPlan, saved: SavedAsset) -> AssetPlan:
    """Earlier releases kept outside callers in the order of their file."""
    if asset.outside is None:
        return asset
    places = {name: place for place, name in enumerate(saved.records)}
    callers = sorted(asset.outside.callers, key=lambda each: places.get(each.caller.name, -1))
    return replace(asset, outside=replace(asset.outside, callers=callers))


def _refit_asset(
    run: SavedRun, saved: SavedAsset, common: Common, asset: AssetPlan
) -> tuple[int, list[CallerGroup]]:
    made = call_asset(common, _in_saved_order(asset, saved))
    if made.fitted:
        _compare_calendar(run, saved, asset.market, made.fitted)
    _compare_outside_calls(run, saved, made.asset.outside_callers)
    calls = _compare_calls(run, saved, asset.market, made.predictions)
    if RULES[run.record.format].is_refitted_whole:
        _compare_checks(saved, common.plan, made, RULES[run.record.format].later_flags)
    return calls, made.groups(common.plan, saved.flags, saved.entered)


def _from_inputs(
    run: SavedRun,
    study: Study,
    code: Mapping[str, OwnCode],
    fitter: Fitter,
    progress: Progress,
    rereads_calls: bool = True,
    rereads_prices: bool = True,
) -> str:
    record, rules = run.record, RULES[run.record.format]
    as_of = record.as_of if record.as_of_was_given else None
    if rules.hurdle_per:
        target = study.target.model_copy(update={"hurdle_per": rules.hurdle_per})
        study = study.model_copy(update={"target": target})
    to_read = study if rereads_calls else study.model_copy(update={"calls": []})
    inputs = read_inputs(to_read, as_of) if rereads_prices else as_cleaned(run, study)
    if not rereads_calls:
        inputs = replace(inputs, calls=as_call_files(run, study))
    # As its own history, the run supplies its calendar and any rows that it carried over.
    history = History(record.study, [run])
    plan = make_plan(study, method_of(study, code), inputs, history, as_of, True, rules, code)
    planned = {asset.asset.name: asset for asset in plan.assets}
    for saved in record.assets:
        if saved.name not in planned:
            raise CheckFailed(f"The asset {saved.name} cannot be rebuilt from the saved inputs.")
    plan = replace(plan, assets=[planned[saved.name] for saved in record.assets])
    progress.start(plan.tasks)
    proofs = prove_own_features(plan, ProofMemory(None), fitter.workers, progress)
    common, audit = common_to(plan, fitter, record.ledger.tests, proofs)
    audit.run(fitter.uncached)
    work = [partial(_refit_asset, run, s, common, planned[s.name]) for s in record.assets]
    calls, groups = zip(*in_order(work, fitter.workers), strict=True)
    if rules.is_refitted_whole:
        _compare_challenges(run, [group for own in groups for group in own], plan, fitter)
    if rules.judge.asks_more:
        _compare_moves(run, [group for own in groups for group in own])
    return f"A refit from the saved inputs, with no cache, made the same {sum(calls):,} calls."


def _from_saved_rows(run: SavedRun, study: Study, fitter: Fitter) -> str:
    method, calls = method_of(study), 0
    series = [
        OutsideSeries(entry.name or entry.path, run.releases(number), has_vintages=False)
        for number, entry in enumerate(study.series)
    ]
    for saved in run.record.assets:
        market = saved_market(study, saved, run.rows(saved), run.detail(saved).notes, series)
        method = after_trials(method, market.examples.x, market.examples.label == 1)
        found = evaluate(market.examples, market.calendar, method, fitter)
        _compare_calendar(run, saved, market, found)
        calls += _compare_calls(run, saved, market, prediction_table(saved.name, found.sheet))
    return (
        f"A refit from the run's cleaned rows, with no cache, made the same {calls:,} calls. This "
        "release cleans its input files into other rows, so only the release that made the run "
        "can show that those rows follow from the files."
    )


def _refit_by_format(run: SavedRun, study: Study, fitter: Fitter, progress: Progress) -> str:
    """An old run's files may be read otherwise today. It is then refitted from what it saved."""
    rules = RULES[run.record.format]
    with restored_code(run.folder, named_code(study)) as code:
        again = partial(_from_inputs, run, study, code, fitter, progress)
        if rules.reads_prices_as_today and rules.is_refitted_whole:
            return again()
        with suppress(CheckFailed, InputError):
            return again()
        if study.calls and not rules.reads_calls_as_today:
            with suppress(CheckFailed, InputError):
                return again(rereads_calls=False) + _AS_SAVED.format("outside calls")
        if rules.is_refitted_whole:
            what = "cleaned prices and outside calls" if study.calls else "cleaned prices"
            return again(rereads_calls=False, rereads_prices=False) + _AS_SAVED.format(what)
    return _from_saved_rows(run, study, fitter)


def refit(run: SavedRun, trust_code: bool, jobs: int | None, progress: Progress) -> str:
    """Make every call of a run again. Returns what that proved, or raises CheckFailed."""
    run = replace(run, folder=run.folder.absolute())  # own code runs in a folder of its own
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
