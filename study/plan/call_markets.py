"""An asset as outside calls meet it: its outcomes, its closing time, and whether it has ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from updown.data.arrays import Days, days
from updown.data.assets import Asset, OutsideSeries, Prices
from updown.data.closing_times import ClosingTime, closing_time, has_time
from updown.data.errors import InputError
from updown.data.examples import Examples, Recipe
from updown.data.notes import Note, counted
from updown.data.targets import has_stopped_trading
from updown.models.callers import call_outcomes
from updown.models.callers.placing import SCORED, Timing, place
from updown.models.callers.price_targets import with_sides
from updown.study.plan.input_files import Inputs
from updown.study.settings.schema import CallsEntry, DataEntry


@dataclass(frozen=True)
class CallMarket:
    """The `examples` have no features. If the asset `has_ended`, they settle at its last price.

    A new call counts as delivered `not_before` that day, even if the clock was set back.
    """

    asset: Asset
    examples: Examples
    closes_at: ClosingTime | None = None
    has_ended: bool = False
    not_before: date = date.min

    def timing(self, entry: CallsEntry) -> Timing:
        """When the calls of this entry start on this asset."""
        doubt = self.asset.days_in_doubt
        return Timing(entry.dated, entry.stands, self.closes_at, doubt, self.has_ended)

    def with_sides(self, calls: pd.DataFrame, entry: CallsEntry) -> pd.DataFrame:
        """The calls, with up or down for each price forecast whose starting close is known."""
        return with_sides(calls, self.asset, self.examples, self.timing(entry))

    def placed(self, record: pd.DataFrame, entry: CallsEntry) -> pd.DataFrame:
        """A delivered record on this asset's dates."""
        return place(self.with_sides(record, entry), self.examples, self.timing(entry))

    def at_last_price(self, placed: pd.DataFrame) -> int:
        """How many of these calls were settled at the last price, since trading had stopped."""
        rows = placed["row"][placed["status"] == SCORED]
        is_past_end = rows + self.examples.span >= len(self.examples.dates)
        return int(is_past_end.sum()) if self.has_ended else 0

    def notes_on(self, placed: pd.DataFrame, entry: CallsEntry) -> list[Note]:
        """What a reader should know about where these calls start and end."""
        notes = []
        if self.asset.days_in_doubt and self.examples.frequency == "daily":
            message = (
                "The prices' times of day leave their dates in doubt by a day, so a call without "
                "one of those stamps starts from the first close that is surely no older than it."
            )
            notes.append(Note("calls-held-back", message))
        timed = placed[has_time(placed) & ~placed.index.duplicated()]
        if len(timed) and entry.dated != "outcome":
            notes.append(Note("timed-calls", self._on_times(timed), len(timed)))
        if settled := self.at_last_price(placed):
            assert isinstance(self.asset, Prices)
            loss = self.asset.filed.delisting_return
            message = (
                f"Its prices end on {self.asset.last_known:%Y-%m-%d}, so the last price settles "
                f"{counted(settled, 'call')}"
                f"{'' if loss is None else f', with the delisting return of {loss:.0%}'}."
            )
            notes.append(Note("settled-at-last-price", message, settled))
        return notes

    def _on_times(self, timed: pd.DataFrame) -> str:
        calls = f"Each call with a time of day ({len(timed):,} in all) starts from"
        if self.closes_at is None:
            return (
                f"{calls} the next date's close, since the market's closing time is not known. To "
                'place them exactly, set it under [[data]]: closes_at = "16:00 America/New_York".'
            )
        unzoned = f" A time with no zone is taken as {self.closes_at.zone}'s."
        return f"{calls} the first close after it.{unzoned if (timed['zone'] == '').any() else ''}"


def study_days(inputs: Inputs) -> Days:
    """Every date on which some market of the study has a price."""
    markets = [*(asset for asset, _ in inputs.assets), *filter(None, [inputs.benchmark])]
    return np.unique(np.concatenate([days(each.prices.index) for each in markets]))


def call_market(
    asset: Asset,
    entry: DataEntry,
    series: Sequence[OutsideSeries],
    recipe: Recipe,
    dates: Days | None,
) -> CallMarket:
    """`dates` are the `study_days`, which show whether this asset's prices have stopped."""
    examples = call_outcomes.outcomes_only(asset, series, recipe)
    if not len(examples.dates):
        raise InputError("it has no whole period of prices to score a call on.")
    closes_at = closing_time(entry.closes_at) if entry.closes_at else None
    if dates is None or not isinstance(asset, Prices):
        return CallMarket(asset, examples, closes_at)
    if not has_stopped_trading(asset, dates):
        return CallMarket(asset, examples, closes_at)
    settled = call_outcomes.settled_at_last_price(asset, series, examples, dates)
    return CallMarket(asset, settled, closes_at, has_ended=True)
