"""A benchmark from month to month."""

import pytest

from tests.support import flag_codes, make_run, random_prices
from updown.data.errors import InputError
from updown.study.progress import Progress
from updown.study.verify.refit import refit

FUND, INDEX = random_prices(340), random_prices(340, seed=1)


def month(folder, rows, index):
    index.to_csv(folder / "index.csv")
    settings = {"target": {"benchmark": "index.csv"}, "models": {"use": ["knn"]}}
    return make_run(folder, {"fund": FUND[:rows]}, **settings)


def test_a_rolling_and_readjusted_download_changes_no_old_call(tmp_path):
    first = month(tmp_path, 300, INDEX[:300])
    month(tmp_path, 320, INDEX[60:320])
    last = month(tmp_path, 340, INDEX[120:] * 2)
    before, after = (run.predictions(run.record.assets[0]) for run in (first, last))
    assert len(before.merge(after, on=["date", "model", "score"])) == len(before)
    assert (last.record.assets[0].attempts, flag_codes(last) - flag_codes(first)) == (1, set())
    assert "the same" in refit(last, False, 1, Progress())


def test_a_corrected_close_is_a_restatement_and_no_new_attempt(tmp_path):
    month(tmp_path, 300, INDEX[:300])
    corrected = INDEX[:320].copy()
    corrected.iloc[150] *= 1.03
    run = month(tmp_path, 320, corrected)
    assert "restated-history" in flag_codes(run)
    (value,) = run.detail(run.record.assets[0]).restated_values
    assert (value.day, run.record.assets[0].attempts) == (INDEX.index[150].date(), 1)


def test_another_benchmark_is_another_attempt(tmp_path):
    month(tmp_path, 300, INDEX[:300])
    run = month(tmp_path, 300, random_prices(300, seed=2))
    assert "restated-history" not in flag_codes(run)
    assert run.record.assets[0].attempts == 2


def test_a_download_that_does_not_join_up_is_refused(tmp_path):
    month(tmp_path, 300, INDEX[:300])
    later = INDEX[60:320].copy()
    later.iloc[0] *= 1.03
    with pytest.raises(InputError, match="The benchmark index: the data now runs from"):
        month(tmp_path, 320, later)
