"""What a reviewer has not yet seen: a new run against the study's last approved one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from updown.models.results import BlockDates
from updown.study.compute.versions import run_versions
from updown.study.format.changes import AssetSinceApproval, SinceApproval
from updown.study.format.looks import Review
from updown.study.format.run_json import Source
from updown.study.history.asset_comparison import DifferencesFrom, restatement
from updown.study.ledger.chain import Line
from updown.study.ledger.reviews import standing_reviews
from updown.study.plan.earlier_runs import Earlier
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.plan.rereading import as_of_beside
from updown.study.settings.schema import Study
from updown.study.store.saved_run import SavedRun
from updown.study.verify.integrity import is_whole

# What a reviewer checks about a block, apart from where it ends.
BLOCK_FACTS = (
    "role", "first", "train_first", "train_last", "train_rows", "last_label_known_on", "purged_rows"
)  # fmt: skip
STATEMENTS = {
    "timing_checked",
    "closes_checked",
    "same_time_checked",
    "revised",
    "claimed_accuracy",
    "up_means",
}


@dataclass(frozen=True)
class Approved:
    """A run, and the approval that stands on it."""

    run: SavedRun
    review: Review


def last_approved(
    plan: Plan, lines: Sequence[Line], runs: Sequence[SavedRun], *, is_older: bool = False
) -> Approved | None:
    """The study's newest whole, approved run up to the plan's date, or before it if `is_older`."""
    reviews = standing_reviews(lines)
    for run in reversed(runs):
        record = run.record
        review = reviews.get(record.ledger.hash)
        as_of = as_of_beside(record, plan.as_of)
        is_in_time = as_of < plan.as_of or (as_of == plan.as_of and not is_older)
        is_approved = review is not None and review.decision == "approved"
        if review and is_approved and record.study == plan.name and is_in_time and is_whole(run):
            return Approved(run, review)
    return None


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
    return {key: "; ".join(sorted(texts)) for key, texts in found.items()}


def _asset_since(
    plan: Plan,
    asset: AssetPlan,
    blocks: Sequence[BlockDates],
    earlier: Earlier,
    compare: DifferencesFrom,
) -> AssetSinceApproval:
    old = {block.name: block for block in earlier.run.detail(earlier.asset).blocks}
    new = {block.name: block for block in blocks}
    extended, altered = [], []
    for name, before in old.items():
        now = new.get(name)
        if now is None or any(getattr(before, key) != getattr(now, key) for key in BLOCK_FACTS):
            altered.append(name)
        elif now.last > before.last:
            extended.append(name)
        elif (now.last, now.rows) != (before.last, before.rows):
            altered.append(name)
    differences = compare(earlier)
    restated, _ = restatement(plan, asset, earlier, differences, calls=0)
    return AssetSinceApproval(
        name=asset.asset.name,
        differences=differences,
        new_blocks=[name for name in new if name not in old],
        extended_blocks=extended,
        altered_blocks=altered,
        new_rows=int((asset.asset.rows.index > earlier.rows.index[-1]).sum()),
        restated_rows=restated.rows if restated and restated.kind == "changed" else 0,
    )


def since_approval(
    plan: Plan,
    approved: Approved,
    blocks: Sequence[Sequence[BlockDates]],
    comparers: Sequence[DifferencesFrom],
) -> SinceApproval:
    """`blocks` and `comparers` follow the plan's assets."""
    record, assets, joined, kept = approved.run.record, [], [], set()
    for asset, own_blocks, compare in zip(plan.assets, blocks, comparers, strict=True):
        earlier = next((each for each in asset.earlier if each.run.record.id == record.id), None)
        if earlier is None:
            joined.append(asset.asset.name)
        else:
            kept.add(earlier.asset.name)
            assets.append(_asset_since(plan, asset, own_blocks, earlier, compare))
    return SinceApproval(
        run=record.id,
        as_of=record.as_of,
        by=approved.review.by,
        decided=approved.review.decided,
        assets=assets,
        joined=joined,
        left=[asset.name for asset in record.assets if asset.name not in kept],
        files=_differing(_files(record.sources), _files(plan.sources)),
        statements=_differing(_statements(record.settings), _statements(plan.study)),
        versions=_differing(record.versions, run_versions()),
    )
