import io

import pandas as pd
import pytest
from openpyxl import load_workbook

from tests.reporting.papers import with_asset, with_record
from updown.reporting import workbook
from updown.reporting.workbook import render_workbook


def sheets(content):
    return pd.read_excel(io.BytesIO(content), sheet_name=None, engine="openpyxl")


def test_the_sheets_hold_the_runs_numbers_and_dates(price_run):
    content, asset = render_workbook(price_run), price_run.record.assets[0]
    book = sheets(content)
    assert list(book) == ["Summary", "Blocks", "Calendar", "Predictions"]
    rows = list(load_workbook(io.BytesIO(content))["Summary"].values)
    assert "Direction accuracy does not imply portfolio profit." in [row[0] for row in rows]
    ridge, model = next(row for row in rows if row[1] == "Ridge"), asset.models["ridge"]
    assert ridge[2] == "No evidence"
    assert ridge[6:8] == (model.errors, pytest.approx(model.error_rate))
    assert book["Blocks"].query("Model == 'Ridge'")["Wrong calls"].sum() == model.errors
    calendar = pd.read_csv(price_run.path("calendar.csv"), parse_dates=["train_last"])
    assert list(book["Calendar"]["Trained to"]) == list(calendar["train_last"])
    calls, printed = price_run.predictions(asset).query("model == 'ridge'"), book["Predictions"]
    assert list(printed["Date"]) == list(calls["date"])
    assert list(printed["ridge call"]) == list(calls["predicted"])
    assert list(printed["ridge score"]) == pytest.approx(list(calls["score"]))
    assert list(printed["Actual (1 is up)"].fillna(-1)) == list(calls["actual"].fillna(-1))


@pytest.mark.parametrize("name", ["=1+1", "@SUM(A1)", "#N/A", "<r>a & b</r>"])
def test_users_text_is_never_a_formula(two_signal_run, name):
    run = with_record(with_asset(two_signal_run, name=name), title="=NOW()\x07")
    book = load_workbook(io.BytesIO(render_workbook(run)))
    assert book["Summary"]["A1"].value == "=NOW()\ufffd"
    assert book["Predictions"]["A2"].value == name
    assert not {cell.data_type for sheet in book for row in sheet for cell in row} & {"f", "e"}


def test_rows_past_a_sheets_limit_go_on_the_next(two_signal_run, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 25)
    book = sheets(render_workbook(two_signal_run))
    assert (len(book["Predictions"]), len(book["Predictions 2"])) == (25, 15)


def test_one_asset_of_many(many_asset_run):
    assert set(sheets(render_workbook(many_asset_run, "BBB"))["Calendar"]["Asset"]) == {"BBB"}
