from datetime import date

import numpy as np
import pandas as pd
import pytest

from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.reading.calls import read_calls

DATES = ["2024-01-15", "2024-01-16", "2024-01-17", "2024-01-18"]


@pytest.fixture
def read(tmp_path):
    def read_lines(lines, numbers=None, as_of=None, **options):
        path = tmp_path / "manager.csv"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return read_calls(path, ReadOptions(**options), numbers, as_of)

    return read_lines


def column(cells, header="call", separator=","):
    rows = zip(["Date", *DATES], [header, *cells], strict=True)
    return [separator.join(row) for row in rows]


@pytest.mark.parametrize(
    "cells",
    [
        "up down neutral up",
        "Buy SELL Hold buy",
        "long short flat long",
        "Bullish Bearish Neutral Bullish",
        "1 -1 0 1",
        "+1 -1 0 1.0",
        "1 -1 neutral 1",
        "0.62 0.31 0.5 0.9",
        "62% 31% 50% 90%",
        "0.012 -0.004 0 0.3",
        "1.2% -0.4% 0% 3%",
    ],
)
def test_every_way_of_writing_a_call_gives_the_same_calls(read, cells):
    [record] = read(column(cells.split()))
    assert record.calls["call"].tolist() == ["up", "down", "neutral", "up"]
    assert [str(day.date()) for day in record.calls.index] == DATES


def test_without_a_minus_one_a_zero_is_down_and_a_blank_is_no_call(read):
    [record] = read(column(["1", "0", "", "n/a"]))
    assert record.calls["call"].tolist() == ["up", "down", "empty", "empty"]
    assert record.calls["probability"].isna().all()
    [record] = read(column(["1", "0", "", "1"]), numbers="signed")
    assert record.calls["call"].tolist() == ["up", "neutral", "empty", "up"]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("call", "0,6 0,3 0,45 0,8"), ("Prob up", "60 30 45 80"), ("p_down", "0,4 0,7 0,55 0,2")],
)
def test_probabilities_are_kept_as_fractions_of_up(read, header, cells):
    [record] = read(column(cells.split(), header, ";"))
    assert record.calls["probability"].tolist() == [0.6, 0.3, 0.45, 0.8]


@pytest.mark.parametrize("cells", ["0.01 0.002 0.03 0.2", "1 5 3 2", "48 52 55 47", "1% 2% 1% 3%"])
def test_numbers_that_could_mean_two_things_are_asked_about(read, cells):
    with pytest.raises(InputError, match=r'manager.csv: .*numbers = "probability" or'):
        read(column(cells.split()))
    assert set(read(column(cells.split()), numbers="signed")[0].calls["call"]) == {"up"}


def test_a_zero_is_asked_about_where_another_caller_writes_minus_one(read):
    with pytest.raises(InputError, match="'b' has 1 and 0, while another has -1"):
        read(column(["1,1", "-1,0", "0,0", "1,1"], "a,b"))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["up", "dwon", "up", "down"], "row 3, column 'call' holds 'dwon', which is no call"),
        (["up", "1", "up", "down"], "row 3, column 'call' holds '1', which is no call"),
        (["4700.5", "4710", "4690", "4720"], "as prices do"),
        (["", "", "", ""], "manager.csv"),
    ],
)
def test_what_is_no_call_is_refused(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(column(cells))


def test_callers_side_by_side_without_what_came_of_their_calls(read):
    cells = [
        "up,0.4,0.9,up,101.5,fine",
        "down,0.7,0.8,up,102,",
        "up,0.6,0.7,down,99,",
        "up,,1,up,98,",
    ]
    first, second = read(column(cells, "Acme,Zenith,Confidence,Actual,Close,Notes"))
    assert (first.caller, second.caller) == ("Acme", "Zenith")
    assert second.calls["call"].tolist() == ["down", "up", "up", "empty"]
    assert "'Confidence', 'Actual', 'Close', 'Notes'" in first.notes[-1].message
    [only] = read(column(cells, "Acme,Zenith,a,b,c,d"), columns={"call": "zenith"})
    assert only.calls.equals(second.calls)


def test_rows_are_parted_by_ticker_and_by_caller(read):
    rows = [
        f"{day},{who},{ticker},{'buy' if (who == 'Ann') == (ticker == 'AAA') else 'sell'}"
        for day in DATES
        for who in ("Ann", "Bo")
        for ticker in ("AAA", "BBB")
    ]
    records = read(["date,analyst,ticker,rating", *rows])
    found = {(each.caller, each.ticker): set(each.calls["call"]) for each in records}
    assert found == {
        ("Ann", "AAA"): {"up"}, ("Ann", "BBB"): {"down"},
        ("Bo", "AAA"): {"down"}, ("Bo", "BBB"): {"up"},
    }  # fmt: skip


def test_a_file_as_people_save_it_gives_the_clean_file_s_calls(read):
    [clean] = read(column(["up", "down", "up", "down"]))
    rows = [
        "18/01/2024; Down",
        "17/01/2024;UP ",
        "17/01/2024;up",
        "16/01/2024;down",
        "15/01/2024;up",
    ]
    [messy] = read(["\ufeffOur calls", "", "Datum;Signal", *rows, "", "Not investment advice"])
    assert messy.calls.equals(clean.calls)


def test_two_calls_on_one_date_are_refused(read):
    with pytest.raises(InputError, match="rows 5 and 6 give different calls for 2024-01-18"):
        read([*column(["up"] * 4), "2024-01-18,down"])


def test_a_call_whose_date_is_broken_is_not_dropped_in_silence(read):
    lines = column(["up", "down", "up", "down"])
    for broken in ("2024-0l-16,down", ",down"):
        with pytest.raises(InputError, match="row 3"):
            read([*lines[:2], broken, *lines[3:]])


def test_a_month_is_dated_at_its_end_and_later_calls_can_be_left_out(read):
    lines = ["Month,call", "2024-01,up", "2024-02,down", "2024-03,up"]
    [record] = read(lines, as_of=date(2024, 3, 15))
    assert [str(day.date()) for day in record.calls.index] == ["2024-01-31", "2024-02-29"]


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_workbooks_and_parquet_files(tmp_path, suffix):
    frame = pd.DataFrame({"Date": pd.to_datetime(DATES), "a": ["up", "down", None, "up"]})
    frame = frame.assign(b=[0.7, 0.2, np.nan, 0.6], c=[True, False, False, True])
    path = tmp_path / f"calls.{suffix}"
    (frame.to_excel if suffix == "xlsx" else frame.to_parquet)(path, index=False)
    a, b, c = (each.calls["call"].tolist() for each in read_calls(path, ReadOptions()))
    assert a == b == ["up", "down", "empty", "up"]
    assert c == ["up", "down", "down", "up"]
