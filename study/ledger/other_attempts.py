"""What the ledger says about one look: the attempts beside it, and the flags that they raise."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from updown.models.results import Flag
from updown.study.format.attempt_identity import AttemptIdentity, differences
from updown.study.format.attempt_summary import AttemptSummary, Difference, Purpose
from updown.study.format.looks import AssetLook, Look
from updown.study.ledger.attempts import (
    Attempt,
    is_pooled,
    on_same_data,
    on_test_dates,
    pooled_attempts,
)
from updown.study.ledger.lines import Line, gaps_in
from updown.study.ledger.reuse import have_one_question, pooled_relation, relation
from updown.study.old_formats.format_1_attempts import days_redated, identity_today

# Gives how an attempt differs from the look in question.
Compare = Callable[[Attempt], list[Difference]]


@dataclass(frozen=True)
class AssetLedger:
    """`attempts` scored the asset's test dates, and `tries` were validated on its market.

    Both are oldest first, and may hold the asset's own attempt. `runs` are the ids of the
    earlier runs of that attempt.
    """

    attempts: list[AttemptSummary]
    tries: list[AttemptSummary]
    flags: list[Flag]
    runs: set[str]

    @property
    def entered(self) -> date:
        """The day on which the asset's own attempt entered the ledger."""
        return next(attempt.opened for attempt in self.attempts if attempt.is_current).date()


def differences_between(
    there: tuple[Look, AssetLook], here: tuple[Look, AssetLook]
) -> list[Difference]:
    """How one asset's look differs from another's, from the ledger alone."""
    written = (look.identity_of(asset) for look, asset in (there, here))
    like = next((each for each in written if isinstance(each, AttemptIdentity)), None)
    return differences(identity_today(*there, like), identity_today(*here, like))


def summary_of(
    attempt: Attempt, purpose: Purpose, own: AssetLook, compare: Compare
) -> AttemptSummary:
    """An attempt as a run saves it, seen from the run's `own` look."""
    (opening, _), (look, asset) = attempt.first, attempt.furthest
    if look.run is None:  # it may be about to enter the ledger, and have no results yet
        saved = (each for each in reversed(attempt.looks.values()) if each[0].run)
        look, asset = next(saved, (look, asset))
    scores = [each.score for _, each in attempt.looks.values() if each.score]
    is_current = attempt.id == own.attempt
    return AttemptSummary(
        opened=opening.opened,
        study=opening.study,
        kind=purpose,
        first=attempt.ranges[purpose][0],
        last=attempt.ranges[purpose][1],
        is_current=is_current,
        differs_in=[] if is_current else compare(attempt),
        run=look.run,
        verdicts=asset.verdicts,
        score=scores[-1] if scores else None,
    )


def reuse_flags(attempts: Sequence[AttemptSummary]) -> list[Flag]:
    """`test-reused`, if any of the attempts on a test's dates is a retry of the run's own."""
    if not any(each.is_retry for each in attempts):
        return []
    tried = sum(each.relation != "apart" for each in attempts)
    return [Flag("test-reused", figures={"attempts": tried})]


def gap_flags(lines: Sequence[Line]) -> list[Flag]:
    """`ledger-gap`, if mending has recorded lines that it could not recover."""
    gaps = gaps_in(lines)
    return [Flag("ledger-gap", figures={"lines": len(gaps)})] if gaps else []


def furthest_beyond(attempts: Mapping[str, Attempt], look: Look, own: AssetLook) -> Attempt | None:
    """The attempt that tested furthest past this look's last test date, by choice its own.

    A shorter horizon also tests later dates, so another attempt needs a later as-of date too.
    One about other callers tells nothing of this look's later results.
    """
    if "test" not in own.ranges:
        return None
    last = own.ranges["test"][1]

    def is_beyond(attempt: Attempt) -> bool:
        later, asset = attempt.furthest
        if "test" not in asset.ranges or (attempt.id != own.attempt and later.as_of <= look.as_of):
            return False
        if (asset.ranges["test"][1] - last).days <= days_redated(asset, own):
            return False
        return have_one_question((later, asset), (look, own))

    beyond = filter(is_beyond, on_same_data(attempts, attempts[own.attempt]))
    return max(beyond, key=lambda a: (a.ranges["test"][1], a.id == own.attempt), default=None)


def later_dates_flags(attempts: Mapping[str, Attempt], look: Look, own: AssetLook) -> list[Flag]:
    """`later-dates-scored`, if an earlier run had already tested past this one's last date."""
    attempt = furthest_beyond(attempts, look, own)
    if attempt is None:
        return []
    later, asset = attempt.furthest
    figures = {
        "last": str(asset.ranges["test"][1]),
        "as_of": str(later.as_of),
        "run": later.run,
        "verdicts": asset.verdicts,
        "same_settings": attempt.id == own.attempt,
    }
    return [Flag("later-dates-scored", figures=figures)]


def counted_summaries(
    attempts: Mapping[str, Attempt], own: AssetLook, compare: Compare
) -> list[AttemptSummary]:
    """The attempts that scored an asset's test dates, oldest first."""
    return [
        replace(
            summary_of(attempt, purpose, own, compare),
            relation=relation(attempt, attempts[own.attempt], own.ranges["test"]),
        )
        for attempt, purpose in on_test_dates(attempts, own)
    ]


def try_summaries(
    attempts: Mapping[str, Attempt], own: AssetLook, compare: Compare
) -> list[AttemptSummary]:
    """The attempts that had a validation of their own on an asset's market, oldest first."""
    return [
        summary_of(attempt, "validation", own, compare)
        for attempt in on_same_data(attempts, attempts[own.attempt])
        if any(set(asset.ranges) == {"validation"} for _, asset in attempt.looks.values())
    ]


def _same_markets(
    attempts: Mapping[str, Attempt], there: Look, here: Look
) -> list[tuple[AssetLook, AssetLook]]:
    """The pairs of assets, one from each look, that are one market."""
    theirs = {asset.attempt: asset for asset in there.assets}
    pairs = []
    for asset in here.assets:
        ids = [asset.attempt, *sorted(attempts[asset.attempt].relatives)]
        if match := next((theirs[each] for each in ids if each in theirs), None):
            pairs.append((match, asset))
    return pairs


def _pooled_differences(
    there: Look, here: Look, pairs: Sequence[tuple[AssetLook, AssetLook]]
) -> list[Difference]:
    matched_there, matched_here = (
        {asset.asset for asset in side} for side in zip(*pairs, strict=True)
    )
    found = [
        *(Difference("asset", there=a.asset) for a in there.assets if a.asset not in matched_there),
        *(Difference("asset", here=a.asset) for a in here.assets if a.asset not in matched_here),
    ]
    for theirs, ours in [pair for pair in pairs if pair[0].attempt != pair[1].attempt][:1]:
        settings = differences_between((there, theirs), (here, ours))
        found += [each for each in settings if each.code != "assets"]
    return found


def _test_span(looks: Sequence[Look]) -> tuple[date, date]:
    ranges = [asset.ranges["test"] for look in looks for asset in look.assets]
    return min(first for first, _ in ranges), max(last for _, last in ranges)


def pooled_summaries(
    looks: Sequence[Look | None], attempts: Mapping[str, Attempt], own: Look
) -> list[AttemptSummary]:
    """The pooled attempts that share a market and test dates with a look, its own included."""
    if not is_pooled(own):
        return []
    own_set, (own_first, own_last) = {each.attempt for each in own.assets}, _test_span([own])
    summaries, sets = [], pooled_attempts(looks)
    opening = sets[frozenset(own_set)][0]
    for members, repeats in sets.items():
        (first, last), latest = _test_span(repeats), repeats[-1]
        pairs = _same_markets(attempts, latest, own)
        if pairs and first <= own_last and last >= own_first:
            met = _same_markets(attempts, repeats[0], opening)
            reported = next((each for each in reversed(repeats) if each.run), latest)
            summaries.append(
                AttemptSummary(
                    opened=repeats[0].opened,
                    study=repeats[0].study,
                    kind="test",
                    first=first,
                    last=last,
                    is_current=members == own_set,
                    relation=pooled_relation(repeats[0], opening, met),
                    differs_in=_pooled_differences(latest, own, pairs),
                    run=reported.run,
                    verdicts=reported.pooled_verdicts,
                )
            )
    return summaries
