"""The one comparison of two runs.

It serves the last report, the last approved run, an upgrade and the dashboard, so they all agree.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from updown.models.results import Verdict
from updown.study.compute.workers import SpareCores
from updown.study.format.changes import AssetChange, Comparison
from updown.study.format.run_json import Run, SavedAsset, Source
from updown.study.history.asset_comparison import RunPair, changed_information, changed_verdicts
from updown.study.plan.earlier_runs import History
from updown.study.plan.rereading import Rereader
from updown.study.settings.schema import Study
from updown.study.store.saved_run import SavedRun

STATEMENTS = {
    "timing_checked",
    "closes_checked",
    "payouts_checked",
    "same_time_checked",
    "revised",
    "claimed_accuracy",
    "up_means",
}


def paired_assets(before: SavedRun, after: SavedRun) -> dict[str, SavedAsset]:
    """The earlier run's entry for each asset that both have: by its name, or else by its data."""
    old, history = {asset.name: asset for asset in before.record.assets}, History("", [])
    pairs = {asset.name: old.pop(asset.name) for asset in after.record.assets if asset.name in old}
    for asset in after.record.assets:
        if old and asset.name not in pairs:
            directions = history.directions_in(after, asset)
            if same := history.by_content(before, directions, list(old.values())):
                pairs[asset.name] = old.pop(same.name)
    return pairs


def verdicts_of(asset: SavedAsset) -> dict[str, Verdict]:
    """Each caller's verdict on an asset."""
    return {name: card.verdict for name, card in asset.models.items()}


def _came_and_went(before: Run, after: Run, pairs: Mapping[str, SavedAsset]) -> list[AssetChange]:
    kept = {asset.name for asset in pairs.values()}
    changes = [
        AssetChange(asset.name, "left", before.as_of, verdicts_of(asset))
        for asset in before.assets
        if asset.name not in kept
    ]
    for name in (asset.name for asset in after.assets):
        if (old := pairs.get(name)) is None:
            changes.append(AssetChange(name, "joined"))
        elif old.name != name:
            changes.append(AssetChange(name, "renamed", before.as_of, verdicts_of(old), old.name))
    return changes


def _callers(run: Run) -> list[str]:
    return list(dict.fromkeys(name for asset in run.assets for name in asset.models))


def _differing(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    pairs = {key: (old.get(key, ""), new.get(key, "")) for key in {**old, **new}}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def _files(sources: Sequence[Source]) -> dict[str, str]:
    return {source.file: source.sha256 for source in sources if source.role != "logo"}


def _statements(study: Study) -> dict[str, str]:
    """The author's statements by key. Data files are renamed monthly, so theirs go together."""
    found: dict[str, set[str]] = {}
    entries = [("", entry) for entry in (*study.data, study.target)]
    for name, entry in [*entries, *((e.name or "", e) for e in (*study.series, *study.calls))]:
        for key, value in entry.model_dump(include=STATEMENTS, exclude_none=True).items():
            text = str(value).lower() if isinstance(value, bool) else str(value)
            found.setdefault(f"{name}.{key}".removeprefix("."), set()).add(text)
    for code in (*study.features.custom, *study.models.custom):
        if code.trained_until:
            found.setdefault("trained_until", set()).add(str(code.trained_until))
    return {key: "; ".join(sorted(texts)) for key, texts in found.items()}


def compare(
    before: SavedRun,
    after: SavedRun,
    *,
    asset: str | None = None,
    in_depth: bool = True,
    reader: Rereader | None = None,
    spare: SpareCores | None = None,
) -> Comparison:
    """What differs from one run to another, over all their assets or for one `asset` of `after`.

    Without `in_depth`, no asset's rows, blocks or calls are read. A `reader` that has already read
    the earlier run's files again saves doing so twice. Where none need be read again, `spare`
    cores take some of the assets.
    """
    old, new = before.record, after.record
    runs = RunPair(before, after, reader or Rereader(new.settings, new.format))
    pairs = paired_assets(before, after)
    jobs = {
        each.name: partial(runs.compare, pairs[each.name], each, in_depth)
        for each in new.assets
        if each.name in pairs and asset in (None, each.name)
    }
    if spare is None or runs.reader.is_read_otherwise(before):
        spare = SpareCores(0)
    compared = dict(zip(jobs, spare.results([*jobs.values()], most=len(jobs)), strict=True))
    renamed = {now: was for each in compared.values() for now, was in each.renamed.items()}
    changes, callers, earlier = _came_and_went(old, new, pairs), _callers(new), _callers(old)
    pooled = [run.pooled.models if run.pooled else {} for run in (old, new)]
    return Comparison(
        run=old.id,
        as_of=old.as_of,
        assets=changes,
        same_assets=all(change.change == "renamed" for change in changes),
        compared=compared,
        callers_joined=[name for name in callers if renamed.get(name, name) not in earlier],
        callers_left=[name for name in earlier if name not in (*callers, *renamed.values())],
        pooled_verdicts=changed_verdicts(pooled[0], pooled[1], renamed),
        pooled_information=changed_information(pooled[0], pooled[1], renamed),
        last_pooled_verdicts={name: card.verdict for name, card in pooled[0].items()},
        files=_differing(_files(old.sources), _files(new.sources)),
        statements=_differing(_statements(old.settings), _statements(new.settings)),
        versions=_differing(old.versions, new.versions),
    )
