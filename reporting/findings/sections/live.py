"""What is new: the live record, the newest calls, and the changes since the last report."""

from dataclasses import replace

from updown.reporting.findings import updates
from updown.reporting.findings.parts import Paragraph, Part, Remark
from updown.reporting.findings.section import OneAsset, ReportSection
from updown.study.store.record import AssetSummary, Run


def _of_asset(subject: OneAsset) -> list[Part]:
    newest = replace(updates.newest_table(subject.asset), key="newest")
    return [Paragraph(updates.live_sentence(subject.asset)), newest]


def _for_page_one(run: Run, asset: AssetSummary | None) -> list[Remark]:
    sentences = updates.since_sentences(asset) if asset else updates.run_since_sentences(run)
    brief = "Given in full after the contents."
    return [Remark("What has changed", " ".join(sentences), brief=brief)]


SECTION = ReportSection("live", "The live record", "history", _of_asset, for_page_one=_for_page_one)
