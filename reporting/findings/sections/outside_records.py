"""An outside caller's record: how it was read and scored, its claim, and its live part."""

from updown.data.notes import counted
from updown.reporting.findings import caller_words as say
from updown.reporting.findings.formats import count, percent_range, signed_range
from updown.reporting.findings.parts import Facts, Part, Remark
from updown.reporting.findings.section import OneAsset, ReportSection, Universe
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    date_cell,
    edge_cell,
    figures,
    p_cell,
    percent_cell,
    words,
)
from updown.reporting.findings.verdicts import best_first, result_cell
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.run_json import CallerSummary, Run, SavedAsset

# Each record with the name of its row: the caller's, and in a universe the asset's too.
Records = dict[str, CallerSummary]
_CLAIMS_ON_PAGE_ONE = 2
_MOST_PRINTED_RECORDS = 60
_DATING = {
    "decision": "Each call counts as made after the close of its date, and is scored from there.",
    "outcome": "Each date is the day being called, so a call is scored up to that day's close.",
}
_BASELINE = (
    "On each date that was called, it calls the direction that had been more common until then. "
    "A win must also beat always calling up and always calling down, on the same dates."
)


def _dating(caller: CallerSummary) -> str:
    sentence, moved = _DATING[caller.dated], caller.counts.from_next_close
    if not moved:
        return sentence
    return f"{sentence} For {counted(moved, 'call')}, that is the next close after its date."


def _overlap(caller: CallerSummary) -> str:
    if caller.overlap == 1:
        return "The calls hardly overlap, if at all, so each counts as evidence of its own."
    return (
        f"About {caller.overlap} calls cover each move, so the record is worth about "
        f"{count(caller.test.decisions // caller.overlap)} independent ones."
    )


def _facts(subject: OneAsset, name: str) -> Facts:
    caller = subject.asset.callers[name]
    notes = [note.message for note in subject.detail.callers[name].notes]
    return Facts(
        {
            f"The file of {name}": " ".join(notes),
            "Its dates": _dating(caller),
            "Overlap": _overlap(caller),
            "The baseline": _BASELINE,
        }
    )


def _table(
    title: str, key: str, columns: list[ColumnHead], rows: list[list[Cell]], note: str
) -> list[Part]:
    columns = [*words("Record"), *columns]
    return [ReportTable(title, columns, rows, note, key, _MOST_PRINTED_RECORDS)] if rows else []


def _counts(records: Records) -> list[Part]:
    rows = []
    for name, caller in records.items():
        counts = caller.counts
        unscored = (counts.neutral, counts.empty, counts.awaited, counts.no_price, counts.replaced)
        numbers = map(count_cell, (counts.dates, caller.test.decisions, *unscored))
        rows.append(
            [Cell(name), date_cell(caller.test.first), date_cell(caller.test.last), *numbers]
        )
    columns = [
        *words("First scored", "Last scored"),
        *figures("Dates", "Scored", "Neutral", "Empty", "Awaited", "No price", "Replaced"),
    ]
    note = (
        "Neutral and empty are abstentions, and count neither for nor against a caller. A call is "
        "replaced if another follows it before the next close."
    )
    return _table("What became of each date", "record-counts", columns, rows, note)


def _claims(records: Records) -> list[Part]:
    rows = [
        [
            Cell(name),
            percent_cell(claim.claimed),
            percent_cell(claim.accuracy),
            Cell(percent_range(claim.interval)),
            percent_cell(claim.baseline_accuracy),
            Cell(say.CLAIM_FINDINGS[claim.finding]),
        ]
        for name, caller in records.items()
        if (claim := caller.claim)
    ]
    columns = [*figures("Claimed", "Right on", "Interval", "Baseline right on"), *words("Finding")]
    note = (
        "A claim above the interval is ruled out. It is supported if the whole interval is nearer "
        "to it than to the baseline or a coin. That takes the record as it was delivered."
    )
    return _table("The claim against the record", "claims", columns, rows, note)


def _live(records: Records) -> list[Part]:
    rows = [
        [
            Cell(name),
            count_cell(live.test.decisions),
            percent_cell(1 - live.result.error_rate),
            percent_cell(1 - live.baseline.error_rate),
            edge_cell(live.result.edge),
            Cell(signed_range(live.result.edge_interval)),
            p_cell(live.result.p_adjusted),
            result_cell(live.result),
        ]
        for name, caller in records.items()
        if (live := caller.live)
    ]
    columns = [
        *figures("Live calls", "Right on", "Baseline right on", "Edge", "Edge interval"),
        ColumnHead("Adjusted p", True, "Adjusted p"),
        *words("Verdict"),
    ]
    note = "These calls entered the ledger before their move began, so they need no vouching."
    return _table("The live record, judged alone", "live-records", columns, rows, note)


def _against_models(records: Records) -> list[Part]:
    rows = [
        [
            Cell(name),
            Cell(model_name(model)),
            count_cell(found.decisions),
            percent_cell(1 - found.caller_errors / found.decisions),
            percent_cell(1 - found.model_errors / found.decisions),
            edge_cell(found.gain),
            Cell(signed_range(found.gain_interval)),
        ]
        for name, caller in records.items()
        for model, found in caller.against.items()
    ]
    columns = [
        *words("Model"),
        *figures("Shared dates", "Caller right on", "Model right on", "Difference", "Interval"),
    ]
    note = "The difference is in points, and above zero favours the caller. It reaches no verdict."
    return _table("Against the fitted models", "against-models", columns, rows, note)


def _tables(records: Records) -> list[Part]:
    return [*_counts(records), *_claims(records), *_live(records), *_against_models(records)]


def _of_asset(subject: OneAsset) -> list[Part]:
    name = subject.caller
    return [_facts(subject, name), *_tables(subject.asset.callers)] if name else []


def _of_universe(subject: Universe) -> list[Part]:
    assets = subject.run.assets
    return _tables({f"{n} on {a.name}": each for a in assets for n, each in a.callers.items()})


def _remarks_on_asset(asset: SavedAsset) -> list[Remark]:
    names = say.leading_callers(asset, len(asset.callers))
    claims = [(name, claim) for name in names if (claim := asset.callers[name].claim)]
    remarks = [
        Remark(
            "The claim", say.claim_sentence(name, claim, asset.models[name].verdict == "suspect")
        )
        for name, claim in claims[:_CLAIMS_ON_PAGE_ONE]
    ]
    first, caller = names[0], asset.callers[names[0]]
    counts = say.counts_sentence(first, [caller])
    if caller.brier:
        counts += (
            f" Its probabilities have a Brier score of {caller.brier.score:.3f}, and the "
            f"baseline's {caller.brier.baseline:.3f}; lower is better."
        )
    remarks.append(Remark("The record", counts))
    lives = {name: live.result for name in names if (live := asset.callers[name].live)}
    shown = best_first(lives)[0] if lives else first
    remarks.append(Remark("The live record", say.live_sentence(shown, asset.callers[shown])))
    if asset.fitted_models:
        text = say.head_to_head_sentence(first, caller.against)
        remarks.append(Remark("Against the fitted models", text))
    return remarks


def _remarks_on_universe(run: Run) -> list[Remark]:
    records = [caller for asset in run.assets for caller in asset.callers.values()]
    names = list(dict.fromkeys(name for asset in run.assets for name in asset.callers))
    whose = names[0] if len(names) == 1 else counted(len(names), "caller")
    remarks = [Remark("The record", say.counts_sentence(whose, records))]
    if findings := [caller.claim.finding for caller in records if caller.claim]:
        text = (
            f"Of {counted(len(findings), 'record')} on single assets, "
            f"{count(findings.count('supported'))} support the claimed accuracy, "
            f"{count(findings.count('ruled-out'))} rule it out, and "
            f"{count(findings.count('cannot-tell'))} cannot tell."
        )
        remarks.insert(0, Remark("The claim", text))
    if lives := [caller.live.result.verdict for caller in records if caller.live]:
        text = (
            f"Of {counted(len(lives), 'live record')} on single assets, "
            f"{count(lives.count('beats-baseline'))} beat the baseline."
        )
        remarks.append(Remark("The live record", text))
    return remarks


def _for_page_one(run: Run, asset: SavedAsset | None) -> list[Remark]:
    if asset:
        return _remarks_on_asset(asset) if asset.callers else []
    return _remarks_on_universe(run) if any(each.callers for each in run.assets) else []


SECTION = ReportSection(
    "record", "The record of calls", "models", _of_asset, _of_universe, for_page_one=_for_page_one
)
