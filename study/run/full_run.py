"""One run, from its plan to a staged folder that lacks only its PDF."""

import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from updown.models.results import Flag
from updown.models.scoring.challenger import Challenger
from updown.models.scoring.fifths import fifths_of
from updown.models.scoring.judge import Judge
from updown.models.scoring.pairs import Pair, pairs_of
from updown.models.scoring.verdict import WINNING_RULES, challenge_flags
from updown.study.compute.versions import run_versions
from updown.study.compute.workers import Fitter, SpareCores, Workers
from updown.study.format.looks import Look
from updown.study.format.run_json import (
    FORMAT,
    LedgerMark,
    Pool,
    Run,
    SavedAsset,
    Scope,
    scorecards_in,
)
from updown.study.hashing import file_hash, frame_hash, value_hash
from updown.study.history.last_approved import last_approved, since_approval
from updown.study.history.last_report import change_flags, since_last_report
from updown.study.ledger import chain
from updown.study.ledger.binding import results_digest
from updown.study.ledger.lines import line_text, parse_line
from updown.study.ledger.recorder import Recorder
from updown.study.plan.input_files import with_base_names
from updown.study.plan.plan import Plan
from updown.study.progress import Progress
from updown.study.run.asset_calls import common_to
from updown.study.run.asset_findings import (
    AssetFindings,
    asset_job,
    ladder_schemes,
    prepare_for_assets,
)
from updown.study.run.caller_findings import outside_record
from updown.study.run.feature_proof import ProofMemory, prove_own_features
from updown.study.run.setup import Setup, in_order
from updown.study.run.staged_files import (
    Packing,
    Place,
    file_hashes,
    keep_restated_values,
    write_asset,
    write_calls,
    write_inputs,
)
from updown.study.settings.schema import Study
from updown.study.store.hashes import is_whole
from updown.study.store.packed_decisions import pack_decisions
from updown.study.store.saved_run import DECISIONS_FILE, RUN_FILE, SavedRun

# Sending a job to another process takes about as long as one asset does.
ASSETS_IN_A_BATCH = 8


@dataclass(frozen=True)
class _Cores:
    """Where a run's fits are made, and the cores that are `spare` for whole assets."""

    fitter: Fitter
    spare: SpareCores


def _spare_cores(plan: Plan, workers: Workers) -> SpareCores:
    """Cores are spare where a large run has no family to keep them busy."""
    has_spare = Packing.of(plan).predictions and not (plan.method.families or workers.is_remote)
    return SpareCores(workers.count - 1 if has_spare else 0, prepare_for_assets)


def _settings(plan: Plan) -> Study:
    """The study as its run saves it."""
    names = {"name": plan.name, "title": plan.study.title or plan.name}
    return with_base_names(plan.study).model_copy(update=names)


def _run_id(setup: Setup, recorder: Recorder) -> str:
    """From all that shapes the report, so that an identical rerun finds its own run."""
    plan, look = setup.plan, recorder.look
    approved = last_approved(plan.history.runs, setup.reviews, plan.as_of, is_older=True)
    digest = value_hash(
        [
            _settings(plan).model_dump(),
            [family.fingerprint for family in plan.method.all_families],
            [each.identity.model_dump() for each in look.assets],
            run_versions(),
            [source.sha256 for source in setup.inputs.sources],
            [each.name for each in plan.skipped],
            [frame_hash(each.asset.rows) for each in plan.assets],
            [each.pin.model_dump() for each in plan.assets],
            [look.tests, look.pooled_tests, [len(each.attempts) for each in recorder.assets]],
            [flag.code for flag in recorder.incomplete_flags],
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


def _assets_done(
    setup: Setup, recorder: Recorder, staged: Path, cores: _Cores, progress: Progress
) -> list[tuple[AssetFindings, Place]]:
    """Call, check and write each asset."""
    plan, fitter, spare, packing = setup.plan, cores.fitter, cores.spare, Packing.of(setup.plan)
    rungs = sum(1 + len(s.folds) for asset in plan.assets for s in ladder_schemes(plan, asset))
    proofs = prove_own_features(plan, ProofMemory(setup.cache), fitter.workers, progress)
    progress.start(plan.tasks + rungs * len(plan.method.families))
    common, audit = common_to(plan, fitter, recorder.look.tests, proofs)
    pairs = zip(plan.assets, recorder.assets, strict=True)
    jobs = [asset_job(common, asset, ledger, packing) for asset, ledger in pairs]
    done = spare.results(jobs, ASSETS_IN_A_BATCH) if spare.count else in_order(jobs, fitter.workers)
    audit.run(fitter.uncached)  # while any spare cores are at work
    return [
        (findings, write_asset(staged, number, plan.assets[number], files))
        for number, (findings, files) in enumerate(done)
    ]


def _evaluate(
    setup: Setup, recorder: Recorder, staged: Path, cores: _Cores, progress: Progress
) -> tuple[list[SavedAsset], Pool | None, list[Pair]]:
    plan, look, fitter = setup.plan, recorder.look, cores.fitter
    done = _assets_done(setup, recorder, staged, cores, progress)
    if not plan.history.runs:
        cores.spare.close()  # With no run to compare, they would only hold memory.
    doubts = recorder.pooled_flags()
    sizes = [asset.pin.block for asset in plan.assets]
    judge = Judge(look.tests, look.pooled_tests, [flag.code for flag in doubts], sizes)
    challenger = Challenger([asset.market for asset in plan.assets], plan.method, fitter)
    groups = challenger.challenge([group for each, _ in done for group in each.groups], judge)
    (staged / DECISIONS_FILE).write_bytes(pack_decisions(groups))
    cards = judge.scorecards(groups, has_pool=len(plan.assets) > 1)
    assets = [
        each.saved(asset, cards[asset.asset.name], place, plan)
        for asset, (each, place) in zip(plan.assets, done, strict=True)
    ]
    if None not in cards:
        return assets, None, pairs_of(assets[0].cards, groups)
    flags = challenge_flags(cards[None].values(), plan.study.times_may_differ)
    if any(rule in WINNING_RULES for card in cards[None].values() for rule in card.rules):
        flags += doubts
    fifths = fifths_of(each.scored for each, _ in done)
    pool = Pool(models=cards[None], flags=flags, tests=look.pooled_tests, fifths=fifths)
    return assets, pool, pairs_of(pool.cards, groups)


def _with_changes(run: SavedRun, setup: Setup, spare: SpareCores) -> Run:
    """A staged run's record, with what has changed since the last report and the last approval."""
    record, history = run.record, setup.plan.history
    since, flagged = since_last_report(run, history, spare)
    assets, files = [], dict(record.files)
    for asset in record.assets:
        flags = asset.flags
        if changes := flagged.get(asset.name):
            flags = flags + change_flags(changes)
        if changes and changes.restated_values:
            keep_restated_values(run, asset, changes.restated_values)
            name = run.detail_file(asset)
            files[name] = file_hash(run.path(name))
        own = since.compared.get(asset.name) if since else None
        assets.append(asset.model_copy(update={"flags": flags, "since": own}))
    approved = last_approved(history.runs, setup.reviews, record.as_of)
    update = {
        "assets": assets,
        "files": files,
        "since": since and since.model_copy(update={"compared": {}}),
        "since_approval": approved and since_approval(approved, run, history.reader),
    }
    return record.model_copy(update=update)


def _worded(record: Run, word: Callable[[Flag], str]) -> Run:
    """The record with each flag's sentence, for programs that read `run.json`."""

    def worded(scope: Scope) -> Scope:
        flags = [replace(flag, message=word(flag)) for flag in scope.flags]
        return scope.model_copy(update={"flags": flags})

    pooled = record.pooled and worded(record.pooled)
    return record.model_copy(update={"assets": [*map(worded, record.assets)], "pooled": pooled})


def _json_of(record: Run) -> bytes:
    return record.model_dump_json(indent=1).encode()


def _write_extract(staged: Path, draft: chain.Draft, recorder: Recorder, look: Look) -> LedgerMark:
    own = line_text(draft.lines, look)
    (staged / chain.LEDGER_FILE).write_bytes(draft.extract(recorder.shown_lines(), own))
    line = parse_line(own)
    return LedgerMark(line=line.line, hash=line.hash, tests=look.tests)


def _enter(run: SavedRun, draft: chain.Draft, recorder: Recorder, look: Look) -> Run:
    """Add the look to the draft with a digest of the results. Returns the record that names it."""
    look = look.model_copy(update={"results": results_digest(run.record, _json_of(run.record))})
    mark = _write_extract(run.folder, draft, recorder, look)
    draft.add(look)
    files = run.record.files | {chain.LEDGER_FILE: file_hash(run.path(chain.LEDGER_FILE))}
    return run.record.model_copy(update={"ledger": mark, "files": files})


def identical_run(setup: Setup, recorder: Recorder, progress: Progress) -> SavedRun | None:
    """The saved run that this one would repeat exactly, if there is one."""
    run_id = _run_id(setup, recorder)
    for run in setup.runs:
        if run.record.id.startswith(run_id) and is_whole(run):
            review = setup.reviews.on(run.record.ledger.hash, run.record.id)
            if review and review.decision == "rejected":
                progress.note(f"{review.by} has rejected this run. {review.comment or ''}")
            return run
    return None


def _record(
    setup: Setup,
    recorder: Recorder,
    staged: Path,
    draft: chain.Draft,
    cores: _Cores,
    progress: Progress,
) -> tuple[Run, Look]:
    """Write the run's files. Returns its record before any comparison, and its ledger entry."""
    request, plan, settings = setup.request, setup.plan, _settings(setup.plan)
    run_id = _free_id(request.out, _run_id(setup, recorder))
    write_inputs(staged, setup.inputs, plan, settings)
    assets, pooled, pairs = _evaluate(setup, recorder, staged, cores, progress)
    unscored_bytes = write_calls(staged, plan.unscored)
    look = recorder.look.with_results(run_id, scorecards_in(assets, pooled))
    # The line without its digest, which the comparisons with earlier runs need.
    mark = _write_extract(staged, draft, recorder, look)
    record = Run(
        format=FORMAT,
        id=run_id,
        study=plan.name,
        title=plan.study.title or plan.name,
        as_of=plan.as_of,
        created=max(datetime.now(UTC), look.opened),
        fits=cores.fitter.fits,
        fits_reused=cores.fitter.reused,
        assets=assets,
        skipped=plan.skipped,
        sources=plan.sources,
        settings=settings,
        ledger=mark,
        command=f"updown verify {run_id} --refit",
        versions=run_versions(),
        files=file_hashes(staged),
        pooled=pooled,
        pairs=pairs,
        pooled_attempts=recorder.pooled(),
        unscored=[outside_record(each) for each in plan.unscored],
        unscored_bytes=unscored_bytes,
        rejection=setup.reviews.carried_to(look),
        as_of_was_given=request.as_of is not None,
    )
    return record, look


def stage_run(
    setup: Setup,
    recorder: Recorder,
    staged: Path,
    draft: chain.Draft,
    workers: Workers,
    word: Callable[[Flag], str],
    progress: Progress,
) -> SavedRun:
    """Evaluate a study into the new folder `staged`, and add its line to the `draft` ledger."""
    staged.mkdir()
    with closing(_spare_cores(setup.plan, workers)) as spare:
        cores = _Cores(Fitter(workers, setup.cache, progress.advance), spare)
        record, look = _record(setup, recorder, staged, draft, cores, progress)
        record = _worded(_with_changes(SavedRun(staged, record), setup, spare), word)
    record = _enter(SavedRun(staged, record), draft, recorder, look)
    (staged / RUN_FILE).write_bytes(_json_of(record))
    return SavedRun(staged, record)
