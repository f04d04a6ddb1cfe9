"""Random studies of ragged assets and callers, and a count of their calls that shares no code."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tests.support import random_prices, write_study

CALLERS = ("Pine", "Alder", "Maple")
MODELS = {"use": ["knn", "ridge"], "knn": {"k": [5]}, "ridge": {"alpha": [10]}}


@dataclass
class Meeting:
    """`calls` has the columns date, ticker, analyst and call."""

    prices: dict
    calls: pd.DataFrame
    horizon: int
    is_fitted: bool


def _ragged_prices(generator):
    prices = random_prices(420, generator.integers(1_000))
    prices = prices[generator.integers(40) : len(prices) - generator.integers(8)]
    return prices[generator.random(len(prices)) > 0.04]


def _record(generator, closes, horizon):
    """Calls on a random stretch, from a handful to daily, by a coin or with some skill."""
    first, density = generator.integers(30, 300), generator.choice([0.03, 0.3, 1])
    dates = closes.index[first:][generator.random(len(closes) - first) < density]
    rose = (closes.shift(-horizon) > closes)[dates]
    is_right = generator.random(len(dates)) < generator.choice([0.4, 0.5, 0.68])
    words = np.where(rose == is_right, "buy", "sell")
    call = np.where(generator.random(len(dates)) < 0.05, "hold", words)
    return pd.DataFrame({"date": dates, "call": call})


def random_meeting(seed, assets, callers, is_fitted):
    """The first caller calls every asset, and each later one leaves out one more."""
    generator = np.random.default_rng(seed)
    prices = {letter * 3: _ragged_prices(generator) for letter in "QBXF"[:assets]}
    horizon = int(generator.choice([1, 3]))
    records = [
        _record(generator, prices[ticker]["close"], horizon).assign(ticker=ticker, analyst=name)
        for number, name in enumerate(CALLERS[:callers])
        for ticker in list(prices)[min(number, assets - 1) :]
    ]
    return Meeting(prices, pd.concat(records) if records else pd.DataFrame(), horizon, is_fitted)


def written(meeting, folder, shuffle=None):
    """The study file. With a generator, rows, columns and files come in a random order."""
    prices, calls = meeting.prices, meeting.calls
    if shuffle:
        prices = {
            str(name): prices[name].sample(frac=1, axis=1, random_state=shuffle)[::-1]
            for name in shuffle.permutation(list(prices))
        }
        calls = calls.sample(frac=1, random_state=shuffle)
        calls = calls.sample(frac=1, axis=1, random_state=shuffle)
    settings = {"models": MODELS if meeting.is_fitted else {}}
    if len(calls):
        entry = {"path": "desk.csv", "timing_checked": "Emailed", "claimed_accuracy": 0.62}
        settings["calls"] = [entry]
    study = write_study(folder, prices, target={"horizon": meeting.horizon}, **settings)
    calls.to_csv(folder / "desk.csv", index=False)
    return study


def _outcomes(closes, horizon):
    known_on = closes.index.to_series().shift(-horizon)
    return pd.DataFrame({"rose": closes.shift(-horizon) > closes, "known_on": known_on}).dropna()


def _outside_calls(meeting, ticker, outcomes):
    """Their baseline is the majority of the outcomes known on the day."""
    own = meeting.calls.query("ticker == @ticker and call != 'hold'")
    for day, name, call in zip(own["date"], own["analyst"], own["call"], strict=True):
        known = outcomes["rose"][outcomes["known_on"] <= day]
        yield name, day, call == "buy", known.mean() >= 0.5


def _fitted_calls(folder, ticker, outcomes):
    """Their baseline is the majority of the outcomes in the block's training period."""
    saved = pd.read_csv(folder / "predictions.csv", parse_dates=["date"], dtype={"block": str})
    blocks = pd.read_csv(folder / "calendar.csv", dtype={"block": str})
    usual = {
        block.block: outcomes["rose"][block.train_first : block.train_last].mean() >= 0.5
        for block in blocks[blocks["asset"] == ticker].itertuples()
    }
    for row in saved[(saved["asset"] == ticker) & saved["model"].isin(MODELS["use"])].itertuples():
        yield row.model, row.date, row.predicted == 1, usual[row.block]


def decisions_of(meeting, run_folder):
    """One row for each call with an outcome. Only the models' own calls come from the run."""
    rows = []
    for ticker, prices in meeting.prices.items():
        outcomes = _outcomes(prices["close"], meeting.horizon)
        calls = list(_outside_calls(meeting, ticker, outcomes)) if len(meeting.calls) else []
        calls += _fitted_calls(run_folder, ticker, outcomes) if meeting.is_fitted else []
        for name, day, up, usual in calls:
            if day in outcomes.index:
                rose, known_on = outcomes.loc[day]
                rows.append((name, ticker, day, known_on, up == rose, usual == rose, rose))
    return pd.DataFrame(
        rows, columns=["caller", "asset", "date", "known_on", "right", "baseline", "rose"]
    )
