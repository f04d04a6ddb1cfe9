from datetime import date

import pandas as pd
import pytest

from tests.data.reading.support import closes, counts, dated, days, lines, weekdays

WEEK = ["2024-03-27", "2024-03-28", "2024-03-29", "2024-04-01", "2024-04-02"]


def written(stamps, form):
    return list(pd.DatetimeIndex(stamps).strftime(form))


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-28", "2024/3/28", "2024.03.28", "2024. 3. 28.", "20240328", "20240328.0",
        "28/03/2024", "3/28/2024", "28.03.2024", "Mar 28, 2024", "28-MAR-2024", "28MAR2024",
        "Thursday, March 28th, 2024", "28. März 2024", "28 Mrz 2024", "28 de marzo de 2024",
        "28 mars 2024", "28 марта 2024 г.", "28 Mart 2024", "28 มี.ค. 2567", "28 มีนาคม พ.ศ. 2567",
        "๒๘/๐๓/๒๕๖๗", "2567-03-28", "113/03/28", "1130328", "113年03月28日", "2024年3月28日",
        "2024년 03월 28일", "2024/03/28(木)", "45379", "1711584000", "1711584000000",
        "1711584000000000000", "2024-03-28T00:00:00.000Z", "2024-03-28 00:00:00-05:00",
        "2024-03-28 00:00:00+13:00", "3/28/2024 4:00:00 PM", "28.03.2024 00:00:00.000 GMT+0200",
        "Thu Mar 28 2024 00:00:00 GMT+0100 (CET)", "2024-03-28 00:00:00 America/New_York",
    ],
)  # fmt: skip
def test_one_day_in_many_spellings(read, cell):
    assert days(read(dated([cell], header="Date;Close", separator=";"))) == ["2024-03-28"]


def test_index_is_zone_free_midnights(read):
    index = read(dated([f"{day} 16:00:00-04:00" for day in WEEK])).bars.index
    pd.testing.assert_index_equal(index, pd.DatetimeIndex(WEEK, name="date").as_unit("us"))


def test_spanish_tuesday_is_not_march(read):
    assert days(read(dated(["mar. 9 abr. 2024", "mié. 10 abr. 2024"]))) == weekdays(2, "2024-04-09")


def test_buddhist_leap_day(read):
    assert days(read(dated(["28/02/2567", "29/02/2567"]))) == ["2024-02-28", "2024-02-29"]


def test_two_readings_are_refused_with_both_and_the_option(read, refusal):
    text = dated(["01/02/2024", "01/03/2024", "01/04/2024"])
    message = refusal(text)
    for part in ("row 2", "2024-02-01", "2024-01-02", '--date-format "%m/%d/%Y"', "date_format ="):
        assert part in message
    assert days(read(text, date_format="%m/%d/%Y")) == weekdays(3, "2024-01-02")
    assert days(read(text, date_format="dd/mm/yyyy")) == ["2024-02-01", "2024-03-01"]


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%b %y", "%Y-%m", "%Y%m"])
def test_first_of_the_month_is_settled_by_spacing(read, form):
    months = pd.date_range("2019-01-01", periods=40, freq="MS")
    asset = read(dated(written(months, form)), dated="start")
    assert asset.frequency == "monthly"
    assert days(asset) == written(months[:-1] + pd.offsets.MonthEnd(), "%Y-%m-%d")


@pytest.mark.parametrize("form", ["%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d-%b-%y"])
@pytest.mark.parametrize("start", ["1961-11-01", "1999-11-01", "2011-11-01"])
def test_two_digit_years(read, form, start):
    stamps = weekdays(150, start)
    assert days(read(dated(written(stamps, form)))) == stamps


@pytest.mark.parametrize("header", ["วันที่,ราคาปิด", "Date,Close"])
def test_two_digit_buddhist_years(read, header):
    stamps = weekdays(60)
    cells = [f"{cell}/67" for cell in written(stamps, "%d/%m")]
    assert days(read(dated(cells, header=header))) == stamps


def test_two_digit_western_years_under_a_thai_header(read):
    stamps = weekdays(60)
    assert days(read(dated(written(stamps, "%d/%m/%y"), header="วันที่,ราคาปิด"))) == stamps


def test_roc_years_across_their_century(read):
    asset = read(dated(["99/12/30", "99/12/31", "100/01/03"]))
    assert days(asset) == ["2010-12-30", "2010-12-31", "2011-01-03"]


def test_unix_times_before_1970(read):
    stamps = weekdays(3, "1969-12-31") + weekdays(5, "1990-01-01")
    seconds = [int(pd.Timestamp(day).timestamp()) for day in stamps]
    assert days(read(dated(seconds, header="time,close"))) == stamps


def test_digits_run_together_need_their_order(read, refusal):
    text = dated(["27032024", "28032024", "29032024", "1042024", "2042024"])
    assert "--date-format" in refusal(text)
    assert days(read(text, date_format="%d%m%Y")) == WEEK


def test_dates_that_a_spreadsheet_turned_round(read):
    stamps = pd.bdate_range("2024-01-02", periods=90)
    cells = [f"{day:%Y-%d-%m}" if day.day <= 12 else f"{day:%m/%d/%Y}" for day in stamps]
    asset = read(dated(cells))
    assert days(asset) == written(stamps, "%Y-%m-%d")
    assert closes(asset) == sorted(closes(asset))
    assert counts(asset)["swapped-dates"] == sum(d.day <= 12 and d.day != d.month for d in stamps)


@pytest.mark.parametrize("position", [0, 2, 4])
@pytest.mark.parametrize("cell", ["2024-02-30", "2024-03-2x", "20244-03-28"])
def test_a_broken_date_is_named_wherever_it_is(refusal, position, cell):
    message = refusal(dated([*WEEK[:position], cell, *WEEK[position + 1 :]]))
    assert f"row {position + 2}" in message
    assert cell in message


def test_a_format_without_a_year_is_refused(refusal):
    assert "does not give the order" in refusal(dated(WEEK), date_format="%d/%m")


@pytest.mark.parametrize("hours", [2, 3, 5.5, 7, 9, 13])
def test_a_bar_stamped_the_evening_before(read, hours):
    stamps = pd.DatetimeIndex(WEEK) - pd.Timedelta(hours=hours)
    asset = read(dated([int(stamp.timestamp()) for stamp in stamps], header="time,close"))
    assert days(asset) == WEEK
    assert counts(asset) == {"evening-stamp": 5}


def test_an_evening_close_keeps_its_day(read):
    assert days(read(dated([f"{day}T21:00:00Z" for day in WEEK]))) == WEEK


def test_a_live_sunday_row_of_a_coin_is_unfinished(read):
    stamps = written(pd.date_range("2024-03-25", periods=7), "%Y-%m-%d")
    asset = read(dated([*stamps[:-1], f"{stamps[-1]} 14:21:00"]))
    assert days(asset) == stamps[:-1]
    assert [(n.code, n.examples) for n in asset.notes] == [("unfinished-session", (stamps[-1],))]


def test_monthly_bars_stamped_the_evening_before(read):
    stamps = pd.date_range("2024-01-01", periods=8, freq="MS") - pd.Timedelta(hours=7)
    asset = read(dated(written(stamps, "%Y-%m-%dT%H:%M:%SZ")), dated="start")
    assert (days(asset)[0], closes(asset)[0]) == ("2024-01-31", 100.5)


@pytest.mark.parametrize("start", ["2024-01-07", "2024-01-08"])
def test_weekly_bars_move_to_friday_and_the_newest_is_left_out(read_all, start):
    weeks = written(pd.date_range(start, periods=4, freq="7D"), "%Y-%m-%d")
    reading = read_all(dated(weeks), dated="start")
    (asset,) = reading.assets
    assert days(asset) == ["2024-01-12", "2024-01-19", "2024-01-26"]
    assert counts(asset) == {"unfinished-period": 1, "redated": 3}
    assert (reading.printed["sample"].rows, reading.printed["sample"].first_date) == (4, start)


def test_as_of_judges_a_bar_by_its_end(read):
    text = dated(["2024-01-01", "2024-02-01", "2024-03-01", "2024-04-01"])
    asset = read(text, as_of=date(2024, 3, 30), dated="start")
    assert days(asset) == ["2024-01-31", "2024-02-29"]
    assert counts(asset) == {"redated": 2}


def test_a_live_row_goes_with_its_unfinished_month(read):
    months = written(pd.date_range("2024-01-01", periods=5, freq="MS"), "%Y-%m-%d")
    assert days(read(dated([*months, "2024-05-17"])))[-1] == "2024-04-01"


def test_month_ends_stay_unless_the_last_is_early(read):
    ends = ["2024-01-31", "2024-02-29", "2024-03-29", "2024-04-30"]
    assert days(read(dated(ends))) == ends
    assert days(read(dated([*ends, "2024-05-17"]))) == ends


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("Date,Close", "%Y-%m-%d %H:%M"),
        ("<DATE>,<TIME>,<CLOSE>", "%Y.%m.%d,%H:%M:%S"),
        ("<DATE>,<TIME>,<CLOSE>", "%Y%m%d,%H%M%S"),
        ("Date,Close", "%Y%m%d%H%M%S"),
    ],
)
@pytest.mark.parametrize("step", ["5min", "12h"])
def test_intraday_data_is_refused(refusal, header, form, step):
    stamps = pd.date_range("2024-01-08 09:00", periods=12, freq=step)
    assert "holds intraday data" in refusal(dated(written(stamps, form), header=header))


def test_quarterly_rows_are_no_prices(refusal):
    assert "[[series]]" in refusal(dated(["2023Q1", "2023Q2", "2023Q3"]))


def test_a_counter_called_index_is_not_the_date(read):
    rows = (f"{30_000 + n},{day},{n + 1}.5" for n, day in enumerate(WEEK))
    assert days(read(lines("index,when,close", *rows))) == WEEK
