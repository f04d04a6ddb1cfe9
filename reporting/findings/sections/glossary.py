"""The verdicts and terms explained, and the papers that the method rests on."""

from updown.reporting.findings.parts import Facts, Paragraph, Part, Subheading
from updown.reporting.findings.section import ReportSection, Subject
from updown.reporting.findings.vocabulary import (
    GLOSSARY,
    REFERENCES,
    VERDICT_LABELS,
    VERDICT_MEANINGS,
)


def _parts(_subject: Subject) -> list[Part]:
    verdicts = {VERDICT_LABELS[verdict]: text for verdict, text in VERDICT_MEANINGS.items()}
    return [
        Subheading("The verdicts"),
        Facts(verdicts),
        Subheading("The terms"),
        Facts(GLOSSARY),
        Subheading("The method's references"),
        *(Paragraph(reference, "note") for reference in REFERENCES),
    ]


SECTION = ReportSection("glossary", "Glossary", None, _parts, _parts, "appendix")
