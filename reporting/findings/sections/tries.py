"""The tries that were scored on the validation dates, with the test closed."""

from dataclasses import replace

from updown.data.notes import counted
from updown.reporting.findings.parts import Paragraph, Part
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.reporting.findings.validation import tries_table
from updown.reporting.findings.vocabulary import model_name

MOST_PRINTED = 30
_WHY = (
    "A try shows how some settings do before the test, and helps to choose among them. The "
    "adjusted p allows only for those that scored a test date."
)


def _of_asset(subject: OneAsset) -> list[Part]:
    tries = subject.detail.tries
    if not tries:
        return []
    settings = counted(len(tries), "set")
    return [
        Paragraph(f"The ledger holds validation scores for {settings} of settings. {_WHY}"),
        replace(tries_table(tries, model_name), printed_rows=MOST_PRINTED),
    ]


def _of_universe(subject: Universe) -> list[Part]:
    """The tries on the asset that has the most. Each asset's own report lists its own."""
    tries = {
        a.name: each.tries for a, each in zip(subject.run.assets, subject.outlines, strict=True)
    }
    name = max(tries, key=lambda each: len(tries[each]))
    if not tries[name]:
        return []
    assets = counted(sum(map(bool, tries.values())), "asset")
    table = replace(
        tries_table(tries[name], model_name), title=f"Tries on {name}", printed_rows=MOST_PRINTED
    )
    return [
        Paragraph(f"Settings were tried on {assets}, and on none more than {name}. {_WHY}"),
        table,
    ]


SECTION = ReportSection(
    "tries", "Tries on the validation dates", "checks", _of_asset, _of_universe, place="appendix"
)
