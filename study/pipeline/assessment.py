"""One asset from plan to findings: evaluate it, check it, and describe it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial

from updown.data.examples import build_examples
from updown.models.callers import Caller
from updown.models.checks.across_assets import check_across_assets
from updown.models.checks.catalogue import check_inputs, check_prices, flags_of
from updown.models.checks.evidence import Evidence, Statements
from updown.models.checks.outcomes import fit_flags
from updown.models.contest import Entrants
from updown.models.decisions import Decisions
from updown.models.evaluation import Evaluation, evaluate
from updown.models.ladder import Scheme, climb, same_day_move, schemes
from updown.models.outside_calls.hindsight import codes_on
from updown.models.results import BlockDates, Check, Flag, ModelSummary
from updown.models.shared_fit import SharedFit
from updown.models.verdict import last_bar_flags
from updown.study.calls.assessing import (
    AssessedCaller,
    assess_callers,
    caller_detail,
    check_outcomes,
    check_records,
    summarise_caller,
)
from updown.study.calls.tables import caller_prediction_rows
from updown.study.compute.versions import run_versions
from updown.study.compute.workers import Fitter
from updown.study.history.changes import since_last_report, tally
from updown.study.history.coverage import ended_flags, unlabelled_flags
from updown.study.history.earlier_runs import Earlier
from updown.study.ledger.summaries import AttemptSummary
from updown.study.ledger.summarising import AssetLedger
from updown.study.pipeline.examination import Examination, examine
from updown.study.pipeline.planning import AssetPlan, Plan
from updown.study.store.csv_tables import prediction_rows
from updown.study.store.record import (
    BASELINE_TO_DATE,
    AssetDetail,
    AssetSummary,
    Newest,
    Since,
    baseline_of,
    period_of,
)
from updown.study.store.writing import Place


@dataclass(frozen=True)
class Assessment:
    """What an asset's summary needs, small enough to keep while the other assets are evaluated."""

    plan: AssetPlan
    fitted: Decisions | None
    callers: list[AssessedCaller]
    flags: list[Flag]
    attempts: list[AttemptSummary]
    blocks: list[BlockDates]
    newest: Newest
    since: Since | None

    @property
    def groups(self) -> list[Entrants]:
        """The asset's fitted models and then each outside caller, as the verdict takes them."""
        groups = [caller.flagged(self.flags)[0] for caller in self.callers]
        if self.fitted is None:
            return groups
        name, is_vouched = self.plan.asset.name, bool(self.plan.entry.closes_checked)
        return [Entrants(name, self.fitted, codes_on(self.flags, None), is_vouched), *groups]

    @property
    def live_groups(self) -> list[Entrants]:
        """The live record of each outside caller who has one."""
        return [live for caller in self.callers if (live := caller.flagged(self.flags)[1])]


@dataclass(frozen=True)
class Scored:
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
    if not plan.method.shared:
        return Common(plan, fitter, tests, [], [], proofs)
    shared = SharedFit([asset.market for asset in plan.assets])
    build = partial(build_examples, series=plan.series, recipe=plan.assets[0].examples.recipe)
    return Common(plan, fitter, tests, [shared], [check_across_assets(shared, build)], proofs)


def ladder_schemes(plan: Plan, asset: AssetPlan) -> list[Scheme]:
    """The rungs of the rigour ladder, if the study asks for it."""
    if not (plan.study.checks.ladder and plan.method.models):
        return []
    same_day = same_day_move(asset.examples, asset.examples.recipe.decision_bars(asset.asset))
    return schemes(asset.examples, same_day, plan.method, asset.calendar.max_train_rows)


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


def _compared_with(asset: AssetPlan, since: Since) -> Earlier:
    return next(each for each in asset.earlier if each.run.record.id == since.run)


def _audited_until(asset: AssetPlan, since: Since | None) -> date | None:
    """The previous run's audit still stands if nothing but the newest rows has changed."""
    if not (since and since.same_settings) or since.restated:
        return None
    previous = _compared_with(asset, since)
    return previous.asset.test.last if previous.run.record.versions == run_versions() else None


def score(common: Common, asset: AssetPlan) -> Scored:
    """Fit what the study asks for, and set every call beside its outcome."""
    method, fitted = common.plan.method, None
    if method.models:
        fitted = evaluate(asset.examples, asset.calendar, method, common.fitter, common.callers)
    callers = assess_callers(asset.outside, asset.market, bool(asset.entry.closes_checked))
    return Scored(asset, fitted, callers)


def check_what_was_given(plan: Plan, scored: Scored) -> list[Check]:
    """The checks on the asset's inputs and on its callers' records."""
    fitted, records = scored.fitted, check_records(scored.callers)
    if fitted is None:
        return [*records, *check_prices(evidence_of(plan, scored.asset, 0))]
    return [*check_inputs(evidence_of(plan, scored.asset, fitted.rows[0], fitted)), *records]


def _examine(common: Common, scored: Scored, since: Since | None) -> Examination | None:
    asset, fitted = scored.asset, scored.fitted
    if fitted is None:
        return None
    evidence = evidence_of(common.plan, asset, fitted.rows[0], fitted)
    work = partial(examine, fitted, evidence, _audited_until(asset, since), common.tests)
    return common.fitter.hand_over(work)


def _checks(common: Common, scored: Scored, examined: Examination | None) -> list[Check]:
    if examined is None:
        given = check_what_was_given(common.plan, scored)
        return [*given, *check_outcomes(scored.callers, common.tests)]
    return [
        *examined.safeguards,
        *common.proofs[scored.asset.asset.name],
        *common.checks,
        *examined.inputs,
        *check_records(scored.callers),
        *examined.outcomes,
    ]


def assess(
    common: Common, asset: AssetPlan, ledger: AssetLedger
) -> tuple[Assessment, AssetDetail, bytes]:
    """The assessment, the detail and the rows of predictions.csv."""
    plan, fitter, examples = common.plan, common.fitter, asset.examples
    scored = score(common, asset)
    comparison = since_last_report(plan, asset, scored.first, ledger.differences_from)
    since = comparison.since
    examined = _examine(common, scored, since)
    checks = _checks(common, scored, examined)
    notes = [*examples.notes, *(asset.outside.notes if asset.outside else [])]
    detail = AssetDetail(
        blocks=[],
        block_scores=[],
        models={},
        context={},
        overlap=None,
        features=[],
        notes=notes,
        checks=checks,
        attempts=ledger.attempts,
        tries=ledger.tries,
        restated_values=comparison.restated_values,
        ladder=[climb(examples.label, s, plan.method, fitter) for s in ladder_schemes(plan, asset)],
        carried_rows=sum(note.count for note in examples.notes if note.code == "carried-rows"),
        directions=asset.directions,
        callers={caller.name: caller_detail(caller) for caller in scored.callers},
    )
    if examined:
        detail = detail.model_copy(update=examined.detail)
    notes += [note for caller in scored.callers for note in caller.plan.notes]
    flags = [
        *ledger.flags,
        *flags_of(checks),
        *unlabelled_flags(examples, asset.pin.test_start),
        *ended_flags(asset.asset, plan.as_of),
        *comparison.flags,
        *(fit_flags(scored.fitted) if scored.fitted else []),
        *(Flag(note.code, note.message) for note in dict.fromkeys(notes) if note.is_flag),
    ]
    newest = Newest(
        date=scored.first.examples.dates[-1].item(),
        calls={model: int(calls[-1]) for model, calls in scored.first.calls.items()},
    )
    fitted = scored.fitted.decisions() if scored.fitted else None
    assessment = Assessment(
        asset, fitted, scored.callers, flags, ledger.attempts, detail.blocks, newest, since
    )
    fitted_rows = examined.predictions if examined else b""
    return assessment, detail, fitted_rows + scored.outside_predictions


def _reported_until(asset: AssetPlan, since: Since | None, caller: str) -> date | None:
    """The last decision of this caller in the previous report, whatever it was called then."""
    if since is None:
        return None
    before = _compared_with(asset, since).asset
    return before.callers[caller].test.last if caller in before.callers else since.new.after


def summarise(
    assessment: Assessment,
    models: dict[str, ModelSummary],
    live_verdicts: Mapping[tuple[str, str], ModelSummary],
    tests: int,
    place: Place,
) -> AssetSummary:
    """An asset's entry in `run.json`, once its `models` have their verdicts."""
    plan, since = assessment.plan, assessment.since
    decisions = assessment.groups[0].decisions
    if since:
        before = _compared_with(plan, since).asset.models
        pairs = {m: (before[m].verdict, now.verdict) for m, now in models.items() if m in before}
        changed = {model: pair for model, pair in pairs.items() if pair[0] != pair[1]}
        since = since.model_copy(update={"verdicts": changed})
    entered = next(attempt.opened for attempt in assessment.attempts if attempt.is_current)
    callers = {
        each.name: summarise_caller(
            each, assessment.fitted, live_verdicts, tests, _reported_until(plan, since, each.name)
        )
        for each in assessment.callers
    }
    return AssetSummary(
        name=plan.asset.name,
        kind=plan.asset.kind,
        frequency=plan.examples.frequency,
        horizon=plan.examples.span,
        calendar=plan.pin,
        test=period_of(decisions),
        baseline=baseline_of(decisions),
        models=models,
        detectable_edge=decisions.smallest_win(tests),
        flags=last_bar_flags(models) + assessment.flags,
        attempts=len(assessment.attempts),
        newest=assessment.newest,
        live=tally(decisions, entered.date()),
        since=since,
        folder=place.folder,
        prediction_bytes=place.prediction_bytes,
        up_means=plan.examples.up_means,
        timing_checked=plan.entry.timing_checked,
        closes_checked=plan.entry.closes_checked,
        callers=callers,
        call_bytes=place.call_bytes,
    )
