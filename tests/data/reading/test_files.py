import gzip
import io
import os
import re
import subprocess
import sys
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from tests.data.reading.support import FILES, closes, counts, dated, days, weekdays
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
        ("utf-8", "Fecha,Apertura,Último"), ("cp1254", "Tarih,Açılış,Şimdi"),
        ("cp932", "日付,始値,終値"), ("cp949", "날짜,시가,종가"), ("utf-32", "Date,Open,Close"),
    ],
)  # fmt: skip
def test_encodings(read, encoding, header):
    asset = read(dated(weekdays(30), ["1.5,1.25"] * 30, header).encode(encoding))
    assert asset.bars.iloc[0].to_dict() == {"open": 1.5, "close": 1.25}


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1251", "Газпром"), ("cp874", "ปตท"), ("gbk", "贵州茅台"), ("cp1252", "Crédit Agricole")],
)
def test_names_below_an_ascii_header(read_all, encoding, name):
    rows = [f"{day},{own},{n}.25" for own in ("BP", name) for n, day in enumerate(weekdays(99))]
    assets = read_all("\n".join(["Date,Name,Close", *rows]).encode(encoding)).assets
    assert [asset.name for asset in assets] == ["BP", name]
    (note,) = (note for note in assets[0].notes if note.code == "encoding")
    assert name.encode(encoding).decode(re.search(r"read as (\w+)", note.message)[1]) == name
    assert "--encoding" in note.message


def test_a_refusal_names_the_encoding_that_was_taken(refusal):
    content = dated(DAYS, ["1.5,1.25"] * 3, "Дата,Откр.,Макс.").encode("cp1251")
    assert re.search(r"found no close.*read as cp1251.*--encoding", refusal(content))


@pytest.mark.parametrize(
    ("encoding", "price"),
    [("utf-8", "£1.5"), ("utf-8", "1.5\xa0€"), ("cp1252", "1.5 €")],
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
        (b"PK\x03\x04broken", "damaged archive"),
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
        (lambda: b"Date,Close\n2024-01-08,1," + b"x" * 5_000_000 + b"\n", "bytes in a line"),
        (lambda: b"a," * (limits.COLUMNS + 1) + b"\n", "columns"),
        (lambda: b"\n" * (limits.ROWS + 1), "rows"),
        (lambda: b"Date" + b",a" * 40_000 + b"\n2024-01-08,1" * 8_000, "cells"),
    ],
)
def test_text_past_a_limit(refusal, content, limit):
    assert f"{limit}, and this file has" in refusal(content())


@pytest.mark.parametrize("rows_before", [1, 300])
def test_a_huge_cell_is_named_as_the_cause(refusal, rows_before):
    rows = b"2024-01-08,1\n" * rows_before
    assert "a cell of over" in refusal(b"Date,Close\n" + rows + b"x" * 200_000)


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


def test_a_row_of_countless_empty_cells_is_refused_unread(refusal, workbook, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_CELLS", 1_000)
    with zipfile.ZipFile(workbook(Data=TABLE)) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace(b"</row>", b"<c/>" * 1_000 + b"</row>", 1)
    assert "1,000 cells, and this file has at least 1,008" in refusal(zipped(parts))


@pytest.mark.parametrize("name", ["three_days.xls", "three_days.ods", "three_days_from_1904.xlsb"])
def test_other_workbooks(read, name):
    asset = read(FILES / name)
    assert (days(asset), closes(asset)) == (DAYS, [119.125, 120.5, 118])


def test_unformatted_dates_in_a_1904_workbook(read, workbook):
    book = openpyxl.load_workbook(path := workbook(Data=[TABLE[0], (43837, 1.5), (43838, 2.5)]))
    book.epoch = CALENDAR_MAC_1904
    book.save(path)
    assert days(read(path)) == DAYS[:2]


@pytest.mark.parametrize("row", [(DAYS[0], "=1+1"), ("=DATE(2024,1,8)", 1.5)])
def test_formulas_with_no_saved_values_are_named(refusal, workbook, row):
    assert "formulas with no saved values" in refusal(workbook(Data=[TABLE[0], row, row]))


def zipped(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def test_a_table_in_an_archive(read, workbook):
    for content in (dated(DAYS).encode(), workbook(Data=TABLE).read_bytes()):
        assert days(read(gzip.compress(content))) == DAYS
        asset = read(zipped({"README.txt": "Hi", "__MACOSX/._a": "x", "folder/a": content}))
        assert (days(asset), counts(asset)) == (DAYS, {"unused-files": 1})


def test_one_of_several_tables_in_an_archive_must_be_chosen(read, refusal):
    content = zipped({"a.csv": dated(DAYS), "b.csv": dated(DAYS[:2])})
    assert "'a.csv', 'b.csv'" in refusal(content)
    assert days(read(content, sheet="b.csv")) == DAYS[:2]


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.csv": content})])
def test_archives_that_are_too_large_nested_or_cut_off(refusal, monkeypatch, pack):
    monkeypatch.setattr(limits, "FILE_BYTES", 5_000)
    assert "unpacked bytes" in refusal(pack(dated(DAYS * 500, [1.5] * 1500).encode()))
    assert "archive inside another" in refusal(pack(pack(dated(DAYS).encode())))
    assert "damaged" in refusal(pack(dated(DAYS).encode())[:-9])


@pytest.mark.parametrize(("freq", "first"), [("D", "01-01"), ("W", "01-07"), ("M", "01-31")])
def test_a_parquet_period_index(read, tmp_path, freq, first):
    prices = random_prices(30).set_axis(pd.period_range("2024-01-01", periods=30, freq=freq))
    prices.to_parquet(tmp_path / "a.parquet")
    assert days(read(tmp_path / "a.parquet"))[0] == f"2024-{first}"


def test_a_fresh_process_in_an_ascii_locale(tmp_path):
    """It has not met pandas' periods either."""
    months = pd.period_range("2024-01", periods=5, freq="M")
    random_prices(5).set_axis(months).to_parquet(tmp_path / "ปตท.parquet")
    program = (
        "import pathlib, updown.data.assets as a, updown.data.reading as r\n"
        "(one,) = r.read_assets(next(pathlib.Path().iterdir()), a.ReadOptions()).assets\n"
        "print(ascii(one.name), one.bars.index[0])\n"
        "r.read_assets(pathlib.Path(one.name + '.parquet'), a.ReadOptions())"
    )
    locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=tmp_path, env=locale, capture_output=True, text=True)
    assert done.stdout.startswith(f"{'ปตท'!a} 2024-01-31")
    assert sys.platform != "linux" or "PYTHONUTF8=1" in done.stderr


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1252", "FECHA,MÁXIMO,MÍNIMO,ÚLTIMO"),
        ("cp1252", "DATA,MÁXIMA,MÍNIMA,ÚLTIMO"),
        ("cp1252", "DATUM,HÖGST,LÄGST,STÄNGNING"),
        ("cp1250", "DATA,NAJWYŻSZY,NAJNIŻSZY,ZAMKNIĘCIE"),
        ("gb18030", "日期,最高,最低,收盘\xa0"),
    ],
)
def test_headers_in_capitals_or_with_rare_letters(read, encoding, header):
    asset = read(dated(weekdays(30), ["1.5,1.1,1.25"] * 30, header).encode(encoding))
    assert asset.bars.iloc[0].to_dict() == {"high": 1.5, "low": 1.1, "close": 1.25}


@pytest.mark.parametrize("name", ["宏碁", "歐元€指數", "台灣\uff5e五十"])
def test_traditional_chinese_is_read_as_windows_writes_it(read_all, name):
    text = dated(weekdays(30), ["1.5,1.25"] * 30, f"日期,台積電股價,{name}")
    assert read_all(text.encode("cp950")).assets[1].name == name


def xml_workbook(*rows):
    return (
        '\ufeff\ufeff<?xml version="1.0"?>'
        '<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" '
        'xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">'
        f'<Worksheet ss:Name="S&P"><Table>{"".join(rows)}</Table></Worksheet></Workbook>'
    )


def test_an_xml_spreadsheet_with_skipped_cells_and_bare_ampersands(read):
    def cell(value, kind="String", more=""):
        return f'<Cell {more}><Data ss:Type="{kind}">{value}</Data></Cell>'

    header = cell("As Of", more='ss:MergeAcross="1"') + cell("NAV per Share")
    rows = [
        cell(f"{day}T00:00:00.000", "DateTime") + cell(nav, "Number", 'ss:Index="3"')
        for day, nav in zip(weekdays(2), ("145.236", "146.125"), strict=True)
    ]
    asset = read(xml_workbook(*(f"<Row>{row}</Row>" for row in (header, *rows))), sheet="S&P")
    assert (days(asset), closes(asset)) == (weekdays(2), [145.236, 146.125])


@pytest.mark.parametrize(
    ("row", "cause"), [('<Row ss:Index="999999999999"/>', "limit"), ("<Row>", "damaged")]
)
def test_a_huge_or_broken_xml_spreadsheet_is_refused(refusal, row, cause):
    assert cause in refusal(xml_workbook(row))


def test_headers_in_two_scripts(read):
    asset = read(dated(weekdays(3), ["1.5,1.25"] * 3, "日期Date,开盘Open,Close 收盘"))
    assert asset.bars.iloc[0].to_dict() == {"open": 1.5, "close": 1.25}
