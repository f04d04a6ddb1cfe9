"""What a study's settings say about features and the target."""

from collections.abc import Mapping, Sequence

from updown.data.assets import OutsideSeries, Prices
from updown.data.benchmark import AgainstBenchmark, BenchmarkColumns
from updown.data.examples import Recipe
from updown.data.feature_sources import FeatureSource
from updown.data.hurdle import AboveHurdle, yields_in
from updown.data.own_code import OwnCode
from updown.data.own_function import OwnFunction
from updown.data.targets import Target
from updown.study.settings.code import load_code
from updown.study.settings.schema import Study


def recipe_of(
    study: Study,
    series: Sequence[OutsideSeries],
    benchmark: Prices | None,
    saved: Mapping[str, OwnCode] | None = None,
) -> Recipe:
    """How to turn an asset's rows into examples. `series` and `benchmark` are the study's."""
    sources: list[FeatureSource] = []
    if benchmark and study.features.set != "none":
        sources.append(BenchmarkColumns())
    references = dict.fromkeys(custom.function for custom in study.features.custom)
    sources += [OwnFunction(load_code(reference, saved or {})) for reference in references]
    return Recipe(
        study.target.horizon or 1,
        study.target.frequency,
        study.features.set,
        tuple(sources),
        _target(study, series, benchmark),
    )


def _target(
    study: Study, series: Sequence[OutsideSeries], benchmark: Prices | None
) -> Target | None:
    horizon, hurdle = study.target.horizon or 1, study.target.hurdle
    if benchmark:
        return AgainstBenchmark(horizon, benchmark)
    if isinstance(hurdle, str):
        yields = next(each for each in series if each.name == hurdle)
        target = study.target
        return AboveHurdle(horizon, yields_in(yields, target.hurdle_unit, target.hurdle_per))
    return None if hurdle is None else AboveHurdle(horizon, hurdle)
