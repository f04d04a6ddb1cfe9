"""The published values of the two-signal study."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.models.support import day, method, table_examples
from tests.two_signal import two_signal
from updown.models.calendar import Calendar, make_blocks, training_window
from updown.models.evaluation import evaluate
from updown.models.fitting import Task, run_task

FROZEN = Calendar(date(2013, 5, 31), date(2016, 9, 30), 20, frozen=True)


def built(frame=None):
    frame = two_signal() if frame is None else frame
    return table_examples(frame, label="next_positive", frequency="monthly")


def knn(examples, k, train, query):
    how = method({"use": ["knn"], "knn": {"k": k}})
    return run_task(
        Task(how.families[0], how.preparation, examples.x, examples.label, train, query)
    )


def test_the_saved_run_has_the_published_values(two_signal_run):
    asset = two_signal_run.record.assets[0]
    detail = two_signal_run.detail(asset)
    assert [(b.role, b.rows, b.train_rows) for b in detail.blocks] == [
        *[("validation", 20, 100)] * 2,
        *[("test", 20, 140)] * 2,
    ]
    assert (detail.blocks[0].first, asset.test.first) == (date(2013, 5, 31), date(2016, 9, 30))
    candidates = detail.models["knn"].candidates
    assert [c.training_error for c in candidates] == [0, 0.13, 0.19, 0.20, 0.22, 0.21]
    assert [c.validation_error for c in candidates] == [0.475, 0.375, 0.375, 0.325, 0.375, 0.35]
    assert set(detail.models["knn"].chosen.values()) == {"k=9"}
    assert [block.scores["knn"].errors for block in detail.block_scores] == [8, 8]
    assert (asset.models["knn"].errors, asset.baseline.errors, asset.test.decisions) == (16, 20, 40)
    assert asset.models["knn"].verdict == "no-evidence"


def test_the_scaler_sees_the_training_rows_only():
    fits = evaluate(built(), FROZEN, method({"use": ["knn"]})).table.families["knn"].fits
    assert fits[0].scaler.centre == pytest.approx([0.047570, -0.066137], abs=5e-7)


@pytest.mark.parametrize(
    ("months", "rows", "last"), [(1, 100, "2013-04-30"), (3, 98, "2013-02-28")]
)
def test_rows_usable_on_the_first_validation_date(months, rows, last):
    frame = two_signal()
    examples = built(frame.assign(label_known_on=frame.index + pd.offsets.MonthEnd(months)))
    window = make_blocks(examples, FROZEN)[0].window
    assert (len(window.rows), examples.dates[window.rows[-1]]) == (rows, day(last))
    assert window.purged == 100 - rows


def test_expanding_blocks_with_a_gap():
    examples = built(two_signal()[:140])
    calendar = replace(FROZEN, validation_start=examples.dates[80].item(), frozen=False, gap=1)
    blocks = make_blocks(examples, calendar)
    assert [len(block.window.rows) for block in blocks] == [79, 99, 119]
    calls = [knn(examples, 9, block.window.rows, block.rows).calls[0] for block in blocks]
    errors = [(c != examples.label[b.rows]).mean() for c, b in zip(calls, blocks, strict=True)]
    assert errors == [0.35, 0.30, 0.40]


@pytest.mark.parametrize("upset", [False, True])
def test_a_score_ignores_later_rows_and_its_own_label(upset):
    frame = two_signal()
    if upset:
        frame.loc["2015-02-01":, ["signal_a", "signal_b"]] *= -100
        frame.loc["2015-01-31":, "next_positive"] = 1 - frame["next_positive"]
    examples = built(frame)
    row = np.flatnonzero(examples.dates == day("2015-01-31"))
    train = training_window(examples, row[0], 0, 2_000).rows
    assert (len(train), knn(examples, 5, train, row).scores[0, 0]) == (120, 0.6)
