"""The target "does it beat cash": a return above a yearly rate, or above a series of yields."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from updown.data.arrays import Floats, days
from updown.data.assets import Asset, OutsideSeries
from updown.data.direction import label_of
from updown.data.errors import InputError
from updown.data.feature_sources import series_dates
from updown.data.outside import as_known
from updown.data.price_features import lagged
from updown.data.targets import Outcomes, OwnDates, OwnDirection, require_prices

DAYS_IN_YEAR = 365.25
# No series of yields written as fractions passes the first, and none in percent the second.
LARGEST_FRACTION, LARGEST_PERCENT = 0.5, 200
Unit = Literal["percent", "fraction"]


@dataclass(frozen=True)
class Yields:
    """The outside series called `name`, read as yearly rates."""

    name: str
    unit: Unit


def yields_in(series: OutsideSeries, unit: Unit | None) -> Yields:
    """Take a series as yields. Without a `unit`, its values must show that they are percent."""
    values = series.releases["value"]
    lowest, highest = values.min(), values.abs().max()
    scale = 1 if unit == "fraction" else 100
    if highest > LARGEST_PERCENT / 100 * scale or lowest <= -scale:
        raise InputError(
            f"The hurdle {series.name} runs from {lowest:g} to {values.max():g}, which cannot be "
            f"yearly rates in {'fractions' if unit == 'fraction' else 'percent'}. Name a series "
            "of yields, or give a price index as benchmark."
        )
    if unit is None and highest <= LARGEST_FRACTION:
        raise InputError(
            f"The hurdle {series.name} is never above {highest:g}, which may mean {highest:g}% or "
            f'{100 * highest:g}% a year. Under [target], set hurdle_unit = "percent" or "fraction".'
        )
    return Yields(series.name, unit or "percent")


@dataclass(frozen=True)
class AboveHurdle(OwnDates):
    """Up is a return above what `rate` a year earns over the same calendar days, compounded."""

    horizon: int
    rate: float | Yields

    def outcomes(self, asset: Asset, series: Sequence[OutsideSeries]) -> Outcomes:
        """The yield is the one known on the decision date.

        date        close   yield   hurdle   label
        2024-01-31  100.0   6%      0.46%    0        up 0.3% in 29 days
        2024-02-29  100.3   3%      0.23%    1        up 0.3% in 28 days
        2024-03-28  100.6   3%      -        -

        A price that stood still has a `move` of zero, though it misses the hurdle: coarse ticks
        make such outcomes predictable, so a win must hold without them.
        """
        own = OwnDirection(self.horizon).outcomes(require_prices(asset, "a hurdle"), series)
        assert own.move is not None
        dates, rates = days(asset.prices.index), self._rates(asset, series)
        one_day = np.timedelta64(1, "D")
        excess = own.move - _earned(rates, (own.known_on - dates) / one_day)
        days_since_last = np.diff(dates, prepend=dates[:1]) / one_day
        last_excess = own.last_move - _earned(lagged(rates, 1), days_since_last)
        if isinstance(self.rate, Yields):
            hurdle = f"the yearly rate {self.rate.name}, as known on the day of the call"
        else:
            hurdle = f"{100 * self.rate:g}% a year"
        identity = {"hurdle": "series" if isinstance(self.rate, Yields) else self.rate}
        return replace(
            own,
            label=label_of(excess),
            move=np.where(own.move == 0, 0.0, excess),
            last_move=np.where(own.last_move == 0, 0.0, last_excess),
            meaning=f"a return above {hurdle}",
            identity=own.identity | (identity if self.rate != 0 else {}),
        )

    def _rates(self, asset: Asset, series: Sequence[OutsideSeries]) -> Floats:
        if not isinstance(self.rate, Yields):
            return np.full(len(asset.prices), self.rate)
        yields = next(each for each in series if each.name == self.rate.name)
        level = as_known(yields, series_dates(asset))["level"].to_numpy(dtype=float)
        return level / 100 if self.rate.unit == "percent" else level


def _earned(rates: Floats, day_counts: Floats) -> Floats:
    return np.asarray(np.expm1(np.log1p(rates) * day_counts / DAYS_IN_YEAR))
