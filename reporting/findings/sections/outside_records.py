"""Outside callers' records: how each was read and scored, and whether it bears out its claim."""

from collections import Counter
from collections.abc import Sequence

from updown.data.notes import counted
from updown.models.scoring.head_to_head import HeadToHead
from updown.models.scoring.scorecard import AccuracyClaim, Scorecard, ranked
from updown.reporting.findings.formats import count, listed, percent, percent_range, signed_range
from updown.reporting.findings.parts import Facts, Part, Remark
from updown.reporting.findings.section import Group, OneAsset, ReportSection, Subject
from updown.reporting.findings.table import (
    Cell,
    ColumnHead,
    ReportTable,
    count_cell,
    edge_cell,
    figures,
    percent_cell,
    words,
)
from updown.reporting.findings.verdicts import whose
from updown.reporting.findings.vocabulary import model_name
from updown.study.format.outside_record import CallCounts, OutsideRecord
from updown.study.format.run_json import Run, SavedAsset

_CLAIMS_ON_PAGE_ONE, _TICKERS_NAMED = 2, 8
_MOST_PRINTED_RECORDS = 60
_DATING = {
    "decision": "A call with only a date is scored from the close of that date.",
    "before-close": "The study states that each call was made before the close of its date.",
    "after-close": "Each call was made after the close of its date, and is scored from the next.",
    "outcome": "Each date is the day being called, so a call is scored up to that day's close.",
}
_BASELINE = (
    "On each date that was called, the baseline calls the direction that had been more common. "
    "A win must also beat always calling up and always calling down, on the same dates."
)
_CLAIM_FINDINGS = {"supported": "Supported", "ruled-out": "Ruled out", "cannot-tell": "Cannot tell"}


def _records(run: Run, asset: SavedAsset | None) -> list[OutsideRecord]:
    """Those in view, with the leading callers' first."""
    scope = run.scope(asset)
    order = [card.caller for card in ranked(scope.cards)] if scope else []
    records = (each for each in run.outside_records if asset is None or each.asset == asset.name)
    return sorted(records, key=lambda e: ([*order, e.caller].index(e.caller), e.caller, e.asset))


def _summed(records: Sequence[OutsideRecord]) -> CallCounts:
    keys = CallCounts.model_fields
    return CallCounts(**{key: sum(getattr(e.counts, key) for e in records) for key in keys})


def _claimed(run: Run) -> list[Scorecard]:
    """A claim is about the whole record. An old run judged it only asset by asset."""
    pooled = [card for card in (run.pooled.cards if run.pooled else []) if card.claim]
    return ranked(pooled or [card for card in run.cards if card.claim])


def _standing(rows: int) -> str:
    return (
        f"A view holds until the next, for at most {counted(rows, 'row')}, and counts as one call "
        "on each date."
    )


def _facts(subject: Subject, group: Group) -> list[Part]:
    card = group.lead
    if not card.is_outside:
        return []
    own = [each for each in _records(subject.run, subject.asset) if each.caller == card.caller]
    dating = _DATING[own[0].dated]
    counts = _summed(own)
    if counts.timed and own[0].dated != "outcome":
        dating = "" if counts.timed == counts.scored else f"{dating} "
        dating += "A call with a time of day is scored from the first close that surely follows it."
    elif counts.from_next_close and own[0].dated != "after-close":
        dating += f" For {counted(counts.from_next_close, 'call')}, that is the next close."
    if own[0].stands:
        dating += f" {_standing(own[0].stands)}"
    overlap = "The calls hardly overlap, if at all, so each date counts as evidence of its own."
    if card.span > 1:
        overlap = (
            f"A call stays open for about {card.span} of the record's dates, so the record is "
            f"worth about {count(int(card.independent))} dates that do not overlap."
        )
    notes = subject.detail.callers[card.caller].notes if isinstance(subject, OneAsset) else []
    said = [*(note.message for note in notes), dating, overlap]
    return [Facts({f"The file of {card.caller}": " ".join(said)})]


def _table(
    title: str, key: str, columns: list[ColumnHead], rows: list[list[Cell]], note: str
) -> list[Part]:
    columns = [*words("Caller"), *columns]
    return [ReportTable(title, columns, rows, note, key, _MOST_PRINTED_RECORDS)] if rows else []


def _counts(records: Sequence[OutsideRecord]) -> list[Part]:
    by_caller: dict[str, list[OutsideRecord]] = {}
    for record in records:
        by_caller.setdefault(record.caller, []).append(record)
    rows = []
    for name, own in by_caller.items():
        counts = _summed(own)
        unscored = (counts.neutral, counts.empty, counts.awaited, counts.no_price, counts.replaced)
        rows.append([Cell(name), *map(count_cell, (counts.dates, counts.scored, *unscored))])
    columns = figures("Dated rows", "Scored", "Neutral", "Empty", "Awaited", "No price", "Replaced")
    note = (
        "Neutral and empty are abstentions, and count neither for nor against a caller. A call is "
        f"replaced if another follows it before the next close. {_BASELINE}"
    )
    return _table("What became of each date", "record-counts", columns, rows, note)


def _claims(cards: Sequence[Scorecard], asset: str | None) -> list[Part]:
    rows = [
        [
            Cell(whose(card, asset)),
            percent_cell(claim.claimed),
            percent_cell(claim.accuracy),
            Cell(percent_range(claim.interval)),
            percent_cell(claim.baseline_accuracy),
            Cell(_CLAIM_FINDINGS[claim.finding]),
        ]
        for card in cards
        if (claim := card.claim)
    ]
    columns = [*figures("Claimed", "Right on", "Interval", "Baseline right on"), *words("Finding")]
    note = (
        "A claim above the interval is ruled out. It is supported if the whole interval is nearer "
        "to it than to the baseline or a coin. That takes the record as it was delivered."
    )
    return _table("The claim against the record", "claims", columns, rows, note)


def _against_models(records: Sequence[OutsideRecord], is_universe: bool) -> list[Part]:
    rows = [
        [
            Cell(f"{record.caller} on {record.asset}" if is_universe else record.caller),
            Cell(model_name(model)),
            count_cell(found.decisions),
            percent_cell(1 - found.caller_errors / found.decisions),
            percent_cell(1 - found.model_errors / found.decisions),
            edge_cell(found.gain),
            Cell(signed_range(found.gain_interval)),
        ]
        for record in records
        for model, found in record.against.items()
    ]
    columns = [
        *words("Model"),
        *figures("Shared dates", "Caller right on", "Model right on", "Difference", "Interval"),
    ]
    note = "The difference is in points, and above zero favours the caller. It reaches no verdict."
    return _table("Against the fitted models", "against-models", columns, rows, note)


def _claims_in_view(run: Run, asset: SavedAsset | None) -> list[Scorecard]:
    if asset is None:
        return _claimed(run)
    return [c for c in _claimed(run) if c.caller in asset.models and c.asset in (None, asset.name)]


def _is_paired(run: Run, asset: SavedAsset | None) -> bool:
    """Whether the table of pairs covers this view. An old run has none."""
    return bool(run.pairs) and run.scope(asset) is run.scope(None)


def _parts(subject: Subject) -> list[Part]:
    run, asset = subject.run, subject.asset
    records, claims = _records(run, asset), _claims_in_view(run, asset)
    return [
        *_counts(records),
        *_claims(claims, asset.name if asset else None),
        *([] if _is_paired(run, asset) else _against_models(records, is_universe=asset is None)),
    ]


def _claim_sentence(name: str, claim: AccuracyClaim, is_in_doubt: bool) -> str:
    """Whether the record bears out the claimed accuracy, and what the baseline scored beside it."""
    claimed = f"the claim that {name} is right {100 * claim.claimed:.4g}% of the time"
    findings = {
        "supported": f"{'Taken at face value, the' if is_in_doubt else 'The'} record supports",
        "ruled-out": "The record rules out",
        "cannot-tell": "The record cannot tell: it neither supports nor rules out",
    }
    return (
        f"{findings[claim.finding]} {claimed}. It was right on {percent(claim.accuracy)}, and its "
        f"true rate plausibly lies from {percent_range(claim.interval)}. On the same dates the "
        f"baseline was right on {percent(claim.baseline_accuracy)}."
    )


def _head_to_head_sentence(name: str, against: dict[str, HeadToHead]) -> str:
    """The caller beside the fitted model that did best on the dates that they share."""
    if not against:
        return f"{name} shares no scored date with the fitted models."
    model, found = min(against.items(), key=lambda pair: pair[1].model_errors)
    low, high = found.gain_interval
    finding = "The difference is within what chance can explain."
    if low > 0 or high < 0:
        finding = f"{name if low > 0 else model_name(model)} was clearly ahead."
    best = ", the best fitted model there," if len(against) > 1 else ""
    return (
        f"On the {counted(found.decisions, 'date')} that they share, {name} was right on "
        f"{percent(1 - found.caller_errors / found.decisions)} and {model_name(model)}{best} on "
        f"{percent(1 - found.model_errors / found.decisions)}. {finding}"
    )


def _counts_sentence(records: Sequence[OutsideRecord]) -> str:
    """How many of the dates in some records were scored, and why the others were not."""
    names, counts = {record.caller for record in records}, _summed(records)
    who = names.pop() if len(names) == 1 else counted(len(names), "caller")
    abstained = counts.neutral + counts.empty
    reasons = {
        counted(abstained, "abstention"): abstained,
        f"{count(counts.awaited)} still awaiting an outcome": counts.awaited,
        f"{count(counts.no_price)} without prices": counts.no_price,
        f"{count(counts.replaced)} replaced before the next close": counts.replaced,
    }
    others = [phrase for phrase, number in reasons.items() if number]
    if not others:
        return f"All {counted(counts.scored, 'call')} of {who} were scored, with no abstention."
    return (
        f"Of the {counted(counts.dates, 'dated row')} from {who}, {count(counts.scored)} were "
        f"scored. That leaves {listed(others)}."
    )


def _beyond_the_prices(run: Run, asset: SavedAsset | None, records: Sequence[OutsideRecord]) -> str:
    """What became of the calls on stocks that stopped trading, and on tickers with no prices."""
    text = ""
    if settled := _summed(records).at_last_price:
        names = sorted({each.asset for each in records if each.counts.at_last_price})
        text += (
            f" The prices of {listed(names, _TICKERS_NAMED)} stop early, so the last price, with "
            f"any delisting return, settles {counted(settled, 'call')}."
        )
    unpriced = sum((Counter(source.unpriced) for source in run.sources), Counter[str]())
    if unpriced and (asset is None or len(run.assets) == 1):
        names = [name for name, _ in unpriced.most_common()]
        text += (
            f" Not counted here: {counted(unpriced.total(), 'call')} on "
            f"{counted(len(names), 'ticker')} with no prices, {listed(names, _TICKERS_NAMED)}."
        )
    return text


def _for_page_one(run: Run, asset: SavedAsset | None) -> list[Remark]:
    records = _records(run, asset)
    if not records:
        return []
    name = asset.name if asset else None
    remarks = [
        Remark(
            "The claim",
            _claim_sentence(whose(card, name), card.claim, card.verdict == "suspect"),
        )
        for card in _claims_in_view(run, asset)[:_CLAIMS_ON_PAGE_ONE]
        if card.claim
    ]
    first, text = records[0], _counts_sentence(records)
    if first.stands:
        text += f" {_standing(first.stands)}"
    text += _beyond_the_prices(run, asset, records)
    if asset and first.brier:
        text += (
            f" The probabilities of {first.caller} have a Brier score of {first.brier.score:.3f}, "
            f"and the baseline's {first.brier.baseline:.3f}; lower is better."
        )
    remarks.append(Remark("The record", text))
    if asset and asset.fitted and not _is_paired(run, asset):
        text = _head_to_head_sentence(first.caller, first.against)
        remarks.append(Remark("Against the fitted models", text))
    return remarks


SECTION = ReportSection(
    "record",
    "The record of calls",
    "models",
    _parts,
    _parts,
    for_page_one=_for_page_one,
    of_group=_facts,
)
