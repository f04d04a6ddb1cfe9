"""What the models are asked to call. Each target gives an outcome for every decision date."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import pandas as pd

from updown.data.arrays import Days, Floats, days
from updown.data.assets import Asset, AssetKind, OutsideSeries, Prices, Shake
from updown.data.direction import label_of
from updown.data.errors import InputError
from updown.data.identity import Identity
from updown.data.notes import Frequency
from updown.data.price_features import lagged, ratio
from updown.data.resampling import resample
from updown.data.spacing import LONGEST_STEP_DAYS, holes

OWN_DIRECTION = "a higher close than on the day of the call"


@dataclass(frozen=True)
class Outcomes:
    """One value for each of the asset's dates. `label` is 1, 0 or NaN while unknown.

    `move` is the return behind the label, where there is one, and is zero if the price stood
    still. `last_move` is the newest one-row move that was known on the date; where there are
    only labels, it is 1 or -1. `span` is the number of rows that a label covers, and `meaning`
    completes the sentence "Up means ...". `identity` is for the ledger. Where moves are measured
    against another market, `benchmark_move` is that market's part of `last_move`. A target
    that `compares_assets` makes every feature such a comparison too.
    """

    label: Floats
    known_on: Days
    move: Floats | None
    last_move: Floats
    span: int
    meaning: str
    identity: Identity
    benchmark_move: Floats | None = None
    compares_assets: bool = False


class Target(Protocol):
    """Anything that says which dates count as up."""

    def decision_bars(self, asset: Asset, frequency: Frequency | None) -> Asset:
        """The asset with one row for each decision date."""

    def outcomes(self, asset: Asset, series: Sequence[OutsideSeries]) -> Outcomes:
        """The outcome of a decision on each row of `decision_bars`."""

    def rewritten_after(self, cutoff: pd.Timestamp, shake: Shake) -> Self:
        """The target with other values for any data of its own that was unknown on `cutoff`."""


class OwnDates:
    """The base of a target that brings no data of its own, and so keeps the asset's dates."""

    def decision_bars(self, asset: Asset, frequency: Frequency | None) -> Asset:
        """The asset at the study's frequency."""
        return resample(asset, frequency)

    def rewritten_after(self, cutoff: pd.Timestamp, shake: Shake) -> Self:
        """The same target, as there is nothing to rewrite."""
        return self


@dataclass(frozen=True)
class OwnDirection(OwnDates):
    """Up is a higher close `horizon` rows later."""

    horizon: int

    def outcomes(self, asset: Asset, series: Sequence[OutsideSeries]) -> Outcomes:
        """A flat close is not up, and no label spans a hole.

        date        close   label  known on
        2024-01-02  100     1      2024-01-03
        2024-01-03  101     0      2024-01-04
        2024-01-04  101     -      -
        """
        dates, close = days(asset.prices.index), asset.prices["close"].to_numpy()
        holes_before = np.concatenate([[0], np.cumsum(holes(dates, asset.frequency))])
        start, end = slice(-self.horizon), slice(self.horizon, None)
        is_whole = holes_before[end] == holes_before[start]
        change = np.full(len(dates), np.nan)
        np.subtract(close[end], close[start], out=change[start], where=is_whole)
        known_on = np.full(len(dates), np.datetime64("NaT", "D"))
        np.copyto(known_on[start], dates[end], where=is_whole)
        before = lagged(close, 1)
        return Outcomes(
            label=label_of(change),
            known_on=known_on,
            move=ratio(change, close),
            last_move=ratio(close - before, before),
            span=self.horizon,
            meaning=OWN_DIRECTION,
            identity={"horizon": self.horizon},
        )


@dataclass(frozen=True)
class SuppliedLabel(OwnDates):
    """Up is what a ready-made table's label column says. The study may state what that `means`."""

    means: str | None = None

    def outcomes(self, asset: Asset, series: Sequence[OutsideSeries]) -> Outcomes:
        """The table's labels, each with the date on which the table says that it was known."""
        rows = asset.rows
        dates, known_on = days(rows.index), days(rows["label_known_on"])
        label = rows["label"].to_numpy(dtype=float)
        span = _usual_span(dates, known_on)
        return Outcomes(
            label=label,
            known_on=known_on,
            move=None,
            last_move=2 * newest_known(label, known_on, dates) - 1,
            span=span,
            meaning=self.means or "what the table's label says",
            identity={"horizon": span},
        )


def newest_known(label: Floats, known_on: Days, dates: Days) -> Floats:
    """On each of `dates`, the label that most recently became known; NaN before the first."""
    settled = np.flatnonzero(~np.isnan(label) & ~np.isnat(known_on))
    settled = settled[np.argsort(known_on[settled], kind="stable")]
    count_known = np.searchsorted(known_on[settled], dates, side="right")
    return np.asarray(np.r_[np.nan, label[settled]][count_known])


def _usual_span(dates: Days, known_on: Days) -> int:
    """The span that nine labels in ten stay within, so that one late label does not set it."""
    dated = np.flatnonzero(~np.isnat(known_on))
    spans = np.searchsorted(dates, known_on[dated]) - dated
    return max(1, int(np.quantile(spans, 0.9, method="higher"))) if len(dated) else 1


def has_stopped_trading(asset: Prices, study_days: Days) -> bool:
    """Whether the asset was delisted, or its prices end well before the last of `study_days`."""
    silence = study_days[-1] - days(asset.bars.index)[-1]
    is_silent = silence > np.timedelta64(LONGEST_STEP_DAYS[asset.frequency], "D")
    return bool(is_silent) or asset.filed.delisting_return is not None


def require_prices(asset: Asset, rival: str) -> Prices:
    """The asset, if it has prices whose return can be compared with `rival`."""
    if not isinstance(asset, Prices):
        raise InputError(
            f"a ready-made table has labels but no returns to compare with {rival}. Supply "
            "prices, or leave it out of [target] and say what the labels mean with up_means."
        )
    return asset


def default_target(kind: AssetKind, horizon: int, up_means: str | None = None) -> Target:
    """What an asset of this kind is asked when the study names no other target."""
    return OwnDirection(horizon) if kind == "prices" else SuppliedLabel(up_means)
