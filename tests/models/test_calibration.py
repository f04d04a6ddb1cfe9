"""A quick, seeded share of benchmarks/calibration.py."""

import numpy as np
import pytest

from benchmarks.calibration import CASES, run_case


def trials(name, runs):
    (case,) = [case for case in CASES if name in case.name]
    return run_case(case, runs)


@pytest.mark.parametrize(
    "name", ["horizon 1; 250", "plain; horizon 21", "turning drift; horizon 5", "for 60 months"]
)
def test_random_walks_rarely_win(name):
    assert sum(trial.any_win for trial in trials(name, 25)) <= 1


def test_intervals_cover_the_truth():
    covered = np.mean([trial.covered for trial in trials("clusters; horizon 5", 60)], axis=0)
    assert (covered > 0.88).all()


def test_a_planted_signal_is_found():
    assert sum(trial.beats_baseline for trial in trials("Planted", 20)) >= 18


def test_monthly_averages_win_but_never_beat_the_baseline():
    found = trials("Monthly averages", 4)
    assert any(trial.any_win for trial in found)
    assert not any(trial.beats_baseline for trial in found)
