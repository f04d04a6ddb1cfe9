"""A format 1 run's assets, from the cleaned rows that it saved.

Later releases read some files differently: they leave out filled rows, and date weekly and monthly
bars more carefully. The run's calls follow from the rows as its own release cleaned them.
"""

import re

from updown.data.assets import Asset, OutsideSeries, Prices, Table, supplied_columns
from updown.data.examples import Recipe, build_examples
from updown.models.market import Market
from updown.study.format.run_json import SavedAsset
from updown.study.plan.asset_plans import calendar_of
from updown.study.plan.rereading import saved_releases
from updown.study.store.saved_run import SavedRun


def _days_held_back(run: SavedRun, saved: SavedAsset) -> int:
    """Format 1 kept this number only in a note's sentence."""
    notes = [note for note in run.detail(saved).notes if note.code == "series-held-back"]
    found = re.search(r"\d+", notes[0].message) if notes else None
    return int(found[0]) if found else 0


def _asset(run: SavedRun, saved: SavedAsset) -> Asset:
    rows = run.rows(saved)
    if saved.kind == "table":
        label, known_on = rows["label"].astype(float), rows["label_known_on"]
        return Table(saved.name, saved.frequency, supplied_columns(rows), label, known_on)
    was_resampled = any(note.code == "resampled" for note in run.detail(saved).notes)
    frequency = "daily" if was_resampled else saved.frequency
    return Prices(saved.name, frequency, rows, days_in_doubt=_days_held_back(run, saved))


def saved_markets(run: SavedRun) -> list[Market]:
    """Each of the run's assets, with the examples and calendar that its release made."""
    study = run.record.settings
    series = [
        OutsideSeries(entry.name or entry.path, saved_releases(run, number), has_vintages=False)
        for number, entry in enumerate(study.series)
    ]
    recipe = Recipe(
        study.target.horizon or 1,
        study.target.frequency,
        study.features.set,
        series_at_study_pace=False,
    )
    markets = []
    for saved in run.record.assets:
        asset, calendar = _asset(run, saved), calendar_of(saved.calendar, study.calendar)
        markets.append(Market(asset, build_examples(asset, series, recipe), calendar))
    return markets
