"""The documented paths of `run.json` that only repeat what its scorecards hold.

They are written for the programs that read them. updown itself reads the scorecards.
"""

from collections.abc import Sequence
from datetime import date

from updown.models.scoring.scorecard import AccuracyClaim, Errors, Scorecard
from updown.study.format.changes import Tally
from updown.study.format.outside_record import OutsideRecord
from updown.study.format.saved import Saved


class TestPeriod(Saved):
    """The test rows whose label is known, and how many of them are up or flat."""

    first: date
    last: date
    decisions: int
    ups: int | None
    flats: int | None


class Newest(Saved):
    """Each caller's call on the newest date; 1 is up."""

    date: date
    calls: dict[str, int]


class LiveEntry(Saved):
    """`assets[].callers.NAME.live`."""

    test: TestPeriod
    baseline: Errors
    result: Scorecard


class CallerEntry(OutsideRecord):
    """`assets[].callers.NAME`: an outside caller's record, with its scorecard's dates."""

    test: TestPeriod
    baseline: Errors
    overlap: int
    detectable_edge: float | None
    newest: Newest | None
    claim: AccuracyClaim | None
    live: LiveEntry | None


def period_of(card: Scorecard) -> TestPeriod:
    """A scorecard's dates, and how their outcomes fell."""
    return TestPeriod(
        first=card.first, last=card.last, decisions=card.decisions, ups=card.ups, flats=card.flats
    )


def newest_of(cards: Sequence[Scorecard]) -> Newest | None:
    """The newest calls of callers who share their dates."""
    if cards[0].newest is None:
        return None
    calls = {card.caller: int(card.newest.up) for card in cards if card.newest}
    baseline = int(cards[0].newest.baseline_up)
    return Newest(date=cards[0].newest.date, calls={"baseline": baseline} | calls)


def live_tally(cards: Sequence[Scorecard], entered: date) -> Tally:
    """The live errors of callers who share their dates."""
    errors = {card.caller: card.live.errors if card.live else 0 for card in cards}
    live = cards[0].live
    decisions, baseline = (live.decisions, live.baseline.errors) if live else (0, 0)
    return Tally(after=entered, decisions=decisions, errors={"baseline": baseline} | errors)


def caller_entry(record: OutsideRecord, card: Scorecard) -> CallerEntry:
    """An outside caller's entry."""
    live = card.live
    return CallerEntry(
        **dict(record),
        test=period_of(card),
        baseline=card.baseline,
        overlap=card.span,
        detectable_edge=card.detectable_edge,
        newest=newest_of([card]),
        claim=card.claim,
        live=live and LiveEntry(test=period_of(live), baseline=live.baseline, result=live),
    )
