"""The verdicts and terms explained, and the papers that the method rests on."""

from updown.reporting.findings.parts import Facts, Paragraph, Part, Subheading
from updown.reporting.findings.section import ReportSection, Subject
from updown.reporting.findings.vocabulary import (
    CALLERS_GLOSSARY,
    GLOSSARY,
    REFERENCES,
    VERDICT_LABELS,
    VERDICT_MEANINGS,
)


def _parts(subject: Subject) -> list[Part]:
    verdicts = {VERDICT_LABELS[verdict]: text for verdict, text in VERDICT_MEANINGS.items()}
    is_fitted = any(asset.fitted for asset in subject.run.assets)
    return [
        Subheading("The verdicts"),
        Facts(verdicts),
        Subheading("The terms"),
        Facts(GLOSSARY if is_fitted else dict(sorted(CALLERS_GLOSSARY.items()))),
        Subheading("The method's references"),
        *(Paragraph(reference, "note") for reference in REFERENCES),
    ]


SECTION = ReportSection("glossary", "Glossary", None, _parts, _parts, "appendix")
