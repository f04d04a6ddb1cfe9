import tomllib
from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.support import random_prices
from updown.data.asset_names import AssetFinder
from updown.data.assets import AsFiled, Prices, ReadOptions
from updown.data.call_records import CallOptions
from updown.data.errors import InputError
from updown.data.reading import read_assets
from updown.data.reading.calls import read_calls

DATES = ["2024-01-15", "2024-01-16", "2024-01-17", "2024-01-18"]
BARS = random_prices(40, start="2024-01-01")
USUAL = ["up", "down", "neutral", "up"]


def assets(*names, **filed):
    return [Prices(name, "daily", BARS, filed=AsFiled(**filed)) for name in names]


@pytest.fixture
def read_file(tmp_path):
    def read_lines(lines, on=None, as_of=None, columns=None, **said):
        path = tmp_path / "manager.csv"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        finder, options = AssetFinder(on or assets("prices")), ReadOptions(columns=columns or {})
        return read_calls(path, options, CallOptions(**said), finder, as_of, date(2025, 1, 1))

    return read_lines


@pytest.fixture
def read(read_file):
    return lambda *arguments, **keywords: read_file(*arguments, **keywords).records


def calls(records):
    [record] = records
    return record.calls["call"].tolist()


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
        "+ - 0 ++",
        "+ − = +",
        "OW UW N Overweight",
        "Upgrade Downgrade Maintain Accumulate",
        "Market_Outperform Sector_Underperform Sector_Perform Strong_Buy",
        "Sector_Outperformer Reduce Equal-Weight Speculative_Buy",
        "Y N neutral Y",
    ],
)
def test_every_way_of_writing_a_call_gives_the_same_calls(read, cells):
    [record] = read(column([cell.replace("_", " ") for cell in cells.split()]))
    assert record.calls["call"].tolist() == USUAL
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
    with pytest.raises(InputError, match=r"manager.csv: .*numbers = .*midpoint"):
        read(column(cells.split()))


def test_forecasts_that_are_never_below_zero_may_be_stated_as_signed(read):
    assert calls(read(column(["1%", "2%", "0%", "3%"]), numbers="signed")) == [
        "up", "up", "neutral", "up",
    ]  # fmt: skip


def test_ratings_lie_on_either_side_of_their_midpoint(read):
    assert calls(read(column(["5", "1", "3", "3.5"], "Rating"), midpoint=3)) == USUAL
    assert calls(read(column(["1", "5", "3", "2"], "Rating"), midpoint=3, reversed=True)) == USUAL
    year = ["Date,Rating", *(f"{day:%Y-%m-%d},{1 + day.day % 5}" for day in BARS.index)]
    with pytest.raises(InputError, match="midpoint = 50 lies outside"):
        read(year, midpoint=50)


@pytest.mark.parametrize(
    ("header", "cells", "numbers"),
    [
        ("Rating", "1 5 3 2", "probability"),
        ("Rating", "1 5 3 2", "signed"),
        ("Forecast", "101.5 99 103 98", "signed"),
        ("Price forecast", "48 52 55 47", "probability"),
        ("Signal", "0.6 0.3 0.45 0.8", "signed"),
    ],
)
def test_a_reading_that_the_values_contradict_is_refused(read, header, cells, numbers):
    with pytest.raises(InputError, match=f'does not fit numbers = "{numbers}"'):
        read(column(cells.split(), header), numbers=numbers)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Probability of decline", "0.3 0.7 0.5 0.1"),
        ("Crash probability", "3% 70% 50% 10%"),
        ("CRASHPROBABILITY", "3% 70% 50% 10%"),
        ("sellsignal", "no yes neutral no"),
        ("is_down", "0 1 neutral 0"),
        ("isDown", "False True neutral False"),
        ("Sell signal", "no yes neutral no"),
        ("Sell signal", "buy sell hold buy"),
        ("Short-term signal", "1 0 neutral 1"),
        ("Buy/Sell", "1 0 neutral 1"),
    ],
)
def test_a_header_that_plainly_speaks_of_a_fall_turns_its_column_round(read, header, cells):
    assert calls(read(column(cells.split(), header))) == USUAL


@pytest.mark.parametrize(
    ("header", "cells"),
    [("Recession probability", "0.3 0.7 0.5 0.1"), ("Sell signal", "-1 1 0 -1")],
)
def test_a_header_that_may_speak_of_a_fall_is_asked_about(read, header, cells):
    with pytest.raises(InputError, match="reversed = true"):
        read(column(cells.split(), header))
    assert calls(read(column(cells.split(), header), reversed=True)) == USUAL
    assert calls(read(column(cells.split(), header), reversed=False))[0] == "down"


def test_a_column_is_not_turned_round_twice(read):
    with pytest.raises(InputError, match="turned round already"):
        read(column(["0", "1", "0", "1"], "is_down"), reversed=True)


def test_views_on_bonds_are_reversed_for_yields_and_for_nothing_else(read):
    both = [*assets("Equities"), *assets("10 Yr", is_yield=True)]
    lines = column(["+,-", "-,+", "0,0", "+,-"], "Equities,10 Yr")
    with pytest.raises(InputError, match=r"'10 Yr' are yields.*reversed = true"):
        read(lines, both)
    found = read(lines, both, reversed=True)
    assert {each.asset: calls([each]) for each in found} == {"Equities": USUAL, "10 Yr": USUAL}
    assert calls(read(column(["higher", "lower", "flat", "up"]), both[1:])) == USUAL


def test_a_lone_minus_is_never_guessed(read):
    with pytest.raises(InputError, match="only - and 0"):
        read(column(["-", "0", "0", "-"]))
    found = read(column(["-", "0", "0", "-"]), words={"down": ["-"], "neutral": ["0"]})
    assert calls(found) == ["down", "neutral", "neutral", "down"]
    assert calls(read(column(["buy", "-", "sell", "buy"])))[1] == "empty"


def test_unknown_words_are_refused_with_a_key_that_can_be_pasted(read):
    lines = column(["Top pick", '"Avoid ""now"""', "Hold", "A+"])
    with pytest.raises(InputError) as refusal:
        read(lines)
    pasted = tomllib.loads(str(refusal.value)[str(refusal.value).index("words = {") :])["words"]
    assert pasted["neutral"] == ["Top pick", 'Avoid "now"', "A+"]
    assert (
        calls(read(lines, words={"up": ["top-pick", "A+"], "down": ["avoid now", "A-"]})) == USUAL
    )


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("1-Week", "-0.01"), ("current_price", "101.5"), ("Momentum", "-1"), ("Direction", "up"),
        ("Signal return", "-0.2"), ("Previous call", "buy"), ("Beat", "yes"), ("Forecast", "-0.4"),
        ("Call strength", "0.7"), ("Signal 5d", "-0.013"),
    ],
)  # fmt: skip
def test_beside_a_column_of_calls_others_are_left_out_and_listed(read, header, cell):
    found = read(column([f"{cell},{call}" for call in USUAL], f"{header},Call"))
    assert calls(found) == USUAL
    assert repr(header) in found[0].notes[-1].message


@pytest.mark.parametrize(
    ("header", "cell"), [("1-Week", "-0.01"), ("Up in 5d", "1"), ("Beta", "-0.4"), ("Px", "101")]
)
def test_beside_a_named_caller_only_plain_calls_are_callers(read, header, cell):
    assert calls(read(column([f"{cell},{call}" for call in USUAL], f"{header},Acme"))) == USUAL


def test_columns_of_signed_numbers_are_callers_once_the_study_says_so(read):
    lines = column(["0.1,-0.2,0.3"] * 4, "Acme,Zenith,1-Week")
    with pytest.raises(InputError, match="plainly holds calls"):
        read(lines)
    assert [each.caller for each in read(lines, numbers="signed")] == ["Acme", "Zenith"]
    with pytest.raises(InputError, match="plainly holds calls"):
        read(column(["0.1", "-0.2", "0.3", "0.1"], "1-Week"))


@pytest.mark.parametrize(
    ("header", "stated"),
    [
        ("Probability", "0.7 0.2 0.5 0.6"),
        ("Probability", "70% 80% 50% 60%"),
        ("P(down)", "0.3 0.8 0.5 0.4"),
    ],
)
def test_a_probability_belongs_to_the_call_beside_it(read, header, stated):
    cells = [f"{call},{number}" for call, number in zip(USUAL, stated.split(), strict=True)]
    for name in ("Call", "Acme"):
        found = read(column(cells, f"{name},{header}"))
        assert (calls(found), found[0].calls["probability"].tolist()) == (
            USUAL,
            [0.7, 0.2, 0.5, 0.6],
        )


@pytest.mark.parametrize("written", [str, str.upper, str.lower])
def test_a_brokers_file_gives_the_new_grade_or_the_new_target(read, written):
    header = written("Firm,ToGrade,FromGrade,Action,currentPriceTarget,priorPriceTarget")
    cells = ["Alder,Buy,Sell,up,120,90", "alder,Sell,Buy,main,80,120"] * 2
    [record] = read(column(cells, header))
    assert (record.caller, calls([record])) == ("Alder", ["up", "down"] * 2)
    [record] = read(column(cells, header), numbers="price")
    assert record.calls["target"].tolist() == [120, 80] * 2


@pytest.mark.parametrize("header", ["Ticker", "Asset class", "What"])
def test_tickers_are_found_however_they_are_spelt_and_the_rest_are_counted(read_file, header):
    cells = ["973,buy", "000973.SZ,sell", "aapl,buy", "ZZZ,sell"]
    found = read_file(column(cells, f"{header},Call"), assets("000973", "AAPL"))
    assert {each.asset: calls([each]) for each in found.records} == {
        "000973": ["up", "down"], "AAPL": ["up"],
    }  # fmt: skip
    assert found.unpriced == {"ZZZ": 1}


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("AAPL_daily", "Date,Close"),
        ("aapl", "Date,Close"),
        ("prices", "Date,AAPL"),
        ("prices", "Price,Close\nTicker,AAPL\nDate,"),
    ],
)
def test_calls_on_another_ticker_than_the_prices_name_are_refused(read, tmp_path, name, header):
    path = tmp_path / f"{name}.csv"
    path.write_text(f"{header}\n{BARS['close'].to_csv(header=False)}")
    prices = read_assets(path, ReadOptions()).assets
    with pytest.raises(InputError, match="its calls are on 'MSFT'"):
        read(column(["MSFT,buy"] * 4, "Stock,Call"), prices)
    assert len(calls(read(column(["AAPL,buy"] * 3 + ["MSFT,buy"], "Stock,Call"), prices))) == 3


def test_a_ticker_may_look_like_a_call(read):
    found = read(column(["EW,buy", "ADD,sell"] * 2, "Ticker,Call"), assets("EW", "ADD"))
    assert {each.asset: calls([each])[0] for each in found} == {"EW": "up", "ADD": "down"}


def test_prices_that_name_no_ticker_serve_any_one(read):
    assert len(calls(read(column(["MSFT,buy"] * 4, "Ticker,Call")))) == 4


@pytest.mark.parametrize(
    ("header", "cells", "zone"),
    [
        ("Date", "2024-01-15T19:45:12.5-05:00", "UTC-05:00"),
        ("Date", "15 Jan 2024 7:45 PM EST", "America/New_York"),
        ("Time (UTC)", "2024-01-15 19:45", "UTC"),
        ("Date,Sent", "2024-01-15,19:45", ""),
        ("timestamp", "1705347900", "UTC"),
    ],
)
def test_a_time_of_day_is_kept_with_its_zone(read, header, cells, zone):
    [record] = read([f"{header},Call", f"{cells},buy"])
    assert record.calls["zone"].to_dict() == {pd.Timestamp("2024-01-15 19:45"): zone}


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d"])
def test_calls_with_the_price_files_own_evening_stamps_follow_its_bars(read, tmp_path, form):
    stamps = BARS.index - pd.Timedelta(hours=2)
    BARS.set_axis(stamps)[5:-1].to_csv(tmp_path / "prices.csv")
    prices = read_assets(tmp_path / "prices.csv", ReadOptions()).assets
    [record] = read(["time,signal", *(f"{stamp:{form}},buy" for stamp in stamps)], prices)
    assert list(record.calls.index) == list(BARS.index)


def test_a_call_dated_in_the_future_is_refused(read):
    with pytest.raises(InputError, match=r"row 6.*2029-01-19.*future"):
        read([*column(USUAL), "2029-01-19,up"], as_of=date(2024, 1, 31))


def test_several_callers_under_an_unknown_header_do_not_cancel_out(read):
    lines = ["Date,Desk,Call", *(f"{d},{row}" for d in DATES for row in ("A,buy", "B,sell"))]
    with pytest.raises(InputError, match="caller = 'Desk'"):
        read(lines)
    assert len(read(lines, columns={"caller": "Desk"})) == 2


def test_a_zero_is_asked_about_where_another_caller_writes_minus_one(read):
    with pytest.raises(InputError, match="'b' has 1 and 0, while another has -1"):
        read(column(["1,1", "-1,0", "0,0", "1,1"], "a,b"))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["up", "dwon", "up", "down"], "row 3, column 'call' holds 'dwon', which is no call"),
        (["up", "1", "up", "down"], "row 3, column 'call' holds '1', which is no call"),
        (["4700.5", "4710", "4690", "4720"], 'numbers = "price"'),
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
    records = read(["date,analyst,ticker,rating", *rows], assets("AAA", "BBB"))
    found = {(each.caller, each.asset): set(each.calls["call"]) for each in records}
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


def test_calls_that_contradict_each_other_are_a_counted_abstention(read):
    found = read([*column(["up"] * 4), "2024-01-18,down", "2024-01-17,"])
    assert calls(found) == ["up", "up", "up", "neutral"]
    assert (found[0].notes[-1].code, found[0].notes[-1].count) == ("contradictory-calls", 1)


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
    found = read_calls(path, ReadOptions(), CallOptions(), AssetFinder(assets("prices")))
    a, b, c = (each.calls["call"].tolist() for each in found.records)
    assert a == b == ["up", "down", "empty", "up"]
    assert c == ["up", "down", "down", "up"]


@pytest.mark.parametrize("header", ["Published", "Released", "Sent"])
@pytest.mark.parametrize("title", [[], ["Ratings history"], ["Ratings history", ""]])
@pytest.mark.parametrize("step", [1, -1])
def test_no_call_is_lost_under_any_header_of_the_dates(read, header, title, step):
    rows = zip([header, *DATES], ["Rating", *USUAL], strict=True)
    assert calls(read([*title, *(",".join(row[::step]) for row in rows)])) == USUAL


def test_a_missing_date_does_not_turn_the_calls_above_it_into_titles(read):
    lines = ["Sent,Rating", f"{DATES[0]},up", ",", "n/a,", *column(USUAL)[2:]]
    assert calls(read(lines)) == USUAL
