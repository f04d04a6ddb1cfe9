"""A format 1 run's assets, from the cleaned rows that it saved.

Later releases read some files differently: they leave out filled rows, and date weekly and monthly
bars more carefully. The run's calls follow from the rows as its own release cleaned them.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from updown.data.assets import Asset, OutsideSeries, Prices, Table, supplied_columns
from updown.data.examples import Recipe, build_examples
from updown.data.notes import Note
from updown.models.market import Market
from updown.models.results import BlockDates
from updown.study.format.run_json import SavedAsset
from updown.study.settings.schema import Study


def _days_held_back(notes: Sequence[Note]) -> int:
    """Format 1 kept this number only in a note's sentence."""
    held_back = [note for note in notes if note.code == "series-held-back"]
    found = re.search(r"\d+", held_back[0].message) if held_back else None
    return int(found[0]) if found else 0


def saved_asset(saved: SavedAsset, rows: pd.DataFrame, notes: Sequence[Note]) -> Asset:
    """An asset from the cleaned rows and the notes that an old run saved."""
    if saved.kind == "table":
        label, known_on = rows["label"].astype(float), rows["label_known_on"]
        return Table(saved.name, saved.frequency, supplied_columns(rows), label, known_on)
    frequency = "daily" if any(note.code == "resampled" for note in notes) else saved.frequency
    return Prices(saved.name, frequency, rows, days_in_doubt=_days_held_back(notes))


def saved_market(
    study: Study,
    saved: SavedAsset,
    rows: pd.DataFrame,
    notes: Sequence[Note],
    series: Sequence[OutsideSeries],
) -> Market:
    """One of the run's assets, with the examples and calendar that its release made."""
    target, asset = study.target, saved_asset(saved, rows, notes)
    recipe = Recipe(
        target.horizon or 1, target.frequency, study.features.set, series_at_study_pace=False
    )
    examples = build_examples(asset, series, recipe)
    return Market(asset, examples, saved.calendar.with_rules(study.calendar))


def as_first_counted(block: BlockDates) -> BlockDates:
    """Format 1 counted the rows that never get a label among the purged."""
    never_labelled = sum(group.rows for group in block.rows_before if group.use == "no-label")
    return replace(block, purged_rows=block.purged_rows + never_labelled)
