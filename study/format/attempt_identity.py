"""What tells one attempt from another: all that took effect, and nothing that only names."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, TypeVar

import pandas as pd
from pydantic import Field

from updown.data.identity import Identity
from updown.study.format.attempt_summary import Difference
from updown.study.format.column_samples import (
    changes_of,
    is_corrected,
    is_revised,
    is_unchanged,
    sample_of,
)
from updown.study.format.fingerprint import changed_outcomes
from updown.study.format.saved import Saved
from updown.study.hashing import value_hash
from updown.study.settings.schema import SeriesEntry

# This many labels may change, or this share of them, and still be a vendor's corrections.
FEW_LABELS, FEW_LABELS_SHARE = 5, 0.02
# The setting that stands for a whole universe, where one fit learns from every asset.
ASSETS = "assets"
# The "code" of an outside caller, and the setting that holds the first date on which one is scored.
OUTSIDE_CALLS, CALLS_FROM = "outside calls", "calls scored from"
# Enough of a series' first releases to show what its timing comes to.
OPENING_RELEASES = 12
Item = TypeVar("Item")


class Choices(Saved):
    """Settings by name, as they were given.

    `effects` says what some of them came to, so that two values with one effect are no
    difference: `keep = 50` and `keep = 60` both keep all of ten features. `defaults` names those
    at their default. It is no difference that the other side lacks one of those, so a release
    may add a setting.
    """

    values: Identity
    effects: Identity = Field(default_factory=dict)
    defaults: list[str] = Field(default_factory=list)


class SeriesIdentity(Saved):
    """When an outside series may be used, and samples of its changes and of its levels' ranks."""

    timing: Choices
    changes: str
    ranks: str


class AttemptIdentity(Saved):
    """One asset's attempt. The keys of its callers, series and columns are only names.

    `labels` is the fingerprint of the outcomes. `columns` holds a sample of each supplied column,
    and `computed` of each column from the study's own functions. `prices` is a sample too. It
    settles whether naming other `price_headers` brought other prices, and is empty for a table.
    """

    version: Literal[2] = 2
    settings: Choices
    callers: dict[str, Choices]
    labels: str
    columns: dict[str, str]
    computed: dict[str, str] = Field(default_factory=dict)
    price_headers: str
    prices: str
    series: dict[str, SeriesIdentity] = Field(default_factory=dict)


def _differing_keys(one: Choices, other: Choices) -> list[str]:
    def differs(key: str) -> bool:
        if key not in one.values or key not in other.values:
            return key not in one.defaults and key not in other.defaults
        has_same_effect = key in one.effects and one.effects[key] == other.effects.get(key)
        return one.values[key] != other.values[key] and not has_same_effect

    if one.values == other.values:
        return []
    return [key for key in one.values | other.values if differs(key)]


def _sides(key: str, there: Choices, here: Choices) -> tuple[str, str]:
    return str(there.values.get(key, "")), str(here.values.get(key, ""))


def _first_word(value: str) -> str:
    """A value without the hash that follows it."""
    return value.partition(" ")[0]


def _pair_up(
    there: Mapping[str, Item], here: Mapping[str, Item], is_same: Callable[[Item, Item], bool]
) -> tuple[list[tuple[str, str]], list[str], list[str]]:
    """The names of the items that are the same, under any name, and those left on each side."""
    pairs = [(name, name) for name in here if name in there and is_same(there[name], here[name])]
    paired = {name for name, _ in pairs}
    left_there, left_here = [name for name in there if name not in paired], []
    for name in (name for name in here if name not in paired):
        match = next((other for other in left_there if is_same(there[other], here[name])), None)
        if match is None:
            left_here.append(name)
        else:
            left_there.remove(match)
            pairs.append((match, name))
    return pairs, left_there, left_here


def _unpaired(
    code: Literal["column", "series"], there: list[str], here: list[str]
) -> Iterator[Difference]:
    for name in dict.fromkeys([*there, *here]):
        yield Difference(code, "", name if name in there else "", name if name in here else "")


def _setting_differences(there: Choices, here: Choices) -> Iterator[Difference]:
    for key in _differing_keys(there, here):
        sides = _sides(key, there, here)
        if key != ASSETS:
            yield Difference("setting", key, *sides)
        elif all(sides):
            yield Difference("assets", "", _first_word(sides[0]), _first_word(sides[1]))


def _is_same_caller(one: Choices, other: Choices) -> bool:
    return bool(one.values.keys() & other.values.keys()) and not _differing_keys(one, other)


def _caller_differences(
    there: Mapping[str, Choices], here: Mapping[str, Choices]
) -> Iterator[Difference]:
    _, left_there, left_here = _pair_up(there, here, _is_same_caller)
    only_there = [name for name in left_there if name not in left_here]
    only_here = [name for name in left_here if name not in left_there]
    if only_there or only_here:
        yield Difference("models", "", ", ".join(only_there), ", ".join(only_here))
    for name in (name for name in left_here if name in left_there):
        for key in _differing_keys(there[name], here[name]):
            sides = _sides(key, there[name], here[name])
            if key == "code":
                yield Difference("code", name, _first_word(sides[0]), _first_word(sides[1]))
            else:
                yield Difference("setting", f"{name}.{key}", *sides)


def _is_recomputed(one: str, other: str) -> bool:
    """A function's every value moves a little when prices are readjusted or a series revised."""
    return is_corrected(one, other) or is_revised(one, other)


def _is_same_series(one: SeriesIdentity, other: SeriesIdentity) -> bool:
    if is_corrected(one.changes, other.changes):
        return True
    return is_revised(one.changes, other.changes) and is_revised(one.ranks, other.ranks)


def _series_differences(
    there: Mapping[str, SeriesIdentity], here: Mapping[str, SeriesIdentity]
) -> Iterator[Difference]:
    # One series may be given twice with two lags, so those with the same timing pair up first.
    _, left_there, left_here = _pair_up(
        there, here, lambda a, b: not _differing_keys(a.timing, b.timing) and _is_same_series(a, b)
    )
    retimed, left_there, left_here = _pair_up(
        {name: there[name] for name in left_there},
        {name: here[name] for name in left_here},
        _is_same_series,
    )
    for old, new in retimed:
        for key in _differing_keys(there[old].timing, here[new].timing):
            sides = _sides(key, there[old].timing, here[new].timing)
            yield Difference("setting", f"{new}.{key}", *sides)
    yield from _unpaired("series", left_there, left_here)


def renamed_callers(there: AttemptIdentity, here: AttemptIdentity) -> dict[str, str]:
    """The name in the other attempt of each caller who has another name in this one."""
    pairs = _pair_up(there.callers, here.callers, _is_same_caller)[0]
    return {new: old for old, new in pairs if new != old}


def differences(there: AttemptIdentity, here: AttemptIdentity) -> list[Difference]:
    """How another attempt on the same data differs from this one. With none, they are one."""
    found = [
        *_setting_differences(there.settings, here.settings),
        *_caller_differences(there.callers, here.callers),
    ]
    changed, compared = changed_outcomes(there.labels, here.labels)
    if changed > max(FEW_LABELS, FEW_LABELS_SHARE * compared):
        found.append(Difference("labels", count=changed))
    if there.price_headers != here.price_headers and not is_unchanged(there.prices, here.prices):
        found.append(Difference("prices", "", there.price_headers, here.price_headers))
    found += _unpaired("column", *_pair_up(there.columns, here.columns, is_corrected)[1:])
    found += _unpaired("column", *_pair_up(there.computed, here.computed, _is_recomputed)[1:])
    return [*found, *_series_differences(there.series, here.series)]


def has_same_columns(one: AttemptIdentity, other: AttemptIdentity) -> bool:
    """Whether both have only ready-made columns, and the same ones, whatever their labels."""
    if one.prices or other.prices or not any(one.columns.values()):
        return False
    return len(one.columns) == len(other.columns) and all(
        any(is_corrected(sample, each) for each in other.columns.values())
        for sample in one.columns.values()
    )


def series_identity(releases: pd.DataFrame, entry: SeriesEntry) -> SeriesIdentity:
    """A series is sampled as first published, which later vintages leave as it is."""
    first = releases.dropna(subset="value").drop_duplicates("period")
    first = first.set_index("period").sort_index()
    timing: Identity = {
        "lag_days": "none" if entry.lag_days is None else entry.lag_days,
        "before_close": entry.before_close,
        "dated": entry.dated or "",
    }
    effect = value_hash(first["usable_from"].head(OPENING_RELEASES).astype(str).tolist())[:16]
    return SeriesIdentity(
        timing=Choices(values=timing, effects=dict.fromkeys(timing, effect)),
        changes=sample_of(changes_of(first["value"])),
        ranks=sample_of(first["value"].rank()),
    )
