from datetime import date

import numpy as np
import pytest

from tests.data.reading.support import counts, days, lines, weekdays

A, B, C, D = weekdays(4)
HEADER = "date,signal,up,label_known_on"


def table(first="1", second="0", known=B):
    return lines(HEADER, f"{A},0.5,{first},{known}", f"{B},-0.5,{second},{C}", f"{C},0.25,,{D}")


def known_on(asset):
    return asset.known_on.dt.strftime("%Y-%m-%d").fillna("").tolist()


@pytest.mark.parametrize("pair", ["1 0", "1.0 0.0", "+1 -1", "TRUE False", "Up DOWN"])
def test_labels(read, pair):
    asset = read(table(*pair.split()), label="up")
    np.testing.assert_array_equal(asset.label, [1, 0, np.nan])
    assert known_on(asset) == [B, C, ""]
    assert asset.features.to_dict("list") == {"signal": [0.5, -0.5, 0.25]}


@pytest.mark.parametrize("pair", ["1 2", "1 0.4", "up flat", "0 -1"])
def test_other_labels_are_refused(refusal, pair):
    assert "row 3, column 'up'" in refusal(table(*pair.split()), label="up")


@pytest.mark.parametrize("known", [A, "2024-01-05", "soon"])
def test_a_known_on_date_must_follow_its_row(refusal, known):
    assert "row 2, column 'label_known_on'" in refusal(table(known=known), label="up")


def test_a_label_without_its_date_stays_unknown(read):
    np.testing.assert_array_equal(read(table(known=""), label="up").label, [np.nan, 0, np.nan])


def test_a_table_is_never_read_as_prices(refusal):
    assert '--label "up"' in refusal(table().replace("signal", "close"))
    assert '--label "up"' in refusal(lines("date,a,up", f"{A},5.5,1", f"{B},5.6,0"))


def test_without_known_on_dates_the_horizon_is_required(read, refusal):
    text = lines("date,a,up", *(f"{day},5.5,1" for day in (D, C, B, A)))
    assert "--horizon" in refusal(text, label="up")
    asset = read(text, label="up", horizon=2)
    assert known_on(asset) == [C, D, "", ""]
    assert asset.label.isna().tolist() == [False, False, True, True]
    assert any("2 rows later" in note.message for note in asset.notes)


def test_as_of_blanks_labels_known_later(read):
    asset = read(table(), label="up", as_of=date.fromisoformat(B))
    assert (days(asset), known_on(asset)) == ([A, B], [B, ""])
    np.testing.assert_array_equal(asset.label, [1, np.nan])


def test_features_are_numbers_or_truths_and_gaps_stay(read):
    header = ",date,a,remark,is_high,empty,up,Seen"
    text = lines(header, f"0,{A},,fine,True,,1,{B}", f"1,{B},2.5,odd,False,,0,{C}")
    asset = read(text, label="UP", known_on="seen")
    assert list(asset.features) == ["a", "is_high"]
    np.testing.assert_array_equal(asset.features, [[np.nan, 1], [2.5, 0]])
    assert counts(asset) == {"unused-columns": 3, "missing-features": 1}


def test_known_on_follows_the_date_columns_order(read):
    text = lines(HEADER, "30/01/2024,0.5,1,01/02/2024", "31/01/2024,0.5,1,02/02/2024")
    assert known_on(read(text, label="up")) == ["2024-02-01", "2024-02-02"]


def test_decision_dates_are_not_moved(read):
    text = lines(HEADER, "2024-01-01,0.5,1,2024-02-01", "2024-02-01,0.5,1,2024-03-01")
    asset = read(text, label="up")
    assert (asset.frequency, days(asset)) == ("monthly", ["2024-01-01", "2024-02-01"])


def test_different_rows_for_one_date_are_refused(refusal):
    assert "rows 4 and 5" in refusal(table() + f"{C},0.75,,{D}\n", label="up")


def test_a_table_of_several_assets(read_all):
    rows = [f"{name},{day},0.5,{up},{D}" for day in (A, B) for name, up in (("X", 1), ("Y", 0))]
    assets = read_all(lines(f"ticker,{HEADER}", *rows), label="up").assets
    assert {asset.name: asset.label.tolist() for asset in assets} == {"X": [1, 1], "Y": [0, 0]}


@pytest.mark.parametrize(
    ("header", "cause"),
    [("date,a,a,up", "2 columns are named 'a'"), ("date,a,b,c", "names the column 'up'")],
)
def test_faulty_headers(refusal, header, cause):
    assert cause in refusal(lines(header, f"{A},1.5,2.5,1"), label="up", horizon=1)
