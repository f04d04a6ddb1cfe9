import csv
import json

import pytest

from tests.data.reading.support import FILES
from tests.support import random_prices
from updown.cli.check import check
from updown.data.assets import ReadOptions


@pytest.fixture
def output(tmp_path, capsys):
    def run(content, form, **options):
        path = content
        if isinstance(content, str):
            path = tmp_path / "sample.csv"
            path.write_text(content, encoding="utf-8")
        check(path, ReadOptions(**options), form)
        return capsys.readouterr().out

    return run


def test_text_shows_the_reading_the_repairs_and_the_history(output):
    text = output(FILES / "thai_export.csv", "text")
    for part in ("month, day, year", "'ล่าสุด'", "3 daily rows, 2024-01-11 to 2024-01-15"):
        assert part in text
    assert "newest-first" in text
    assert "too little history: found 3" in text
    assert "enough history" in output(random_prices().to_csv(), "text")


def test_a_note_on_every_asset_is_said_once(output):
    wide = random_prices()[["close", "open"]].set_axis(["AAA", "BBB"], axis=1)[::-1]
    text = output(wide.to_csv(), "text")
    assert text.count("newest-first") == 1
    assert text.index("All 2 assets:") < text.index("newest-first") < text.index("AAA: ")


def test_json_has_printed_dates_and_plain_closes(output):
    text = "Date,Close,Adj Close\n2024-01-01,10,9\n2024-02-01,11,10\n2024-03-01,12,11.5\n"
    found = json.loads(output(text, "json"))
    (asset,) = found["assets"]
    assert asset.pop("shortage")
    assert asset == {
        "name": "sample", "frequency": "monthly", "rows": 3, "first_date": "2024-01-01",
        "first_close": 10, "last_date": "2024-03-01", "last_close": 12,
    }  # fmt: skip
    assert [note["code"] for note in found["notes"]] == [
        "unfinished-period",
        "dates-in-doubt",
        "adjusted-close",
    ]


def test_csv_has_the_cleaned_rows_and_names_stay_text(output):
    text = "Date,=1+1,B\n2024-01-09,0.30000000000000004,2.5\n2024-01-08,0.25,\n"
    assert list(csv.reader(output(text, "csv").splitlines())) == [
        ["asset", "date", "open", "high", "low", "close"],
        ["'=1+1", "2024-01-08", "", "", "", "0.25"],
        ["'=1+1", "2024-01-09", "", "", "", "0.30000000000000004"],
        ["B", "2024-01-09", "", "", "", "2.5"],
    ]


def test_csv_of_a_table(output):
    text = "date,a,y\n2024-01-08,0.5,up\n2024-01-09,,down\n"
    assert output(text, "csv", label="y", horizon=1).splitlines() == [
        "asset,date,a,label,label_known_on",
        "sample,2024-01-08,0.5,1,2024-01-09",
        "sample,2024-01-09,,,",
    ]


def test_an_asset_that_is_left_out_is_named(output):
    assert "GONE: left out" in output("Date,A,GONE\n2024-01-08,1.5,\n", "text")


def test_vintages_are_described_as_a_series(output):
    assert "3 vintages, published 2024-02-02 to 2024-04-05" in output(
        FILES / "vintages_wide.csv", "text"
    )
    assert json.loads(output(FILES / "vintages_long.csv", "json"))["series"]["periods"] == 4
