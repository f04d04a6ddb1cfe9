"""Reading a study's files, and naming their copies in the run."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

from updown.data.assets import Asset, OutsideSeries, ReadOptions
from updown.data.errors import CheckFailed, InputError
from updown.data.reading import read_assets, read_series
from updown.study.settings.files import named_code, named_files, with_paths
from updown.study.settings.schema import DataEntry, FileEntry, Study
from updown.study.store.hashing import file_hash
from updown.study.store.record import Run, Skipped, Source

INPUTS_FOLDER = "inputs"
Entry = TypeVar("Entry", bound=FileEntry)


@dataclass(frozen=True)
class Inputs:
    """`originals` maps each source's `saved_as` to the file that was read.

    `errors` says why files were skipped. It may quote a price or a path, so it is not saved.
    """

    assets: list[tuple[Asset, DataEntry]]
    series: list[OutsideSeries]
    skipped: list[Skipped]
    sources: list[Source]
    originals: dict[str, Path]
    errors: list[str] = field(default_factory=list)


def with_names(study: Study) -> Study:
    """Name each series, and tell apart data files that share a stem by their folder."""
    stems = Counter(Path(entry.path).stem for entry in study.data if not entry.name)

    def data_name(entry: DataEntry) -> str | None:
        path = Path(entry.path).absolute()
        return entry.name or (f"{path.parent.name}-{path.stem}" if stems[path.stem] > 1 else None)

    data = [entry.model_copy(update={"name": data_name(entry)}) for entry in study.data]
    series = [e.model_copy(update={"name": e.name or Path(e.path).stem}) for e in study.series]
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
        return entry.model_copy(update={"name": path.stem})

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


def _options(entry: FileEntry, horizon: int | None = None) -> ReadOptions:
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


def read_inputs(study: Study, as_of: date | None) -> Inputs:
    """Among several data files, one that exists but cannot be read is skipped by name."""
    names = _copy_names(study)
    for path in map(Path, names):
        if not path.is_file():
            fault = "is a folder; name its files, as in DIR/*.csv" if path.is_dir() else ""
            raise InputError(f"{path} {fault or 'does not exist. Check the path'}.")
    inputs = Inputs([], [], [], [], {f"{INPUTS_FOLDER}/{n}": Path(p) for p, n in names.items()})
    # Hashed after reading would miss a file replaced meanwhile, so its stamp is compared too.
    stamps = {path: Path(path).stat().st_mtime_ns for path in names}

    def add_source(role: str, path: str, **facts: Any) -> None:
        copy = {"file": Path(path).name, "saved_as": f"{INPUTS_FOLDER}/{names[path]}"}
        source = {"role": role, "sha256": file_hash(Path(path))} | copy | facts
        if Path(path).stat().st_mtime_ns != stamps[path]:
            raise InputError(f"{path} changed while it was being read. Run again.")
        inputs.sources.append(Source.model_validate(source))

    for entry in study.data:
        path = Path(entry.path)
        try:
            reading = read_assets(path, _options(entry, study.target.horizon), as_of)
        except InputError as error:
            if len(study.data) == 1:
                raise
            inputs.errors.append(str(error))
            reason = f"The file cannot be read. To see why, run: updown check {path.name}"
            inputs.skipped.append(Skipped(name=entry.name or path.stem, reason=reason))
            continue
        inputs.assets.extend((asset, entry) for asset in reading.assets)
        inputs.skipped.extend(Skipped(name=n, reason=why) for n, why in reading.unreadable.items())
        stated = {"origin": entry.source, "timing_checked": entry.timing_checked}
        add_source("data", entry.path, **stated, **_extent(reading.assets))
    for outside in study.series:
        series = read_series(
            Path(outside.path),
            _options(outside),
            lag_days=outside.lag_days,
            before_close=outside.before_close,
            as_of=as_of,
        )
        inputs.series.append(series)
        periods = sorted(set(series.releases["period"].dt.date))
        extent = {"first": periods[0], "last": periods[-1]} if periods else {}
        add_source("series", outside.path, origin=outside.source, rows=len(periods), **extent)
    for file in named_files(study):
        if file.role not in ("data", "series"):
            add_source(file.role, file.path)
    _require_distinct([asset.name for asset, _ in inputs.assets], "assets")
    _require_distinct([series.name for series in inputs.series], "series")
    return inputs
