"""A study's assets together, for a target or features that compare each with the others.

What compares them is worked out once. Each asset's recipe then holds its own part of that, so the
rest of the product still takes one asset at a time.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Protocol, Self

import numpy as np
import pandas as pd

from updown.data.arrays import Days, Floats, Rows, any_of, days
from updown.data.assets import Asset, OutsideSeries, Shake
from updown.data.causality import Claim
from updown.data.errors import InputError
from updown.data.examples import Examples, Recipe, build_examples


@dataclass(frozen=True)
class Recipes:
    """Each asset's recipe by its name. The `claims` are those of functions that saw all assets."""

    of: Mapping[str, Recipe]
    claims: tuple[Claim, ...] = ()


class CrossSection(Protocol):
    """Anything that gives each asset a target or features that depend on the other assets."""

    def added_to(self, recipes: Recipes, universe: "Universe") -> Recipes:
        """The recipes, each with its asset's part."""


@dataclass(frozen=True)
class Universe:
    """Every asset that was read, whether or not it can be tested, and how each becomes examples.

    Own functions are shown no bar of an asset from its date in `closed_from` on.
    """

    assets: Sequence[Asset]
    series: Sequence[OutsideSeries] = ()
    recipe: Recipe = field(default_factory=Recipe)
    cross_sections: Sequence[CrossSection] = ()
    closed_from: Mapping[str, date] = field(default_factory=dict)

    @cached_property
    def recipes(self) -> Recipes:
        """The `recipe`, with each asset's part of every cross-section."""
        found = Recipes({asset.name: self.recipe for asset in self.assets})
        for cross_section in self.cross_sections:
            found = cross_section.added_to(found, self)
        return found

    def examples_of(self, asset: Asset) -> Examples:
        """The examples of one of the assets."""
        return build_examples(asset, self.series, self.recipes.of[asset.name])

    def decision_bars(self, recipes: Recipes) -> Iterator[Asset]:
        """Each asset on its decision dates. One that has none is refused when it is planned."""
        for asset in self.assets:
            with suppress(InputError):
                if len((bars := recipes.of[asset.name].decision_bars(asset)).rows):
                    yield bars

    def rewritten_after(self, cutoff: pd.Timestamp, shake: Shake) -> Self:
        """The universe with other values for all that was unknown on `cutoff`."""
        return replace(
            self,
            assets=[each.rewritten_after(cutoff, shake) for each in self.assets],
            series=[each.rewritten_after(cutoff, shake) for each in self.series],
            recipe=self.recipe.rewritten_after(cutoff, shake),
        )


def all_dates(assets: Sequence[Asset]) -> Days:
    """Every date on which one of the assets has a row."""
    return any_of([days(each.rows.index) for each in assets])


def side_by_side(dates: int, rows: Sequence[Rows], values: Sequence[Floats]) -> Floats:
    """A table of date by asset, with each asset's `values` on its `rows`, and NaN on the others."""
    table = np.full((len(values), dates), np.nan)
    for column, own_rows, own_values in zip(table, rows, values, strict=True):
        column[own_rows] = own_values
    return np.ascontiguousarray(table.T)
