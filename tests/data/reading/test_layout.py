import numpy as np
import pytest

from tests.data.reading.support import FILES, closes, counts, dated, days, lines, weekdays
from tests.support import random_prices

DAYS = ["2024-01-11", "2024-01-12", "2024-01-15"]
ROWS = [f"{day},10.{n}5,12.5,9.5,11.{n}5" for n, day in enumerate(DAYS)]
HEADER = "Date,Open,High,Low,Close"
CLOSES = [11.05, 11.15, 11.25]


def by_name(reading):
    return {asset.name: closes(asset) for asset in reading.assets}


def test_a_thai_export(read):
    asset = read(FILES / "thai_export.csv")
    assert (asset.name, days(asset)) == ("thai_export", DAYS)
    assert asset.bars.iloc[0].drop("volume").to_dict() == {
        "open": 999.5,
        "high": 1204,
        "low": 998.75,
        "close": 1202,
    }


@pytest.mark.parametrize(
    "header",
    [
        "DATE , OPEN , HIGH , LOW , CLOSE", "timestamp,1. open,2. high,3. low,4. close",
        "Date,Open (USD),High (USD),Low (USD),Close (USD)", "t,o,h,l,c", ",open,high,low,close",
        "Date,Ouv., Plus Haut,Plus Bas,Dernier", "Дата,Откр.,Макс.,Мин.,Цена",
        "TARİH,AÇILIŞ,YÜKSEK,DÜŞÜK,ŞİMDİ", "날짜,시가,고가,저가,종가", "Ngày,Mở,Cao,Thấp,Lần cuối",
        "Date,Open,High,Low,Close Close price adjusted for splits.",
        "Index,SPY.Open,SPY.High,SPY.Low,SPY.Close", "Dates,PX_OPEN,PX_HIGH,PX_LOW,PX_LAST",
    ],
)  # fmt: skip
def test_headers(read, header):
    bar = read(lines(header, *ROWS)).bars.iloc[0].to_dict()
    assert bar == {"open": 10.05, "high": 12.5, "low": 9.5, "close": 11.05}


def test_the_close_beats_its_lookalikes(read):
    header = "Date,Prev Close,Last,Close (t-1),Close,Price,Value"
    assert closes(read(lines(header, "2024-01-11,1.5,2.5,3.5,4.5,5.5,6.5"))) == [4.5]


def test_a_named_close_overrules_every_header(read, refusal):
    text = lines("Date,Close,Adj Close,Mid", "2024-01-11,1.5,2.5,3.5")
    assert closes(read(text, columns={"close": "mid"})) == [3.5]
    assert closes(read(text, columns={"close": "Close"})) == [1.5]
    assert closes(read(text, columns={"close": "Adj Close"})) == [2.5]
    assert "'Adj Close', 'Mid'" in refusal(text, columns={"close": "Bid"})
    assert "no column role" in refusal(text, columns={"closing": "Mid"})


@pytest.mark.parametrize(
    "above",
    [
        "Prices of AAA\n\n",
        "sep=,\n",
        "Security,AAA Index\nStart Date,01/11/2024\nEnd Date,01/15/2024\nCurrency,USD\n\n",
        "Date,2024-02-01\nPage,1\n",
        '# Saved 2024-02-01 by "me"\n',
    ],
)
@pytest.mark.parametrize("header", [HEADER, "When,Open,High,Low,Close"])
def test_titles_and_footers(read, above, header):
    below = [",,,,", "Average,10.1,12.5,9.5,11.1", '"Downloaded 2024-02-01,\nfor own use"']
    asset = read(above + lines(header, ",USD,USD,USD,USD", ROWS[0], "", *ROWS[1:], *below))
    assert (days(asset), closes(asset)) == (DAYS, CLOSES)
    assert "skipped-rows" in counts(asset)


def test_pasted_exports_repeat_their_header(read, refusal):
    assert closes(read(lines(HEADER, ROWS[0], HEADER, *ROWS[1:]))) == CLOSES
    assert "row 3 starts a second table" in refusal(
        lines(HEADER, ROWS[0], "Date,Close,High,Low,Open", *ROWS[1:])
    )


def test_values_without_a_date_are_named(refusal):
    assert "row 3" in refusal(lines(HEADER, ROWS[0], ",10.5,12.5,9.5,11.5", ROWS[2]))


@pytest.mark.parametrize("separator", ["\t", ";", "|", "   "])
def test_separators(read, separator):
    assert closes(read(lines(HEADER, *ROWS).replace(",", separator))) == CLOSES


def test_a_space_before_quoted_cells(read):
    assert closes(read(lines("Date, Close", '2024-01-11, "1,234.5"'))) == [1234.5]


@pytest.mark.parametrize("count", [1, 3])
def test_unquoted_thousands_commas_are_refused(refusal, count):
    values = [*["999.5"] * (3 - count), *["1,000.5"] * count]
    assert f"row {5 - count} has more cells" in refusal(dated(DAYS, values))


@pytest.mark.parametrize("closing", ["", '"'])
def test_a_stray_quote_cannot_swallow_rows(refusal, closing):
    rows = [f"{day},{n}.5,note" for n, day in enumerate(weekdays(8))]
    rows[2], rows[5] = rows[2].replace("note", '"note'), rows[5] + closing
    assert "row 4 has a quotation mark" in refusal(lines("Date,Close,Remark", *rows))


def test_files_without_a_header(read, refusal):
    assert closes(read("2024-01-11,1.5\n2024-01-12,2.5\n")) == [1.5, 2.5]
    assert "no header row" in refusal("2024-01-11,1.5,7.5\n2024-01-12,2.5,7.5\n")
    assert closes(read("\n".join(ROWS), columns={"close": "5"})) == CLOSES
    assert closes(read("2024.01.11,00:00,10.5,12.5,9.5,11.5,700\n")) == [11.5]


def test_two_header_rows(read_all):
    reading = read_all(FILES / "two_tickers.csv")
    assert by_name(reading) == {"AAA": [10.5, 10.75, 10.25], "BBB": [51, 52.5]}
    assert reading.assets[1].bars["open"].tolist() == [50, 51.5]


def test_each_security_keeps_its_own_dates(read_all):
    first, second = read_all(FILES / "side_by_side.csv").assets
    assert (first.name, days(first)) == ("AAA Index", DAYS)
    assert (second.name, days(second), closes(second)) == ("BBB Index", DAYS[1:], [51, 52.5])


@pytest.mark.parametrize(
    "header",
    [
        "Date,A,LOW", "Ticker,A,LOW\nDate,,", "Date,Close_A,Close_LOW", "Date,A Close,LOW Close",
        ",A,LOW\n,Close,Close", "Price,Close,Close.1\nTicker,A,LOW\nDate,,",
        "Date,Close (A),Close (LOW)",
    ],
)  # fmt: skip
def test_wide_files(read_all, header):
    reading = read_all(dated(DAYS, ["1.5,7.5", "1.6,7.4", "1.7,7.3"], header), name="unused")
    assert by_name(reading) == {"A": [1.5, 1.6, 1.7], "LOW": [7.5, 7.4, 7.3]}


@pytest.mark.parametrize("header", ["Symbol", "Name", "Paper"])
def test_long_files(read_all, header):
    rows = [
        f"{n},{name},{day},{n + len(name)}.5"
        for n, day in enumerate(DAYS)
        for name in ("NA", "007")
    ]
    columns = {"ticker": header} if header == "Paper" else {}
    reading = read_all(lines(f",{header},Date,Close", *rows), columns=columns)
    assert by_name(reading) == {"NA": [2.5, 3.5, 4.5], "007": [3.5, 4.5, 5.5]}


def test_a_long_file_with_an_unknown_or_empty_ticker(refusal):
    rows = [f"{name},{day},{len(name)}.5" for day in DAYS for name in ("A", "BB")]
    assert "--column ticker=" in refusal(lines("Paper,Date,Close", *rows))
    assert "row 8" in refusal(lines("Symbol,Date,Close", *rows, ",2024-01-16,1.5"))


def test_one_asset_is_named_by_the_option_or_the_file(read):
    text = lines("Symbol,Date,Close", *(f"AAA,{day},1.5" for day in DAYS))
    assert (read(text).name, read(text, name="Mine").name) == ("sample", "Mine")


def test_an_empty_asset_does_not_stop_the_others(read_all):
    reading = read_all(dated(DAYS, ["1.5,", "1.6,", "1.7,"], "Date,AAA,GONE"))
    assert list(by_name(reading)) == ["AAA"]
    assert reading.unreadable == {"GONE": "No row has a close. Export it again, with prices."}


def test_unknown_names_for_one_bar_are_not_four_assets(read, refusal):
    text = (
        random_prices(60).set_axis(["Avamine", "Kõrgeim", "Madalaim", "Sulgemine"], axis=1).to_csv()
    )
    assert "--column close=" in refusal(text)
    assert closes(read(text, columns={"close": "Sulgemine"})) == random_prices(60)["close"].tolist()


@pytest.mark.parametrize("header", ["Date,Open,High,Low,Volume", "Date,OPEN,HIGH,LOW,FINAL"])
def test_a_missing_close_is_not_replaced(refusal, header):
    assert "found no close" in refusal(lines(header, *ROWS))


def test_two_closes_are_refused(refusal):
    assert "2 columns could be the close" in refusal(
        dated(DAYS, ["1.5,2.5"] * 3, "Date,Close,Close")
    )


def test_tickers_that_are_also_column_names(read_all):
    names = ["AAPL", "SON", "MSFT", "SYM", "IBM", "MAX", "KO", "T"]
    rows = [",".join(f"{n}{at}.5" for at in range(1, 9)) for n in (4, 5, 4)]
    assert list(by_name(read_all(dated(DAYS, rows, ",".join(["Date", *names]))))) == names


def test_columns_passed_over_for_a_vague_close_are_named(read):
    (note,) = read(dated(DAYS, ["1.5,2.5"] * 3, "Date,Growth,Value")).notes
    assert note.message.startswith("Left out 1 column: 'Growth'.")
    assert "features = [...]" in note.message


def test_dates_in_three_columns(read):
    assert (
        days(read(dated([day.replace("-", ",") for day in DAYS], header="Year,Month,Day,SPX")))
        == DAYS
    )


@pytest.mark.parametrize("header", ["Date,Close,Vol.", "Date,SPX,Volume", "Date,A.Close,A.Volume"])
def test_volume_is_kept_with_its_gaps(read, header):
    asset = read(dated(DAYS, ["1.5,2.5K", "1.6,none yet", "1.7,0"], header))
    np.testing.assert_array_equal(asset.bars["volume"], [2500, np.nan, 0])
    assert (closes(asset), asset.notes) == ([1.5, 1.6, 1.7], ())


@pytest.mark.parametrize("close", ["Close", "SPX"])
def test_named_columns_become_features(read, refusal, close):
    text = dated(DAYS, ["1.5,0,a", "1.6,,b", "1.7,70,c"], f"Date,{close},RSI,Remark")
    np.testing.assert_array_equal(read(text, features=("rsi",)).bars["x:rsi"], [0, np.nan, 70])
    assert "features names the column 'macd', but" in refusal(text, features=("macd",))
    assert "'remark', which holds no numbers" in refusal(text, features=("remark",))


def test_volume_and_features_are_not_adjusted(read):
    text = lines("Date,Close,Adj Close,Volume,rsi", "2024-01-11,10,5,700,30")
    bar = read(text, features=("rsi",)).bars.iloc[0].to_dict()
    assert bar == {"close": 5, "volume": 700, "x:rsi": 30}


@pytest.mark.parametrize(
    "text",
    [
        lines("Date,Symbol,Close,rsi", "2024-01-11,A,1.5,30", "2024-01-11,B,2.5,70"),
        lines("Price,Close,Close,rsi,rsi", "Ticker,A,B,B,A", "2024-01-11,1.5,2.5,70,30"),
    ],
)
def test_each_ticker_gets_its_own_feature(read_all, text):
    assets = read_all(text, features=("rsi",)).assets
    assert {asset.name: asset.bars["x:rsi"].item() for asset in assets} == {"A": 30, "B": 70}


def test_unseen_differences_do_not_split_a_ticker(read_all):
    names = ["Crédit A", "Crédit\xa0A", "Cre\u0301dit A\u200b"]
    rows = [
        f"{own},{day},1.5" for name, day in zip(names, DAYS, strict=True) for own in (name, "B")
    ]
    assert by_name(read_all(lines("Symbol,Date,Close", *rows))).keys() == {"Crédit A", "B"}
