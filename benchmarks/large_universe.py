"""500 assets over 20 years with `shared` alone, against release 0.2.0 and a plain loop."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import plain_loop
from benchmarks.commands import Row, Timed, fastest, require, timed_run, write_study
from benchmarks.earlier_release import earlier_command
from benchmarks.markets import VOLATILITY, weekdays

ASSETS, ROWS, MONTH = 500, 5_220, 21
# The loop scales the rows that it calls by a window that ends one row sooner than ours.
LEAST_AGREEMENT = 0.98


def _study(folder: Path, assets: int, rows: int = ROWS, **settings: object) -> Path:
    """One file with a column of closes for each asset. A longer one extends it."""
    moves = VOLATILITY * np.random.default_rng(0).standard_normal((ROWS + MONTH, ASSETS))
    closes = pd.DataFrame(100 * np.exp(moves.cumsum(axis=0)), weekdays(ROWS + MONTH))
    frames = {"prices": closes.iloc[:rows, :assets].add_prefix("S").round(4)}
    return write_study(folder, frames, name="universe", models={"use": ["shared"]}, **settings)


def _calls(run: Timed) -> "pd.Series[int]":
    folder = Path(run.record["run"])
    parts = [pd.read_parquet(path) for path in folder.glob("assets/*/predictions.parquet")]
    table = pd.concat(parts) if parts else pd.read_csv(folder / "predictions.csv")
    table = table[table["model"] == "shared"].assign(date=lambda own: pd.to_datetime(own["date"]))
    return table.set_index(["date", "asset"])["predicted"].astype(int).sort_index()


def _megabytes(run: Timed) -> float:
    files = (path for path in Path(run.record["run"]).rglob("*") if path.is_file())
    return sum(path.stat().st_size for path in files) / 1e6


def _times(measure: str, one: float, other: float, unit: str = "s") -> Row:
    return measure, f"{one / other:.2f} times: {one:,.1f} {unit} against {other:,.1f} {unit}"


def _against_release(measure: str, now: Timed, before: Timed) -> Iterator[Row]:
    require(np.array_equal(_calls(now), _calls(before)), "calls")
    yield _times(f"{measure}: the time of 0.2.0 against ours", before.seconds, now.seconds)
    yield _times(f"{measure}: our memory against 0.2.0's", now.megabytes, before.megabytes, "MB")
    yield _times(f"{measure}: the same by resident sets", now.resident, before.resident, "MB")


def large_universe(folder: Path) -> Iterator[Row]:
    """From cold, a month later, against the median, and with a tenth of the assets."""
    earlier, study = earlier_command(folder), _study(folder, ASSETS)
    now, before = timed_run(study, "now"), timed_run(study, "before", command=earlier)
    yield from _against_release(f"{ASSETS} assets from cold", now, before)
    yield _times("The run's folder against 0.2.0's", _megabytes(now), _megabytes(before), "MB")

    test_start, saved = now.record["assets"][0]["calendar"]["test_start"], folder / "loop.parquet"
    arguments = [plain_loop.__file__, str(folder / "prices.csv"), test_start, str(saved)]
    seconds = fastest([sys.executable, "-P", *arguments], repeats=1)
    agreement = (pd.read_parquet(saved)["up"].sort_index().to_numpy() == _calls(now)).mean()
    require(agreement >= LEAST_AGREEMENT, "the plain loop's calls")
    yield _times(f"Our time against a plain loop's ({agreement:.1%} alike)", now.seconds, seconds)

    study = _study(folder, ASSETS, ROWS + MONTH)
    later = timed_run(study, "now"), timed_run(study, "before", command=earlier)
    yield from _against_release("One more month", *later)
    median = timed_run(_study(folder, ASSETS, target={"against": "median"}), "median")
    yield _times(
        "Against the median asset: time against the plain one", median.seconds, now.seconds
    )
    few = timed_run(_study(folder, ASSETS // 10), "few")
    yield _times(f"{ASSETS} assets against {ASSETS // 10}: time", now.seconds, few.seconds)
