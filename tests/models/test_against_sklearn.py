"""The score table against the plain nested loop that it stands for."""

from datetime import date

import numpy as np
import pytest
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from tests.models.support import examples, method
from updown.models.calendar import Calendar
from updown.models.evaluation import evaluate
from updown.models.families import linear_svm, svm, trees
from updown.models.families.family import SEED, expand
from updown.models.scoring import classification

BLOCK, FIRST_VALIDATION, FIRST_TEST = 30, 120, 180
KERNELS = {"C": [0.1, 1, 10, 100], "gamma": [1, 0.01], "kernel": ["rbf", "sigmoid"]}


def calendar_for(built):
    dates: list[date] = built.dates.tolist()
    return Calendar(dates[FIRST_VALIDATION], dates[FIRST_TEST], BLOCK)


def plain_loop(built, horizon, steps, grid):
    """Row n's label is known on row n + horizon, so `start` knows up to start - horizon."""
    x, y, calls = built.x, built.label, []

    def right(model, rows, labels):
        return (model.predict(rows) == labels).sum()

    for start in range(FIRST_TEST, len(x), BLOCK):
        known = start - horizon + 1
        folds = [
            (np.arange(fold - horizon + 1), np.arange(fold, min(fold + BLOCK, known)))
            for fold in (start - 2 * BLOCK, start - BLOCK)
        ]
        named = {f"model__{key}": values for key, values in grid.items()}
        search = GridSearchCV(Pipeline(steps), named, cv=folds, scoring=right)
        calls += list(search.fit(x[:known], y[:known]).predict(x[start : start + BLOCK]))
    return calls


@pytest.mark.parametrize(
    ("horizon", "feature_set", "features"),
    [(1, "relative", {}), (5, "levels", {"scale": "minmax"}), (3, "relative", {"keep": 4})],
)
@pytest.mark.parametrize(
    ("family", "grid", "estimator", "their_grid"),
    [
        ("knn", {"k": [1, 3, 9, 25]}, KNeighborsClassifier(), {"n_neighbors": [1, 3, 9, 25]}),
        ("svm", KERNELS, SVC(), KERNELS),
        ("ridge", {"alpha": [1000, 10, 1]}, RidgeClassifier(), {"alpha": [1000, 10, 1]}),
    ],
)
def test_calls_equal_a_nested_grid_search(
    horizon, feature_set, features, family, grid, estimator, their_grid
):
    built = examples(300, seed=horizon, horizon=horizon, feature_set=feature_set)
    how = method({"use": [family], family: grid}, **features)
    steps = [
        ("scale", MinMaxScaler() if "scale" in features else StandardScaler()),
        ("select", SelectKBest(k=features.get("keep", "all"))),
        ("model", estimator),
    ]
    ours = evaluate(built, calendar_for(built), how).calls[family]
    assert ours.tolist() == plain_loop(built, horizon, steps, their_grid)


def training_rows(seed, signal):
    generator = np.random.default_rng(seed)
    x = generator.standard_normal((200, 4))
    return x, generator.random(200) < 0.7 + signal * np.tanh(x[:, 0])


@pytest.mark.parametrize("signal", [0, 0.5])
def test_the_linear_svm_reaches_an_objective_no_higher_than_libsvms(signal):
    x, y = training_rows(1, signal)
    for c, plane in zip([0.1, 1, 10], linear_svm.fit_planes(x, y, [0.1, 1, 10]), strict=True):
        theirs = SVC(kernel="linear", C=c).fit(x, y)

        def cost(w, b, c=c):
            return w @ w / 2 + c * np.maximum(0, 1 - (2 * y - 1) * (x @ w + b)).sum()

        assert plane.converged
        limit = cost(theirs.coef_[0], theirs.intercept_[0]) * (1 + 1e-7)
        assert cost(plane.weights, plane.intercept) <= limit
        assert plane.weights.any() == bool(signal), "on noise the weights are exactly zero"


@pytest.mark.parametrize("seed", range(6))
def test_a_linear_svm_is_the_same_alone_as_in_a_grid(seed):
    x, y = training_rows(seed, signal=0.06 * seed)
    grid = [10, 0.001, 100, 1]
    for c, plane in zip(grid, linear_svm.fit_planes(x, y, grid), strict=True):
        [alone] = linear_svm.fit_planes(x, y, [c])
        assert [*plane.weights, plane.intercept] == [*alone.weights, alone.intercept]


def test_past_the_matrix_limit_the_kernel_svm_gives_the_same_scores(monkeypatch):
    x, y = training_rows(2, 0.5)
    with_matrix = svm.score_svm(x, y, x[:20] + 1, expand(KERNELS))
    monkeypatch.setattr(svm, "MAX_MATRIX_ROWS", 100)
    for one, other in zip(
        with_matrix, svm.score_svm(x, y, x[:20] + 1, expand(KERNELS)), strict=True
    ):
        np.testing.assert_allclose(one.values, other.values, atol=1e-2)


def test_the_forest_gives_the_very_scores_of_a_random_forest_classifier():
    random = np.random.default_rng(4)
    x, y = random.normal(size=(400, 9)).round(1), random.random(300) < 0.55
    found = trees.score_forest(x[:300], y, x[300:], [{"min_leaf": 20}, {"min_leaf": 3}])
    for least, scores in zip((20, 3), found, strict=True):
        forest = RandomForestClassifier(100, min_samples_leaf=least, random_state=SEED)
        assert (scores.values == forest.fit(x[:300], y).predict_proba(x[300:])[:, 1]).all()


def test_the_stack_is_a_logistic_regression_on_the_rows_that_chose_its_members():
    built = examples(300, horizon=2)
    found = evaluate(built, calendar_for(built), method())
    chosen = {name: found.chosen(name, found.test_blocks[0]) for name in found.table.families}
    scores = np.column_stack([found.table.families[f].scores[n] for f, n in chosen.items()])
    past = slice(FIRST_VALIDATION, FIRST_TEST - 1)
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
    model.fit(scores[past], built.label[past])
    expected = model.predict_proba(scores[FIRST_TEST : FIRST_TEST + BLOCK])[:, 1]
    np.testing.assert_allclose(found.scores["stack"][:BLOCK], expected, atol=1e-6)


@pytest.mark.parametrize("share_up", [0.6, 1.0])
def test_the_classification_report(share_up):
    calls, actual = np.random.default_rng(0).random((2, 90)) < [[share_up], [0.55]]
    theirs = metrics.classification_report(actual, calls, output_dict=True, zero_division=0)
    keys = ["False", "True", "macro avg", "weighted avg"]
    for row, key in zip(classification.class_report(calls, actual), keys, strict=True):
        ours = [row.precision or 0, row.recall, row.f1, row.support]
        assert ours == pytest.approx(list(theirs[key].values()))
    expected = metrics.balanced_accuracy_score(actual, calls)
    assert classification.balanced_accuracy(calls, actual) == pytest.approx(expected)
    matrix = classification.confusion(calls, actual)
    _, false_up, false_down, _ = metrics.confusion_matrix(actual, calls).ravel()
    assert (matrix.called_up_went_down, matrix.called_down_went_up) == (false_up, false_down)


def test_auc_never_ranks_two_fits_scores_together():
    generator = np.random.default_rng(0)
    scores, actual = generator.integers(0, 5, 80).astype(float), generator.random(80) < 0.5
    assert classification.area(scores, actual) == pytest.approx(
        metrics.roc_auc_score(actual, scores)
    )
    mostly_up = np.arange(10) > 1
    fits = np.repeat([0, 1], [50, 30])
    aucs = [metrics.roc_auc_score(actual[fits == n], scores[fits == n]) for n in (0, 1)]
    pairs = [actual[fits == n].sum() * (~actual[fits == n]).sum() for n in (0, 1)]
    found = classification.mean_roc(scores, actual, fits)[0]
    assert found == pytest.approx(np.average(aucs, weights=pairs))
    auc, curve = classification.mean_roc(
        np.repeat([9.0, 0.0], 10), np.r_[mostly_up, ~mostly_up], np.repeat([0, 1], 10)
    )
    assert auc == 0.5
    assert all(false == pytest.approx(true) for false, true in curve)
