"""A run's decisions, read back from the files that its PDF carries and held against each other."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from updown.data.arrays import days, floats
from updown.data.errors import CheckFailed
from updown.models.checks.hindsight import codes_on, spared_by
from updown.models.scoring.contest import CallerGroup, LiveCalls
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.fifths import Scored, fifths_of
from updown.models.scoring.scorecard import NewestCall, Scorecard
from updown.study.format.run_json import Run, SavedAsset, vouched_by
from updown.study.old_formats.rules import RULES
from updown.study.store.packed_decisions import unpack_decisions
from updown.study.store.saved_run import DECISIONS_FILE, calls_by
from updown.study.verify import time_rules
from updown.study.verify.equality import require_equal
from updown.study.verify.outside_records import check_brier


def _check_newest(asset: SavedAsset, card: Scorecard, predictions: pd.DataFrame) -> None:
    last = calls_by(predictions, asset, card).sort_values("date").iloc[-1]
    found = NewestCall(last["date"].date(), bool(last["predicted"]), bool(last["baseline"]))
    require_equal(card.newest, found, f"{asset.name}: the newest call of {card.caller}")


def _scored(asset: SavedAsset, rows: pd.DataFrame) -> dict[str, Scored]:
    own = {name: rows[rows["model"] == name] for name in asset.models}
    return {n: (days(r["date"]), floats(r["score"]), floats(r["actual"])) for n, r in own.items()}


def _predicted(
    record: Run, table: pd.DataFrame, blocks: Mapping[str, pd.DataFrame]
) -> list[Decisions]:
    """Each group's decisions as the table of predictions has them."""
    predictions, found = time_rules.by_asset(table, record.assets, "predictions.csv"), []
    for asset in record.assets:
        rows = predictions[asset.name]
        known = {*asset.models, *map(asset.baseline_name, asset.cards)}
        if strangers := set(rows["model"]) - known:
            raise CheckFailed(f"{asset.name}: run.json lacks {min(strangers)} of predictions.csv.")
        if asset.fitted:
            fitted = rows[rows["model"].isin(["baseline", *(card.caller for card in asset.fitted)])]
            time_rules.check_predicted_dates(asset, blocks[asset.name], fitted)
        for cards in asset.groups:
            found.append(time_rules.decisions_in(asset, cards, rows))
            for card in cards:
                errors = int(found[-1].wrong(card.caller).sum())
                require_equal(card.errors, errors, f"{asset.name}: {card.caller} errors")
                _check_newest(asset, card, rows)
                if card.is_outside:
                    check_brier(asset, card, rows)
    if record.pooled and record.settings.target.against:
        fifths = fifths_of(_scored(asset, predictions[asset.name]) for asset in record.assets)
        require_equal(sorted(record.pooled.fifths.items()), sorted(fifths.items()), "The fifths")
    return found


def _require_same_calls(record: Run, asset: str, packed: Decisions, predicted: Decisions) -> None:
    pairs = {
        "dates": (packed.dates, predicted.dates),
        "outcomes": (packed.actual, predicted.actual),
    }
    if packed.settled is not None and predicted.settled is not None:
        pairs["dates of outcomes"] = (packed.settled, predicted.settled)
    for name, calls in predicted.calls.items():
        pairs[f"calls of {name}"] = (packed.calls[name], calls)
        if RULES[record.format].judge.asks_more:
            pairs[f"leans of {name}"] = (packed.leans_of(name), predicted.leans_of(name))
    for what, (one, other) in pairs.items():
        if not np.array_equal(one, other):
            raise CheckFailed(f"{asset}: predictions.csv and {DECISIONS_FILE} have other {what}.")


def _as_judged(group: CallerGroup, asset: SavedAsset, card: Scorecard) -> CallerGroup:
    """The group with the flags and statements that its verdicts were given."""
    since_entered = LiveCalls(group.decisions.dates > np.datetime64(asset.entered), card.span)
    return replace(
        group,
        flags=codes_on(asset.flags, card.caller if card.is_outside else None),
        vouched=vouched_by(asset, asset.times_may_differ),
        spared=spared_by(asset.flags),
        is_outside=card.is_outside,
        live=group.live if card.is_outside else since_entered,
        claimed=card.claim.claimed if card.claim else None,
    )


def saved_groups(
    record: Run,
    files: Mapping[str, bytes],
    blocks: Mapping[str, pd.DataFrame],
    table: pd.DataFrame | None,
) -> list[CallerGroup]:
    """The run's groups of callers. A large PDF has no `table` of predictions, nor format 1 bits."""
    stated = [(asset, cards) for asset in record.assets for cards in asset.groups]
    predicted = [] if table is None else _predicted(record, table, blocks)
    if DECISIONS_FILE in files:
        groups = unpack_decisions(files[DECISIONS_FILE])
    else:
        groups = [CallerGroup(a.name, one) for (a, _), one in zip(stated, predicted, strict=True)]
    found = [(group.asset, group.decisions.span, group.decisions.callers) for group in groups]
    if found != [
        (
            asset.name,
            cards[0].span if cards[0].is_outside else asset.horizon,
            [c.caller for c in cards],
        )
        for asset, cards in stated
    ]:
        raise CheckFailed(f"{DECISIONS_FILE} and run.json disagree about the assets or models.")
    for group, decisions in zip(groups, predicted, strict=False):
        _require_same_calls(record, group.asset, group.decisions, decisions)
    pairs = zip(groups, stated, strict=True)
    return [_as_judged(group, asset, cards[0]) for group, (asset, cards) in pairs]
