"""The random forest and gradient boosting."""

from dataclasses import replace

import numpy as np

from updown.data.arrays import Bools, Floats
from updown.models.conditions import scikit_learn
from updown.models.families.family import SEED, BuiltInFamily, Parameter, Scores, Settings

TREES = 100


def score_forest(x: Floats, y: Bools, query: Floats, settings: Settings) -> list[Scores]:
    """The trees' average share of ups in the leaf where each row falls.

    These are the trees of scikit-learn's RandomForestClassifier, which would spend a quarter of
    its time on copying its settings and seeding a new generator for each of them.
    """
    from sklearn.tree import DecisionTreeClassifier

    x, query = x.astype(np.float32), query.astype(np.float32)  # as an unchecked tree needs them
    random = np.random.RandomState(SEED)
    trees = [
        DecisionTreeClassifier(
            min_samples_leaf=setting["min_leaf"], max_features="sqrt", random_state=random
        )
        for setting in settings
    ]
    totals = np.zeros((len(trees), len(query)))
    with scikit_learn():
        for seed in random.randint(np.iinfo(np.int32).max, size=TREES):
            random.seed(seed)
            times_drawn = np.bincount(random.randint(len(x), size=len(x)), minlength=len(x))
            for tree, total in zip(trees, totals, strict=True):
                random.seed(seed)
                tree.fit(x, y, sample_weight=times_drawn, check_input=False)
                total += tree.predict_proba(query, check_input=False)[:, 1]
    return [Scores(total / TREES) for total in totals]


def score_boosting(x: Floats, y: Bools, query: Floats, settings: Settings) -> list[Scores]:
    """Fewer rounds are the start of more rounds, so one fit serves the grid."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    rounds = [setting["rounds"] for setting in settings]
    model = HistGradientBoostingClassifier(
        learning_rate=0.05,
        max_depth=2,
        max_iter=max(rounds),
        early_stopping=False,  # it would hold out shuffled rows
        random_state=SEED,
    )
    with scikit_learn():
        stages = enumerate(model.fit(x, y).staged_predict_proba(query), 1)
        shares = {number: stage[:, 1] for number, stage in stages if number in rounds}
    return [Scores(shares[number]) for number in rounds]


FOREST = BuiltInFamily(
    "forest", score_forest, {"min_leaf": Parameter([50, 10])}, splits_on="min_leaf"
)
BOOSTING = BuiltInFamily("boosting", score_boosting, {"rounds": Parameter([50, 150], most=10_000)})
SHARED_BOOSTING = replace(BOOSTING, name="shared-boosting", is_shared=True)
