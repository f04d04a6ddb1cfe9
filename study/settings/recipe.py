"""What a study's settings say about features and the target."""

from collections.abc import Mapping, Sequence

from updown.data.assets import Asset, OutsideSeries, Prices
from updown.data.benchmark import AgainstBenchmark, BenchmarkColumns
from updown.data.cross_features import PanelFunction, RankedBuiltIns
from updown.data.examples import Recipe
from updown.data.feature_sources import FeatureSource
from updown.data.hurdle import AboveHurdle, yields_in
from updown.data.median import MedianOfAssets
from updown.data.own_code import OwnCode
from updown.data.own_function import OwnFunction
from updown.data.targets import Target
from updown.data.universe import CrossSection, Universe
from updown.study.settings.code import load_code
from updown.study.settings.schema import Study


def universe_of(
    study: Study,
    assets: Sequence[Asset],
    series: Sequence[OutsideSeries],
    benchmark: Prices | None,
    saved: Mapping[str, OwnCode] | None = None,
) -> Universe:
    """The study's assets, and how their rows become examples."""
    horizon, is_fitted = study.target.horizon or 1, bool(study.models.use or study.models.custom)
    sources: list[FeatureSource] = []
    cross_sections: list[CrossSection] = []
    if benchmark and study.features.set != "none":
        sources.append(BenchmarkColumns())
    if study.target.against:
        cross_sections += [MedianOfAssets(horizon), *([RankedBuiltIns()] if is_fitted else [])]
    functions = dict.fromkeys((each.function, each.across_assets) for each in study.features.custom)
    for reference, across_assets in functions:
        code = load_code(reference, saved or {})
        if not across_assets:
            sources.append(OwnFunction(code))
        elif is_fitted:
            cross_sections.append(PanelFunction(code))
    target = _target(study, series, benchmark)
    recipe = Recipe(horizon, study.target.frequency, study.features.set, tuple(sources), target)
    return Universe(assets, series, recipe, cross_sections)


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
