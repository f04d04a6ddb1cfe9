"""A quick, seeded share of benchmarks/calibration.py."""

import numpy as np
import pytest

from benchmarks import (
    cross_section,
    lingering_faults,
    own_code,
    random_walks,
    recording_faults,
    true_edges,
)
from benchmarks.simulation import FirstQuestion, run_case
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.decisions import Decisions


def events(table, name, runs):
    (case,) = [case for case in table.CASES if name in case.name]
    return run_case(case, runs)


def test_random_walks_rarely_win():
    """The caller is a coin and "up" is the rival to beat, which is where chance wins most often.

    About one in 100 may win. At a level of 0.05 or 0.10 this fails.
    """
    generator, dates = np.random.default_rng(0), np.busday_offset("2000-01-03", np.arange(600))
    wins = 0
    for _ in range(1_000):
        is_toss_up = generator.random(600) < 0.5
        actual = ~is_toss_up | (generator.random(600) < 0.5)
        calls = {"baseline": np.ones(600, dtype=bool), "model": ~is_toss_up}
        wins += any(
            FirstQuestion(1).winners([CallerGroup("walk", Decisions(dates, actual, calls, 1))])
        )
    assert 1 <= wins <= 20


@pytest.mark.parametrize(
    "name", ["horizon 1; 250", "plain; horizon 21", "turning drift; horizon 5", "for 60 months"]
)
def test_no_fitted_model_wins_on_a_few_random_walks(name):
    assert events(random_walks, name, 15)["Any win"] == 0


def test_intervals_cover_the_truth():
    found = events(random_walks, "clusters; horizon 5", 60)
    assert min(share for name, share in found.items() if not name.startswith("Any")) > 0.88


@pytest.mark.parametrize("case", recording_faults.CASES, ids=lambda case: case.name)
def test_no_recording_fault_gets_a_yes(case):
    found = run_case(case, 2)
    assert found["`beats-baseline`"] == found["`informative`"] == 0


@pytest.mark.parametrize(
    "name",
    ["Daily averages; horizon 1", "Loosely pegged currency; horizon 1", "8 hours; horizon 1"],
)
def test_recording_faults_would_win_unchallenged(name):
    assert events(recording_faults, name, 4)["A win, unchallenged"] >= 0.75


@pytest.mark.parametrize("name", ["undone; horizon 1", "slow trend; horizon 1", "1,500 decisions"])
def test_a_true_edge_meets_the_challenges(name):
    unchallenged, challenged, _ = events(true_edges, name, 12).values()
    assert challenged >= 0.8 * unchallenged > 0.3


@pytest.mark.parametrize("name", ["untrue `trained_until`; horizon 1", "each fit; horizon 5"])
def test_own_code_that_has_seen_the_test_wins_only_unwatched(name):
    assert list(events(own_code, name, 1).values()) == [1, 0]


@pytest.mark.parametrize("name", lingering_faults.FAULTS)
def test_no_lingering_fault_gets_a_yes(name):
    found = events(lingering_faults, f"{name}; horizon {5 if 'quarterly' in name else 1}", 2)
    assert found["Caller: a win"] > 0
    assert not any(share for event, share in found.items() if "a win" not in event)


@pytest.mark.parametrize("name", ["Bid-ask bounce", "Three closing hours"])
def test_a_recording_fault_against_the_median_wins_and_is_stopped(name):
    found = events(cross_section, name, 1)
    assert found == {"A win": 1, "`beats-baseline`": 0, "`informative`": 0}
