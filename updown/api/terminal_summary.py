"""What the terminal and a notebook show of a run or a validation: sentences and tables."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from updown.data.notes import counted
from updown.models.results import Flag
from updown.models.scoring.scorecard import Scorecard, ranked
from updown.reporting.findings.answer import answer_for
from updown.reporting.findings.changes import FIRST_REPORT, in_brief
from updown.reporting.findings.flags import flag_message, words_of
from updown.reporting.findings.review import carried_remarks
from updown.reporting.findings.table import (
    Cell,
    ReportTable,
    count_cell,
    date_cell,
    edge_cell,
    figures,
    p_cell,
    percent_cell,
    words,
)
from updown.reporting.findings.validation import TEST_CLOSED, validation_parts
from updown.reporting.findings.verdicts import by_baseline, in_order, kind_of_entrant
from updown.reporting.findings.vocabulary import call_word
from updown.reporting.findings.warnings import by_kind, is_serious, total_sentence
from updown.study.format.run_json import Run, SavedAsset, Scope, Skipped
from updown.study.run.validation import Validation

Summary: TypeAlias = list[str | ReportTable]
ASSETS_NAMED = 5
_GROWING_FLAGS = ("small-sample", "ended-early")


def _each_case(cases: Mapping[str, Flag], names_assets: bool) -> list[str]:
    """One line for each wording of a flag."""
    holders: dict[tuple[str, str], list[str]] = {}
    for asset, flag in cases.items():
        holders.setdefault((flag.code, flag_message(flag)), []).append(asset)
    return [
        f"Flag {code} ({', '.join(assets)}): {message}"
        if names_assets
        else f"Flag {code}: {message}"
        for (code, message), assets in holders.items()
    ]


def cautions(flags: Mapping[str, Sequence[Flag]], skipped: Sequence[Skipped]) -> list[str]:
    """The flags of each asset, and the assets left out. Among many, a flag is said only once."""
    lines = []
    for cases in by_kind(flags):
        asset, first = next(iter(cases.items()))
        if len(flags) > 1 and (total := total_sentence(cases)):
            lines.append(f"Flag {first.code}: {total} {words_of(first).remedy}".strip())
        elif len(cases) > ASSETS_NAMED:
            some = f"on {len(cases)} assets, such as {asset}"
            lines.append(f"Flag {first.code} {some}: {flag_message(first)}")
        else:
            lines += _each_case(cases, names_assets=len(flags) > 1)
    return lines + [f"Not evaluated: {each.name}. {each.reason}" for each in skipped]


def gist(line: str) -> str:
    """A line of `cautions` without the figures that merely grow from month to month."""
    is_growing = any(line.startswith(f"Flag {code}") for code in _GROWING_FLAGS)
    return re.sub(r"[\d,]+", "", line) if is_growing else line


def _flags_of(record: Run) -> dict[str, list[Flag]]:
    pooled = {"all assets together": record.pooled.flags} if record.pooled else {}
    return pooled | {asset.name: asset.flags for asset in record.assets}


def run_cautions(record: Run) -> list[str]:
    """Any rejection that a run carries, its flags, and the assets that it left out."""
    carried = [f"{each.title}. {each.text}" for each in carried_remarks(record.rejection)]
    return carried + cautions(_flags_of(record), record.skipped)


def mild_cautions(record: Run) -> list[str]:
    """Those of a run's cautions that bear on no verdict."""
    flags = _flags_of(record).items()
    mild = {name: [each for each in own if not is_serious(record, each)] for name, own in flags}
    return cautions(mild, record.skipped)


def validation_cautions(record: Validation) -> list[str]:
    """A validation's flags, and the assets that it left out."""
    return cautions({asset.name: asset.flags for asset in record.assets}, record.skipped)


def _cells(card: Scorecard) -> dict[str, Cell]:
    newest = card.newest
    return {
        "Error": percent_cell(card.error_rate),
        "Edge": edge_cell(card.edge),
        "Adjusted p": p_cell(card.p_adjusted),
        "Verdict": Cell(card.verdict + (", if…" if card.standing == "conditional" else "")),
        "Information": Cell(card.information.verdict if card.information else ""),
        "Decisions": count_cell(card.decisions),
        "Baseline's error": percent_cell(card.baseline.error_rate),
        "From": date_cell(card.first),
        "To": date_cell(card.last),
        "Assets ahead": Cell(f"{card.assets_ahead:,} of {card.assets:,}", card.assets_ahead),
        "Newest call": Cell(f"{call_word(newest.up).lower()} on {newest.date}" if newest else ""),
    }


def _scope_table(scope: Scope, name: str) -> ReportTable:
    """Callers who do not share their dates each give their own, with their own baseline."""
    cards = in_order(scope.cards)
    first, rows = cards[0], {card.caller: _cells(card) for card in cards}
    heads = [*figures("Error", "Edge", "Adjusted p"), *words("Verdict")]
    heads += words("Information") if first.information else []
    if len(by_baseline(cards)) == 1:
        title = f"{counted(first.decisions, 'test decision')}, {first.first} to {first.last}"
        rows = {"baseline": {"Error": percent_cell(first.baseline.error_rate)}} | rows
    else:
        title = "each on its own dates"
        heads += [*figures("Decisions", "Baseline's error"), *words("From", "To")]
    heads += words("Newest call") if first.asset else figures("Assets ahead")
    return ReportTable(
        f"{name}: {title}",
        [*words(kind_of_entrant(cards).capitalize()), *heads],
        [[Cell(who), *(row.get(h.label, Cell("")) for h in heads)] for who, row in rows.items()],
    )


def _assets_table(assets: Sequence[SavedAsset]) -> ReportTable:
    rows = []
    for asset in assets:
        lead, counts = asset.leader, Counter(card.verdict for card in ranked(asset.cards))
        rows.append(
            [
                Cell(asset.name),
                Cell(lead.caller),
                count_cell(lead.decisions),
                percent_cell(lead.error_rate),
                percent_cell(lead.baseline.error_rate),
                Cell(", ".join(f"{count} {verdict}" for verdict, count in counts.items())),
            ]
        )
    heads = [*words("Asset", "Leader"), *figures("Decisions", "Error", "Baseline's error")]
    return ReportTable("Each asset alone", [*heads, *words("Verdicts")], rows)


def run_summary(record: Run) -> Summary:
    """A run's answer, its verdicts with the pooled ones first, and what has changed."""
    answer, (first, *others) = answer_for(record), record.assets
    summary: Summary = [f"{answer.sentence} {answer.detail}".strip()]
    summary += filter(None, [answer.further, *map(flag_message, record.caveats)])
    if record.pooled:
        summary.append(_scope_table(record.pooled, f"All {len(record.assets):,} assets together"))
    summary.append(_assets_table(record.assets) if others else _scope_table(first, first.name))
    if (changes := in_brief(record)) != [FIRST_REPORT]:
        summary.append(" ".join(changes))
    return summary


def validation_summary(record: Validation) -> Summary:
    """Each asset's scores on the validation dates, beside its earlier tries."""
    return [*(part for asset in record.assets for part in validation_parts(asset)), TEST_CLOSED]
