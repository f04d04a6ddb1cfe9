"""Where the data came from, and how to make the run again."""

from updown.reporting.findings.formats import listed
from updown.reporting.findings.table import Cell, ColumnHead, ReportTable, count_cell, date_cell
from updown.study.store.record import AssetSummary, Run, Source

NOT_STATED = "not stated"
VOUCHED = "The timing of ready-made inputs rests on the word of the study's author: see Sources."
_ROLES = {"data": "Data", "series": "Outside series", "model": "Model code", "logo": "Logo"}


def sources_of(run: Run, asset: AssetSummary | None = None) -> list[Source]:
    """The files behind one asset's figures, or behind the whole run's."""
    return [
        source
        for source in run.sources
        if source.role != "logo"
        and (asset is None or source.role != "data" or asset.name in source.assets)
    ]


def source_line(run: Run, asset: AssetSummary | None = None) -> str:
    """The line under a chart. A long origin is given in full only in the table of sources."""
    origins = [
        source.origin if source.origin and len(source.origin) <= 80 else source.file
        for source in sources_of(run, asset)
        if source.role != "model"
    ]
    return f"Source: {listed(list(dict.fromkeys(origins)), 2)}; updown calculations."


def sources_table(run: Run, asset: AssetSummary | None = None) -> ReportTable:
    rows = [
        [
            Cell(source.file),
            Cell(_ROLES[source.role]),
            Cell(source.origin or NOT_STATED),
            date_cell(source.first),
            date_cell(source.last),
            Cell("") if source.rows is None else count_cell(source.rows),
            Cell(source.sha256),
        ]
        for source in sources_of(run, asset)
    ]
    columns = [
        *map(ColumnHead, ("File", "Used as", "Stated origin", "First", "Last")),
        ColumnHead("Rows", True),
        ColumnHead("SHA-256"),
    ]
    note = "An origin is as the study's author stated it; updown cannot confirm it."
    return ReportTable("Input files", columns, rows, note)


def timing_statements(run: Run, asset: AssetSummary | None = None) -> list[str]:
    """What the study's author vouched for. A win on a ready-made table rests on it."""
    return [
        f"The study's author vouches for the timing of {source.file}: “{source.timing_checked}”"
        for source in sources_of(run, asset)
        if source.timing_checked
    ]


def versions_sentence(run: Run) -> str:
    return ", ".join(f"{name} {version}" for name, version in run.versions.items()) + "."
