"""Folders that are empty, growing or damaged."""

import shutil

import pytest

from tests.dashboard.viewing import Shown, client_of, gather
from updown.study.history.index import RunIndex
from updown.study.store import checked_files


def edit(path, old, new):
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new, 1))


def test_a_missing_folder_says_how_to_make_a_run_and_is_not_created(tmp_path):
    assert "updown run" in Shown(client_of(tmp_path / "runs"), "blocks").text
    assert list(tmp_path.iterdir()) == []


def test_runs_come_and_go_without_a_restart(tmp_path, monthly_runs):
    january, february, march = monthly_runs
    client = client_of(gather(tmp_path, february))
    gather(tmp_path, march, january)
    assert list(Shown(client).options("run")) == ["2021-03-31", "2021-02-26", "2021-01-29"]
    shutil.rmtree(tmp_path / march.folder.name)
    assert Shown(client).chosen("run") == "2021-02-26"


def test_the_list_follows_runs_that_come_and_go(tmp_path, monthly_runs, planted_run):
    client = client_of(gather(tmp_path, monthly_runs[0], planted_run))
    assert "2021-01-29" in Shown(client).text
    gather(tmp_path, monthly_runs[1])
    assert "2021-02-26" in Shown(client).text
    shutil.rmtree(tmp_path / monthly_runs[1].folder.name)
    assert "2021-02-26" not in Shown(client).text


def test_one_run_s_folder_shows_that_run_alone(monthly_runs):
    assert [
        row["As of"] for row in Shown(client_of(monthly_runs[1].folder), "history").table("runs")
    ] == ["2021-02-26"]


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda run: (run / "run.json").write_text("{"), "is damaged"),
        (lambda run: (run / "run.json").unlink(), "cannot be read"),
        (lambda run: edit(run / "run.json", b"no-evidence", b"beats-baseline"), "has changed"),
        (lambda run: (run / "run.json").write_text('{"format": 99}'), "Upgrade updown"),
    ],
)
def test_a_damaged_run_is_named_and_the_others_still_show(tmp_path, monthly_runs, damage, reason):
    client, name = client_of(gather(tmp_path, *monthly_runs)), monthly_runs[2].folder.name
    damage(tmp_path / name)
    shown = Shown(client)
    assert f"1 run could not be read: {name}" in shown.text
    assert reason in shown.text
    assert str(tmp_path) not in shown.text
    assert shown.chosen("run") == "2021-02-26"

    shutil.copy(monthly_runs[2].folder / "run.json", tmp_path / name)
    assert Shown(client).chosen("run") == "2021-03-31"


@pytest.mark.parametrize(
    ("file", "page"),
    [
        ("predictions.csv", "blocks"),
        ("assets/001/detail.json", "checks"),
        ("assets/001/rows.csv", "data"),
    ],
)
def test_an_edited_file_that_still_parses_shows_no_figure(tmp_path, monthly_runs, file, page):
    client = client_of(gather(tmp_path, *monthly_runs))
    assert "cannot be shown" not in Shown(client, page).text
    edit(tmp_path / monthly_runs[2].folder.name / file, b"2020-10", b"2020-11")
    shown = Shown(client, page)
    assert f"{file} has changed" in shown.text
    assert shown.find("Graph") == shown.find("AgGrid") == []
    assert "cannot be shown" not in Shown(client, shown.options("run")["2021-02-26"]).text


def test_a_cut_off_report_is_not_served(tmp_path, price_run):
    client, name = client_of(gather(tmp_path, price_run)), price_run.folder.name
    whole = (price_run.folder / "report.pdf").read_bytes()
    for content, status in ((whole, 200), (whole[:-2], 409), (b"", 409), (whole, 200)):
        (tmp_path / name / "report.pdf").write_bytes(content)
        with client.get(f"/report.pdf?run={name}") as response:
            assert response.status_code == status
            assert (b"report.pdf has changed" in response.data) == (status == 409)
        assert ("Download the report" in Shown(client).text) == (status == 200)
        (row,) = Shown(client, "history").table("runs")
        assert row["PDF"] == {200: "PDF", 409: "Damaged"}[status]


def test_the_files_of_every_asset_are_not_read_again_for_each_viewer(
    tmp_path, many_asset_run, monkeypatch
):
    client = client_of(gather(tmp_path, many_asset_run))
    first = Shown(client, "checks").table("checks")
    monkeypatch.setattr(checked_files.CheckedRun, "detail", lambda *_: pytest.fail("It was read."))
    assert Shown(client, "checks").table("checks") == first


def test_each_run_is_read_once_and_few_are_held(tmp_path, price_run, monkeypatch):
    for number in range(checked_files.RUNS_HELD + 4):
        shutil.copytree(price_run.folder, tmp_path / f"run {number}")
    opened, real = [], checked_files.open_run
    monkeypatch.setattr(
        checked_files, "open_run", lambda folder: opened.append(folder) or real(folder)
    )
    runs = RunIndex(tmp_path)
    first, second = runs.listing(), runs.listing()
    assert len(opened) == len(first.entries) == 12
    assert first.version == second.version
    for entry in first.entries:
        checked_files.open_checked(entry.folder)
    assert len(opened) > 12
