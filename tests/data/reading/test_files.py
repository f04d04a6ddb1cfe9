import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from tests.data.reading.support import closes, dated, days, weekdays
from tests.support import random_prices
from updown.data.reading import limits

DAYS = weekdays(3)
TABLE = [("Date", "Close"), *((datetime.fromisoformat(day), 119.125) for day in DAYS)]


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("utf-16", "Date,Open,Close"), ("utf-8-sig", "Date,Open,Close"),
        ("cp1252", "Datum,Eröffn.,Zuletzt"),
        ("cp1250", "Data,Otwarcie,Zamknięcie"), ("cp1251", "Дата,Откр.,Цена"),
        ("cp874", "วันที่,ราคาเปิด,ราคาปิด"),
        ("gbk", "日期,开盘,收盘"), ("big5", "日期,開盤價,收盤價"),
        ("utf-8", "Fecha,Apertura,Último"),
    ],
)  # fmt: skip
def test_encodings(read, encoding, header):
    asset = read(dated(weekdays(30), ["1.5,1.25"] * 30, header).encode(encoding))
    assert asset.bars.iloc[0].to_dict() == {"open": 1.5, "close": 1.25}


@pytest.mark.parametrize(
    ("encoding", "header", "cells"),
    [
        ("cp1254", "Tarih,Açılış,Şimdi", "1.5,1.25"),
        ("cp932", "日付,始値,終値", "1.5,1.25"),
        ("cp949", "날짜,시가,종가", "1.5,1.25"),
        ("cp1252", "Date,Open,Close", "£1.5,£1.25"),
    ],
)
def test_an_encoding_that_few_letters_cannot_show_is_asked_for(
    read, refusal, encoding, header, cells
):
    content = dated(weekdays(30), [cells] * 30, header).encode(encoding)
    assert "--encoding" in refusal(content)
    assert read(content, encoding=encoding).bars.iloc[0].to_dict() == {"open": 1.5, "close": 1.25}


@pytest.mark.parametrize(
    ("encoding", "price"), [("utf-8", "£1.5"), ("utf-8", "1.5\xa0€"), ("cp1252", "1.5 €")]
)
def test_accents_in_tickers_and_prices(read_all, encoding, price):
    rows = [f"{day},{price},{name}" for name in ("Nestlé", "Société") for day in weekdays(30)]
    reading = read_all("\n".join(["Fecha,Último,Símbolo", *rows]).encode(encoding))
    assert [asset.name for asset in reading.assets] == ["Nestlé", "Société"]


def test_a_named_encoding(read, refusal):
    content = dated(DAYS, header="Date,Clôture").encode("cp850")
    assert days(read(content, encoding="cp850")) == DAYS
    assert "--encoding" in refusal(content, encoding="utf-8")
    assert "--encoding" in refusal(content, encoding="klingon")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Date,Close\n", "no rows with a date"),
        (b"<!doctype html><p>Sign in", "web page"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", ".xls"),
        (b"PK\x03\x04broken", "no readable .xlsx"),
        (b"PAR1broken", "not a readable Parquet"),
        (bytes(range(256)) * 20, "sample.csv"),
    ],
)
def test_files_that_hold_no_table(refusal, content, cause):
    assert cause in refusal(content)


def test_paths_that_are_no_file(refusal, tmp_path):
    assert "does not exist" in refusal(tmp_path / "nothing.csv")
    assert "is a folder" in refusal(tmp_path)


def test_the_sheet_with_a_table_is_found(read, workbook):
    asset = read(
        workbook(About=[("Saved", datetime(2024, 2, 1)), ("By", "me")], Data=[("AAA",), (), *TABLE])
    )
    assert (days(asset), closes(asset)) == (DAYS, [119.125] * 3)


def test_one_of_several_tables_must_be_chosen(read, refusal, workbook):
    path = workbook(One=TABLE, Two=TABLE[:2])
    assert "'One', 'Two'" in refusal(path)
    assert "'One', 'Two'" in refusal(path, sheet="Three")
    assert days(read(path, sheet="two")) == DAYS[:1]


def test_numeric_cells_keep_their_value_beside_text_with_commas(read, workbook):
    path = workbook(Data=[*TABLE, ("11.01.2024", "119,5"), ("15.01.2024", "1.119,5")])
    assert closes(read(path)) == [119.125] * 3 + [119.5, 1119.5]


def test_date_cells_with_buddhist_years(read, workbook):
    rows = [("วันที่", "ราคาปิด"), (datetime(2567, 1, 8), 7.25), (datetime(2567, 1, 9), 7)]
    assert days(read(workbook(Data=rows))) == DAYS[:2]


@pytest.mark.parametrize("zone", [None, "Asia/Bangkok", "America/New_York"])
def test_parquet(read, tmp_path, zone):
    prices = random_prices(30)
    prices.tz_localize(zone).to_parquet(tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(read(tmp_path / "a.parquet").bars, prices, check_freq=False)


@pytest.mark.parametrize("shape", ["long", "wide", "workbook"])
def test_many_assets_as_pandas_saves_them(read_all, tmp_path, shape):
    frames = {"AAA": random_prices(30), "BBB": random_prices(30, seed=1)}
    path = tmp_path / ("many.xlsx" if shape == "workbook" else "many.parquet")
    if shape == "long":
        long = pd.concat(frames, names=["ticker"]).reset_index()
        long.astype({"ticker": "category"}).to_parquet(path)
    elif shape == "wide":
        pd.concat(frames, axis=1).swaplevel(axis=1).to_parquet(path)
    else:
        pd.concat(frames, axis=1).to_excel(path)
    assets = read_all(path).assets
    assert [asset.name for asset in assets] == list(frames)
    for asset in assets:
        pd.testing.assert_frame_equal(asset.bars, frames[asset.name], check_freq=False)


def test_a_file_past_the_size_limit_is_not_opened(refusal, tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "2,147,483,648 bytes" in refusal(tmp_path / "big.csv")


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (lambda: b"x" * (limits.LINE_BYTES + 2), "bytes in a line"),
        (lambda: b"a," * (limits.COLUMNS + 1) + b"\n", "columns"),
        (lambda: b"\n" * (limits.ROWS + 1), "rows"),
        (lambda: b"Date" + b",a" * 40_000 + b"\n2024-01-08,1" * 8_000, "cells"),
    ],
)
def test_text_past_a_limit(refusal, content, limit):
    assert f"{limit}, and this file has" in refusal(content())


def test_a_workbook_that_unpacks_past_the_limit(refusal, workbook, monkeypatch):
    path = workbook(Data=TABLE)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1_000_000)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(1_000_000))
    assert "unpacked workbook" in refusal(path)


def test_a_far_corner_cell_does_not_fill_memory(refusal, workbook):
    book = openpyxl.load_workbook(path := workbook(Data=TABLE))
    book.active["XFD5000"] = 1
    book.save(path)
    assert "cells, and this file has" in refusal(path)


def test_parquet_text_that_unpacks_past_the_limit(refusal, tmp_path):
    text = pa.DictionaryArray.from_arrays([0] * 3_000, ["x" * 1_000_000])
    pyarrow.parquet.write_table(
        pa.table({"date": text}), tmp_path / "a.parquet", store_schema=False
    )
    assert "unpacked bytes" in refusal(tmp_path / "a.parquet")
