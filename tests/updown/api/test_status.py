import json
import shutil
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import updown as package
from tests.committee import MONTHS, run_month
from tests.dashboard.viewing import Shown, client_of, gather, record_review
from tests.outside_callers import calls_of, run_calls
from tests.reporting.papers import page_texts
from tests.support import updown
from updown.reporting.as_of_today import newest_runs
from updown.reporting.findings.status import statuses
from updown.study.history.index import RunIndex

FOUR = ["index", "currency", "acme", "zenith"]


@pytest.fixture(scope="module")
def meeting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meeting")
    run_month(folder, 0, only=FOUR)
    runs = run_month(folder, 1, only=FOUR, late=["currency"], rewritten=["zenith"])
    record_review(folder / "runs", runs["acme"], "rejected")
    record_review(folder / "runs", runs["index"], "approved")
    return folder / "runs", runs


def marks(studies):
    return {study.study: [each.code for each in study.attention] for study in studies}


def test_those_that_need_attention_come_first_with_their_reasons(meeting):
    found = json.loads(updown("status", meeting[0], "--json").out)
    listed = [
        (each["study"], [mark["code"] for mark in each["attention"]], each["data_until"])
        for each in found["studies"]
    ]
    assert found["needs_attention"]
    assert listed == [
        ("acme", ["rejected"], str(MONTHS[1])),
        ("zenith", ["rewritten"], str(MONTHS[1])),
        ("currency", ["out-of-date"], str(MONTHS[0])),
        ("index", [], str(MONTHS[1])),
    ]


def test_the_figures_are_a_count_of_the_leaders_calls(meeting):
    out, runs = meeting
    study, run = package.status(out).studies[-1], runs["index"]
    calls = run.predictions(run.record.assets[0]).dropna(subset="actual")
    right = (calls["predicted"] == calls["actual"]).groupby([calls["model"], calls["block"]])
    rates = right.sum().groupby("model").sum() / right.size().groupby("model").sum()
    assert study.hit_rate == pytest.approx(rates[study.caller])
    assert study.baseline_hit_rate == pytest.approx(rates["baseline"])
    edges = right.mean()[study.caller] - right.mean()["baseline"]
    assert study.block_edges == pytest.approx(list(edges))
    new = calls[calls["label_known_on"] > str(MONTHS[0])]["date"].nunique()
    assert study.changed == f"{new} new decisions."
    assert study.review == "Approved by Reviewer One"


def test_the_terminal_and_the_list_say_the_same(meeting):
    printed, shown = updown("status", meeting[0]).out, Shown(client_of(meeting[0]))
    studies = package.status(meeting[0]).studies
    assert [each["children"]["props"]["children"] for each in shown.find("H2")] == [
        study.title for study in studies
    ]
    for study in studies:
        texts = [study.question, study.answer, study.changed, study.review]
        for text in [*texts, *(each.text for each in study.attention)]:
            assert text in printed
            assert text in shown.text


@pytest.mark.parametrize(
    ("study", "file", "has_figures"),
    [
        ("index", "run.json", True),
        ("index", "predictions.csv", False),
        ("currency", "run.json", False),
    ],
)
def test_a_damaged_study_is_listed_as_such(meeting, tmp_path, study, file, has_figures):
    out = shutil.copytree(meeting[0], tmp_path / "runs")
    for newest in out.glob(f"{study}-{meeting[1][study].record.as_of}-*"):
        (newest / file).write_text("{")
    studies = package.status(out).studies
    assert len(studies) == len(FOUR)
    assert (studies[0].study, studies[0].attention[0].code) == (study, "damaged")
    assert (studies[0].hit_rate is not None) == has_figures


def test_the_list_shows_damage_without_a_restart_and_beside_one_whole_study(meeting, tmp_path):
    out = gather(tmp_path, meeting[1]["index"], meeting[1]["acme"])
    client, damaged = client_of(out), out / meeting[1]["acme"].folder.name
    assert "Damaged" not in Shown(client).text
    for name in ("predictions.csv", "run.json"):
        (damaged / name).write_text("{")
        assert "2 studies" in Shown(client).text
        assert "Damaged" in Shown(client).text


def test_removing_a_rejected_run_does_not_clear_its_study(meeting, tmp_path):
    out, name = shutil.copytree(meeting[0], tmp_path / "runs"), meeting[1]["acme"].folder.name
    shutil.rmtree(out / name)
    study = package.status(out).studies[0]
    assert (study.study, study.attention[0].code) == ("acme", "damaged")
    assert name in study.attention[0].text


def test_an_old_damaged_run_marks_nothing(meeting, tmp_path):
    out = shutil.copytree(meeting[0], tmp_path / "runs")
    (min(out.glob("index-*")) / "run.json").write_text("{")
    assert marks(package.status(out).studies)["index"] == []


def test_a_study_that_is_no_longer_run_goes_out_of_date(meeting):
    (run,) = [r for r in newest_runs(RunIndex(meeting[0]).listing().newest) if r.study == "index"]
    for days, expected in ((40, []), (60, ["out-of-date"])):
        later = run.later.model_copy(update={"read_on": run.later.read_on + timedelta(days)})
        assert marks(statuses([run.model_copy(update={"later": later})])) == {"index": expected}


def test_a_manager_whose_file_is_late_is_out_of_date(tmp_path):
    run_calls(tmp_path, calls_of()[:-25])
    (study,) = package.status(tmp_path / "runs").studies
    assert [each.code for each in study.attention] == ["out-of-date"]


def test_a_caller_who_is_informative_without_a_win_is_said_to_be(tmp_path):
    # The market rises on most days: on nine in ten after an up call, and on six after a down call.
    generator = np.random.default_rng(0)
    dates = pd.bdate_range("2015-01-01", periods=900, name="date")
    is_hopeful = generator.random(900) < 0.5
    rises = generator.random(900) < np.where(is_hopeful, 0.9, 0.6)
    moves = np.where(rises, 0.3, -1) * generator.uniform(0.002, 0.02, 900)
    prices = pd.DataFrame({"close": 100 * np.exp(np.r_[0, moves[:-1]].cumsum())}, dates)
    run_calls(tmp_path, pd.Series(np.where(is_hopeful, "up", "down"), dates, name="call"), prices)
    (study,) = json.loads(updown("status", tmp_path / "runs", "--json").out)["studies"]
    assert (study["verdict"], study["information"]) == ("no-evidence", "informative")
    assert "did tell rises from falls" in study["further"]
    first, second, *_ = page_texts(package.pack(tmp_path / "runs", out=tmp_path).read_bytes())
    for text in (first, updown("status", tmp_path / "runs").out):
        assert "acme does tell rises from falls." in " ".join(text.split())
    assert study["further"] in second


def test_an_empty_folder_is_an_error(tmp_path):
    assert updown("status", tmp_path).code == 2
