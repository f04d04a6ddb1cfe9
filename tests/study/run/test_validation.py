"""What a validation-only try shows."""

from dataclasses import replace
from datetime import date

import pytest

import updown as library
from tests.support import random_prices, run_file, signal_table, updown, write_study
from updown.models.scoring.scorecard import Outlook
from updown.reporting.findings.validation import outlook
from updown.study.progress import Progress

RIDGE = {"use": ["ridge"]}
PLANTED = {"label": "up", "timing_checked": "Generated"}


def tried(study):
    return library.validate(study, study.parent / "runs", jobs=1).record.assets[0]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    study = write_study(folder, {"t": signal_table(1500)}, entry=PLANTED, models=RIDGE)
    return tried(study), run_file(study, folder / "runs")


def test_a_validation_foretells_what_the_test_can_find(planted):
    tried, run = planted
    asset = run.record.assets[0]
    assert (tried.test.decisions, tried.test.tests) == (asset.test.decisions, 1)
    assert tried.test.detectable_edge == asset.detectable_edge
    low, high = tried.best.edge_interval
    assert 0 < low < tried.best.edge < high
    assert tried.best.error_rate == min(each.validation_error for each in tried.candidates["ridge"])
    assert tried.best.edge == pytest.approx(tried.baseline_error - tried.best.error_rate)


@pytest.mark.parametrize(
    ("needed", "words"),
    [(700, "long enough"), (1_718, "about 4 more years"), (9_000, "over 25"), (None, "No model")],
)
def test_the_outlook_says_when_the_test_could_answer_each_question(planted, needed, words):
    tried, _ = planted
    assert tried.best.outlook.information < tried.best.outlook.seen < tried.test.decisions == 718
    for waits in (Outlook(250, needed, None, 30), Outlook(250, 30, None, needed)):
        score = replace(tried.best, outlook=waits)
        assert words in outlook(tried.model_copy(update={"scores": {"ridge": score}}))


def test_a_try_is_shown_beside_the_earlier_ones_and_the_run_keeps_them(tmp_path):
    frames = {"walk": random_prices(300)}
    first = tried(write_study(tmp_path, frames, models=RIDGE, target={"hurdle": 0.5}))
    study = write_study(tmp_path, frames, models=RIDGE)
    shown = updown("run", study, "--out", tmp_path / "runs", "--validation-only", "--jobs", 1).out
    assert "Tries on the same data" in shown
    assert "hurdle" in shown
    run = run_file(study, tmp_path / "runs")
    kept = run.detail(run.record.assets[0]).tries
    assert [each.is_current for each in kept] == [False, True]
    assert kept[0].score == first.best
    assert run.record.assets[0].attempts == 1


def test_the_shared_model_is_scored_too(tmp_path):
    frames = {name: signal_table(400, seed) for seed, name in enumerate("ab")}
    calendar = {"validation_start": date(2015, 7, 1), "test_start": date(2016, 3, 1)}
    models = {"use": ["shared"]}
    study = write_study(tmp_path, frames, entry=PLANTED, models=models, calendar=calendar)
    assert tried(study).scores["shared"].edge > 0.1


def test_a_tables_labels_that_come_in_the_test_are_not_read(tmp_path):
    def score(folder, flip):
        frame = signal_table(400)
        frame["label_known_on"] = frame.index.shift(5)
        frame.loc[frame["label_known_on"] >= "2015-09-01", "up"] ^= flip
        return tried(write_study(folder, {"t": frame}, entry=PLANTED, models=RIDGE)).best

    assert score(tmp_path / "plain", 0) == score(tmp_path / "flipped", 1)


def test_what_the_models_will_not_see_is_said_before_fitting(tmp_path):
    prices = random_prices(400).assign(rsi=range(400))
    prices["close"][100:].rename("level").to_csv(tmp_path / "vix.csv")
    series = [{"path": "vix.csv", "lag_days": 0}]
    study = write_study(tmp_path, {"walk": prices}, series=series, models=RIDGE)
    heard = []

    class Listener(Progress):
        def note(self, text):
            heard.append(text)

        def start(self, tasks):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.run(study, tmp_path / "runs", jobs=1, progress=Listener())
    assert "rsi" in heard[0]
    assert heard[1].startswith("walk: The first 83 of 400 rows were left out, since the series vix")


@pytest.mark.parametrize("look_back", [200, 400])
def test_a_look_back_past_the_usual_test_start_needs_only_a_later_one(tmp_path, look_back):
    (tmp_path / "ideas.py").write_text(f"features = lambda b: b.close.pct_change({look_back})")
    features = {"custom": [{"function": "ideas.py:features"}]}
    study = write_study(tmp_path, {"walk": random_prices(600)}, features=features, models=RIDGE)
    with pytest.raises(library.InputError, match="Set test_start"):
        tried(study)
    calendar = {"test_start": date(2022, 1, 1)}
    assert not library.validate(study, tmp_path / "runs", calendar=calendar).scores.empty
