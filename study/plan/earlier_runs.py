"""Finding the runs that a new run continues."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import pandas as pd

from updown.data.assets import PRICE_COLUMNS, Asset
from updown.data.reading.files import name_of
from updown.study.format.attempt_identity import AttemptIdentity
from updown.study.format.column_samples import price_sample
from updown.study.format.fingerprint import directions_of, is_same_data
from updown.study.format.run_json import Run, SavedAsset
from updown.study.hashing import value_hash
from updown.study.old_formats.format_1_attempts import SavedInputs
from updown.study.plan.caller_names import SentRecord
from updown.study.plan.rereading import Rereader
from updown.study.plan.saved_calls import has_a_caller_of
from updown.study.settings.named_files import with_paths
from updown.study.settings.schema import DataEntry, Study
from updown.study.store.saved_run import DamagedRun, SavedRun


def _saved_directions(run: SavedRun, asset: SavedAsset) -> str:
    try:
        return run.detail(asset).directions
    except DamagedRun:
        return ""


@dataclass(frozen=True)
class Earlier:
    """An asset as an earlier run had it."""

    run: SavedRun
    asset: SavedAsset
    reader: Rereader = field(default_factory=Rereader, compare=False)

    @property
    def rows(self) -> pd.DataFrame:
        """Its rows as they would be read today, to compare with a new download."""
        return self.reader.rows(self.run, self.asset)

    def inputs(self) -> SavedInputs | None:
        """Its rows and its run's series as they would be read today, unless they are damaged."""
        study = self.run.record.settings
        try:
            releases = [self.reader.releases(self.run, n) for n in range(len(study.series))]
            return SavedInputs(self.rows, releases, study, self.asset.horizon)
        except DamagedRun:
            return None

    def relabelled(self, identity: AttemptIdentity) -> AttemptIdentity:
        """Its attempt's identity, with the prices and outcomes that its files give today."""
        labels = identity.labels and self.reader.labels(self.run, self.asset.name)
        if not labels:
            return identity
        prices = price_sample(self.rows.filter(PRICE_COLUMNS))
        return identity.model_copy(update={"labels": labels, "prices": prices})

    def has_label_of(self, asset: Asset, entry: DataEntry) -> bool:
        """Another label column is another question, unless the column was only renamed."""
        if entry.label in {each.label for each in self.run.record.settings.data}:
            return True
        saved = _saved_directions(self.run, self.asset)
        return asset.kind == self.asset.kind and is_same_data(saved, directions_of(asset))


@dataclass
class History:
    """A study's runs, newest as-of date first. New calls are delivered `not_before` that day."""

    name: str
    runs: list[SavedRun]
    reader: Rereader = field(default_factory=Rereader)
    not_before: date = date.min
    _directions: dict[tuple[str, str], str] = field(default_factory=dict)

    def directions_in(self, run: SavedRun, asset: SavedAsset) -> str:
        """The fingerprint that a run saved of an asset's ups and downs."""
        key = (run.folder.name, asset.folder)
        if key not in self._directions:
            self._directions[key] = _saved_directions(run, asset)
        return self._directions[key]

    def by_content(
        self, run: SavedRun, directions: str, among: Sequence[SavedAsset]
    ) -> SavedAsset | None:
        """The first of these assets of the run that has the same ups and downs."""
        same = (a for a in among if is_same_data(self.directions_in(run, a), directions))
        return next(same, None)

    def earlier(self, name: str, directions: str, all_names: Sequence[str]) -> list[Earlier]:
        """This asset in each run: under its name, or else under one that no asset has now."""
        found, aliases = [], {name}
        for run in self.runs:
            assets = run.record.assets
            asset = next((each for each in assets if each.name in aliases), None)
            asset = asset or self.by_content(
                run, directions, [each for each in assets if each.name not in all_names]
            )
            if asset:
                aliases.add(asset.name)
                found.append(Earlier(run, asset, self.reader))
        return found


def settings_key(study: Study) -> str:
    """Equal for two studies that ask the same of their files, whatever those are called."""
    study = with_paths(study, lambda path: "")
    asked = study.model_dump(include={"target", "features", "calendar", "models"})
    del asked["target"]["same_time_checked"]
    asked["target"]["horizon"] = study.target.horizon or 1
    asked["target"]["frequency"] = study.target.frequency or "daily"
    asked["models"]["use"] = sorted(study.models.use)
    lags = sorted(f"{entry.lag_days} {entry.before_close}" for entry in study.series)
    return value_hash([asked, lags, len(study.calls), sorted({e.label or "" for e in study.data})])


def history_of(
    runs: Sequence[SavedRun],
    study: Study,
    default_name: str,
    directions: Sequence[str],
    sent: Sequence[SentRecord] = (),
) -> History:
    """The runs under the study's name, from a folder's `runs`, oldest first.

    A `default_name` only comes from a file's stem. If it has no runs, it gives way to a study
    with the same settings and, for the most part, the same data. Where calls are `sent`, that
    study must also have one of their callers, so that two managers do not become one study.
    """
    reader = Rereader(study)

    def history(name: str) -> History:
        return History(name, [run for run in reversed(runs) if run.record.study == name], reader)

    own = history(study.name or default_name)
    if own.runs or study.name:
        return own
    key = settings_key(study)
    prices = name_of(Path(study.data[0].path))

    def could_continue(record: Run) -> bool:
        is_named_alike = bool(sent) and prices in default_name and prices in record.study
        return is_named_alike or settings_key(record.settings) == key

    latest = {run.record.study: run for run in runs if could_continue(run.record)}
    for name, run in reversed(latest.items()):
        other, assets = history(name), run.record.assets
        shared = sum(other.by_content(run, each, assets) is not None for each in directions)
        has_the_data = 2 * shared > max(len(directions), len(assets))
        if has_the_data and (not sent or has_a_caller_of(run, sent)):
            return other
    return own
