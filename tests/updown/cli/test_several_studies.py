import json
from pathlib import Path

import pytest

import updown as package
from tests.support import random_prices, stand_in_report, updown, write_study

RIDGE = {"use": ["ridge"], "ridge": {"alpha": [1.0]}}


def write_studies(rows, **more):
    for seed, stem in enumerate(("gold", "oil")):
        prices = random_prices(rows, seed).assign(Comment=1.5, **more)
        write_study(Path(), {stem: prices}, stem, models=RIDGE)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("updown.reporting.pdf.render_pdf", stand_in_report)
    write_studies(230)


def test_the_terminal_ends_with_the_status_and_the_code_tells_of_a_failure():
    Path("bad.toml").write_text("horizon = [")
    done = updown("run", "oil.toml", "bad.toml", "gold.toml", "./oil.toml")
    assert done.code == 2
    assert "Error: bad.toml was not run." in done.err
    assert done.out.endswith(updown("status").out)
    reports = [line[8:] for line in done.out.splitlines() if line.startswith("Report: ")]
    assert [Path(each).is_file() for each in reports] == [True, True]
    assert updown("run", "oil.toml", "gold.toml").code == 0


def test_notes_that_last_month_had_too_take_one_line():
    first = updown("run", "gold.toml", "oil.toml").err.splitlines()
    assert sum("Comment" in line for line in first) == 2
    write_studies(250)
    prices = Path("oil.csv").read_text().splitlines()
    Path("oil.csv").write_text("\n".join([*prices, prices[-1]]))
    *news, last = updown("run", "gold.toml", "oil.toml").err.splitlines()
    assert last.startswith("Notes that are as in the last report: ")
    assert not any("Comment" in line for line in news)
    assert [line.split(":")[0] for line in news if "Note:" in line] == ["oil.toml"]


def test_json_has_each_run_each_failure_and_the_status():
    found = json.loads(updown("run", "gold.toml", "oil.toml", "no.toml", "--json").out)
    assert [run["ledger"]["tests"] for run in found["runs"].values()] == [2, 2]
    assert list(found["failures"]) == ["no.toml"]
    assert found["status"] == json.loads(updown("status", "--json").out)


@pytest.mark.parametrize(
    "more", [["--name", "x"], ["--calls", "oil.csv"], ["--validation-only"], ["oil.csv"]]
)
def test_what_belongs_to_one_study_is_refused(more):
    assert updown("run", "gold.toml", "oil.toml", *more).code == 2
    assert not Path("runs").exists()


def test_python_returns_the_runs_and_the_failures():
    found = package.run_all([Path("oil.toml"), "no.toml", "gold.toml"], target={"horizon": 2})
    assert [run.record.assets[0].horizon for run in found.runs.values()] == [2, 2]
    assert list(found.runs) == ["oil.toml", "gold.toml"]
    assert isinstance(found.failures["no.toml"], package.InputError)
    assert "no.toml failed" in repr(found)
