from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import train_test_split

from tests.models.support import CALENDAR, examples, method, prices
from updown.models.evaluation import evaluate
from updown.models.fitting import run_here
from updown.models.ladder import climb, same_day_move, schemes
from updown.models.scoring import description


@pytest.fixture(scope="module")
def found():
    return evaluate(examples(300, horizon=2), CALENDAR, method())


def test_the_baseline_is_the_training_majority_and_a_tie_is_up():
    built = examples()
    found = evaluate(built, replace(CALENDAR, block=1, max_train_rows=2), method())
    assert found.calls["baseline"].tolist() == [built.label[n - 2 : n].any() for n in found.rows]


def test_a_tied_vote_follows_the_baseline(found):
    knn, ridge, baseline = (found.calls[name] for name in ("knn", "ridge", "baseline"))
    assert (knn != ridge).any()
    assert found.calls["vote"].tolist() == np.where(knn == ridge, knn, baseline).tolist()


def test_simple_rules_use_only_known_outcomes(found):
    label, rows = found.examples.label, found.known(found.rows)
    assert description.simple_rules(found.sheet) == {
        "always up": (label[rows] == 0).mean(),
        "always down": (label[rows] == 1).mean(),
        "same as last period": (label[rows] != label[rows - 2]).mean(),
    }


def test_a_models_detail_adds_up(found):
    blocks = description.block_scores(found.sheet)
    detail, wrong = (
        description.model_detail(found.sheet, blocks, "knn"),
        found.decisions().wrong("knn"),
    )
    assert sum(block.scores["knn"].errors for block in blocks) == wrong.sum()
    won = sum(block.scores["knn"].errors < block.scores["baseline"].errors for block in blocks)
    assert detail.blocks_won == won
    assert detail.blocks_won + detail.blocks_tied + detail.blocks_lost == len(blocks)
    moves = np.abs(prices(300).bars.close.pct_change(2).to_numpy()[-len(wrong) :])
    assert detail.move_when_wrong == pytest.approx(moves[wrong].mean())
    assert detail.share_changed == np.diff(found.calls["knn"][:-2]).mean()


def test_overlap_counts_shared_errors(found):
    knn, ridge, vote = (found.decisions().wrong(name) for name in ("knn", "ridge", "vote"))
    overlap = description.overlap(found)
    assert overlap.both_wrong[0][1] == (knn & ridge).mean()
    assert overlap.ensembles["vote"].gain == pytest.approx(
        (knn.mean() + ridge.mean()) / 2 - vote.mean()
    )


def test_feature_profiles_leave_the_test_rows_out(found):
    profile, before = description.feature_profiles(found)[0], found.examples.x[: found.rows[0]]
    assert sum(profile.counts) == len(before)
    assert profile.correlations == pytest.approx(np.corrcoef(before.T)[0], abs=1e-3)


def test_the_ladder_shows_where_high_accuracy_comes_from():
    built, how = examples(700), method({"use": ["knn", "ridge"]})
    ways = {s.code: s for s in schemes(built, same_day_move(built, prices(700)), how, 2_000)}
    rungs = {code: climb(built.label, way, how, run_here) for code, way in ways.items()}
    assert [code for code, rung in rungs.items() if rung.valid] == ["level-1"]
    assert rungs["level-4"].accuracy["knn"] == 1
    assert rungs["same-day"].accuracy["ridge"] > 0.8
    assert rungs["level-1"].accuracy["knn"] <= rungs["level-3"].accuracy["knn"] < 0.6
    theirs = train_test_split(np.arange(len(built.x) - 1), test_size=0.3, random_state=42)
    assert [part.tolist() for part in ways["shuffled"].split] == [part.tolist() for part in theirs]


def test_the_valid_rung_purges_its_folds():
    built = examples(400, horizon=10)
    way = next(way for way in schemes(built, None, method(), 2_000) if way.valid)
    assert [query[0] - train[-1] for train, query in [way.split, *way.folds]] == [10] * 4


@pytest.mark.parametrize("frozen", [False, True])
def test_each_blocks_choice_is_the_first_of_the_fewest_saved_errors(frozen):
    how = method({"use": ["knn"]})
    found = evaluate(examples(400), replace(CALENDAR, frozen=frozen), how)
    detail = description.model_detail(found.sheet, description.block_scores(found.sheet), "knn")
    detail = description.with_choices(detail, found, "knn")
    assert list(detail.selection_errors) == [block.name for block in found.test_blocks]
    for block, errors in detail.selection_errors.items():
        assert detail.chosen[block] == detail.candidates[np.argmin(errors)].name
    assert (len(set(detail.chosen.values())) == 1) == frozen
