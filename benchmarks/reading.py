"""Is reading linear? A long file of 500 assets and 20 years, and one ten times as large.

The larger file is 1.1 GB, and is written to the temporary folder.
"""

import io
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from updown.data.assets import ReadOptions
from updown.data.reading import read_assets

ASSETS = 500
DATES = pd.bdate_range("2005-01-03", "2024-12-31").strftime("%Y-%m-%d").tolist()


def write_long_file(path: Path, assets: int) -> None:
    """Random daily bars for so many assets, one after the other."""
    generator = np.random.default_rng(0)
    with path.open("wb") as file:
        file.write(b"Date,Symbol,Open,High,Low,Close\n")
        for number in range(assets):
            close = 100 * np.exp(np.cumsum(generator.normal(0, 0.01, len(DATES))))
            prices = {str(factor): (close * factor).round(2) for factor in (1.003, 1.01, 0.99, 1)}
            table = pa.table({"date": DATES, "symbol": [f"A{number}"] * len(DATES)} | prices)
            style = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
            pyarrow.csv.write_csv(table, text := io.BytesIO(), style)
            file.write(text.getvalue())


def measure(path: Path, reader: str) -> tuple[float, float]:
    """Processor seconds, and the process's peak memory in GB."""
    start = time.process_time()
    if reader == "updown":
        read_assets(path, ReadOptions())
    else:
        pd.read_csv(path, parse_dates=["Date"], float_precision="round_trip")
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    return time.process_time() - start, peak


def main() -> None:
    """Read both files in fresh processes, and print the figures."""
    seconds = {}
    fresh_processes = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh_processes as pool:
        path = Path(folder) / "long.csv"
        for scale in (1, 10):
            write_long_file(path, scale * ASSETS)
            seconds[scale], memory = pool.submit(measure, path, "updown").result()
            plain, _ = pool.submit(measure, path, "pandas").result()
            print(
                f"{scale * ASSETS:,} assets, {scale * ASSETS * len(DATES):,} rows, "
                f"{path.stat().st_size / 1e6:,.0f} MB: {seconds[scale]:.1f} s and {memory:.1f} GB, "
                f"{seconds[scale] / plain:.1f} times pandas.read_csv alone"
            )
    print(f"Ten times the rows took {seconds[10] / seconds[1]:.1f} times as long.")


if __name__ == "__main__":
    main()
