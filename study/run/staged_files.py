"""The files of a staged run."""

import math
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import tomli_w

from updown.data.assets import Asset
from updown.data.errors import InputError
from updown.study.format.asset_detail import AssetDetail
from updown.study.format.changes import RestatedValue
from updown.study.format.csv_tables import (
    CALENDAR_COLUMNS,
    calendar_rows,
    csv_bytes,
    input_rows,
    prediction_rows,
)
from updown.study.format.prediction_table import PREDICTION_COLUMNS
from updown.study.format.run_json import SavedAsset
from updown.study.hashing import file_hash
from updown.study.plan.caller_plans import CallerPlan
from updown.study.plan.input_files import Inputs
from updown.study.plan.plan import AssetPlan, Plan
from updown.study.plan.saved_code import LAYOUT_FILE, CodeCopies
from updown.study.run.call_tables import call_rows
from updown.study.settings.schema import Study
from updown.study.store import compact_files
from updown.study.store.saved_run import (
    BENCHMARK_FILE,
    CALL_COLUMNS,
    CALLS_FILE,
    SavedRun,
    releases_file,
)


@dataclass(frozen=True)
class Place:
    """An asset's folder, and where its rows start and stop in predictions.csv and calls.csv."""

    folder: str
    prediction_bytes: tuple[int, int]
    call_bytes: tuple[int, int]


@dataclass(frozen=True)
class AssetFiles:
    """The files in an asset's folder by name, and its lines of calendar.csv and predictions.csv."""

    own: dict[str, bytes]
    calendar: bytes
    predictions: bytes


@dataclass(frozen=True)
class Packing:
    """Whether a run keeps its `predictions`, and its `rows` and details, in compact files."""

    predictions: bool
    rows: bool

    @classmethod
    def of(cls, plan: Plan) -> "Packing":
        """From the number of rows that each table will have."""
        models, calls, rows = len(plan.method.models), 0, 0
        for asset in plan.assets:
            tested = (asset.examples.dates >= np.datetime64(asset.pin.test_start)).sum()
            calls += int(tested) * (models + bool(models))
            calls += sum(2 * len(each.caller.scored) for each in asset.outside_callers)
            rows += len(asset.asset.rows)
        most = compact_files.MOST_CSV_ROWS if len(plan.assets) > 1 else math.inf
        return cls(calls > most, rows > most)

    def files(self, asset: Asset, detail: AssetDetail, predictions: pa.Table) -> AssetFiles:
        """All that is written of one asset."""
        text, lines = detail.model_dump_json().encode(), b""
        if self.rows:
            own = {compact_files.DETAIL_FILE: compact_files.zipped(text)}
            own[compact_files.ROWS_FILE] = compact_files.rows_bytes(asset.rows)
        else:
            own = {"detail.json": text, "rows.csv": input_rows(asset)}
        if self.predictions:
            own[compact_files.PREDICTIONS_FILE] = compact_files.parquet_bytes(predictions)
        else:
            lines = prediction_rows(predictions)
        return AssetFiles(own, calendar_rows(asset.name, detail.blocks), lines)


def asset_folder(number: int) -> str:
    """The folder, within a run, of the asset at this place in the list, counting from zero."""
    return f"assets/{number + 1:03}"


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(content)


def write_inputs(staged: Path, inputs: Inputs, plan: Plan, settings: Study) -> None:
    """The copies of the inputs, the resolved study, and the header of calendar.csv."""
    named = [(inputs.originals[s.saved_as], s.saved_as, s.sha256) for s in inputs.sources]
    code = CodeCopies(plan.own_code)
    for original, saved_as, sha256 in (*named, *code.files):
        copy = staged / saved_as
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
        if file_hash(copy) != sha256:
            raise InputError(f"{original} changed while it was being read. Run again.")
    if plan.own_code:
        _write(staged / LAYOUT_FILE, code.layout)
    for number, series in enumerate(plan.series):
        text = series.releases.to_csv(index=False, lineterminator="\n")
        _write(staged / releases_file(number), text.encode())
    if plan.benchmark:
        closes = plan.benchmark.bars[["close"]].to_csv(lineterminator="\n")
        _write(staged / BENCHMARK_FILE, closes.encode())
    resolved = settings.model_dump(exclude_none=True)
    pins = [asset.pin.model_dump(exclude={"data_start"}) for asset in plan.assets]
    if plan.method.models and all(pin == pins[0] for pin in pins):
        resolved["calendar"] |= pins[0]
    _write(staged / "study.toml", tomli_w.dumps(resolved).encode())
    _write(staged / "calendar.csv", csv_bytes([CALENDAR_COLUMNS]))


def write_asset(staged: Path, number: int, asset: AssetPlan, files: AssetFiles) -> Place:
    """Write one asset's files, and add its rows to the run's tables."""
    for name, content in files.own.items():
        _write(staged / asset_folder(number) / name, content)
    _write(staged / "calendar.csv", files.calendar)
    predictions = _append(staged / "predictions.csv", PREDICTION_COLUMNS, files.predictions)
    return Place(asset_folder(number), predictions, write_calls(staged, asset.outside_callers))


def _append(path: Path, columns: Sequence[str], lines: bytes) -> tuple[int, int]:
    """Add lines to a table, which exists only once it has some. Returns their start and stop."""
    if not lines:
        return 0, 0
    if not path.exists():
        _write(path, csv_bytes([columns]))
    start = path.stat().st_size
    _write(path, lines)
    return start, start + len(lines)


def write_calls(staged: Path, plans: Sequence[CallerPlan]) -> tuple[int, int]:
    """Add some outside callers' rows to calls.csv. Returns where they start and stop."""
    return _append(staged / CALLS_FILE, CALL_COLUMNS, call_rows(plans))


def keep_restated_values(run: SavedRun, asset: SavedAsset, values: list[RestatedValue]) -> None:
    """Add what a vendor changed to the detail.json of an asset in a staged run."""
    detail = run.detail(asset).model_copy(update={"restated_values": values})
    path, text = run.path(run.detail_file(asset)), detail.model_dump_json().encode()
    path.write_bytes(compact_files.zipped(text) if path.suffix == ".gz" else text)


def file_hashes(staged: Path) -> dict[str, str]:
    """The SHA-256 of every file in a staged run, by its path within the run."""
    files = sorted(path for path in staged.rglob("*") if path.is_file())
    return {path.relative_to(staged).as_posix(): file_hash(path) for path in files}
