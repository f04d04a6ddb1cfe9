"""One asset's calls, from its fitted models and its outside callers, beside their outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pyarrow as pa

from updown.data.universe import Universe
from updown.models.callers.call_sheet import CallSheet
from updown.models.callers.fitted import Caller
from updown.models.callers.shared_models import fit_shared_models
from updown.models.checks.across_assets import AcrossAudit
from updown.models.checks.evidence import Evidence, Statements
from updown.models.checks.hindsight import codes_on, spared_by
from updown.models.checks.input_checks import check_inputs, check_prices
from updown.models.evaluation import Evaluation, evaluate
from updown.models.results import Check, Flag
from updown.models.scoring.contest import CallerGroup, LiveCalls
from updown.models.scoring.fifths import Scored
from updown.study.compute.workers import Fitter
from updown.study.format.prediction_table import outside_table, prediction_table
from updown.study.format.run_json import BASELINE_TO_DATE, vouched_by
from updown.study.plan.earlier_runs import History
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.run.caller_findings import check_records, outside_groups


@dataclass(frozen=True)
class AssetCalls:
    """An asset's calls: those of its `fitted` models, if any, and of each `outside` caller."""

    asset: AssetPlan
    fitted: Evaluation | None
    outside: dict[str, CallSheet]

    @property
    def sheets(self) -> list[CallSheet]:
        """The fitted models' calls, and then each outside caller's."""
        return [*([self.fitted.sheet] if self.fitted else []), *self.outside.values()]

    @property
    def predictions(self) -> pa.Table:
        """The fitted models' predictions, and then the outside callers'."""
        name, fitted = self.asset.asset.name, self.fitted
        parts = [prediction_table(name, fitted.sheet)] if fitted else []
        if self.outside:
            baseline = BASELINE_TO_DATE if fitted else "baseline"
            parts.append(outside_table(name, [*self.outside.values()], baseline))
        return pa.concat_tables(parts)

    @property
    def scored(self) -> dict[str, Scored]:
        """Each caller's dates, scores and outcomes."""
        return {
            name: (sheet.examples.dates[sheet.rows], scores, sheet.examples.label[sheet.rows])
            for sheet in self.sheets
            for name, scores in sheet.scores.items()
            if name != "baseline"
        }

    def groups(self, plan: Plan, flags: Sequence[Flag], entered: date) -> list[CallerGroup]:
        """The sheets as the verdict takes them. The settings `entered` the ledger on that day."""
        asset, groups = self.asset, []
        vouched = vouched_by(asset.entry, plan.study.times_may_differ)
        if self.fitted:
            decisions, codes = self.fitted.decisions(), codes_on(flags, None)
            live = LiveCalls(decisions.dates > np.datetime64(entered), decisions.span)
            group = CallerGroup(asset.asset.name, decisions, codes, vouched, live=live)
            groups.append(replace(group, spared=spared_by(flags), choices=self.fitted.choices))
        if asset.outside:
            groups += outside_groups(asset.market, asset.outside, self.outside, flags, vouched)
        return groups


@dataclass(frozen=True)
class Common:
    """What every asset of a run is assessed with.

    `tests` is the size of the correction. `checks` are those across assets.
    By the asset's name, `shared` holds the shared models' callers, and `proofs` the proof of the
    own features.
    """

    plan: Plan
    fitter: Fitter
    tests: int
    shared: dict[str, list[Caller]]
    checks: list[Check]
    proofs: dict[str, list[Check]]

    def for_one(self, name: str) -> "Common":
        """What one asset needs of it, which is little enough to send to another process."""
        plan = replace(
            self.plan,
            study=self.plan.study.model_copy(update={"data": []}),
            history=History(self.plan.name, []),
            assets=[],
            universe=Universe([]),
            sources=[],
            unscored=[],
        )
        shared, proofs = {name: self.shared.get(name, [])}, {name: self.proofs[name]}
        return replace(self, plan=plan, shared=shared, proofs=proofs)


def common_to(
    plan: Plan, fitter: Fitter, tests: int, proofs: dict[str, list[Check]]
) -> tuple[Common, AcrossAudit]:
    """Fit what the assets share. Nothing may be published until its audit has been run."""
    markets = [asset.market for asset in plan.assets if asset.fits]
    shared = fit_shared_models(plan.method, markets, fitter)
    audit = AcrossAudit(plan.universe, markets, shared)
    checks = audit.checks + [caveat for model in shared for caveat in model.caveats]
    callers = {each.asset.name: [model.on(each) for model in shared] for each in markets}
    return Common(plan, fitter, tests, callers, checks, proofs), audit


def evidence_of(
    plan: Plan, asset: AssetPlan, first_test_row: int, evaluation: Evaluation | None = None
) -> Evidence:
    """What the checks on one asset's inputs may look at."""
    entry, pairs = asset.entry, zip(plan.series, plan.study.series, strict=True)
    never_revised = frozenset(series.name for series, given in pairs if not given.revised)
    statements = Statements(
        entry.timing_checked,
        entry.closes_checked,
        never_revised,
        entry.payouts_checked,
        plan.trainings,
    )
    return Evidence(
        asset.asset, asset.examples, first_test_row, plan.series, statements, evaluation
    )


def call_asset(common: Common, asset: AssetPlan) -> AssetCalls:
    """Fit what the study asks for, and gather every caller's calls."""
    method, fitter, fitted = common.plan.method, common.fitter, None
    if method.models:
        more = common.shared[asset.asset.name]
        fitted = evaluate(asset.examples, asset.calendar, method, fitter, more, fitter.hand_over)
    sheets = {each.caller.name: each.caller.sheet(each.examples) for each in asset.outside_callers}
    return AssetCalls(asset, fitted, sheets)


def check_what_was_given(plan: Plan, made: AssetCalls) -> list[Check]:
    """The checks on the asset's inputs and on its callers' records."""
    fitted, records = made.fitted, check_records(made.asset.outside, made.outside)
    if fitted is None:
        return [*records, *check_prices(evidence_of(plan, made.asset, 0))]
    return [*check_inputs(evidence_of(plan, made.asset, fitted.rows[0], fitted)), *records]
