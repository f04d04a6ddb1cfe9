"""What has changed since the last report: new decisions, assets and the vendor's old values."""

from updown.reporting.findings import change_tables, changes
from updown.reporting.findings.parts import Part, Remark
from updown.reporting.findings.section import OneAsset, ReportSection, Subject
from updown.study.format.run_json import Run, SavedAsset


def _parts(subject: Subject) -> list[Part]:
    run = subject.run
    if run.since_last_report is None:
        return []
    since = changes.narrowed(run.since_last_report, run, subject.asset)
    tables = [change_tables.new_decisions_table(run, since), change_tables.assets_table(run, since)]
    if isinstance(subject, OneAsset):
        tables.append(change_tables.restated_table(subject.detail))
    else:
        tables.append(change_tables.verdicts_table(since))
    return [table for table in tables if table.rows]


def _for_page_one(run: Run, asset: SavedAsset | None) -> list[Remark]:
    text = " ".join(changes.in_brief(run, asset))
    return [Remark("What has changed", text, brief="Given in full after the contents.")]


SECTION = ReportSection(
    "since-last-report",
    "Since the last report",
    "history",
    _parts,
    _parts,
    "appendix",
    _for_page_one,
)
