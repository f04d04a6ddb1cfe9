"""All that is settled before any fit: each asset's rows, calendar and place in a history."""

from dataclasses import dataclass, field
from datetime import date

import numpy as np

from updown.data.arrays import Days, any_of, days
from updown.data.assets import Asset, OutsideSeries, Prices
from updown.data.examples import Examples
from updown.data.identity import Identity
from updown.data.own_code import OwnCode
from updown.data.universe import Universe
from updown.models.calendar import Calendar
from updown.models.callers.shared_models import shared_identities
from updown.models.callers.shared_rows import stretch_cutoff
from updown.models.checks.evidence import Training
from updown.models.evaluation import callers_of
from updown.models.market import Market
from updown.models.score_table import Method
from updown.study.format.run_json import Pin, Skipped, Source
from updown.study.plan.caller_plans import CallerPlan, OutsidePlan
from updown.study.plan.earlier_runs import Earlier, History
from updown.study.settings.schema import DataEntry, Study


@dataclass(frozen=True)
class AssetPlan:
    """`earlier` holds this asset in the history's runs, newest first.

    Where no model is fitted, the `examples` have no features and the calendar no training period.
    """

    market: Market
    entry: DataEntry
    pin: Pin
    fits: int
    directions: str
    earlier: list[Earlier]
    outside: OutsidePlan | None = None

    @property
    def asset(self) -> Asset:
        """The asset as its file had it, joined to its history."""
        return self.market.asset

    @property
    def examples(self) -> Examples:
        """The examples that were made from it."""
        return self.market.examples

    @property
    def calendar(self) -> Calendar:
        """The pinned dates, with the study's rules for training."""
        return self.market.calendar

    @property
    def outside_callers(self) -> list[CallerPlan]:
        """The outside callers who have a scored call on this asset."""
        return self.outside.callers if self.outside else []

    @property
    def outside_identities(self) -> dict[str, Identity]:
        """What each of the asset's outside callers tells the ledger."""
        return {each.caller.name: each.caller.identity for each in self.outside_callers}

    @property
    def tested_dates(self) -> Days:
        """The dates with a known outcome that a fitted model or an outside caller is tested on."""
        examples, plans = self.examples, self.outside_callers
        is_tested = ~np.isnan(examples.label) & (
            examples.dates >= np.datetime64(self.pin.test_start)
        )
        fitted = examples.dates[is_tested & (self.fits > 0)]
        return any_of([fitted, *(days(p.caller.scored["start"]) for p in plans)])


@dataclass(frozen=True)
class Plan:
    """A study, with the assets that it can evaluate and those that it has to skip.

    The `unscored` records have no call with an outcome yet. They are kept as they were delivered.
    `own_code` and `trainings` have an entry for each own function, and then for each own model.
    """

    study: Study
    method: Method
    history: History
    as_of: date
    assets: list[AssetPlan]
    universe: Universe
    series: list[OutsideSeries]
    skipped: list[Skipped]
    sources: list[Source]
    benchmark: Prices | None = None
    unscored: list[CallerPlan] = field(default_factory=list)
    own_code: list[OwnCode] = field(default_factory=list)
    trainings: list[Training] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The name of the study's history."""
        return self.history.name

    @property
    def tasks(self) -> int:
        """How many times a family is fitted: on each stretch of an asset, or once for a cutoff."""
        markets = [each.market for each in self.assets if self.method.shared_families]
        cutoffs = {stretch_cutoff(each.examples, s) for each in markets for s in each.stretches}
        alone = sum(asset.fits for asset in self.assets) * len(self.method.families)
        return alone + len(cutoffs) * len(self.method.shared_families)

    @property
    def caller_identities(self) -> dict[str, Identity]:
        """What each fitted model tells the ledger."""
        _baseline, *own = callers_of(self.method)
        identities = {caller.name: caller.identity for caller in own}
        return identities | shared_identities(self.method)
