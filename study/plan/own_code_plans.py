"""All that a study's own code uses, which must be known before the attempt can be identified."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from updown.data.feature_sources import FeatureSource
from updown.data.later_rows import holds_rows_after
from updown.data.own_code import OpenedFile, OwnCode
from updown.data.own_function import OwnFunction
from updown.models.checks.evidence import Training
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.plan.saved_code import CodeCopies
from updown.study.settings.code import load_code
from updown.study.settings.method import after_trials, own_models


def with_own_code(plan: Plan, saved: Mapping[str, OwnCode], needs_test: bool) -> Plan:
    """The plan once its own models have had a trial fit, with what each piece of code used."""
    study, first = plan.study, plan.assets[0]
    examples = first.examples if needs_test else first.examples.before(first.pin.test_start)
    known = np.flatnonzero(~np.isnan(examples.label))[-study.calendar.max_train_rows :]
    method = after_trials(plan.method, examples.x[known], examples.label[known] == 1)

    functions = [_as_called(load_code(e.function, saved), plan) for e in study.features.custom]
    models = own_models(method)
    codes = [*functions, *models.values()]
    trainings = [
        *(
            _training(code, None, entry.trained_until, plan)
            for code, entry in zip(functions, study.features.custom, strict=True)
        ),
        *(_training(models[e.name], e.name, e.trained_until, plan) for e in study.models.custom),
    ]
    return replace(
        plan,
        method=method,
        assets=[_knowing(asset, functions) for asset in plan.assets],
        sources=[*plan.sources, *CodeCopies(codes).sources],
        own_code=codes,
        trainings=trainings,
    )


def _is_same(one: OwnCode, other: OwnCode) -> bool:
    return (one.path, one.label) == (other.path, other.label)


def _as_called(code: OwnCode, plan: Plan) -> OwnCode:
    """A function's code, with what it used for any asset."""
    own = (claim for asset in plan.assets for claim in asset.examples.claims)
    for claim in (*own, *plan.universe.recipes.claims):
        if _is_same(code, claim.code):
            code = code.joined(claim.code)
    return code


def _knowing(asset: AssetPlan, functions: list[OwnCode]) -> AssetPlan:
    """The audit calls the functions again, perhaps on a worker that has none of their modules."""

    def known(source: FeatureSource) -> FeatureSource:
        if not isinstance(source, OwnFunction):
            return source
        return replace(source, code=next(c for c in functions if _is_same(c, source.code)))

    recipe = asset.examples.recipe
    recipe = replace(recipe, more_sources=tuple(map(known, recipe.more_sources)))
    examples = replace(asset.examples, recipe=recipe)
    return replace(asset, market=replace(asset.market, examples=examples)) if functions else asset


def _training(code: OwnCode, model: str | None, until: date | None, plan: Plan) -> Training:
    """Without a statement, the files are searched for the test, which no statement could clear."""
    day = until or min(asset.pin.test_start for asset in plan.assets) - timedelta(1)
    inputs = {source.sha256 for source in plan.sources if source.last and source.last > day}

    def is_later(file: OpenedFile) -> bool:
        assets = [each.asset for each in plan.assets]
        return file.sha256 in inputs or holds_rows_after(file.path, day, assets)

    files = code.data_files
    return Training(
        code.label,
        model,
        opens=[*(file.path.name for file in files), *(f"the server {s}" for s in code.servers)],
        until=until,
        later=[file.path.name for file in files if is_later(file)],
    )
