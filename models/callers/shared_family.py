"""Any family, fitted on every asset's rows. One task for each cutoff scores all the assets."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from updown.data.arrays import DAY, Bools, Floats, Rows
from updown.data.errors import InputError
from updown.data.identity import Identity
from updown.models.calendar import Block
from updown.models.callers.fitted import Calls, ChosenCandidate, Workings
from updown.models.callers.shared_rows import (
    ACROSS_ASSETS,
    SharedColumns,
    common_columns,
    cutoff_of,
    stretch_cutoff,
    training_rows,
)
from updown.models.families.family import Family, candidate_name
from updown.models.fitting import Fitted, Preparation, Runner, Task
from updown.models.market import Market
from updown.models.results import Check
from updown.models.score_table import FamilyScores, only

# Tasks are handed to the workers until their rows take this many bytes.
BYTES_AT_ONCE = 400_000_000


def shared_identity(family: Family) -> Identity:
    """What a family tells the ledger when it is fitted on every asset's rows."""
    return ChosenCandidate(family).identity | {ACROSS_ASSETS: True}


@dataclass(frozen=True)
class MadeCalls:
    """A shared family's caller on one asset. `chosen` numbers the candidate on each row."""

    family: Family
    scores: Floats
    up: Bools
    chosen: Rows

    @property
    def name(self) -> str:
        """The family's name."""
        return self.family.name

    @property
    def identity(self) -> Identity:
        """The grid, and the code that fits it."""
        return shared_identity(self.family)

    def choices(self, blocks: Iterable[Block]) -> dict[str, str]:
        """The name of the candidate that called each block."""
        candidates = self.family.candidates
        return {each.name: candidate_name(candidates[self.chosen[each.rows[0]]]) for each in blocks}

    def calls(self, workings: Workings) -> Calls:
        """The calls on the rows that are asked for."""
        return Calls(workings.rows, self.scores[workings.rows], self.up[workings.rows])


class SharedFamily:
    """Each cutoff's candidate is the one with the fewest errors over all the assets before it.

    Those errors are counted on as long a period as the validation's.
    """

    def __init__(
        self, family: Family, preparation: Preparation, markets: Sequence[Market], run: Runner
    ) -> None:
        self.name, self._family, self._preparation = family.name, family, preparation
        self._columns = common_columns([market.examples for market in markets], family.name)
        self._markets = {market.asset.name: market for market in markets}
        self._period = max(m.calendar.test_start - m.calendar.validation_start for m in markets)
        self._scores: dict[str, FamilyScores] = {}
        self._called: dict[np.datetime64, dict[str, list[Rows]]] = {}
        for name, market in self._markets.items():
            shape = (len(family.candidates), len(market.examples.dates))
            self._scores[name] = FamilyScores(
                family, np.full(shape, np.nan), np.zeros(shape, bool), []
            )
            for stretch in market.stretches:
                called = self._called.setdefault(stretch_cutoff(market.examples, stretch), {})
                called.setdefault(name, []).append(stretch.rows)
        self._caveats: dict[str, list[np.datetime64]] = {}
        for batch in self._batches():
            for cutoff, fitted in zip(batch, run([*batch.values()]), strict=True):
                self._keep(cutoff, fitted)
        self._best = {cutoff: self._best_on(markets, cutoff) for cutoff in self._called}

    def _task(self, markets: Iterable[Market], cutoff: np.datetime64) -> Task:
        train, labels, query = [], [], []
        for market in markets:
            own, rows = SharedColumns(market.examples, self._columns), training_rows(market, cutoff)
            if len(rows):
                train.append(own.scaled(rows, rows))
                labels.append(market.examples.label[rows])
            query += [
                own.scaled(stretch.rows, stretch.window.rows)
                for stretch in self._markets[market.asset.name].stretches
                if stretch_cutoff(market.examples, stretch) == cutoff
            ]
        if not train:
            raise InputError(
                f"No asset has enough rows to train {self.name} before {cutoff}. Set a later "
                "validation_start."
            )
        x, label = np.vstack([*train, *query]), np.concatenate(labels)
        trained, scored = np.split(np.arange(len(x)), [len(label)])
        return Task(self._family, self._preparation, x, label, trained, scored)

    def _batches(self) -> Iterator[dict[np.datetime64, Task]]:
        batch: dict[np.datetime64, Task] = {}
        for cutoff in sorted(self._called):
            batch[cutoff] = self._task(self._markets.values(), cutoff)
            if sum(task.x.nbytes for task in batch.values()) >= BYTES_AT_ONCE:
                yield batch
                batch = {}
        yield batch

    def _places(self, cutoff: np.datetime64) -> Iterator[tuple[str, Rows, slice]]:
        """Each asset's rows that a cutoff's task scores, and where they are among its scores."""
        start = 0
        for name, stretches in self._called[cutoff].items():
            rows = np.concatenate(stretches)
            yield name, rows, slice(start, start + len(rows))
            start += len(rows)

    def _keep(self, cutoff: np.datetime64, fitted: Fitted) -> None:
        for name, rows, place in self._places(cutoff):
            self._scores[name].scores[:, rows] = fitted.scores[:, place]
            self._scores[name].calls[:, rows] = fitted.calls[:, place]
        for code in fitted.caveats:
            self._caveats.setdefault(code, []).append(cutoff)

    def _selection(self, market: Market, cutoff: np.datetime64) -> Rows:
        known = market.examples.rows_known_by(cutoff - DAY)
        since = max(
            cutoff - self._period.days * DAY, np.datetime64(market.calendar.validation_start)
        )
        return np.asarray(known[market.examples.dates[known] >= since])

    def _best_on(self, markets: Iterable[Market], cutoff: np.datetime64) -> int:
        errors = [
            self._scores[m.asset.name].errors(m.examples.label, self._selection(m, cutoff))
            for m in markets
        ]
        return int(np.sum(errors, axis=0).argmin())

    @property
    def caveats(self) -> list[Check]:
        """A flag for each caveat that some fit came with."""
        return [
            Check(
                code,
                "flagged",
                {
                    "families": [self.name],
                    "fits": len(cutoffs),
                    "all_fits": len(self._called),
                    "first_block": str(cutoffs[0].astype("datetime64[M]")),
                },
            )
            for code, cutoffs in self._caveats.items()
        ]

    def on(self, market: Market) -> MadeCalls:
        """The chosen candidates' calls on one of the markets."""
        column, examples = self._scores[market.asset.name], market.examples
        best, rows = np.zeros(len(examples.dates), int), np.arange(len(examples.dates))
        for stretch in market.stretches:
            best[stretch.rows] = self._best[stretch_cutoff(examples, stretch)]
        return MadeCalls(self._family, column.scores[best, rows], column.calls[best, rows], best)

    def newest_label(self, cutoff: np.datetime64) -> np.datetime64 | None:
        """When the last outcome became known that trained or chose the fit for this cutoff."""
        used = (
            market.examples.last_known_on(rows)
            for market in self._markets.values()
            for rows in (training_rows(market, cutoff), self._selection(market, cutoff))
            if len(rows)
        )
        return max(used, default=None)

    def is_same_on(self, rewritten: Iterable[Market], first: np.datetime64, run: Runner) -> bool:
        """Whether the choice, and the scores up to `first`, stay when later rows are others."""
        markets, cutoff = list(rewritten), cutoff_of(first)
        best = self._best_on(markets, cutoff)
        [again] = run([replace(self._task(markets, cutoff), family=only(self._family, best))])
        for name, rows, place in self._places(cutoff):
            is_earlier = self._markets[name].examples.dates[rows] <= first
            used = self._scores[name].scores[self._best[cutoff], rows[is_earlier]]
            if not np.allclose(again.scores[0, place][is_earlier], used, 1e-6, 1e-6):
                return False
        return True
