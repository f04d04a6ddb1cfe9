"""The target "does it beat the median asset"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from updown.data.arrays import Days, Floats, Rows, days, floats
from updown.data.assets import Asset, OutsideSeries, Prices, Shake
from updown.data.benchmark import TIE_DECIMALS, is_in_doubt, marks_on
from updown.data.direction import label_of
from updown.data.errors import InputError
from updown.data.notes import Frequency, Note, counted
from updown.data.price_features import ratio
from updown.data.reading.remarks import all_cases
from updown.data.resampling import resample
from updown.data.targets import Outcomes, OwnDirection, has_stopped_trading, require_prices
from updown.data.universe import Recipes, Universe, all_dates, side_by_side

# With fewer, the median asset's own tie would be a large part of every date's outcomes.
FEWEST_ASSETS = 5
# Over so many years, some member of any true list is taken over or fails.
LONG_YEARS = 5
# Medians are taken for so many pairs of dates at a time, which bounds their memory.
PAIRS_AT_ONCE = 1_000


@dataclass(frozen=True)
class Medians:
    """On each of one asset's decision `dates`, the median return: `ahead` and over the `last` row.

    `ahead` became known on `settled`. If the asset stopped trading, it did so at `last_price`.
    """

    dates: Days
    ahead: Floats
    settled: Days
    last: Floats
    last_price: float


@dataclass(frozen=True)
class AgainstMedian:
    """Up is a higher return than the median asset's. Enough assets have a price on `dates`."""

    horizon: int
    dates: Days
    medians: Medians | None = None
    notes: tuple[Note, ...] = ()

    def decision_bars(self, asset: Asset, frequency: Frequency | None) -> Asset:
        """The bars on the dates that have a median, which are picked before any resampling."""
        prices = require_prices(asset, "the median asset's")
        own, notes = days(prices.bars.index), self.notes
        is_kept = self.dates[self.dates.searchsorted(own).clip(max=len(self.dates) - 1)] == own
        if not is_kept.any():
            raise InputError(
                f"fewer than {FEWEST_ASSETS} assets have a price on any of its dates. Export all "
                "the assets on the same days, or as daily prices."
            )
        if not is_kept.all():
            bars, lost = prices.bars[is_kept], own[~is_kept]
            prices = prices.with_rows(bars.assign(**marks_on(bars, prices.bars)))
            message = (
                f"Left out {counted(len(lost), 'date')} on which fewer than {FEWEST_ASSETS} assets "
                "have a price."
            )
            notes += (Note("too-few-assets", message, len(lost), all_cases(lost)),)
        return resample(replace(prices, notes=(*prices.notes, *notes)), frequency)

    def outcomes(self, asset: Asset, series: Sequence[OutsideSeries]) -> Outcomes:
        """A tie is not up, so the median asset itself is not.

        asset  2024-01-02  2024-01-03  label
        A, B   100         103         1
        C      100         101         0      the median asset
        D      100         -           -      counts with no change, at its last price
        E      100         98          0
        """
        own, medians = OwnDirection(self.horizon).outcomes(asset, series), self.medians
        assert medians is not None
        assert own.move is not None
        close, count = floats(asset.rows["close"]), len(medians.dates)
        # Outside calls lengthen an asset that stopped trading, and no median starts there.
        rows = np.arange(len(close)).clip(max=count)
        ahead, last = (np.r_[each, np.nan][rows] for each in (medians.ahead, medians.last))
        move, closing = own.move.copy(), close[-self.horizon :]
        move[-self.horizon :] = ratio(medians.last_price - closing, closing)
        move = (move - ahead).round(TIE_DECIMALS) + 0.0
        known_on = medians.settled[rows.clip(max=count - 1)]
        known_on[np.isnan(move)] = np.datetime64("NaT", "D")
        return replace(
            own,
            label=label_of(move),
            known_on=known_on,
            move=move,
            last_move=(own.last_move - last).round(TIE_DECIMALS) + 0.0,
            meaning="a higher return than the median asset's between the same dates; a tie is flat",
            identity=own.identity | {"against": "median"},
            benchmark_move=last,
            compares_assets=True,
        )

    def rewritten_after(self, cutoff: pd.Timestamp, shake: Shake) -> Self:
        """The target with other values for the medians that were unknown on `cutoff`."""
        known, day = self.medians, np.datetime64(cutoff.date())
        assert known is not None
        ahead = np.where(known.settled > day, shake(known.ahead), known.ahead)
        last = np.where(known.dates > day, shake(known.last), known.last)
        return replace(self, medians=replace(known, ahead=ahead, last=last))


class _Closes:
    """Every asset's closes on all their `dates`. Where one has no price, its last one stands."""

    def __init__(self, assets: Sequence[Prices]) -> None:
        self.dates = all_dates(assets)
        rows = [self.dates.searchsorted(days(each.bars.index)) for each in assets]
        self.traded = side_by_side(len(self.dates), rows, [floats(a.bars["close"]) for a in assets])
        self._standing = pd.DataFrame(self.traded).ffill().to_numpy(copy=True)
        for column, (asset, own) in enumerate(zip(assets, rows, strict=True)):
            self._standing[own[-1] + 1 :, column] = _last_price(asset)

    def medians(self, starts: Days, ends: Days) -> Floats:
        """For each pair of dates, the median return of the assets with a price on the first."""
        size = len(self.dates)
        places, pairs = pd.factorize(
            size * self.dates.searchsorted(starts) + self.dates.searchsorted(ends)
        )
        parts = np.array_split(pairs, 1 + len(pairs) // PAIRS_AT_ONCE)
        return np.asarray(np.concatenate([self._between(*divmod(p, size)) for p in parts])[places])

    def _between(self, starts: Rows, ends: Rows) -> Floats:
        first = self.traded[starts]
        returns = np.sort(ratio(self._standing[ends] - first, first), axis=1)
        count, pair = np.isfinite(first).sum(axis=1), np.arange(len(starts))
        return np.asarray((returns[pair, (count - 1) // 2] + returns[pair, count // 2]) / 2)


def _last_price(asset: Prices) -> float:
    return float(asset.bars["close"].iloc[-1]) * (1 + (asset.filed.delisting_return or 0))


def _period_ends(dates: Days, frequency: Frequency) -> Days:
    """The last of the dates in each day, week or month. A week ends on a Sunday."""
    periods = {
        "daily": dates.astype(int),
        "weekly": (dates.astype(int) + 3) // 7,
        "monthly": dates.astype("datetime64[M]").astype(int),
    }[frequency]
    return np.asarray(dates[np.r_[np.diff(periods) > 0, True]])


def _require_comparable(assets: Sequence[Prices], frequency: Frequency | None) -> None:
    if len(assets) < FEWEST_ASSETS:
        raise InputError(
            f'against = "median" needs the prices of at least {FEWEST_ASSETS} assets, and the '
            f"study has {len(assets)}. Add assets, or compare with one of them as the benchmark."
        )
    paces = {asset.frequency: asset.name for asset in assets}
    if len(paces) > 1 and frequency is None:
        found = " and ".join(f"{name} is {pace}" for pace, name in paces.items())
        raise InputError(
            f"The median compares returns between the same dates, but {found}. Supply daily "
            "prices for every asset, or set frequency under [target]."
        )
    doubts = {is_in_doubt(asset): asset.name for asset in assets}
    if len(doubts) > 1:
        raise InputError(
            f"The closes of {doubts[True]} cannot be matched with those of {doubts[False]}, since "
            'its dates may mark the start or the end of a period. Set dated = "start" or "end".'
        )


def _hindsight_notes(assets: Sequence[Prices], dates: Days) -> tuple[Note, ...]:
    years = int((dates[-1] - dates[0]).astype(int) / 365.25)
    if years < LONG_YEARS or any(has_stopped_trading(asset, dates) for asset in assets):
        return ()
    message = (
        f"In {years} years, none of the {len(assets):,} assets leaves the list. It may have been "
        "chosen with hindsight, and the assets that failed would then be missing."
    )
    return (Note("no-asset-leaves", message, is_flag=True),)


@dataclass(frozen=True)
class MedianOfAssets:
    """Gives every asset the target `AgainstMedian`."""

    horizon: int

    def added_to(self, recipes: Recipes, universe: Universe) -> Recipes:
        """Raises InputError if the assets are too few, or cannot be compared."""
        priced = {a.name: a for a in universe.assets if isinstance(a, Prices) and len(a.bars)}
        _require_comparable([*priced.values()], universe.recipe.frequency)
        closes = _Closes([*priced.values()])
        dates = closes.dates[np.isfinite(closes.traded).sum(axis=1) >= FEWEST_ASSETS]
        if not len(dates):
            raise InputError(
                f'against = "median" needs dates on which {FEWEST_ASSETS} assets have a price, '
                "and there is none. Export all the assets on the same days, or as daily prices."
            )
        notes = _hindsight_notes([*priced.values()], closes.dates)
        target = AgainstMedian(self.horizon, dates, notes=notes)
        found = {name: replace(recipe, target=target) for name, recipe in recipes.of.items()}
        decided = [*universe.decision_bars(Recipes(found))]
        for bars, medians in zip(decided, self._medians(decided, priced, closes), strict=True):
            found[bars.name] = replace(found[bars.name], target=replace(target, medians=medians))
        return replace(recipes, of=found)

    def _medians(
        self, decided: Sequence[Asset], priced: dict[str, Prices], closes: _Closes
    ) -> list[Medians]:
        if not decided:
            return []
        calendar = _period_ends(all_dates(decided), decided[0].frequency)
        is_daily = all(asset.frequency == "daily" for asset in priced.values())
        starts, ends, settled = [], [], []
        for bars in decided:
            dates = days(bars.rows.index)
            settled.append(self._settled(priced[bars.name], dates, calendar, is_daily))
            starts += [dates, np.r_[dates[0], dates[:-1]]]
            ends += [np.where(np.isnat(settled[-1]), dates, settled[-1]), dates]
        every = closes.medians(np.concatenate(starts), np.concatenate(ends))
        parts = np.split(every, np.cumsum([len(each) for each in starts]))
        for ahead, last, known_on in zip(parts[::2], parts[1::2], settled, strict=False):
            ahead[np.isnat(known_on)], last[0] = np.nan, np.nan
        return [
            Medians(dates, ahead, known_on, last, _last_price(priced[bars.name]))
            for bars, dates, ahead, known_on, last in zip(
                decided, starts[::2], parts[::2], settled, parts[1::2], strict=False
            )
        ]

    def _settled(self, asset: Prices, dates: Days, calendar: Days, is_daily: bool) -> Days:
        """The date on which each decision is settled, or NaT.

        Without daily prices, that is once every asset's bar for the period is in. After an asset
        has stopped trading, the others' `calendar` counts the rows. A decision at its very last
        price has no outcome, unless the file gives a delisting return.
        """
        own = dates[self.horizon :]
        settled = np.full(len(dates), np.datetime64("NaT", "D"))
        settled[: len(own)] = own if is_daily else calendar[calendar.searchsorted(own)]
        if has_stopped_trading(asset, calendar):
            rows = calendar.searchsorted(dates[len(own) :]) + self.horizon
            settled[len(own) :] = np.r_[calendar, settled[-1]][rows.clip(max=len(calendar))]
            if dates[-1] == days(asset.bars.index)[-1] and asset.filed.delisting_return is None:
                settled[-1] = np.datetime64("NaT", "D")
        return settled
