"""The command line, as a user meets it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.models.support import centred_mean
from tests.support import random_prices, signal_table, stand_in_report, updown, write_study
from updown.study.store.saved_run import run_folders

UPDOWN = str(Path(sys.executable).with_name("updown"))
BOUNDARY = "Direction accuracy does not imply portfolio profit."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("updown.reporting.pdf.render_pdf", stand_in_report)
    write_study(tmp_path, {"walk": random_prices(230)})
    return tmp_path


def test_a_price_file_with_no_options_gives_a_verdict_for_every_model():
    random_prices(200).to_csv("short.csv")
    done = updown("run", "short.csv", "--jobs", 1)
    assert done.code == 0
    for model in ("knn", "svm", "ridge", "forest", "boosting", "vote", "stack"):
        (line,) = [line for line in done.out.splitlines() if line.startswith(model)]
        assert "no-evidence" in line
    assert BOUNDARY in done.out
    assert Path(done.out.splitlines()[-1].removeprefix("Report: ")).is_file()


def test_json_is_the_runs_record_with_its_folder():
    printed = json.loads(updown("run", "study.toml", "--json").out)
    saved = json.loads((Path(printed.pop("run")) / "run.json").read_text())
    assert printed == saved
    again = updown("run", "study.toml", "--json")
    assert "no new run was saved" in again.err
    assert [json.loads(again.out)[key] for key in ("fits", "fits_reused")] == [0, saved["fits"]]


def test_options_override_the_study_and_a_second_attempt_is_flagged():
    updown("run", "study.toml")
    done = updown(
        "run", "study.toml", "--horizon", 3, "--as-of", "2020-11-02", "--name", "x", "--json"
    )
    record = json.loads(done.out)
    assert (record["study"], record["as_of"], record["assets"][0]["horizon"]) == (
        "x",
        "2020-11-02",
        3,
    )
    assert "Flag test-reused" in done.err


def test_a_label_makes_the_file_a_table(folder):
    write_study(folder, {"table": signal_table(230)})
    done = updown("run", "study.toml", "--label", "up", "--json")
    assert json.loads(done.out)["assets"][0]["kind"] == "table"


def test_validation_only_prints_no_test_figure():
    done = updown("run", "study.toml", "--validation-only")
    assert "2020-07-01 to 2020-08-28" in done.out
    assert "no-evidence" not in done.out
    found = json.loads(updown("run", "study.toml", "--validation-only", "--json").out)
    assert [c["name"] for c in found["assets"][0]["candidates"]["knn"]] == ["k=3", "k=9"]
    assert run_folders(Path("runs")) == []


def test_many_assets_are_listed_with_the_one_left_out(folder):
    write_study(
        folder, {"[red]a": random_prices(230), "b": random_prices(230, 1), "c": random_prices(30)}
    )
    done = updown("run", "study.toml")
    pooled, assets = (table.splitlines() for table in done.out.split("\n\n")[2:4])
    assert pooled[0].startswith("All 2 assets together")
    assert [line.split()[0] for line in pooled[3:]] == ["knn", "ridge", "vote", "stack"]
    assert [line.split()[0] for line in assets[2:]] == ["[red]a", "b"]
    assert "Not evaluated: c. Too little history" in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "absent.csv"], "absent.csv does not exist"),
        (["run", "absent.toml"], "absent.toml cannot be read"),
        (["run", "."], "is a folder"),
        (["run", "empty.csv"], "empty"),
        (["run", "short.csv"], "found 40 daily rows, and need at least 200"),
        (["run", "typo.toml"], "Did you mean horizon?"),
        (["run", "study.toml", "walk.csv"], "either one study file or data files"),
        (["run", "walk.csv", "walk.csv"], "2 assets are called"),
        (["run", "walk.csv", "--column", "close"], "ROLE=HEADER"),
        (["run", "walk.csv", "--as-of", "1990-01-01"], "walk"),
        (["run", "walk.csv", "--out", "empty.csv/runs"], "Cannot write to the folder"),
        (["run", "walk.csv", "--as-of", "2999-01-01"], "is in the future"),
        (["report"], "No saved run is at runs"),
        (["verify", "nowhere"], "No saved run is at nowhere"),
        (["verify", "walk.csv"], "PDF"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_no_run(arguments, message):
    Path("empty.csv").touch()
    random_prices(40).to_csv("short.csv")
    Path("typo.toml").write_text('[[data]]\npath = "walk.csv"\n[target]\nhorzon = 2')
    done = updown(*arguments)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert list(Path("runs").glob("[!.]*")) == []


def test_a_failed_audit_exits_1(monkeypatch):
    centred_mean(monkeypatch)
    done = updown("run", "study.toml")
    assert (done.code, done.out) == (1, "")
    assert "Future audit" in done.err


def test_a_terminal_without_utf8_and_control_codes_in_names(folder):
    write_study(folder, {"walk": random_prices(230)}, entry={"name": "ดัชนี\x1b[2J"})
    done = subprocess.run(
        [UPDOWN, "run", "study.toml", "--validation-only"],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert done.returncode == 0
    assert done.stdout.startswith(rb"\u0e14")
    assert b"\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize("file", ["ดัชนี.csv", "study.toml"])
def test_a_thai_file_name_in_an_ascii_locale_blames_the_locale(folder, file):
    write_study(folder, {"ดัชนี": random_prices(230)})
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [UPDOWN, "run", file, "--validation-only"]
    done = subprocess.run(command, capture_output=True, env=ascii_locale)
    assert done.returncode == 2
    assert b"Set PYTHONUTF8=1" in done.stderr


def test_help_imports_no_heavy_library():
    code = (
        "import sys, updown.cli.app; "
        "print({'pandas', 'numpy', 'sklearn', 'dash'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
