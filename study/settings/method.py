"""What a study's settings mean to the models."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from updown.data.arrays import Bools, Floats
from updown.data.errors import InputError
from updown.data.own_code import OwnCode
from updown.models.callers.ensembles import ENSEMBLES
from updown.models.callers.shared_fit import SHARED
from updown.models.families import BUILT_IN
from updown.models.families.custom import CustomScorer
from updown.models.families.family import Family, expand
from updown.models.fitting import Preparation, fit_scaler
from updown.models.score_table import Method
from updown.study.settings.code import effect_of, fingerprint_of, identity_of, load_code
from updown.study.settings.schema import Study
from updown.study.settings.values import MAX_CANDIDATES


def _candidates(name: str, grid: Mapping[str, Sequence[Any]]) -> tuple[dict[str, Any], ...]:
    size = math.prod(len(values) for values in grid.values())
    if size > MAX_CANDIDATES:
        raise InputError(
            f"The grid of {name} has {size:,} settings, and the limit is {MAX_CANDIDATES:,}. "
            "Shorten its lists."
        )
    return expand(grid)


def _custom_family(name: str, code: OwnCode, candidates: tuple[dict[str, Any], ...]) -> Family:
    return Family(
        name,
        CustomScorer(code),
        candidates,
        identity_of(code),
        fingerprint_of(code),
        effect_of(code),
    )


def method_of(study: Study, saved: Mapping[str, OwnCode] | None = None) -> Method:
    """The models that the study fits, and how rows are prepared. This runs its custom code."""
    chosen = study.models
    built_in = [
        Family(name, BUILT_IN[name].scorer, _candidates(name, chosen.grid(name)))
        for name in BUILT_IN
        if name in chosen.use
    ]
    custom = [
        _custom_family(e.name, load_code(e.estimator, saved or {}), _candidates(e.name, e.grid))
        for e in chosen.custom
    ]
    shared = tuple(family for family in (*built_in, *custom) if chosen.is_shared(family.name))
    return Method(
        tuple(family for family in (*built_in, *custom) if not chosen.is_shared(family.name)),
        tuple(name for name in ENSEMBLES if name in chosen.use),
        Preparation(study.features.scale, study.features.keep),
        (*({SHARED} & set(chosen.use)), *(family.name for family in shared)),
        shared,
    )


def after_trials(method: Method, x: Floats, y: Bools) -> Method:
    """The method, with what each own model is seen to import and open in a fit on these rows."""

    def tried(family: Family) -> Family:
        if not isinstance(family.scorer, CustomScorer):
            return family
        rows = fit_scaler(x, y, method.preparation).apply(x)
        code = family.scorer.after_trial(rows, y, family.candidates)
        return _custom_family(family.name, code, family.candidates)

    alone, shared = (tuple(map(tried, each)) for each in (method.families, method.shared_families))
    return replace(method, families=alone, shared_families=shared)


def own_models(method: Method) -> dict[str, OwnCode]:
    """The code of each own model, by its name."""
    scorers = {family.name: family.scorer for family in method.all_families}
    return {name: each.code for name, each in scorers.items() if isinstance(each, CustomScorer)}
