"""Several studies in one step: one correction, no order, and no failure that spreads."""

import json
import shutil
from datetime import date

import pytest

from tests.outside_callers import PRICES, VOUCHED, calls_of, verify
from tests.support import flag_codes, random_prices, run_file, stand_in_report, write_study
from updown.data.errors import CheckFailed, InputError
from updown.reporting.findings.flags import flag_message
from updown.study.ledger.afterwards import afterwards
from updown.study.ledger.chain import read_ledger
from updown.study.ledger.mending import rebuild
from updown.study.progress import Progress
from updown.study.run.setup import Request
from updown.study.run.together import Reporter, run_studies
from updown.study.run.validation import validate_study
from updown.study.settings.loading import load_study
from updown.study.verify.integrity import check_ledger

RIDGE = {"use": ["ridge"], "ridge": {"alpha": [1.0]}}
INDEX = PRICES[:400]
FAILS_TO_FIT = """
class Model:
    def fit(self, x, y):
        raise ValueError("no good")
    def predict(self, x):
        return x[:, 0] > 0
"""


def study(folder, stem, frames=None, **settings):
    frames = frames or {"index": INDEX}
    return write_study(folder, frames, stem, **{"models": RIDGE} | settings)


def manager(folder, stem):
    calls_of(INDEX).to_csv(folder / "acme.csv")
    return study(folder, stem, models={}, calls=[{"path": "acme.csv"} | VOUCHED])


def together(paths, out, as_of=None, render=stand_in_report):
    requests = {path.stem: Request(load_study(path), path.stem, out, as_of, 1) for path in paths}
    return run_studies(requests, Reporter(render, flag_message), Progress())


def runs_of(outcomes):
    assert not outcomes.failed
    return {label: each.run for label, each in outcomes.done.items()}


def results(outcomes):
    return {
        label: (each.run.record.id, each.run.record.scorecards, each.run.record.assets[0].flags)
        for label, each in outcomes.done.items()
    }


@pytest.fixture
def meeting(tmp_path):
    universe = {name: random_prices(300, seed) for seed, name in enumerate("ABC", 1)}
    return [
        study(tmp_path, "daily"),
        study(tmp_path, "weekly", target={"horizon": 5}),
        manager(tmp_path, "acme"),
        study(tmp_path, "three", universe),
        study(tmp_path, "two", {name: universe[name] for name in "AB"}, target={"horizon": 2}),
    ]


def test_the_correction_is_the_same_for_all_in_any_order(tmp_path, meeting):
    one, other = together(meeting, tmp_path / "one"), together(meeting[::-1], tmp_path / "other")
    assert results(one) == results(other)
    runs = runs_of(one).values()
    assert [run.record.ledger.tests for run in runs] == [1 + 1 + 1 + 3 + 2] * 5
    assert [run.record.pooled.tests for run in runs if run.record.pooled] == [2, 2]
    for run in runs:
        assert "gives the 8 tests" in check_ledger(run)
        assert not flag_codes(run) & {"test-reused", "later-dates-scored"}
        assert not any(each.is_retry for each in run.record.pooled_attempts)
        later = afterwards(run)
        assert (later.tests, later.assets, later.pooled.attempts) == (8, {}, [])
    verify(one.done["acme"].run)


def test_next_month_reuses_every_study_s_fits_and_a_repeat_saves_nothing(tmp_path, meeting):
    out, studies = tmp_path / "runs", meeting[:3]
    first = runs_of(together(studies, out, date(2016, 6, 1)))
    second = runs_of(together(studies, out))
    for label in ("daily", "weekly"):
        assert 0 < second[label].record.fits < second[label].record.fits_reused
        assert "test-reused" not in flag_codes(second[label])
    listed = second["daily"].detail(second["daily"].record.assets[0]).attempts
    assert {each.run for each in listed if not each.is_current} == {
        first[label].record.id for label in ("weekly", "acme")
    }
    assert not any(each.is_new for each in together(studies, out).done.values())
    assert run_file(studies[0], out).record.id == second["daily"].record.id
    assert len(read_ledger(out)) == 6


def test_a_try_that_counts_for_one_study_counts_for_all(tmp_path):
    out, tried = tmp_path / "runs", study(tmp_path, "tried", target={"horizon": 3})
    validate_study(Request(load_study(tried), "tried", out, None, 1), Progress())
    studies = [manager(tmp_path, "acme"), study(tmp_path, "other", {"x": random_prices(300, 5)})]
    assert {run.record.ledger.tests for run in runs_of(together(studies, out)).values()} == {3}
    studies[1] = study(tmp_path, "other", {"x": random_prices(320, 5)})
    again = together(studies, out)
    assert [again.done[label].is_new for label in ("acme", "other")] == [False, True]
    assert "gives the 3 tests" in check_ledger(again.done["other"].run)
    assert not any(each.is_new for each in together(studies, out).done.values())


def test_a_study_that_fails_leaves_the_others_as_if_it_had_not_been_named(tmp_path, meeting):
    (tmp_path / "bad.py").write_text(FAILS_TO_FIT)
    custom = {"use": [], "custom": [{"name": "bad", "estimator": "bad.py:Model"}]}
    failing = [
        study(tmp_path, "unfit", models=custom),
        study(tmp_path, "short", {"short": INDEX[:10]}),
        study(tmp_path, "missing", {"gone": INDEX}),
    ]
    (tmp_path / "gone.csv").unlink()
    found = together([*failing, *meeting[:2]], tmp_path / "runs")
    assert set(found.failed) == {"unfit", "short", "missing"}
    assert "no good" in str(found.failed["unfit"])
    assert results(found) == results(together(meeting[:2], tmp_path / "alone"))
    assert [line.look.study for line in read_ledger(tmp_path / "runs")] == ["daily", "weekly"]


def test_a_report_that_fails_is_counted_and_its_study_stays_opened_with_the_others(
    tmp_path, meeting
):
    def render(run):
        if run.record.study == "daily":
            raise InputError("No PDF.")
        return stand_in_report(run)

    found = together(meeting[:2], tmp_path / "runs", render=render)
    assert (list(found.failed), list(found.done)) == (["daily"], ["weekly"])
    assert "gives the 2 tests" in check_ledger(found.done["weekly"].run)
    assert "test-reused" not in flag_codes(run_file(meeting[0], tmp_path / "runs"))


def test_two_studies_never_write_one_history(tmp_path):
    out, first = tmp_path / "runs", study(tmp_path, "first")
    run_file(first, out, date(2016, 6, 1))
    twins = [study(tmp_path, stem, name="twin") for stem in ("left", "right")]
    found = together([first, study(tmp_path, "copy"), *twins], out)
    assert {each.run.record.study for each in found.done.values()} == {"first", "copy"}
    assert [str(each) for each in found.failed.values()] == [
        "2 of these studies are called twin. Give each its own `name`."
    ] * 2


def test_studies_keep_their_own_modules_of_one_name(tmp_path):
    code = "from config import UP\nclass Model:\n    def fit(self, x, y): return self\n"
    code += "    def predict(self, x): return [UP] * len(x)\n"
    custom = {"use": [], "custom": [{"name": "mine", "estimator": "mine.py:Model"}]}
    studies = [study(tmp_path / stem, stem, models=custom) for stem in ("bull", "bear")]
    for path in studies:
        path.with_name("mine.py").write_text(code)
        path.with_name("config.py").write_text(f"UP = {int(path.stem == 'bull')}\n")
    runs = runs_of(together(studies, tmp_path / "runs"))
    bull, bear = (runs[stem].record.assets[0].models["mine"] for stem in ("bull", "bear"))
    assert (bull.errors, bear.errors) == (bull.decisions - bull.ups, bull.ups)


def test_a_ledger_cut_between_them_fails_until_it_is_mended(tmp_path, meeting):
    out = tmp_path / "runs"
    runs = runs_of(together(meeting[:2], out))
    first_line = (out / "ledger.jsonl").read_text().splitlines()[0]
    assert json.loads(first_line)["look"]["study"] == "daily"
    (out / "ledger.jsonl").write_text(first_line + "\n")
    with pytest.raises(CheckFailed, match="lacks 1 line"):
        check_ledger(runs["daily"])
    rebuild(out, [])
    assert "gives the 2 tests" in check_ledger(runs["daily"])
    elsewhere = tmp_path / "elsewhere"
    shutil.copytree(runs["daily"].folder, elsewhere / runs["daily"].folder.name)
    rebuild(elsewhere, [])
    copied = type(runs["daily"])(elsewhere / runs["daily"].folder.name, runs["daily"].record)
    assert "not counted again" in check_ledger(copied)
