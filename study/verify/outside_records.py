"""Recomputing what a run says of its outside callers' records, beyond their scorecards."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from updown.data.arrays import DAY, days
from updown.data.call_records import UP
from updown.data.errors import CheckFailed
from updown.models.callers.placing import LONG_WEEKEND, SCORED
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.head_to_head import head_to_head
from updown.models.scoring.probabilities import brier_of
from updown.models.scoring.scorecard import Scorecard
from updown.study.format.run_json import Run, SavedAsset
from updown.study.store.saved_run import CALLS_FILE, calls_by, parse_calls
from updown.study.verify.equality import require_equal
from updown.study.verify.time_rules import by_asset


def _check_against(asset: SavedAsset, own: Decisions, fitted: Decisions | None) -> None:
    (name,) = own.callers
    saved, against = asset.records[name].against, head_to_head(own, name, fitted)
    require_equal(list(saved), list(against), f"{asset.name}: {name} is compared with")
    for model, found in against.items():
        require_equal(asdict(saved[model]), asdict(found), f"{asset.name}: {name} against {model}")


def check_brier(asset: SavedAsset, card: Scorecard, predictions: pd.DataFrame) -> None:
    """An outside caller's Brier score, from its asset's rows of predictions.csv."""
    saved = asset.records[card.caller].brier
    if saved is None:
        return
    known = calls_by(predictions, asset, card).dropna(subset="actual")
    stated, usual, actual = (known[key].to_numpy() for key in ("score", "baseline_score", "actual"))
    found = brier_of(stated, usual, actual == 1, card.span)
    require_equal(asdict(saved), asdict(found), f"{asset.name}: {card.caller} Brier")


def _check_calendar(asset: SavedAsset, group: CallerGroup, calls: pd.DataFrame) -> None:
    """The time rules on one caller's rows of calls.csv, and that they are the calls scored."""
    own, (name,) = group.decisions, group.decisions.callers
    saved, rows = asset.records[name], calls[calls["caller"] == name]
    scored = rows[rows["status"] == SCORED].sort_values("start")
    is_live = (scored["live"] == 1).to_numpy()
    starts, on_time = days(scored["start"]), scored[is_live]
    # A call from another time zone may be dated a day after the market's own date.
    slack = (
        LONG_WEEKEND if asset.frequency == "monthly" else DAY * (scored["zone"] != "").to_numpy(int)
    )
    faults = {
        "has other dates than were scored": np.array_equal(starts, own.dates),
        "has other calls than were scored": np.array_equal(scored["call"] == UP, own.calls[name]),
        "has a call that is settled no later than it starts": (
            scored["settled"] > scored["start"]
        ).all(),
        "has a call that starts before it was made": saved.dated == "outcome"
        or (days(scored["date"]) <= starts + slack).all(),
        "has other live calls than were judged": np.array_equal(
            starts[is_live], own.dates[group.live.which] if group.live else starts[:0]
        ),
        "has a live call that came too late": (on_time["delivered"] < on_time["settled"]).all()
        and (on_time["prices_until"] <= on_time["start"]).all(),
        "has another number of dates": len(rows) == saved.counts.dates,
    }
    for fault, holds in faults.items():
        if not holds:
            raise CheckFailed(f"{asset.name}: in {CALLS_FILE}, {name} {fault}.")


def check_records(
    record: Run, files: Mapping[str, bytes], groups: Sequence[CallerGroup]
) -> list[str]:
    """Check each outside caller's comparisons and calendar. Says what that proved."""
    assets = {asset.name: asset for asset in record.assets if asset.records}
    if not assets:
        return []
    calendars = {}
    if CALLS_FILE in files:
        scored = files[CALLS_FILE][: record.unscored_bytes[0] or None]
        table = parse_calls(scored, record.id, has_header=True)
        calendars = by_asset(table, list(assets.values()), CALLS_FILE)
    fitted = {group.asset: group.decisions for group in groups if not group.is_outside}
    for group in (group for group in groups if group.is_outside):
        _check_against(assets[group.asset], group.decisions, fitted.get(group.asset))
        if calendars:
            _check_calendar(assets[group.asset], group, calendars[group.asset])
    return ["Each outside caller's claim and live record follow from the same calls."]
