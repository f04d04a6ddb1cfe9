"""Where the data came from, and how to check the run or make it again."""

from updown.reporting.findings.formats import day, listed
from updown.reporting.findings.parts import Paragraph, Part, Subheading
from updown.reporting.findings.section import ReportSection, Subject
from updown.reporting.findings.source_line import sources_of
from updown.reporting.findings.table import (
    Cell,
    ReportTable,
    count_cell,
    date_cell,
    figures,
    words,
)
from updown.study.format.run_json import Run, SavedAsset

_MOST_PRINTED = 50
_ROLES = {
    "data": "Data",
    "series": "Outside series",
    "benchmark": "Benchmark",
    "calls": "Outside calls",
    "model": "Model code",
    "features": "Feature code",
    "module": "Imported by own code",
    "opened": "Opened by own code",
}
_VERIFY = (
    "The PDF carries the run's calls and dates as attachments. Given the PDF alone, “updown "
    "verify” recomputes the verdicts from them and compares page 1, the errors and the split "
    "dates. That shows the paper is consistent; it proves nothing about the prices. Given the "
    "run's folder, this command makes every call again from its inputs:"
)


def files_table(run: Run, asset: SavedAsset | None) -> ReportTable:
    """The input files of one asset or, given None, of the whole run."""
    rows = [
        [
            Cell(source.file, aside=f"SHA-256 {source.sha256}"),
            Cell(_ROLES[source.role]),
            Cell(source.origin or "not stated"),
            date_cell(source.first),
            date_cell(source.last),
            Cell("") if source.rows is None else count_cell(source.rows),
        ]
        for source in sources_of(run, asset)
    ]
    columns = [*words("File", "Used as", "Stated origin", "First", "Last"), *figures("Rows")]
    note = "An origin is as the study's author stated it; updown cannot confirm it."
    if len(run.assets) > 1 or run.outside_records:
        note += " A date counts as a row for each asset and caller that has it."
    return ReportTable(
        "Input files", columns, rows, note, key="sources", printed_rows=_MOST_PRINTED
    )


def _parts(subject: Subject) -> list[Part]:
    run = subject.run
    versions = listed([f"{name} {version}" for name, version in run.versions.items()])
    made = (
        f"Run {run.id} was made on {day(run.created)} with {versions}. It is line "
        f"{run.ledger.line} of the ledger, with the hash {run.ledger.hash}."
    )
    return [
        files_table(run, subject.asset),
        Subheading("To check it yourself"),
        Paragraph(_VERIFY),
        Paragraph(run.command, "command"),
        Paragraph(made, "note"),
    ]


SECTION = ReportSection("sources", "Sources", "data", _parts, _parts, "appendix")
