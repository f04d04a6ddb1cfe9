"""On the dashboard, what a model knew on any date that the viewer picks."""

from datetime import date

from updown.reporting.findings.knowledge import knowledge_on
from updown.reporting.findings.parts import DatePicker, Facts, Paragraph, Part, Remark
from updown.reporting.findings.row_accounts import accounts_table
from updown.reporting.findings.section import OneAsset, ReportSection


def picked_date(subject: OneAsset) -> date | None:
    """The date that the viewer asked for, if it is one."""
    try:
        return date.fromisoformat(subject.picked.date) if subject.picked else None
    except ValueError:
        return None


def _of_asset(subject: OneAsset) -> list[Part]:
    asked = picked_date(subject)
    when = asked or subject.detail.blocks[-1].last
    known = knowledge_on(
        subject.run, subject.asset, subject.detail, subject.predictions, subject.model, when
    )
    parts: list[Part] = [
        DatePicker(when, known.earlier, known.later),
        Paragraph(known.sentence, "lead"),
    ]
    if subject.picked and subject.picked.date and not asked:
        text = (
            f"“{subject.picked.date[:40]}” is not written as 2024-01-31. Showing the newest call."
        )
        parts.insert(0, Remark("Not a date", text, is_serious=True))
    if known.facts:
        parts.append(Facts(known.facts))
    if known.block and (accounts := accounts_table(known.block)):
        parts.append(accounts)
    return parts


SECTION = ReportSection(
    "knowledge", "What did the model know?", "calendar", _of_asset, place=None, about_fits=True
)
