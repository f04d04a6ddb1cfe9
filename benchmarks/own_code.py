"""Own code that was fitted on a random walk's whole file, and so has seen the test."""

from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from benchmarks.markets import VOLATILITY, closes
from benchmarks.simulation import BEFORE_TEST, DAILY, Case, Events, Simulated
from updown.data.assets import Prices
from updown.data.examples import Recipe, build_examples
from updown.models.checks.input_checks import check_inputs, flags_of
from updown.models.evaluation import evaluate
from updown.models.fitting import run_here
from updown.models.scoring.contest import CallerGroup
from updown.study.plan.asset_plans import make_plan
from updown.study.plan.earlier_runs import History
from updown.study.plan.input_files import read_inputs
from updown.study.run.asset_calls import evidence_of
from updown.study.settings.method import method_of
from updown.study.settings.schema import Study

ROWS = BEFORE_TEST + 1_500
STATED = {"trained_until": DAILY.test_start - timedelta(1)}
# Writes own.py and its files for a market and a horizon, and gives the study's keys for them.
Writer = Callable[[Prices, int], dict[str, Any]]

SEASONAL = """
import pandas as pd
close = pd.read_csv("prices.csv", index_col=0, parse_dates=True).close
ahead = close.pct_change({horizon}).shift(-{horizon})
SEASON = ahead.groupby(100 * ahead.index.month + ahead.index.day).mean()
def features(bars):
    days = 100 * bars.index.month + bars.index.day
    return pd.Series(SEASON.reindex(days).to_numpy(), bars.index)
"""
WEIGHTED = """
import numpy as np, pandas as pd, pyarrow.parquet
def features(bars):
    weights = pyarrow.parquet.read_table("weights.parquet")["weight"].to_numpy()
    moves = bars.close.pct_change().fillna(0)
    return pd.Series(np.convolve(moves, np.r_[0, weights])[: len(moves)], bars.index)
"""
PRETRAINED = """
import joblib
class Model:
    def fit(self, x, y):
        self.model = joblib.load("model.joblib")
    def predict_proba(self, x):
        return self.model.predict_proba(x)
"""


def _features(source: str, stated: dict[str, Any]) -> dict[str, Any]:
    Path("own.py").write_text(source, encoding="utf-8")
    custom = [{"function": "own.py:features", **stated}]
    return {"features": {"set": "none", "custom": custom}, "models": {"use": ["ridge"]}}


def _seasonal(market: Prices, horizon: int) -> dict[str, Any]:
    return _features(SEASONAL.format(horizon=horizon), STATED)


def _weights(lags: int, is_honest: bool, market: Prices, horizon: int) -> dict[str, Any]:
    close = market.bars["close"].iloc[: BEFORE_TEST if is_honest else None]
    past = pd.concat([close.pct_change().shift(lag + 1) for lag in range(lags)], axis=1)
    ahead = close.pct_change(horizon).shift(-horizon)
    weights = np.linalg.lstsq(past.fillna(0), np.sign(ahead.fillna(0)))[0]
    pd.DataFrame({"weight": weights}).to_parquet("weights.parquet")
    return _features(WEIGHTED, STATED if is_honest else {})


def _pretrained(market: Prices, horizon: int) -> dict[str, Any]:
    examples = build_examples(market, [], Recipe(horizon))
    model = KNeighborsClassifier(5).fit(scale(examples.x), examples.label == 1)
    joblib.dump(model, "model.joblib")
    Path("own.py").write_text(PRETRAINED, encoding="utf-8")
    return {"models": {"use": [], "custom": [{"name": "own", "estimator": "own.py:Model"}]}}


def _events(write: Writer, horizon: int, echo: float, generator: np.random.Generator) -> Events:
    """Each move repeats the share `echo` of the one five rows before."""
    moves = lfilter([1], [1, 0, 0, 0, 0, -echo], generator.normal(0, VOLATILITY, ROWS))
    market = closes(100 * np.exp(moves.cumsum()))
    with TemporaryDirectory() as folder, chdir(folder):
        market.bars.to_csv("prices.csv")
        keys = {"data": {"path": "prices.csv"}, "target": {"horizon": horizon}}
        study = Study.model_validate(keys | write(market, horizon))
        plan = make_plan(study, method_of(study), read_inputs(study, None), History("", []), None)
        (asset,) = plan.assets
        found = evaluate(asset.examples, asset.calendar, plan.method, run_here)
        checks = check_inputs(evidence_of(plan, asset, found.rows[0], found))
        flags = {flag.code for flag in flags_of(checks)}
        group = CallerGroup(asset.asset.name, found.decisions(), choices=found.choices)
        run = Simulated([asset.market], plan.method, [found], [group])

        def wins(codes: set[str]) -> bool:
            cards = run.judged([replace(group, flags=codes)])[group.asset]
            return any(card.verdict == "beats-baseline" for card in cards.values())

        return {
            "`beats-baseline`, files unwatched": wins(flags - {"training-unverified"}),
            "`beats-baseline`": wins(flags),
        }


SEEN: dict[str, Writer] = {
    "A seasonal table from the price file, with an untrue `trained_until`": _seasonal,
    "300 weights in Parquet, read by pyarrow in each call": partial(_weights, 300, False),
    "A pretrained model, loaded by joblib in each fit": _pretrained,
}
CASES = [
    *(
        Case(f"{name}; horizon {horizon}", partial(_events, write, horizon, 0.0), 200)
        for name, write in SEEN.items()
        for horizon in (1, 5)
    ),
    Case(
        "A true echo, with weights fitted before the test and so stated; horizon 1",
        partial(_events, partial(_weights, 10, True), 1, 0.3),
        200,
    ),
]
