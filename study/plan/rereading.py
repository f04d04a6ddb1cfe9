"""An earlier run's data, as it would be read today.

A release may read a file differently, and a study may come to say what its dates mark. Neither is
the vendor's doing. So before a new download is compared with such a run, the run's own copies of
its files are read again.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TypeVar

import pandas as pd

from updown.data.errors import InputError
from updown.models.callers.call_outcomes import outcomes_only
from updown.study.format.fingerprint import fingerprint
from updown.study.format.run_json import FORMAT, SavedAsset
from updown.study.old_formats.rules import as_of_to_reread
from updown.study.plan.input_files import INPUTS_FOLDER, Inputs, read_inputs
from updown.study.plan.row_differences import compare_rows
from updown.study.settings.recipe import universe_of
from updown.study.settings.schema import DataEntry, SeriesEntry, Study
from updown.study.store.checked_files import open_checked
from updown.study.store.saved_run import SavedRun, list_runs

# The notes of a run whose rows are not just those of its own files.
JOINED_NOTES = {"earlier-rows", "carried-rows", "carried-series", "continued-benchmark"}
Entry = TypeVar("Entry", DataEntry, SeriesEntry)


def _as_stated_today(old: Entry, entries: Sequence[Entry], was_refused: bool) -> Entry:
    """An old entry, with what the study now says that such a file's dates and values mean."""
    matches = [each for each in entries if _name(each) == _name(old)]
    stated = [each.model_dump(include={"dated", "returns"}) for each in matches or entries]
    is_clear = bool(stated) and all(each == stated[0] for each in stated)
    old = old.model_copy(update=stated[0]) if is_clear else old
    # A column that the reader asks for, and an earlier release guessed, is named from then on.
    asked = {"date", "close"} - set(old.columns) if was_refused else set()
    named = {role: each.columns[role] for each in matches for role in asked & set(each.columns)}
    return old.model_copy(update={"columns": old.columns | named})


def _name(entry: Entry) -> str:
    return entry.name or Path(entry.path).stem


def _joined(older: pd.DataFrame, rows: pd.DataFrame, is_rescaled: bool) -> pd.DataFrame:
    """`rows`, cut or completed so that they start where the `older` ones do."""
    start = rows.index.min()
    if start <= older.index.min():
        return pd.DataFrame(rows[rows.index >= older.index.min()])
    carried = older[older.index < start]
    if is_rescaled:
        carried = compare_rows(older, rows).rescaled(carried)
    return pd.concat([carried.reindex(columns=rows.columns), rows])


@dataclass
class Rereader:
    """Reads runs as one of this `study` and `format` would; without a study, as they were saved."""

    study: Study | None = None
    format: int = FORMAT
    _inputs: dict[Path, Inputs | None] = field(default_factory=dict)

    def rows(self, run: SavedRun, asset: SavedAsset) -> pd.DataFrame:
        """The cleaned rows of one of the run's assets."""

        def rows_in(inputs: Inputs) -> pd.DataFrame | None:
            found = [each for each, _ in inputs.assets if each.name == asset.name]
            if not found and len(inputs.assets) == len(run.record.assets) == 1:
                found = [inputs.assets[0][0]]
            return found[0].rows if found else None

        rows = self._replayed(run, asset.name, rows_in, is_rescaled=True)
        return run.rows(asset) if rows is None else rows

    def releases(self, run: SavedRun, number: int) -> pd.DataFrame:
        """The releases of one of the run's series, counted from 0."""
        names = [entry.name for entry in run.record.settings.series]

        def releases_in(inputs: Inputs) -> pd.DataFrame | None:
            found = [each for each in inputs.series if each.name == names[number]]
            if not found and len(inputs.series) == len(names):
                found = [inputs.series[number]]
            return found[0].releases.set_index("period") if found else None

        releases = self._replayed(run, None, releases_in, is_rescaled=False)
        if releases is None:
            return run.releases(number)
        releases = releases[releases["usable_from"] <= pd.Timestamp(run.record.as_of)]
        return releases.reset_index().sort_values(["usable_from", "period"], ignore_index=True)

    def benchmark_closes(self, run: SavedRun) -> pd.DataFrame | None:
        """The closes of the run's benchmark, if it has one."""

        def closes_in(inputs: Inputs) -> pd.DataFrame | None:
            return inputs.benchmark.bars[["close"]] if inputs.benchmark else None

        closes = self._replayed(run, None, closes_in, is_rescaled=True)
        return run.benchmark_closes() if closes is None else closes

    def labels(self, run: SavedRun, name: str) -> str | None:
        """The fingerprint of an asset's outcomes, if an older release saved the run."""
        inputs = self._read(run) if self.study and run.record.format < self.format else None
        found = [each for each, _ in inputs.assets if each.name == name] if inputs else []
        if not (inputs and found):
            return None
        try:
            recipe = universe_of(self._copies(run), found, inputs.series, inputs.benchmark).recipe
            examples = outcomes_only(found[0], inputs.series, recipe)
        except InputError:
            return None
        return fingerprint(examples.dates, examples.label)

    def _replayed(
        self,
        run: SavedRun,
        asset: str | None,
        pick: Callable[[Inputs], pd.DataFrame | None],
        is_rescaled: bool,
    ) -> pd.DataFrame | None:
        """None if the saved rows stand, because they need no rereading or cannot have one."""
        if not self.is_read_otherwise(run):
            return None
        readings = []
        for each in chain([run], self._before(run)):
            inputs = self._read(each)
            rows = pick(inputs) if inputs else None
            if rows is None or rows.empty:
                return None
            readings.append(rows)
            if not _was_joined(each, asset):
                break
        else:
            return None
        whole = readings.pop()
        for rows in reversed(readings):
            whole = _joined(whole, rows, is_rescaled)
        return whole

    def _before(self, run: SavedRun) -> Iterator[SavedRun]:
        for each in reversed(list_runs(run.folder.parent, open_checked)[0]):
            if each.record.study == run.record.study and each.record.created < run.record.created:
                yield each

    def _entries(
        self, run: SavedRun, was_refused: bool
    ) -> tuple[list[DataEntry], list[SeriesEntry]]:
        old, today = run.record.settings, self.study or run.record.settings
        return (
            [_as_stated_today(entry, today.data, was_refused) for entry in old.data],
            [_as_stated_today(entry, today.series, was_refused) for entry in old.series],
        )

    def is_read_otherwise(self, run: SavedRun) -> bool:
        """Whether an older release saved the run, or the study now says more of its files."""
        if self.study is None:
            return False
        return run.record.format < self.format or _meanings(self.study) != _meanings(
            run.record.settings
        )

    def _read(self, run: SavedRun) -> Inputs | None:
        if run.folder not in self._inputs:
            self._inputs[run.folder], as_of = None, as_of_to_reread(run.record)
            for was_refused in (False, True):
                with suppress(InputError):
                    inputs = read_inputs(self._copies(run, was_refused), as_of)
                    self._inputs[run.folder] = inputs
                    if len(inputs.skipped) <= len(run.record.skipped):
                        break
        return self._inputs[run.folder]

    def _copies(self, run: SavedRun, was_refused: bool = False) -> Study:
        """A study of the run's own copies of its data, series and benchmark. It names no code."""
        saved = {source.saved_as for source in run.record.sources}

        def copied(entries: Sequence[Entry]) -> list[Entry]:
            names = [f"{INPUTS_FOLDER}/{entry.path}" for entry in entries]
            return [
                entry.model_copy(update={"path": str(run.path(name))})
                for entry, name in zip(entries, names, strict=True)
                if name in saved
            ]

        data, series = self._entries(run, was_refused)
        target = run.record.settings.target
        stated: dict[str, object] = {"hurdle_per": self.study and self.study.target.hurdle_per}
        if benchmark := target.benchmark:
            path = run.path(f"{INPUTS_FOLDER}/{benchmark.path}")
            stated["benchmark"] = benchmark.model_copy(update={"path": str(path)})
        target = target.model_copy(update=stated)
        return Study(data=copied(data), series=copied(series), target=target)


def _meanings(study: Study) -> set[tuple[str | None, ...]]:
    data = {("data", entry.dated, entry.returns) for entry in study.data}
    return data | {("series", entry.name, entry.dated) for entry in study.series if entry.dated}


def _was_joined(run: SavedRun, name: str | None) -> bool:
    assets = run.record.assets
    asset = next((each for each in assets if each.name == name), assets[0])
    return any(note.code in JOINED_NOTES for note in run.detail(asset).notes)
