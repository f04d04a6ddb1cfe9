"""Exports shaped like those of Bloomberg, MSCI, CRSP, Binance, Ken French and others."""

import numpy as np
import pandas as pd
import pytest

from tests.data.reading.support import closes, counts, dated, days, lines, weekdays
from tests.support import random_prices
from updown.data.assets import ReadOptions
from updown.data.errors import CheckFailed
from updown.data.reading import prices, read_series

A, B, C, D = weekdays(4)
MONTHS = pd.period_range("1990-01", periods=60, freq="M")


@pytest.mark.parametrize("names", [("Date", "Dates"), ("Date", ""), ("Tag", "Date"), ("", "When")])
def test_a_column_of_dates_serves_the_values_beside_it(read, read_all, names):
    header = "{},ETF,,{},BRL".format(*names)
    text = lines(header, f"{C},1.5,,{A},7.5", f"{D},1.6,,{B},7.6", f",,,{C},7.7")
    found = {asset.name: days(asset) for asset in read_all(text).assets}
    assert found == {"ETF": [C, D], "BRL": [A, B, C]}
    assert days(read(text, columns={"close": "BRL"})) == [A, B, C]


def test_other_dates_in_one_assets_rows_are_not_its_dates(read, refusal):
    rows = [f"{day},2024-03-28,10.5,2024-06-28,11.{n}" for n, day in enumerate((A, B, C, D))]
    assert days(read(lines("Date,Expiry,Open,Next,Close", *rows))) == [A, B, C, D]
    text = lines("Date,Open,Dates,Close", f"{A},10.5,{B},10.6", f"{B},10.7,{C},10.8")
    assert "'Open' has other dates than its close" in refusal(text)
    assert days(read(text, columns={"date": "Date"})) == [A, B]


@pytest.mark.parametrize(
    "header",
    [
        "Index Level :,Price\nCurrency :,USD\n\nDate,WORLD,EUROPE",
        "Index Level,Price\n,WORLD,EUROPE",
        "Type,Price,Index\nDate,WORLD,EUROPE",
        ",WORLD,EUROPE\n,($/bbl),($/mt)",
        ",WORLD,EUROPE\nDate,USD/oz,USD/bbl",
        "Name,WORLD,EUROPE\nCode,MSWRLD$,MSEROP$\nCurrency,USD,USD",
        "Date,WORLD,EUROPE\n,Points,Level",
        "Series,WORLD,EUROPE\nPeriod,USD,USD",
    ],
)
def test_the_header_is_the_row_of_names(read_all, header):
    reading = read_all(dated([A, B, C], ["1.5,7.5", "1.6,7.4", "1.7,7.3"], header))
    assert [asset.name for asset in reading.assets] == ["WORLD", "EUROPE"]


def test_every_row_and_column_is_used_or_counted(read):
    titles = "\n".join(["Title"] * 9)
    rows = [f"{A},1.5,a,1", "", f"{B},,b,2", f"{C},1.6,c,3", f"{C},1.6,c,3", "Source: us"]
    found = counts(read(lines(f"{titles}\n\nDate,Close,Remark,", *rows)))
    assert found == {"skipped-rows": 12, "unused-columns": 2, "no-close": 1, "duplicate-rows": 1}


def test_a_row_that_no_note_counts_stops_the_reading(read, monkeypatch):
    monkeypatch.setattr(prices, "without_filled", lambda rows, _: (rows[1:], []))
    with pytest.raises(CheckFailed, match="Of 3 rows, 2 were used and 0 are counted"):
        read(dated([A, B, C]))


@pytest.mark.parametrize("options", [{}, {"columns": {"close": "5"}}])
def test_binance_bars_with_no_header_and_a_change_of_unit(read, options):
    bars = random_prices(500, start="2024-01-01", freq="D").assign(volume=7.5)
    start = bars.index.astype("datetime64[ms]").astype("int64").to_numpy()
    start = start * np.where(bars.index.year > 2024, 1000, 1)
    export = bars.assign(end=start + 86_399_999, quote=9.5, trades=3).set_axis(start)
    asset = read(export.to_csv(header=False), **options)
    pd.testing.assert_frame_equal(asset.bars, bars, check_freq=False)
    assert counts(asset) == {"unused-columns": 3}


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "order", ["open high low close", "low high open close", "close high low open"]
)
@pytest.mark.parametrize("form", ["%Y.%m.%d", "%Y.%m.%d,00:00", "%Y%m%d"])
def test_the_values_of_a_headerless_bar_show_its_columns(read, order, form, step):
    bars = random_prices(60)
    text = bars[order.split()][::step].to_csv(header=False, date_format=form).replace('"', "")
    pd.testing.assert_frame_equal(read(text).bars, bars, check_freq=False)


@pytest.mark.parametrize("header", ["Date,Close", "ym,Close", ",Close", "yyyymm,Index"])
@pytest.mark.parametrize(
    "write", [lambda m: m.strftime("%Y%m"), lambda m: float(m.strftime("%Y.%m"))]
)
def test_months_as_numbers(read, header, write):
    values = [1900 + 1.5 * n for n in range(60)]
    asset = read(dated(list(map(write, MONTHS)), values, header))
    assert days(asset) == list(MONTHS[:-1].end_time.strftime("%F"))
    assert closes(asset) == values[:-1]


def test_crsp_midpoints_factors_codes_and_renamed_tickers(read_all):
    reading = read_all(
        lines(
            "PERMNO,date,TICKER,BIDLO,ASKHI,PRC,CFACPR,OPENPRC",
            f"1,{A},FB,198,204,200,2,202",
            f"1,{B},FB,-98,-103,-101,1,",
            f"1,{C},META,,,-99.99,1,",
            f"1,{D},META,101,104,103,1,102",
            f"2,{A},BRK,9,11,10,1,10",
            f"3,{A},BRK,90,110,100,1,100",
        )
    )
    assert [asset.name for asset in reading.assets] == ["META", "BRK 2", "BRK 3"]
    expected = [[101, 102, 99, 100], [np.nan, 103, 98, 101], [102, 104, 101, 103]]
    np.testing.assert_array_equal(reading.assets[0].bars, expected)
    assert reading.printed["META"].first_close == 200


@pytest.mark.parametrize("code", [-99.99, -999, -99, -66])
def test_codes_for_a_missing_value(read, code):
    assert closes(read(dated([A, B, C], [10.5, code, 11.5]))) == [10.5, 11.5]


def test_a_code_among_values_of_its_size_is_a_value(read):
    values = [-60.0, -63.0, -66.0, -70.0]
    assert closes(read(dated([A, B, C, D], values))) == values


@pytest.mark.parametrize("name", ["1 Mo", "XYZ"])
def test_a_yield_may_be_zero_and_may_halve(read, name):
    values = [3.7, 0, 3.6, 1.8, 0.9, *[0.04, 0.02, 0, 0.01, 0.03] * 6, -0.02]
    asset = read(dated(weekdays(len(values)), values, f"Date,{name}"))
    assert (closes(asset), counts(asset)) == ([3.7, *values[2:]], {"no-close": 1})


def test_a_price_of_zero_is_missing_however_cheap_the_asset(read):
    close = random_prices(60)["close"] / 1e4
    close.iloc[30] = 0
    assert counts(read(close.to_csv())) == {"no-close": 1}


@pytest.fixture
def factors(tmp_path):
    random = np.random.default_rng(0)
    columns = {"Mkt": random.normal(0.5, 4, 60), "Bill": 0.3 + random.normal(0, 0.01, 60).cumsum()}
    table = pd.DataFrame(columns, MONTHS.strftime("%Y%m")).round(2)
    annual = table[:5].set_axis(range(1990, 1995))
    text = f"Made from our data.\n\n{table.to_csv()}\n Annual Factors\n{annual.to_csv()}\nOurs\n"
    (tmp_path / "factors.csv").write_text(text)
    return tmp_path / "factors.csv", table


def test_no_column_of_a_table_of_returns_passes_for_a_price(refusal, factors):
    assert "--returns percent" in refusal(factors[0])
    assert "--returns percent" in refusal(factors[1]["Bill"].rename("RF").to_csv())


def test_declared_returns_are_compounded(read_all, read, refusal, factors):
    path, table = factors
    market, _ = read_all(path, returns="percent").assets
    np.testing.assert_allclose(closes(market), 100 * (1 + table["Mkt"][:-1] / 100).cumprod())
    assert "second-table" in counts(market)
    text = dated([A, B, C], ["7,0.1", "8,0", "9,-0.05"], "Date,NAV,Return")
    assert closes(read(text, returns="fraction")) == pytest.approx([110, 110, 104.5])
    assert "loss of 100% or more" in refusal(path, returns="fraction", columns={"close": "Mkt"})
    assert "too large to be returns" in refusal(dated([A, B, C]), returns="percent")


def test_returns_serve_as_a_series(factors):
    options = ReadOptions(columns={"value": "Mkt"})
    series = read_series(factors[0], options, lag_days=0, before_close=False, as_of=None)
    assert series.releases["value"].tolist() == factors[1]["Mkt"].tolist()


@pytest.mark.parametrize("factor", [0.97, 0.25])
@pytest.mark.parametrize("columns", [["open", "high", "low", "close"], ["open", "close"]])
def test_a_raw_range_beside_an_adjusted_close_is_left_out(read, factor, columns):
    bars = random_prices(300)[columns]
    bars.loc[: bars.index[200], "close"] *= factor
    asset = read(bars.to_csv())
    assert (list(asset.bars), len(asset.bars)) == (["close"], 300)
    assert "range-unusable" in counts(asset)


def test_a_misdated_range_stays_for_the_leak_checks(read):
    bars = random_prices(300)
    assert "high" in read(bars.shift(2).assign(close=bars["close"]).to_csv()).bars


@pytest.mark.parametrize(
    ("header", "is_flagged"),
    [
        ("Date,Close", True), ("Unadjusted prices\nDate,Close", True), ("Date,Adj Close", False),
        ("Adjusted for splits\nDate,Close", False), ("Not adjusted\nDate,Close", True),
    ],
)  # fmt: skip
def test_a_possible_split_is_dated_unless_the_file_says_that_it_is_adjusted(
    read, header, is_flagged
):
    notes = read(dated([A, B, C], [99, 100, 50], header)).notes
    assert [C in n.message for n in notes if n.code == "possible-split"] == [True] * is_flagged


@pytest.mark.parametrize(
    "write", [str, lambda day: (pd.Timestamp(day) - pd.Timestamp("1899-12-30")).days]
)
def test_a_second_column_of_dates_may_start_late_or_be_unformatted(read_all, write):
    later = weekdays(30, "2021-03-01")
    pairs = ["#N/A N/A,#N/A N/A"] * 10 + [f"{write(day)},{n + 7}.5" for n, day in enumerate(later)]
    rows = [
        f"{day},{n + 1}.5,{pair}"
        for n, (day, pair) in enumerate(zip(weekdays(40), pairs, strict=True))
    ]
    assert days(read_all(lines("Date,A,When,B", *rows)).assets[1]) == later


def test_months_in_the_last_column_and_returns_in_brackets(read):
    text = lines("Return,ym", "10%,202401", "(5.0%),202402", "1%,202403")
    assert closes(read(text, returns="percent")) == pytest.approx([110, 104.5])


def test_a_title_alone_is_no_header(read):
    asset = read(lines("Our prices", f"{A},1.5", f"{B},1.6"))
    assert (closes(asset), counts(asset)) == ([1.5, 1.6], {"skipped-rows": 1})
