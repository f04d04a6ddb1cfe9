"""The assets that came and went between two reports of a study."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from updown.models.results import Pooled, Verdict
from updown.study.format.changes import AssetChange, StudyChanges
from updown.study.format.run_json import Run, SavedAsset
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.plan.rereading import as_of_beside
from updown.study.store.saved_run import SavedRun


def _verdicts(asset: SavedAsset) -> dict[str, Verdict]:
    return {name: model.verdict for name, model in asset.models.items()}


def _arrival(asset: AssetPlan, previous: Run, as_of: date) -> AssetChange | None:
    name = asset.asset.name
    known = [each for each in asset.earlier if each.run.record.as_of <= previous.as_of]
    if not known:
        return AssetChange(name, "joined")
    last = next((each for each in known if each.run.record.id == previous.id), known[0])
    reported, verdicts = last.run.record.as_of, _verdicts(last.asset)
    was = None if last.asset.name == name else last.asset.name
    if last.run.record.id != previous.id:
        is_new_today = reported == as_of
        return AssetChange(name, "joined" if is_new_today else "returned", reported, verdicts, was)
    return AssetChange(name, "renamed", reported, verdicts, was) if was else None


def _departures(plan: Plan, reports: Sequence[Run], older: Sequence[Run]) -> Iterator[AssetChange]:
    """The assets of `reports` that are gone, and the skipped ones that any `older` run had."""
    kept = {(each.run.record.id, each.asset.name) for a in plan.assets for each in a.earlier}
    skipped, named = {each.name for each in plan.skipped}, {a.asset.name for a in plan.assets}
    for record in (*reports, *older):
        file_of = {name: Path(s.file).stem for s in record.sources for name in s.assets}
        for asset in record.assets:
            is_skipped = bool({asset.name, file_of.get(asset.name)} & skipped)
            is_gone = (record.id, asset.name) not in kept and asset.name not in named
            if is_gone and (is_skipped or any(record is each for each in reports)):
                named.add(asset.name)
                verdicts = _verdicts(asset)
                yield AssetChange(
                    asset.name, "unreadable" if is_skipped else "left", record.as_of, verdicts
                )
        # An older run may have one of those assets under a former name.
        named.update(each.was for each in (record.since.assets if record.since else []) if each.was)


def study_changes(
    plan: Plan, runs: Sequence[SavedRun], pooled: Pooled | None
) -> StudyChanges | None:
    """Against the study's previous report, among a folder's `runs`, oldest first."""
    own = [run.record for run in reversed(runs) if run.record.study == plan.name]
    today = [record for record in own if as_of_beside(record, plan.as_of) == plan.as_of]
    before = [record for record in own if record.as_of < plan.as_of]
    if not (before or today):
        return None
    previous = before[0] if before else min(today, key=lambda record: record.created)
    arrivals = (_arrival(asset, previous, plan.as_of) for asset in plan.assets)
    old = previous.pooled.models if previous.pooled else {}
    return StudyChanges(
        run=previous.id,
        as_of=previous.as_of,
        assets=[*_departures(plan, [*today, previous], before), *filter(None, arrivals)],
        pooled_verdicts={
            name: (old[name].verdict, model.verdict)
            for name, model in (pooled.models if pooled else {}).items()
            if name in old and old[name].verdict != model.verdict
        },
        last_pooled_verdicts={name: model.verdict for name, model in old.items()},
    )
