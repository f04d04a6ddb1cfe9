import numpy as np
import pandas as pd
import pytest

from tests.data.reading.support import closes, counts, weekdays
from updown.data.reading.ticks import without_rounding_noise

DAYS = weekdays(300)


def walk(swing=0.01):
    return (500 * np.exp(np.random.default_rng(1).normal(0, swing, 300).cumsum())).round(2)


def export(**columns):
    return pd.DataFrame({"Date": DAYS} | columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("rows", "factor"),
    [([150], 0.01), ([2], 100), ([150, 151, 152], 0.01), ([150, 152, 200], 0.01), ([150], 2)],
)
@pytest.mark.parametrize("is_adjusted", [False, True])
def test_a_close_that_leaps_and_comes_back_is_left_out(read, rows, factor, is_adjusted):
    faulty = walk()
    faulty[rows] *= factor
    columns = {"Close": 2 * walk(), "Adj Close": faulty} if is_adjusted else {"Close": faulty}
    asset = read(export(**columns))
    assert closes(asset) == np.delete(walk(), rows).tolist()
    (flag,) = (note for note in asset.notes if note.is_flag)
    assert (flag.code, flag.examples) == ("stray-close", tuple(DAYS[row] for row in rows))


@pytest.mark.parametrize("header", ["Close", "Adj Close"])
@pytest.mark.parametrize("start", [150, 299])
def test_a_lasting_change_of_unit_is_flagged(read, header, start):
    close = walk() / np.where(np.arange(300) >= start, 100, 1)
    assert counts(read(export(**{header: close})))["possible-split"] == 1


def test_the_leaps_of_a_penny_stock_and_of_a_rate_stay(read):
    pennies = np.random.default_rng(1).choice([0.01, 0.02, 0.03], 300)
    repo = walk() / 250
    repo[150] = 5.25
    assert "stray-close" not in counts(read(export(Close=pennies))) | counts(
        read(export(SOFR=repo))
    )


@pytest.mark.parametrize("has_plain_close", [False, True])
def test_rounding_noise_makes_no_move(read, has_plain_close):
    plain = (walk(0.003) / 50).round(2)
    factor = np.where(np.arange(300) < 100, 0.97, 0.98)
    noisy = plain * factor * (1 + np.random.default_rng(2).normal(0, 1e-7, 300))
    columns = {"Close": plain, "Adj Close": noisy} if has_plain_close else {"Close": noisy}
    found = np.array(closes(read(export(**columns, Volume=np.arange(1, 301)))))
    assert (np.diff(plain) == 0).sum() > 20
    assert np.array_equal(np.sign(np.diff(found)), np.sign(np.diff(plain * factor)))


def test_a_slow_accrual_is_no_noise(read):
    accrued = 1 + 1e-6 * np.arange(300)
    text = export(Close=1.0, Adjusted=accrued, Volume=np.arange(1, 301))
    assert closes(read(text)) == accrued.tolist()


def test_one_stray_tick_does_not_make_returns_of_an_exchange_rate(read):
    rate = walk() / np.median(walk())
    rate[50] *= 100
    assert counts(read(export(EURUSD=rate)))["stray-close"] == 1


def test_a_true_move_as_small_as_rounding_is_kept():
    moves = 0.01 * np.random.default_rng(1).standard_normal((2_600, 200))
    files = (100 * np.exp(moves.cumsum(axis=0))).round(4).T
    assert (np.abs(np.diff(files)).min(axis=1) < 2e-4).sum() > 20
    for close in files:
        assert np.array_equal(without_rounding_noise(close, close), close)
