"""The checks, the ledger of attempts and the rigour ladder."""

from collections import Counter
from collections.abc import Iterable

from updown.data.notes import counted
from updown.reporting.findings.flags import WORDS, check_sentence
from updown.reporting.findings.formats import percent
from updown.reporting.findings.sources import source_line
from updown.reporting.findings.table import (
    Caption,
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    date_cell,
    figures,
    percent_cell,
)
from updown.reporting.findings.vocabulary import CHECK_LABELS, short_name
from updown.study.store.record import AssetDetail, AssetSummary, Run

LEDGER_LIMIT = (
    "The ledger cannot know of work done in another folder, and its hash chain is no signature."
)
LADDER_WARNING = (
    "Figures marked invalid come from methods that are wrong on purpose. They show where an "
    "impressive accuracy can come from, and never reach a verdict."
)
_OPENINGS = {"test": "Test", "validation": "Validation only", "ladder": "Ladder"}


def checks_sentence(detail: AssetDetail) -> str:
    statuses = [check.status for check in detail.checks]
    return (
        f"Of {counted(len(statuses), 'check')}, {statuses.count('passed')} passed, "
        f"{statuses.count('flagged')} raised a flag and {statuses.count('not-applicable')} did "
        "not apply."
    )


def checks_table(detail: AssetDetail) -> ReportTable:
    rows = [
        [
            *map(
                Cell,
                (
                    WORDS[check.code].title,
                    CHECK_LABELS[check.status],
                    check_sentence(check),
                    WORDS[check.code].limit,
                ),
            )
        ]
        for check in detail.checks
    ]
    columns = [*map(ColumnHead, ("Check", "Result", "What it found", "What it cannot see"))]
    return ReportTable("Each check, with its limit", columns, rows)


def run_checks_table(details: Iterable[AssetDetail]) -> ReportTable:
    """For many assets: how many had each result."""
    outcomes: dict[tuple[str, str], Counter[str]] = {}
    for detail in details:
        for check in detail.checks:
            outcomes.setdefault((WORDS[check.code].title, WORDS[check.code].limit), Counter())[
                check.status
            ] += 1
    rows = [
        [Cell(title), *(count_cell(tally[status]) for status in CHECK_LABELS), Cell(limit)]
        for (title, limit), tally in outcomes.items()
    ]
    columns = [
        ColumnHead("Check"),
        *figures(*CHECK_LABELS.values()),
        ColumnHead("What it cannot see"),
    ]
    return ReportTable("Number of assets with each result", columns, rows)


def ledger_sentence(run: Run, asset: AssetSummary) -> str:
    tried = (
        "These are the only settings that the ledger has seen on these test dates."
        if asset.attempts <= 1
        else f"{asset.attempts} different settings have been scored on these test dates, so the "
        "test is no longer untouched."
    )
    return f"{tried} {family_sentence(run)}"


def family_sentence(run: Run) -> str:
    return f"The adjusted p allows for {counted(run.ledger.tests, 'test')} in all."


def attempts_table(detail: AssetDetail) -> ReportTable:
    rows = [
        [
            date_cell(attempt.opened.date()),
            Cell(attempt.study),
            Cell(_OPENINGS[attempt.kind]),
            date_cell(attempt.first),
            date_cell(attempt.last),
            Cell(
                "This report's settings"
                if attempt.is_current
                else "; ".join(attempt.differences) or "Other settings"
            ),
        ]
        for attempt in detail.attempts
    ]
    labels = ("Opened", "Study", "Kind", "Scored from", "Scored to", "How the settings differed")
    return ReportTable(
        "Attempts on these test dates", [*map(ColumnHead, labels)], rows, LEDGER_LIMIT
    )


def ladder_table(detail: AssetDetail) -> ReportTable:
    """One row for each of `detail.ladder`. Unlike every other table, it shows accuracy."""
    models = list(dict.fromkeys(model for rung in detail.ladder for model in rung.accuracy))
    rows = [
        [
            Cell(rung.title),
            Cell("Valid" if rung.valid else "INVALID"),
            Cell(rung.method),
            count_cell(rung.decisions),
            percent_cell(rung.baseline_accuracy),
            *(percent_cell(rung.accuracy.get(model)) for model in models),
        ]
        for rung in detail.ladder
    ]
    columns = [
        *map(ColumnHead, ("Way of scoring", "Standing", "Method")),
        *figures("Decisions", "Baseline", *map(short_name, models)),
    ]
    return ReportTable(
        "Accuracy (share of calls right) by way of scoring", columns, rows, LADDER_WARNING
    )


def ladder_caption(run: Run, asset: AssetSummary, detail: AssetDetail) -> Caption:
    valid, invalid = (
        max(
            (
                accuracy
                for rung in detail.ladder
                if rung.valid == is_valid
                for accuracy in rung.accuracy.values()
            ),
            default=None,
        )
        for is_valid in (True, False)
    )
    return Caption(
        f"Invalid methods claim up to {percent(invalid)} accuracy; valid ones reach "
        f"{percent(valid)}",
        "The best model's accuracy under each way of scoring the same data. None of these figures "
        "reaches a verdict.",
        source_line(run, asset),
    )
