"""A run, from a study to a published folder."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from updown.models.judging import Challenger, judge_run
from updown.models.results import Flag, Pooled
from updown.study.compute.versions import run_versions
from updown.study.compute.workers import Fitter
from updown.study.ledger import chain as ledger
from updown.study.ledger.attempts import Standing, standing
from updown.study.pipeline.assessment import (
    Assessment,
    assess,
    common_to,
    ladder_schemes,
    summarise,
)
from updown.study.pipeline.input_files import with_base_names
from updown.study.pipeline.preparation import Progress, Request, Setup, fitting, in_order, set_up
from updown.study.settings.method import method_key
from updown.study.settings.schema import Study
from updown.study.store.hashing import bytes_hash, value_hash
from updown.study.store.packed_decisions import pack_decisions
from updown.study.store.record import FORMAT, AssetSummary, LedgerMark, Run
from updown.study.store.runs_folder import publish, staging
from updown.study.store.saved import DECISIONS_FILE, REPORT_FILE, RUN_FILE, SavedRun
from updown.study.store.writing import asset_folder, file_hashes, write_asset, write_inputs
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


def _ledger_flags(setup: Setup) -> list[Flag]:
    hashes = {line.hash for line in setup.ledger}
    missing = [run.record.id for run in setup.runs if run.record.ledger.hash not in hashes]
    if not missing:
        return []
    message = (
        f"The ledger has no line for {len(missing)} of the folder's runs, such as {missing[0]}. "
        "It was cut or replaced, or they were copied in, so attempts may be undercounted."
    )
    return [Flag("ledger-incomplete", message)]


def _run_id(setup: Setup, settings: Study, place: Standing) -> str:
    """From all that shapes the report, so that an identical rerun finds its own run."""
    plan = setup.plan
    digest = value_hash(
        [
            settings.model_dump(),
            method_key(plan.study, plan.method),
            run_versions(),
            [source.sha256 for source in setup.inputs.sources],
            [each.name for each in plan.skipped],
            [bytes_hash(each.asset.rows.to_csv().encode()) for each in plan.assets],
            [each.pin.model_dump() for each in plan.assets],
            [place.opening.tests, [len(each) for each in place.attempts]],
            len(_ledger_flags(setup)),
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
    setup: Setup, place: Standing, staged: Path, fitter: Fitter, progress: Progress
) -> tuple[list[AssetSummary], Pooled | None]:
    plan, tests = setup.plan, place.opening.tests
    fits = sum(
        asset.fits + sum(1 + len(scheme.folds) for scheme in ladder_schemes(plan, asset))
        for asset in plan.assets
    )
    progress.start(fits * len(plan.method.families))
    common = common_to(plan, fitter, tests)
    jobs = [
        partial(assess, common, asset, attempts)
        for asset, attempts in zip(plan.assets, place.attempts, strict=True)
    ]
    done: list[Assessment] = []
    spans, shared_flags = [], _ledger_flags(setup)
    for number, (assessment, detail, predictions) in enumerate(in_order(jobs, fitter.workers)):
        spans.append(write_asset(staged, number, assessment.plan, detail, predictions))
        done.append(replace(assessment, flags=assessment.flags + shared_flags))
    groups = [each.entrants for each in done]
    challenger = Challenger([asset.market for asset in plan.assets], plan.method, fitter)
    judgement = judge_run(groups, challenger, tests, len(plan.method.models))
    (staged / DECISIONS_FILE).write_bytes(pack_decisions(judgement.groups))
    assets = [
        summarise(each, judgement.verdicts[number], tests, asset_folder(number), spans[number])
        for number, each in enumerate(done)
    ]
    return assets, judgement.pooled


def _worded(asset: AssetSummary, reporter: Reporter) -> AssetSummary:
    flags = [replace(flag, message=reporter.word(flag)) for flag in asset.flags]
    return asset.model_copy(update={"flags": flags})


def run_study(request: Request, reporter: Reporter, progress: Progress) -> Outcome:
    """Evaluate a study and save it as a run. Nothing is published unless its PDF is made."""
    out = request.out
    with set_up(request, progress, needs_test=True) as setup:
        plan = setup.plan
        title = plan.study.title or plan.name
        settings = with_base_names(plan.study).model_copy(
            update={"name": plan.name, "title": title}
        )
        place = standing(plan, setup.ledger, opens_test=True)
        run_id = _run_id(setup, settings, place)
        for run in setup.runs:
            if run.record.id.startswith(run_id) and is_whole(run):
                return Outcome(run, is_new=False)
        run_id = _free_id(out, run_id)
        with staging(out) as staged:
            write_inputs(staged, setup.inputs, plan, settings)
            with fitting(request, progress) as fitter:
                assets, pooled = _evaluate(setup, place, staged, fitter, progress)
            # Before any figure can be seen. A run that stops earlier has shown none.
            line = ledger.append(out, setup.ledger, place.opening)
            (staged / ledger.LEDGER_FILE).write_bytes(ledger.extract(out, place.lines))
            record = Run(
                format=FORMAT,
                id=run_id,
                study=plan.name,
                title=title,
                as_of=plan.as_of,
                created=datetime.now(UTC),
                fits=fitter.fits,
                fits_reused=fitter.reused,
                assets=[_worded(asset, reporter) for asset in assets],
                skipped=plan.skipped,
                sources=setup.inputs.sources,
                settings=settings,
                method=method_key(plan.study, plan.method),
                ledger=LedgerMark(line=line.line, hash=line.hash, tests=place.opening.tests),
                command=f"updown verify {run_id} --refit",
                versions=run_versions(),
                files=file_hashes(staged),
                pooled=pooled,
            )
            (staged / RUN_FILE).write_bytes(record.model_dump_json(indent=1).encode())
            progress.stage("Writing the report")
            (staged / REPORT_FILE).write_bytes(reporter.render(SavedRun(staged, record)))
            publish(staged, out / run_id)
    return Outcome(SavedRun(out / run_id, record), is_new=True)
