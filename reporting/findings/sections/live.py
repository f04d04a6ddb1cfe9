"""The live record, and the newest calls."""

from dataclasses import replace

from updown.reporting.findings import updates
from updown.reporting.findings.parts import Paragraph, Part
from updown.reporting.findings.section import OneAsset, ReportSection


def _of_asset(subject: OneAsset) -> list[Part]:
    newest = replace(updates.newest_table(subject.asset), key="newest")
    return [Paragraph(updates.live_sentence(subject.asset)), newest]


SECTION = ReportSection(
    "live", "The live record", "history", _of_asset, place="appendix", about="fitted"
)
