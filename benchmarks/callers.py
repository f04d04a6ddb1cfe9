"""How often an outside caller wins, on simulated records whose truth is known."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.markets import closes, walk, weekdays
from benchmarks.simulation import DAILY, Case, Events, is_informative
from updown.data.arrays import Bools, Floats
from updown.data.assets import Prices
from updown.data.call_records import DOWN, NEUTRAL, UP, CallRecord
from updown.data.examples import Recipe
from updown.models.callers.call_outcomes import outcomes_only
from updown.models.checks.input_checks import flags_of
from updown.models.market import Market
from updown.models.results import Flag
from updown.models.scoring.contest import CallerGroup
from updown.models.scoring.judge import Judge
from updown.models.scoring.scorecard import Scorecard
from updown.models.scoring.verdict import WINNING_RULES
from updown.study.plan.call_markets import CallMarket
from updown.study.plan.caller_names import SentRecord
from updown.study.plan.caller_plans import OutsidePlan, plan_callers
from updown.study.run.caller_findings import check_records, outside_groups
from updown.study.settings.schema import CallsEntry

Generator = np.random.Generator
BEFORE_CALLS, CALLS = 250, 1_000


@dataclass(frozen=True)
class Judged:
    """The verdicts on some records, the codes of their flags, and each record as a run keeps it."""

    models: dict[str, Scorecard]
    flags: list[str]
    kept: dict[str, pd.DataFrame]

    @property
    def events(self) -> Events:
        """The columns of the table."""
        verdicts = [model.verdict for model in self.models.values()]
        return {
            "Any win": any(model.rule in WINNING_RULES for model in self.models.values()),
            "`beats-baseline`": "beats-baseline" in verdicts,
            "`informative`": is_informative(self.models.values()),
            "`suspect`": "suspect" in verdicts,
            "`calls-rewritten`": "calls-rewritten" in self.flags,
        }


def record_of(dates: pd.Index, up: Bools, is_called: Bools | bool = True) -> pd.DataFrame:
    """A record as the reader gives it."""
    words = np.where(is_called, np.where(up, UP, DOWN), NEUTRAL)
    return pd.DataFrame({"call": words, "probability": np.nan, "target": np.nan, "zone": ""}, dates)


def outside_on(
    prices: Prices,
    records: Mapping[str, pd.DataFrame],
    horizon: int = 1,
    is_vouched: bool = True,
    kept: Mapping[str, pd.DataFrame] | None = None,
    stands: int | None = None,
) -> tuple[list[CallerGroup], list[Flag], OutsidePlan]:
    """Put the records on one asset through the real placing and checks."""
    entry = CallsEntry(path="-", timing_checked="Simulated" if is_vouched else None, stands=stands)
    examples = outcomes_only(prices, [], Recipe(horizon))
    named = {name: record.assign(caller=name, opening="") for name, record in (kept or {}).items()}
    sent = [
        SentRecord(n, prices.name, entry, CallRecord("", "", r), r.index[0], named.get(n))
        for n, r in records.items()
    ]
    plan = plan_callers(sent, CallMarket(prices, examples), None)
    sheets = {each.caller.name: each.caller.sheet(examples) for each in plan.callers}
    flags = flags_of(check_records(plan, sheets))
    groups = outside_groups(Market(prices, examples, DAILY), plan, sheets, flags, ())
    return groups, flags, plan


def judge_records(
    prices: Prices,
    records: Mapping[str, pd.DataFrame],
    horizon: int = 1,
    is_vouched: bool = True,
    kept: Mapping[str, pd.DataFrame] | None = None,
    stands: int | None = None,
) -> Judged:
    """The same, and then the challenges and the verdict."""
    groups, flags, plan = outside_on(prices, records, horizon, is_vouched, kept, stands)
    return Judged(
        Judge(len(groups)).scorecards(groups)[prices.name],
        [flag.code for flag in flags],
        {each.caller.name: each.caller.placed for each in plan.callers},
    )


def _market(kind: str, generator: Generator, horizon: int = 1) -> tuple[Prices, pd.Index, Floats]:
    """Prices, the dates to call, and the move that followed each."""
    prices = walk(kind, BEFORE_CALLS + CALLS + horizon, generator)
    moves = prices.bars["close"].diff(horizon).shift(-horizon)[BEFORE_CALLS:-horizon]
    return prices, moves.index, moves.to_numpy()


def _coins(generator: Generator) -> Bools:
    return generator.random(CALLS) < 0.5


def right_62(is_vouched: bool, generator: Generator) -> Judged:
    """A caller who is right on exactly 620 days of 1,000."""
    prices, dates, moves = _market("plain", generator)
    is_right = generator.permutation(CALLS) < 620
    return judge_records(prices, {"a": record_of(dates, (moves > 0) == is_right)}, 1, is_vouched)


def best_of_coins(count: int, generator: Generator) -> Judged:
    """So many coins in one file."""
    prices, dates, _ = _market("plain", generator)
    return judge_records(
        prices, {str(n): record_of(dates, _coins(generator)) for n in range(count)}
    )


def always_up(kind: str, generator: Generator) -> Judged:
    """A caller who only ever says up."""
    prices, dates, _ = _market(kind, generator)
    return judge_records(prices, {"a": record_of(dates, np.ones(CALLS, bool))})


def abstaining_coin(generator: Generator) -> Judged:
    """A coin that calls now and then, and gives up for good as soon as it is well ahead."""
    prices, dates, moves = _market("clusters", generator)
    up, is_called = _coins(generator), generator.random(CALLS) < generator.uniform(0.1, 1)
    lead = np.cumsum(np.where(up == (moves > 0), 1, -1) * is_called)
    made = np.cumsum(is_called)
    is_well_ahead = (made >= 30) & (lead >= 2 * np.sqrt(made))
    has_stopped = np.r_[False, np.cumsum(is_well_ahead)[:-1] > 0]
    return judge_records(prices, {"a": record_of(dates, up, is_called & ~has_stopped)})


def overlapping_coin(horizon: int, in_bursts: bool, generator: Generator) -> Judged:
    """A coin that is tossed once for each `horizon` days, and repeats its call on each of them."""
    prices, dates, _ = _market("plain", generator, horizon)
    spells = np.arange(CALLS) // horizon
    is_called = _coins(generator)[spells] | (np.arange(CALLS) % horizon == 0) if in_bursts else True
    record = record_of(dates, _coins(generator)[spells], is_called)
    return judge_records(prices, {"a": record}, horizon)


def dropping_wrong_calls(generator: Generator) -> Judged:
    """A coin whose second delivery lacks the wrong calls of the first one's last month."""
    prices, dates, moves = _market("plain", generator)
    up = _coins(generator)
    record, position = record_of(dates, up), np.arange(CALLS)
    first = judge_records(prices, {"a": record[:-21]})
    is_dropped = (position >= CALLS - 42) & (position < CALLS - 21) & (up != (moves > 0))
    second = judge_records(prices, {"a": record[~is_dropped]}, kept=first.kept)
    if second.models != judge_records(prices, {"a": record}).models:
        raise AssertionError("Dropping old calls changed the score.")
    return second


def _bars_with_evenings(generator: Generator, share: float) -> tuple[Prices, Floats]:
    """Prices that make this `share` of their variance before the open, and each evening's move."""
    spreads = 0.01 * np.sqrt([share, 1 - share])
    evening, day = generator.normal(0, spreads, (CALLS + 1, 2)).T
    close = 100 * np.exp((evening + day).cumsum())
    bars = pd.DataFrame({"open": close / np.exp(day), "close": close}, weekdays(CALLS + 1))
    return Prices("evenings", "daily", bars), evening[1:]


def evening_caller(share: float, is_stamped: bool, generator: Generator) -> Judged:
    """A caller with no skill, who repeats the move that it saw after the close."""
    prices, evening = _bars_with_evenings(generator, share)
    dates = prices.bars.index[:-1]
    if is_stamped:
        prices, dates = closes(prices.bars["close"].to_numpy()), dates + pd.Timedelta("19:45:00")
    return judge_records(prices, {"a": record_of(dates, evening > 0)})


def right_58_with_opens(generator: Generator) -> Judged:
    """A true caller whose calls have only a date, so that it must win from the next open too."""
    prices, _ = _bars_with_evenings(generator, 0.25)
    went_up = np.diff(prices.bars["close"]) > 0
    is_right = generator.permutation(CALLS) < 580
    return judge_records(prices, {"a": record_of(prices.bars.index[:-1], went_up == is_right)})


def signal_with_opens(generator: Generator) -> Judged:
    """The same for a caller who follows a true signal, and so calls large moves best."""
    prices, _ = _bars_with_evenings(generator, 0.25)
    moves = np.diff(np.log(prices.bars["close"])) / 0.01
    signal = 0.25 * moves + np.sqrt(1 - 0.25**2) * generator.standard_normal(CALLS)
    return judge_records(prices, {"a": record_of(prices.bars.index[:-1], signal > 0)})


def turning_when_ahead(horizon: int, generator: Generator) -> Judged:
    """A caller who holds each view until it has gained 1%, and so is right from view to view."""
    prices, dates, _ = _market("plain", generator, horizon)
    levels = np.log(prices.bars["close"][dates].to_numpy())
    rows, sides = [0], [bool(generator.random() < 0.5)]
    for row, level in enumerate(levels):
        if (level - levels[rows[-1]]) * (1 if sides[-1] else -1) > 0.01:
            rows.append(row)
            sides.append(not sides[-1])
    record = record_of(dates[rows], np.array(sides))
    return judge_records(prices, {"a": record}, horizon, stands=CALLS)


RECORDS: dict[str, tuple[Callable[[Generator], Judged], int]] = {
    "Exactly 62% right on 1,000 daily calls, vouched for": (partial(right_62, True), 200),
    "The same, not vouched for": (partial(right_62, False), 200),
    "Exactly 58% right, with only dates, on prices with true opens": (right_58_with_opens, 200),
    "The same from a true signal, which is right on 58% on average": (signal_with_opens, 200),
    "A coin": (partial(best_of_coins, 1), 1_000),
    "“Always up” in a rising market": (partial(always_up, "drift"), 200),
    "The best of 50 coins in one file": (partial(best_of_coins, 50), 100),
    "A coin that abstains at will, and stops when well ahead": (abstaining_coin, 1_000),
    "A coin whose calls overlap; horizon 5": (partial(overlapping_coin, 5, False), 500),
    "A coin whose calls overlap; horizon 21": (partial(overlapping_coin, 21, False), 500),
    "A coin that calls in bursts; horizon 21": (partial(overlapping_coin, 21, True), 500),
    "Repeats that evening's move, stamped 19:45; closes only": (
        partial(evening_caller, 0.25, True),
        500,
    ),
    "The same with only dates; a quarter of the variance comes before the open": (
        partial(evening_caller, 0.25, False),
        500,
    ),
    "The same; a fiftieth comes before the open": (partial(evening_caller, 0.02, False), 1_000),
    "Changes a standing view only when ahead": (partial(turning_when_ahead, 1), 1_000),
    "The same; horizon 21": (partial(turning_when_ahead, 21), 1_000),
    "A coin that drops last month's wrong calls; its score is unchanged": (
        dropping_wrong_calls,
        100,
    ),
}


def _events(simulate: Callable[[Generator], Judged], generator: Generator) -> Events:
    return simulate(generator).events


CASES = [Case(name, partial(_events, simulate), runs) for name, (simulate, runs) in RECORDS.items()]
