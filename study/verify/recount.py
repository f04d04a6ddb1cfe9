"""Making a run's scorecards again from its saved calls, under the rules of its format."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import date

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Days
from updown.data.errors import CheckFailed
from updown.models.scoring.classification import confusion
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.judge import Judge
from updown.models.scoring.pairs import pairs_of
from updown.models.scoring.verdict import CHALLENGE_FLAGS, challenge_flags
from updown.study.format.asset_detail import AssetDetail
from updown.study.format.changes import Tally
from updown.study.format.csv_tables import calendar_rows, csv_bytes
from updown.study.format.layout import live_tally
from updown.study.format.run_json import FORMAT, Run, SavedAsset
from updown.study.old_formats.rules import RULES
from updown.study.store.saved_run import RUN_FILE, SavedRun, parse_predictions
from updown.study.verify import time_rules
from updown.study.verify.equality import require_equal, require_same_lines
from updown.study.verify.outside_records import check_records
from updown.study.verify.saved_groups import saved_groups


def judge_of(record: Run) -> Judge:
    """The rules and the corrections that the run was judged by."""
    pool = record.pooled
    codes = [flag.code for flag in pool.flags] if pool else []
    doubts = [code for code in codes if code not in CHALLENGE_FLAGS.values()]
    sizes = [asset.calendar.block for asset in record.assets]
    return RULES[record.format].judge(record.ledger.tests, pool.tests if pool else 1, doubts, sizes)


def _tally(decisions: Decisions, after: date) -> Tally:
    later = decisions.part(decisions.dates > np.datetime64(after))
    errors = {name: int(later.wrong(name).sum()) for name in later.calls}
    return Tally(after=after, decisions=len(later.actual), errors=errors)


def _check_tallies(asset: SavedAsset, group: CallerGroup) -> None:
    tallies = asset.since.tallies if asset.since else []
    saved = [("since", each) for each in tallies if group.decisions.callers[0] in each.errors]
    if not group.is_outside:
        saved.append(("live", live_tally(asset.fitted, asset.entered)))
    for name, tally in saved:
        found = _tally(group.decisions, tally.after)
        require_equal(tally.model_dump(), found.model_dump(), f"{asset.name}: {name}")


def _check_scorecards(record: Run, groups: Sequence[CallerGroup]) -> None:
    judge, saved = judge_of(record), record.scorecards
    found = judge.scorecards(groups, has_pool=len(record.assets) > 1)
    if {scope: [*cards] for scope, cards in found.items()} != {s: [*c] for s, c in saved.items()}:
        raise CheckFailed("run.json and the saved calls disagree about a pooled verdict.")
    for scope, cards in found.items():
        for name, card in cards.items():
            figures = judge.saved_figures(saved[scope][name]), judge.saved_figures(card)
            require_equal(*figures, f"{scope or 'Over all assets'}: {name}")
    if judge.asks_more and (widest := record.scope(None)):
        pairs = [asdict(each) for each in pairs_of(widest.cards, groups)]
        require_equal([asdict(each) for each in record.pairs], pairs, "The pairs of callers")
    if record.pooled:
        flagged = [
            each.code for each in record.pooled.flags if each.code in CHALLENGE_FLAGS.values()
        ]
        raised = [flag.code for flag in challenge_flags(found[None].values())]
        require_equal(flagged, raised, "Over all assets: the flags of the challenges")


def recount(
    record: Run, files: Mapping[str, bytes], predictions: pd.DataFrame | None = None
) -> tuple[list[str], list[CallerGroup]]:
    """Check a run against the `files` that its PDF carries, and any `predictions` apart from them.

    Returns what was proved, and the run's groups of callers.
    """
    calendar = time_rules.parse_calendar(files["calendar.csv"])
    fitted = {asset.name: asset for asset in record.assets if asset.fitted}
    blocks = time_rules.by_asset(calendar, list(fitted.values()), "calendar.csv")
    for asset in fitted.values():
        time_rules.check_blocks(asset, blocks[asset.name])
    if "predictions.csv" in files:
        predictions = parse_predictions(files["predictions.csv"], record.id, has_header=True)
    groups = saved_groups(record, files, blocks, predictions)
    assets = {asset.name: asset for asset in record.assets}
    _check_scorecards(record, groups)
    for group in groups:
        asset = assets[group.asset]
        if not group.is_outside:
            time_rules.check_decision_dates(asset, blocks[asset.name], group.decisions.dates)
        _check_tallies(asset, group)
    if record.format == FORMAT:
        written = json.loads(files[RUN_FILE])
        require_equal(written, record.model_dump(mode="json"), f"{RUN_FILE}:")
    verdicts = sum(len(asset.models) for asset in record.assets)
    proved = [
        *([f"All {len(calendar):,} blocks keep the split rules."] if blocks else []),
        f"All {verdicts:,} error counts, p-values and verdicts follow from the saved calls.",
        *check_records(record, files, groups),
    ]
    if record.pooled:
        proved.append("Each verdict over all assets follows from the same calls.")
    return proved, groups


def _parts_by_block(detail: AssetDetail, group: CallerGroup, dates: Days) -> dict[str, Bools]:
    """Which decisions each block holds. An outside caller's blocks follow each other."""
    if not group.is_outside:
        return {
            block.name: (dates >= np.datetime64(block.first)) & (dates <= np.datetime64(block.last))
            for block in detail.blocks
        }
    scores = detail.about(group.decisions.callers[0]).block_scores
    names = np.repeat([each.block for each in scores], [each.decisions for each in scores])
    if len(names) != len(dates):
        raise CheckFailed("A caller's blocks do not hold all of its decisions.")
    return {block.block: names == block.block for block in scores}


def _check_detail(detail: AssetDetail, group: CallerGroup, judge: Judge) -> None:
    decisions, own = group.decisions, detail.about(group.decisions.callers[0])
    parts = _parts_by_block(detail, group, decisions.dates).items()
    found = [judge.block(name, decisions.part(part)) for name, part in parts if part.any()]
    require_equal(len(own.block_scores), len(found), f"{group.asset}: the number of blocks")
    for recorded, block_scores in zip(own.block_scores, found, strict=True):
        require_equal(asdict(recorded), asdict(block_scores), f"{group.asset}: {recorded.block}")
    for name, calls in decisions.calls.items():
        matrix = confusion(calls, decisions.actual)
        require_equal(own.models[name].confusion, matrix, f"{group.asset}: {name}")


def recount_details(run: SavedRun, groups: Sequence[CallerGroup]) -> str:
    """Check each asset's detail.json against its decisions, and say what that proved."""
    columns, judge = RULES[run.record.format].calendar_columns, judge_of(run.record)
    expected, remaining = csv_bytes([columns]), iter(groups)
    for asset in run.record.assets:
        detail = run.detail(asset)
        for _ in asset.groups:
            _check_detail(detail, next(remaining), judge)
        expected += calendar_rows(asset.name, detail.blocks, columns)
    saved = run.path("calendar.csv").read_bytes()
    require_same_lines("calendar.csv", saved, expected, "the detail")
    return "Each block's errors and each confusion matrix follow from the saved calls."
