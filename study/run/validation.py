"""The bench: trying settings on the validation blocks, with the test left closed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from updown.data.errors import InputError
from updown.models.calendar import make_blocks
from updown.models.callers.built_in import make_callers
from updown.models.callers.fitted import Baseline, Caller, Workings
from updown.models.checks.input_checks import check_inputs, flags_of
from updown.models.checks.split import check_split
from updown.models.results import CandidateErrors, Check, Flag
from updown.models.score_table import fill_table
from updown.models.scoring.decisions import (
    MIN_INDEPENDENT_DECISIONS,
    WIN_LEVEL,
    Decisions,
    decisions_on,
)
from updown.models.scoring.description import candidate_errors
from updown.models.scoring.statistics import detectable_edge
from updown.study.compute.workers import Fitter
from updown.study.format.attempt_summary import AttemptSummary
from updown.study.format.run_json import Saved, Skipped
from updown.study.format.scores import ValidationScore
from updown.study.ledger.recorder import Recorder, record_validation
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.progress import Progress
from updown.study.run.asset_calls import evidence_of
from updown.study.run.feature_proof import ProofMemory, prove_own_features
from updown.study.run.setup import Request, in_order, set_up


@dataclass(frozen=True)
class ClosedTest:
    """All that the bench knows of the test: its first day and its size.

    `detectable_edge` is the smallest edge that would win there four times in five, if it were
    opened now with these settings and so corrected for `tests` tests. It is None if none could.
    """

    start: date
    decisions: int
    tests: int
    detectable_edge: float | None


@dataclass(frozen=True)
class AssetValidation:
    """One asset's try. `scores` holds each family's best candidate, and the shared model.

    `tries` are all the tries on the same data, oldest first and this one included. `proofs`
    holds the proof of the own features, if there are any.
    """

    name: str
    first: date
    last: date
    decisions: int
    baseline_error: float
    candidates: dict[str, list[CandidateErrors]]
    flags: list[Flag]
    up_means: str
    features: list[str]
    scores: dict[str, ValidationScore]
    test: ClosedTest
    proofs: list[Check]
    tries: list[AttemptSummary] = field(default_factory=list)

    @property
    def best(self) -> ValidationScore:
        """The score of the model with the fewest errors."""
        return min(self.scores.values(), key=lambda score: score.error_rate)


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
    edge = None
    if count / examples.span >= MIN_INDEPENDENT_DECISIONS:
        edge = detectable_edge(count, examples.span, WIN_LEVEL / tests)
    return ClosedTest(start, count, tests, edge)


def _before_test(asset: AssetPlan) -> AssetPlan:
    """The plan without any price, label or feature of the test, so that none can be read."""
    start = asset.pin.test_start
    known = asset.asset.before(pd.Timestamp(start))
    return replace(asset, asset=known, examples=asset.examples.before(start))


def _score(decisions: Decisions, model: str) -> ValidationScore:
    score = decisions.score(model)
    return ValidationScore(
        model=model,
        first=decisions.dates[0].item(),
        last=decisions.dates[-1].item(),
        decisions=score.decisions,
        baseline_error=float(decisions.wrong("baseline").mean()),
        error_rate=score.error_rate,
        error_interval=score.error_interval,
        edge=score.edge,
        edge_interval=score.edge_interval,
    )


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
    blocks = make_blocks(examples, asset.calendar)
    table = fill_table(examples, blocks, asset.calendar, plan.method, fitter)
    check_split(examples, table.stretches, asset.calendar)
    workings = Workings(examples, table.stretches, table)
    rows = workings.rows
    known = rows[~np.isnan(examples.label[rows])]
    if not len(known):
        raise InputError(f"{asset.asset.name}: no validation outcome is known. Supply later data.")
    calls = {
        name: column.calls[column.best(examples.label, known), rows]
        for name, column in table.families.items()
    }
    calls |= {caller.name: caller.calls(workings).up for caller in callers}
    decisions = decisions_on(examples, rows, calls)
    series = [each.before(pd.Timestamp(test.start)) for each in plan.series]
    checks = check_inputs(evidence_of(replace(plan, series=series), asset, rows[0]))
    return AssetValidation(
        name=asset.asset.name,
        first=decisions.dates[0].item(),
        last=decisions.dates[-1].item(),
        decisions=len(known),
        baseline_error=float(decisions.wrong("baseline").mean()),
        candidates={name: candidate_errors(examples, table, name) for name in table.families},
        flags=flags_of([*proofs, *checks]),
        up_means=examples.up_means,
        features=[column.name for column in examples.columns],
        scores={model: _score(decisions, model) for model in decisions.models},
        test=test,
        proofs=proofs,
    )


def _validate_assets(
    plan: Plan, tests: int, memory: ProofMemory, fitter: Fitter, progress: Progress
) -> list[AssetValidation]:
    if not plan.method.models:
        raise InputError("The study fits no model, and outside calls have no validation dates.")
    closed = [_before_test(asset) for asset in plan.assets]
    proofs = prove_own_features(closed, memory, fitter.workers, progress)
    callers = [Baseline(), *make_callers(plan.method.callers, [asset.market for asset in closed])]
    progress.start(sum(asset.fits for asset in closed) * len(plan.method.families))
    jobs = [
        partial(
            _validate,
            plan,
            cut,
            _closed_test(whole, tests),
            proofs[cut.asset.name],
            callers,
            fitter,
        )
        for whole, cut in zip(plan.assets, closed, strict=True)
    ]
    return list(in_order(jobs, fitter.workers))


def validate_study(request: Request, progress: Progress) -> Validation:
    """Saves no run. The ledger records the try and its score, and the cache keeps the fits."""
    with set_up(request, progress, needs_test=False) as setup, setup.fitting(progress) as fitter:
        plan = setup.plan
        tests = Recorder(plan, setup.ledger, setup.runs).look.tests
        assets = _validate_assets(plan, tests, ProofMemory(setup.cache), fitter, progress)
        scores = [asset.best for asset in assets]
        tries = record_validation(request.out, plan, setup.ledger, setup.runs, scores)
    return Validation(
        study=plan.name,
        as_of=plan.as_of,
        fits=fitter.fits,
        fits_reused=fitter.reused,
        assets=[replace(asset, tries=own) for asset, own in zip(assets, tries, strict=True)],
        skipped=plan.skipped,
    )
