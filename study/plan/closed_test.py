"""What is settled about a study's inputs before any fit."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

import numpy as np

from updown.data.assets import Asset, OutsideSeries
from updown.data.cross_features import PanelFunction
from updown.data.errors import InputError
from updown.data.examples import Examples, Recipe, build_examples
from updown.data.notes import counted
from updown.data.own_function import EmptyColumn, OwnFunction
from updown.data.universe import Universe
from updown.study.format.run_json import Pin

# Notes that may make a quant stop the run and change the study.
SAID_BEFORE_FITTING = frozenset(
    {"late-start", "unused-columns", "unused-volume", "not-in-benchmark", "too-few-assets"}
)
MOST_LINES_OF_A_KIND = 3


def examples_with_test_closed(
    asset: Asset,
    series: Sequence[OutsideSeries],
    recipe: Recipe,
    test_start_of: Callable[[Examples], date],
) -> Examples:
    """The examples for a validation, for which own functions are shown no bar of the test.

    Where the test starts is found without them first. Only a very long look-back moves it later.
    """
    own = [source for source in recipe.more_sources if isinstance(source, OwnFunction)]
    others = [source for source in recipe.more_sources if source not in own]

    def built(functions: Iterable[OwnFunction]) -> Examples:
        return build_examples(asset, series, replace(recipe, more_sources=(*others, *functions)))

    examples, closed_from = built([]), date.min
    while own and closed_from < test_start_of(examples):
        closed_from = test_start_of(examples)
        try:
            examples = built(replace(function, closed_from=closed_from) for function in own)
        except EmptyColumn:
            # A look-back that is still filling leaves only later dates, from which the test moves.
            later = examples.dates[examples.dates >= np.datetime64(closed_from)]
            examples = replace(examples, dates=later)
            if not _is_test_after(closed_from, examples, test_start_of):
                raise
    return examples


def with_tests_closed(universe: Universe, pin_of: Callable[[Asset, Examples], Pin]) -> Universe:
    """The universe for a validation, whose functions across assets see no asset's test.

    Where each test starts is found without them first, and again while a look-back moves it.
    """
    others = [each for each in universe.cross_sections if not isinstance(each, PanelFunction)]
    if len(others) == len(universe.cross_sections):
        return universe
    own = universe.recipe.more_sources
    sources = tuple(source for source in own if not isinstance(source, OwnFunction))
    bare = replace(universe, recipe=replace(universe.recipe, more_sources=sources))
    tried = replace(bare, cross_sections=others)
    while True:
        starts = dict(tried.closed_from)
        for asset in universe.assets:
            with suppress(InputError):
                start = pin_of(asset, tried.examples_of(asset)).test_start
                starts[asset.name] = max(start, starts.get(asset.name, start))
        # An asset that is too short for a test of its own is shown until the others' last begins.
        last = max(starts.values(), default=date.min)
        starts = {asset.name: starts.get(asset.name, last) for asset in universe.assets}
        if starts == tried.closed_from:
            return replace(universe, closed_from=starts)
        tried = replace(bare, closed_from=starts)


def _is_test_after(
    day: date, examples: Examples, test_start_of: Callable[[Examples], date]
) -> bool:
    try:
        return test_start_of(examples) > day
    except InputError:
        return False


def early_notes(assets: Iterable[tuple[str, Examples]]) -> list[str]:
    """A line for each column or stretch of rows that the models will not see."""
    kinds: dict[str, dict[str, list[str]]] = {}
    for name, examples in assets:
        for note in examples.notes:
            if note.code in SAID_BEFORE_FITTING:
                kinds.setdefault(note.code, {}).setdefault(note.message, []).append(name)
    lines = []
    for messages in kinds.values():
        for message, (first, *others) in list(messages.items())[:MOST_LINES_OF_A_KIND]:
            who = f"{first} and {counted(len(others), 'other asset')}" if others else first
            lines.append(f"{who}: {message}")
        if unsaid := sum(map(len, list(messages.values())[MOST_LINES_OF_A_KIND:])):
            lines.append(f"The report has such notes on {counted(unsaid, 'more asset')}.")
    return lines
