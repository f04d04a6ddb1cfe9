"""From a planned run to the identity of each of its assets' attempts."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np
import pandas as pd

from updown.data.arrays import floats
from updown.data.examples import Examples
from updown.data.identity import Identity
from updown.models.callers.shared_rows import ACROSS_ASSETS
from updown.models.evaluation import callers_of
from updown.models.families.family import Family
from updown.study.format.attempt_identity import (
    ASSETS,
    CALLS_FROM,
    AttemptIdentity,
    Choices,
    series_identity,
)
from updown.study.format.column_samples import changes_of, column_samples, price_sample, sample_of
from updown.study.format.fingerprint import fingerprint
from updown.study.hashing import value_hash
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.settings.method import method_of
from updown.study.settings.schema import DataEntry, Study

# Enough of an asset's first outcomes to tell it from any other.
OPENING_OUTCOMES = 100
# The key for the modules that own code imports and the files that it opens.
OWN_FILES = "own files"


def price_headers(entry: DataEntry) -> str:
    """What the study says about where in the file the prices are, and in what unit."""
    named = entry.columns | ({"returns": entry.returns} if entry.returns else {})
    return ", ".join(f"{role} = {header}" for role, header in sorted(named.items()))


def _computed_samples(examples: Examples, closed_from: date | None) -> dict[str, str]:
    """In a validation, own functions are not run on the test's dates, so the samples end sooner."""
    index = pd.DatetimeIndex(examples.dates)
    last = min((claim.bars.index[-1] for claim in examples.claims), default=None)
    if closed_from:
        last = pd.Timestamp(closed_from - date.resolution)
    return {
        column.name: sample_of(changes_of(pd.Series(values, index).loc[:last]))
        for column, values in zip(examples.columns, examples.x.T, strict=True)
        if column.function
    }


def _first_row_from(examples: Examples, day: date) -> str:
    later = examples.dates[examples.dates >= np.datetime64(day)]
    return str(later[0]) if len(later) else str(day)


def _fitting_settings(plan: Plan, asset: AssetPlan) -> tuple[Identity, Identity]:
    """The values and the effects of the settings that matter only where a model is fitted."""
    examples, calendar, features = asset.examples, plan.study.calendar, plan.study.features
    values: Identity = {
        "data_start": str(asset.pin.data_start),
        "validation_start": str(asset.pin.validation_start),
        "test_start": str(asset.pin.test_start),
        "block": str(asset.pin.block),
        "refit": calendar.refit,
        "gap": calendar.gap,
        "max_train_rows": calendar.max_train_rows,
        "scale": features.scale,
        "keep": features.keep or "all",
    }
    effects: Identity = {
        "data_start": str(examples.dates[0]),
        "validation_start": _first_row_from(examples, asset.pin.validation_start),
        "test_start": _first_row_from(examples, asset.pin.test_start),
    }
    if calendar.refit == "never":
        effects["block"] = "one fit"
    if calendar.max_train_rows >= len(examples.dates):
        effects["max_train_rows"] = "all"
    if features.keep is None or features.keep >= len(examples.columns):
        effects["keep"] = "all"
    if not asset.asset.prices.empty:
        values["price columns"] = ", ".join(sorted(asset.asset.prices.columns))
        built_in = [each.name for each in examples.columns if not (each.supplied or each.function)]
        effects["price columns"] = ", ".join(built_in)
    return values, effects


def _universe(plan: Plan) -> tuple[str, str]:
    """The set of assets by their names, and by their first outcomes, which a renaming keeps."""
    outcomes = {each.asset.name: each.examples.label for each in plan.assets}
    if plan.universe.cross_sections:  # These count an asset that is too short to be tested too.
        outcomes = {each.name: floats(each.next_direction) for each in plan.universe.assets}
    names = sorted(outcomes)
    openings = sorted(each[:OPENING_OUTCOMES].tobytes().hex() for each in outcomes.values())
    return f"{len(names)} {value_hash(names)[:16]}", value_hash(openings)[:16]


def _callers(
    given: Mapping[str, Identity], usual: Mapping[str, Identity], families: Sequence[Family]
) -> dict[str, Choices]:
    effects: dict[str, Identity] = {
        each.name: {"code": each.effect} for each in families if each.effect
    }

    def choices(name: str, identity: Identity) -> Choices:
        defaults = [key for key, value in identity.items() if usual.get(name, {}).get(key) == value]
        return Choices(values=identity, defaults=defaults, effects=effects.get(name, {}))

    return {name: choices(name, identity) for name, identity in given.items()}


class Identifier:
    """Gives the identities of a plan's assets. What they share is worked out once."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        pairs = zip(plan.series, plan.study.series, strict=True)
        self.series = {each.name: series_identity(each.releases, entry) for each, entry in pairs}
        self._universe = _universe(plan)
        usual = method_of(Study(data=plan.study.data[:1]))
        self._usual = {caller.name: caller.identity for caller in callers_of(usual)}
        self._callers = plan.caller_identities

    def identity(self, asset: AssetPlan) -> AttemptIdentity:
        """The whole identity of one asset's attempt."""
        examples = asset.examples
        callers = self._callers | asset.outside_identities
        values = examples.identity | {
            "frequency": examples.frequency,
            "dated": asset.entry.dated or "",
        }
        effects: Identity = {"dated": str(examples.dates[0])}
        is_shared = any(identity.get(ACROSS_ASSETS) for identity in callers.values())
        is_fitted = is_shared or bool(self.plan.method.families)
        if is_fitted:
            more_values, more_effects = _fitting_settings(self.plan, asset)
            values, effects = values | more_values, effects | more_effects
        if asset.outside and asset.outside.callers:
            # Prices that start later would leave a caller's early calls unscored.
            values[CALLS_FROM] = str(asset.outside.first_date)
        if is_shared or self.plan.universe.cross_sections:
            values[ASSETS], effects[ASSETS] = self._universe
        if self.plan.own_code:
            values[OWN_FILES] = " ".join(sorted({code.uses for code in self.plan.own_code} - {""}))
        closed_from = self.plan.universe.closed_from.get(asset.asset.name)
        return AttemptIdentity(
            # Earlier releases did not record the own files, and an upgrade is no new attempt.
            settings=Choices(
                values=values, effects=effects, defaults=[*values.keys() & {OWN_FILES}]
            ),
            callers=_callers(callers, self._usual, self.plan.method.all_families),
            labels=fingerprint(examples.dates, examples.label),
            columns=column_samples(asset.asset.rows) if is_fitted else {},
            computed=_computed_samples(examples, closed_from) if is_fitted else {},
            price_headers=price_headers(asset.entry),
            prices=price_sample(asset.asset.prices),
            series=self.series if is_fitted else {},
        )
