"""Recomputing a run's error counts and verdicts from its saved calls."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import islice

import numpy as np
import pandas as pd

from updown.data.arrays import Bools, Days
from updown.data.errors import CheckFailed
from updown.models.checks.hindsight import codes_on
from updown.models.scoring.classification import confusion
from updown.models.scoring.contest import Entrants
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.pooling import judge_pooled
from updown.models.scoring.verdict import LAST_BAR_FLAG
from updown.study.format.csv_tables import calendar_columns, calendar_rows, csv_bytes
from updown.study.format.packed_decisions import unpack_decisions
from updown.study.format.run_json import AssetDetail, Run, SavedAsset
from updown.study.history.asset_comparison import tally
from updown.study.old_formats.old_rules import RULES, Rules
from updown.study.store.saved_run import (
    DECISIONS_FILE,
    SavedRun,
    parse_predictions,
    predictions_of_group,
)
from updown.study.verify import time_rules as tables
from updown.study.verify.equality import require_equal, require_same_lines
from updown.study.verify.outside_records import check_brier, check_callers


def _groups_of(record: Run) -> list[SavedAsset]:
    """Each asset once for its fitted models, and once for each outside caller."""
    return [group for asset in record.assets for group in asset.groups]


def _span(group: SavedAsset) -> int:
    return next((caller.overlap for caller in group.callers.values()), group.horizon)


def _blocks_by_asset(record: Run, calendar: pd.DataFrame) -> dict[str, pd.DataFrame]:
    fitted = [asset for asset in record.assets if asset.fitted_models]
    return tables.by_asset(calendar, fitted, "calendar.csv")


def _predicted(record: Run, files: Mapping[str, bytes]) -> list[Decisions]:
    """Each group's decisions as predictions.csv has them. A large PDF does not carry that file."""
    if "predictions.csv" not in files:
        return []
    table = parse_predictions(files["predictions.csv"], record.id, has_header=True)
    predictions = tables.by_asset(table, record.assets, "predictions.csv")
    blocks, found = _blocks_by_asset(record, tables.parse_calendar(files["calendar.csv"])), []
    assets = {asset.name: asset for asset in record.assets}
    for group in _groups_of(record):
        asset = assets[group.name]
        first, where = next(iter(group.models)), f"{asset.name}:"
        rows = predictions_of_group(predictions[asset.name], asset, first)
        if not group.callers:
            tables.check_predicted_dates(group, blocks[asset.name], rows)
        decisions = tables.decisions_in(group, rows)
        for model in decisions.models:
            errors = int(decisions.wrong(model).sum())
            require_equal(asset.models[model].errors, errors, f"{where} {model} errors")
        newest = rows[rows["date"] == rows["date"].max()]
        calls = dict(zip(newest["model"], newest["predicted"], strict=True))
        require_equal(group.newest.calls, calls, f"{where} newest calls")
        if group.callers:
            check_brier(asset, first, rows)
        found.append(decisions)
    return found


def _require_same_calls(asset: str, packed: Decisions, predicted: Decisions) -> None:
    pairs = {
        "dates": (packed.dates, predicted.dates),
        "outcomes": (packed.actual, predicted.actual),
    }
    for model, calls in predicted.calls.items():
        pairs[f"calls of {model}"] = (packed.calls[model], calls)
    for what, (one, other) in pairs.items():
        if not np.array_equal(one, other):
            raise CheckFailed(f"{asset}: predictions.csv and {DECISIONS_FILE} have other {what}.")


def saved_groups(record: Run, files: Mapping[str, bytes]) -> list[Entrants]:
    """The run's decisions, each with the flags and statements that its verdict was given."""
    predicted, stated = _predicted(record, files), _groups_of(record)
    if DECISIONS_FILE in files:
        groups = unpack_decisions(files[DECISIONS_FILE])
    else:
        groups = [Entrants(each.name, one) for each, one in zip(stated, predicted, strict=True)]
    found = [(group.asset, group.decisions.span, group.decisions.models) for group in groups]
    if found != [(each.name, _span(each), list(each.models)) for each in stated]:
        raise CheckFailed(f"{DECISIONS_FILE} and run.json disagree about the assets or models.")
    for group, decisions in zip(groups, predicted, strict=False):
        _require_same_calls(group.asset, group.decisions, decisions)
    return [
        replace(
            group,
            flags=codes_on(each.flags, next(iter(each.callers), None)),
            closes_checked=bool(each.closes_checked) and not each.times_may_differ,
        )
        for group, each in zip(groups, stated, strict=True)
    ]


def _check_totals(asset: SavedAsset, decisions: Decisions, tests: int, rules: Rules) -> None:
    baseline = rules.score(decisions, "baseline")
    test = {
        "first": decisions.dates[0].item(),
        "last": decisions.dates[-1].item(),
        "decisions": baseline.decisions,
        "ups": int(decisions.actual.sum()),
    }
    if decisions.moved is not None:
        test["flats"] = int((~decisions.moved).sum())
    found = {
        "test": test,
        "baseline": {key: getattr(baseline, key) for key in dict(asset.baseline)},
        "detectable_edge": rules.smallest_win(decisions, tests),
    }
    if asset.live.errors.keys() == decisions.calls.keys():
        found["live"] = tally(decisions, asset.live.after).model_dump()
    if asset.since:
        found["since"] = {"new": tally(decisions, asset.since.new.after).model_dump()}
    require_equal(asset.model_dump(), found, f"{asset.name}:")


def _check_pooled(record: Run, groups: Sequence[Entrants]) -> list[str]:
    if record.format == 1:
        return []
    tests = record.pooled.tests if record.pooled else 1
    saved_flags = record.pooled.flags if record.pooled else []
    doubts = [flag for flag in saved_flags if flag.code != LAST_BAR_FLAG]
    found = judge_pooled(groups, tests, [asset.calendar.block for asset in record.assets], doubts)
    if found is None or record.pooled is None:
        if found or record.pooled:
            raise CheckFailed("run.json and the saved calls disagree about a pooled verdict.")
        return []
    codes = [[flag.code for flag in each.flags] for each in (record.pooled, found)]
    require_equal(codes[0], codes[1], "Over all assets: the flags")
    found = replace(found, flags=record.pooled.flags)
    require_equal(asdict(record.pooled), asdict(found), "Over all assets:")
    return [f"The {len(found.models):,} verdicts over all assets follow from the same calls."]


def recount(record: Run, files: Mapping[str, bytes]) -> tuple[list[str], list[Decisions]]:
    """Check a run against the `files` that its PDF carries, under the rules of its format.

    Returns what was proved, and the decisions of each group of each asset.
    """
    rules, tests = RULES[record.format], record.ledger.tests
    calendar = tables.parse_calendar(files["calendar.csv"])
    blocks = _blocks_by_asset(record, calendar)
    for asset in record.assets:
        if asset.fitted_models:
            tables.check_blocks(asset, blocks[asset.name])
    groups = saved_groups(record, files)
    judged = zip(_groups_of(record), groups, rules.judge(groups, tests), strict=True)
    for asset, group, models in judged:
        if not asset.callers:
            tables.check_decision_dates(asset, blocks[asset.name], group.decisions.dates)
        _check_totals(asset, group.decisions, tests, rules)
        for model, summary in models.items():
            require_equal(asdict(asset.models[model]), asdict(summary), f"{asset.name}: {model}")
    verdicts = sum(len(asset.models) for asset in record.assets)
    proved = [
        *([f"All {len(calendar):,} blocks keep the split rules."] if blocks else []),
        f"All {verdicts:,} error counts, p-values and verdicts follow from the saved calls.",
        *check_callers(record, files, groups),
        *_check_pooled(record, groups),
    ]
    return proved, [group.decisions for group in groups]


def _parts_by_block(detail: AssetDetail, dates: Days) -> dict[str, Bools]:
    """Which decisions each block holds. An outside caller's blocks follow each other."""
    if detail.blocks:
        return {
            block.name: (dates >= np.datetime64(block.first)) & (dates <= np.datetime64(block.last))
            for block in detail.blocks
        }
    scores = detail.block_scores
    names = np.repeat([each.block for each in scores], [each.decisions for each in scores])
    if len(names) != len(dates):
        raise CheckFailed("A caller's blocks do not hold all of its decisions.")
    return {block.block: names == block.block for block in detail.block_scores}


def _check_detail(
    asset: SavedAsset, detail: AssetDetail, decisions: Decisions, rules: Rules
) -> None:
    parts = _parts_by_block(detail, decisions.dates).items()
    found = [rules.score_block(name, decisions.part(part)) for name, part in parts if part.any()]
    require_equal(len(detail.block_scores), len(found), f"{asset.name}: the number of blocks")
    for recorded, block_scores in zip(detail.block_scores, found, strict=True):
        require_equal(asdict(recorded), asdict(block_scores), f"{asset.name}: {recorded.block}")
    for model, calls in decisions.calls.items():
        matrix = confusion(calls, decisions.actual)
        require_equal(detail.models[model].confusion, matrix, f"{asset.name}: {model}")


def recount_details(run: SavedRun, all_decisions: list[Decisions]) -> str:
    """Check each asset's detail.json against its decisions, and say what that proved."""
    expected = csv_bytes([calendar_columns(run.record.format)])
    remaining, rules = iter(all_decisions), RULES[run.record.format]
    for asset in run.record.assets:
        detail = run.detail(asset)
        for decisions in islice(remaining, len(asset.groups)):
            _check_detail(asset, detail.group_of(decisions.models[0]), decisions, rules)
        expected += calendar_rows(asset.name, detail.blocks, run.record.format)
    require_same_lines(
        "calendar.csv", run.path("calendar.csv").read_bytes(), expected, "the detail"
    )
    return "Each block's errors and each confusion matrix follow from the saved calls."
