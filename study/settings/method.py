"""What a study's settings mean to the models."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from updown.data.errors import InputError
from updown.models.callers.built_in import BUILT_IN_CALLERS
from updown.models.callers.ensembles import ENSEMBLES
from updown.models.families import BUILT_IN
from updown.models.families.custom import CustomScorer
from updown.models.families.family import Family, expand
from updown.models.fitting import Preparation
from updown.models.score_table import Method
from updown.study.settings.code import effect_of, fingerprint_of, identity_of, load_code
from updown.study.settings.schema import FAMILIES, CustomFamily, Study
from updown.study.settings.values import MAX_CANDIDATES


def _candidates(name: str, grid: Mapping[str, Sequence[Any]]) -> tuple[dict[str, Any], ...]:
    size = math.prod(len(values) for values in grid.values())
    if size > MAX_CANDIDATES:
        raise InputError(
            f"The grid of {name} has {size:,} settings, and the limit is {MAX_CANDIDATES:,}. "
            "Shorten its lists."
        )
    return expand(grid)


def _custom_family(custom: CustomFamily) -> Family:
    code = load_code(custom.estimator)
    candidates = _candidates(custom.name, custom.grid)
    return Family(
        custom.name,
        CustomScorer(code),
        candidates,
        identity_of(code),
        fingerprint_of(code),
        effect_of(code),
    )


def method_of(study: Study) -> Method:
    """The models that the study fits, and how rows are prepared. This runs its custom code."""
    chosen = study.models
    built_in = [
        Family(name, BUILT_IN[name].scorer, _candidates(name, chosen.grid(name)))
        for name in FAMILIES
        if name in chosen.use
    ]
    return Method(
        (*built_in, *map(_custom_family, chosen.custom)),
        tuple(name for name in ENSEMBLES if name in chosen.use),
        Preparation(study.features.scale, study.features.keep),
        tuple(name for name in BUILT_IN_CALLERS if name in chosen.use),
    )
