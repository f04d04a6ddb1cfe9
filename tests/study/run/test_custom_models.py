import sys

import pytest
from joblib.externals.loky import get_reusable_executor

import updown
from tests.own_code import NEIGHBOURS, own_models
from tests.support import flag_codes, make_run, random_prices
from updown.data.errors import CheckFailed, InputError
from updown.study.progress import Progress
from updown.study.settings.method import method_of
from updown.study.settings.schema import Study
from updown.study.verify.refit import refit

PEEKING = """
class Mine:
    def __init__(self, n_neighbors): ...
    def fit(self, x, y): ...
    def decision_function(self, x):
        return x[:, 0] - x[:, 0].mean()
"""


def run_with(folder, source=NEIGHBOURS, **keys):
    (folder / "models.py").write_text(source)
    return make_run(folder, {"walk": random_prices(260)}, models=own_models(**keys))


@pytest.mark.parametrize("estimator", ["models.py:Mine", "sklearn.neighbors:KNeighborsClassifier"])
def test_a_custom_family_gets_the_same_calendar_and_correction(tmp_path, estimator):
    run = run_with(tmp_path, estimator=estimator)
    scores = run.predictions(run.record.assets[0]).groupby("model")["score"].agg(list)
    assert scores["mine"] == scores["knn"]
    assert run.record.ledger.tests == 3
    assert "models" not in sys.modules


def test_a_new_comment_is_no_new_attempt(tmp_path):
    run_with(tmp_path)
    second = run_with(tmp_path, f"# Reviewed in May.\n\n{NEIGHBOURS}")
    assert second.record.assets[0].attempts == 1


def test_editing_the_file_is_a_new_attempt_and_refits_it(tmp_path):
    first = run_with(tmp_path)
    second = run_with(tmp_path, NEIGHBOURS + "EDITED = True\n")
    assert second.record.fits == second.record.fits_reused == first.record.fits / 2
    assert "test-reused" in flag_codes(second)


def test_a_random_model_is_seeded_and_an_early_stop_is_flagged(tmp_path):
    estimator = "sklearn.linear_model:SGDClassifier"
    run = run_with(tmp_path, estimator=estimator, grid={"max_iter": [2]})
    assert "not-converged" in flag_codes(run)
    assert "made the same" in refit(run, True, 1, Progress())


def test_the_audit_catches_a_model_that_looks_at_later_rows(tmp_path):
    with pytest.raises(CheckFailed, match="an earlier score of mine"):
        run_with(tmp_path, PEEKING)


@pytest.mark.parametrize(
    ("source", "keys", "message"),
    [
        ("class Mine(", {}, "cannot be loaded: SyntaxError"),
        ("", {}, "cannot be loaded: AttributeError"),
        ("", {"estimator": "absent.py:Mine"}, "cannot be loaded: FileNotFoundError"),
        (NEIGHBOURS, {"grid": {"depth": [1]}}, "models.py:Mine failed with depth=1: TypeError"),
    ],
)
def test_a_broken_model_is_explained_and_costs_no_attempt(tmp_path, source, keys, message):
    with pytest.raises(InputError, match=message):
        run_with(tmp_path, source, **keys)
    assert run_with(tmp_path).record.assets[0].attempts == 1


def test_a_refit_executes_the_runs_code_only_when_told_to(tmp_path):
    marker = tmp_path / "imported"
    run = run_with(tmp_path, f"{NEIGHBOURS}\nopen({str(marker)!r}, 'w').close()\n")
    marker.unlink()
    with pytest.raises(InputError, match="--trust-code"):
        refit(run, False, 1, Progress())
    assert not marker.exists()
    assert "made the same" in refit(run, True, 1, Progress())
    assert marker.exists()


WITH_OWN_WORKERS = """
from sklearn.ensemble import BaggingClassifier
from sklearn.neighbors import KNeighborsClassifier

class Member(KNeighborsClassifier):
    pass

def Mine(n_neighbors):
    return BaggingClassifier(Member(n_neighbors), n_estimators=2, n_jobs=2)
"""


def test_a_class_from_the_file_reaches_the_models_own_workers(tmp_path):
    try:
        run = run_with(tmp_path, WITH_OWN_WORKERS, grid={"n_neighbors": [3]})
    finally:
        get_reusable_executor().shutdown()
    assert "mine" in run.record.assets[0].models


def test_a_module_beside_the_study_loads_and_is_kept_in_the_run(tmp_path):
    (tmp_path / "own_models").mkdir()
    (tmp_path / "own_models/mine.py").write_text(NEIGHBOURS)
    run = run_with(tmp_path, estimator="own_models.mine:Mine")
    assert run.path("inputs/mine.py").read_text() == NEIGHBOURS
    assert "own_models" not in sys.modules


def family_of(estimator):
    settings = {"data": {"path": "prices.csv"}, "models": own_models(estimator)}
    return method_of(Study.model_validate(settings)).families[-1]


def test_an_upgrade_empties_the_cache_but_is_no_new_model(monkeypatch):
    before = family_of("sklearn.neighbors:KNeighborsClassifier")
    monkeypatch.setattr("sklearn.__version__", "99.0")
    after = family_of("sklearn.neighbors:KNeighborsClassifier")
    assert (after.code == before.code, after.fingerprint == before.fingerprint) == (True, False)


def test_editing_an_own_module_or_one_that_it_imports_makes_a_new_model(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "kept").mkdir()
    codes = set()
    for mine, base in (("", ""), ("EDITED = 1", ""), ("", "EDITED = 1")):
        (tmp_path / "kept/mine.py").write_text(f"from .base import Mine\n{mine}")
        (tmp_path / "kept/base.py").write_text(NEIGHBOURS + base)
        codes.add(family_of("kept.mine:Mine").code)
    assert len(codes) == 3


def test_an_edited_helper_takes_effect_without_a_restart(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "models.py").write_text("from helper_of_mine import Mine")
    errors = []
    for body in ("pass", "def predict_proba(self, x): return 1 - super().predict_proba(x)"):
        (tmp_path / "helper_of_mine.py").write_text(NEIGHBOURS.replace("pass", body))
        models = own_models(f"{tmp_path}/models.py:Mine", {"n_neighbors": 3})
        tried = updown.validate(random_prices(260), tmp_path / "runs", models=models)
        errors.append(tried.candidates.query("model == 'mine'")["validation_error"].item())
    assert errors[0] == pytest.approx(1 - errors[1])
    assert errors[0] != errors[1]
