"""The attempts that the ledger had seen on these test dates."""

from updown.data.notes import counted
from updown.reporting.findings import attempt_words as attempts
from updown.reporting.findings.parts import Paragraph, Part, Remark
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.study.format.run_json import Run, SavedAsset


def _of_asset(subject: OneAsset) -> list[Part]:
    found = subject.detail.attempts
    return [
        Paragraph(attempts.ledger_sentence(subject.run, found)),
        *attempts.attempt_tables("Attempts on these test dates", "attempts", found),
    ]


def _of_universe(subject: Universe) -> list[Part]:
    run = subject.run
    if run.pooled is None:
        return [Paragraph(f"{attempts.family_sentence(run)} {attempts.LEDGER_LIMIT}")]
    sentence = (
        f"{attempts.when_made(run)} the ledger held {counted(run.pooled.tests, 'test')} over sets "
        f"of assets and {counted(run.ledger.tests, 'test')} of single assets. Each verdict is "
        "corrected for those of its own kind."
    )
    title = "Sets of these assets that were judged together"
    return [Paragraph(sentence), *attempts.attempt_tables(title, "attempts", run.pooled_attempts)]


def _for_page_one(run: Run, asset: SavedAsset | None) -> list[Remark]:
    sets = run.pooled_attempts
    if asset or not any(each.is_retry for each in sets):
        return []
    tried = sum(each.relation != "apart" for each in sets)
    text = (
        f"{tried} different sets of assets or settings have been judged together on these test "
        "dates, and the verdict over all assets is corrected for each."
    )
    return [Remark("Other sets were tried", text, is_serious=True)]


SECTION = ReportSection(
    "ledger", "The ledger", "checks", _of_asset, _of_universe, "appendix", _for_page_one
)
