"""Skill, fading, waiting and pairs, from files of calls whose figures are known."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import updown
from tests.outside_callers import VOUCHED, calls_of, files_of, run_calls, verify
from tests.reporting.papers import page_texts
from tests.support import random_prices
from updown.data.errors import CheckFailed
from updown.reporting.findings import changes
from updown.reporting.findings.answer import answer_for
from updown.reporting.findings.page_one import summarise
from updown.reporting.pdf import render_pdf
from updown.study.format.run_json import Run
from updown.study.ledger.afterwards import afterwards
from updown.study.verify.recount import recount

EVEN = random_prices(2_001, start="2015-01-01")[["close"]]
RISING = EVEN.mul(np.exp(0.004 * np.arange(len(EVEN))), axis=0)


def rises(prices):
    return prices["close"].diff(-1).dropna() < 0


def guesses(prices, accuracy, seed=0):
    up = rises(prices)
    is_right = np.random.default_rng(seed).random(len(up)) < accuracy
    return (up == is_right).map({True: "up", False: "down"})


def sheet(**callers):
    return pd.DataFrame(callers)


@pytest.fixture(scope="module")
def timer(tmp_path_factory):
    calls = sheet(Ash=guesses(RISING, 0.58), Birch=guesses(RISING, 0.5, 1))
    return calls, run_calls(tmp_path_factory.mktemp("timer"), calls, RISING)


def test_a_timer_in_a_rising_market_is_informative_and_is_not_said_to_win(timer):
    calls, run = timer
    after = rises(RISING).groupby(calls["Ash"]).mean()
    answer, cards = answer_for(run.record), run.record.assets[0].models
    assert [(c.verdict, c.information.verdict) for c in cards.values()] == [
        ("no-evidence", "informative"),
        ("no-evidence", "no-evidence"),
    ]
    assert answer.sentence.startswith("No:")
    assert answer.further.startswith("Ash was not right more often than the baseline, but")
    assert (
        f"{after['up']:.0%} of its up calls and {after['down']:.0%} of its down" in answer.further
    )
    assert "What the author vouches for" in [
        remark.title for remark in summarise(run.record, run.record.assets[0]).remarks
    ]


def test_the_pdf_alone_proves_it(timer, tmp_path):
    _, run = timer
    (tmp_path / "paper.pdf").write_bytes(render_pdf(run))
    assert "tell rises from falls" in page_texts((tmp_path / "paper.pdf").read_bytes())[0]
    assert updown.verify(tmp_path / "paper.pdf").proved


@pytest.mark.parametrize(
    "edit",
    [
        lambda saved: saved["assets"][0]["models"]["Birch"]["information"].update(
            verdict="informative"
        ),
        lambda saved: saved["assets"][0]["models"]["Ash"]["information"].update(rose_after_up=900),
        lambda saved: saved["assets"][0]["models"]["Ash"]["last_year"].update(errors=1),
        lambda saved: saved["assets"][0]["models"]["Ash"]["outlook"].update(seen=40),
        lambda saved: saved["pairs"][0].update(interval=[0.2, 0.3]),
    ],
)
def test_an_edited_answer_does_not_verify(timer, edit):
    _, run = timer
    saved = json.loads(run.path("run.json").read_bytes())
    edit(saved)
    with pytest.raises(CheckFailed, match="is recorded as"):
        recount(Run.model_validate(saved), files_of(run))


def test_unvouched_information_is_suspect(tmp_path):
    run = run_calls(tmp_path, sheet(Ash=guesses(RISING, 0.58)), RISING, "Ash.csv", entry={})
    assert run.record.assets[0].models["Ash"].information.verdict == "suspect"
    assert "cannot be relied on" in answer_for(run.record).further


def test_information_that_only_follows_the_last_move_is_suspect(tmp_path):
    smoothed = np.exp(np.log(RISING).ewm(alpha=0.7).mean())
    above = np.log(smoothed["close"]).diff().dropna() > 0.006
    run = run_calls(
        tmp_path, sheet(Ash=above.map({True: "up", False: "down"})), smoothed, "Ash.csv"
    )
    card = run.record.assets[0].models["Ash"]
    assert (card.verdict, card.information.rule) == ("no-evidence", "last-bar")


def test_a_collapse_is_faded_and_the_answer_says_since_when(tmp_path):
    accuracy = np.repeat([0.64, 0.33], [1_870, 130])
    calls = sheet(Ash=guesses(EVEN, accuracy), Birch=guesses(EVEN, 0.62, 1))
    run_calls(tmp_path, calls, EVEN, as_of=calls.index[1_860].date())
    run = run_calls(tmp_path, calls, EVEN)
    since = pd.Timestamp(
        re.search(r"faded for Ash since (.*?)\.", answer_for(run.record).detail)[1]
    )
    assert abs(since - calls.index[1_870]).days < 15
    said = " ".join(changes.in_brief(run.record))
    assert "Ash went from “Beats baseline” to “Faded”" in said
    assert "Ash went from “Informative” to “Faded”" in said


def test_the_boundary_gives_both_averages_when_wrong_calls_met_larger_moves(tmp_path):
    sizes = EVEN["close"].pct_change().shift(-1).dropna().abs()
    calls = guesses(EVEN, np.where(sizes > sizes.quantile(0.8), 0.3, 0.72))
    run = run_calls(tmp_path, sheet(Ash=calls), EVEN)
    means = sizes.groupby((calls == "up") == rises(EVEN)).mean()
    said = f"{means[False]:.2%} on average, against {means[True]:.2%}"
    assert said in summarise(run.record, run.record.assets[0]).boundary
    verify(run)


def test_a_hopeless_wait_and_a_claims_wait_are_told_apart(tmp_path):
    calls = calls_of(EVEN, 0.66, step=21)
    run = run_calls(tmp_path, calls, EVEN, "Ash.csv", entry=VOUCHED | {"claimed_accuracy": 0.7})
    card, further = run.record.assets[0].models["Ash"], answer_for(run.record).further
    years = (card.outlook.claimed - len(calls)) / (261 / 21)
    assert "about 12 calls a year" in further
    assert f"the claimed 70% would take about {round(years)} more years" in further


def test_other_studies_raise_the_bar_and_can_take_information_away(tmp_path):
    calls = sheet(Ash=guesses(RISING, 0.548))
    first = run_calls(tmp_path, calls, RISING, "Ash.csv")
    assert first.record.assets[0].models["Ash"].is_informative
    assert "bar is raised" not in answer_for(first.record).further
    other = random_prices(300, seed=5)[["close"]]
    coins = sheet(**{f"Coin {n}": guesses(other, 0.5, n) for n in range(40)})
    second = run_calls(tmp_path, coins, {"other": other}, "coins.csv", name="coins")
    assert "allow for 1 other test in this folder" in answer_for(second.record).further
    assert afterwards(first).assets["index"].lost_information == ["Ash"]


def test_the_leader_is_compared_with_each_other_caller(tmp_path):
    accuracies = {"Ash": 0.66, "Birch": 0.65, "Cedar": 0.5, "Damson": 0.5}
    calls = sheet(**{n: guesses(EVEN, a, len(n) + ord(n[0])) for n, a in accuracies.items()})
    calls.loc[calls.index[5:], "Damson"] = None
    record = run_calls(tmp_path, calls, EVEN).record
    said = {remark.title: remark.text for remark in summarise(record, record.assets[0]).remarks}
    assert re.search(
        "cannot be told from (Ash|Birch); it is clearly ahead of Cedar; .* too few .* Damson",
        said["One against another"],
    )


def test_the_sources_count_each_callers_dates(timer):
    calls, run = timer
    assert [each.rows for each in run.record.sources] == [len(RISING), calls.size]
