"""The random forest and gradient boosting."""

from dataclasses import replace

from updown.data.arrays import Bools, Floats
from updown.models.conditions import scikit_learn
from updown.models.families.family import SEED, BuiltInFamily, Parameter, Scores, Settings

TREES = 100


def score_forest(x: Floats, y: Bools, query: Floats, settings: Settings) -> list[Scores]:
    """The trees' average share of ups in the leaf where each row falls."""
    from sklearn.ensemble import RandomForestClassifier

    forests = (
        RandomForestClassifier(TREES, min_samples_leaf=setting["min_leaf"], random_state=SEED)
        for setting in settings
    )
    with scikit_learn():
        return [Scores(forest.fit(x, y).predict_proba(query)[:, 1]) for forest in forests]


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
