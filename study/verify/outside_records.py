"""Recomputing what a run says about its outside callers, beyond their verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from updown.data.arrays import days
from updown.data.call_records import UP
from updown.data.errors import CheckFailed
from updown.models.callers.contesting import judge_live
from updown.models.callers.placing import LONG_WEEKEND, SCORED
from updown.models.checks.hindsight import codes_on_live
from updown.models.scoring import probabilities as figures
from updown.models.scoring.contest import Entrants
from updown.models.scoring.decisions import Decisions
from updown.study.format.packed_decisions import unpack_decisions
from updown.study.format.run_json import Run, SavedAsset
from updown.study.run.caller_findings import live_record
from updown.study.store.saved_run import CALLS_FILE, DECISIONS_FILE, parse_calls
from updown.study.verify import time_rules as tables
from updown.study.verify.equality import require_equal

# By asset and caller.
Records = Mapping[tuple[str, str], Entrants]


def _by_caller(groups: Sequence[Entrants]) -> dict[tuple[str, str], Entrants]:
    return {(group.asset, group.decisions.models[0]): group for group in groups}


def _require(is_so: bool, asset: SavedAsset, name: str, fault: str) -> None:
    if not is_so:
        raise CheckFailed(f"{asset.name}: {name} {fault}.")


def _is_part_of(part: Decisions, whole: Decisions) -> bool:
    shared = whole.part(np.isin(whole.dates, part.dates))
    pairs = [(part.dates, shared.dates), (part.actual, shared.actual)]
    pairs += [(part.calls[name], calls) for name, calls in shared.calls.items()]
    return all(np.array_equal(one, other) for one, other in pairs)


def _check_live(record: Run, whole: Records, live: Records) -> None:
    assets = {asset.name: asset for asset in record.assets}
    stated = [(a.name, name) for a in record.assets for name, c in a.callers.items() if c.live]
    if stated != list(live):
        raise CheckFailed(f"{DECISIONS_FILE} and run.json disagree about the live records.")
    groups = [
        replace(
            group,
            flags=codes_on_live(assets[asset].flags),
            closes_checked=whole[asset, name].closes_checked,
        )
        for (asset, name), group in live.items()
    ]
    for (asset, name), verdict in judge_live(groups, record.ledger.tests).items():
        part, saved = live[asset, name].decisions, assets[asset].callers[name].model_dump()
        is_part = _is_part_of(part, whole[asset, name].decisions)
        _require(is_part, assets[asset], name, "has live calls that are not in its record")
        require_equal(
            saved["live"], live_record(part, verdict).model_dump(), f"{asset}: {name} live"
        )


def _check_figures(asset: SavedAsset, name: str, own: Decisions, fitted: Decisions | None) -> None:
    saved, where = asset.callers[name], f"{asset.name}: {name}"
    if saved.claim:
        claim = figures.claim_of(own, name, saved.claim.claimed)
        require_equal(asdict(saved.claim), asdict(claim), f"{where} claim")
    against = figures.head_to_head(own, name, fitted)
    require_equal(list(saved.against), list(against), f"{where} is compared with")
    for model, found in against.items():
        require_equal(asdict(saved.against[model]), asdict(found), f"{where} against {model}")


def check_brier(asset: SavedAsset, name: str, predictions: pd.DataFrame) -> None:
    """A caller's Brier score, from its group's rows of predictions.csv."""
    saved = asset.callers[name]
    if saved.brier is None:
        return
    known = predictions.dropna(subset="actual")
    own, baseline = (known[known["model"] == model] for model in (name, "baseline"))
    stated, actual = own["score"].to_numpy(), own["actual"].to_numpy() == 1
    found = figures.brier_of(stated, baseline["score"].to_numpy(), actual, saved.overlap)
    require_equal(asdict(saved.brier), asdict(found), f"{asset.name}: {name} Brier")


def _check_calendar(
    asset: SavedAsset, name: str, rows: pd.DataFrame, own: Decisions, live: Entrants | None
) -> None:
    """The time rules on one caller's rows of calls.csv, and that they are the calls scored."""
    saved, scored = asset.callers[name], rows[rows["status"] == SCORED].sort_values("start")
    is_live = (scored["live"] == 1).to_numpy()
    starts, on_time = days(scored["start"]), scored[is_live]
    slack = LONG_WEEKEND if asset.frequency == "monthly" else 0
    faults = {
        "has other dates than were scored": np.array_equal(starts, own.dates),
        "has other calls than were scored": np.array_equal(scored["call"] == UP, own.calls[name]),
        "has a call that is settled no later than it starts": (
            scored["settled"] > scored["start"]
        ).all(),
        "has a call that starts before it was made": saved.dated == "outcome"
        or (days(scored["date"]) <= starts + slack).all(),
        "has other live calls than were judged": np.array_equal(
            starts[is_live], live.decisions.dates if live else starts[:0]
        ),
        "has a live call that came too late": (on_time["delivered"] < on_time["settled"]).all()
        and (on_time["prices_until"] <= on_time["start"]).all(),
        "has another number of dates": len(rows) == saved.counts.dates,
    }
    for fault, holds in faults.items():
        _require(bool(holds), asset, f"in {CALLS_FILE}, {name}", fault)


def check_callers(record: Run, files: Mapping[str, bytes], groups: Sequence[Entrants]) -> list[str]:
    """Check each caller's claim, comparisons, calendar and live record. Says what that proved."""
    assets = [asset for asset in record.assets if asset.callers]
    if not assets:
        return []
    whole = _by_caller(groups)
    live = _by_caller(unpack_decisions(files[DECISIONS_FILE], live=True))
    _check_live(record, whole, live)
    calendars = {}
    if CALLS_FILE in files:
        table = parse_calls(files[CALLS_FILE], record.id, has_header=True)
        calendars = tables.by_asset(table, assets, CALLS_FILE)
    for asset in assets:
        fitted = (
            whole[asset.name, asset.fitted_models[0]].decisions if asset.fitted_models else None
        )
        for name in asset.callers:
            own = whole[asset.name, name].decisions
            _check_figures(asset, name, own, fitted)
            if calendars:
                rows = calendars[asset.name]
                key = (asset.name, name)
                _check_calendar(asset, name, rows[rows["caller"] == name], own, live.get(key))
    return ["Each outside caller's claim and live record follow from the same calls."]
