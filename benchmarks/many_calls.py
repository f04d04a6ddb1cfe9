"""Is a run of outside calls linear? A million calls against a tenth of that, with the PDF."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import Row, Timed, require, timed_run, write_study
from benchmarks.markets import weekdays

DAYS = 5_000


def _run(folder: Path, assets: int, callers: int) -> Timed:
    """Every caller tosses a coin for every asset on every date."""
    generator, dates = np.random.default_rng(0), weekdays(DAYS + 1).rename("date")
    tickers, names = [f"T{n}" for n in range(assets)], [f"Firm {n}" for n in range(callers)]
    closes = 100 * np.exp(generator.normal(0, 0.01, (DAYS + 1, assets)).cumsum(axis=0))
    bars = pd.MultiIndex.from_product([dates, tickers], names=["date", "ticker"])
    prices = pd.DataFrame({"close": closes.round(4).ravel()}, bars)
    study = write_study(folder, {"prices": prices}, calls=[{"path": "calls.csv"}])
    rows = pd.MultiIndex.from_product(
        [dates[:-1], tickers, names], names=["date", "ticker", "firm"]
    )
    calls = pd.DataFrame({"call": generator.choice(["buy", "sell"], len(rows))}, rows)
    calls.to_csv(folder / "calls.csv")
    run = timed_run(study, "runs", "--jobs", "1")
    scored = [each["decisions"] for one in run.record["assets"] for each in one["models"].values()]
    require(sum(scored) == len(rows), "the number of calls")
    return run


def million_calls(folder: Path) -> Iterator[Row]:
    """Once with ten times the assets, and once with ten times the callers."""
    for grown, sizes in {"assets": [(10, 2), (100, 2)], "callers": [(2, 10), (2, 100)]}.items():
        small, large = (_run(folder / f"{grown}{n}", *size) for n, size in enumerate(sizes))
        yield (
            f"A million calls against 100,000, by ten times the {grown}",
            f"{large.own_seconds / small.own_seconds:.1f} times the processor time "
            f"({large.own_seconds:.0f} s against {small.own_seconds:.0f} s), and "
            f"{large.megabytes / small.megabytes:.1f} times the memory "
            f"({large.megabytes:,.0f} MB against {small.megabytes:,.0f} MB)",
        )
