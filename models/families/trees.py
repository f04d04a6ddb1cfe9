"""The random forest and gradient boosting."""

from updown.data.arrays import Bools, Floats
from updown.models.families.family import SEED, Scores, Settings

TREES = 100


def score_forest(x: Floats, y: Bools, query: Floats, settings: Settings) -> list[Scores]:
    from sklearn.ensemble import RandomForestClassifier

    forests = (
        RandomForestClassifier(TREES, min_samples_leaf=setting["min_leaf"], random_state=SEED)
        for setting in settings
    )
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
    ).fit(x, y)
    stages = enumerate(model.staged_predict_proba(query), 1)
    shares = {number: stage[:, 1] for number, stage in stages if number in rounds}
    return [Scores(shares[number]) for number in rounds]
