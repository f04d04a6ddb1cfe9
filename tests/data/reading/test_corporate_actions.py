"""Splits that a file's factors undo, and the events that it only marks."""

import numpy as np
import pandas as pd
import pytest

from tests.data.reading.support import closes, days, lines, weekdays
from updown.data.resampling import resample

DAYS = weekdays(6)
TRUE = np.array([100, 102, 102, 104, 101, 103.0])
SPLIT = np.array([1, 1, 1, 2, 1, 1.0])


def export(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    "evidence",
    [
        {"DlyCumFacPr": 1 / SPLIT.cumprod()},
        {"DlyFacPrc": SPLIT},
        {"DisFacPr": np.where(SPLIT > 1, SPLIT - 1, np.nan)},
        {"DlyRetx": pd.Series(TRUE).pct_change().round(6)},
        {"DlyRet": pd.Series(TRUE).pct_change().round(6) + np.array([0, 0, 0.01, 0, 0, 0])},
    ],
)
def test_crsps_current_layout_is_dated_and_adjusted(read, evidence):
    price = TRUE / SPLIT.cumprod()
    asset = read(
        export(
            PERMNO=1,
            DlyCalDt=DAYS,
            DlyPrc=price,
            DlyPrevDt=["2024-01-05", *DAYS[:-1]],
            **evidence,
            DlyClose=np.where(np.arange(6) == 1, np.nan, price),
        )
    )
    assert (days(asset), closes(asset)) == (DAYS, pytest.approx(TRUE, rel=1e-5))


def test_a_split_on_a_repeated_row_counts_once(read):
    rows = (f"{DAYS[0]},100,1", f"{DAYS[1]},51,2", f"{DAYS[1]},51,2", f"{DAYS[2]},52,1")
    assert closes(read(lines("DlyCalDt,DlyPrc,DlyFacPrc", *rows))) == [100, 102, 104]


def test_returns_of_another_record_adjust_nothing(read):
    percent = 100 * pd.Series(TRUE).pct_change()
    assert closes(read(export(date=DAYS, PRC=TRUE, RET=percent))) == TRUE.tolist()


def test_a_close_of_the_users_own_is_not_adjusted_again(read):
    text = export(date=DAYS, DlyPrc=TRUE / SPLIT.cumprod(), DlyFacPrc=SPLIT, mine=TRUE)
    assert closes(read(text, columns={"close": "mine"})) == TRUE.tolist()


@pytest.mark.parametrize("header", ["MthPrevDt", "Previous date", "Settlement Date"])
def test_another_kind_of_date_dates_no_close(read, header):
    other = {header: weekdays(6, "2024-01-05")}
    assert days(read(export(Date=DAYS, Volume=7, **other, Close=TRUE))) == DAYS


def test_dates_of_unknown_meaning_are_asked_about(read, refusal):
    text = export(Date=DAYS, Volume=7, Stichtag=weekdays(6, "2024-01-05"), Close=TRUE)
    assert "--column date=" in refusal(text)
    assert days(read(text, columns={"date": "Date"})) == DAYS


def test_compustats_factors_give_total_returns(read_all):
    paying, other = read_all(
        export(
            tic=list("AAABBB"),
            datadate=DAYS[:3] * 2,
            prccd=[100, 49, 50, 10, 11, 12],
            ajexdi=[2, 1, 1, 1, 1, 1],
            trfd=[1, 1.05, 1.05, *[np.nan] * 3],
        )
    ).assets
    assert (closes(paying), closes(other)) == (pytest.approx([50, 51.45, 52.5]), [10, 11, 12])


@pytest.mark.parametrize("order", [1, -1])
def test_marks_change_no_close_and_outlive_their_row(read, order):
    frame = pd.DataFrame(
        {
            "Date": DAYS,
            "Close": [100, 99, np.nan, 98, 97, 96],
            "Dividends": [0, 1, 0.99, 0, 0, 0],
            "Capital Gains": [0, 2, 0, 0, 0, 0],
            "Stock Splits": ["", "", "", "", "2:1", "0"],
            "Contract": ["H4", "H4", "H4", "H4", "", "M4"],
        }
    )
    asset = read(frame[::order].to_csv(index=False))
    assert closes(asset) == [100, 99, 98, 97, 96]
    assert asset.bars["payout"].tolist() == pytest.approx([0, 0.03, 0.01, 0, 0])
    assert asset.bars["split_or_roll"].tolist() == [0, 0, 0, 1, 1]
    assert resample(asset, "weekly").bars["payout"].tolist() == pytest.approx([0.04])


def test_each_asset_of_a_wide_file_has_its_own_marks(read_all):
    columns = {"A.Close": TRUE, "A.Dividends": SPLIT - 1, "B.Close": TRUE, "B.Dividends": 0}
    first, second = read_all(export(Date=DAYS, **columns)).assets
    assert (np.flatnonzero(first.bars["payout"]), second.bars["payout"].any()) == ([3], False)


def test_a_running_dividend_marks_nothing(read):
    asset = read(export(Date=DAYS, Close=TRUE, Dividend=[2, 2, 2, 2.1, 2.1, 2.1]))
    assert not asset.bars["payout"].any()


def test_unknown_fields_beside_tickers_are_not_assets(read_all, refusal):
    text = export(Date=DAYS[:3] * 2, Symbol=list("AAABBB"), Px=TRUE, Qty=1000 * SPLIT)
    assert "--column close=" in refusal(text)
    assert len(read_all(text, columns={"close": "Px"}).assets) == 2


def test_names_that_only_resemble_marks_and_other_dates(read, read_all):
    later, rising = weekdays(30, "2024-01-09"), np.arange(100.0, 130)
    columns = {"Date": weekdays(30), "Growth": rising, "NEXT LN Equity": later, "Dividend": rising}
    assert [days(asset) for asset in read_all(export(**columns)).assets] == [weekdays(30), later]
    assert not read(export(Date=DAYS, Close=TRUE, split="train")).bars["split_or_roll"].any()
