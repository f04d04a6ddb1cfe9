"""The data that went in: its history, its repairs and its features."""

from updown.data.notes import counted
from updown.reporting.findings import formats
from updown.reporting.findings.formats import day
from updown.reporting.findings.sources import source_line
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    figures,
)
from updown.study.store.record import AssetDetail, AssetSummary, Run

NO_REPAIRS = "The data needed no repair."


def history_caption(run: Run, asset: AssetSummary) -> Caption:
    """For a chart of closes or, for a ready-made table, of the running count of ups less downs."""
    shown = "The closing price" if asset.kind == "prices" else "The running count of ups less downs"
    share = formats.percent(asset.test.ups / asset.test.decisions)
    return Caption(
        f"{share} of the test's outcomes were up",
        f"{shown}, with validation shaded from {day(asset.calendar.validation_start)} and the "
        f"test from {day(asset.calendar.test_start)}.",
        source_line(run, asset),
    )


def repairs_table(detail: AssetDetail) -> ReportTable:
    rows = [
        [
            Cell(note.message),
            count_cell(note.count) if note.count else Cell(""),
            Cell(", ".join(note.examples)),
        ]
        for note in detail.notes
    ]
    columns = [
        ColumnHead("What was found or done"),
        ColumnHead("Rows", True),
        ColumnHead("First cases"),
    ]
    return ReportTable("Repairs and observations", columns, rows)


def features_table(detail: AssetDetail) -> ReportTable:
    rows = [
        [
            Cell(feature.name),
            Cell(feature.definition),
            *(Cell(formats.quantity(value), value) for value in (feature.mean, feature.deviation)),
        ]
        for feature in detail.features
    ]
    columns = [
        ColumnHead("Feature", term="Feature"),
        ColumnHead("Definition"),
        *figures("Mean", "Standard deviation"),
    ]
    return ReportTable(
        "What the models were given", columns, rows, "From rows before the test only."
    )


def distributions_caption(run: Run, asset: AssetSummary, detail: AssetDetail) -> Caption:
    return Caption(
        f"The models saw {counted(len(detail.features), 'feature')}, spread like this before the "
        "test",
        "A histogram of each feature, from rows before the test only.",
        source_line(run, asset),
    )


def correlations_caption(run: Run, asset: AssetSummary, detail: AssetDetail) -> Caption:
    pairs = [
        (value, other.name, feature.name)
        for i, feature in enumerate(detail.features)
        for other, value in zip(detail.features[:i], feature.correlations, strict=False)
        if value is not None
    ]
    title = "There are no two varying features to compare"
    if pairs:
        value, first, second = max(pairs, key=lambda pair: abs(pair[0]))
        title = f"The most alike features are {first} and {second} ({formats.ratio(value)})"
    description = (
        "Correlation of each pair of features before the test. Near 1 or −1, two features say "
        "much the same thing."
    )
    return Caption(title, description, source_line(run, asset))
