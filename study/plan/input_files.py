"""Reading a study's files, and naming their copies in the run."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from updown.data.arrays import days
from updown.data.asset_names import AssetFinder
from updown.data.assets import Asset, OutsideSeries, Prices, ReadOptions
from updown.data.call_records import CallFile, CallOptions
from updown.data.errors import CheckFailed, InputError
from updown.data.reading import read_assets, read_series
from updown.data.reading.calls import read_calls
from updown.data.reading.files import check_path, name_of
from updown.study.format.run_json import Run, Skipped, Source
from updown.study.hashing import file_hash
from updown.study.plan.deliveries import latest_today
from updown.study.settings.named_files import FileRole, named_code, named_files, with_paths
from updown.study.settings.schema import (
    BenchmarkEntry,
    CallsEntry,
    DataEntry,
    FileEntry,
    SeriesEntry,
    Study,
)

INPUTS_FOLDER = "inputs"
# A quoted cell with a digit in it that is no date, or a bare number with decimals.
_POSSIBLE_PRICE = re.compile(
    r"(?<!\w)'(?!\d+[-/.]\w+[-/.]\d+')[^']*\d[^']*'(?!\w)|(?<![\d.'])\d+\.\d+(?!\.?\d)"
)
_DAYS_IN_A_ROW = {"daily": 1.5, "weekly": 7, "monthly": 31}
Entry = TypeVar("Entry", bound=FileEntry)


@dataclass(frozen=True)
class Inputs:
    """A study's files as read. `originals` maps each source's `saved_as` to the file itself."""

    assets: list[tuple[Asset, DataEntry]]
    series: list[OutsideSeries]
    skipped: list[Skipped]
    sources: list[Source]
    originals: dict[str, Path]
    benchmark: Prices | None = None
    calls: list[tuple[CallsEntry, CallFile]] = field(default_factory=list)


def with_names(study: Study) -> Study:
    """Name each series, and tell apart data files that share a stem by their folder."""
    stems = Counter(name_of(Path(entry.path)) for entry in study.data if not entry.name)

    def data_name(entry: DataEntry) -> str | None:
        path = Path(entry.path).absolute()
        if entry.name or stems[name_of(path)] == 1:
            return entry.name
        return name_of(path.with_name(f"{path.parent.name}-{path.name}"))

    data = [entry.model_copy(update={"name": data_name(entry)}) for entry in study.data]
    series = [e.model_copy(update={"name": e.name or name_of(Path(e.path))}) for e in study.series]
    return study.model_copy(update={"data": data, "series": series})


def _copy_names(study: Study) -> dict[str, str]:
    """A base name for each path, distinct even where letter case is ignored."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for number, path in enumerate(dict.fromkeys(file.path for file in named_files(study)), 1):
        name = Path(path).name
        while name.casefold() in taken:
            name = f"{number}-{name}"
        taken.add(name.casefold())
        names[path] = name
    return names


def with_base_names(study: Study) -> Study:
    """The study as a run keeps it: its paths name the copies in the run's inputs folder."""
    names = _copy_names(study)

    def named(entry: Entry) -> Entry:
        """A copy that had to be numbered keeps the name that its original gave."""
        path = Path(entry.path)
        if entry.name or names[entry.path] == path.name:
            return entry
        return entry.model_copy(update={"name": name_of(path)})

    entries = {key: list(map(named, getattr(study, key))) for key in ("data", "series", "calls")}
    return with_paths(study.model_copy(update=entries), names.__getitem__)


def saved_study(record: Run, folder: Path, trust_code: bool) -> Study:
    """A run's study, over the copies in the run's own `folder` and no other file."""
    study = record.settings
    if (code := named_code(study)) and not trust_code:
        raise InputError(
            f"Refitting this run would execute code that it names ({', '.join(code)}). Read that "
            "code, and if you trust it, add --trust-code."
        )
    copies = {source.saved_as for source in record.sources}

    def copy_of(name: str) -> str:
        if Path(name).name != name or f"{INPUTS_FOLDER}/{name}" not in copies:
            raise CheckFailed(f"The study names {name}, which is not among the run's inputs.")
        return str(folder / INPUTS_FOLDER / name)

    # A data file that could not be read was not copied.
    data = [entry for entry in study.data if f"{INPUTS_FOLDER}/{entry.path}" in copies]
    return with_paths(study.model_copy(update={"data": data}), copy_of)


def read_options(entry: FileEntry, horizon: int | None = None) -> ReadOptions:
    """Those keys of an entry that say how to read its file."""
    given = entry.model_dump(include=set(ReadOptions.__dataclass_fields__))
    given["features"] = tuple(given.get("features", ()))
    return ReadOptions(**given, horizon=horizon)


def _require_distinct(names: list[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} {what} are called {name}. List each once, or name them.")


def _extent(assets: tuple[Asset, ...]) -> dict[str, Any]:
    indexes = [asset.prices.index for asset in assets]
    return {
        "assets": [asset.name for asset in assets],
        "first": min((index[0].date() for index in indexes if len(index)), default=None),
        "last": max((index[-1].date() for index in indexes if len(index)), default=None),
        "rows": sum(map(len, indexes)),
    }


class _Sources:
    """Records each file of a study as it is read, and notices one that changes meanwhile."""

    def __init__(self, study: Study) -> None:
        self._saved_as = {path: f"{INPUTS_FOLDER}/{n}" for path, n in _copy_names(study).items()}
        for path in map(Path, self._saved_as):
            if path.is_dir():
                raise InputError(f"{path} is a folder; name its files, as in DIR/*.csv.")
            if not path.is_file() and (advice := _advice_on(path)):
                raise InputError(f"{path} does not exist. {advice}")
            check_path(path)
        self._stamps = {path: Path(path).stat().st_mtime_ns for path in self._saved_as}
        self.originals = {saved_as: Path(path) for path, saved_as in self._saved_as.items()}
        self.records: list[Source] = []

    def add(self, role: FileRole, path: str, **facts: Any) -> None:
        """Call this once the file has been read. `facts` are further fields of its `Source`."""
        file = Path(path)
        sha256 = file_hash(file)
        if file.stat().st_mtime_ns != self._stamps[path]:
            raise InputError(f"{path} changed while it was being read. Run again.")
        self.records.append(
            Source(
                role=role,
                file=file.name,
                saved_as=self._saved_as[path],
                sha256=sha256,
                **facts,
            )
        )


def _advice_on(missing: Path) -> str:
    if os.sep == "/" and "\\" in str(missing):
        return "Write the path with / in place of each backslash."
    if "\N{NO-BREAK SPACE}" in str(missing):
        return "The path has a non-breaking space in it. Type an ordinary space in its place."
    return ""


def _fit_to_save(message: str, path: Path) -> str:
    """A reader's message without the folder or any price, since the PDF will carry it.

    >>> _fit_to_save("x/a.csv: row 3 has the close '12,3O', after 11.5.", Path("x/a.csv"))
    'a.csv: row 3 has the close …, after ….'
    >>> _fit_to_save("2.5.csv: row 1,200 has the date '31.02.2020'.", Path("2.5.csv"))
    "2.5.csv: row 1,200 has the date '31.02.2020'."
    """
    parts = message.replace(str(path), path.name).split(path.name)
    return path.name.join(_POSSIBLE_PRICE.sub("…", part) for part in parts)


def _read_benchmark(entry: BenchmarkEntry, as_of: date | None, sources: _Sources) -> Prices:
    path = Path(entry.path)
    reading = read_assets(path, read_options(entry), as_of)
    names = [*(asset.name for asset in reading.assets), *reading.unreadable]
    benchmark = reading.assets[0]
    if len(names) > 1 or not isinstance(benchmark, Prices):
        raise InputError(
            f"{path.name}: a benchmark is one asset's prices, and this file has {len(names):,} "
            f"assets. Choose its column, as in benchmark = "
            f'{{ path = "{path.name}", columns = {{ close = "{names[0]}" }} }}.'
        )
    extent: dict[str, Any] = _extent(reading.assets) | {"assets": []}
    sources.add("benchmark", entry.path, origin=entry.source, **extent)
    return benchmark


def _read_outside(entry: SeriesEntry, as_of: date | None, sources: _Sources) -> OutsideSeries:
    series = read_series(
        Path(entry.path),
        read_options(entry),
        lag_days=entry.lag_days,
        before_close=entry.before_close,
        as_of=as_of,
    )
    periods = sorted(set(series.releases["period"].dt.date))
    extent = {"first": periods[0], "last": periods[-1]} if periods else {}
    sources.add("series", entry.path, origin=entry.source, rows=len(periods), **extent)
    return series


def read_call_file(
    entry: CallsEntry, assets: AssetFinder, as_of: date | None, latest: date = date.max
) -> CallFile:
    """Read a file of calls as its entry says. A call dated after `latest` is refused."""
    said = CallOptions(entry.words.model_dump(), entry.numbers, entry.midpoint, entry.reversed)
    options = replace(read_options(entry), dated=None)
    return read_calls(Path(entry.path), options, said, assets, as_of, latest)


def last_possible_date(entry: CallsEntry, study: Study, assets: AssetFinder) -> date:
    """The latest date that a call can have now: today, or a day that today's call is about."""
    if entry.dated != "outcome":
        return latest_today()
    frequencies = [study.target.frequency or asset.frequency for asset in assets.assets.values()]
    step = max((_DAYS_IN_A_ROW[each] for each in frequencies), default=1)
    return latest_today() + timedelta(step * (study.target.horizon or 1) + 7)


def _read_calls(
    entry: CallsEntry, study: Study, assets: AssetFinder, as_of: date | None, sources: _Sources
) -> CallFile:
    file = read_call_file(entry, assets, as_of, last_possible_date(entry, study, assets))
    dates = np.unique(np.concatenate([days(record.calls.index) for record in file.records]))
    rows = sum(len(record.calls) for record in file.records)
    extent = {"first": dates[0].item(), "last": dates[-1].item(), "rows": rows}
    stated = {"origin": entry.source, "timing_checked": entry.timing_checked}
    sources.add("calls", entry.path, unpriced=file.unpriced, **stated, **extent)
    return file


def read_inputs(study: Study, as_of: date | None) -> Inputs:
    """Read a study's files. Among several data files, one that cannot be read is skipped."""
    sources = _Sources(study)
    assets: list[tuple[Asset, DataEntry]] = []
    skipped: list[Skipped] = []
    for entry in study.data:
        path = Path(entry.path)
        try:
            reading = read_assets(path, read_options(entry, study.target.horizon), as_of)
        except InputError as error:
            if len(study.data) == 1:
                raise
            reason = _fit_to_save(str(error), path)
            skipped.append(Skipped(name=entry.name or name_of(path), reason=reason))
            continue
        assets += [(asset, entry) for asset in reading.assets]
        skipped += [Skipped(name=name, reason=why) for name, why in reading.unreadable.items()]
        stated = {"origin": entry.source, "timing_checked": entry.timing_checked}
        sources.add("data", entry.path, **stated, **_extent(reading.assets))
    pa.default_memory_pool().release_unused()  # It would keep the room that the cells took.
    series = [_read_outside(entry, as_of, sources) for entry in study.series]
    benchmark = None
    if study.target.benchmark:
        benchmark = _read_benchmark(study.target.benchmark, as_of, sources)
    finder = AssetFinder([asset for asset, _ in assets], bool(skipped))
    entries = study.calls if assets else []
    calls = [(entry, _read_calls(entry, study, finder, as_of, sources)) for entry in entries]
    for file in named_files(study):
        if file.role not in ("data", "series", "benchmark", "calls"):
            sources.add(file.role, file.path)
    _require_distinct([asset.name for asset, _ in assets], "assets")
    _require_distinct([each.name for each in series], "series")
    return Inputs(assets, series, skipped, sources.records, sources.originals, benchmark, calls)
