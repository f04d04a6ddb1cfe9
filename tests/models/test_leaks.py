import numpy as np
import pandas as pd
import pytest

from benchmarks.markets import planted
from tests.models.support import table
from updown.data.assets import Prices
from updown.data.examples import Recipe, build_examples
from updown.data.samples import nasdaq, two_signal
from updown.models.checks.evidence import Evidence
from updown.models.checks.leaks import check_leak
from updown.reporting.findings.flags import check_sentence


def leak_check(asset, first_test_row, **recipe):
    return check_leak(Evidence(asset, build_examples(asset, [], Recipe(**recipe)), first_test_row))


def index_table(**columns):
    bars = nasdaq()[:"2004"]
    frame = pd.DataFrame({name: make(bars) for name, make in columns.items()})
    frame["last_return"] = bars.close.pct_change()
    frame["up"] = bars.close.shift(-1) > bars.close
    frame["label_known_on"] = bars.index.to_series().shift(-1)
    return table(frame.dropna())


@pytest.mark.parametrize(
    "make",
    [
        lambda bars: (bars.close.shift(-1) <= bars.close).astype(float),
        lambda bars: bars.close.pct_change().shift(-1),
        lambda bars: (bars.close - bars.open).shift(-1),
        lambda bars: bars.close.pct_change().shift(-1).where(bars.index.year > 2002, 0.0),
    ],
)
def test_a_column_that_gives_the_answer_is_named(make):
    check = leak_check(index_table(mystery=make), 1_000)
    assert check.status == "flagged"
    assert "mystery" in check_sentence(check)
    assert "last_return" not in check_sentence(check)


def test_two_columns_whose_difference_gives_the_answer_are_named():
    built = index_table(today=lambda bars: bars.close, later=lambda bars: bars.close.shift(-1))
    assert "“today” minus “later”" in check_sentence(leak_check(built, 1_000))


def test_honest_signals_are_not_called_leaks():
    assert leak_check(table(two_signal(), label="next_positive"), 140).status == "passed"
    built = planted(2_000, np.random.default_rng(0))
    assert leak_check(built, 500).status == "passed"


@pytest.mark.parametrize(("shift", "status"), [(0, "passed"), (-1, "flagged")])
def test_a_high_and_low_from_after_the_close_are_a_leak(shift, status):
    bars = nasdaq()[:"2002"].copy()
    bars[["high", "low"]] = bars[["high", "low"]].shift(shift)
    asset = Prices("index", "daily", bars)
    check = leak_check(asset, 500, feature_set="levels")
    assert (check.status, "the high and low" in check_sentence(check)) == (status, bool(shift))
