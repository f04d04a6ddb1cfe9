"""The model families. Each scores a whole grid at once, so that its settings share work."""

from updown.models.families.family import Scorer
from updown.models.families.knn import score_knn
from updown.models.families.ridge import score_ridge
from updown.models.families.svm import score_svm
from updown.models.families.trees import score_boosting, score_forest

SCORERS: dict[str, Scorer] = {
    "knn": score_knn,
    "svm": score_svm,
    "ridge": score_ridge,
    "forest": score_forest,
    "boosting": score_boosting,
}
