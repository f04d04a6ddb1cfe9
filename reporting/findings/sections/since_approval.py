"""What has changed since the last approved run, so that a reviewer checks only that."""

from dataclasses import replace

from updown.reporting.findings.change_tables import blocks_table
from updown.reporting.findings.changes import in_full, narrowed
from updown.reporting.findings.formats import day
from updown.reporting.findings.parts import Facts, Paragraph, Part
from updown.reporting.findings.section import ReportSection, Subject


def _parts(subject: Subject) -> list[Part]:
    since, asset = subject.run.since_approval, subject.asset
    if since is None:
        return []
    if asset and asset.name not in since.compared:
        return [Paragraph(f"The approved run as of {day(since.as_of)} did not have this asset.")]
    lead = (
        f"{since.by} approved the run as of {day(since.as_of)} on {day(since.decided.date())} "
        f"({since.run}). This is what a reviewer of that run has not seen."
    )
    parts: list[Part] = [Paragraph(lead), Facts(in_full(subject.run, since, asset))]
    blocks = replace(blocks_table(narrowed(since, subject.run, asset)), key="blocks-since-approval")
    return [*parts, blocks] if subject.picked and blocks.rows else parts


SECTION = ReportSection("since-approval", "Since the last approved run", "history", _parts, _parts)
