"""Tables whose dates, header or close are not where most files have them."""

import calendar
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from tests.data.reading.support import FILES, closes, counts, dated, days, lines, weekdays
from tests.support import random_prices

DAYS, EARLIER = weekdays(30), weekdays(30, "2019-01-07")
BARS = random_prices(30).round(2)
CLOSES = BARS["close"].tolist()


def table(header, *columns):
    return lines(header, *(",".join(map(str, row)) for row in zip(*columns, strict=True)))


def test_dates_to_the_right_of_their_values(read_all):
    first, second = read_all(table("SPX,Date,NKY,Date", CLOSES, DAYS, CLOSES, EARLIER)).assets
    assert (days(first), days(second)) == (DAYS, EARLIER)


def test_a_last_column_of_other_dates_changes_nothing(read):
    assert days(read(table("Close,Date,Volume,Ex Date", CLOSES, DAYS, CLOSES, EARLIER))) == DAYS


def test_serial_numbers_that_pandas_wrote_as_floats_are_dates(read_all):
    serials = (pd.DatetimeIndex(EARLIER) - pd.Timestamp("1899-12-30")).days.astype(float)
    _, second = read_all(table("Date,SPX,When,NKY", DAYS, CLOSES, serials, CLOSES)).assets
    assert (second.name, days(second)) == ("NKY", EARLIER)


def test_shillers_close_is_not_his_real_price(read):
    others = [BARS["high"]] * 3
    asset = read(table("Date,P,D,E,CPI,Price", DAYS, CLOSES, *others, 20 * BARS["close"]))
    assert closes(asset) == CLOSES


def test_a_time_in_digits_is_no_price(read):
    content = table("", DAYS, ["000000"] * 30, *(BARS[name] for name in BARS))
    assert read(content).bars.to_numpy().tolist() == BARS.to_numpy().tolist()


def test_rows_above_a_late_header_are_data(read):
    rows = dated(DAYS, CLOSES).splitlines()
    asset = read(lines(*rows[1:11], rows[0], *rows[11:]))
    assert (closes(asset), counts(asset)) == (CLOSES, {"skipped-rows": 1})


def test_rows_that_describe_the_columns_do_not_name_them(read_all):
    head = (
        "Units,USD,Index\nSource,WM,RBA\nPublication date,2024-03-01,2024-03-01\nSeries ID,AUD,TWI"
    )
    assets = read_all(table(head, DAYS, CLOSES, BARS["high"])).assets
    assert [(asset.name, days(asset)) for asset in assets] == [("AUD", DAYS), ("TWI", DAYS)]


def test_a_row_of_units_beside_the_word_date_is_counted(read_all):
    content = table(",Gold,Oil\nDate,USD per ounce,USD per barrel", DAYS, CLOSES, BARS["high"])
    gold, _ = read_all(content).assets
    assert (gold.name, counts(gold)) == ("Gold", {"skipped-rows": 1})


def test_a_record_with_a_column_for_each_month(read, refusal):
    header = ",".join(["Year", *calendar.month_abbr[1:], "YTD"])
    content = lines(header, "2022," + "10,-5," * 6 + "30", "2023,-10,20,1" + "," * 10 + "9")
    asset = read(content, returns="percent")
    assert closes(asset)[:2] == pytest.approx([110, 104.5])
    assert closes(asset)[12] == pytest.approx(100 * 1.045**6 * 0.9)
    assert (days(asset)[0], days(asset)[12]) == ("2022-01-31", "2023-01-31")
    assert counts(asset)["unused-columns"] == 1
    assert "row 3," in refusal(content.replace(",20,", ",soon,"), returns="percent")


def test_fractions_do_not_pass_for_percentages(refusal):
    returns = np.random.default_rng(0).normal(0, 0.01, 30).round(4).tolist()
    assert "too small" in refusal(dated(DAYS, returns), returns="percent")


def test_logarithmic_returns(read):
    content = dated(DAYS[:2], np.log([1.1, 0.95]).tolist(), "Date,Log return")
    assert closes(read(content, returns="fraction")) == pytest.approx([110, 104.5])


@pytest.mark.parametrize("name", ["Bank Rate", "US10Y", "FEDFUNDS"])
def test_a_rate_may_be_cut_in_steps_to_zero(read, name):
    rates = [4.5] * 10 + [2.25] * 10 + [1.0] * 5 + [0.0] * 5
    asset = read(dated(DAYS, rates, f"Date,{name}"))
    assert (closes(asset), counts(asset)) == (rates, {})


def test_an_ods_with_too_many_cells_is_refused_before_it_is_loaded(refusal, monkeypatch):
    row = (
        b'<table:table-row table:number-rows-repeated="5000"><table:table-cell office:value="1" '
        b'office:value-type="float" table:number-columns-repeated="5000"/></table:table-row>'
    )
    content = io.BytesIO()
    with zipfile.ZipFile(FILES / "three_days.ods") as old, zipfile.ZipFile(content, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</table:table>", row + b"</table:table>"))
    monkeypatch.delattr("python_calamine.CalamineWorkbook")
    assert "the limit is 20,000,000 cells" in refusal(content.getvalue())
