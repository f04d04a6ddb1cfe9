"""What has changed since the last report: verdicts, assets and the vendor's old values."""

from updown.reporting.findings import updates
from updown.reporting.findings.parts import Part, Remark
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.study.format.run_json import Run, SavedAsset


def _of_universe(subject: Universe | OneAsset) -> list[Part]:
    table = updates.universe_table(subject.run)
    return [table] if table.rows else []


def _of_asset(subject: OneAsset) -> list[Part]:
    parts = _of_universe(subject) if len(subject.run.assets) == 1 else []
    if subject.detail.restated_values:
        parts.append(updates.restated_table(subject.detail))
    return parts


def _for_page_one(run: Run, asset: SavedAsset | None) -> list[Remark]:
    if asset and len(run.assets) > 1:
        sentences = updates.since_sentences(asset)
    else:
        sentences = updates.run_since_sentences(run)
    brief = "Given in full after the contents."
    return [Remark("What has changed", " ".join(sentences), brief=brief)]


SECTION = ReportSection(
    "since-last-report",
    "Changes in the data since the last report",
    "history",
    _of_asset,
    _of_universe,
    "appendix",
    _for_page_one,
)
