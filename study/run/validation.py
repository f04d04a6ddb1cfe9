"""A validation: trying settings on the validation blocks, with the test left closed."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
from pydantic import Field, computed_field

from updown.data.errors import InputError
from updown.models.callers.fitted import Caller
from updown.models.callers.shared_models import fit_shared_models
from updown.models.checks.input_checks import check_inputs, flags_of
from updown.models.checks.split import check_split
from updown.models.evaluation import evaluate
from updown.models.market import Market
from updown.models.results import CandidateErrors, Check, Flag
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.decisions import smallest_win
from updown.models.scoring.description import candidate_errors
from updown.models.scoring.judge import Entrant, Judge
from updown.models.scoring.scorecard import Scorecard
from updown.study.compute.workers import Fitter
from updown.study.format.attempt_summary import AttemptSummary
from updown.study.format.run_json import Skipped
from updown.study.format.saved import Saved
from updown.study.ledger import chain
from updown.study.ledger.recorder import Recorder
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.progress import Progress
from updown.study.run.asset_calls import evidence_of
from updown.study.run.feature_proof import ProofMemory, prove_own_features
from updown.study.run.setup import (
    Request,
    held_folder,
    in_order,
    plan_in,
    prune_cache,
    read_request,
    workers_for,
)


@dataclass(frozen=True)
class ClosedTest:
    """All that a validation knows of the test: its first day and its size.

    `detectable_edge` is the smallest edge that would win there four times in five, if it were
    opened now with these settings and so corrected for `tests` tests. It is None if none could.
    """

    start: date
    decisions: int
    tests: int
    detectable_edge: float | None


class AssetValidation(Saved):
    """One asset's try. `scores` holds each family's best candidate, and the shared model.

    `tries` are all the tries on the same data, oldest first and this one included. `proofs`
    holds the proof of the own features, if there are any.
    """

    name: str
    candidates: dict[str, list[CandidateErrors]]
    flags: list[Flag]
    up_means: str
    features: list[str]
    scores: dict[str, Scorecard]
    test: ClosedTest
    proofs: list[Check]
    tries: list[AttemptSummary] = Field(default_factory=list)

    @property
    def best(self) -> Scorecard:
        """The score of the model with the fewest errors."""
        return min(self.scores.values(), key=lambda score: score.error_rate)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def first(self) -> date:
        """The first validation date."""
        return self.best.first

    @computed_field  # type: ignore[prop-decorator]
    @property
    def last(self) -> date:
        """The last validation date."""
        return self.best.last

    @computed_field  # type: ignore[prop-decorator]
    @property
    def decisions(self) -> int:
        """The number of validation decisions."""
        return self.best.decisions

    @computed_field  # type: ignore[prop-decorator]
    @property
    def baseline_error(self) -> float:
        """The baseline's error on them."""
        return self.best.baseline.error_rate


class Validation(Saved):
    """A whole try, as `--validation-only --json` prints it."""

    study: str
    as_of: date
    fits: int
    fits_reused: int
    assets: list[AssetValidation]
    skipped: list[Skipped]


def _closed_test(asset: AssetPlan, tests: int) -> ClosedTest:
    examples, start = asset.examples, asset.pin.test_start
    count = int(((examples.dates >= np.datetime64(start)) & ~np.isnan(examples.label)).sum())
    return ClosedTest(start, count, tests, smallest_win(count, examples.span, tests))


def _before_test(asset: AssetPlan) -> AssetPlan:
    """The plan without any price, label or feature of the test, so that none can be read."""
    start = asset.pin.test_start
    known = asset.asset.before(pd.Timestamp(start))
    return replace(asset, market=Market(known, asset.examples.before(start), asset.calendar))


def _validate(
    plan: Plan,
    asset: AssetPlan,
    test: ClosedTest,
    proofs: list[Check],
    callers: Sequence[Caller],
    fitter: Fitter,
) -> AssetValidation:
    """`asset` has been cut before its test."""
    examples = asset.examples
    # An ensemble would be fitted on the very rows that it calls.
    found = evaluate(examples, asset.calendar, replace(plan.method, ensembles=()), fitter, callers)
    table, rows, name = found.table, found.rows, asset.asset.name
    check_split(examples, table.stretches, asset.calendar)
    group, judge = CallerGroup(name, found.decisions()), Judge(test.tests)
    if not len(group.decisions.dates):
        raise InputError(f"{name}: no validation outcome is known. Supply later data.")
    entrants = [Entrant(each, name, [group], "validation") for each in group.decisions.callers]
    series = [each.before(pd.Timestamp(test.start)) for each in plan.series]
    checks = check_inputs(evidence_of(replace(plan, series=series), asset, rows[0]))
    return AssetValidation(
        name=name,
        candidates={each: candidate_errors(examples, table, each) for each in table.families},
        flags=flags_of([*proofs, *checks]),
        up_means=examples.up_means,
        features=[column.name for column in examples.columns],
        scores={each.caller: judge.counted(each, judge.contest(each)) for each in entrants},
        test=test,
        proofs=proofs,
    )


def _validate_assets(
    plan: Plan, tests: int, memory: ProofMemory, fitter: Fitter, progress: Progress
) -> list[AssetValidation]:
    if not plan.method.models:
        raise InputError("The study fits no model, and outside calls have no validation dates.")
    closed = [_before_test(asset) for asset in plan.assets]
    proofs = prove_own_features(replace(plan, assets=closed), memory, fitter.workers, progress)
    progress.start(replace(plan, assets=closed).tasks)
    shared = fit_shared_models(plan.method, [asset.market for asset in closed], fitter)
    jobs = [
        partial(
            _validate,
            plan,
            cut,
            _closed_test(whole, tests),
            proofs[cut.asset.name],
            [model.on(cut.market) for model in shared],
            fitter,
        )
        for whole, cut in zip(plan.assets, closed, strict=True)
    ]
    return list(in_order(jobs, fitter.workers))


def validate_study(request: Request, progress: Progress) -> Validation:
    """Saves no run. The ledger records the try and its score, and the cache keeps the fits."""
    reading = read_request(request)
    with held_folder(request.out, progress) as folder, ExitStack() as afterwards:
        setup = plan_in(folder, reading, progress, needs_test=False)
        afterwards.callback(prune_cache, [(setup, False)])
        workers = afterwards.enter_context(closing(workers_for(request)))
        plan, fitter = setup.plan, Fitter(workers, setup.cache, progress.advance)
        recorder = Recorder(plan, setup.ledger, setup.runs)
        tests = recorder.look.tests
        assets = _validate_assets(plan, tests, ProofMemory(setup.cache), fitter, progress)
        recorder.close_test([asset.best for asset in assets])
        chain.append(request.out, setup.ledger, recorder.look)
        tries = [asset.tries for asset in recorder.assets]
    return Validation(
        study=plan.name,
        as_of=plan.as_of,
        fits=fitter.fits,
        fits_reused=fitter.reused,
        assets=[
            asset.model_copy(update={"tries": own})
            for asset, own in zip(assets, tries, strict=True)
        ],
        skipped=plan.skipped,
    )
