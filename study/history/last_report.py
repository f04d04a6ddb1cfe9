"""A new run against its study's last report, and the flags that old rows and calls then raise."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from updown.models.results import Flag
from updown.study.compute.workers import SpareCores
from updown.study.format.changes import AssetChange, AssetComparison, Comparison
from updown.study.history.asset_comparison import RunPair
from updown.study.history.comparison import compare, paired_assets, verdicts_of
from updown.study.old_formats.rules import as_of_beside
from updown.study.plan.earlier_runs import History
from updown.study.store.hashes import is_whole
from updown.study.store.saved_run import SavedRun


def _last_report(run: SavedRun, older: Sequence[SavedRun]) -> SavedRun | None:
    """Last month's run: one with these settings, if there is one."""
    for as_of in dict.fromkeys(each.record.as_of for each in older):
        whole = [each for each in older if each.record.as_of == as_of and is_whole(each)]
        alike = (each for each in whole if compare(each, run, in_depth=False).is_like_for_like)
        if whole:
            return whole[0] if len(whole) == 1 else next(alike, whole[0])
    return None


def _departures(run: SavedRun, other: SavedRun, only_skipped: bool) -> Iterator[AssetChange]:
    """The assets of the `other` run that this one lacks, or only those that it had to skip."""
    record, skipped = other.record, {each.name for each in run.record.skipped}
    if only_skipped and not skipped:
        return
    kept = {asset.name for asset in paired_assets(other, run).values()}
    file_of = {name: Path(source.file).stem for source in record.sources for name in source.assets}
    for asset in (asset for asset in record.assets if asset.name not in kept):
        if {asset.name, file_of.get(asset.name)} & skipped:
            yield AssetChange(asset.name, "unreadable", record.as_of, verdicts_of(asset))
        elif not only_skipped:
            yield AssetChange(asset.name, "left", record.as_of, verdicts_of(asset))


def _with_other_reports(
    found: Comparison, run: SavedRun, reports: Sequence[SavedRun], older: Sequence[SavedRun]
) -> Comparison:
    """Adds the assets that are gone from any of the `reports`, or that an `older` run had.

    An asset that cannot be evaluated is named month after month.
    """
    gone: dict[str, AssetChange] = {}
    former_names: set[str | None] = set()
    for other in (*reports, *older):
        for change in _departures(run, other, only_skipped=all(other is not r for r in reports)):
            if change.name not in former_names:
                gone.setdefault(change.name, change)
        former_names.update(
            e.was for e in (other.record.since.assets if other.record.since else [])
        )
    arrivals = [change for change in found.assets if change.change != "left"]
    return found.model_copy(update={"assets": [*gone.values(), *arrivals]})


def _with_returns(
    found: Comparison, run: SavedRun, older: Sequence[SavedRun], history: History
) -> Comparison:
    """An asset that was away is compared with the last report that had it."""
    changes, compared = {each.name: each for each in found.assets}, dict(found.compared)
    for other in older:
        away = [asset for asset in run.record.assets if asset.name not in compared]
        pairs = paired_assets(other, run) if away else {}
        returned = [asset for asset in away if asset.name in pairs]
        if not (returned and is_whole(other)):
            continue
        runs = RunPair(other, run, history.reader)
        for asset in returned:
            old = pairs[asset.name]
            compared[asset.name] = runs.compare(old, asset, in_depth=True)
            was = None if old.name == asset.name else old.name
            change = AssetChange(asset.name, "returned", other.record.as_of, verdicts_of(old), was)
            changes[asset.name] = change
    return found.model_copy(update={"assets": list(changes.values()), "compared": compared})


def since_last_report(
    run: SavedRun, history: History, spare: SpareCores | None = None
) -> tuple[Comparison | None, dict[str, AssetComparison]]:
    """The comparison with the last report, and for each asset the one that its flags come from.

    Running again to add a comment must not make the month's changes vanish, so a run as of the
    same date stands in only when the study has no earlier one. But rows that are newer than last
    month's report can be restated too, and only today's first run shows that.
    """
    as_of = run.record.as_of
    today = [each for each in history.runs if as_of_beside(each.record, as_of) == as_of]
    older = [each for each in history.runs if each.record.as_of < as_of]
    first_today = next(filter(is_whole, sorted(today, key=lambda e: e.record.created)), None)
    last = _last_report(run, older) or first_today
    if last is None:
        return None, {}
    with_run = partial(compare, after=run, reader=history.reader, spare=spare)
    found = _with_returns(with_run(last), run, older, history)
    flagged = dict(found.compared)
    if first_today and first_today is not last:
        for name, again in with_run(first_today).compared.items():
            if again.restated and not (name in flagged and flagged[name].restated):
                flagged[name] = again
    return _with_other_reports(found, run, [*today, last], older), flagged


def change_flags(since: AssetComparison) -> list[Flag]:
    """The flag for old rows or calls that differ, if any do."""
    restated, calls = since.restated, since.calls.changed if since.calls else 0
    figures = {
        "calls": calls,
        "same_settings": since.same_settings,
        "upgraded": bool(since.upgrade),
    }
    if restated and restated.kind == "changed":
        dates = [str(day) for day in restated.dates]
        return [Flag("restated-history", figures=figures | {"rows": restated.rows, "dates": dates})]
    if restated:
        return [Flag("readjusted-history", figures=figures)]
    if calls and since.same_settings and not since.upgrade:
        return [Flag("calls-changed", figures=figures)]
    return []
