"""Checking and describing one asset's fitted models. It reads no file, so a cluster can do it."""

from dataclasses import dataclass, replace
from datetime import date

from updown.models.block_dates import block_dates
from updown.models.callers.shared_family import MadeCalls
from updown.models.checks.audit import audit_future
from updown.models.checks.evidence import Evidence
from updown.models.checks.input_checks import check_inputs
from updown.models.checks.split import check_split
from updown.models.evaluation import Evaluation
from updown.models.fitting import Runner
from updown.models.results import Check
from updown.models.scoring import description


@dataclass(frozen=True)
class ModelFindings:
    """The checks by kind, and the models' fields of `AssetDetail`."""

    safeguards: list[Check]
    inputs: list[Check]
    detail: dict[str, object]


def model_findings(
    evaluation: Evaluation,
    evidence: Evidence,
    audited_until: date | None,
    run_uncached: Runner,
) -> ModelFindings:
    """Raise CheckFailed if a safeguard fails."""
    asset, sheet = evidence.asset, evaluation.sheet
    safeguards = [
        check_split(evaluation.examples, evaluation.table.stretches, evaluation.calendar),
        audit_future(evaluation, asset, evidence.series, run_uncached, audited_until),
    ]
    blocks = description.block_scores(sheet)
    models = {name: description.model_detail(sheet, blocks, name) for name in sheet.calls}
    for family in evaluation.table.families:
        models[family] = description.with_choices(models[family], evaluation, family)
    for shared in (each for each in evaluation.callers if isinstance(each, MadeCalls)):
        chosen = shared.choices(evaluation.test_blocks)
        models[shared.name] = replace(models[shared.name], chosen=chosen)
    return ModelFindings(
        safeguards,
        inputs=check_inputs(evidence),
        detail={
            "blocks": block_dates(evaluation, asset),
            "block_scores": blocks,
            "models": models,
            "context": description.simple_rules(sheet),
            "overlap": description.overlap(evaluation),
            "features": description.feature_profiles(evaluation),
        },
    )
