"""What a study's settings say about features and the target."""

from updown.data.examples import Recipe
from updown.study.settings.schema import Study


def recipe_of(study: Study) -> Recipe:
    """How to turn an asset's rows into examples."""
    return Recipe(study.target.horizon or 1, study.target.frequency, study.features.set)
