"""Checks that the study's author has vouched for what updown cannot prove."""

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
