"""Checks that the study's author has vouched for what updown cannot prove."""

from dataclasses import asdict

from updown.models.checks.evidence import Evidence
from updown.models.results import Check


def check_timing(evidence: Evidence) -> Check:
    """Ready-made columns need a statement that each was known on its row's date."""
    code, statement = "timing-unverified", evidence.statements.timing
    ready_made = [each for each in evidence.examples.columns if each.supplied and not each.series]
    if not ready_made:
        return Check(code, "not-applicable")
    if statement:
        return Check(code, "passed", {"statement": statement})
    return Check(code, "flagged", {"columns": len(ready_made)})


def check_training(evidence: Evidence) -> Check:
    """Data that own code opens needs a statement that it ends before the first scored date.

    A doubt about own models alone spares the other families, but not the ensembles over them.
    """
    code, start = "training-unverified", evidence.examples.dates[evidence.first_test_row].item()
    trained = [each for each in evidence.statements.trainings if each.opens or each.until]
    if not trained:
        return Check(code, "not-applicable")
    doubted = [each for each in trained if each.later or not each.until or each.until >= start]
    found = [
        asdict(each) | {"until": each.until and str(each.until)} for each in doubted or trained
    ]
    if not doubted:
        return Check(code, "passed", {"trainings": found})
    models = {each.model for each in doubted}
    families = evidence.evaluation.method.families if evidence.evaluation else ()
    spared = [] if None in models else [each.name for each in families if each.name not in models]
    return Check(code, "flagged", {"trainings": found, "start": str(start), "spared": spared})


def check_revisions(evidence: Evidence) -> Check:
    """An outside series needs vintages, or a statement that it is never revised."""
    code = "revised-series"
    if not evidence.series:
        return Check(code, "not-applicable")
    unvouched = [
        series.name
        for series in evidence.series
        if not (series.has_vintages or series.name in evidence.statements.never_revised)
    ]
    return Check(code, "flagged", {"series": unvouched}) if unvouched else Check(code, "passed")
