"""One asset from plan to findings: evaluate it, check it, and describe it."""

from dataclasses import dataclass
from datetime import date
from functools import partial

from updown.models.checks.hindsight import codes_on
from updown.models.checks.input_checks import flags_of
from updown.models.checks.outcomes import fit_flags
from updown.models.ladder import Scheme, climb, same_day_move, schemes
from updown.models.results import BlockDates, Check, Flag
from updown.models.scoring.contest import Entrants
from updown.models.scoring.decisions import Decisions
from updown.study.compute.versions import run_versions
from updown.study.format.attempt_summary import AttemptSummary
from updown.study.format.csv_tables import input_rows
from updown.study.format.run_json import AssetDetail, Newest, Since
from updown.study.history.asset_comparison import since_last_report
from updown.study.ledger.other_attempts import AssetLedger
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.run.asset_calls import (
    AssetCalls,
    Common,
    check_what_was_given,
    evidence_of,
    score,
)
from updown.study.run.caller_findings import (
    AssessedCaller,
    caller_detail,
    check_outcomes,
    check_records,
)
from updown.study.run.coverage import ended_flags, unlabelled_flags
from updown.study.run.model_findings import Examination, examine
from updown.study.run.staged_files import AssetFiles


@dataclass(frozen=True)
class Assessment:
    """What an asset's summary needs, small enough to keep while the other assets are evaluated."""

    plan: AssetPlan
    is_vouched: bool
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
        name, codes = self.plan.asset.name, codes_on(self.flags, None)
        return [Entrants(name, self.fitted, codes, self.is_vouched), *groups]

    @property
    def live_groups(self) -> list[Entrants]:
        """The live record of each outside caller who has one."""
        return [live for caller in self.callers if (live := caller.flagged(self.flags)[1])]


def ladder_schemes(plan: Plan, asset: AssetPlan) -> list[Scheme]:
    """The rungs of the rigour ladder, if the study asks for it."""
    if not (plan.study.checks.ladder and plan.method.models):
        return []
    same_day = same_day_move(asset.examples, asset.examples.recipe.decision_bars(asset.asset))
    return schemes(asset.examples, same_day, plan.method, asset.calendar.max_train_rows)


def _audited_until(asset: AssetPlan, since: Since | None) -> date | None:
    """The previous run's audit still stands if nothing but the newest rows has changed."""
    if not (since and since.same_settings) or since.restated:
        return None
    previous = asset.as_in_run(since.run)
    return previous.asset.test.last if previous.run.record.versions == run_versions() else None


def _examine(common: Common, scored: AssetCalls, since: Since | None) -> Examination | None:
    asset, fitted = scored.asset, scored.fitted
    if fitted is None:
        return None
    evidence = evidence_of(common.plan, asset, fitted.rows[0], fitted)
    fitter, until = common.fitter, _audited_until(asset, since)
    return fitter.hand_over(partial(examine, fitted, evidence, until, common.tests, fitter.afresh))


def _checks(common: Common, scored: AssetCalls, examined: Examination | None) -> list[Check]:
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


def assess(common: Common, asset: AssetPlan, ledger: AssetLedger) -> tuple[Assessment, AssetFiles]:
    """The assessment, and what is saved of the asset."""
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
        asset,
        plan.vouches_for_last_bar(asset),
        fitted,
        scored.callers,
        flags,
        ledger.attempts,
        detail.blocks,
        newest,
        since,
    )
    fitted_rows = examined.predictions if examined else b""
    rows = examined.rows if examined else input_rows(asset.asset)
    return assessment, AssetFiles(detail, rows, fitted_rows + scored.outside_predictions)
