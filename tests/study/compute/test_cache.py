"""The cache keeps what a next run could use, and no more."""

import ast
import shutil
from dataclasses import asdict
from datetime import date

import numpy as np
import pytest

import updown
from tests.support import make_run, random_prices
from updown.models.families import BUILT_IN
from updown.models.families.family import Family
from updown.models.fitting import Preparation, Task, run_task
from updown.study.compute import pruning, versions
from updown.study.compute.cache import Cache, task_keys

WALK = random_prices(330)
RIDGE = {"use": ["ridge"], "ridge": {"alpha": [1]}}
MONTH_ENDS = [date(2020, 12, 31), date(2021, 1, 29), date(2021, 2, 26), date(2021, 3, 31)]


def entries(folder):
    return {path.name for path in folder.glob("runs/.cache/*/*")}


def run(folder, as_of=None, frame=WALK, models=RIDGE, **settings):
    return make_run(folder, {"walk": frame}, as_of, models=models, **settings)


def test_after_many_months_it_holds_what_one_cold_run_would(tmp_path):
    for month_end in [date(2020, 12, 15), date(2021, 1, 15), *MONTH_ENDS[2:]]:
        last = run(tmp_path / "monthly", month_end)
    run(tmp_path / "cold", MONTH_ENDS[-1])
    assert entries(tmp_path / "monthly") == entries(tmp_path / "cold")
    assert last.record.fits < last.record.fits_reused
    assert len(list(tmp_path.glob("monthly/runs/.cache/*.used"))) == 1


def test_another_study_or_an_earlier_month_costs_the_next_run_nothing(tmp_path):
    run(tmp_path)
    run(tmp_path, frame=random_prices(330, 1), name="other")
    run(tmp_path, date(2020, 12, 15))
    assert run(tmp_path, title="Again").record.fits == 0


def test_settings_are_kept_while_they_are_run_and_dropped_once_given_up(tmp_path):
    other = {"target": {"horizon": 2}}
    run(tmp_path, MONTH_ENDS[0], **other)
    run(tmp_path, MONTH_ENDS[1])
    assert run(tmp_path, MONTH_ENDS[1], **other).record.fits_reused > 0
    for month_end in MONTH_ENDS[2:]:
        run(tmp_path, month_end)
    run(tmp_path / "cold", MONTH_ENDS[-1])
    assert entries(tmp_path) == entries(tmp_path / "cold")


@pytest.mark.parametrize("event", ["its runs are deleted", "a library is upgraded"])
def test_a_studys_fits_go_when_it_can_no_longer_use_them(tmp_path, monkeypatch, event):
    first, its_own = run(tmp_path), entries(tmp_path)
    if event == "its runs are deleted":
        shutil.rmtree(first.folder)
    else:
        monkeypatch.setitem(versions.fitting_versions(), "numpy", "99")
    run(tmp_path, frame=random_prices(330, 1), name="other")
    assert its_own
    assert not its_own & entries(tmp_path)


def test_only_the_latest_tries_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_TRIES", 2)

    def fits(k):
        models = {"use": ["knn"], "knn": {"k": k}}
        return updown.validate(WALK, tmp_path / "runs", models=models).record.fits

    assert [fits(k) > 0 for k in (3, 5, 3, 7, 3, 5)] == [True, True, False, True, False, True]


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("failed with", "broke on", True),
        ("Fits the class in", "Trains the class in", True),
        ("# Copies, since", "# These are copies, since", True),
        ("y.astype(int)", "1 - y.astype(int)", False),
        ('"not-converged"', '"one-class"', False),
    ],
)
def test_rewording_does_not_change_the_hash_of_the_fitting_code(old, new, is_same):
    (file,) = [file for file in versions.fitting_files() if file.name == "custom.py"]
    source = file.read_text(encoding="utf-8")
    assert old in source
    edited = source.replace(old, new)
    assert (versions.without_wording(edited) == versions.without_wording(source)) == is_same


def test_the_hashed_files_import_no_other_code_that_could_decide_a_fit():
    files = versions.fitting_files()
    imported = {
        node.module
        for file in files
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("updown")
    }
    hashed = {"families", *(file.stem for file in files)}
    outside = {name for name in imported if name.rpartition(".")[2] not in hashed}
    assert outside == {"updown.data.arrays", "updown.data.errors", "updown.data.own_code"}


@pytest.mark.parametrize("with_training_error", [False, True])
def test_an_entry_comes_back_as_it_was_put(tmp_path, with_training_error):
    x = np.random.default_rng(0).standard_normal((30, 3))
    family = Family("knn", BUILT_IN["knn"].scorer, ({"k": 3}, {"k": 99}))
    rows, label = np.arange(30), 1.0 * (x[:, 0] > 0)
    task = Task(family, Preparation(keep=2), x, label, rows[:20], rows[20:], with_training_error)
    fitted, cache = run_task(task), Cache(tmp_path)
    (key,) = task_keys([task])
    cache.put(key, fitted)
    np.testing.assert_equal(asdict(cache.get(key)), asdict(fitted))
    assert fitted.caveats == ("few-neighbours",)
