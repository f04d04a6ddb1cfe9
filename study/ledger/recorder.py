"""Entering a planned run or validation in the ledger: which attempts it repeats or follows."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial

import numpy as np

from updown.data.arrays import Days
from updown.models.results import Flag
from updown.models.scoring.scorecard import Scorecard
from updown.study.format.attempt_identity import AttemptIdentity, differences, has_same_columns
from updown.study.format.attempt_summary import AttemptSummary, Difference, Purpose
from updown.study.format.fingerprint import is_same_data
from updown.study.format.looks import AssetLook, Look, Ranges
from updown.study.ledger.attempts import (
    Attempt,
    attempts_in,
    family_size,
    is_pooled,
    on_test_dates,
    pooled_family_size,
    tries_on_test_dates,
)
from updown.study.ledger.chain import with_old_results
from updown.study.ledger.identifier import Identifier
from updown.study.ledger.lines import Line, next_time
from updown.study.ledger.other_attempts import (
    AssetLedger,
    counted_summaries,
    gap_flags,
    later_dates_flags,
    pooled_summaries,
    reuse_flags,
    try_summaries,
)
from updown.study.ledger.selection import selection_flags
from updown.study.old_formats.format_1_attempts import SavedInputs, identity_today, table_digest
from updown.study.old_formats.format_2_calls import as_read_today
from updown.study.old_formats.rules import RULES
from updown.study.plan.earlier_runs import Earlier
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.store.saved_run import SavedRun

# Enough days for twenty monthly rows, which is what it takes to recognise a market.
SETTLED_DAYS = 730


def _ranges(asset: AssetPlan, has_ladder: bool) -> Ranges:
    dates = asset.examples.dates[~np.isnan(asset.examples.label)]
    in_test = dates >= np.datetime64(asset.pin.test_start)
    in_validation = (dates >= np.datetime64(asset.pin.validation_start)) & ~in_test
    scored: dict[Purpose, Days] = {
        "validation": dates[in_validation],
        "test": asset.tested_dates,
        "ladder": dates if has_ladder and asset.fits else dates[:0],
    }
    return {name: (each[0].item(), each[-1].item()) for name, each in scored.items() if len(each)}


class Recorder:
    """Works out a plan's `look`, and what the ledger has to say about it. It writes nothing.

    The look is one that opens the test, until `close_test` is called. `lost` are the lines that
    the folder has copies of, and the ledger lacks. The looks `before` it are about to enter the
    ledger with it.
    """

    def __init__(
        self,
        plan: Plan,
        lines: Sequence[Line],
        runs: Sequence[SavedRun],
        lost: Sequence[Line] = (),
        before: Sequence[Look] = (),
    ) -> None:
        self._plan, self._lines, self._runs, self._lost = plan, lines, runs, lost
        self._looks = [*with_old_results(lines, runs), *before]
        self._compared: dict[tuple[int, str, int], list[Difference]] = {}
        identifier = Identifier(plan)
        self._identities = [identifier.identity(asset) for asset in plan.assets]
        look = Look(
            opened=before[0].opened if before else next_time([*lines, *lost]),
            study=plan.name,
            as_of=plan.as_of,
            assets=self._asset_looks(),
            series=self._identities[0].series,
        )
        self.look = look
        self.join([*before, look])

    def close_test(self, scores: Sequence[Scorecard]) -> None:
        """Make the look a validation's, which gave these `scores` on the assets."""
        self.join([self.look.as_validation(scores)])

    def join(self, looks: Sequence[Look]) -> None:
        """Count the tests anew. `looks` enter the ledger together, and this one is among them."""
        self._all = [*self._looks[: len(self._lines)], *looks]
        look = looks[len(self._looks) - len(self._lines)]
        self._attempts = attempts_in(self._all)
        sizes = {
            "tests": family_size(self._attempts, look),
            "pooled_tests": pooled_family_size(self._all) if is_pooled(look) else 0,
        }
        self.look = look.model_copy(update=sizes)

    @cached_property
    def assets(self) -> list[AssetLedger]:
        """What the ledger says about each of the plan's assets."""
        found, so_far = [], attempts_in([*self._looks, self.look])
        for number, own in enumerate(self.look.assets):
            compare = partial(self._differences, number)
            counted = counted_summaries(self._attempts, own, compare)
            flags = [
                *reuse_flags(counted),
                *later_dates_flags(so_far, self.look, own),
                *self.incomplete_flags,
            ]
            tries = try_summaries(self._attempts, own, compare)
            runs = {look.run for look, _ in self._attempts[own.attempt].looks.values() if look.run}
            found.append(AssetLedger(counted, tries, flags, runs))
        return found

    def pooled(self) -> list[AttemptSummary]:
        """The sets of assets that were pooled on these markets and dates, this one included."""
        return pooled_summaries(self._all, self._attempts, self.look)

    def pooled_flags(self) -> list[Flag]:
        """The ledger's doubts about a win over all assets."""
        return selection_flags(self._all, self._attempts, self.look)

    def shown_lines(self) -> set[int]:
        """The lines that the run's extract shows: where each attempt began, and met its test."""
        return {
            line
            for asset in self.look.assets
            for each, _ in on_test_dates(self._attempts, asset)
            for line in (min(each.looks), each.opening(*asset.ranges["test"]))
        }

    @cached_property
    def incomplete_flags(self) -> list[Flag]:
        """The flags for runs that the ledger has no line for, and for lines that it has lost."""
        keys, flags = {line.key for line in self._lines}, []
        if runs := [run.record.id for run in self._runs if run.record.ledger.hash not in keys]:
            flags.append(Flag("ledger-incomplete", figures={"runs": len(runs), "example": runs[0]}))
        if self._lost:
            flags.append(Flag("ledger-unmended", figures={"lines": len(self._lost)}))
        return flags + gap_flags(self._lines)

    def _take_repeated(self, others: dict[str, Attempt]) -> dict[int, Attempt]:
        """Take out of `others` the attempt that each asset repeats, by the asset's number."""
        repeated: dict[int, Attempt] = {}
        # Names go first, so that two files of the same data each keep their own attempt.
        for by_name in (True, False):
            for number, asset in enumerate(self._plan.assets):
                if number in repeated:
                    continue
                name = asset.asset.name
                among = [e for e in others.values() if (e.latest[1].asset == name) == by_name]
                found = self._on_same_market(number, among)
                if same := [each for each in found if not self._differences(number, each)]:
                    repeated[number] = others.pop(max(same, key=_precedence).id)
        return repeated

    def _asset_looks(self) -> list[AssetLook]:
        plan, others = self._plan, attempts_in(self._looks)
        repeated, looks = self._take_repeated(others), []
        for number, (asset, identity) in enumerate(zip(plan.assets, self._identities, strict=True)):
            among = [e for e in others.values() if not _were_compared(repeated.get(number), e)]
            found = self._on_same_market(number, among)
            new_id = f"{len(self._looks) + 1}.{number + 1}"
            looks.append(
                AssetLook(
                    asset=asset.asset.name,
                    attempt=repeated[number].id if number in repeated else new_id,
                    identity=identity.model_copy(update={"series": {}}),
                    directions=asset.directions,
                    models=list(identity.callers),
                    ranges=_ranges(asset, plan.study.checks.ladder),
                    same_data=[each.id for each in found if self._differences(number, each)],
                )
            )
        return looks

    def _on_same_market(self, number: int, among: Sequence[Attempt]) -> list[Attempt]:
        """By their ups and downs, by a table's columns, or by being this asset's own history."""
        asset, identity = self._plan.assets[number], self._identities[number]
        history = {(each.run.record.id, each.asset.name) for each in asset.earlier}

        def is_same_market(attempt: Attempt) -> bool:
            return (
                any((look.run, part.asset) in history for look, part in attempt.looks.values())
                or is_same_data(attempt.directions, asset.directions)
                or (
                    not identity.prices
                    and has_same_columns(self._identity_of(number, attempt), identity)
                )
            )

        return list(filter(is_same_market, among))

    def _differences(self, number: int, attempt: Attempt) -> list[Difference]:
        key = number, attempt.id, len(attempt.looks)
        if key not in self._compared:
            self._compared[key] = self._compare(number, attempt)
        return self._compared[key]

    def _compare(self, number: int, attempt: Attempt) -> list[Difference]:
        own, today = self._plan.assets[number], self._identities[number]
        old, (look, _) = self._identity_of(number, attempt), attempt.furthest
        runs = [each.run.record for each in own.earlier if each.run.record.id == look.run]
        if own.outside and runs and not RULES[runs[0].format].reads_calls_as_today:
            kept = [each.caller.name for each in own.outside.callers if each.former_name]
            old = as_read_today(old, today, kept)
        return differences(old, today)

    def _identity_of(self, number: int, attempt: Attempt) -> AttemptIdentity:
        """The identity that saw most of the attempt's data, to compare with one of the assets."""
        own = self._plan.assets[number]
        saved = partial(self._saved_inputs, attempt)
        digest = partial(table_digest, own.asset, own.examples, own.pin.test_start)
        look, part = attempt.furthest
        identity = identity_today(look, part, self._identities[number], saved, digest)
        for earlier in own.earlier:
            if (earlier.run.record.id, earlier.asset.name) == (look.run, part.asset):
                return earlier.relabelled(identity)
        return identity

    def _saved_inputs(self, attempt: Attempt) -> SavedInputs | None:
        names = {look.run: asset.asset for look, asset in attempt.looks.values()}
        for run in reversed(self._runs):
            name = names.get(run.record.id)
            if asset := run.record.asset_named(name):
                return Earlier(run, asset, self._plan.history.reader).inputs()
        return None


def _were_compared(own: Attempt | None, other: Attempt) -> bool:
    """Whether an earlier look has settled if two attempts are on one market.

    It has if both recorded their relatives, and had years of dates in common by then.
    """
    if own is None or own.old_look or other.old_look or not (own.ranges and other.ranges):
        return False
    spans = [*own.ranges.values()], [*other.ranges.values()]
    first = max(min(start for start, _ in each) for each in spans)
    last = min(max(end for _, end in each) for each in spans)
    return (last - first).days >= SETTLED_DAYS


def _precedence(attempt: Attempt) -> tuple[bool, int]:
    """Of equal attempts, a look repeats one that is already counted, and the one used last."""
    return "test" in attempt.ranges, max(attempt.looks)


def enter_together(
    recorders: Collection[Recorder], lines: Sequence[Line], tries: Collection[str] = ()
) -> None:
    """Give the looks one correction, with the `tries` and every try that counts for any of them."""
    looks = [each.look for each in recorders]
    if len(looks) > 1 or tries:
        attempts = attempts_in([*(line.look for line in lines), *looks])
        counted = set(tries).union(*(tries_on_test_dates(attempts, look) for look in looks))
        shared = {"together": len(looks), "also_counted": sorted(counted)}
        looks = [look.model_copy(update=shared) for look in looks]
        for recorder in recorders:
            recorder.join(looks)
