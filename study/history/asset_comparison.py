"""One asset in two runs: its settings, verdicts, rows, blocks, chosen settings and calls."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from updown.data.arrays import Rows, days
from updown.models.results import BlockDates, Verdict
from updown.models.scoring.scorecard import Scorecard
from updown.study.format.asset_detail import AssetDetail
from updown.study.format.attempt_identity import differences, renamed_callers
from updown.study.format.changes import (
    AssetComparison,
    CallChanges,
    ChangedChoice,
    InformationChanges,
    RestatedValue,
    Tally,
)
from updown.study.format.run_json import SavedAsset
from updown.study.history.restatements import restatement, revisions
from updown.study.history.upgrades import dates_today, outside_changes, redated, upgrade_of
from updown.study.ledger.chain import own_look, share_a_ledger
from updown.study.old_formats.format_1_attempts import identity_today
from updown.study.plan.earlier_runs import Earlier
from updown.study.plan.rereading import Rereader
from updown.study.store.saved_run import SavedRun

# What a reviewer checks about a block, apart from where it ends.
BLOCK_FACTS = (
    "role", "first", "train_first", "train_last", "train_rows", "last_label_known_on", "purged_rows"
)  # fmt: skip


def changed_verdicts(
    before: Mapping[str, Scorecard], after: Mapping[str, Scorecard], renamed: Mapping[str, str]
) -> dict[str, tuple[Verdict, Verdict]]:
    """Each caller whose verdict changed, with (before, now). `renamed` gives earlier names."""
    pairs = {name: (before.get(renamed.get(name, name)), card) for name, card in after.items()}
    return {
        name: (old.verdict, new.verdict)
        for name, (old, new) in pairs.items()
        if old and old.verdict != new.verdict
    }


def changed_information(
    before: Mapping[str, Scorecard], after: Mapping[str, Scorecard], renamed: Mapping[str, str]
) -> InformationChanges:
    """The same for the second question, where both runs asked it."""
    was = {name: card.information.verdict for name, card in before.items() if card.information}
    now = {name: card.information.verdict for name, card in after.items() if card.information}
    pairs = {name: (was.get(renamed.get(name, name), new), new) for name, new in now.items()}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


class RunPair:
    """Two runs whose assets are being compared. What the assets share is read once."""

    def __init__(self, before: SavedRun, after: SavedRun, reader: Rereader) -> None:
        self.before, self.after, self.reader = before, after, reader
        self._looks = own_look(before), own_look(after)
        self._parts = [{each.asset: each for each in look.assets} for look in self._looks]
        self._is_one_ledger = share_a_ledger(before, after)

    @cached_property
    def _revised(self) -> list[RestatedValue]:
        return list(revisions(self.before, self.after, self.reader))

    def compare(self, old: SavedAsset, new: SavedAsset, in_depth: bool) -> AssetComparison:
        """Without `in_depth`, only the settings and the verdicts are compared."""
        earlier = Earlier(self.before, old, self.reader)
        there, here = self._parts[0][old.name], self._parts[1][new.name]
        now = identity_today(self._looks[1], here)
        like = now if here.identity.version > 1 else None
        then = earlier.relabelled(identity_today(self._looks[0], there, like, earlier.inputs))
        is_repeat = self._is_one_ledger and there.attempt == here.attempt
        differing, renamed = [] if is_repeat else differences(then, now), renamed_callers(then, now)
        found = AssetComparison(
            run=self.before.record.id,
            as_of=self.before.record.as_of,
            same_settings=not differing,
            differences=differing,
            verdicts=changed_verdicts(old.models, new.models, renamed),
            information=changed_information(old.models, new.models, renamed),
            renamed=renamed,
        )
        return self._in_depth(found, earlier, new) if in_depth else found

    def _in_depth(self, found: AssetComparison, old: Earlier, new: SavedAsset) -> AssetComparison:
        record, dates = self.after.record, dates_today(old)
        before = _redated_calls(old.run.predictions(old.asset), dates)
        after = self.after.predictions(new)
        calls = _call_changes(before, after, {n: found.renamed.get(n, n) for n in new.models})
        old_rows, rows = old.rows, self.after.rows(new)
        uses_volume = bool(record.settings.features.custom)
        restated, values = restatement(
            old_rows, rows, found.differences, self._revised, calls.changed, uses_volume
        )
        details = old.run.detail(old.asset), self.after.detail(new)
        more: dict[str, Any] = {
            "tallies": _tallies(old.asset, new, after, found.renamed, dates),
            "new_rows": int((rows.index > old_rows.index[-1]).sum()),
            "restated": restated,
            "restated_values": values,
            "chosen": _changed_choices(*details),
            "calls": calls,
        }
        if old.run.record.format < record.format:
            decided = pd.DatetimeIndex(after["date"].drop_duplicates().sort_values())
            more["upgrade"] = upgrade_of(old, decided, calls.changed)
            if new.records:
                sent = self.after.calls(new).replace({"caller": found.renamed})
                changes = outside_changes(old.run.calls(old.asset), sent, rows.index[-1])
                more["upgrade"] = replace(more["upgrade"], **changes)
        return found.model_copy(update=more | _block_changes(details[0].blocks, details[1].blocks))


def _redated_calls(calls: pd.DataFrame, dates: dict[pd.Timestamp, pd.Timestamp]) -> pd.DataFrame:
    """An earlier run's predictions under today's `dates`."""
    if not dates:
        return calls
    parts = (redated(own.set_index("date"), dates) for _, own in calls.groupby("model"))
    return pd.concat(parts).reset_index()


def _call_changes(before: pd.DataFrame, after: pd.DataFrame, names: dict[str, str]) -> CallChanges:
    """`names` maps each caller to its name in the earlier run."""
    callers = {name: number for number, name in enumerate(dict.fromkeys(names.values()))}

    def keys(calls: pd.DataFrame, known_as: Mapping[str, str]) -> Rows:
        """A number for each row's date and caller, or -1 if only one run has the caller."""
        codes, models = calls["model"].factorize()
        own = np.array([callers.get(known_as.get(str(name), ""), -1) for name in models.tolist()])[
            codes
        ]
        return np.where(own < 0, -1, days(calls["date"]).astype(int) % 10**6 * len(callers) + own)

    was, now = keys(before, {name: name for name in callers}), keys(after, names)
    shared, old, new = np.intersect1d(was, now, return_indices=True)
    old, new = old[shared >= 0], new[shared >= 0]
    calls, outcomes = (
        after[name].to_numpy()[new] - before[name].to_numpy()[old]
        for name in ("predicted", "actual")
    )
    changed = after.iloc[new[calls != 0]].sort_values("date") if calls.any() else None
    return CallChanges(
        shared=len(new),
        changed=np.count_nonzero(calls),
        first=None if changed is None else changed["date"].iloc[0].date(),
        blocks=[] if changed is None else list(dict.fromkeys(changed["block"])),
        outcomes=len(np.unique(after["date"].to_numpy()[new[np.abs(outcomes) > 0]])),
    )


def _tallies(
    old: SavedAsset,
    new: SavedAsset,
    predictions: pd.DataFrame,
    renamed: Mapping[str, str],
    dates: dict[pd.Timestamp, pd.Timestamp],
) -> list[Tally]:
    """Each caller's decisions after its last in the earlier run. A new record's are all new."""
    tallies, on, actual = [], predictions["date"].to_numpy(), predictions["actual"].to_numpy()
    for group in new.groups:
        first = group[0]
        before = old.models.get(renamed.get(first.caller, first.caller))
        before = before if first.is_outside else next(iter(old.fitted), None)
        last = pd.Timestamp(before.last if before else first.first - date.resolution)
        last, usual = dates.get(last, last), new.baseline_name(first)
        rows = np.flatnonzero((on > last.to_datetime64()) & ~np.isnan(actual))
        models = np.asarray(predictions["model"].array[rows])
        is_wrong = predictions["predicted"].to_numpy()[rows] != actual[rows]
        is_called = np.isin(on[rows], on[rows][models == first.caller])
        wrong = Counter(models[is_wrong & is_called])
        errors = {card.caller: int(wrong.get(card.caller, 0)) for card in group}
        tally = Tally(
            after=last.date(),
            decisions=int(np.sum(models == first.caller)),
            errors={"baseline": int(wrong.get(usual, 0))} | errors,
        )
        tallies.append(tally)
    return tallies


def _block_changes(before: Sequence[BlockDates], after: Sequence[BlockDates]) -> dict[str, Any]:
    old, new = ({block.name: block for block in blocks} for blocks in (before, after))
    extended, altered = [], []
    for name, was in old.items():
        now = new.get(name)
        if now is None or any(getattr(was, key) != getattr(now, key) for key in BLOCK_FACTS):
            altered.append(name)
        elif now.last > was.last:
            extended.append(name)
        elif (now.last, now.rows) != (was.last, was.rows):
            altered.append(name)
    added = [name for name in new if name not in old]
    return {"new_blocks": added, "extended_blocks": extended, "altered_blocks": altered}


def _changed_choices(before: AssetDetail, after: AssetDetail) -> list[ChangedChoice]:
    return [
        ChangedChoice(block=block, family=family, before=was, now=now)
        for family, detail in after.models.items()
        if family in before.models
        for block, now in detail.chosen.items()
        if (was := before.models[family].chosen.get(block, now)) != now
    ]
