from dataclasses import replace

import numpy as np
import pytest

from tests.models.support import CALENDAR, examples, method
from updown.models.evaluation import evaluate
from updown.models.fitting import run_here


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("ensemble", ["vote", "stack"])
def test_kept_choices_give_the_same_scores_from_fewer_fits(frozen, ensemble):
    built, calendar, fits = examples(), replace(CALENDAR, frozen=frozen), []
    models = method({"use": ["knn", "ridge", ensemble]})

    def counting(tasks):
        fits.append(sum(len(task.family.candidates) for task in tasks))
        return run_here(tasks)

    whole = evaluate(built, calendar, models, counting)
    again = evaluate(built, calendar, models, counting, kept=whole.choices)
    for name, scores in whole.scores.items():
        np.testing.assert_allclose(again.scores[name], scores, atol=1e-8)
    assert fits[-1] < sum(fits[:-1]) / 2


def test_kept_choices_stand_where_other_features_would_choose_otherwise():
    built, models = examples(), method({"use": ["knn"]})
    other = replace(built, x=built.x[::-1].copy())
    kept = evaluate(built, CALENDAR, models).choices
    afresh, again = (evaluate(other, CALENDAR, models, kept=each) for each in (None, kept))
    assert afresh.choices != kept
    for stretch in afresh.table.test_stretches:
        scores = afresh.table.families["knn"].scores[kept["knn"][stretch.name], stretch.rows]
        assert np.array_equal(again.scores["knn"][stretch.rows - again.rows[0]], scores)
