"""A run, from a study to a published folder."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from updown.models.callers.contesting import judge_live
from updown.models.results import Flag, ModelSummary, Pooled
from updown.models.scoring.run_verdicts import Challenger, judge_run
from updown.models.scoring.verdict import against_benchmark
from updown.study.compute.versions import run_versions
from updown.study.compute.workers import Fitter
from updown.study.format.changes import SinceApproval
from updown.study.format.packed_decisions import pack_decisions
from updown.study.format.run_json import FORMAT, LedgerMark, Run, SavedAsset
from updown.study.hashing import frame_hash, value_hash
from updown.study.history.comparison import last_approved, since_approval
from updown.study.history.membership import study_changes
from updown.study.ledger import chain
from updown.study.ledger.recorder import Recorder
from updown.study.plan.input_files import with_base_names
from updown.study.plan.plan import Plan
from updown.study.progress import Progress
from updown.study.run.asset_calls import common_to
from updown.study.run.asset_entry import summarise
from updown.study.run.asset_findings import Assessment, assess, ladder_schemes
from updown.study.run.feature_proof import ProofMemory, prove_own_features
from updown.study.run.setup import Request, Setup, in_order, set_up
from updown.study.run.staged_files import file_hashes, write_asset, write_inputs
from updown.study.settings.schema import Study
from updown.study.store.runs_folder import publish, staging
from updown.study.store.saved_run import DECISIONS_FILE, REPORT_FILE, RUN_FILE, SavedRun
from updown.study.verify.integrity import is_whole


@dataclass(frozen=True)
class Outcome:
    """`is_new` is false if an identical run was there already."""

    run: SavedRun
    is_new: bool


@dataclass(frozen=True)
class Reporter:
    """What a run needs from the layer above: the PDF of a staged run, and a flag's sentence."""

    render: Callable[[SavedRun], bytes]
    word: Callable[[Flag], str]


def _run_id(setup: Setup, settings: Study, recorder: Recorder) -> str:
    """From all that shapes the report, so that an identical rerun finds its own run."""
    plan, look = setup.plan, recorder.look
    approved = last_approved(plan, setup.ledger, setup.runs, is_older=True)
    digest = value_hash(
        [
            settings.model_dump(),
            [family.fingerprint for family in plan.method.families],
            [each.identity.model_dump() for each in look.assets],
            run_versions(),
            [source.sha256 for source in setup.inputs.sources],
            [each.name for each in plan.skipped],
            [frame_hash(each.asset.rows) for each in plan.assets],
            [each.pin.model_dump() for each in plan.assets],
            [look.tests, look.pooled_tests, [len(each.attempts) for each in recorder.assets]],
            len(recorder.incomplete_flags),
            approved and approved.run.record.id,
        ]
    )
    slug = re.sub(r"[^a-z0-9]+", "-", plan.name.lower())[:32].strip("-") or "run"
    return f"{slug}-{plan.as_of}-{digest[:8]}"


def _free_id(out: Path, run_id: str) -> str:
    """A damaged run keeps its folder, and its replacement gets a number."""
    name, number = run_id, 1
    while (out / name).exists():
        number += 1
        name = f"{run_id}-{number}"
    return name


def _evaluate(
    setup: Setup, recorder: Recorder, staged: Path, fitter: Fitter, progress: Progress
) -> tuple[list[SavedAsset], Pooled | None, SinceApproval | None]:
    plan, tests = setup.plan, recorder.look.tests
    fits = sum(
        asset.fits + sum(1 + len(scheme.folds) for scheme in ladder_schemes(plan, asset))
        for asset in plan.assets
    )
    proofs = prove_own_features(plan.assets, ProofMemory(setup.cache), fitter.workers, progress)
    progress.start(fits * len(plan.method.families))
    common = common_to(plan, fitter, tests, proofs)
    jobs = [
        partial(assess, common, asset, ledger)
        for asset, ledger in zip(plan.assets, recorder.assets, strict=True)
    ]
    done: list[Assessment] = []
    places = []
    for number, (assessment, files) in enumerate(in_order(jobs, fitter.workers)):
        places.append(write_asset(staged, number, assessment.plan, files))
        done.append(assessment)
    groups = [group for each in done for group in each.groups]
    challenger = Challenger([asset.market for asset in plan.assets], plan.method, fitter)
    judgement = judge_run(
        groups, challenger, tests, recorder.look.pooled_tests, recorder.pooled_flags()
    )
    live = [group for each in done for group in each.live_groups]
    (staged / DECISIONS_FILE).write_bytes(pack_decisions(judgement.groups, live))
    verdicts: dict[str, dict[str, ModelSummary]] = {}
    for group, models in zip(judgement.groups, judgement.verdicts, strict=True):
        verdicts.setdefault(group.asset, {}).update(models)
    live_verdicts = judge_live(live, tests)
    times_may_differ = plan.study.target.times_may_differ
    assets = [
        summarise(
            each, verdicts[each.plan.asset.name], live_verdicts, tests, place, times_may_differ
        )
        for each, place in zip(done, places, strict=True)
    ]
    pooled = judgement.pooled
    approved = last_approved(plan, setup.ledger, setup.runs)
    if approved is None:
        return assets, pooled, None
    comparers = [each.differences_from for each in recorder.assets]
    return assets, pooled, since_approval(plan, approved, [each.blocks for each in done], comparers)


def _worded(flags: list[Flag], plan: Plan, reporter: Reporter) -> list[Flag]:
    """The flags as they are saved. The verdict that raised them knows nothing of a benchmark."""
    if plan.study.target.times_may_differ:
        flags = [*map(against_benchmark, flags)]
    return [replace(flag, message=reporter.word(flag)) for flag in flags]


def run_study(request: Request, reporter: Reporter, progress: Progress) -> Outcome:
    """Evaluate a study and save it as a run. Nothing is published unless its PDF is made."""
    out = request.out
    with set_up(request, progress, needs_test=True) as setup:
        plan = setup.plan
        title = plan.study.title or plan.name
        settings = with_base_names(plan.study).model_copy(
            update={"name": plan.name, "title": title}
        )
        recorder = Recorder(plan, setup.ledger, setup.runs)
        run_id = _run_id(setup, settings, recorder)
        for run in setup.runs:
            if run.record.id.startswith(run_id) and is_whole(run):
                return Outcome(run, is_new=False)
        run_id = _free_id(out, run_id)
        with staging(out) as staged:
            write_inputs(staged, setup.inputs, plan, settings)
            with setup.fitting(progress) as fitter:
                assets, pooled, unreviewed = _evaluate(setup, recorder, staged, fitter, progress)
            # Before any figure can be seen. A run that stops earlier has shown none.
            line = chain.append(
                out, setup.ledger, recorder.look.with_results(run_id, assets, pooled)
            )
            (staged / chain.LEDGER_FILE).write_bytes(chain.extract(out, recorder.shown_lines()))
            record = Run(
                format=FORMAT,
                id=run_id,
                study=plan.name,
                title=title,
                as_of=plan.as_of,
                created=datetime.now(UTC),
                fits=fitter.fits,
                fits_reused=fitter.reused,
                assets=[
                    asset.model_copy(update={"flags": _worded(asset.flags, plan, reporter)})
                    for asset in assets
                ],
                skipped=plan.skipped,
                sources=plan.sources,
                settings=settings,
                ledger=LedgerMark(line=line.line, hash=line.hash, tests=recorder.look.tests),
                command=f"updown verify {run_id} --refit",
                versions=run_versions(),
                files=file_hashes(staged),
                pooled=pooled and replace(pooled, flags=_worded(pooled.flags, plan, reporter)),
                pooled_attempts=recorder.pooled(),
                since=study_changes(plan, setup.runs, pooled),
                since_approval=unreviewed,
                as_of_was_given=request.as_of is not None,
            )
            (staged / RUN_FILE).write_bytes(record.model_dump_json(indent=1).encode())
            progress.stage("Writing the report")
            (staged / REPORT_FILE).write_bytes(reporter.render(SavedRun(staged, record)))
            publish(staged, out / run_id)
    return Outcome(SavedRun(out / run_id, record), is_new=True)
