"""Lines of `predictions.csv` that updown cannot have written."""

import pandas as pd
import pytest

from updown.study.store.saved_run import DamagedRun, parse_predictions


def test_a_call_whose_outcome_is_unknown_is_read():
    [row] = parse_predictions(b"A,2024-01-02,,2024,knn,0.6,1,\n", "run", has_header=False).iloc
    assert (row["date"], row["predicted"]) == (pd.Timestamp("2024-01-02"), 1)
    assert row[["label_known_on", "actual"]].isna().all()


@pytest.mark.parametrize(
    "line",
    [
        b"A,2024-01-02,2024-01-03,2024,knn,0.6,,1",
        b"A,,2024-01-03,2024,knn,0.6,1,1",
        b"A,2024-01-02 10:00:00,2024-01-03,2024,knn,0.6,1,1",
        b"A,2024-01-02,2024-01-03T10:00,2024,knn,0.6,1,1",
        b"A,2024-01-02,2024-01-03,2024,knn,0.6,up,1",
        b"A,2024-01-02,2024-01-03,2024,knn,0.6,1",
    ],
)
def test_a_damaged_line_is_refused(line):
    with pytest.raises(DamagedRun, match=r"run: predictions\.csv is damaged"):
        parse_predictions(line + b"\n", "run", has_header=False)
