"""What the study's author adds in their own words."""

from updown.reporting.findings.parts import Facts, Paragraph, Part
from updown.reporting.findings.section import ReportSection, Subject


def _parts(subject: Subject) -> list[Part]:
    report = subject.run.settings.report
    stated = {"Owner": report.owner, "Intended use": report.intended_use}
    pairs = {heading: text for heading, text in stated.items() if text}
    parts: list[Part] = [Facts(pairs)] if pairs else []
    if report.commentary:
        parts.append(Paragraph(report.commentary, "quoted"))
    if not parts:
        return []
    return [Paragraph("Written by the study's author. It is not updown's finding.", "note"), *parts]


SECTION = ReportSection("commentary", "From the study's author", "overview", _parts, _parts)
