"""The Python interface, as a quant meets it."""

import json
import os
import subprocess
import sys
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import updown
from tests import support
from tests.support import (
    QUICK_MODELS,
    ROOT,
    random_prices,
    signal_table,
    stand_in_report,
    write_study,
)
from updown.study.ledger.chain import read_ledger
from updown.study.verify.refit import refit

BOUNDARY = "Direction accuracy does not imply portfolio profit."
RIDGE = {"use": ["ridge"], "ridge": {"alpha": [1]}}
WALK = random_prices(230)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("updown.reporting.pdf.render_pdf", stand_in_report)
    return tmp_path


def test_a_frame_gives_the_files_calls_and_is_saved_in_the_run(folder):
    frame = WALK * np.pi  # so that every digit of a float matters
    write_study(folder, {"walk": frame})
    printed = json.loads(support.updown("run", "study.toml", "--json", "--out", "cli").out)
    run = updown.run(frame, name="walk", models=QUICK_MODELS, jobs=1)
    pd.testing.assert_frame_equal(run.predictions, updown.open_run("cli").predictions)
    assert run.verdicts.to_dict("records") == [
        {"asset": "walk", "model": model}
        | {key: found[key] for key in ("error_rate", "edge", "p_adjusted", "verdict")}
        | {"information": found["information"]["verdict"]}
        for model, found in printed["assets"][0]["models"].items()
    ]
    assert run.calendar["train_last"].lt(run.calendar["first"]).all()
    assert run.report.is_file()
    assert "made the same" in refit(run.saved, False, 1, updown.Progress())
    again = updown.run(frame, name="walk", models=QUICK_MODELS, jobs=1)
    assert (run.is_new, again.is_new, again.folder) == (True, False, run.folder)


@pytest.mark.parametrize(
    "shape",
    [
        lambda walk: walk["close"],
        lambda walk: walk["close"].rename(None),
        lambda walk: walk.rename_axis(None),
        lambda walk: walk.reset_index(),
        lambda walk: walk.reset_index().sample(frac=1, random_state=0),
        lambda walk: walk.tz_localize("America/New_York"),
        lambda walk: walk.to_period("D"),
        lambda walk: walk.set_axis(walk.index.date),
        lambda walk: walk.convert_dtypes(),
        lambda walk: pa.table(walk.reset_index()),  # which takes the same way in as polars
        lambda walk: walk.astype(str),
        lambda walk: walk.assign(ticker="SPY").set_index("ticker", append=True),
        lambda walk: pd.concat({"SPY": walk}, axis=1, names=["Ticker", "Price"]).swaplevel(axis=1),
    ],
)
def test_a_frame_in_any_usual_shape_gives_the_same_closes(shape):
    closes = updown.read(shape(WALK))["close"]
    assert closes.tolist() == WALK["close"].tolist()
    assert closes.index.tolist() == WALK.index.tolist()


def test_reading_lists_repairs_and_names_several_assets():
    assert "repeat" in " ".join(updown.read(pd.concat([WALK, WALK.tail(1)])).attrs["notes"]).lower()
    wide = pd.DataFrame({"AAA": WALK["close"], "BBB": random_prices(230, 1)["close"]})
    rows = updown.read(wide, as_of="2020-01-31")
    assert rows.groupby("asset").size().to_dict() == {"AAA": 23, "BBB": 23}
    table = updown.read(signal_table(50), label="up")
    assert table.columns.tolist() == ["signal", "noise", "label", "label_known_on"]


def test_runs_and_validations_enter_one_ledger():
    tried = updown.validate(WALK, models=QUICK_MODELS)
    assert tried.candidates["candidate"].tolist()[:2] == ["k=3", "k=9"]
    assert len(read_ledger(Path("runs"))) == 1
    updown.run(WALK, models=QUICK_MODELS)
    second = updown.run(WALK, models=RIDGE)
    assert len(read_ledger(Path("runs"))) == 3
    assert "test-reused" in set(second.flags["code"])


def test_frames_without_names_are_told_apart_and_continued():
    first = updown.run(WALK, models=RIDGE)
    other = updown.run(random_prices(230, 1), models=RIDGE)
    longer = updown.run(random_prices(250), models=RIDGE)
    assert longer.record.study == first.record.study != other.record.study
    assert longer.record.assets[0].since.run == first.record.id


def test_frames_stand_for_every_kind_of_data_file():
    run = updown.run(
        {"=A/B": WALK, "=a/b": random_prices(230, 1)},
        series=[{"path": random_prices(230, 2)["close"].rename("oil"), "lag_days": 0}],
        target={"benchmark": random_prices(230, 3)},
        models=RIDGE,
    )
    saved = {source.role: source.file for source in run.record.sources}
    assert saved == {"data": "=a-b-2.csv", "series": "oil.csv", "benchmark": "benchmark.csv"}
    assert set(run.calendar["asset"]) == set(run.predictions["asset"]) == {"=A/B", "=a/b"}
    assert run.pooled["model"].tolist() == ["ridge"]


def test_keywords_override_a_study_file_key_by_key(folder):
    study = write_study(folder / "sub", {"walk": WALK}, target={"horizon": 2})
    grid = {"knn": {"k": np.arange(5, 8)}}
    run = updown.run(study, as_of=pd.Timestamp("2020-11-02 16:00"), models=grid, source="Me")
    settings = run.record.settings
    assert (settings.models.use, settings.models.knn.k) == (QUICK_MODELS["use"], [5, 6, 7])
    assert (settings.target.horizon, settings.data[0].source) == (2, "Me")
    assert run.record.as_of == date(2020, 11, 2)


@pytest.mark.parametrize(
    ("data", "keywords", "message"),
    [
        (WALK.head(0), {}, "is empty"),
        (WALK.head(40), {}, "need at least 200"),
        (WALK.reset_index(drop=True), {}, "data.csv: .*date"),
        (WALK.to_numpy(), {}, "data should be a file or a DataFrame, and is of type ndarray"),
        (None, {}, "data should be a file or a DataFrame"),
        ([], {}, "data is empty"),
        (WALK, {"horizon": 5}, r"belongs under \[target\]"),
        (WALK, {"modles": {}}, "Did you mean models"),
        (WALK, {"models": ["knn"]}, "models: should be a table"),
        (WALK, {"as_of": "last week"}, "as_of should be a date"),
        (WALK, {"jobs": -1}, "jobs is -1"),
        (WALK, {"features": {"custom": [{"function": len}]}}, "Save it in a file"),
        (WALK, {"out": "/dev/null/runs"}, "Cannot write to the folder"),
    ],
)
def test_bad_input_raises_an_error_of_the_one_family(data, keywords, message):
    with pytest.raises(updown.InputError, match=message) as raised:
        updown.run(data, **keywords)
    assert isinstance(raised.value, updown.UpdownError)


def test_an_error_has_the_commands_message():
    run = updown.run(WALK, models=RIDGE)
    (run.folder / "predictions.csv").write_text("changed")
    with pytest.raises(updown.CheckFailed) as raised:
        updown.verify(run.folder)
    assert isinstance(raised.value, updown.UpdownError)
    assert support.updown("verify", run.folder).err == f"Failed: {raised.value}\n"


def test_a_notebook_shows_verdicts_and_the_boundary_and_keeps_text_as_text():
    run = updown.run({"<b>$A$</b>": WALK}, models=RIDGE)
    tried = updown.validate({"<b>$A$</b>": WALK}, models=RIDGE)
    for result in (run, tried):
        assert BOUNDARY in repr(result)
        assert BOUNDARY in result._repr_html_()
        assert "&lt;b&gt;$A$" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
    assert "no-evidence" in run._repr_html_()
    assert "no-evidence" not in tried._repr_html_()


def test_importing_loads_no_library():
    code = "import sys; was = set(sys.modules); import updown; print(*set(sys.modules) - was)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"updown"}


def test_every_public_name_exists_and_says_what_it_is():
    assert dir(updown) == updown.__all__
    assert [name for name in updown.__all__ if not getattr(updown, name).__doc__] == []
    assert not hasattr(updown, "absent")


def test_a_call_leaves_its_host_as_it_found_it():
    script = Path(__file__).with_name("host_script.py")
    root = str(ROOT)
    env = os.environ | {"PYTHONPATH": os.pathsep.join([os.environ.get("PYTHONPATH", root), root])}
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, env=env)
    assert (done.returncode, done.stdout) == (0, "changed: []\n"), done.stderr
