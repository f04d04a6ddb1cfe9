"""The split calendar as it is saved: each block's dates, and what became of every earlier row."""

from datetime import date

import numpy as np

from updown.data.arrays import Bools, Days, Rows, days
from updown.data.assets import Asset
from updown.data.examples import Examples
from updown.models.calendar import Block, Window, never_known
from updown.models.evaluation import Evaluation
from updown.models.results import BlockDates, RowGroup, RowUse
from updown.models.score_table import ScoreTable

SPELLS_KEPT = 5


def _spells(dates: Days, rows: Rows) -> list[tuple[date, date]]:
    """The first and last dates of each unbroken run of `rows`."""
    if not len(rows):
        return []
    if rows[-1] - rows[0] + 1 == len(rows):
        return [(dates[rows[0]].item(), dates[rows[-1]].item())]
    breaks = np.flatnonzero(np.diff(rows) > 1)
    firsts, lasts = rows[np.r_[0, breaks + 1]], rows[np.r_[breaks, -1]]
    return list(zip(dates[firsts].tolist(), dates[lasts].tolist(), strict=True))


def _group(use: RowUse, dates: Days, rows: Rows) -> list[RowGroup]:
    """The rows as one group, unless there are none."""
    if not (spells := _spells(dates, rows)):
        return []
    first, last = spells[0][0], spells[-1][1]
    return [RowGroup(use, len(rows), first, last, spells[-SPELLS_KEPT:], len(spells))]


def _example_uses(examples: Examples, is_lost: Bools, block: Block) -> dict[RowUse, Rows]:
    """What became of each example before a block. With a 2-row label, a cap of 1 and no gap:

    date        label known on
    2024-03-26  2024-03-28      beyond-cap
    2024-03-27  2024-04-01      trained
    2024-03-28  2024-04-02      purged
    2024-04-01                  first decision of the block
    """
    window = block.window
    fitted_at = window.capped + len(window.rows) + window.gap + window.purged
    known, is_lost = examples.rows_known_by(examples.dates[fitted_at]), is_lost[:fitted_at]
    known, is_pending = known[: known.searchsorted(fitted_at)], ~is_lost
    is_pending[known] = False
    return {
        "beyond-cap": known[: known.searchsorted(window.rows[0])],
        "trained": window.rows,
        "no-label": np.flatnonzero(is_lost),
        "gap": known[known.searchsorted(window.rows[-1], "right") :],
        "purged": np.flatnonzero(is_pending),
        "after-fit": np.arange(fitted_at, block.rows[0]),
    }


def _rows_before(
    examples: Examples, every_date: Days, is_lost: Bools, block: Block
) -> list[RowGroup]:
    """The examples are the last of `every_date`. The rows before them have no features."""
    first_example = len(every_date) - len(examples.dates)
    first_usable = len(every_date) - examples.source_rows
    uses: dict[RowUse, Rows] = {
        "before-series": np.arange(first_usable),
        "warm-up": np.arange(first_usable, first_example),
    }
    for use, rows in _example_uses(examples, is_lost, block).items():
        if len(rows):
            uses[use] = rows + first_example
    return [group for use, rows in uses.items() for group in _group(use, every_date, rows)]


def _unmatched(asset: Asset, examples: Examples, every_date: Days) -> tuple[Days, Rows]:
    """The asset's own bars, and which of them gave no row, since their yardstick lacked the date.

    A week or month that ends a day early for that reason is still a row.
    """
    if asset.frequency != examples.frequency:
        return every_date, np.arange(0)
    own = days(asset.prices.index)
    return own, np.flatnonzero(~np.isin(own, every_date) if len(own) > len(every_date) else [])


def _features_kept(examples: Examples, table: ScoreTable) -> dict[Window, list[str]]:
    """Every family's fit on a window keeps the same features. Without a family, all are kept."""
    names = [column.name for column in examples.columns]
    kept = {stretch.window: names for stretch in table.stretches}
    for family in list(table.families.values())[:1]:
        for stretch, fit in zip(table.stretches, family.fits, strict=True):
            kept[stretch.window] = [names[column] for column in fit.scaler.kept]
    return kept


def block_dates(evaluation: Evaluation, asset: Asset) -> list[BlockDates]:
    """The split calendar: each block's dates, and those of the rows that it learnt from."""
    examples, table = evaluation.examples, evaluation.table
    dates = examples.dates.tolist()
    kept_in = _features_kept(examples, table)
    every_date = days(examples.recipe.decision_bars(asset).prices.index)
    is_lost = never_known(examples)
    own_dates, unmatched = _unmatched(asset, examples, every_date)
    rows = []
    for block in evaluation.blocks:
        train, chose = block.window.rows, block.selection
        rows_before = _rows_before(examples, every_date, is_lost, block)
        is_earlier = own_dates[unmatched] < examples.dates[block.rows[0]]
        rows_before += _group("unmatched", own_dates, unmatched[is_earlier])
        rows.append(
            BlockDates(
                name=block.name,
                role=block.role,
                first=dates[block.rows[0]],
                last=dates[block.rows[-1]],
                rows=len(block.rows),
                partial=block.partial,
                train_first=dates[train[0]],
                train_last=dates[train[-1]],
                train_rows=len(train),
                last_label_known_on=examples.last_known_on(train).item(),
                purged_rows=sum(group.rows for group in rows_before if group.use == "purged"),
                gap_rows=block.window.gap,
                capped_rows=block.window.capped,
                selection_first=dates[chose[0]] if len(chose) else None,
                selection_last=dates[chose[-1]] if len(chose) else None,
                selection_rows=len(chose),
                features_kept=kept_in[block.window],
                selection_last_known_on=examples.last_known_on(chose).item()
                if len(chose)
                else None,
                rows_before=rows_before,
                never_known=_spells(examples.dates, block.rows[is_lost[block.rows]]),
            )
        )
    return rows
