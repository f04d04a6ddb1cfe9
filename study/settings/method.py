"""What a study's settings mean to the models, and which of them make it a different attempt."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from updown.data.errors import InputError
from updown.models.ensembles import ENSEMBLES
from updown.models.families import BUILT_IN
from updown.models.families.custom import CustomScorer
from updown.models.families.family import Family, expand
from updown.models.fitting import Preparation
from updown.models.score_table import SHARED, Method
from updown.study.settings.code import fingerprint_of, identity_of, load_code
from updown.study.settings.recipe import recipe_of as recipe_of
from updown.study.settings.schema import FAMILIES, MAX_CANDIDATES, CustomFamily, Study
from updown.study.store.hashing import value_hash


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
        custom.name, CustomScorer(code), candidates, identity_of(code), fingerprint_of(code)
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
        shared=SHARED in chosen.use,
    )


def decisive_settings(study: Study, method: Method) -> dict[str, str]:
    """Every setting that can change a call, but for those that are resolved per asset.

    Titles, sources, file names and statements about timing are not among them.
    """
    settings: dict[str, object] = {
        "horizon": study.target.horizon or 1,
        **{f"features.{key}": value for key, value in study.features if key != "custom"},
        **study.calendar.model_dump(include={"refit", "gap", "max_train_rows"}),
        "models": ", ".join(method.models),
        "series": ", ".join(
            sorted(f"lag {e.lag_days}{' before the close' * e.before_close}" for e in study.series)
        ),
    }
    grids = {custom.name: custom.grid for custom in study.models.custom}
    for family in method.families:
        grid = grids[family.name] if family.code else dict(getattr(study.models, family.name))
        settings |= {f"{family.name}.{key}": values for key, values in grid.items()}
        if family.code:
            settings[f"{family.name} code"] = family.code
    return {key: "none" if value in (None, "") else str(value) for key, value in settings.items()}


def method_key(study: Study, method: Method) -> str:
    """Equal for two studies that would treat the same file alike."""
    labels = sorted({entry.label or "" for entry in study.data})
    per_asset = [study.calendar.model_dump(), study.target.frequency or "daily", labels]
    return value_hash([decisive_settings(study, method), per_asset])
