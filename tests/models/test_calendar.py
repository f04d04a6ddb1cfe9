from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.models.support import CALENDAR, examples, table_examples
from updown.data.arrays import DAY
from updown.data.errors import CheckFailed, InputError
from updown.models.calendar import Calendar, make_blocks
from updown.models.checks.split import check_split
from updown.models.score_table import stretches_of


@st.composite
def studies(draw):
    generator = np.random.default_rng(draw(st.integers(0, 10_000)))
    rows = draw(st.integers(60, 200))
    steps = generator.integers(1, draw(st.sampled_from([2, 5, 40])), rows)
    dates = pd.Timestamp("2019-01-01") + pd.to_timedelta(steps.cumsum(), "D")
    delays = generator.integers(1, draw(st.sampled_from([2, 10, 60])), rows)
    label = np.where(generator.random(rows) < 0.05, np.nan, generator.random(rows) < 0.5)
    columns = {"x": 0.0, "up": label, "label_known_on": dates + pd.to_timedelta(delays, "D")}
    built = table_examples(pd.DataFrame(columns, dates))
    first = draw(st.integers(20, 35))
    calendar = Calendar(
        built.dates[first].item(),
        (built.dates[first + draw(st.integers(5, 20))] - draw(st.integers(0, 2)) * DAY).item(),
        draw(st.sampled_from(["month", "quarter", "year", 1, 7, 30])),
        draw(st.booleans()),
        draw(st.integers(0, 3)),
        draw(st.sampled_from([5, 30, 2_000])),
    )
    try:
        return built, calendar, make_blocks(built, calendar)
    except InputError:
        assume(False)


@settings(max_examples=150)
@given(studies())
def test_blocks_tile_the_rows_and_use_just_what_was_known(study):
    built, calendar, blocks = study
    dates, known_on = built.dates.tolist(), built.known_on.tolist()
    due = [n for n, day in enumerate(dates) if day >= calendar.validation_start]
    assert [row for block in blocks for row in block.rows] == due
    assert len({block.name for block in blocks}) == len(blocks)
    validation = [block for block in blocks if block.role == "validation"]
    for number, block in enumerate(blocks):
        assert {dates[row] >= calendar.test_start for row in block.rows} == {block.role == "test"}
        if calendar.frozen:
            number = 0 if block.role == "validation" else len(validation)
        first = blocks[number].rows[0]
        known = [n for n in range(first) if known_on[n] <= dates[first] and built.label[n] >= 0]
        window = block.window
        assert (
            window.rows.tolist() == known[: len(known) - calendar.gap][-calendar.max_train_rows :]
        )
        assert len(window.rows) + window.purged + window.gap + window.capped == first
        since = blocks[number - len(validation)].rows[0] if block.role == "test" else first
        assert block.selection.tolist() == [n for n in known if n >= since]
    assert check_split(built, stretches_of(blocks), calendar).status == "passed"


def test_blocks_are_named_for_their_period_and_marked_when_cut_short():
    calendar = Calendar(date(2020, 4, 1), date(2020, 8, 15), "quarter")
    assert [(block.name, block.partial) for block in make_blocks(examples(280), calendar)] == [
        ("2020-Q2", False),
        ("2020-Q3 (validation)", True),
        ("2020-Q3", True),
        ("2020-Q4", False),
        ("2021-Q1", True),
    ]


@pytest.mark.parametrize(
    ("horizon", "change", "message"),
    [
        (1, {"validation_start": date(2019, 1, 1)}, "nothing is left to train on"),
        (1, {"gap": 500}, "nothing is left to train on"),
        (1, {"validation_start": date(2020, 7, 4), "test_start": date(2020, 7, 6)}, "no row lies"),
        (60, {}, "no validation outcome is known"),
    ],
)
def test_an_impossible_calendar_is_explained(horizon, change, message):
    with pytest.raises(InputError, match=message):
        make_blocks(examples(horizon=horizon), replace(CALENDAR, **change))


def with_training_row(block, row):
    return replace(block, window=replace(block.window, rows=np.append(block.window.rows, row)))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda b: with_training_row(b, b.rows[0] - 1),
            "training row of 2020-08-31 has an outcome",
        ),
        (lambda b: with_training_row(b, b.rows[0]), "training row of 2020-09-01 is not dated"),
        (lambda b: with_training_row(b, b.rows[0] - 3), "breaks the gap"),
        (lambda b: replace(b, selection=b.rows[:1] - 2), "selection row of 2020-08-28"),
        (lambda b: replace(b, rows=b.rows[1:]), "skip or overlap at the row of 2020-09-01"),
        (lambda b: replace(b, rows=np.append(b.rows, b.rows[-1] + 1)), "skip or overlap"),
        (lambda b: replace(b, role="validation"), "but the test starts on 2020-09-01"),
    ],
)
def test_the_split_check_names_the_offending_row(spoil, message):
    built, calendar = examples(horizon=3), replace(CALENDAR, gap=1)
    blocks = make_blocks(built, calendar)
    blocks[2] = spoil(blocks[2])
    with pytest.raises(CheckFailed, match=message):
        check_split(built, blocks, calendar)
