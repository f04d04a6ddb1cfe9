"""Which files plainly hold what came after a date."""

import sqlite3
from contextlib import closing

import joblib
import numpy as np
import pandas as pd
import pytest

from tests.support import random_prices
from updown.data.assets import Prices
from updown.data.later_rows import holds_rows_after

BARS = random_prices(300)
ASSETS, DAY = [Prices("walk", "daily", BARS.round(6))], BARS.index[150].date()


def to_sqlite(frame, file):
    with closing(sqlite3.connect(file)) as database:
        frame.to_sql("moves", database)


WRITERS = {
    "a.csv": lambda bars, file: bars.pct_change().to_csv(file),
    "us.csv": lambda bars, file: bars.iloc[::20].to_csv(file, date_format="%m/%d/%Y"),
    "a.parquet": lambda bars, file: bars.pct_change().to_parquet(file),
    "a.xlsx": lambda bars, file: bars.to_excel(file),
    "a.pkl": lambda bars, file: bars.pct_change().to_pickle(file),
    "a.joblib": lambda bars, file: joblib.dump({"moves": bars.diff()}, file),
    "a.npy": lambda bars, file: np.save(file, bars["close"]),
    "a.npz": lambda bars, file: np.savez(file, bars["close"].astype("float32")),
    "a.db": lambda bars, file: to_sqlite(bars.diff(), file),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(("rows", "is_later"), [(151, False), (300, True)])
def test_later_rows_are_found_in_any_form(tmp_path, name, rows, is_later):
    WRITERS[name](BARS[:rows], tmp_path / name)
    assert holds_rows_after(tmp_path / name, DAY, ASSETS) == is_later


@pytest.mark.parametrize(
    "content",
    [
        b"",
        np.random.default_rng(0).bytes(5_000),
        b'{"made": "2026-01-05", "k": 3}',
        pd.Series(0.1, range(101, 1232), name="season").rename_axis("day").to_csv().encode(),
        pd.Series("Closed", BARS.index[::30], name="holiday").to_csv().encode(),
    ],
    ids=["empty", "noise", "settings", "table without dates", "holidays"],
)
def test_other_files_show_nothing(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert not holds_rows_after(tmp_path / "file", DAY, ASSETS)
