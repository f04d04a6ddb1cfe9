import csv
import json
import re
from datetime import date

import pandas as pd
import pytest

from tests.models.support import centred_mean
from tests.support import (
    EVERY_MODEL,
    flag_codes,
    make_run,
    random_prices,
    run_file,
    signal_table,
    write_study,
)
from updown.data.errors import CheckFailed, InputError
from updown.study.compute import workers
from updown.study.store.saved_run import run_folders


def test_the_saved_run_has_the_documented_files(price_run):
    predictions = pd.read_csv(price_run.folder / "predictions.csv")
    calendar = pd.read_csv(price_run.folder / "calendar.csv")
    assert ",".join(predictions) == "asset,date,label_known_on,block,model,score,predicted,actual"
    assert ",".join(calendar) == (
        "asset,block,role,first,last,rows,train_first,train_last,train_rows,last_label_known_on,"
        "purged_rows,"
        "gap_rows,selection_first,selection_last,selection_rows,selection_last_known_on"
    )
    asset = json.loads((price_run.folder / "run.json").read_text())["assets"][0]
    known = predictions.dropna()
    errors = (known.predicted != known.actual).groupby(known.model).sum().to_dict()
    assert errors.pop("baseline") == asset["baseline"]["errors"]
    assert errors == {name: model["errors"] for name, model in asset["models"].items()}
    assert len(predictions) == 8 * (asset["test"]["decisions"] + 1)
    assert len(predictions) == 8 * calendar.query("role == 'test'").rows.sum()
    assert (price_run.folder / "inputs/walk.csv").read_bytes() == (
        price_run.folder.parents[1] / "walk.csv"
    ).read_bytes()


def test_no_file_of_a_run_names_a_local_folder(many_asset_run):
    local = many_asset_run.folder.parents[1].name.encode()
    assert [p for p in many_asset_run.folder.rglob("*.*") if local + b"/" in p.read_bytes()] == []


def test_worker_processes_give_the_same_bytes_as_one_thread(price_run, tmp_path, monkeypatch):
    (tmp_path / "models.py").write_text("raise SystemExit('the wrong models')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "MIN_TASKS_FOR_PROCESSES", 1)
    again = run_file(
        write_study(tmp_path, {"walk": random_prices()}, models=EVERY_MODEL),
        tmp_path / "runs",
        jobs=2,
    )
    for name in ("predictions.csv", "calendar.csv"):
        assert again.path(name).read_bytes() == price_run.path(name).read_bytes()


@pytest.mark.parametrize(
    ("rows", "freq", "start", "expected"),
    [
        (1_100, "B", "2018-01-03", ("2020-01-01", "2021-01-01", "quarter")),
        (200, "B", "2020-01-20", ("2020-08-01", "2020-10-01", "month")),
        (300, "W-FRI", "2010-01-08", ("2013-01-01", "2015-01-01", "year")),
        (120, "ME", "2000-10-31", ("2006-01-01", "2009-01-01", "year")),
    ],
)
def test_default_calendars(tmp_path, rows, freq, start, expected):
    pin = make_run(tmp_path, {"a": random_prices(rows, 0, start, freq)}).record.assets[0].calendar
    assert (str(pin.validation_start), str(pin.test_start), pin.block) == expected


@pytest.mark.parametrize(
    ("frame", "settings", "message"),
    [
        (random_prices(150), {}, "found 150 daily rows, and need at least 200"),
        (random_prices(5), {}, "found 5 daily rows"),
        (random_prices(210, freq="D"), {}, r"found 210 daily rows, and need at least 2[56]\d"),
        (random_prices(), {"target": {"frequency": "monthly"}}, "found 13 monthly rows"),
        (random_prices(), {"calendar": {"test_start": date(2030, 1, 1)}}, "the data ends on 2021"),
        (random_prices() * 0 + 5, {}, "The close never changes"),
    ],
)
def test_data_that_cannot_be_tested_leaves_no_run(tmp_path, frame, settings, message):
    with pytest.raises(InputError, match=message):
        make_run(tmp_path, {"a": frame}, **settings)
    assert list((tmp_path / "runs").glob("[!.]*")) == []


def test_a_horizon_longer_than_a_block(tmp_path):
    run = make_run(tmp_path, {"a": random_prices(400)}, target={"horizon": 30})
    assert {block.purged_rows for block in run.detail(run.record.assets[0]).blocks} == {29}
    assert "small-sample" in flag_codes(run)


def test_weekly_bars_from_daily_prices(tmp_path):
    run = make_run(tmp_path, {"a": random_prices(1_602)}, target={"frequency": "weekly"})
    assert set(run.predictions(run.record.assets[0])["date"].dt.day_name()) == {"Friday"}


def test_an_asset_that_cannot_be_evaluated_is_named_and_the_others_finish(many_asset_run):
    record = many_asset_run.record
    assert [asset.name for asset in record.assets] == ["AAA", "BBB", "CCC"]
    assert [(each.name, "found 50" in each.reason) for each in record.skipped] == [("SHORT", True)]
    assert record.ledger.tests == 12
    assert set(many_asset_run.predictions(record.assets[1])["asset"]) == {"BBB"}


def test_an_unreadable_file_among_several_is_named_without_its_folder_or_prices(tmp_path):
    study = write_study(tmp_path, {"a": random_prices(), "b": random_prices()})
    with (tmp_path / "b.csv").open("a") as file:
        file.write("2021-02-24,1,1,1,about 999.6\n")
    (skipped,) = run_file(study, tmp_path / "runs").record.skipped
    assert skipped.name == "b"
    assert skipped.reason.startswith("b.csv: ")
    assert "row 302" in skipped.reason
    assert "999" not in skipped.reason


def test_files_with_one_name_in_two_folders_are_both_kept(tmp_path):
    for seed, market in enumerate(["thai", "uk"]):
        (tmp_path / market).mkdir()
        random_prices(260, seed).to_csv(tmp_path / market / "prices.csv")
    run = make_run(tmp_path, {}, data=[{"path": "*/prices.csv"}])
    assert [asset.name for asset in run.record.assets] == ["thai-prices", "uk-prices"]
    assert len({source.saved_as for source in run.record.sources}) == 2


@pytest.mark.parametrize(
    ("vouched", "leaks", "verdict", "flags"),
    [
        (True, False, "beats-baseline", set()),
        (False, False, "suspect", {"timing-unverified"}),
        (True, True, "suspect", {"likely-leak"}),
    ],
)
def test_a_tables_win_needs_its_timing_vouched_for(tmp_path, vouched, leaks, verdict, flags):
    frame = signal_table()
    frame["noise"] += 9 * frame["up"] * leaks
    entry = {"label": "up"} | ({"timing_checked": "Generated"} if vouched else {})
    run = make_run(tmp_path, {"table": frame}, entry=entry)
    assert run.record.assets[0].models["ridge"].verdict == verdict
    assert flag_codes(run) - {"small-sample"} == flags


def test_a_failed_audit_leaves_no_run(tmp_path, monkeypatch):
    centred_mean(monkeypatch)
    with pytest.raises(CheckFailed, match="Future audit"):
        make_run(tmp_path, {"a": random_prices()})
    assert run_folders(tmp_path / "runs") == []


def test_an_assets_name_is_never_a_formula(tmp_path):
    run = make_run(tmp_path, {"a": random_prices()}, entry={"name": '=HYPERLINK("x", "y")'})
    for name in ("predictions.csv", "calendar.csv"):
        rows = list(csv.reader(run.path(name).read_text().splitlines()))
        assert {row[0] for row in rows[1:]} == {"""'=HYPERLINK("x", "y")"""}


def test_a_study_name_cannot_leave_the_runs_folder(tmp_path):
    run = make_run(tmp_path, {"a": random_prices()}, name="../../ดัชนี/..")
    assert run.folder.parent == tmp_path / "runs"
    assert re.fullmatch(r"run-2021-02-23-[0-9a-f]{8}", run.folder.name)
