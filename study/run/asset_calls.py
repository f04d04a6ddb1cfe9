"""One asset's calls, from its fitted models and its outside callers, beside their outcomes."""

from dataclasses import dataclass
from functools import partial

from updown.data.examples import build_examples
from updown.models.callers.built_in import audit_callers, make_callers
from updown.models.callers.fitted import Caller
from updown.models.checks.evidence import Evidence, Statements
from updown.models.checks.input_checks import check_inputs, check_prices
from updown.models.evaluation import Evaluation, evaluate
from updown.models.results import Check
from updown.study.compute.workers import Fitter
from updown.study.format.csv_tables import prediction_rows
from updown.study.format.run_json import BASELINE_TO_DATE
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.run.call_tables import caller_prediction_rows
from updown.study.run.caller_findings import AssessedCaller, assess_callers, check_records


@dataclass(frozen=True)
class AssetCalls:
    """An asset's calls: those of its `fitted` models, if any, and of its outside `callers`."""

    asset: AssetPlan
    fitted: Evaluation | None
    callers: list[AssessedCaller]

    @property
    def first(self) -> Evaluation:
        """The evaluation whose dates stand for the asset's."""
        return self.fitted or self.callers[0].evaluation

    @property
    def outside_predictions(self) -> bytes:
        """The outside callers' rows of predictions.csv."""
        baseline = BASELINE_TO_DATE if self.fitted else "baseline"
        outside = [each.evaluation for each in self.callers]
        return caller_prediction_rows(self.asset.asset.name, outside, baseline)

    @property
    def predictions(self) -> bytes:
        """All the asset's rows of predictions.csv."""
        fitted_rows = prediction_rows(self.asset.asset.name, self.fitted) if self.fitted else b""
        return fitted_rows + self.outside_predictions


@dataclass(frozen=True)
class Common:
    """What every asset of a run is assessed with.

    `tests` is the size of the correction. `callers` and `checks` reach across assets.
    `proofs` holds the proof of each asset's own features.
    """

    plan: Plan
    fitter: Fitter
    tests: int
    callers: list[Caller]
    checks: list[Check]
    proofs: dict[str, list[Check]]


def common_to(plan: Plan, fitter: Fitter, tests: int, proofs: dict[str, list[Check]]) -> Common:
    """Fit and check what the assets share."""
    callers = make_callers(plan.method.callers, [asset.market for asset in plan.assets])
    build = partial(build_examples, series=plan.series, recipe=plan.assets[0].examples.recipe)
    return Common(plan, fitter, tests, callers, audit_callers(callers, build), proofs)


def evidence_of(
    plan: Plan, asset: AssetPlan, first_test_row: int, evaluation: Evaluation | None = None
) -> Evidence:
    """What the checks on one asset's inputs may look at."""
    pairs = zip(plan.series, plan.study.series, strict=True)
    never_revised = frozenset(series.name for series, entry in pairs if not entry.revised)
    statements = Statements(asset.entry.timing_checked, asset.entry.closes_checked, never_revised)
    return Evidence(
        asset.asset, asset.examples, first_test_row, plan.series, statements, evaluation
    )


def score(common: Common, asset: AssetPlan) -> AssetCalls:
    """Fit what the study asks for, and set every call beside its outcome."""
    method, fitter, fitted = common.plan.method, common.fitter, None
    if method.models:
        fitted = evaluate(
            asset.examples, asset.calendar, method, fitter, common.callers, fitter.hand_over
        )
    callers = assess_callers(asset.outside, asset.market, common.plan.vouches_for_last_bar(asset))
    return AssetCalls(asset, fitted, callers)


def check_what_was_given(plan: Plan, scored: AssetCalls) -> list[Check]:
    """The checks on the asset's inputs and on its callers' records."""
    fitted, records = scored.fitted, check_records(scored.callers)
    if fitted is None:
        return [*records, *check_prices(evidence_of(plan, scored.asset, 0))]
    return [*check_inputs(evidence_of(plan, scored.asset, fitted.rows[0], fitted)), *records]
