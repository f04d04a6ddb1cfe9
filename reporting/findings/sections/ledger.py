"""The attempts that the ledger has seen on these test dates."""

from updown.reporting.findings import attempts
from updown.reporting.findings.parts import Paragraph, Part
from updown.reporting.findings.section import OneAsset, ReportSection, Universe


def _of_asset(subject: OneAsset) -> list[Part]:
    table = attempts.attempts_table(subject.detail)
    return [
        Paragraph(attempts.ledger_sentence(subject.run, subject.asset)),
        table,
    ]


def _of_universe(subject: Universe) -> list[Part]:
    return [Paragraph(f"{attempts.family_sentence(subject.run)} {attempts.LEDGER_LIMIT}")]


SECTION = ReportSection("ledger", "The ledger", "checks", _of_asset, _of_universe)
