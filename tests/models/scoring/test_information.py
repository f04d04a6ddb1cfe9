"""The second question, the wait for an answer, and the intervals of pairs."""

import numpy as np
import pytest

from benchmarks import information, rereading
from benchmarks.information import bare_group
from benchmarks.simulation import run_case
from updown.models.scoring.judge import Entrant, Judge
from updown.models.scoring.leans import leans_of_scores
from updown.models.scoring.pairs import pairs_of


def share(table, name, runs, event):
    (case,) = [case for case in table.CASES if name in case.name]
    return run_case(case, runs)[event]


def test_a_lean_rests_on_earlier_scores_alone_and_not_on_their_scale():
    scores = np.random.default_rng(0).normal(size=300)
    leans = leans_of_scores(scores, scores > 0)
    assert (leans_of_scores(np.r_[scores[:200], scores[200:] + 9], scores > 0) == leans)[:200].all()
    assert (leans_of_scores(0.5 + scores / 64, scores > 0) == leans).all()
    assert leans[100] == np.clip(
        round(2 * (scores[100] - scores[:100].mean()) / scores[:100].std()), -4, 4
    )


def test_scores_show_a_signal_that_calls_cannot():
    found = run_case(information.CASES[2], 40)
    assert found["`informative`"] > 0.7 > 0.3 > found["A win"]


@pytest.mark.parametrize(
    ("name", "runs"),
    [
        ("A coin; 1,000", 100),
        ("500-day mean; 1,000", 100),
        ("That contrarian on 100", 3),
        ("Knowing which of 40", 5),
        ("drops a stock", 2),
        ("Rare up calls", 100),
    ],
)
def test_what_knows_nothing_is_not_informative(name, runs):
    assert share(information, name, runs, "`informative`") <= 0.01


def test_a_collapse_is_soon_seen():
    assert share(rereading, "A fall from 64%", 30, "Share of runs") >= 0.8


def signal(rows, accuracy, seed):
    generator = np.random.default_rng(seed)
    up = generator.random(rows) < 0.5
    return bare_group(up, np.where(up == (generator.random(rows) < accuracy), 1.0, -1.0))


def test_a_record_as_long_as_the_outlook_says_mostly_wins():
    judge, entrant = Judge(1), Entrant("caller", "walk", [signal(40_000, 0.56, 0)])
    needed = judge.counted(entrant, judge.contest(entrant)).outlook
    for question, rows in (("baseline", needed.seen), ("information", needed.information)):
        passed = [judge.significant([signal(rows, 0.56, seed)]) for seed in range(1, 101)]
        assert 68 <= sum(question in {each.question for each in one} for one in passed) <= 92


def test_the_intervals_of_all_pairs_of_equal_callers_seldom_miss_zero():
    misses, judge = 0, Judge(5)
    for seed in range(100):
        generator, group = np.random.default_rng([seed, 1]), signal(300, 0.5, seed)
        group.decisions.calls.update({name: generator.random(300) < 0.5 for name in "abcd"})
        entrants = [Entrant(name, "walk", [group]) for name in group.decisions.callers]
        cards = [judge.counted(each, judge.contest(each)) for each in entrants]
        misses += any(pair.ahead for pair in pairs_of(cards, [group]))
    assert misses <= 8
