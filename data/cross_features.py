"""Features that compare assets: the built-in ones as ranks, and own functions of the panel."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd

from updown.data.arrays import Floats, Rows, days
from updown.data.assets import Asset
from updown.data.causality import Claim, Function
from updown.data.feature_sources import BuiltInSet, FeatureColumn, Features, WorkedOut
from updown.data.own_code import OwnCode
from updown.data.own_function import bars_for, claim_of, columns_of, features_of
from updown.data.universe import Recipes, Universe, all_dates, side_by_side


def ranks_within_rows(table: Floats) -> Floats:
    """Each value's place in its row, between 0 and 1. Ties share their places, and NaN stays.

    >>> ranks_within_rows(np.array([[30, 10, np.nan, 30, 20]]))
    array([[0.75 , 0.125,   nan, 0.75 , 0.375]])
    """
    is_known = ~np.isnan(table)
    # Sorting is several times faster where there is no NaN.
    order = np.where(is_known, table, np.inf).argsort(axis=1)
    ordered = np.take_along_axis(table, order, axis=1)
    places = np.tile(np.arange(table.shape[1]) + 0.5, (len(table), 1))
    is_first = np.c_[np.ones(len(table), bool), ordered[:, 1:] != ordered[:, :-1]]
    if not is_first.all():
        firsts = np.flatnonzero(is_first)
        sizes = np.diff(firsts, append=table.size)
        places = np.repeat(places.flat[firsts] + (sizes - 1) / 2, sizes).reshape(table.shape)
    ranks = np.empty(table.shape)
    np.put_along_axis(ranks, order, places, axis=1)
    return np.where(is_known, ranks / is_known.sum(axis=1, keepdims=True).clip(1), np.nan)


class RankedBuiltIns:
    """Turns each built-in feature into its rank among the assets that have it on that date."""

    def added_to(self, recipes: Recipes, universe: Universe) -> Recipes:
        """The recipes, with the ranks in place of the built-in set."""
        assets, source = [*universe.decision_bars(recipes)], BuiltInSet(universe.recipe.feature_set)
        if not assets:
            return recipes
        dates, plain = all_dates(assets), [source.features(asset, []) for asset in assets]
        holders: dict[str, list[tuple[Rows, Floats]]] = {}
        for asset, own in zip(assets, plain, strict=True):
            rows = dates.searchsorted(days(asset.rows.index))
            for column, values in zip(own.columns, own.values, strict=True):
                holders.setdefault(column.name, []).append((rows, values))
        for held in holders.values():
            ranks = ranks_within_rows(side_by_side(len(dates), *zip(*held, strict=True)))
            for (rows, values), own_ranks in zip(held, ranks.T.copy(), strict=True):
                values[:] = own_ranks[rows]
        found = dict(recipes.of)
        for asset, own in zip(assets, plain, strict=True):
            columns = [
                replace(each, definition=f"{each.definition}, as a rank among the assets")
                for each in own.columns
            ]
            ranked = WorkedOut(days(asset.rows.index), replace(own, columns=columns))
            found[asset.name] = replace(found[asset.name], built_in=ranked)
        return replace(recipes, of=found)


@dataclass(frozen=True)
class PanelFunction:
    """An own function that is given every asset's bars at once, indexed by date and asset.

    What its `columns` read is found on the first panel, and holds for the audit's rewritten ones.
    """

    code: OwnCode
    columns: list[FeatureColumn] = field(default_factory=list)

    def added_to(self, recipes: Recipes, universe: Universe) -> Recipes:
        """The recipes, each with its asset's rows of the function's result."""
        assets, shown = {each.name: each for each in universe.decision_bars(recipes)}, {}
        for name, asset in assets.items():
            bars, closed = (
                bars_for(asset, universe.series),
                universe.closed_from.get(name, date.max),
            )
            if len(bars := bars[days(bars.index) < np.datetime64(closed)]):
                shown[name] = bars
        if not shown:
            return recipes
        panel = pd.concat(shown, names=["asset", "date"]).swaplevel().sort_index()
        if self.columns:
            claim = Claim(self.code, panel, Function(self.code)(panel))
        else:
            claim = claim_of(self.code, panel)
            longest = assets[max(shown, key=lambda name: len(shown[name]))]
            self.columns.extend(self._described(claim, longest, universe))
        found, rows = dict(recipes.of), panel.groupby(level="asset").indices
        for name, bars in shown.items():
            own = Claim(self.code, bars, claim.values.iloc[rows[name]].set_axis(bars.index))
            features = _across_assets(features_of(own, self.columns, assets[name]))
            sources = (
                *found[name].more_sources,
                WorkedOut(days(assets[name].rows.index), features),
            )
            found[name] = replace(found[name], more_sources=sources)
        return Recipes(found, (*recipes.claims, claim))

    @staticmethod
    def _described(claim: Claim, asset: Asset, universe: Universe) -> Sequence[FeatureColumn]:
        columns = columns_of(claim, asset, [each.name for each in universe.series])
        return [replace(column, compares_assets=True) for column in columns]


def _across_assets(features: Features) -> Features:
    """One text is another attempt when it is given the panel."""
    named = {key: f"{value} across assets" for key, value in features.identity.items()}
    return replace(features, identity=dict(named))
