"""Checking a run's calendar.csv and predictions.csv against the time rules and each other."""

import io
from collections.abc import Sequence

import numpy as np
import pandas as pd

from updown.data.arrays import Days, days
from updown.data.errors import CheckFailed
from updown.models.scoring.decisions import Decisions
from updown.models.scoring.leans import leans_by_caller
from updown.models.scoring.scorecard import Scorecard
from updown.study.format.formula_escaping import as_text
from updown.study.format.run_json import SavedAsset

_DATES = ["first", "last", "train_first", "train_last", "last_label_known_on"]


def parse_calendar(content: bytes) -> pd.DataFrame:
    """The rows of calendar.csv, with dates as timestamps."""
    calendar = pd.read_csv(
        io.BytesIO(content), dtype={"asset": "str", "block": "str"}, keep_default_na=False
    )
    for column in _DATES:
        calendar[column] = pd.to_datetime(calendar[column], format="%Y-%m-%d")
    return calendar


def by_asset(
    table: pd.DataFrame, assets: Sequence[SavedAsset], file: str
) -> dict[str, pd.DataFrame]:
    """Each asset's rows of a table, which must have rows for these assets and no other."""
    names = {as_text(asset.name): asset.name for asset in assets}
    if odd := set(table["asset"]) ^ set(names):
        raise CheckFailed(f"{file} and run.json disagree about the asset {min(odd)}.")
    return {names[str(name)]: rows for name, rows in table.groupby("asset")}


def _refuse(asset: SavedAsset, blocks: pd.DataFrame, faults: dict[str, "pd.Series[bool]"]) -> None:
    for fault, offends in faults.items():
        if offends.any():
            raise CheckFailed(f"{asset.name}: block {blocks['block'][offends].iloc[0]} {fault}.")


def check_blocks(asset: SavedAsset, blocks: pd.DataFrame) -> None:
    """The time rules, on one asset's rows of calendar.csv."""
    pin, is_test = asset.calendar, blocks["role"] == "test"
    test_start = pd.Timestamp(pin.test_start)
    faults = {
        "trains on a row that is not before it": blocks["train_last"] >= blocks["first"],
        "trains on a label known after it starts": blocks["last_label_known_on"] > blocks["first"],
        "has training dates out of order": (blocks["train_first"] > blocks["train_last"])
        | (blocks["last_label_known_on"] <= blocks["train_last"]),
        "overlaps the block before": blocks["first"] <= blocks["last"].shift(),
        "starts before validation_start": blocks["first"] < pd.Timestamp(pin.validation_start),
        "is on the wrong side of test_start": ((blocks["first"] >= test_start) != is_test)
        | ((blocks["last"] >= test_start) != is_test),
    }
    if "selection_last_known_on" in blocks:
        known_on = pd.to_datetime(blocks["selection_last_known_on"], format="%Y-%m-%d")
        faults["has settings chosen on a label known after it starts"] = known_on > blocks["first"]
    _refuse(asset, blocks, faults)


def check_predicted_dates(asset: SavedAsset, blocks: pd.DataFrame, rows: pd.DataFrame) -> None:
    """Each test block must have exactly the dates that its rows of predictions.csv have."""
    tests = blocks[blocks["role"] == "test"]
    dates = rows.groupby("block")["date"].agg(["min", "max", "nunique"])
    held = dates.reindex(tests["block"]).set_axis(tests.index)
    differs = (held["min"] != tests["first"]) | (held["max"] != tests["last"])
    differs |= held["nunique"] != tests["rows"]
    _refuse(asset, tests, {"has other dates than its predictions": differs})
    if strays := set(dates.index) - set(tests["block"]):
        raise CheckFailed(f"{asset.name}: the calendar has no test block {min(strays)}.")


def check_decision_dates(asset: SavedAsset, blocks: pd.DataFrame, dates: Days) -> None:
    """Every decision must lie in a test block, and no block may hold more than its rows."""
    tests = blocks[blocks["role"] == "test"]
    stops = np.searchsorted(dates, days(tests["last"]), side="right")
    held = stops - np.searchsorted(dates, days(tests["first"]))
    _refuse(asset, tests, {"has more decisions than rows": tests["rows"] < held})
    if held.sum() != len(dates):
        raise CheckFailed(f"{asset.name}: some decisions lie in no test block.")


def decisions_in(asset: SavedAsset, cards: Sequence[Scorecard], rows: pd.DataFrame) -> Decisions:
    """The decisions of callers who share dates, in an asset's rows of predictions.csv."""
    own = rows[rows["model"].isin([card.caller for card in cards])]
    usual = rows[(rows["model"] == asset.baseline_name(cards[0])) & rows["date"].isin(own["date"])]
    rows = pd.concat([usual.assign(model="baseline"), own])
    names, by_date = ["baseline", *(card.caller for card in cards)], rows.groupby("date")
    faults = {
        "does not have one call by each model": (by_date["model"].nunique() != len(names))
        | (by_date.size() != len(names)),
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
    table = rows.pivot(index="date", columns="model", values=["predicted", "score"]).loc[
        actual.index
    ]
    calls = {name: table["predicted", name].to_numpy() == 1 for name in names}
    scores = {name: table["score", name].to_numpy() for name in names}
    return Decisions(
        days(actual.index),
        actual.to_numpy() == 1,
        calls,
        max(1, cards[0].span),
        settled=days(by_date["label_known_on"].first()[actual.index]),
        leans=leans_by_caller(scores, calls),
    )
