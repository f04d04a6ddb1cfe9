"""Checking a run's split rules, error counts and verdicts against its own two tables."""

import io
import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from updown.data.arrays import days
from updown.data.errors import CheckFailed
from updown.models.classification import confusion
from updown.models.decisions import Decisions
from updown.models.description import score_block
from updown.models.verdict import judge
from updown.study.history.changes import tally
from updown.study.store.csv_tables import CALENDAR_COLUMNS, calendar_rows, csv_bytes
from updown.study.store.formula_escaping import as_text
from updown.study.store.record import AssetDetail, AssetSummary, Run
from updown.study.store.saved import SavedRun, parse_predictions

_DATES = ["first", "last", "train_first", "train_last", "last_label_known_on"]


def _differences(recorded: Any, found: Any, path: str) -> Iterator[str]:
    if isinstance(found, dict) and isinstance(recorded, dict) and found.keys() <= recorded.keys():
        for key, value in found.items():
            yield from _differences(recorded[key], value, f"{path} {key}")
    elif isinstance(found, list | tuple) and len(found) == len(recorded):
        for was, value in zip(recorded, found, strict=True):
            yield from _differences(was, value, path)
    elif isinstance(found, float) and isinstance(recorded, float):
        if not math.isclose(recorded, found, rel_tol=1e-6, abs_tol=1e-12):
            yield f"{path} is recorded as {recorded:.6g}, but the predictions give {found:.6g}."
    elif recorded != found:
        yield f"{path} is recorded as {recorded}, but the predictions give {found}."


def _require_equal(recorded: Any, found: Any, path: str) -> None:
    for difference in _differences(recorded, found, path):
        raise CheckFailed(difference)


def _check_blocks(asset: AssetSummary, blocks: pd.DataFrame, rows: pd.DataFrame) -> None:
    pin, is_test = asset.calendar, blocks["role"] == "test"
    dates = rows.groupby("block")["date"].agg(["min", "max", "nunique"])
    held = dates.reindex(blocks["block"]).set_axis(blocks.index)
    faults = {
        "trains on a row that is not before it": blocks["train_last"] >= blocks["first"],
        "trains on a label known after it starts": blocks["last_label_known_on"] > blocks["first"],
        "has training dates out of order": (blocks["train_first"] > blocks["train_last"])
        | (blocks["last_label_known_on"] <= blocks["train_last"]),
        "overlaps the block before": blocks["first"] <= blocks["last"].shift(),
        "starts before validation_start": blocks["first"] < pd.Timestamp(pin.validation_start),
        "is on the wrong side of test_start": (
            (blocks["first"] >= pd.Timestamp(pin.test_start)) != is_test
        )
        | ((blocks["last"] >= pd.Timestamp(pin.test_start)) != is_test),
        "has other dates than its predictions": is_test
        & (
            (held["min"] != blocks["first"])
            | (held["max"] != blocks["last"])
            | (held["nunique"] != blocks["rows"])
        ),
    }
    for fault, offends in faults.items():
        if offends.any():
            raise CheckFailed(f"{asset.name}: block {blocks['block'][offends].iloc[0]} {fault}.")
    if strays := set(dates.index) - set(blocks["block"][is_test]):
        raise CheckFailed(f"{asset.name}: the calendar has no test block {min(strays)}.")


def _decisions(asset: AssetSummary, rows: pd.DataFrame) -> Decisions:
    """Of the rows whose outcome is known."""
    models = ["baseline", *asset.models]
    by_date = rows.groupby("date")
    faults = {
        "does not have one call by each model": by_date["model"]
        .agg(sorted)
        .map(sorted(models).__ne__),
        "has more than one outcome": by_date["actual"].nunique(dropna=False) > 1,
        "has an outcome known no later than its date": (rows["label_known_on"] <= rows["date"])
        .groupby(rows["date"])
        .any(),
    }
    for fault, offends in faults.items():
        if offends.any():
            raise CheckFailed(f"{asset.name}: {offends.idxmax():%Y-%m-%d} {fault}.")
    actual = by_date["actual"].first().dropna()
    if actual.empty:
        raise CheckFailed(f"{asset.name}: predictions.csv has no decision with a known outcome.")
    calls = rows.pivot(index="date", columns="model", values="predicted").loc[actual.index]
    by_model = {model: calls[model].to_numpy() == 1 for model in models}
    return Decisions(days(actual.index), actual.to_numpy() == 1, by_model, max(1, asset.horizon))


def _check_totals(
    asset: AssetSummary, decisions: Decisions, rows: pd.DataFrame, tests: int
) -> None:
    baseline, newest = decisions.score("baseline"), rows[rows["date"] == rows["date"].max()]
    found = {
        "test": {
            "first": decisions.dates[0].item(),
            "last": decisions.dates[-1].item(),
            "decisions": baseline.decisions,
            "ups": int(decisions.actual.sum()),
        },
        "baseline": {key: getattr(baseline, key) for key in dict(asset.baseline)},
        "detectable_edge": decisions.smallest_win(tests),
        "newest": {"calls": dict(zip(newest["model"], newest["predicted"], strict=True))},
        "live": tally(decisions, asset.live.after).model_dump(),
    }
    if asset.since:
        found["since"] = {"new": tally(decisions, asset.since.new.after).model_dump()}
    _require_equal(asset.model_dump(), found, f"{asset.name}:")


def recount(record: Run, tables: Mapping[str, bytes]) -> tuple[list[str], list[Decisions]]:
    """What was proved, and each asset's decisions."""
    predictions = parse_predictions(tables["predictions.csv"], record.id, has_header=True)
    calendar = pd.read_csv(
        io.BytesIO(tables["calendar.csv"]),
        dtype={"asset": "str", "block": "str"},
        keep_default_na=False,
    )
    for column in _DATES:
        calendar[column] = pd.to_datetime(calendar[column], format="%Y-%m-%d")
    names = [as_text(asset.name) for asset in record.assets]
    for table, frame in (("predictions.csv", predictions), ("calendar.csv", calendar)):
        if odd := set(frame["asset"]) ^ set(names):
            raise CheckFailed(f"{table} and run.json disagree about the asset {min(odd)}.")
    calls, blocks = predictions.groupby("asset"), calendar.groupby("asset")
    cases = []
    for name, asset in zip(names, record.assets, strict=True):
        rows = calls.get_group(name)
        _check_blocks(asset, blocks.get_group(name), rows)
        decisions = _decisions(asset, rows)
        _check_totals(asset, decisions, rows, record.ledger.tests)
        cases.append((decisions, [flag.code for flag in asset.flags]))
    for asset, models in zip(record.assets, judge(cases, record.ledger.tests), strict=True):
        for model, summary in models.items():
            _require_equal(asdict(asset.models[model]), asdict(summary), f"{asset.name}: {model}")
    verdicts = sum(len(asset.models) for asset in record.assets)
    proved = [
        f"All {len(calendar):,} blocks keep the split rules.",
        f"All {verdicts:,} error counts, p-values and verdicts follow from the saved calls.",
    ]
    return proved, [decisions for decisions, _ in cases]


def _check_detail(asset: AssetSummary, detail: AssetDetail, decisions: Decisions) -> None:
    found = []
    for block in detail.blocks:
        inside = (decisions.dates >= np.datetime64(block.first)) & (
            decisions.dates <= np.datetime64(block.last)
        )
        if inside.any():
            found.append(score_block(block.name, decisions.part(inside)))
    _require_equal(len(detail.block_scores), len(found), f"{asset.name}: the number of blocks")
    for recorded, block_scores in zip(detail.block_scores, found, strict=True):
        _require_equal(asdict(recorded), asdict(block_scores), f"{asset.name}: {recorded.block}")
    for model, calls in decisions.calls.items():
        matrix = confusion(calls, decisions.actual)
        _require_equal(detail.models[model].confusion, matrix, f"{asset.name}: {model}")


def recount_details(run: SavedRun, all_decisions: list[Decisions]) -> str:
    expected = csv_bytes([CALENDAR_COLUMNS])
    for asset, decisions in zip(run.record.assets, all_decisions, strict=True):
        detail = run.detail(asset)
        _check_detail(asset, detail, decisions)
        expected += calendar_rows(asset.name, detail.blocks)
    require_same_lines(
        "calendar.csv", run.path("calendar.csv").read_bytes(), expected, "the detail"
    )
    return "Each block's errors and each confusion matrix follow from the saved calls."


def require_same_lines(name: str, saved: bytes, found: bytes, finder: str) -> None:
    pairs = zip([*saved.splitlines(), b"nothing"], [*found.splitlines(), b"nothing"], strict=False)
    for was, now in pairs:
        if was != now:
            raise CheckFailed(
                f"{name} has {was.decode(errors='replace')}, but {finder} gives {now.decode()}."
            )
