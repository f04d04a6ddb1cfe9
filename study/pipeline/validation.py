"""Comparing settings on the validation blocks, with the test left closed."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import numpy as np

from updown.data.errors import InputError
from updown.data.examples import Examples
from updown.models.calendar import make_blocks
from updown.models.checks.catalogue import check_inputs, flags_of
from updown.models.checks.split import check_split
from updown.models.description import candidate_errors
from updown.models.results import CandidateErrors, Flag
from updown.models.score_table import fill_table
from updown.study.compute.workers import Fitter
from updown.study.ledger import chain as ledger
from updown.study.ledger.attempts import standing
from updown.study.pipeline.assessment import evidence_of
from updown.study.pipeline.planning import AssetPlan, Plan
from updown.study.pipeline.preparation import Progress, Request, fitting, in_order, set_up
from updown.study.store.record import Saved, Skipped


@dataclass(frozen=True)
class AssetValidation:
    name: str
    first: date
    last: date
    decisions: int
    baseline_error: float
    candidates: dict[str, list[CandidateErrors]]
    flags: list[Flag]


class Validation(Saved):
    study: str
    as_of: date
    fits: int
    fits_reused: int
    assets: list[AssetValidation]
    skipped: list[Skipped]


def before_test(examples: Examples, test_start: date) -> Examples:
    """The rows before the test, without the outcomes that its first decision could not know."""
    stop = int(np.searchsorted(examples.dates, np.datetime64(test_start)))
    opens = examples.dates[stop] if stop < len(examples.dates) else np.datetime64(test_start)
    return replace(
        examples,
        dates=examples.dates[:stop],
        x=examples.x[:stop],
        label=np.where(examples.known_by(opens), examples.label, np.nan)[:stop],
        known_on=examples.known_on[:stop],
        move=None,
        last_move=examples.last_move[:stop],
    )


def _validate(plan: Plan, asset: AssetPlan, fitter: Fitter) -> AssetValidation:
    examples = before_test(asset.examples, asset.pin.test_start)
    blocks = make_blocks(examples, asset.calendar)
    table = fill_table(examples, blocks, asset.calendar, plan.method, fitter)
    check_split(examples, table.stretches, asset.calendar)
    label, rows = examples.label, np.concatenate([block.rows for block in blocks])
    majority = np.concatenate([[label[b.window.rows].mean() >= 0.5] * len(b.rows) for b in blocks])
    is_known = ~np.isnan(label[rows])
    if not is_known.any():
        raise InputError(f"{asset.asset.name}: no validation outcome is known. Supply later data.")
    dates = examples.dates[rows][is_known]
    return AssetValidation(
        asset.asset.name,
        dates[0].item(),
        dates[-1].item(),
        len(dates),
        float((majority != label[rows])[is_known].mean()),
        {name: candidate_errors(examples, table, name) for name in table.families},
        flags_of(check_inputs(evidence_of(plan, replace(asset, examples=examples), rows[0]))),
    )


def validate_study(request: Request, progress: Progress) -> Validation:
    """Saves no run. The ledger records the dates that were scored, and the cache keeps the fits."""
    with set_up(request, progress, needs_test=False) as setup, fitting(request, progress) as fitter:
        plan = setup.plan
        progress.start(sum(asset.fits for asset in plan.assets) * len(plan.method.families))
        jobs = [partial(_validate, plan, asset, fitter) for asset in plan.assets]
        assets = list(in_order(jobs, fitter.workers))
        ledger.append(request.out, setup.ledger, standing(plan, setup.ledger, False).opening)
    return Validation(
        study=plan.name,
        as_of=plan.as_of,
        fits=fitter.fits,
        fits_reused=fitter.reused,
        assets=assets,
        skipped=plan.skipped,
    )
