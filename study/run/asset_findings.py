"""One asset from its plan to what a run saves of it: call it, check it, and describe it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from updown.data.assets import Prices
from updown.models.callers.call_sheet import CallSheet
from updown.models.checks.input_checks import flags_of
from updown.models.checks.outcomes import check_constant_calls, check_sample, fit_flags
from updown.models.ladder import Scheme, climb, same_day_move, schemes
from updown.models.results import Check, Flag
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.fifths import Scored
from updown.models.scoring.scorecard import NewestCall, Scorecard
from updown.models.scoring.verdict import challenge_flags
from updown.study.compute.versions import run_versions
from updown.study.format.asset_detail import AssetDetail
from updown.study.format.outside_record import OutsideRecord
from updown.study.format.run_json import SavedAsset
from updown.study.ledger.other_attempts import AssetLedger
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.plan.row_differences import compare_rows
from updown.study.run.asset_calls import (
    AssetCalls,
    Common,
    call_asset,
    check_what_was_given,
    evidence_of,
)
from updown.study.run.caller_findings import check_records, outside_detail, outside_record
from updown.study.run.coverage import ended_flags, unlabelled_flags
from updown.study.run.model_findings import ModelFindings, model_findings
from updown.study.run.staged_files import AssetFiles, Packing, Place


@dataclass(frozen=True)
class AssetFindings:
    """What `run.json` needs of an asset, small enough to keep while the others are evaluated."""

    ledger: AssetLedger
    groups: list[CallerGroup]
    flags: list[Flag]
    newest: dict[str, NewestCall]
    records: dict[str, OutsideRecord]
    scored: dict[str, Scored]

    def saved(
        self, asset: AssetPlan, cards: Mapping[str, Scorecard], place: Place, plan: Plan
    ) -> SavedAsset:
        """The asset's entry, once its callers have their scorecards."""
        times_may_differ = plan.study.times_may_differ
        return SavedAsset(
            models={name: replace(card, newest=self.newest[name]) for name, card in cards.items()},
            flags=challenge_flags(cards.values(), times_may_differ) + self.flags,
            name=asset.asset.name,
            kind=asset.asset.kind,
            frequency=asset.examples.frequency,
            horizon=asset.examples.span,
            calendar=asset.pin,
            attempts=len(self.ledger.attempts),
            entered=self.ledger.entered,
            folder=place.folder,
            prediction_bytes=place.prediction_bytes,
            up_means=asset.examples.up_means,
            timing_checked=asset.entry.timing_checked,
            closes_checked=asset.entry.closes_checked,
            payouts_checked=asset.entry.payouts_checked,
            times_may_differ=times_may_differ,
            is_yield=isinstance(asset.asset, Prices) and asset.asset.filed.is_yield,
            callers=self.records,
            call_bytes=place.call_bytes,
        )


def ladder_schemes(plan: Plan, asset: AssetPlan) -> list[Scheme]:
    """The rungs of the rigour ladder, if the study asks for it."""
    if not (plan.study.checks.ladder and plan.method.models):
        return []
    same_day = same_day_move(asset.examples, asset.examples.recipe.decision_bars(asset.asset))
    return schemes(asset.examples, same_day, plan.method, asset.calendar.max_train_rows)


def _audited_until(plan: Plan, asset: AssetPlan, ledger: AssetLedger) -> date | None:
    """The audit of this attempt's last report still stands if only new rows have come since."""
    reports = (each for each in asset.earlier if each.run.record.as_of <= plan.as_of)
    previous = next((each for each in reports if each.run.record.id in ledger.runs), None)
    if previous is None or not asset.fits or previous.run.record.versions != run_versions():
        return None
    rows = compare_rows(previous.rows, asset.asset.rows)
    is_unchanged = rows.changed().empty and rows.price_factor == 1
    return previous.asset.fitted[0].last if is_unchanged else None


def _about_models(common: Common, made: AssetCalls, until: date | None) -> ModelFindings | None:
    plan, fitter, fitted = common.plan, common.fitter, made.fitted
    if fitted is None:
        return None
    evidence = evidence_of(plan, made.asset, fitted.rows[0], fitted)
    return fitter.hand_over(partial(model_findings, fitted, evidence, until, fitter.afresh))


def _checks(common: Common, made: AssetCalls, found: ModelFindings | None) -> list[Check]:
    parts = [sheet.decisions() for sheet in made.sheets]
    if found is None:
        return [*check_what_was_given(common.plan, made), check_sample(parts, common.tests)]
    return [
        *found.safeguards,
        *common.proofs[made.asset.asset.name],
        *common.checks,
        *found.inputs,
        *check_records(made.asset.outside, made.outside),
        check_constant_calls(parts[0]),
        check_sample(parts, common.tests),
    ]


def _newest(sheet: CallSheet) -> dict[str, NewestCall]:
    day, usual = sheet.examples.dates[sheet.rows[-1]].item(), bool(sheet.calls["baseline"][-1])
    return {name: NewestCall(day, bool(calls[-1]), usual) for name, calls in sheet.calls.items()}


def _asset_findings(
    common: Common,
    asset: AssetPlan,
    ledger: AssetLedger,
    packing: Packing,
    audited_until: date | None,
) -> tuple[AssetFindings, AssetFiles]:
    """What is kept of the asset until every verdict is given, and what is written at once."""
    plan, fitter, examples = common.plan, common.fitter, asset.examples
    made, outside = call_asset(common, asset), {e.caller.name: e for e in asset.outside_callers}
    found = _about_models(common, made, audited_until)
    checks = _checks(common, made, found)
    notes = [*examples.notes, *(asset.outside.notes if asset.outside else [])]
    detail = AssetDetail(
        notes=notes,
        checks=checks,
        attempts=ledger.attempts,
        tries=ledger.tries,
        ladder=[climb(examples.label, s, plan.method, fitter) for s in ladder_schemes(plan, asset)],
        carried_rows=sum(note.count for note in examples.notes if note.code == "carried-rows"),
        directions=asset.directions,
        callers={name: outside_detail(each, made.outside[name]) for name, each in outside.items()},
    ).model_copy(update=found.detail if found else {})
    notes += [note for each in outside.values() for note in each.notes]
    flags = [
        *ledger.flags,
        *flags_of(checks),
        *unlabelled_flags(examples, asset.pin.test_start),
        *ended_flags(asset.asset, plan.as_of),
        *(fit_flags(made.fitted) if made.fitted else []),
        *(Flag(note.code, note.message) for note in dict.fromkeys(notes) if note.is_flag),
    ]
    fitted = made.fitted.decisions() if made.fitted else None
    findings = AssetFindings(
        ledger,
        made.groups(plan, flags, ledger.entered),
        flags,
        {name: call for sheet in made.sheets for name, call in _newest(sheet).items()},
        {name: outside_record(each, made.outside[name], fitted) for name, each in outside.items()},
        made.scored if plan.study.target.against else {},
    )
    return findings, packing.files(asset.asset, detail, made.predictions)


def asset_job(
    common: Common, asset: AssetPlan, ledger: AssetLedger, packing: Packing
) -> Callable[[], tuple[AssetFindings, AssetFiles]]:
    """The work on one asset. It reads no file and holds no other asset, so it can be sent away."""
    until = _audited_until(common.plan, asset, ledger)
    alone = replace(asset, market=replace(asset.market), earlier=[])
    return partial(_asset_findings, common.for_one(asset.asset.name), alone, ledger, packing, until)


def prepare_for_assets() -> None:
    """Nothing, but a process that is sent this imports all that an asset's job needs."""
