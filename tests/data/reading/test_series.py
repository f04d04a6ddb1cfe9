from datetime import date

import pandas as pd
import pytest

from tests.data.reading.support import FILES, dated, lines
from updown.data.assets import ReadOptions
from updown.data.errors import InputError
from updown.data.outside import as_known
from updown.data.reading import read_series


@pytest.fixture
def series(tmp_path):
    def read(content, lag_days=None, before_close=False, as_of=None, **options):
        path = content
        if isinstance(content, str):
            path = tmp_path / "series.csv"
            path.write_text(content, encoding="utf-8")
        timing = {"lag_days": lag_days, "before_close": before_close, "as_of": as_of}
        return read_series(path, ReadOptions(**options), **timing)

    return read


def releases(series):
    return [
        (f"{a:%F}", f"{b:%F}", value) for a, b, value in series.releases.itertuples(index=False)
    ]


@pytest.mark.parametrize(
    ("stamps", "end"),
    [
        (["2024-01-08", "2024-01-09"], "2024-01-08"),
        (["2024-01-08", "2024-01-15"], "2024-01-14"),
        (["2024-01-06", "2024-01-13"], "2024-01-12"),
        (["2024-02-01", "2024-03-01"], "2024-02-29"),
        (["2024-02-15", "2024-03-15"], "2024-03-14"),
        (["2024-03-28", "2024-04-30"], "2024-03-31"),
        (["2024M02", "2024M03"], "2024-02-29"),
        (["2024-01-01", "2024-04-01"], "2024-03-31"),
        (["2024-03-01", "2024-06-01"], "2024-05-31"),
        (["2024-02-15", "2024-05-15"], "2024-05-14"),
        (["2024-Q1", "2024-Q2"], "2024-03-31"),
        (["2023-01-01", "2024-01-01"], "2023-12-31"),
        (["2023", "2024"], "2023-12-31"),
        (["2024-01-31", "2024-03-20", "2024-05-08", "2024-06-12"], "2024-01-31"),
    ],
)
def test_the_lag_counts_from_the_periods_end(series, stamps, end):
    first = releases(series(dated(stamps, header="DATE,CPI"), lag_days=15))[0]
    assert first == (end, f"{pd.Timestamp(end) + pd.Timedelta(days=16):%F}", 100.5)


def test_before_close_allows_the_day_of_publication(series):
    text = dated(["2024-01-08", "2024-01-09"], [0, -0.5], "Date,Change")
    assert releases(series(text, lag_days=0))[0] == ("2024-01-08", "2024-01-09", 0)
    assert releases(series(text, lag_days=0, before_close=True))[0] == (
        "2024-01-08",
        "2024-01-08",
        0,
    )


def test_there_is_no_default_lag(series):
    with pytest.raises(InputError, match=r"series\.csv: .*lag_days"):
        series(dated(["2024-01-01", "2024-02-01"]))


def test_a_price_file_gives_its_plain_close(series):
    text = dated(["2024-01-08", "2024-01-09"], ["9,10,5", "9,11,6"], "Date,Open,Close,Adj Close")
    found = series(text, lag_days=0, name="spx")
    assert (found.name, found.has_vintages, found.releases["value"].tolist()) == (
        "spx",
        False,
        [10, 11],
    )


def test_one_of_several_series_must_be_chosen(series):
    text = dated(["2024-01-08", "2024-01-09"], ["1,3", "2,4"], "Date,CPI,PPI")
    with pytest.raises(InputError, match="--column value="):
        series(text, lag_days=0)
    assert series(text, lag_days=0, columns={"value": "PPI"}).releases["value"].tolist() == [3, 4]


@pytest.mark.parametrize("name", ["vintages_wide.csv", "vintages_long.csv"])
def test_vintages(series, name):
    found = series(FILES / name)
    assert found.has_vintages
    assert releases(found) == [
        ("2023-12-31", "2024-02-03", 100),
        ("2024-01-31", "2024-02-03", 110),
        ("2024-01-31", "2024-03-09", 120),
        ("2024-02-29", "2024-03-09", 150),
        ("2024-01-31", "2024-04-06", 125),
        ("2024-02-29", "2024-04-06", 135),
        ("2024-03-31", "2024-04-06", 160),
    ]
    assert releases(series(FILES / name, as_of=date(2024, 4, 5))) == releases(found)[:4]


def test_vintages_are_no_prices(refusal):
    assert "[[series]]" in refusal(FILES / "vintages_wide.csv")
    assert "[[series]]" in refusal(FILES / "vintages_long.csv")


def test_a_single_vintage_with_a_lag_counts_as_revised(series):
    found = series(dated(["2024-01-01", "2024-02-01"], header="date,CPI_20250101"), lag_days=10)
    assert not found.has_vintages
    assert releases(found)[0] == ("2024-01-31", "2024-02-11", 100.5)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2024-02-01,2024-01-15,2", "published before"),
        ("2024-02-01,,2", "no date"),
        ("2024-01-01,2024-02-05,2", "different values"),
    ],
)
def test_faulty_vintages(series, row, cause):
    with pytest.raises(InputError, match=cause):
        series(lines("date,release_date,GDP", "2024-01-01,2024-02-05,1", row))


@pytest.mark.parametrize(
    "text",
    [
        lines(
            "date,X_20240308,X_20240405", "2023-12-01,90,90", "2024-01-01,110,110",
            "2024-02-01,150,.",
        ),
        lines(
            "date,realtime_start,value", "2023-12-01,2024-03-08,90", "2024-01-01,2024-03-08,110",
            "2024-02-01,2024-03-08,150", "2024-02-01,2024-04-05,.",
        ),
        lines(
            "date,realtime_start,realtime_end,value", "2023-12-01,2024-03-08,9999-12-31,90",
            "2024-01-01,2024-03-08,9999-12-31,110", "2024-02-01,2024-03-08,2024-04-04,150",
        ),
    ],
)  # fmt: skip
def test_a_withdrawn_value_is_not_used_from_then_on(series, text):
    known = as_known(series(text), pd.DatetimeIndex(["2024-04-05", "2024-04-06"]))
    assert known.to_numpy().tolist() == [[150, 40], [110, 20]]


@pytest.mark.parametrize(
    "text",
    [
        lines("date,X_20240202,X_20240308", "2024-01-01,110,.", "2024-02-01,.,150"),
        lines(
            "date,realtime_start,realtime_end,value", "2024-01-01,2024-02-02,2024-06-01,110",
            "2024-02-01,2024-03-08,2024-06-01,150",
        ),
    ],
)  # fmt: skip
def test_unchanged_values_and_the_day_of_download_withdraw_nothing(series, text):
    known = as_known(series(text), pd.DatetimeIndex(["2024-07-01"]))
    assert known.to_numpy().tolist() == [[150, 40]]
