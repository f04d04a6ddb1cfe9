"""The target "does it beat cash": a return above a yearly rate, or above a series of yields."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from updown.data.arrays import DAY, Floats, days
from updown.data.assets import Asset, OutsideSeries
from updown.data.direction import label_of
from updown.data.errors import InputError
from updown.data.feature_sources import series_dates
from updown.data.outside import as_known
from updown.data.price_features import lagged
from updown.data.reading.periods import usual_step
from updown.data.reading.vendors import FRENCH_RF, SAYS_RATE, SAYS_RETURNS
from updown.data.targets import Outcomes, OwnDates, OwnDirection, require_prices

DAYS_IN_YEAR, TRADING_DAYS = 365.25, 252
# No series of yields written as fractions passes the first, and none in percent the second.
LARGEST_FRACTION, LARGEST_PERCENT = 0.5, 200
Unit = Literal["percent", "fraction"]
Per = Literal["year", "period"]
# Cash that earned more than this in a year, in percent, is taken to be quoted by the year.
LARGEST_CASH_RETURN = 40


@dataclass(frozen=True)
class Yields:
    """The outside series called `name`, read as rates earned `periods` times a year."""

    name: str
    unit: Unit
    periods: int = 1

    @property
    def words(self) -> str:
        """What the series is taken for, and how it is compounded."""
        if self.periods == 1:
            return f"the yearly rate {self.name}, compounded once a year"
        return f"the return {self.name}, compounded {self.periods} times a year"


def yields_in(series: OutsideSeries, unit: Unit | None, per: Per | None = None) -> Yields:
    """Take a series as yields. Without a `unit`, its values must show that they are percent."""
    periods = _periods_a_year(series, unit, per)
    values = series.releases["value"] * periods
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
    return Yields(series.name, unit or "percent", periods)


def _periods_a_year(series: OutsideSeries, unit: Unit | None, per: Per | None) -> int:
    """1 for yearly yields. Ken French's RF is what cash earned in the month or day of its row."""
    step = usual_step(days(series.releases["period"]))
    periods = TRADING_DAYS if step < 5 else max(1, round(DAYS_IN_YEAR / step))
    if per or series.header == FRENCH_RF:
        return 1 if per == "year" else periods
    names = f"{series.header} {series.name}"
    is_return = SAYS_RETURNS.search(names) and not SAYS_RATE.search(series.header)
    highest = series.releases["value"].max() * (100 if unit == "fraction" else 1)
    if is_return and periods > 1 and highest * periods <= LARGEST_CASH_RETURN:
        raise InputError(
            f"The hurdle {series.name} may hold yearly rates, or what cash earned in the period of "
            'each row, as Ken French\'s RF does. Under [target], set hurdle_per = "year" or '
            '"period".'
        )
    return 1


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
        excess = own.move - _earned(rates, (own.known_on - dates) / DAY)
        days_since_last = np.diff(dates, prepend=dates[:1]) / DAY
        last_excess = own.last_move - _earned(lagged(rates, 1), days_since_last)
        if isinstance(self.rate, Yields):
            hurdle = f"{self.rate.words}, as known on the day of the call"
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
        rates = level / 100 if self.rate.unit == "percent" else level
        return rates if self.rate.periods == 1 else (1 + rates) ** self.rate.periods - 1


def _earned(rates: Floats, day_counts: Floats) -> Floats:
    return np.asarray(np.expm1(np.log1p(rates) * day_counts / DAYS_IN_YEAR))
