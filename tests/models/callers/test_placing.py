from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.callers import record_of
from benchmarks.markets import walk
from updown.data.closing_times import closing_time
from updown.data.examples import Recipe
from updown.models.callers.call_outcomes import outcomes_only
from updown.models.callers.placing import Timing, place, was_made_ahead

# Its dates are the weekdays from Monday 2001-01-01.
PRICES = walk("plain", 400, np.random.default_rng(0))
ZURICH = closing_time("17:30 Europe/Zurich")


def delivered(dates, day="2030-01-01", **columns):
    record = record_of(pd.to_datetime(dates, format="ISO8601"), np.ones(len(dates), bool))
    stamps = {"delivered": pd.Timestamp(day), "prices_until": pd.Timestamp(0)}
    return record.assign(**stamps | columns)


def placed(calls, prices=PRICES, recipe=None, **timing):
    record = calls if isinstance(calls, pd.DataFrame) else delivered(calls)
    return place(record, outcomes_only(prices, [], recipe or Recipe()), Timing(**timing))


def spans(table):
    return [f"{row.start:%m-%d} {row.settled:%m-%d}" for row in table.itertuples()]


def starts(table):
    return [f"{day:%m-%d}" for day in table["start"]]


def test_a_call_starts_from_its_own_close_or_else_the_next():
    dates = ["2001-01-01", "2001-01-05", "2001-01-13"]
    assert spans(placed(dates)) == ["01-01 01-02", "01-05 01-08", "01-15 01-16"]
    assert starts(placed(dates, dated="before-close")) == ["01-01", "01-05", "01-15"]
    assert starts(placed(dates, dated="after-close")) == ["01-02", "01-08", "01-15"]


def test_a_call_dated_by_its_outcome_ends_there():
    dates = ["2001-01-08", "2001-01-20"]
    assert spans(placed(dates, dated="outcome")) == ["01-05 01-08", "01-19 01-22"]
    assert spans(placed(dates, PRICES, Recipe(5), dated="outcome")) == [
        "01-01 01-08",
        "01-15 01-22",
    ]
    months = placed(["2001-03-31", "2001-04-01"], PRICES, Recipe(1, "monthly"), dated="outcome")
    assert spans(months) == ["02-28 03-30", "03-30 04-30"]


def test_a_close_whose_date_is_in_doubt_is_taken_at_its_earliest():
    assert spans(placed(["2001-01-10"], days_in_doubt=1)) == ["01-11 01-12"]


def test_a_month_s_last_close_stands_for_its_last_day_but_not_for_its_evening():
    months = placed(["2001-03-31", "2001-05-01", "2001-06-29 19:00"], PRICES, Recipe(1, "monthly"))
    assert spans(months) == ["03-30 04-30", "05-31 06-29", "07-31 08-31"]


@pytest.mark.parametrize(
    ("stamp", "zone", "start"),
    [
        ("2001-01-05 17:29", "", "01-05"),
        ("2001-01-05 17:30", "", "01-08"),
        ("2001-01-05 16:15", "America/New_York", "01-08"),
        ("2001-01-05 16:00", "UTC", "01-05"),
        ("2001-07-05 16:00", "UTC", "07-06"),
        ("2001-01-05 01:00", "UTC+09:00", "01-04"),
        ("2001-01-05 09:00", "IST", "01-08"),
    ],
)
def test_a_stamped_call_starts_from_the_first_close_after_it(stamp, zone, start):
    assert starts(placed(delivered([stamp], zone=zone), closes_at=ZURICH)) == [start]


def test_without_a_closing_time_it_waits_for_the_next_date_whatever_is_stated():
    for dated in ("decision", "before-close"):
        assert starts(placed(["2001-01-04 09:00"], dated=dated)) == ["01-05"]


def test_of_the_calls_that_start_from_one_close_the_latest_stands():
    stamps = ["2001-01-04 19:00", "2001-01-05 09:00", "2001-01-05 12:00"]
    found = placed(delivered(stamps, zone=["", "America/New_York", ""]), closes_at=ZURICH)
    assert found["status"].tolist() == ["replaced", "scored", "replaced"]


def test_only_a_date_leaves_open_whether_a_call_came_before_its_close():
    found = placed(["2001-01-04", "2001-01-06", "2001-01-09 09:00"], closes_at=ZURICH)
    assert was_made_ahead(found, Timing()).tolist() == [False, True, True]
    assert was_made_ahead(found, Timing("before-close")).all()


def test_what_becomes_of_calls_that_cannot_be_scored():
    gapped = replace(PRICES, bars=PRICES.bars.drop(PRICES.bars["2001-03":"2001-04"].index))
    expected = {
        "2000-12-29": "no-price",
        "2001-01-06": "replaced",
        "2001-01-08": "scored",
        "2001-02-28": "no-price",
        "2001-04-27": "no-price",
        "2002-07-12": "awaited",
        "2002-08-01": "awaited",
    }
    assert placed(list(expected), gapped)["status"].tolist() == list(expected.values())
    assert set(placed(list(expected)[-2:], has_ended=True)["status"]) == {"no-price"}


def test_a_view_is_one_call_on_each_date_until_the_next_or_its_limit():
    dates = ["2001-01-01", "2001-01-02", "2001-01-04", "2001-01-08", "2001-01-10"]
    found = placed(delivered(dates, call=["up", "empty", "neutral", "down", "empty"]), stands=4)
    scored = found[found["status"] == "scored"]
    assert starts(scored) == ["01-01", "01-02", "01-03", "01-08", "01-09", "01-10", "01-11"]
    assert scored["call"].tolist() == ["up"] * 3 + ["down"] * 4


@pytest.mark.parametrize(("second", "live"), [("2001-01-04", 6), ("2001-01-10", 1)])
def test_a_view_that_is_ended_with_hindsight_is_live_only_on_its_first_date(second, live):
    views = pd.concat([delivered(["2001-01-01"], "2001-01-01"), delivered(["2001-01-04"], second)])
    found = placed(views, stands=3)
    assert found["live"].sum() == live


@pytest.mark.parametrize(
    ("day", "prices_until", "expected"),
    [
        ("2001-01-07", "2001-01-05", True),
        ("2001-01-08", "2001-01-05", False),
        ("2001-01-01", "2001-01-08", False),
    ],
)
def test_a_live_call_arrives_before_its_move_begins(day, prices_until, expected):
    record = delivered(["2001-01-05"], day, prices_until=pd.Timestamp(prices_until))
    for recipe in (Recipe(21), Recipe(1, "weekly")):
        assert placed(record, PRICES, recipe)["live"].tolist() == [expected]


@pytest.mark.parametrize(("second", "stands"), [("2001-01-08", 1), ("2001-02-01", 0)])
def test_a_later_delivery_replaces_a_call_only_before_its_move(second, stands):
    both = pd.concat([delivered(["2001-01-06"], "2001-01-06"), delivered(["2001-01-08"], second)])
    assert placed(both)["status"].tolist().index("scored") == stands
