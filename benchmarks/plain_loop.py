"""The calls of `shared` as a quant would make them, with no checks, verdict or paper.

python benchmarks/plain_loop.py PRICES.csv TEST_START CALLS.parquet
"""

import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeClassifier

TRAINING_ROWS = 2_000


def main(prices: str, test_start: str, out: str) -> None:
    """Fit one ridge each quarter on every asset's last rows, each scaled by its own."""
    close = pd.read_csv(prices, index_col=0, parse_dates=True)
    returns, momentum = close.pct_change(), close.pct_change(10)
    volatility, mean_close = returns.rolling(10).std(), close.rolling(10).mean() / close - 1
    means = [each.rolling(10).mean() for each in (volatility, momentum)]
    x = np.stack([returns, volatility, momentum, mean_close, *means], axis=-1)[19:]
    up, dates = (close.shift(-1) > close).to_numpy()[19:], pd.DatetimeIndex(close.index[19:])
    quarters, calls = dates.to_period("Q"), []
    for quarter in quarters[dates >= pd.Timestamp(test_start)].unique():
        rows = np.flatnonzero(quarters == quarter)
        train = slice(max(0, rows[0] - 1 - TRAINING_ROWS), rows[0] - 1)
        centre, spread = x[train].mean(axis=0), x[train].std(axis=0)
        known, called = (((x[at] - centre) / spread).reshape(-1, 6) for at in (train, rows))
        model = RidgeClassifier(100).fit(known, up[train].ravel())
        calls.append(pd.DataFrame(model.predict(called).reshape(len(rows), -1), dates[rows]))
    table = pd.concat(calls).set_axis(close.columns, axis=1).stack()
    pd.DataFrame({"up": table}).to_parquet(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
