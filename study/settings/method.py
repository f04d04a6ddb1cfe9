"""What a study's settings mean to the models, and which of them make it a different attempt."""

import math
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from updown.data.errors import InputError
from updown.models.families import SCORERS
from updown.models.families.custom import CustomScorer
from updown.models.families.family import Family, expand
from updown.models.fitting import Preparation
from updown.models.score_table import Method
from updown.study.settings.files import code_file
from updown.study.settings.recipe import recipe_of as recipe_of
from updown.study.settings.schema import ENSEMBLES, FAMILIES, MAX_CANDIDATES, CustomFamily, Study
from updown.study.store.hashing import bytes_hash, file_hash, value_hash


def _candidates(name: str, grid: Mapping[str, Sequence[Any]]) -> tuple[dict[str, Any], ...]:
    size = math.prod(len(values) for values in grid.values())
    if size > MAX_CANDIDATES:
        raise InputError(
            f"The grid of {name} has {size:,} settings, and the limit is {MAX_CANDIDATES:,}. "
            "Shorten its lists."
        )
    return expand(grid)


def _custom_family(custom: CustomFamily) -> Family:
    module, _, class_name = custom.estimator.rpartition(":")
    file = code_file(custom.estimator)
    try:
        source = Path(file).read_bytes() if file else None
        scorer = CustomScorer(Path(file).name if file else module, class_name, source)
        home = sys.modules[getattr(scorer.load(), class_name).__module__]
    except Exception as error:
        raise InputError(
            f"The model {custom.estimator} cannot be loaded: {type(error).__name__}: {error}. "
            "Write it as package.module:Class or file.py:Class."
        ) from error
    if source is not None:
        code = bytes_hash(source)
    else:
        package = sys.modules[home.__name__.partition(".")[0]]
        text = file_hash(Path(home.__file__)) if home.__file__ else None
        code = value_hash([module, getattr(package, "__version__", None), text])
    candidates = _candidates(custom.name, custom.grid)
    return Family(custom.name, scorer, candidates, f"{class_name} {code[:16]}")


def method_of(study: Study) -> Method:
    """This imports the study's custom models."""
    chosen = study.models
    built_in = [
        Family(name, SCORERS[name], _candidates(name, getattr(chosen, name).model_dump()))
        for name in FAMILIES
        if name in chosen.use
    ]
    return Method(
        (*built_in, *map(_custom_family, chosen.custom)),
        tuple(name for name in ENSEMBLES if name in chosen.use),
        Preparation(study.features.scale, study.features.keep),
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
