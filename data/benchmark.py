"""The target "does it beat the index", and the features that go with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from updown.data.arrays import Days, Floats, days, floats
from updown.data.assets import MARK_COLUMNS, Asset, OutsideSeries, Prices, Shake
from updown.data.direction import label_of
from updown.data.errors import InputError
from updown.data.feature_sources import FeatureColumn, Features
from updown.data.notes import ABOUT_THE_RANGE, Frequency, Note, counted
from updown.data.price_features import WARM_UP, WINDOW, lagged, ratio
from updown.data.reading.remarks import all_cases
from updown.data.resampling import resample
from updown.data.spacing import FRIDAY, LONGEST_STEP_DAYS
from updown.data.targets import Outcomes, OwnDirection, require_prices

# Two returns that agree to this many places are a tie. Rounding must not settle a label.
TIE_DECIMALS = 12
MIN_SHARED = 0.5
# Only the benchmark's closes are used, so these notes of its reader do not matter.
NOT_ABOUT_CLOSES = ABOUT_THE_RANGE | {"unused-columns", "outside-range"}


@dataclass(frozen=True)
class AgainstBenchmark:
    """Up is a higher return than the benchmark's, between the same two dates."""

    horizon: int
    benchmark: Prices

    def decision_bars(self, asset: Asset, frequency: Frequency | None) -> Asset:
        """The bars on dates that both have, with the benchmark's close as the column `benchmark`.

        Daily files are matched before they are resampled, so a month ends on its last shared day.
        """
        prices = require_prices(asset, "a benchmark")
        if is_in_doubt(prices) != is_in_doubt(self.benchmark):
            where = "[[data]]" if is_in_doubt(prices) else "the benchmark"
            raise InputError(
                f"its closes cannot be matched with those of the benchmark {self.benchmark.name}, "
                "since one file's dates may mark the start or the end of a period. For "
                f'{where}, set dated = "start" or "end".'
            )
        if prices.frequency == self.benchmark.frequency:
            return resample(self._joined(prices), frequency)
        prices = require_prices(resample(prices, frequency), "a benchmark")
        if self.benchmark.frequency not in ("daily", prices.frequency):
            raise InputError(
                f"the benchmark {self.benchmark.name} is {self.benchmark.frequency}, and the "
                f"decisions are {prices.frequency}. Supply daily prices for the benchmark, or "
                f'for both, or set frequency = "{self.benchmark.frequency}" under [target].'
            )
        return self._joined(prices)

    def _closes_on(self, asset: Prices) -> "pd.Series[float]":
        """The benchmark's close on each of the asset's dates, or NaN where it has none."""
        closes = self.benchmark.bars["close"]
        by_trading_day = closes.set_axis(_trading_days(self.benchmark))
        nearby = by_trading_day.reindex(_trading_days(asset)).set_axis(asset.bars.index)
        return closes.reindex(asset.bars.index).fillna(nearby)

    def _joined(self, asset: Prices) -> Prices:
        name, closes = self.benchmark.name, self._closes_on(asset)
        is_shared, theirs = closes.notna().to_numpy(), self.benchmark.bars.index
        overlap = (closes.index >= theirs.min()) & (closes.index <= theirs.max())
        if is_shared.sum() <= MIN_SHARED * overlap.sum():
            raise InputError(
                f"it shares {counted(int(is_shared.sum()), 'date')} of {len(closes):,} with the "
                f"benchmark {name}, and returns are compared between the same two dates. Export "
                "both over the same period and on the same days, or as daily prices."
            )
        bars = asset.bars.assign(benchmark=closes)[is_shared]
        bars = bars.assign(**marks_on(bars, asset.bars, self.benchmark.bars))
        if len(bars) > 2 and not excess_return(bars, 1)[1:].any():
            raise InputError(f"it moves exactly as the benchmark {name} does, so it cannot win.")
        notes = [
            replace(note, message=f"The benchmark {name}: {note.message}")
            for note in self.benchmark.notes
            if note.code not in NOT_ABOUT_CLOSES
        ]
        if not is_shared.all():
            lost = days(asset.bars.index)[~is_shared]
            message = (
                f"Left out {counted(len(lost), 'date')} on which the benchmark {name} has no close."
            )
            notes.append(Note("not-in-benchmark", message, len(lost), all_cases(lost)))
        last, own_last = bars.index[-1], asset.bars.index[-1]
        if (own_last - last).days > LONGEST_STEP_DAYS[asset.frequency]:
            message = (
                f"The benchmark {name} has no close after {last:%Y-%m-%d}, so the test stops "
                f"there, though the asset's prices go on to {own_last:%Y-%m-%d}. Export the "
                "benchmark again."
            )
            cut = int((asset.bars.index > last).sum())
            notes.append(Note("benchmark-ends-early", message, cut, is_flag=True))
        return replace(asset, bars=bars, notes=(*asset.notes, *notes))

    def outcomes(self, asset: Asset, series: Sequence[OutsideSeries]) -> Outcomes:
        """A tie is not up, and is what a flat close is to the asset's own direction.

        date        close  benchmark   label  known on
        2024-01-02  100    50          0      2024-01-03    up 1% against 2%
        2024-01-03  101    51          1      2024-01-04    flat against a fall
        2024-01-04  101    50          -      -
        """
        own = OwnDirection(self.horizon).outcomes(asset, series)
        move = np.full(len(own.label), np.nan)
        rows = np.flatnonzero(~np.isnan(own.label))
        move[rows] = excess_return(asset.rows, self.horizon)[rows + self.horizon]
        return replace(
            own,
            label=label_of(move),
            move=move,
            last_move=excess_return(asset.rows, 1),
            meaning=f"a higher return than that of {self.benchmark.name} over the same dates",
            identity=own.identity | {"benchmark": True},
            benchmark_move=_return(asset.rows["benchmark"], 1),
        )

    def rewritten_after(self, cutoff: pd.Timestamp, shake: Shake) -> Self:
        """The target with other benchmark prices for all that was unknown on `cutoff`."""
        if self.benchmark.frequency != "daily" and cutoff.day_of_week == FRIDAY:
            cutoff += pd.Timedelta(days=2)  # a bar dated that weekend closed on the cutoff
        return replace(self, benchmark=self.benchmark.rewritten_after(cutoff, shake))


def marks_on(shared: pd.DataFrame, *sides: pd.DataFrame) -> dict[str, Floats]:
    """What either side marks since the shared date before."""
    marks: dict[str, Floats] = {}
    for side in sides:
        for name in side.columns.intersection(list(MARK_COLUMNS)):
            totals = side[name].fillna(0).cumsum().reindex(shared.index, method="ffill").fillna(0)
            marks[name] = marks.get(name, 0) + floats(totals.diff().fillna(0))
    return marks


def is_in_doubt(prices: Prices) -> bool:
    """Whether the file's dates may mark the start or the end of a period."""
    return any(note.code == "dates-in-doubt" for note in prices.notes)


def _trading_days(prices: Prices) -> Days:
    """A week or month that is dated on a weekend closed on the Friday before."""
    dates = days(prices.bars.index)
    return dates if prices.frequency == "daily" else np.busday_offset(dates, 0, roll="backward")


def excess_return(bars: pd.DataFrame, rows: int) -> Floats:
    """On each date, the asset's return over the last `rows` rows less the benchmark's."""
    excess = _return(bars["close"], rows) - _return(bars["benchmark"], rows)
    return excess.round(TIE_DECIMALS) + 0.0


def _return(closes: "pd.Series[float]", rows: int) -> Floats:
    before = lagged(floats(closes), rows)
    return ratio(floats(closes) - before, before)


class BenchmarkColumns:
    """The built-in features of a study with a benchmark: how the asset has done against it."""

    def features(self, asset: Asset, series: Sequence[OutsideSeries]) -> Features:
        """The columns as known on each of the asset's dates."""
        definitions = {
            "excess_return": "Return since the previous close, less the benchmark's",
            "excess_momentum": f"Return over the last {WINDOW} rows, less the benchmark's",
        }
        columns = [
            FeatureColumn(name, definition, supplied=False, reads_last_bar=True)
            for name, definition in definitions.items()
        ]
        values = [excess_return(asset.rows, 1), excess_return(asset.rows, WINDOW)]
        return Features(columns, values, warm_up=WARM_UP)
