"""The modules that own code imports and the files that it opens, from study to verdict."""

import importlib
import shutil
import sys
from datetime import date
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from tests.outside_callers import files_of
from tests.own_code import own
from tests.support import flag_codes, make_run, random_prices, updown, write_study
from updown.data.errors import InputError
from updown.reporting.findings.page_one import page_one_remarks
from updown.study.ledger import identifier
from updown.study.progress import Progress
from updown.study.store.saved_run import open_run
from updown.study.verify.recount import recount
from updown.study.verify.refit import refit

RIDGE = {"use": ["ridge"], "ridge": {"alpha": [10]}}
CALENDAR = {"block": "year", "validation_start": date(2013, 1, 1), "test_start": date(2014, 1, 1)}
BEFORE_TEST = date(2013, 12, 31)
BY_TABLE = "x=c.pct_change().shift(int(np.load('table.npy')[-1]))"
PRETRAINED = """
import joblib, sys
from pathlib import Path

class Mine:
    def __init__(self, name="m"):
        self.file = Path(__file__).with_name(f"{name}.joblib")
    def fit(self, x, y):
        self.rows = len(x)
    def predict_proba(self, x):
        return joblib.load(self.file).predict_proba(x)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    np.save("table.npy", np.arange(5))
    for name, sign in (("m", 1), ("other", -1)):
        joblib.dump(LogisticRegression().fit([[sign], [-sign]] * 9, [1, 0] * 9), f"{name}.joblib")
    return tmp_path / "work"


def echo_market():
    """Each move truly repeats part of the one five rows before."""
    days = pd.bdate_range("2012-01-02", periods=900, name="date")
    steps = np.random.default_rng(0).normal(0, 0.01, 900)
    for row in range(5, len(steps)):
        steps[row] += 0.6 * steps[row - 5]
    return pd.DataFrame({"close": 100 * np.exp(steps.cumsum())}, days)


def win_on(folder, body, top="", **stated):
    features = own(folder, body, top)
    features["custom"][0] |= stated
    frames = {"walk": echo_market()}
    return make_run(folder, frames, features=features, models=RIDGE, calendar=CALENDAR)


def with_model(folder, source=PRETRAINED, frame=None, calendar=None, **keys):
    (folder / "mine.py").write_text(source)
    models = RIDGE | {"use": ["ridge", "vote"]}
    models["custom"] = [{"name": "mine", "estimator": "mine.py:Mine", **keys}]
    frames = {"walk": random_prices(200) if frame is None else frame}
    features = own(folder, "x=c.pct_change().shift(4)")
    return make_run(folder, frames, features=features, models=models, calendar=calendar or {})


def short_run(folder, body, top="", function="ideas.py:features"):
    features = own(folder, body, top) | {"custom": [{"function": function}]}
    return make_run(folder, {"walk": random_prices(200)}, features=features, models=RIDGE)


def verdicts(run):
    return {name: card.verdict for name, card in run.record.assets[0].models.items()}


def page_one(run):
    return " ".join(each.text for each in page_one_remarks(run.record, run.record.assets[0]))


def test_a_win_is_suspect_until_a_date_before_the_test_is_stated(folder):
    for stated in ({}, {"trained_until": CALENDAR["test_start"]}):
        run = win_on(folder, BY_TABLE, **stated)
        assert (verdicts(run), flag_codes(run)) == ({"ridge": "suspect"}, {"training-unverified"})
        assert ("table.npy" in page_one(run)) == (not stated)
    run = win_on(folder, BY_TABLE, trained_until=BEFORE_TEST)
    assert (verdicts(run), flag_codes(run)) == ({"ridge": "beats-baseline"}, set())
    assert "31 December 2013" in page_one(run)
    assert run.record.assets[0].attempts == 1


@pytest.mark.parametrize("top", ["pd.read_csv('walk.csv')", "pd.read_pickle('copy.pkl')"])
def test_no_statement_clears_a_file_that_holds_the_test(folder, top):
    echo_market().pct_change().to_pickle("copy.pkl")
    run = win_on(folder, BY_TABLE, top, trained_until=BEFORE_TEST)
    assert verdicts(run) == {"ridge": "suspect"}
    (flag,) = run.record.assets[0].flags
    assert flag.figures["trainings"][0]["later"] == [top.split("'")[1]]


def test_a_pretrained_model_is_doubted_with_its_ensembles_and_no_other(folder):
    run = with_model(folder, frame=echo_market(), calendar=CALENDAR)
    assert verdicts(run) == {"ridge": "beats-baseline", "mine": "suspect", "vote": "suspect"}
    assert recount(run.record, files_of(run))
    run = with_model(folder, frame=echo_market(), calendar=CALENDAR, trained_until=BEFORE_TEST)
    assert set(verdicts(run).values()) == {"beats-baseline"}


def test_an_installed_model_that_the_host_has_already_loaded_is_doubted(folder, monkeypatch):
    Path("site-packages/weights").mkdir(parents=True)
    shutil.copy("m.joblib", "site-packages/weights")
    loading = "\nMODEL = joblib.load(Path(__file__).parent / 'weights' / 'm.joblib')"
    source = PRETRAINED.replace("joblib.load(self.file)", "MODEL") + loading
    Path("site-packages/bought_in.py").write_text(source)
    monkeypatch.syspath_prepend(folder / "site-packages")
    importlib.import_module("bought_in")
    run = with_model(folder, estimator="bought_in:Mine")
    del sys.modules["bought_in"]
    assert "training-unverified" in flag_codes(run)


def test_other_weights_are_a_new_attempt_and_are_not_taken_from_the_cache(folder):
    def scores(run):
        return run.predictions(run.record.assets[0]).query("model == 'mine'")["score"].to_numpy()

    first = with_model(folder)
    shutil.copyfile("other.joblib", "m.joblib")
    second = with_model(folder)
    assert second.record.assets[0].attempts == 2
    assert scores(second) == pytest.approx(1 - scores(first))


def test_each_file_that_the_grid_leads_to_is_named(folder):
    run = with_model(folder, grid={"name": ["m", "other"]})
    opened = {source.file for source in run.record.sources if source.role == "opened"}
    assert opened == {"m.joblib", "other.joblib"}


def test_a_file_that_only_some_fits_open_stops_the_run(folder):
    source = PRETRAINED.replace("self.rows = len(x)", "len(x) < 150 and joblib.load(OTHER)")
    with pytest.raises(InputError, match=r"other\.joblib"):
        with_model(folder, f"{source}\nOTHER = 'other' + '.joblib'")


def test_a_file_that_the_first_call_leaves_behind_is_seen(folder):
    body = """
    if not os.path.exists(name := 'left' + '.npy'):
        np.save(name, [c.mean()])
    return c - np.load(name)[0]
    """
    assert "training-unverified" in flag_codes(short_run(folder, body, "import os"))


@pytest.mark.parametrize(
    ("body", "top"),
    [("x=c.diff(K)", "from config import K"), ("x=c.diff(__import__('config').K)", "")],
)
def test_a_changed_constant_is_a_new_attempt_and_no_doubt(folder, body, top):
    runs = []
    for text in ("K = 2; UNUSED = 1", "K = 2; UNUSED = 2"):
        Path("config.py").write_text(text)
        runs.append(short_run(folder, body, top))
    assert [run.record.assets[0].attempts for run in runs] == [1, 2]
    assert "training-unverified" not in flag_codes(runs[0])
    assert runs[1].path("code/config.py").read_text() == "K = 2; UNUSED = 2"


def test_a_ledger_without_own_files_counts_only_later_changes(folder, monkeypatch):
    Path("config.py").write_text("K = 2")
    with monkeypatch.context() as old_release:
        old_release.setattr(identifier, "OWN_FILES", "dated")  # which is the same in every run
        old_release.setattr("updown.data.own_code.OwnCode.uses", "")
        short_run(folder, "x=c.diff(K)", "from config import K")
    assert short_run(folder, "x=c.diff(K)", "from config import K").record.assets[0].attempts == 1
    Path("config.py").write_text("K = 2; L = 1")
    assert short_run(folder, "x=c.diff(K)", "from config import K").record.assets[0].attempts == 2


@pytest.mark.parametrize("function", ["ideas.py:features", "ideas:features"])
def test_a_refit_needs_nothing_but_the_run(folder, monkeypatch, function):
    Path("lib/deep").mkdir(parents=True)
    Path("lib/deep/sizes.py").write_text("from ..base import K")
    Path("lib/base.py").write_text("K = 3")
    Path(".env").write_text("PASSWORD=1")
    far = folder.parent / "far.parquet"
    pd.DataFrame({"a": [2]}).to_parquet(far)
    top = f"""
import os, pathlib, pyarrow.parquet as pq
from lib.deep.sizes import K
A = pq.read_table({str(far)!r})['a'][0].as_py() + len(pd.read_parquet('../far.parquet'))
B = len(np.load(pathlib.Path(__file__).parent / 'table.npy'))
os.path.exists('.env') and pathlib.Path('.env').read_text()
pathlib.Path('log.txt').write_text('loaded')
"""
    with monkeypatch.context() as importable:
        importable.syspath_prepend(folder)
        run = short_run(folder, f"y=c.diff(A + B + K), {BY_TABLE}", top, function)
    assert not list(run.folder.rglob(".env"))
    assert str(folder.parent.name) not in run.path("run.json").read_text()
    moved = run.folder.rename(folder.parent / "moved")
    monkeypatch.chdir(folder.parent)
    shutil.rmtree(folder)
    far.unlink()
    before = sorted(moved.rglob("*"))
    assert "the same" in refit(open_run(Path("moved")), True, 2, Progress())
    assert sorted(moved.rglob("*")) == before


@pytest.mark.parametrize("old", ["import joblib, sys", "self.rows = len(x)"])
def test_a_model_that_exits_is_an_error(folder, old):
    Path("mine.py").write_text(PRETRAINED.replace(old, f"{old}; sys.exit(0)"))
    models = {"use": [], "custom": [{"name": "mine", "estimator": "mine.py:Mine"}]}
    study = write_study(folder, {"walk": random_prices(200)}, models=models)
    done = updown("run", study, "--jobs", 1)
    assert (done.code, "SystemExit" in done.err) == (2, True)
