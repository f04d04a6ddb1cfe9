import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from tests.support import make_run, random_prices
from updown.data.assets import OutsideSeries
from updown.data.outside import as_known, staleness


def series(*releases):
    frame = pd.DataFrame(releases, columns=["period", "usable_from", "value"])
    times = dict.fromkeys(["period", "usable_from"], "datetime64[us]")
    return OutsideSeries("jobs", frame.astype(times), has_vintages=True)


JOBS = series(
    ("2024-01-31", "2024-02-03", 110.0),
    ("2024-02-29", "2024-03-09", 150.0),
    ("2024-01-31", "2024-03-09", 120.0),
    ("2024-01-31", "2024-03-20", 125.0),
)


def test_each_date_sees_its_own_vintage():
    dates = pd.DatetimeIndex(["2024-02-02", "2024-02-03", "2024-03-08", "2024-03-09", "2024-03-20"])
    known = as_known(JOBS, dates)
    assert known.index.equals(dates)
    np.testing.assert_array_equal(known["level"], [np.nan, 110, 110, 150, 150])
    np.testing.assert_array_equal(known["change"], [np.nan, np.nan, np.nan, 30, 25])


def test_a_series_with_no_release_yet_is_unknown():
    dates = pd.date_range("2024-01-01", periods=3)
    assert as_known(series(), dates).isna().all(axis=None)
    assert staleness(series(), dates) is None


@given(
    st.dictionaries(
        st.tuples(st.integers(0, 5), st.integers(0, 20)), st.integers(-9, 9), min_size=1
    ),
    st.integers(0, 20),
)
def test_a_date_sees_what_was_out_by_then_and_nothing_later(values, today):
    dates = pd.date_range("2024-01-01", periods=21)
    whole = series(*((dates[period], dates[day], value) for (period, day), value in values.items()))
    vintage = {period: value for (period, day), value in sorted(values.items()) if day <= today}
    before, level = [np.nan, np.nan, *vintage.values()][-2:]
    np.testing.assert_array_equal(as_known(whole, dates).iloc[today], [level, level - before])


def test_a_value_goes_stale_though_older_ones_are_revised():
    assert staleness(JOBS, pd.date_range("2024-01-01", "2024-05-20")) is None
    note = staleness(JOBS, pd.date_range("2024-01-01", "2024-05-22"))
    assert (note.code, note.is_flag) == ("stale-series", True)
    assert note.examples == ("2024-05-21", "2024-05-22")


def test_a_later_revision_changes_no_earlier_call(tmp_path):
    months = pd.date_range("2019-09-01", periods=17, freq="MS", name="date")
    values = np.random.default_rng(0).normal(size=17).round(4)
    first = pd.DataFrame(
        {"realtime_start": months + pd.Timedelta(days=35), "value": values}, months
    )
    revision = first[:"2020-11"].assign(realtime_start=pd.Timestamp("2020-12-15"))
    revision["value"] *= -3
    scores = []
    for name, vintages in (("first", first), ("revised", pd.concat([first, revision]))):
        vintages.to_csv(tmp_path / "jobs.csv")
        make_run(tmp_path / name, {"walk": random_prices(300)}, series=[{"path": "../jobs.csv"}])
        (saved,) = (tmp_path / name).rglob("predictions.csv")
        scores.append(pd.read_csv(saved, index_col=["date", "model"])["score"])
    changed = scores[0][scores[0] != scores[1]]
    assert changed.index.get_level_values("date").min() == "2020-12-16"
