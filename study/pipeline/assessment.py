"""One asset from plan to findings: evaluate it, check it, and describe it."""

from dataclasses import dataclass
from datetime import date
from functools import partial

from updown.data.examples import build_examples
from updown.models import description
from updown.models.block_dates import block_dates
from updown.models.callers import Caller
from updown.models.checks.across_assets import check_across_assets
from updown.models.checks.audit import audit_future
from updown.models.checks.catalogue import check_inputs, flags_of
from updown.models.checks.evidence import Evidence, Statements
from updown.models.checks.outcomes import check_constant_calls, check_sample, fit_flags
from updown.models.checks.split import check_split
from updown.models.contest import Entrants
from updown.models.decisions import Decisions
from updown.models.evaluation import Evaluation, evaluate
from updown.models.ladder import Scheme, climb, same_day_move, schemes
from updown.models.results import BlockDates, Check, Flag, ModelSummary
from updown.models.shared_fit import SharedFit
from updown.models.verdict import last_bar_flags
from updown.study.compute.versions import run_versions
from updown.study.compute.workers import Fitter
from updown.study.history.changes import since_last_report, tally
from updown.study.history.coverage import ended_flags, unlabelled_flags
from updown.study.history.earlier_runs import Earlier
from updown.study.ledger.summaries import AttemptSummary
from updown.study.ledger.summarising import AssetLedger
from updown.study.pipeline.planning import AssetPlan, Plan
from updown.study.store.csv_tables import prediction_rows
from updown.study.store.record import (
    AssetDetail,
    AssetSummary,
    Baseline,
    Newest,
    Since,
    TestPeriod,
)


@dataclass(frozen=True)
class Assessment:
    """What an asset's summary needs, small enough to keep while the other assets are evaluated."""

    plan: AssetPlan
    decisions: Decisions
    flats: int | None
    flags: list[Flag]
    attempts: list[AttemptSummary]
    blocks: list[BlockDates]
    newest: Newest
    since: Since | None

    @property
    def entrants(self) -> Entrants:
        """The asset's models, as the verdict takes them."""
        plan, codes = self.plan, [flag.code for flag in self.flags]
        return Entrants(plan.asset.name, self.decisions, codes, bool(plan.entry.closes_checked))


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
    if not plan.study.checks.ladder:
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


def _checks(
    common: Common, asset: AssetPlan, evaluation: Evaluation, since: Since | None
) -> list[Check]:
    plan, fitter = common.plan, common.fitter
    after, decisions = _audited_until(asset, since), evaluation.decisions()
    return [
        check_split(asset.examples, evaluation.table.stretches, asset.calendar),
        audit_future(evaluation, asset.asset, plan.series, fitter.uncached, after),
        *common.proofs[asset.asset.name],
        *common.checks,
        *check_inputs(evidence_of(plan, asset, evaluation.rows[0], evaluation)),
        check_constant_calls(decisions),
        check_sample(decisions, common.tests),
    ]


def assess(
    common: Common, asset: AssetPlan, ledger: AssetLedger
) -> tuple[Assessment, AssetDetail, bytes]:
    """The assessment, the detail and the rows of predictions.csv."""
    plan, fitter, examples = common.plan, common.fitter, asset.examples
    evaluation = evaluate(examples, asset.calendar, plan.method, fitter, common.callers)
    comparison = since_last_report(plan, asset, evaluation, ledger.differences_from)
    since = comparison.since
    checks = _checks(common, asset, evaluation, since)
    blocks = description.block_scores(evaluation)
    detail = AssetDetail(
        blocks=block_dates(evaluation, asset.asset),
        block_scores=blocks,
        models={m: description.model_detail(evaluation, blocks, m) for m in evaluation.calls},
        context=description.simple_rules(evaluation),
        overlap=description.overlap(evaluation),
        features=description.feature_profiles(evaluation),
        notes=list(examples.notes),
        checks=checks,
        attempts=ledger.attempts,
        tries=ledger.tries,
        restated_values=comparison.restated_values,
        ladder=[climb(examples.label, s, plan.method, fitter) for s in ladder_schemes(plan, asset)],
        carried_rows=sum(note.count for note in examples.notes if note.code == "carried-rows"),
        directions=asset.directions,
    )
    flags = [
        *ledger.flags,
        *flags_of(checks),
        *unlabelled_flags(examples, asset.pin.test_start),
        *ended_flags(asset.asset, plan.as_of),
        *comparison.flags,
        *fit_flags(evaluation),
        *(Flag(note.code, note.message) for note in examples.notes if note.is_flag),
    ]
    newest = Newest(
        date=examples.dates[-1].item(),
        calls={model: int(calls[-1]) for model, calls in evaluation.calls.items()},
    )
    flats = None if examples.move is None else int((examples.move[evaluation.rows] == 0).sum())
    return (
        Assessment(
            asset,
            evaluation.decisions(),
            flats,
            flags,
            ledger.attempts,
            detail.blocks,
            newest,
            since,
        ),
        detail,
        prediction_rows(asset.asset.name, evaluation),
    )


def summarise(
    assessment: Assessment,
    models: dict[str, ModelSummary],
    tests: int,
    folder: str,
    prediction_bytes: tuple[int, int],
) -> AssetSummary:
    """An asset's entry in `run.json`, once its `models` have their verdicts."""
    plan, decisions, since = assessment.plan, assessment.decisions, assessment.since
    if since:
        before = _compared_with(plan, since).asset.models
        pairs = {m: (before[m].verdict, now.verdict) for m, now in models.items() if m in before}
        changed = {model: pair for model, pair in pairs.items() if pair[0] != pair[1]}
        since = since.model_copy(update={"verdicts": changed})
    baseline = decisions.score("baseline")
    entered = next(attempt.opened for attempt in assessment.attempts if attempt.is_current)
    return AssetSummary(
        name=plan.asset.name,
        kind=plan.asset.kind,
        frequency=plan.examples.frequency,
        horizon=decisions.span,
        calendar=plan.pin,
        test=TestPeriod(
            first=decisions.dates[0].item(),
            last=decisions.dates[-1].item(),
            decisions=baseline.decisions,
            ups=int(decisions.actual.sum()),
            flats=assessment.flats,
        ),
        baseline=Baseline(
            errors=baseline.errors,
            error_rate=baseline.error_rate,
            error_interval=baseline.error_interval,
        ),
        models=models,
        detectable_edge=decisions.smallest_win(tests),
        flags=last_bar_flags(models) + assessment.flags,
        attempts=len(assessment.attempts),
        newest=assessment.newest,
        live=tally(decisions, entered.date()),
        since=since,
        folder=folder,
        prediction_bytes=prediction_bytes,
        up_means=plan.examples.up_means,
        timing_checked=plan.entry.timing_checked,
        closes_checked=plan.entry.closes_checked,
    )
