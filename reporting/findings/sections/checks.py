"""Each check, with what it found and what it cannot see."""

from collections import Counter

from updown.data.notes import counted
from updown.models.results import Check, Flag
from updown.reporting.findings.flags import WORDS, check_sentence, flag_sentence, words_of
from updown.reporting.findings.formats import listed
from updown.reporting.findings.parts import Part
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.reporting.findings.table import Cell, ReportTable, count_cell, figures, words
from updown.reporting.findings.vocabulary import CHECK_LABELS
from updown.reporting.findings.warnings import flag_title

_LIMIT = "What it cannot see"


def _limit(found: Flag | Check) -> str:
    return words_of(found).limit if found.code in WORDS else ""


def _status_cell(status: str) -> Cell:
    return Cell(CHECK_LABELS[status], shade=-0.6 if status == "flagged" else 0)


def _of_asset(subject: OneAsset) -> list[Part]:
    """Flags that no check raises, such as the reader's, are listed and counted too."""
    checks = subject.detail.checks
    checked = {check.code for check in checks if check.status == "flagged"}
    found: list[tuple[Flag | Check, str, str]] = [
        (flag, "flagged", flag_sentence(flag))
        for flag in subject.asset.flags
        if flag.code not in checked
    ]
    found += [(check, check.status, check_sentence(check)) for check in checks]
    rows = [
        [Cell(flag_title(each)), _status_cell(status), Cell(sentence), Cell(_limit(each))]
        for wanted in ("flagged", "passed")
        for each, status, sentence in found
        if status == wanted
    ]
    statuses = Counter(status for _, status, _ in found)
    flags = counted(statuses["flagged"], "flag") if statuses["flagged"] else "no flag"
    title = (
        f"{counted(statuses['passed'], 'check')} passed, and {flags} "
        f"{'are' if statuses['flagged'] > 1 else 'is'} open"
    )
    idle = [f"“{flag_title(each)}”" for each, status, _ in found if status == "not-applicable"]
    note = f"These did not apply: {listed(idle)}." if idle else ""
    columns = words("Check", "Result", "What it found", _LIMIT)
    return [ReportTable(title, columns, rows, note, key="checks")]


def _of_universe(subject: Universe) -> list[Part]:
    outcomes: dict[tuple[str, str], Counter[str]] = {}
    for asset, outline in zip(subject.run.assets, subject.outlines, strict=True):
        statuses: dict[tuple[str, str], str] = {
            (flag_title(c), _limit(c)): c.status for c in outline.checks
        }
        statuses |= {(flag_title(flag), _limit(flag)): "flagged" for flag in asset.flags}
        for key, status in statuses.items():
            outcomes.setdefault(key, Counter())[status] += 1
    rows = [
        [Cell(title), *(count_cell(tally[status]) for status in CHECK_LABELS), Cell(limit)]
        for (title, limit), tally in outcomes.items()
    ]
    columns = [*words("Check"), *figures(*CHECK_LABELS.values()), *words(_LIMIT)]
    return [ReportTable("The number of assets with each result", columns, rows, key="checks")]


SECTION = ReportSection("checks", "Checks and flags", "checks", _of_asset, _of_universe)
