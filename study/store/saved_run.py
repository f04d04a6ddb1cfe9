"""Reading saved runs. Only data is parsed, so opening a run executes nothing from it."""

import gzip
import io
import json
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd
from pydantic import ValidationError

from updown.data.errors import InputError
from updown.models.scoring.scorecard import Scorecard
from updown.study.format.asset_detail import AssetDetail
from updown.study.format.formula_escaping import as_text
from updown.study.format.prediction_table import as_frame, from_csv
from updown.study.format.run_json import FORMAT, Run, SavedAsset
from updown.study.format.saved import Saved
from updown.study.old_formats.migration import Json, migrated_detail, migrated_run
from updown.study.store import compact_files
from updown.study.store.dated_csv import read_dated_csv

RUN_FILE = "run.json"
REPORT_FILE = "report.pdf"
SUMS_FILE = "SHA256SUMS"
DECISIONS_FILE = "decisions.jsonl"
CALLS_FILE = "calls.csv"
BENCHMARK_FILE = "series/benchmark.csv"
# Above this, the calls of many assets travel in the PDF as bits only, so that it can be mailed.
MAX_ATTACHED_PREDICTION_BYTES = 5_000_000
# A zipped detail is unpacked no further than this.
MAX_DETAIL_BYTES = 500_000_000
CALL_COLUMNS = (
    "asset", "caller", "date", "call", "probability", "status", "start", "settled", "delivered",
    "prices_until", "live", "time", "zone", "target",
)  # fmt: skip

Content = TypeVar("Content")
Record = TypeVar("Record", bound=Saved)


class DamagedRun(InputError):
    """A saved run that cannot be read."""


@dataclass(frozen=True)
class SavedRun:
    """A run's folder and its `run.json`. The other files are read when they are asked for."""

    folder: Path
    record: Run

    def path(self, name: str) -> Path:
        """A file of this run. The name comes from the run itself, so it is not trusted."""
        path = (self.folder / name).resolve()
        if not path.is_relative_to(self.folder.resolve()) or not path.is_file():
            raise DamagedRun(f"Run {self.folder.name} has no file {name}. Restore it from a copy.")
        return path

    def detail(self, asset: SavedAsset) -> AssetDetail:
        """One asset's figures per block and per candidate, with its checks."""
        name = self.detail_file(asset)
        content = self._read(name, _unzipped if name.endswith(".gz") else Path.read_bytes)
        migrate = migrated_detail if self.record.format < FORMAT else None
        return _parse(AssetDetail, content, f"{self.folder.name}/{name}", migrate)

    def detail_file(self, asset: SavedAsset) -> str:
        """The name of the file that holds an asset's detail."""
        return self._compact(asset, compact_files.DETAIL_FILE) or f"{asset.folder}/detail.json"

    def _compact(self, asset: SavedAsset, file: str) -> str | None:
        name = f"{asset.folder}/{file}"
        return name if name in self.record.files else None

    def _read(self, name: str, read: Callable[[Path], Content]) -> Content:
        path = self.path(name)
        try:
            return read(path)
        except (ValueError, LookupError, OSError, EOFError, zlib.error) as error:
            raise DamagedRun(f"{self.folder.name}/{name} is damaged: {error}") from error

    def predictions(self, asset: SavedAsset) -> pd.DataFrame:
        """One asset's rows of `predictions.csv`, without reading the other assets'."""
        if name := self._compact(asset, compact_files.PREDICTIONS_FILE):
            return self._read(name, lambda path: as_frame(compact_files.read_table(path)))
        content = self._part("predictions.csv", *asset.prediction_bytes)
        return parse_predictions(content, self.folder.name, has_header=False)

    def calls(self, asset: SavedAsset) -> pd.DataFrame:
        """One asset's rows of `calls.csv`: when each call was made, delivered and settled."""
        content = self._part(CALLS_FILE, *asset.call_bytes) if asset.records else b""
        return parse_calls(content, self.folder.name, has_header=False)

    def unscored_calls(self) -> pd.DataFrame:
        """The rows of `calls.csv` for the records that have no call with an outcome yet."""
        unscored = self.record.unscored
        content = self._part(CALLS_FILE, *self.record.unscored_bytes) if unscored else b""
        calls = parse_calls(content, self.folder.name, has_header=False)
        names = {as_text(record.asset): record.asset for record in unscored}
        return calls.assign(asset=calls["asset"].map(names))

    def releases(self, number: int) -> pd.DataFrame:
        """The releases of one of the run's series, counted from 0."""
        return read_dated_csv(self.path(releases_file(number)), ["period", "usable_from"])

    def benchmark_closes(self) -> pd.DataFrame | None:
        """The closes of the run's benchmark by date, if it has one."""
        if BENCHMARK_FILE not in self.record.files:
            return None
        return read_dated_csv(self.path(BENCHMARK_FILE), ["date"]).set_index("date")

    def _part(self, name: str, start: int, stop: int) -> bytes:
        with self.path(name).open("rb") as file:
            file.seek(max(start, 0))
            return file.read(stop - start)

    def rows(self, asset: SavedAsset) -> pd.DataFrame:
        """The cleaned input by date, before any resampling.

        Prices have `close` and perhaps `open`, `high` and `low`. A table has `label`,
        `label_known_on` and its features, each prefixed with `x:`.
        """
        if name := self._compact(asset, compact_files.ROWS_FILE):
            return self._read(name, compact_files.read_rows)
        dates = ["date", "label_known_on"] if asset.kind == "table" else ["date"]
        name = f"{asset.folder}/rows.csv"
        return self._read(name, lambda path: read_dated_csv(path, dates).set_index("date"))


def _unzipped(path: Path) -> bytes:
    with gzip.open(path) as file:
        return file.read(MAX_DETAIL_BYTES)


def releases_file(number: int) -> str:
    """Where a run keeps the releases of its series, counted from 0."""
    return f"series/{number + 1:02}.csv"


def attached_files(record: Run) -> list[str]:
    """The run's files that its PDF carries, so that it can be verified alone.

    None of them holds a price or a local path.
    """
    names = [RUN_FILE, "study.toml", "calendar.csv", "predictions.csv", "ledger.jsonl"]
    if DECISIONS_FILE not in record.files:
        return names
    size = record.assets[-1].prediction_bytes[1]
    is_large = len(record.assets) > 1 and size > MAX_ATTACHED_PREDICTION_BYTES
    if is_large or "predictions.csv" not in record.files:
        names.remove("predictions.csv")
    elif CALLS_FILE in record.files:
        names.append(CALLS_FILE)
    return [*names, DECISIONS_FILE]


def parse_predictions(content: bytes, where: str, *, has_header: bool) -> pd.DataFrame:
    """Lines of `predictions.csv` as a frame. `where` names their run in an error."""
    try:
        return as_frame(from_csv(content, has_header))
    except ValueError as error:
        raise DamagedRun(f"{where}: predictions.csv is damaged: {error}") from error


def calls_by(predictions: pd.DataFrame, asset: SavedAsset, card: Scorecard) -> pd.DataFrame:
    """One caller's rows of an asset's predictions, with its baseline's call and score on each."""
    own = predictions[predictions["model"] == card.caller]
    usual = predictions[predictions["model"] == asset.baseline_name(card)].set_index("date")
    usual = usual.reindex(own["date"])
    return own.assign(
        baseline=usual["predicted"].to_numpy(), baseline_score=usual["score"].to_numpy()
    )


def parse_calls(content: bytes, where: str, *, has_header: bool) -> pd.DataFrame:
    """Dates become timestamps. `start` and `settled` are NaT where a call has none."""
    dates = ["date", "start", "settled", "delivered", "prices_until"]
    numbers = {"probability": "float64", "target": "float64"}
    try:
        frame = pd.read_csv(
            io.BytesIO(content),
            names=CALL_COLUMNS,
            skiprows=int(has_header),
            dtype=dict.fromkeys(CALL_COLUMNS, "str") | numbers | {"live": "int64"},
            keep_default_na=False,
            na_values={column: [""] for column in (*numbers, "start", "settled")},
        ).fillna({"time": "", "zone": ""})
        for column in dates:
            frame[column] = pd.to_datetime(frame[column], format="%Y-%m-%d").dt.as_unit("us")
    except ValueError as error:
        raise DamagedRun(f"{where}: {CALLS_FILE} is damaged: {error}") from error
    return frame


def _parse(
    kind: type[Record], content: bytes, where: str, migrate: Callable[[Json], Json] | None
) -> Record:
    try:
        if migrate:
            return kind.model_validate(migrate(json.loads(content)))
        return kind.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise DamagedRun(f"{where} is damaged: {key} {first['msg']}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise DamagedRun(f"{where} is damaged: {type(error).__name__} {error}.") from error


def parse_run(content: bytes, where: str) -> Run:
    """The record in a `run.json`. Raises DamagedRun, naming `where`, if it is none."""
    try:
        version = json.loads(content)["format"]
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedRun(f"{where} is damaged: it is not the JSON of a run.") from error
    if not isinstance(version, int) or version < 1:
        raise DamagedRun(f"{where} is damaged: {version!r} is not the number of a format.")
    if version > FORMAT:
        raise InputError(
            f"{where} has format {version}, and this updown reads up to format {FORMAT}. "
            "Upgrade updown to open it."
        )
    return _parse(Run, content, where, migrated_run if version < FORMAT else None)


def open_run(folder: Path) -> SavedRun:
    """The run that is saved in this folder. Its hashes are not checked."""
    try:
        content = (folder / RUN_FILE).read_bytes()
    except OSError as error:
        raise DamagedRun(f"{folder.name}/{RUN_FILE} cannot be read: {error.strerror}.") from error
    return SavedRun(folder, parse_run(content, f"{folder.name}/{RUN_FILE}"))


def run_folders(out: Path) -> list[Path]:
    """The runs directly under `out`, whole or damaged. Hidden folders are work in progress."""
    # Unlike Path.exists, this passes over a folder that may not be entered, such as lost+found.
    return sorted(
        folder
        for folder in out.glob("[!.]*/")
        if not folder.is_symlink()
        and any(os.path.lexists(folder / name) for name in (RUN_FILE, SUMS_FILE))
    )


def list_runs(
    out: Path, open_one: Callable[[Path], SavedRun] = open_run
) -> tuple[list[SavedRun], dict[str, str]]:
    """The readable runs, oldest as-of date first, and the reason for each folder that is not."""
    runs, damaged = [], {}
    for folder in run_folders(out):
        try:
            runs.append(open_one(folder))
        except InputError as error:
            damaged[folder.name] = str(error)
    return sorted(runs, key=lambda run: (run.record.as_of, run.record.created)), damaged
